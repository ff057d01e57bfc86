"""Puts the trees of one of a mind's forms in the terms that it reasons and plans with.

The prover and the planners know only literals. A fact stays as it is. An `or`, or a `not` of
several conditions, becomes a **compound** predicate with a rule for each branch, so that a plan can
regress through it. Anything else becomes a **computed** predicate, which the evaluator decides.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tickwork.core import limits
from tickwork.core.forms import without_nots
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import AGENT, INDEX, MOST_COUNT, NUMBER, BuiltIn
from tickwork.core.substrate import Stage
from tickwork.language import tree
from tickwork.language.ordering import Ordering
from tickwork.language.reader import EffectReader
from tickwork.language.scalars import SIGNS
from tickwork.logic.clauses import EQUAL, Clause, NestedLiteral, simplified
from tickwork.minds.load.formulas import Formulas, as_felt
from tickwork.minds.load.variable_sorts import NEARNESS
from tickwork.planning.formulas import Formula

Definitions = Mapping[str, tree.Condition]
"""By number variable, the condition that gives it its value."""

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class BelievedCondition(NamedTuple):
    """Literals, and pairs that must be equal or, if negated, differ."""

    literals: list[Term]
    tests: list[Term]
    variables: list[str]


class Use(NamedTuple):
    """What a list of conditions is for."""

    is_planned: bool = False
    """Whether a plan must make it true, so that it may have no variable of its own, and no lot."""
    is_goal: bool = False
    draws_afresh: bool = False
    is_branch: bool = False
    """Whether it is the body of a compound's rule, where the prover tests only that two differ."""


PRECONDITION, GOAL = Use(is_planned=True), Use(is_planned=True, is_goal=True)
STANDING, PASSING = Use(), Use(draws_afresh=True)
"""The condition of a need or a rule, whose lots must not change each tick; that of a reaction."""


class BeliefReader:
    def __init__(
        self,
        stage: Stage,
        formulas: Formulas,
        name: str,
        nodes: Sequence[Node],
        given: Scope | None = None,
        sorts: Scope | None = None,
    ) -> None:
        """`nodes` are all that will be read. `sorts` has what the rest of the form says."""
        self._vocabulary, self._formulas = stage.vocabulary, formulas
        scope = {"self": "agent"} | (sorts or {}) | (given or {})
        self.trees = EffectReader(stage, name, scope, nodes)
        self.scope = self.trees.scope
        self.bound = {"self", *(given or ())}
        """The variables that have values, from those given and the conditions read so far."""
        self._numbers: dict[str, tree.Condition] = {}

    def conditions(self, nodes: Iterable[Node], use: Use) -> BelievedCondition:
        return self.lower(self.trees.conditions(nodes), use)

    def lower(self, conditions: tree.Conditions, use: Use) -> BelievedCondition:
        if use.is_planned:
            self._refuse_the_unplannable(conditions, use)
        self._numbers = _defined(conditions, self._numbers)
        literals, tests = self._all(conditions, self.bound, self._numbers, use)
        self.bound |= {*tree.bound_by(conditions)}
        named = (name for term in (*literals, *tests) for name in term.variables)
        return BelievedCondition(literals, tests, list(dict.fromkeys(named)))

    def solvable(self, conditions: tree.Conditions) -> Term:
        """A goal that says that these have a solution, and keeps their variables to itself."""
        self._refuse_the_unplannable((tree.Not(conditions[0].node, conditions),), GOAL)
        return self._formulas.compound(
            self.scope, [], conditions, lambda: [self.body(conditions, ["self"], {}, GOAL)]
        )

    def trigger(self, node: Node) -> tuple[Term, tree.Conditions]:
        """What must be perceived, and for a comparison what must then be so of the value."""
        inner, negated = without_nots(node)
        conditions: tree.Conditions = ()
        if inner.is_form(*self._vocabulary.attributes) and not negated:
            term = self.trees.cell(inner)
        elif inner.is_form(*self._vocabulary.predicate_ids):
            term = self.trees.term(node)
            self._numbers = _defined([tree.Literal(inner, term._replace(negated=False))], {})
        else:
            conditions = self.trees.conditions([node])
            cells = {each.term for each in tree.walk(*conditions) if isinstance(each, tree.Value)}
            if len(cells) != 1 or not inner.is_form(*SIGNS):
                cause = "a reaction fires on one percept: a fact, a value, or a test of one value"
                raise node.mistake(f"{cause}; the rest belongs in its :if")
            (term,) = cells
        self.bound |= {*term.variables}
        return as_felt(term), conditions

    @property
    def known(self) -> Scope:
        """The variables that have values, with their sorts."""
        return {name: sort for name, sort in self.scope.items() if name in self.bound}

    def clause(self, head: Node, body: Sequence[Node], is_listed: bool) -> Clause:
        """The question gives the head's variables their values, unless it asks for a list of them.

        For that, each which no condition binds ranges over its sort.
        """
        conclusion, conditions = as_felt(self.trees.term(head)), self.trees.conditions(body)
        names = [name for name in conclusion.variables if self.scope[name] != "count"]
        found = tree.bound_by(each for each in conditions if not isinstance(each, tree.Ranges))
        loose = [name for name in names if is_listed and name not in found]
        self.bound |= {*names} - {*loose}
        conditions += tuple(tree.Ranges(head, name) for name in dict.fromkeys(loose))
        premises = _premises(*self.lower(conditions, STANDING)[:2])
        return simplified(Clause(NestedLiteral(*conclusion), tuple(premises)), head)

    def formula(self, number: tree.Expression, given: Sequence[str] = ()) -> Formula:
        definitions = _definitions_for(number, self._numbers)
        return self._formulas.add(self.scope, given, definitions, number)

    def _refuse_the_unplannable(self, conditions: tree.Conditions, use: Use) -> None:
        for part in tree.walk(*conditions):
            if isinstance(part, tree.Draw | tree.Pick):
                cause = "a mind cannot plan on the fall of a lot"
                where = "the need's :if" if use.is_goal else ":really"
                raise part.node.mistake(f"{cause}; this belongs in {where}")
        for each in conditions:
            for name in each.binds:
                if name not in self.bound and name != each.number:
                    hint = "" if use.is_goal else ": add it to the action's parameters"
                    raise each.node.mistake(f"nothing gives {name} a value here{hint}")

    def _all(
        self, conditions: tree.Conditions, outer: Collection[str], numbers: Definitions, use: Use
    ) -> tuple[list[Term], list[Term]]:
        """Facts come first, as written, since they give the others their arguments cheaply."""
        conditions = tuple(_without_denied_ors(conditions))
        numbers, bound = _defined(conditions, numbers), {*outer, *tree.bound_by(conditions)}
        by_facts = {*outer, *tree.bound_by(c for c in conditions if _is_fact(c))}
        lowering = _Lowering(self, self._formulas, bound, by_facts, numbers, use)
        ready, solvable = set(outer), []
        for each in Ordering(self._vocabulary.layouts, ready).each(conditions):
            solvable.append(each)
            ready.update(each.binds)
        lowering.stand(conditions)
        for each in sorted(conditions, key=lambda c: -1 if _is_fact(c) else solvable.index(c)):
            lowering.add(each)
        return list(dict.fromkeys(lowering.literals)), list(dict.fromkeys(lowering.tests))

    def body(
        self, conditions: tree.Conditions, outer: Collection[str], numbers: Definitions, use: Use
    ) -> list[NestedLiteral]:
        """That of one rule of a compound predicate."""
        literals, tests = self._all(
            conditions, outer, numbers, Use(draws_afresh=use.draws_afresh, is_branch=True)
        )
        return _premises(literals, tests)


class _Lowering:
    """The terms for one list of conditions."""

    def __init__(
        self,
        reader: BeliefReader,
        formulas: Formulas,
        bound: set[str],
        by_facts: set[str],
        numbers: Definitions,
        use: Use,
    ) -> None:
        self._reader, self._formulas, self._scope = reader, formulas, reader.scope
        self._bound, self._by_facts, self._numbers, self._use = bound, by_facts, numbers, use
        self._places: dict[tree.Argument, tree.Argument] = {}
        self.literals: list[Term] = []
        self.tests: list[Term] = []

    def stand(self, conditions: tree.Conditions) -> None:
        """Note where these say that agents are, so that a `near` can share the place."""
        for each in conditions:
            if isinstance(each, tree.Literal) and each.term.predicate == BuiltIn.AT_AGENT:
                self._places[each.term.arguments[0]] = each.term.arguments[1]

    def add(self, condition: tree.Condition) -> None:
        match condition:
            case tree.Ranges(argument=argument) if self._is_known(argument):
                pass
            case tree.Near(hops=0) if not self._use.is_goal:
                self._meet(condition)
            case tree.Not(conditions=[only]):
                self._add(only, negated=True)
            case tree.Not(conditions=several):
                self.literals.append(self._compound(several, [several])._replace(negated=True))
            case _:
                self._add(condition, negated=False)

    def _add(self, condition: tree.Condition, negated: bool) -> None:
        is_test = isinstance(condition, tree.Same) or getattr(condition, "sign", "") == "!="
        if isinstance(condition, tree.Same | tree.NameOrder) and is_test and not self._use.is_goal:
            pair, differ = (
                (condition.one, condition.other),
                negated == isinstance(condition, tree.Same),
            )
            is_known = all(map(self._is_known, pair)) and tree.variables_in(*pair)
            if is_known and (differ or not self._use.is_branch):
                self.tests.append(as_felt(Term(0, pair, differ)))
                return
        term = self._term(condition)
        self.literals.append(as_felt(term._replace(negated=term.negated != negated)))

    def _is_known(self, argument: tree.Argument) -> bool:
        return not isinstance(argument, str) or argument in self._by_facts

    def _term(self, condition: tree.Condition) -> Term:
        if isinstance(condition, tree.Or):
            return self._compound((condition,), condition.branches)
        is_closed = all(n in self._bound or self._scope[n] == "count" for n in condition.mentions)
        term = self._fact(condition)
        if isinstance(condition, tree.Not) or (term and self._use.is_planned and not is_closed):
            return self._compound((condition,), [(condition,)])
        if term and (is_closed or _is_fact(condition)):
            return term
        conditions = (*_definitions_for(condition, self._numbers), condition)
        arguments = self._shared(conditions)
        return self._formulas.computed(self._scope, arguments, conditions, self._use.draws_afresh)

    def _fact(self, condition: tree.Condition) -> Term | None:
        """The one literal that says it, if there is one."""
        self._formulas.note_count(condition)
        if isinstance(condition, tree.Near | tree.Visible):
            ends = sorted((condition.one, condition.other), key=lambda end: end != "self")
            ends.sort(key=lambda end: not self._is_agent(end))
            agents = sum(map(self._is_agent, ends))
            if isinstance(condition, tree.Near):
                name = f"{NEARNESS['near'][agents]}-{condition.hops}"
            else:
                name = f"{NEARNESS['visible'][agents]}-{condition.radius}"
            predicate = self._reader.trees.vocabulary.predicate_ids.get(name)
            return None if predicate is None else Term(predicate, tuple(ends))
        if isinstance(condition, tree.Compare):
            return _as_count(condition)
        if not isinstance(condition, tree.Literal):
            return None
        definition = self._numbers.get(condition.number or "", condition)
        if definition is condition and condition.number and self._use.is_planned:
            return condition.term._replace(arguments=(*condition.names, NUMBER + 1))
        has_atom = isinstance(definition, tree.Literal) and (
            not self._use.is_planned or self._use.is_goal
        )
        return condition.term if definition is condition or has_atom else None

    def _shared(self, conditions: tree.Conditions) -> list[str]:
        """The names in them that the list binds. Numbers are worked out again inside."""
        names = [n for n in tree.mentioned_in(conditions) if n != "self" and n in self._bound]
        names = [name for name in names if self._scope[name] != "count"]
        if len(names) > limits.ARITY:
            cause = f"a mind can test this for {limits.ARITY} variables at most"
            raise conditions[-1].node.mistake(cause)
        return names

    def _compound(self, whole: tree.Conditions, branches: Sequence[tree.Conditions]) -> Term:
        outside = [d for each in whole for d in _definitions_for(each, self._numbers)]
        arguments = self._shared((*outside, *whole))

        def bodies() -> Iterator[list[NestedLiteral]]:
            for branch in branches:
                needed = (d for each in branch for d in _definitions_for(each, self._numbers))
                own = (*dict.fromkeys(needed), *branch)
                bound = {*tree.bound_by(own)}
                given = ["self", *(name for name in arguments if name not in bound)]
                yield self._reader.body(own, given, {}, self._use)

        return self._formulas.compound(self._scope, arguments, (*outside, *whole), bodies)

    def _is_agent(self, argument: tree.Argument) -> bool:
        if isinstance(argument, str):
            return self._scope[argument] == "agent"
        return argument & ~INDEX == AGENT

    def _meet(self, near: tree.Near) -> None:
        """At no hops it says that both are at one place, which tells a planner where to go."""
        pair = near.one, near.other
        people = [each for each in pair if self._is_agent(each)]
        if not people:
            self.literals.append(as_felt(self._term(tree.Same(near.node, *pair))))
            return
        known = [each for each in pair if each not in people]
        known += [self._places[each] for each in people if each in self._places]
        place = known[0] if known else self._fresh_place()
        self._places |= dict.fromkeys(people, place)
        self.literals += [as_felt(Term(int(BuiltIn.AT_AGENT), (each, place))) for each in people]
        self.tests += [as_felt(Term(0, pair, True))] * (len(people) == 2)

    def _fresh_place(self) -> str:
        name = "?here"
        while name in self._scope:
            name += "-too"
        self._scope[name] = "place"
        return name


def _is_fact(condition: tree.Condition) -> bool:
    return isinstance(condition, tree.Literal | tree.Near | tree.Visible)


def _without_denied_ors(conditions: tree.Conditions) -> Iterator[tree.Condition]:
    """To deny an `or` is to deny each branch, which a plan can do one at a time."""
    for each in conditions:
        match each:
            case tree.Not(conditions=[tree.Or(branches=branches)]):
                yield from _without_denied_ors(tuple(tree.Not(each.node, b) for b in branches))
            case _:
                yield each


def _defined(conditions: Sequence[tree.Condition], outer: Definitions) -> dict[str, tree.Condition]:
    return {each.number: each for each in reversed(conditions) if each.number} | dict(outer)


def _definitions_for(part: tree.Part, numbers: Definitions) -> tree.Conditions:
    """The other conditions that give the numbers in a part their values."""
    found, waiting = list[tree.Condition](), list(part.mentions)
    while waiting:
        definition = numbers.get(waiting.pop())
        if definition and definition is not part and definition not in found:
            found.insert(0, definition)
            waiting += definition.mentions
    return tuple(found)


def _as_count(compare: tree.Compare) -> Term | None:
    """A constant bound on an amount is a literal with a count, which every planner knows."""
    sign, amount, bound = compare.sign, compare.left, compare.right
    if isinstance(amount, tree.Constant):
        sign, amount, bound = _MIRRORED.get(sign, sign), bound, amount
    if sign not in _MIRRORED or not isinstance(amount, tree.Amount):
        return None
    if not isinstance(bound, tree.Constant) or not 0 <= bound.value < MOST_COUNT:
        return None
    least = math.ceil(bound.value) if sign in (">=", "<") else math.floor(bound.value) + 1
    arguments = *amount.term.arguments[:-1], NUMBER + least
    return Term(amount.term.predicate, arguments, sign in ("<", "<=")) if least else None


def _premises(literals: Sequence[Term], tests: Sequence[Term]) -> list[NestedLiteral]:
    return [
        *(NestedLiteral(*each) for each in literals),
        *(NestedLiteral(EQUAL, *each[1:]) for each in tests),
    ]
