"""The workspaces of slow thoughts that are paused. They are a cache, and no part of the state."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tickwork.minds.context import MindContext
from tickwork.minds.thinking.deliberation import Task
from tickwork.planning.fol.state import Chain, Phase

MOST_PAUSED = 1024
MOST_SPARE = 64

_THINK = int(Task.THINK)


class PausedSearches:
    """Threads may share it, since no two serve the same slot."""

    def __init__(self, think_all: Callable[[MindContext, int, int], int]) -> None:
        self._think_all = think_all
        self._by_slot: dict[int, Chain] = {}
        self._spare: list[Chain] = []

    def keep(self, slots: Any) -> None:
        """Let go of the searches of all other minds, whose thoughts have been dropped."""
        if self._by_slot:
            for slot in self._by_slot.keys() - set(slots.tolist()):
                self._release(self._by_slot.pop(slot))

    def think(self, context: MindContext, slots: Any, grant: int) -> int:
        """Give each of these minds a slice of thought, and return the fuel that they used."""
        planner, used = context.planner, 0
        if self._by_slot:
            is_paused = np.isin(slots, list(self._by_slot))
            own = planner.chain
            for slot in slots[is_paused].reshape(-1, 1):
                planner.chain = self._by_slot.pop(int(slot[0]))
                context.thinkers = slot
                used += self._think_all(context, _THINK, grant)
                self._put_away(int(slot[0]), planner.chain)
            planner.chain, slots = own, slots[~is_paused]
        while len(slots):
            context.thinkers = slots
            used += self._think_all(context, _THINK, grant)
            if planner.chain.phase != Phase.FRESH:
                self._put_away(int(slots[context.served - 1]), planner.chain)
                planner.chain = self._take_spare()
            slots = slots[context.served :]
        return used

    def _put_away(self, slot: int, chain: Chain) -> None:
        if chain.phase != Phase.FRESH and len(self._by_slot) < MOST_PAUSED:
            self._by_slot[slot] = chain
        else:
            self._release(chain)

    def _release(self, chain: Chain) -> None:
        chain.phase = Phase.FRESH
        if len(self._spare) < MOST_SPARE:
            self._spare.append(chain)

    def _take_spare(self) -> Chain:
        try:
            return self._spare.pop()
        except IndexError:
            return Chain()
