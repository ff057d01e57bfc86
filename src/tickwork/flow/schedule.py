"""`Schedule`: a deterministic queue of events on the tick clock."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from heapq import heappop, heappush
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from tickwork.core.state import Snapshot, Tables, require, stored
from tickwork.flow.columns import whole
from tickwork.flow.plain import SCALARS, pack, records_in, require_plain, unpack

E = TypeVar("E")

_LAST = 2**63


class Schedule(Tables, Generic[E]):
    """Events leave in `(tick, seq)` order, and only through `due`. `seq` counts those ever added.

    An event is plain data: numbers, text, arrays, tuples, lists, dicts, and the records and enums
    named in the subscript, as in `Schedule[Payment | Refund]()`. It is kept, not copied.
    """

    _records: ClassVar[frozenset[type]] = frozenset()

    @classmethod
    @functools.cache
    def __class_getitem__(cls, event: Any) -> Any:
        return type(cls.__name__, (cls,), {"_records": records_in(event)})

    def __init__(self) -> None:
        super().__init__()
        self.seq = 0
        self._hold({})

    def __len__(self) -> int:
        return len(self._first) + sum(map(len, self._rest.values()))

    def __iter__(self) -> Iterator[tuple[int, E]]:
        """Each waiting event with its tick, in firing order."""
        return ((tick, event) for tick in sorted(self._ticks) for event in self._on(tick))

    def at(self, tick: int, event: E) -> None:
        if type(event) is tuple:
            for part in event:  # type: ignore[attr-defined]
                if type(part) not in SCALARS:
                    require_plain(part, self._records, 1)
        elif type(event) not in SCALARS:
            require_plain(event, self._records)
        if type(tick) is not int or not 0 <= tick < _LAST:
            tick = whole(tick, "a tick", high=_LAST)
        if tick in self._first:
            self._rest[tick].append(event)
        else:
            self._first[tick] = event
            heappush(self._ticks, tick)
        self.seq += 1

    def after(self, now: int, delay: int, event: E) -> None:
        self.at(now + (delay if delay >= 0 else whole(delay, "a delay", high=_LAST)), event)

    def due(self, now: int) -> list[E]:
        """Remove and return every event whose tick is `now` or earlier."""
        ticks, fired = self._ticks, []
        while ticks and ticks[0] <= now:
            tick = heappop(ticks)
            fired.append(self._first.pop(tick))
            fired += self._rest.pop(tick, ())
        return fired

    def next_tick(self) -> int | None:
        return self._ticks[0] if self._ticks else None

    def retain(self, keep: Callable[[E], object]) -> None:
        """Cancel the events that `keep` rejects. It is asked in firing order."""
        kept = ((tick, list(filter(keep, self._on(tick)))) for tick in sorted(self._ticks))
        self._hold({tick: events for tick, events in kept if events})

    def snapshot(self) -> Snapshot:
        ticks = sorted(self._ticks)
        return {
            "ticks": np.array(ticks, np.int64),
            "events": np.frombuffer(pack(list(map(self._on, ticks))), np.uint8),
            "seq": np.array(self.seq, np.int64),
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        ticks = stored(snapshot, "ticks", np.int64, 1)
        events = unpack(stored(snapshot, "events", np.uint8, 1).tobytes(), self._records)
        require((ticks >= 0).all() and (ticks[:-1] < ticks[1:]).all(), "scheduled ticks")
        require(type(events) is list and len(events) == len(ticks), "scheduled events")
        require([type(each) is list and len(each) > 0 for each in events], "scheduled events")
        seq = int(stored(snapshot, "seq", np.int64, 0))
        require(0 <= seq < 2**62, "counts")
        self.seq = seq
        self._hold(dict(zip(ticks.tolist(), events, strict=True)))

    def _on(self, tick: int) -> list[E]:
        return [self._first[tick], *self._rest.get(tick, ())]

    def _hold(self, events: dict[int, list[E]]) -> None:
        """Replace everything, given ascending ticks.

        A tick's first event is kept apart from the rest. A list for each lone event would double
        the cost of a sparse schedule, in the garbage collector.
        """
        self._ticks = list(events)
        self._first = {tick: own[0] for tick, own in events.items()}
        self._rest = defaultdict(list, {tick: own[1:] for tick, own in events.items() if own[1:]})
