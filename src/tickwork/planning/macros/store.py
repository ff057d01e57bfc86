"""Where macros are kept: each once, under a hash of its content, however many minds have it."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from tickwork.core.containers.hashmap import HashMap
from tickwork.core.containers.vector import Vector
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import AGENT, PLACE, Pattern
from tickwork.core.rows import I1, I4, I8, Flag, Row
from tickwork.core.state import Snapshot, Tables, require, require_within, stored
from tickwork.planning.schemas import GO, Library, Step

_RUNS = ("goal", "needs", "gains", "effects", "stop")
_SPAN = ("first_step", "last_step")


class Macro(Row):
    """A plan with variables. It has four runs of `Macros.patterns`, each from its field on."""

    key: I8
    goal: I4
    needs: I4
    """Its weakest precondition, and that what it fetches is not already had."""
    gains: I4
    """What it adds to counts, or if negated takes from them."""
    effects: I4
    """What it then makes true."""
    stop: I4
    first_step: I4
    last_step: I4
    """Its steps. Travel is left out, since each step says where it is done."""
    variables: I1
    sites: I1
    """As bits: all its variables, and those that say where a step is done."""
    is_delicate: Flag
    """Whether `needs` may not be the whole story, so that it must be rehearsed before use."""


class _Entry(NamedTuple):
    """A macro on its own: its runs start from 0."""

    row: Any
    patterns: Any
    steps: Any


class _Distiller(Protocol):
    distilled: "Macros"


class Macros(Tables):
    """All threads read it, so change it only between ticks."""

    rows: Vector[Macro]
    patterns: Vector[Pattern]
    steps: Vector[Step]
    index: HashMap

    def __len__(self) -> int:
        return self.rows.count

    def adopt(self, planners: Iterable[_Distiller]) -> None:
        """Take in what the planners have distilled since the last call."""
        outboxes = [each.distilled for each in planners if each.distilled.rows.count]
        if outboxes:
            known = set(self.rows.values["key"].tolist())
            fresh = {k: e for box in outboxes for k, e in box._entries().items() if k not in known}
            self._extend(fresh.values())
            for outbox in outboxes:
                outbox.keep(())

    def keep(self, keys: Collection[int]) -> None:
        """Forget all the other macros."""
        kept = [entry for key, entry in self._entries().items() if key in keys]
        self.rows.count = self.patterns.count = self.steps.count = 0
        self._extend(kept)

    def parts(self, key: int) -> dict[str, Any]:
        """A macro's `steps`, and the patterns of its `goal`, `needs`, `gains` and `effects`."""
        row, patterns, steps = self._entry(self.rows.values["key"].tolist().index(key))
        runs = np.split(patterns, [row[name][0] for name in _RUNS[1:-1]])
        return dict(zip(_RUNS, runs, strict=False)) | {"steps": steps}

    def describe(self, key: int, library: Library) -> str:
        """Its steps as they would be written, such as `(catch ?a) (eat)`."""
        return " ".join(map(library.show, self.parts(key)["steps"]))

    def snapshot(self) -> Snapshot:
        """In order of key, since the order of adoption depends on the threads."""
        entries = [entry for _, entry in sorted(self._entries().items())]
        empty = _Entry(self.rows.values[:0], self.patterns.values[:0], self.steps.values[:0])
        columns = (np.concatenate(column) for column in zip(empty, *entries, strict=True))
        return dict(zip(("rows", "patterns", "steps"), columns, strict=True))

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        rows, patterns, steps = stored_macros(snapshot)
        self.keep(())
        pieces = (
            np.split(patterns, np.cumsum(rows["stop"])),
            np.split(steps, np.cumsum(rows["last_step"])),
        )
        self._extend(map(_Entry, rows.reshape(-1, 1), *pieces))

    @staticmethod
    def validate(snapshot: Mapping[str, Any], library: Library) -> None:
        """Refuse a snapshot that names what the library does not have."""
        rows, patterns, steps = stored_macros(snapshot)
        runs = np.array([rows[name] for name in _RUNS])
        require((np.diff(runs, axis=0) >= 0).all() and not runs[0].any(), "macros")
        require((rows["first_step"] == 0) & (rows["last_step"] > 0), "macros")
        require(
            (rows["stop"].sum(), rows["last_step"].sum()) == (len(patterns), len(steps)), "macros"
        )
        require_within(patterns["predicate"], 0, len(library.vocabulary.predicates), "macros")
        require_within(steps["action"], GO + 1, len(library.schemas), "macros")
        for arguments in (patterns["arguments"], steps["arguments"]):
            words = len(library.vocabulary.words)
            require_within(arguments[arguments < PLACE], -ARITY, words, "macros")
            places = arguments[(arguments >= PLACE) & (arguments < AGENT)]
            require_within(places, PLACE, PLACE + library.vocabulary.place_count, "macros")

    def _entry(self, index: int) -> _Entry:
        row = np.array(self.rows.values[index : index + 1])
        ((start, stop, first, last),) = np.asarray(row[["goal", "stop", *_SPAN]]).tolist()
        _shift(row, -start, -first)
        return _Entry(
            row, np.array(self.patterns.cells[start:stop]), np.array(self.steps.cells[first:last])
        )

    def _entries(self) -> dict[int, _Entry]:
        return {key: self._entry(i) for i, key in enumerate(self.rows.values["key"].tolist())}

    def _extend(self, entries: Iterable[_Entry]) -> None:
        for row, patterns, steps in entries:
            self.rows.extend(_shift(row.copy(), self.patterns.count, self.steps.count))
            self.patterns.extend(patterns)
            self.steps.extend(steps)
        self.index.fill(self.rows.values["key"], np.arange(self.rows.count))


def _shift(row: Any, patterns: int, steps: int) -> Any:
    for name in _RUNS + _SPAN:
        row[name] += patterns if name in _RUNS else steps
    return row


def stored_macros(snapshot: Mapping[str, Any]) -> tuple[Any, ...]:
    forms = {"rows": Macro, "patterns": Pattern, "steps": Step}
    return tuple(stored(snapshot, name, form, 1) for name, form in forms.items())
