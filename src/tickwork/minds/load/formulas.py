"""A world's formulas on belief, and the predicates that stand for its minds' conditions."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import blaming
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import COUNTED, SELF, BuiltIn
from tickwork.core.substrate import Stage
from tickwork.language import tree
from tickwork.language.functions import call
from tickwork.language.programs import flatten, programs_for
from tickwork.logic.clauses import Clause, NestedLiteral
from tickwork.logic.values import Nature
from tickwork.minds.load.variable_sorts import forms_within
from tickwork.minds.values.state import CompiledFormula
from tickwork.planning.formulas import Formula, Trend

P = TypeVar("P", bound=tree.Part)

_IDS_FOR_BIRTHS = 2**24

CLOCK = Term(-2, ())
"""Among what a formula reads, it says that the passing of time alone may change the result."""


class Formulas:
    def __init__(
        self, stage: Stage, founders: int, spatial: Mapping[int, tuple[Nature, int]]
    ) -> None:
        has_births = any(form.is_form("spawn") for form in forms_within(stage.forms))
        self._least_ids = max(founders, _IDS_FOR_BIRTHS * has_births)
        self._vocabulary = stage.vocabulary
        self.programs = programs_for(stage.vocabulary)
        self._compiled: list[tuple[Any, ...]] = []
        self._reads: dict[int, tuple[Node, list[Term]]] = {}
        self._predicates: dict[tuple[Any, ...], int] = {}
        self.tests: dict[int, Formula] = {}
        """By computed predicate, its formula for when every argument is given.

        Its formula for any other mask of given arguments comes so many before, and its gap next.
        """
        self.spatial = spatial
        """See `NearRules.spatial`."""
        self.judges_sight = any(form.is_form("visible") for form in forms_within(stage.forms))
        self.compounds: dict[int, list[Clause]] = {}
        self.statements: list[Formula] = []
        """The numbers that steps of speech state."""
        self.statement_texts: list[str] = []
        """Each with its cell, as written. A statement has no name, so a patch goes by this."""
        self.aged: set[int] = set()
        """The predicates that some `age` asks about."""
        self.read_by_all: set[int] = set()
        """The predicates in formulas that belong to no kind, such as those of the map."""
        self.spends_much = False
        """Whether a plan of fair length could use up more than a literal can count."""
        self.exact: dict[int, set[int | str]] = {predicate: set() for predicate in COUNTED}
        """By counted predicate, the things whose very count matters. A variable stands for all."""

    def add(
        self,
        scope: Scope,
        given: Sequence[str],
        conditions: Sequence[tree.Condition],
        number: tree.Expression | None = None,
        draws_afresh: bool = False,
    ) -> Formula:
        """Unless it `draws_afresh` on each tick, a mind always draws the same for it."""
        entry = self._compile(scope, given, given, conditions, number, draws_afresh)
        return self._described(entry, given, [*conditions, *filter(None, [number])])

    def _described(self, entry: int, given: Sequence[str], parts: Sequence[tree.Part]) -> Formula:
        for part in tree.walk(*parts):
            self.note_count(part)
            if isinstance(part, tree.Age):
                self.aged.add(part.term.predicate)
        reads = [as_felt(term) for term in tree.terms_read(*parts)]
        is_timed = any(isinstance(part, tree.Tick | tree.Age) for part in tree.walk(*parts))
        self._reads[entry] = parts[0].node, reads + [CLOCK] * is_timed
        return Formula(entry, tuple(given), tuple(dict.fromkeys(reads)))

    def note_count(self, part: tree.Part) -> None:
        """Have minds perceive the very count of whatever a part reads one of."""
        if isinstance(part, tree.Amount | tree.Total) or getattr(part, "number", None):
            for term in tree.terms_read(part):
                self.count_exactly(term)

    def count_exactly(self, term: Term) -> None:
        if term.predicate in COUNTED:
            self.exact[term.predicate].add(term.arguments[term.predicate == BuiltIn.HOLDS])

    def _compile(
        self,
        scope: Scope,
        arguments: Sequence[str],
        given: Sequence[str],
        conditions: Sequence[tree.Condition],
        number: tree.Expression | None,
        draws_afresh: bool,
    ) -> int:
        scope = {**scope, "self": "agent"}
        program = flatten(
            self.programs, self._vocabulary, scope, ["self", *given], conditions, number
        )
        slots = [program.variables.index(name) for name in arguments]
        slots += [0] * (limits.ARITY - len(slots))
        flags = number is not None, draws_afresh
        self._compiled.append((slots, program.entry, len(arguments), len(given), *flags))
        return len(self._compiled) - 1

    def computed(
        self, scope: Scope, arguments: Sequence[str], conditions: tree.Conditions, afresh: bool
    ) -> Term:
        """A term that holds when the conditions do. All but the last only name numbers."""
        term, is_new = self._term_for(scope, arguments, conditions, afresh)
        if not is_new:
            return term
        tested = conditions[-1]
        picked = tested.binds if isinstance(tested, tree.Pick) else []
        for mask in range(1 << len(arguments)):
            given = [n for at, n in enumerate(arguments) if mask >> at & 1 and n not in picked]
            ranges = [tree.Ranges(tested.node, n) for n in arguments if n not in (*given, *picked)]
            entry = self._compile(scope, arguments, given, (*conditions, *ranges), None, afresh)
        test = self._described(entry, arguments, conditions)
        self.tests[term.predicate] = test._replace(trend=_trend(conditions))
        gap = _gap(tested, {*arguments, "self", *tree.bound_by(conditions[:-1])})
        self._compile(scope, arguments, arguments, conditions[:-1], gap, afresh)
        return term

    def compound(
        self,
        scope: Scope,
        arguments: Sequence[str],
        conditions: tree.Conditions,
        bodies: Callable[[], Iterable[Sequence[NestedLiteral]]],
    ) -> Term:
        """A term that holds when one of some bodies does, which together say the conditions."""
        term, is_new = self._term_for(scope, arguments, conditions, None)
        if is_new:
            self.compounds[term.predicate] = [Clause(NestedLiteral(*term), (*b,)) for b in bodies()]
        return term

    def _term_for(
        self, scope: Scope, arguments: Sequence[str], conditions: tree.Conditions, variant: object
    ) -> tuple[Term, bool]:
        """Conditions that are written alike share a predicate."""
        written = list(dict.fromkeys(str(each.node) for each in conditions))
        text = written[0] if len(written) == 1 else f"(and {' '.join(written)})"
        sorts = [scope[name] for name in tree.mentioned_in(conditions) if name in scope]
        key = text, *arguments, *sorts, variant
        if is_new := key not in self._predicates:
            with blaming(conditions[-1].node):
                self._predicates[key] = self._vocabulary.add_condition(
                    text, {name: scope[name] for name in arguments}, self._least_ids
                )
        return Term(self._predicates[key], tuple(arguments)), is_new

    @property
    def is_used(self) -> bool:
        has_any = self._compiled or self.compounds or self.spatial or self._vocabulary.attributes
        return bool(has_any or self.spends_much)

    def compiled(self) -> Any:
        return np.array(self._compiled, CompiledFormula)

    def natures(self) -> Any:
        natures = np.full(len(self._vocabulary.predicates), Nature.STORED, np.int8)
        natures[[each.predicate for each in self._vocabulary.attributes.values()]] = (
            Nature.ATTRIBUTE
        )
        natures[list(self.tests)], natures[list(self.compounds)] = Nature.COMPUTED, Nature.COMPOUND
        natures[list(self.spatial)] = [nature for nature, _ in self.spatial.values()]
        return natures

    def is_evaluated(self) -> Any:
        """By predicate, whether the prover must leave it to the evaluator."""
        return ~np.isin(self.natures(), [Nature.STORED, Nature.COMPOUND])

    def read_by(self, written: object) -> set[int]:
        """The predicates that anything written mentions, and those that their conditions do."""
        found, waiting = set[int](), [written]
        while waiting:
            match part := waiting.pop():
                case Formula():
                    waiting += self._reads[part.entry][1]
                case Term() | NestedLiteral() if part.predicate not in found:
                    found.add(part.predicate)
                    waiting += self.tests.get(part.predicate), self.compounds.get(part.predicate)
                case list() | tuple():
                    waiting += part
        return found

    def depth(self, rules: Iterable[Clause]) -> int:
        """How many formulas can be under way at once, each asking a rule that asks the next."""
        bodies: dict[int, list[int]] = {}
        for clause in rules:
            bodies.setdefault(clause.head.predicate, []).extend(p.predicate for p in clause.body)

        @functools.cache
        def tests_behind(predicate: int) -> set[int]:
            reached, waiting = {predicate}, [predicate]
            while waiting:
                fresh = set(bodies.get(waiting.pop(), ())) - reached
                reached |= fresh
                waiting += fresh
            return {self.tests[each].entry for each in reached if each in self.tests}

        depths: dict[int, int] = {}

        def depth_of(entry: int, above: int) -> int:
            node, reads = self._reads[entry]
            if above > limits.CONDITION_DEPTH:
                raise node.mistake("this number depends, through a rule, on a test of itself")
            if entry not in depths:
                inner = {each for term in reads for each in tests_behind(term.predicate)}
                depths[entry] = 1 + max((depth_of(each, above + 1) for each in inner), default=0)
            return depths[entry]

        return max((depth_of(entry, 0) for entry in self._reads), default=1)


def as_felt(term: Term) -> Term:
    """With the atom SELF for the variable `self`."""
    return term._replace(arguments=tuple(SELF if a == "self" else a for a in term.arguments))


def _gap(tested: tree.Condition, bound: set[str]) -> tree.Expression:
    """How far apart the sides of a comparison are, or 1 for any other condition."""
    if not isinstance(tested, tree.Compare) or {*tested.left.needs, *tested.right.needs} - bound:
        return tree.Constant(tested.node, tree.Type.WHOLE, Fraction(1))
    return call(tested.node, "abs", [call(tested.node, "-", [tested.left, tested.right])])


def _trend(conditions: tree.Conditions) -> Trend:
    """Of an inequality between a cell and something that does not read its attribute."""
    tested, read = conditions[-1], [term.predicate for term in tree.terms_read(*conditions)]
    if isinstance(tested, tree.Compare) and tested.sign[0] in "<>":
        greater = 1 if tested.sign[0] == ">" else -1
        for side, sign in (tested.left, greater), (tested.right, -greater):
            if isinstance(side, tree.Value) and read.count(side.term.predicate) == 1:
                return Trend(side.term.predicate, sign)
    return Trend()


def on_average(part: P) -> P:
    """With each draw at its mean, which is what a plan counts on."""
    replaced: dict[tree.Part, tree.Part] = {}

    def within(value: Any) -> Any:
        if isinstance(value, tree.Draw):
            return tree.Constant(value.node, value.type, 0.0 if value.is_normal else 0.5)
        if isinstance(value, tree.Part) and any(_draws(value)):
            if value not in replaced:
                fields = {f.name: within(getattr(value, f.name)) for f in dataclasses.fields(value)}
                replaced[value] = dataclasses.replace(value, **fields)
            return replaced[value]
        return tuple(map(within, value)) if type(value) is tuple else value

    averaged: P = within(part)
    return averaged


def _draws(part: tree.Part) -> Iterator[tree.Draw]:
    return (each for each in tree.walk(part) if isinstance(each, tree.Draw))
