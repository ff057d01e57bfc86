"""Level 3: rationing thought. The budget is the world's, and most minds need none of it."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.kernel import version_of
from tickwork.core.notation.syntax import Node, Number
from tickwork.core.threads import Threads
from tickwork.minds.context import FUEL, MindContext
from tickwork.minds.thinking.deliberation import think_all
from tickwork.minds.thinking.pausing import MOST_PAUSED, PausedSearches

FUEL_PER_MIND = 200
LEAST_BUDGET = 100_000
SLICE = 2_000

_WORTH_A_THREAD = 128
_NOBODY = np.zeros(0, np.int64)


class Share(NamedTuple):
    """A thread's context, and the slots whose lists it may write."""

    context: MindContext
    start: int
    stop: int


class Budget:
    def __init__(self, settings: Mapping[str, Node], threads: Threads, is_plain: bool) -> None:
        budget, self._threads = settings.get("budget"), threads
        self._fuel = int(budget.value) if isinstance(budget, Number) else None
        self._slice, self._is_paced = SLICE, "slice" in settings
        """A world that sets its own slice gives a mind no more than that in a tick."""
        if budget and budget.is_word("unlimited"):
            self._fuel, self._slice = 2**62, limits.THOUGHT_FUEL
        if self._is_paced:
            self._slice = settings["slice"].integer(1)
        self._share = 0 if isinstance(budget, Number) else min(FUEL_PER_MIND, self._slice)
        self._think_all = version_of(think_all, is_plain)
        self.forget()

    def open_queues(self, context: MindContext) -> None:
        """Before a tick's visits."""
        context.unplanned.count = context.stalled.count = 0
        context.thinking.count = context.restless.count = 0
        if not context.think_all.address:
            context.think_all.bind(self._think_all, context)
            context.share = self._share

    def spend(self, workers: Sequence[Share], population: int) -> None:
        """Share out what habits have left of a tick's fuel among the minds that are queued.

        Thoughts that are resumed get at most half of it until every fresh one has had a slice, so
        a few hard goals cannot hold up many easy ones. What is left over goes round again.
        """
        contexts = [worker.context for worker in workers]
        if not any(context.thinking.count or context.stalled.count for context in contexts):
            return
        left = max(LEAST_BUDGET, FUEL_PER_MIND * population) if self._fuel is None else self._fuel
        left -= sum(int(context.journal.tallies[FUEL]) for context in contexts)
        resumed = self._in_turn(contexts, left // 2)
        self._paused.keep(resumed)
        used, resumed = self._serve(workers, resumed, left // 2, self._grant_for(resumed, 0))
        left -= used
        used, fresh = self._serve(workers, self._stalled(contexts, left), left, self._slice)
        left -= used
        used, resumed = self._serve(workers, resumed, left, self._grant_for(resumed, 0))
        left -= used
        if len(fresh) or len(resumed):
            for context, own in _shared(workers, np.append(fresh, resumed)):
                context.restless.extend(own)
        while left and not self._is_paced and len(resumed := self._in_turn(contexts, left)):
            left -= self._serve(workers, resumed, left, self._grant_for(resumed, left))[0]

    def _stalled(self, contexts: Sequence[MindContext], fuel: int) -> Any:
        """The minds that need a fresh thought: by insistence × staleness, if any may miss out."""
        queues = [context.stalled.values for context in contexts]
        slots = np.concatenate([queue["item"] for queue in queues])
        if len(slots) * self._slice <= fuel:
            return slots
        ranks = np.concatenate([queue["rank"] for queue in queues])
        return slots[_order(ranks, contexts[0].minds.rows["id"][slots])]

    def _grant_for(self, resumed: Any, spare: int) -> int:
        """If there are too many for all their searches to be kept, each is seen through in turn."""
        if len(resumed) > MOST_PAUSED and not self._is_paced:
            return limits.THOUGHT_FUEL
        return max(spare // max(len(resumed), 1), self._slice)

    def forget(self) -> None:
        """Call it when the minds' state has been replaced."""
        self._paused = PausedSearches(self._think_all)

    def _in_turn(self, contexts: Sequence[MindContext], fuel: int) -> Any:
        """Take the minds in mid-thought off their queues. Each tick, others of them come first."""
        if not any(context.thinking.count for context in contexts):
            return _NOBODY
        minds = contexts[0].minds
        slots = np.concatenate([context.thinking.values["item"] for context in contexts])
        for context in contexts:
            context.thinking.count = 0
        first = minds.tick * max(fuel // self._slice, 1) % len(slots)
        return np.roll(slots[np.argsort(minds.rows["id"][slots])], -first)

    def _serve(
        self, workers: Sequence[Share], slots: Any, fuel: int, grant: int
    ) -> tuple[int, Any]:
        """Give each a grant while the fuel lasts. Returns the fuel used, and who went without.

        Grants are handed out in rounds that the fuel is sure to cover, and what they leave funds
        the next round. So who is served never depends on which thread was quicker.
        """
        left = fuel
        while len(slots) and left > 0:
            served = max(left // grant, 1)
            left -= self._think(workers, slots[:served], min(grant, left))
            slots = slots[served:]
        return fuel - left, slots

    def _think(self, workers: Sequence[Share], slots: Any, grant: int) -> int:
        if len(workers) == 1:
            return self._paused.think(workers[0].context, np.sort(slots), grant)
        calls = [(context, own, grant) for context, own in _shared(workers, slots) if len(own)]
        if len(slots) < min(_WORTH_A_THREAD, self._threads.grain):
            return sum(itertools.starmap(self._paused.think, calls))
        return sum(self._threads.run(self._paused.think, calls))


def _shared(workers: Sequence[Share], slots: Any) -> list[tuple[MindContext, Any]]:
    slots = np.sort(slots)
    cuts = itertools.pairwise([0, *np.searchsorted(slots, [worker.stop for worker in workers])])
    return [
        (worker.context, slots[start:stop])
        for worker, (start, stop) in zip(workers, cuts, strict=True)
    ]


def _order(ranks: Any, ids: Any) -> Any:
    """Highest rank first, then lowest id. Two vectorised sorts are quicker than `lexsort`."""
    _, tiers = np.unique(-ranks, return_inverse=True)
    return np.argsort(tiers << 32 | ids)
