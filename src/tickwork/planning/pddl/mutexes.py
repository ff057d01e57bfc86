"""h² from the start: which pairs of facts could ever be true together. The rest are mutexes.

Negative preconditions are ignored, which can only make more pairs seem possible.
"""

from collections.abc import Collection, Iterable
from itertools import chain

import numpy as np

from tickwork.core.containers.bitset import clear_bit, has_bit, set_bit
from tickwork.core.jit.intrinsics import copy_cells, lowest_one, window, wrap
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array, Matrix
from tickwork.core.state import Tables
from tickwork.planning.pddl.grounding import Strips

_NEEDS, _ADDS, _DELETES = range(3)


class Pairs(Tables):
    facts: Array[np.int32]
    """What each action needs, adds and deletes, end to end."""
    bounds: Array[np.int64]
    together: Matrix[np.int64]
    """For each fact, the set of those that may be true beside it."""
    reached: Array[np.int64]
    possible: Array[np.bool_]
    """For each action, whether its needs may all be true at once."""
    scratch: Array[np.int64]

    def __init__(self, strips: Strips) -> None:
        lists = [each for a in strips.actions for each in (a.needs, a.adds, a.deletes)]
        words = len(strips.facts) // 64 + 1
        super().__init__(
            facts=np.fromiter(chain.from_iterable(lists), np.int32),
            bounds=np.cumsum([0, *map(len, lists)]),
            together=np.zeros((len(strips.facts), words), np.int64),
            reached=np.zeros(words, np.int64),
            possible=np.zeros(len(strips.actions), np.bool_),
            scratch=np.zeros(words, np.int64),
        )
        start = sum(1 << fact for fact in strips.start).to_bytes(8 * words, "little")
        self.together[list(strips.start)] = self.reached[:] = np.frombuffer(start, "<i8")
        while sweep(self):
            pass
        self._sets = [int.from_bytes(row.astype("<i8").data, "little") for row in self.together]

    def allow(self, one: int, other: int) -> bool:
        return self._sets[one] >> other & 1 == 1

    def allow_all(self, facts: Collection[int]) -> bool:
        wanted = sum(1 << fact for fact in facts)
        return all(self._sets[fact] & wanted == wanted for fact in facts)

    def beside(self, fact: int) -> int:
        """The facts that may be true beside this one, as the bits of an integer."""
        return self._sets[fact]


@kernel(inline=True)
def _part(pairs: Pairs, action: int, which: int) -> Iterable[int]:
    start = pairs.bounds[3 * action + which]
    return window(pairs.facts, start, pairs.bounds[3 * action + which + 1] - start)


@kernel
def companions(pairs: Pairs, action: int) -> Array[np.int64]:
    """The set of facts that may be true when an action starts. It lasts until the next call."""
    found = pairs.scratch
    copy_cells(found, 0, pairs.reached, 0, len(found))
    for need in _part(pairs, action, _NEEDS):
        for word in range(len(found)):
            found[word] &= pairs.together[need, word]
    return found


@kernel
def sweep(pairs: Pairs) -> bool:
    """Try every action once, and say whether a new pair came of it."""
    grew = False
    for action in range(len(pairs.possible)):
        after, possible = companions(pairs, action), True
        for need in _part(pairs, action, _NEEDS):
            possible &= has_bit(after, need)
        pairs.possible[action] = possible
        if possible:
            for fact in _part(pairs, action, _DELETES):
                clear_bit(after, fact)
            for fact in _part(pairs, action, _ADDS):
                set_bit(after, fact)
                set_bit(pairs.reached, fact)
            for fact in _part(pairs, action, _ADDS):
                grew |= _pair_with(pairs, fact, after)
    return grew


@kernel
def _pair_with(pairs: Pairs, fact: int, others: Array[np.int64]) -> bool:
    grew = False
    for word in range(len(others)):
        fresh = others[word] & ~pairs.together[fact, word]
        pairs.together[fact, word] |= fresh
        while fresh:
            set_bit(pairs.together[64 * word + lowest_one(fresh)], fact)
            fresh &= wrap(fresh - 1)
            grew = True
    return grew
