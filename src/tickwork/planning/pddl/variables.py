"""State variables: facts of which at most one is ever true, such as the places of one truck."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import LimitExceeded
from tickwork.core.rows import I4, Row
from tickwork.planning.pddl.grounding import Strips, StripsAction
from tickwork.planning.pddl.mutexes import Pairs

ANY = -1
NO_FACT = -1


class Transition(Row):
    """The value of a variable that an action needs, and the one that it gives, or ANY."""

    action: I4
    variable: I4
    need: I4
    give: I4


class Variables:
    """A problem over variables. A value is the position of a fact in `facts[variable]`.

    If all of a variable's facts can be false, its last value is NO_FACT.
    """

    def __init__(self, strips: Strips, pairs: Pairs) -> None:
        self.pairs = pairs
        self.sources = np.flatnonzero(pairs.possible)
        """For each action here, its index in the `Strips`."""
        actions = [_as_done(strips.actions[index], pairs) for index in self.sources.tolist()]
        self.costs = np.array([action.cost for action in actions], np.int64)
        self.facts = list(_groups(strips, actions, pairs))
        self._check_size(len(strips.facts))
        self._place = {f: (v, at) for v, fs in enumerate(self.facts) for at, f in enumerate(fs)}
        self._none = [len(facts) for facts in self.facts]

        self.start = self._none.copy()
        for variable, value in map(self._place.__getitem__, strips.start):
            self.start[variable] = value
        self.goal = self._conditions(strips.goal)
        self.touches = np.array(list(self._touches(actions)), Transition.dtype)
        self.bounds = np.searchsorted(self.touches["action"], np.arange(len(actions) + 1))
        """Where the touches of each action begin."""
        stated = [self.touches[column] for column in ("need", "give")]
        most = np.array(self.start, np.int32)
        np.maximum.at(most, self.touches["variable"], np.maximum(*stated))
        for variable, facts in enumerate(self.facts):
            if len(facts) in (most[variable], self.goal.get(variable)):
                facts.append(NO_FACT)

    def _check_size(self, facts: int) -> None:
        if (len(self.facts) + facts // 32) * len(self.costs) > limits.PDDL_CELLS:
            raise LimitExceeded(
                f"{len(self.costs):,} actions on {len(self.facts):,} variables of {facts:,} values"
                f" go past the limit of {limits.PDDL_CELLS:,} cells"
            )

    def _conditions(self, action: StripsAction) -> dict[int, int]:
        conditions = dict(map(self._place.__getitem__, action.needs))
        for fact in action.forbids:
            if fact in self._place:
                variable = self._place[fact][0]
                conditions[variable] = self._none[variable]
        return conditions

    def _touches(self, actions: list[StripsAction]) -> Iterator[tuple[int, int, int, int]]:
        for index, action in enumerate(actions):
            needs, gives = self._conditions(action), {}
            for fact in action.deletes:
                variable = self._place[fact][0]
                gives[variable] = self._none[variable]
            gives.update(map(self._place.__getitem__, action.adds))
            for variable in needs | gives:
                yield index, variable, needs.get(variable, ANY), gives.get(variable, ANY)

    def influences(self) -> list[list[int]]:
        """For each variable, the others that the actions which change it touch."""
        variable, bounds = self.touches["variable"].tolist(), self.bounds.tolist()
        changes = self.touches[self.touches["give"] != ANY]
        found: list[set[int]] = [set() for _ in self.facts]
        for index, changed in changes[["action", "variable"]].tolist():
            found[changed].update(variable[bounds[index] : bounds[index + 1]])
        return [sorted(others - {changed}) for changed, others in enumerate(found)]


def _as_done(action: StripsAction, pairs: Pairs) -> StripsAction:
    """With only the deleted facts that could have been true."""
    if set(action.needs).issuperset(action.deletes):
        return action
    deletes = [
        fact
        for fact in action.deletes
        if fact in action.needs or all(pairs.allow(fact, each) for each in (fact, *action.needs))
    ]
    return action._replace(deletes=deletes)


def _groups(strips: Strips, actions: list[StripsAction], pairs: Pairs) -> Iterator[list[int]]:
    """Grow each group from a seed, through the actions that trade one fact for another.

    Goals seed first, and facts about the seed's own subject join first, so a parcel's variable says
    which truck holds it. A fact that is forbidden, or deleted unseen, stays alone: neither "any
    other value" nor "none, if it was this one" is a value.
    """
    alone = {fact for action in (strips.goal, *actions) for fact in action.forbids}
    traded: dict[int, set[int]] = defaultdict(set)
    for action in actions:
        for fact in action.deletes:
            if fact not in action.needs:
                alone.add(fact)
            traded[fact].update(action.adds)
            for other in action.adds:
                traded[other].add(fact)
    free = {fact for fact in range(len(strips.facts)) if pairs.allow(fact, fact)}
    for seed in chain(strips.goal.needs, sorted(strips.start), sorted(free)):
        if seed not in free:
            continue
        group, barred, subject = [seed], pairs.beside(seed), set(strips.facts[seed][1:2])
        for member in () if seed in alone else group:
            rivals = sorted((traded[member] & free) - alone)
            for fact in sorted(rivals, key=lambda fact: subject.isdisjoint(strips.facts[fact])):
                if not barred >> fact & 1:
                    group.append(fact)
                    barred |= pairs.beside(fact)
        free.difference_update(group)
        yield sorted(group)
