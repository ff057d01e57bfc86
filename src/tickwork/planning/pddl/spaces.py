"""The two spaces that regression can search: the problem's own, and its dual's.

In the problem's own, a goal gives some variables a value and leaves the rest UNKNOWN.

The dual (Suda, "Duality in STRIPS planning", 2013) swaps each action's needs with its deletes, and
the start with the goal. A goal of the dual is the set of facts that are false in a state, so
regressing it is the same as moving that state forward. Puzzles whose goals say little are far
easier that way round. The facts here are two for each bit of a value: it is 0, and it is 1.
"""

from typing import Any

import numpy as np

from tickwork.core.containers.bitset import clear_bit, has_bit, set_bit
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, Array, Matrix, Row
from tickwork.core.state import Tables
from tickwork.planning.pddl.mutexes import Pairs, companions
from tickwork.planning.pddl.variables import ANY, NO_FACT, Variables
from tickwork.planning.search.astar import Search
from tickwork.planning.search.regression import Bits, Operator

UNKNOWN = 0


class VariableBits(Row):
    """Where a variable lies in a goal, and where its values lie among those of all variables."""

    word: I4
    shift: I4
    ones: I4
    first: I4
    count: I4


class SearchSpace(Tables):
    """Search runs from `root` to any node whose values are all `final`."""

    backward: int
    fields: Array[VariableBits]
    operators: Matrix[Operator]
    costs: Array[np.int64]
    root: Array[np.int16]
    final: Array[np.bool_]
    allowed: Matrix[np.int64]
    """For each value, the set of actions that neither clash with it nor are mutex with it."""
    achievers: Matrix[np.int64]
    """For each value, the set of actions that bring it about. Only when `backward`."""
    results: Matrix[np.int16]
    """For each variable and action, the value after the step, or ANY if it stays."""
    manners: Matrix[np.int32]
    """For each variable, the same number for actions that treat it in just the same way."""


def backward_space(variables: Variables) -> tuple[SearchSpace, Search]:
    touches = variables.touches
    need, give = touches["need"] + 1, touches["give"] + 1
    space = _space(variables, [[NO_FACT, *facts] for facts in variables.facts], rails=1)
    space.backward = True
    space.root[list(variables.goal)] = [value + 1 for value in variables.goal.values()]
    start = np.array(variables.start) + 1
    space.final[space.fields["first"] + UNKNOWN] = space.final[space.fields["first"] + start] = True
    _tabulate(space, variables, np.where(give, give, need), need)

    def known(fields: Any, values: Any) -> tuple[Any, Any]:
        shift = fields["shift"].astype(np.int64)
        return np.where(values, fields["ones"], 0) << shift, values << shift

    fields = space.fields[touches["variable"]]
    _encode(space, touches, *known(fields, need), *known(fields, give))
    return space, _search(space, known(space.fields, start)[1], *known(space.fields, space.root))


def dual_space(variables: Variables) -> tuple[SearchSpace, Search]:
    touches = variables.touches
    need, give = touches["need"], touches["give"]
    space = _space(variables, variables.facts, rails=2)
    space.root[:] = variables.start
    goal = np.full(len(space.fields), ANY)
    goal[list(variables.goal)] = list(variables.goal.values())
    space.final[:] = np.repeat(goal == ANY, space.fields["count"])
    space.final[(space.fields["first"] + goal)[goal != ANY]] = True
    _tabulate(space, variables, need, give)

    def rails(fields: Any, values: Any) -> tuple[Any, Any]:
        """The facts that these values make true, and those that they make false."""
        ones = fields["ones"].astype(np.int64)
        low, high = values & ones, ~values & ones
        both = high | low * (ones + 1), low | high * (ones + 1)
        true, false = (np.where(values == ANY, 0, each) << fields["shift"] for each in both)
        return true, false

    fields = space.fields[touches["variable"]]
    (needed, _), (added, deleted) = rails(fields, need), rails(fields, give)
    _encode(space, touches, deleted, deleted, needed | added, added & ~needed)
    false = rails(space.fields, space.root)[1]
    search = _search(space, rails(space.fields, goal)[0], false, false)
    search.start.values[:] = ~search.start.values
    return space, search


def _space(variables: Variables, facts: list[list[int]], rails: int) -> SearchSpace:
    fields, word, shift, first = [], 0, 0, 0
    for count in map(len, facts):
        bits = max(count - 1, 1).bit_length()
        if shift + rails * bits > 64:
            word, shift = word + 1, 0
        fields.append((word, shift, (1 << bits) - 1, first, count))
        shift, first = shift + rails * bits, first + count
    actions = len(variables.costs)
    space = SearchSpace(
        fields=np.array(fields, VariableBits),
        operators=np.zeros((actions, word + 1), Operator),
        costs=variables.costs,
        root=np.zeros(len(facts), np.int16),
        final=np.zeros(first, np.bool_),
        allowed=np.zeros((first, actions // 64 + 1), np.int64),
        achievers=np.zeros((first, actions // 64 + 1), np.int64),
        results=np.full((len(facts), actions), ANY, np.int16),
    )
    flat = np.array([fact for each in facts for fact in each], np.int64)
    allow_companions(space, variables.pairs, variables.sources, flat)
    return space


def _tabulate(space: SearchSpace, variables: Variables, demands: Any, results: Any) -> None:
    touches = variables.touches
    space.results[touches["variable"], touches["action"]] = results
    columns = touches["action"], touches["variable"], demands, touches["give"] != ANY
    impose(space, *(column[demands != ANY] for column in columns))
    space.manners = space.results + np.int32(1)
    numbers = 2 * (len(space.costs) + len(space.final) + 1)
    tell_manners_apart(space, np.zeros(numbers, np.int32))


def _encode(space: SearchSpace, touches: Any, *columns: Any) -> None:
    where = touches["action"], space.fields["word"][touches["variable"]]
    for name, bits in zip(Operator.dtype.names or (), columns, strict=True):
        np.bitwise_or.at(space.operators[name], where, bits)


def _search(space: SearchSpace, start: Any, mask: Any, value: Any) -> Search:
    search = Search(width=space.operators.shape[1])
    for vector in search.goals, search.nodes, search.slots, search.frontier:
        vector.grow(2**10, 0)
    search.start.extend(np.zeros(search.width, np.int64))
    search.goals.extend(np.zeros(search.width, Bits))
    goal = search.goals.values
    for words, bits in (search.start.values, start), (goal["mask"], mask), (goal["value"], value):
        np.bitwise_or.at(words, space.fields["word"], bits)
    return search


@kernel
def allow_companions(
    space: SearchSpace, pairs: Pairs, sources: Array[np.int64], facts: Array[np.int64]
) -> None:
    for action in range(len(sources)):
        possible = companions(pairs, sources[action])
        for value in range(len(facts)):
            if facts[value] == NO_FACT or has_bit(possible, facts[value]):
                set_bit(space.allowed[value], action)


@kernel
def impose(
    space: SearchSpace,
    actions: Array[np.int32],
    variables: Array[np.int32],
    demands: Array[np.int32],
    gives: Array[np.bool_],
) -> None:
    """Each action demands a value of a variable, and may be one that gives it."""
    for index in range(len(actions)):
        action, field = actions[index], space.fields[variables[index]]
        for value in range(UNKNOWN + space.backward, field.count):
            clear_bit(space.allowed[field.first + value], action)
        set_bit(space.allowed[field.first + demands[index]], action)
        if space.backward and gives[index]:
            set_bit(space.achievers[field.first + demands[index]], action)


@kernel
def tell_manners_apart(space: SearchSpace, renamed: Array[np.int32]) -> None:
    """Split the actions that share a result by each value that allows only some of them."""
    for variable in range(len(space.fields)):
        field, manners = space.fields[variable], space.manners[variable]
        count = field.count + 1
        for value in range(field.first, field.first + field.count):
            for key in range(2 * count):
                renamed[key] = -1
            count = 0
            for action in range(len(manners)):
                key = 2 * manners[action] + has_bit(space.allowed[value], action)
                if renamed[key] < 0:
                    renamed[key] = count
                    count += 1
                manners[action] = renamed[key]


@kernel
def decode(space: SearchSpace, goal: Array[Bits], values: Array[np.int32]) -> None:
    for variable in range(len(values)):
        field = space.fields[variable]
        values[variable] = goal[field.word].value >> field.shift & field.ones


@kernel(inline=True)
def narrow(actions: Array[np.int64], to: Array[np.int64]) -> None:
    for word in range(len(actions)):
        actions[word] &= to[word]


@kernel(inline=True)
def widen(actions: Array[np.int64], by: Array[np.int64]) -> None:
    for word in range(len(actions)):
        actions[word] |= by[word]


@kernel
def worth_trying(space: SearchSpace, values: Array[np.int32], actions: Array[np.int64]) -> None:
    """The set of actions that are relevant to a goal, and whose outcome would hold no mutex."""
    for word in range(len(actions)):
        actions[word] = 0 if space.backward else -1
    for variable in range(len(values) if space.backward else 0):
        if values[variable] != UNKNOWN:
            widen(actions, space.achievers[space.fields[variable].first + values[variable]])
    for variable in range(len(values)):
        narrow(actions, space.allowed[space.fields[variable].first + values[variable]])
