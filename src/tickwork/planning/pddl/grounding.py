"""From schemas to the actions that could ever be done, and that could serve the goal."""

import math
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, repeat
from typing import NamedTuple

from tickwork.core import limits
from tickwork.core.errors import LimitExceeded
from tickwork.planning.pddl.joins import Binding, Matcher, instances, is_true, too_many
from tickwork.planning.pddl.problem import Atom, LiftedAction, Problem


class StripsAction(NamedTuple):
    """Facts are numbered. Nothing is added that is needed, nor deleted that is added."""

    name: Atom
    needs: Sequence[int]
    forbids: Sequence[int]
    adds: Sequence[int]
    deletes: Sequence[int]
    cost: int


class Strips(NamedTuple):
    facts: list[Atom]
    actions: list[StripsAction]
    start: set[int]
    goal: StripsAction
    """What the goal needs and forbids."""
    unit: Fraction
    """What a cost of 1 stands for."""


def ground(problem: Problem) -> Strips | None:
    """None if the goal is out of reach even when nothing is ever deleted."""
    fluent = {a[0] for schema in problem.schemas for a in schema.effect.true + schema.effect.false}
    bindings, reached = explore(problem.schemas, problem.start, fluent)
    if not all(is_true(fact, reached) for fact in problem.goal.true):
        return None
    if any(is_true(fact, reached) for fact in problem.goal.false if fact[0] not in fluent):
        return None
    facts = [fact for fact in reached if fact[0] in fluent]
    numbers = {fact: number for number, fact in enumerate(facts)}
    grounder = _Grounder(problem, numbers, fluent)
    actions = list(chain.from_iterable(map(grounder.actions, problem.schemas, bindings)))
    start, needs, forbids = (
        sorted({numbers[fact] for fact in each if fact in numbers})
        for each in (problem.start, problem.goal.true, problem.goal.false)
    )
    goal = StripsAction((), needs, forbids, (), (), 0)
    return relevant_part(Strips(facts, actions, set(start), goal, grounder.costs.unit))


def explore(
    schemas: Sequence[LiftedAction], start: list[Atom], fluent: set[str]
) -> tuple[list[list[Binding]], dict[Atom, None]]:
    """The bindings of each schema, and the facts, that are reached if nothing is ever deleted."""
    reached = dict.fromkeys(start)
    facts: dict[str, list[Atom]] = defaultdict(list)
    for fact in reached:
        facts[fact[0]].append(fact)
    matchers = [Matcher(schema, facts, reached, fluent) for schema in schemas]
    bindings: list[list[Binding]] = [[] for _ in matchers]
    readers: dict[str, dict[int, None]] = defaultdict(dict)
    for index, schema in enumerate(schemas):
        for atom in schema.pre.true:
            readers[atom[0]][index] = None
    total, woken = 0, OrderedDict.fromkeys(range(len(matchers)))
    while woken:
        index, _ = woken.popitem(last=False)
        schema, rows = schemas[index], matchers[index].fresh_bindings()
        bindings[index] += rows
        total += len(rows)
        if total > limits.PDDL_ACTIONS:
            raise too_many(schema)
        for atom in schema.effect.true if rows else ():
            made = dict.fromkeys(instances(atom, list(schema.parameters), rows))
            if fresh := [fact for fact in made if fact not in reached]:
                reached.update(made)
                facts[atom[0]] += fresh
                woken.update(readers[atom[0]])
    return bindings, reached


class Costs:
    """Whole numbers, counted in the finest fraction that the problem uses."""

    def __init__(self, problem: Problem) -> None:
        self._has_metric = problem.first_cost is not None
        stated = [c for schema in problem.schemas for c in schema.costs if isinstance(c, Fraction)]
        amounts = [*stated, *problem.values.values()] if self._has_metric else []
        self._scale = math.lcm(*(amount.denominator for amount in amounts))
        self._values = {key: int(value * self._scale) for key, value in problem.values.items()}
        self.unit = Fraction(1, self._scale)

    def of(self, schema: LiftedAction, rows: list[Binding]) -> Iterator[int | None]:
        """None where a function has no value, so that the action cannot be done."""
        if not self._has_metric:
            return repeat(1)
        columns = [
            repeat(int(cost * self._scale))
            if isinstance(cost, Fraction)
            else map(self._values.get, instances(cost, list(schema.parameters), rows))
            for cost in schema.costs
        ]
        return (self._total(schema, each) for each in zip(repeat(0), *columns))

    def _total(self, schema: LiftedAction, parts: tuple[int | None, ...]) -> int | None:
        total = None if None in parts else sum(filter(None, parts))
        if total and total > limits.PDDL_COST:
            cause = f"'{schema.name}' costs over {limits.PDDL_COST:,} units of {self.unit}"
            raise LimitExceeded(cause)
        return total


class _Grounder:
    def __init__(self, problem: Problem, numbers: dict[Atom, int], fluent: set[str]) -> None:
        self._numbers, self._fluent, self.costs = numbers, fluent, Costs(problem)

    def actions(self, schema: LiftedAction, rows: list[Binding]) -> Iterator[StripsAction]:
        variables = list(schema.parameters)
        parts = schema.pre.true, schema.pre.false, schema.effect.true, schema.effect.false
        columns = [self._facts(atoms, variables, rows) for atoms in parts]
        parts_by_row = zip(rows, self.costs.of(schema, rows), *columns, strict=False)
        for row, cost, needs, forbids, adds, deletes in parts_by_row:
            if cost is None or needs & forbids:
                continue
            changes = tuple(adds - needs), tuple(deletes - adds - forbids)
            name = schema.name, *row[: schema.arity]
            yield StripsAction(name, tuple(needs), tuple(forbids), *changes, cost)

    def _facts(
        self, atoms: list[Atom], names: list[str], rows: list[Binding]
    ) -> Iterator[set[int]]:
        """For each row, the numbers of these atoms. One that is never true has none."""
        columns = [
            map(self._numbers.get, instances(atom, names, rows), repeat(-1))
            for atom in atoms
            if atom[0] in self._fluent
        ]
        never = {-1}
        return (set(each) - never for each in zip(repeat(-1), *columns))


def relevant_part(strips: Strips) -> Strips:
    """Keep the actions that the goal could regress through, and the facts that they test."""
    achievers: dict[int, list[int]] = defaultdict(list)
    for index, action in enumerate(strips.actions):
        for fact in action.adds:
            achievers[fact].append(index)
        for fact in action.deletes:
            achievers[~fact].append(index)
    useful: set[int] = set()
    tested: set[int] = set()
    pending = [strips.goal]
    for action in pending:
        tested.update(action.needs, action.forbids)
        for literal in chain(action.needs, (~fact for fact in action.forbids)):
            for index in achievers.pop(literal, ()):
                if index not in useful:
                    useful.add(index)
                    pending.append(strips.actions[index])
    actions = [strips.actions[index] for index in sorted(useful)]
    constant = strips.start.difference(
        *(action.deletes for action in actions), *(action.forbids for action in pending)
    )
    return _restricted(strips._replace(actions=actions), sorted(tested - constant))


def _restricted(strips: Strips, kept: list[int]) -> Strips:
    if len(kept) > limits.PDDL_FACTS:
        raise LimitExceeded(f"{len(kept):,} facts matter; the limit is {limits.PDDL_FACTS:,}")
    if len(kept) == len(strips.facts):
        return strips
    numbers = {fact: number for number, fact in enumerate(kept)}

    def renumbered(facts: Sequence[int]) -> Sequence[int]:
        return facts and tuple([numbers[fact] for fact in facts if fact in numbers])

    goal, *actions = (
        StripsAction(
            name, renumbered(needs), renumbered(bans), renumbered(adds), renumbered(drops), cost
        )
        for name, needs, bans, adds, drops, cost in (strips.goal, *strips.actions)
    )
    start = set(renumbered(list(strips.start)))
    return Strips([strips.facts[fact] for fact in kept], actions, start, goal, strips.unit)
