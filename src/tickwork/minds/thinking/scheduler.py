"""Level 3: rationing thought. The budget is the world's, and most minds need none of it."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.notation.syntax import Node, Number
from tickwork.core.threads import Threads
from tickwork.minds.context import MindContext
from tickwork.minds.thinking.deliberation import think_all

FUEL_PER_MIND = 200
LEAST_BUDGET = 10_000
SLICE = 2_000

_WORTH_A_THREAD = 128


class Share(NamedTuple):
    """A thread's context, and the slots whose lists it may write."""

    context: MindContext
    start: int
    stop: int


class Budget:
    def __init__(self, settings: Mapping[str, Node], threads: Threads) -> None:
        budget, self._threads = settings.get("budget"), threads
        self._fuel = int(budget.value) if isinstance(budget, Number) else None
        self._slice = SLICE
        if budget and budget.is_word("unlimited"):
            self._fuel, self._slice = 2**62, limits.THOUGHT_FUEL
        if "slice" in settings:
            self._slice = settings["slice"].integer(1)

    def spend(self, workers: Sequence[Share], population: int) -> None:
        """Give a slice each to the minds that these heads have queued, while the fuel lasts.

        Slices are handed out in rounds that the fuel is sure to cover, and what they leave funds
        the next round. So who is served never depends on which thread was quicker.
        """
        left = max(LEAST_BUDGET, FUEL_PER_MIND * population) if self._fuel is None else self._fuel
        contexts = [worker.context for worker in workers]
        queued = [
            q.values for context in contexts for q in (context.thinking, context.stalled) if q.count
        ]
        if not queued:
            return
        slots = np.concatenate([queue["item"] for queue in queued])
        if len(slots) * self._slice > left:
            slots = _in_turn(contexts)
        while len(slots) and left > 0:
            served = max(left // self._slice, 1)
            left -= self._think(workers, slots[:served], min(self._slice, left))
            slots = slots[served:]
        if len(slots):
            for context, unserved in _shared(workers, slots):
                context.restless.extend(unserved)

    def _think(self, workers: Sequence[Share], slots: Any, grant: int) -> int:
        if len(workers) == 1:
            return think_all(workers[0].context, slots, grant)
        calls = [(context, own, grant) for context, own in _shared(workers, slots) if len(own)]
        if len(slots) < min(_WORTH_A_THREAD, self._threads.grain):
            return sum(itertools.starmap(think_all, calls))
        return sum(self._threads.run(think_all, calls))


def _shared(workers: Sequence[Share], slots: Any) -> list[tuple[MindContext, Any]]:
    slots = np.sort(slots)
    cuts = itertools.pairwise([0, *np.searchsorted(slots, [worker.stop for worker in workers])])
    return [
        (worker.context, slots[start:stop])
        for worker, (start, stop) in zip(workers, cuts, strict=True)
    ]


def _in_turn(contexts: Sequence[MindContext]) -> Any:
    """Those in mid-thought, oldest first; then the stalled, by insistence × staleness."""
    ids = contexts[0].minds.rows["id"]
    queues = (
        np.concatenate([context.thinking.values for context in contexts]),
        np.concatenate([context.stalled.values for context in contexts]),
    )
    return np.concatenate([q["item"][_order(q["rank"], ids[q["item"]])] for q in queues])


def _order(ranks: Any, ids: Any) -> Any:
    """Highest rank first, then lowest id. Two vectorised sorts are quicker than `lexsort`."""
    _, tiers = np.unique(-ranks, return_inverse=True)
    return np.argsort(tiers << 32 | ids)
