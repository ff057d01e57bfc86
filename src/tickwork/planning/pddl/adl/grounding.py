"""From schemas with any conditions to ground actions, over the facts that change and matter."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from tickwork.core import limits
from tickwork.core.errors import LimitExceeded
from tickwork.planning.pddl.adl.conditions import (
    FALSE,
    TRUE,
    Condition,
    fact_of,
    given,
    junction,
    literals_in,
    may_hold,
)
from tickwork.planning.pddl.grounding import Costs, explore
from tickwork.planning.pddl.joins import Binding, is_true
from tickwork.planning.pddl.problem import Atom, CompoundFormula, Conjunction, LiftedAction, Problem

_MOST_TESTS = 50 * limits.PDDL_ACTIONS


class GroundAction(NamedTuple):
    """Conditions are tested before anything changes. If a fact is added and deleted, it is true."""

    name: Atom
    pre: Condition
    effects: dict[int, Condition]
    """When each literal is made to hold."""
    cost: int


class GroundProblem(NamedTuple):
    facts: list[Atom]
    actions: list[GroundAction]
    start: set[int]
    goal: Condition
    unit: Fraction


def ground_adl(problem: Problem) -> GroundProblem:
    grounder = _Grounder(problem)
    return _relevant_part(_reachable_part(grounder.problem()))


class _Grounder:
    """Joins only the plain literals of a condition, which finds more bindings than can be used."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._costs, self._tests = problem, Costs(problem), 0
        self._branches = [list(_branches_of(schema)) for schema in problem.schemas]
        schemas = list(itertools.chain(problem.schemas, *self._branches))
        fluent = {atom[0] for each in schemas for atom in each.effect.true + each.effect.false}
        bindings, self._reached = explore(schemas, problem.start, fluent)
        self._bindings = {id(each): rows for each, rows in zip(schemas, bindings, strict=True)}
        self._facts = [fact for fact in self._reached if fact[0] in fluent]
        self._numbers = {fact: number for number, fact in enumerate(self._facts)}

    def problem(self) -> GroundProblem:
        pairs = zip(self._problem.schemas, self._branches, strict=True)
        actions = [action for pair in pairs for action in self._actions(*pair)]
        start = {self._numbers[fact] for fact in self._problem.start if fact in self._numbers}
        goal = self._formula(self._problem.goal, {})
        return GroundProblem(self._facts, actions, start, goal, self._costs.unit)

    def _actions(
        self, schema: LiftedAction, branches: list[LiftedAction]
    ) -> Iterator[GroundAction]:
        rows, width = self._bindings[id(schema)], len(schema.parameters)
        fired: dict[Binding, list[tuple[Conjunction, LiftedAction, Binding]]] = defaultdict(list)
        for when, branch in zip(schema.conditional, branches, strict=True):
            for row in self._bindings[id(branch)]:
                fired[row[:width]].append((when.condition, branch, row))
        for row, cost in zip(rows, self._costs.of(schema, rows), strict=False):
            pre = self._formula(schema.pre, dict(zip(schema.parameters, row, strict=True)))
            if cost is not None and pre != FALSE:
                effects = self._effects([(Conjunction(), schema, row), *fired[row]])
                yield GroundAction((schema.name, *row[: schema.arity]), pre, effects, cost)

    def _effects(
        self, fired: list[tuple[Conjunction, LiftedAction, Binding]]
    ) -> dict[int, Condition]:
        causes: dict[int, list[Condition]] = defaultdict(list)
        for formula, schema, row in fired:
            values = dict(zip(schema.parameters, row, strict=True))
            condition = self._formula(formula, values)
            for literal in self._literals(schema.effect, values):
                if isinstance(literal, int):
                    causes[literal].append(condition)
        return {literal: junction(True, conditions) for literal, conditions in causes.items()}

    def _formula(self, formula: Conjunction, values: Mapping[str, str]) -> Condition:
        compounds = (self._compound(each, values) for each in formula.compounds)
        return junction(False, itertools.chain(self._literals(formula, values), compounds))

    def _compound(self, compound: CompoundFormula, values: Mapping[str, str]) -> Condition:
        names = compound.variables
        rows = itertools.product(*names.values())
        scopes = ({**values, **dict(zip(names, row, strict=True))} for row in rows)
        cases = (self._formula(part, scope) for scope in scopes for part in compound.parts)
        return junction(compound.is_or, cases)

    def _literals(self, formula: Conjunction, values: Mapping[str, str]) -> Iterator[Condition]:
        self._tests += 1
        if self._tests > _MOST_TESTS:
            raise LimitExceeded(f"the quantifiers expand to over {_MOST_TESTS:,} conditions")
        for atoms, holds in (formula.true, True), (formula.false, False):
            for atom in atoms:
                fact = tuple(map(values.get, atom, atom))
                if (number := self._numbers.get(fact)) is not None:
                    yield number if holds else ~number
                else:
                    yield TRUE if is_true(fact, self._reached) == holds else FALSE


def _branches_of(schema: LiftedAction) -> Iterator[LiftedAction]:
    """Each conditional effect as a schema of its own, whose first parameters are the action's."""
    for variables, condition, effect in schema.conditional:
        parameters = schema.parameters | variables
        yield replace(schema, parameters=parameters, pre=schema.pre + condition, effect=effect)


def _reachable_part(problem: GroundProblem) -> GroundProblem:
    """Settle the facts that keep their first value even if every literal, once true, stays so."""
    possible = {fact if fact in problem.start else ~fact for fact in range(len(problem.facts))}
    waiting = [
        (junction(False, [action.pre, condition]), literal)
        for action in problem.actions
        for literal, condition in action.effects.items()
    ]
    readers: dict[int, list[tuple[Condition, int]]] = defaultdict(list)
    for cause in waiting:
        for literal in set(literals_in(cause[0])) - possible:
            readers[literal].append(cause)
    for condition, literal in waiting:
        if literal not in possible and may_hold(condition, possible):
            possible.add(literal)
            waiting += readers[literal]
    fixed = {literal for literal in possible if ~literal not in possible}
    actions = (assuming(action, fixed) for action in problem.actions)
    kept = [action for action in actions if action.pre != FALSE]
    return problem._replace(actions=kept, goal=given(problem.goal, fixed))


def assuming(action: GroundAction, known: set[int]) -> GroundAction:
    """What is left of an action where some literals hold beforehand."""
    effects = ((literal, given(each, known)) for literal, each in action.effects.items())
    kept = {literal: condition for literal, condition in effects if condition != FALSE}
    return action._replace(pre=given(action.pre, known), effects=kept)


def _relevant_part(problem: GroundProblem) -> GroundProblem:
    """Keep the actions that can bring about a literal that is wanted, and renumber the facts."""
    causes: dict[int, list[int]] = defaultdict(list)
    for index, action in enumerate(problem.actions):
        for literal in action.effects:
            causes[literal].append(index)
    wanted = dict.fromkeys(literals_in(problem.goal))
    useful: set[int] = set()
    pending = list(wanted)
    for literal in pending:
        fresh = [problem.actions[index] for index in causes[literal] if index not in useful]
        useful.update(causes[literal])
        needed = [each for action in fresh for each in literals_in(action.pre)]
        # An effect may have to be brought about, or to be kept from undoing something.
        for side in literal, ~literal:
            for index in causes[side]:
                tested = list(literals_in(problem.actions[index].effects[side]))
                needed += tested if side == literal else [~each for each in tested]
        pending += (each for each in dict.fromkeys(needed) if each not in wanted)
        wanted |= dict.fromkeys(needed)
    numbers = {fact: at for at, fact in enumerate(sorted(set(map(fact_of, wanted))))}

    def renumbered(condition: Condition) -> Condition:
        if isinstance(condition, int):
            return numbers[condition] if condition >= 0 else ~numbers[~condition]
        return condition._replace(parts=tuple(map(renumbered, condition.parts)))

    def restricted(action: GroundAction) -> GroundAction:
        effects = {
            numbers[each] if each >= 0 else ~numbers[~each]: renumbered(condition)
            for each, condition in action.effects.items()
            if fact_of(each) in numbers
        }
        return action._replace(pre=renumbered(action.pre), effects=effects)

    return GroundProblem(
        [problem.facts[fact] for fact in numbers],
        [restricted(problem.actions[index]) for index in sorted(useful)],
        {numbers[fact] for fact in problem.start if fact in numbers},
        renumbered(problem.goal),
        problem.unit,
    )
