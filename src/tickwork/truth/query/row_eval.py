"""Conditions and numbers that a kernel works out on truth, for one set of bindings at a time.

The `ExpressionMachine` evaluates them, and truth only answers its questions.
"""

from collections.abc import Sequence

import numpy as np

from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import lowest_one, wrap
from tickwork.core.jit.late import Late, invoke
from tickwork.core.kernel import kernel
from tickwork.core.limits import VARIABLES
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import (
    FIRST_AGENT,
    INDEX,
    PLACE,
    PREDICATE_SHIFT,
    SELF,
    UNBOUND,
    BuiltIn,
    predicate_of,
    resolve,
    with_argument,
)
from tickwork.core.random import stream
from tickwork.core.rows import Array
from tickwork.core.state import Derived, Tables, grow
from tickwork.language import tree
from tickwork.language.machine import (
    FIRST_LISTING,
    FIRST_QUESTION,
    ExpressionMachine,
    Op,
    begin,
    reply,
    result,
)
from tickwork.language.programs import flatten, machine_for
from tickwork.language.reader import Reader
from tickwork.language.scalars import Scalar, no_value, of_word, whole
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.context import Context
from tickwork.truth.space.distance import goes_round_walls, is_visible, list_ball
from tickwork.truth.space.paths import list_ends
from tickwork.truth.state import ENDLESS, NOBODY, Passer, Truth
from tickwork.truth.storage.fact_store import count_at, spot_of
from tickwork.truth.storage.facts import (
    count_of,
    facts_about,
    facts_at,
    facts_nowhere,
    is_true,
    row_of,
)
from tickwork.truth.storage.population import agents_at
from tickwork.truth.storage.values import exists, value_of


class RowProgram:
    """Some conditions, a number, or both. `index` names it to `satisfies` and `evaluate`."""

    def __init__(
        self,
        context: Context,
        scope: Scope,
        nodes: Sequence[Node],
        number: Node | None = None,
        whole: bool = False,
    ) -> None:
        written = [*nodes, *filter(None, [number])]
        reader = Reader(context.stage, " ".join(map(str, written)), scope, written)
        conditions, value = (
            reader.conditions(nodes),
            reader.number(number, whole) if number else None,
        )
        self.tree: list[tree.Part] = [*conditions, *filter(None, [value])]
        for part in tree.walk(*self.tree):
            if isinstance(part, tree.Age):
                raise part.node.mistake(tree.ONLY_MINDS)
        self.index, self.variables = flatten(
            context.programs, context.vocabulary, reader.scope, list(scope), conditions, value
        )
        self.scope = reader.scope
        self.sorts = {name: reader.scope[name] for name in self.variables}
        """In order of slot: the variables of the scope, then those that it binds."""
        places = [name for name, sort in reader.scope.items() if sort == "place"]
        self.terms = [_with_self(term) for term in tree.terms_read(*self.tree, places=places)]
        """The facts and cells that it reads."""
        self.changes_by_itself = tree.is_random(*self.tree) or any(
            isinstance(part, tree.Tick | tree.Path | tree.Visible)
            or (isinstance(part, tree.Near) and goes_round_walls(context.truth.places, part.hops))
            for part in tree.walk(*self.tree)
        )
        """Whether it may differ from one tick to the next when none of those has changed."""
        context.needs(run_program)


def _with_self(term: Term) -> Term:
    return term._replace(
        arguments=tuple(SELF if each == "self" else each for each in term.arguments)
    )


class Scratch(Tables):
    """What one thread needs to run programs. Callers reach it late, so they compile none of it."""

    truth: Derived[Truth]
    machine: Derived[ExpressionMachine]
    table: Derived[Bindings]
    passer: Derived[Passer]
    late: Derived[Late]

    @classmethod
    def of(cls, context: Context) -> "Scratch":
        return cls(
            truth=context.truth,
            machine=machine_for(context.programs),
            passer=context.truth.places.nearness,
        )

    def grow(self, *_: int) -> None:
        self.late.bind(run_program, self)


@kernel(inline=True)
def satisfies(scratch: Scratch, index: int, bindings: Array[np.int32]) -> bool:
    """Whether a condition holds of the atoms of its scope. It binds the first solution."""
    machine = scratch.machine
    if not scratch.late.address:
        grow(scratch, 0, 0)
    for slot in range(min(len(bindings), VARIABLES)):
        machine.bindings[slot] = bindings[slot]
    if invoke(scratch.late, index, 0) != Op.HOLDS:
        return False
    for slot in range(min(len(bindings), machine.programs.code.cells[machine.at].detail)):
        bindings[slot] = machine.bindings[slot]
    return True


@kernel(inline=True)
def evaluate(scratch: Scratch, index: int, bindings: Array[np.int32]) -> Scalar:
    """A program's number, which has no value if its conditions fail."""
    return result(scratch.machine) if satisfies(scratch, index, bindings) else no_value()


@kernel
def run_program(scratch: Scratch, index: int, _: int) -> int:
    machine = scratch.machine
    question = begin(machine, index)
    while question >= FIRST_QUESTION:
        answer = no_value()
        if question >= FIRST_LISTING:
            _list(scratch, question)
        else:
            answer = _answer(scratch.truth, machine, question)
        question = reply(machine, answer)
    return question


@kernel(inline=True)
def _answer(truth: Truth, machine: ExpressionMachine, question: int) -> Scalar:
    literal = machine.literal
    if question == Op.FACT:
        return whole(1 if is_true(truth, literal) else 0)
    if question == Op.AMOUNT:
        return whole(count_of(truth, literal))
    if question == Op.VALUE:
        is_real = truth.values.ranges[predicate_of(literal)].is_real
        return of_word(value_of(truth, literal), is_real) if exists(truth, literal) else no_value()
    if question == Op.PLACE:
        row = row_of(truth, machine.one - FIRST_AGENT)
        return no_value() if row == NOBODY else whole(PLACE + truth.population.places[row])
    if question == Op.VISIBLE:
        return whole(
            1 if is_visible(truth, machine.one & INDEX, machine.other & INDEX, literal) else 0
        )
    if question == Op.TOTAL:
        lying = _total(truth, BuiltIn.AT_THING, 0, machine.one)
        return whole(lying + _total(truth, BuiltIn.HOLDS, 1, machine.one))
    return whole(stream(truth.seed, literal, truth.tick) if question == Op.STREAM else truth.tick)


@kernel
def _total(truth: Truth, predicate: int, position: int, thing: int) -> int:
    facts, total = truth.facts, 0
    key = with_argument(facts.layouts[predicate], predicate << PREDICATE_SHIFT, position, thing)
    for word in range(facts.holders.shape[1]):
        bits = facts.holders[predicate, word]
        while bits:
            count = count_at(facts, (word << 6) + lowest_one(bits), spot_of(facts, key))
            total += count if count != ENDLESS else 0
            bits &= wrap(bits - 1)
    return total


@kernel
def _list(scratch: Scratch, question: int) -> None:
    truth, machine = scratch.truth, scratch.machine
    if question == Op.FACTS:
        _list_facts(truth, machine)
    elif question == Op.AGENTS:
        for agent in truth.population.ids:
            if agent != NOBODY:
                append(machine.items, FIRST_AGENT + agent)
    else:
        if question == Op.NEAR:
            list_ball(truth, scratch.passer, scratch.table, machine.one & INDEX, machine.other)
        else:
            list_ends(truth, scratch.passer, scratch.table, machine.one & INDEX, machine.other != 0)
        for place in live(scratch.table.ball):
            append(machine.items, PLACE + place)


@kernel(inline=True)
def _given(machine: ExpressionMachine, position: int) -> int:
    pattern = machine.programs.patterns.cells[machine.pattern]
    return resolve(pattern.arguments[position], machine.bindings) if position >= 0 else UNBOUND


@kernel
def _list_facts(truth: Truth, machine: ExpressionMachine) -> None:
    """Those at whichever home is known, or else at every home that has one of the predicate."""
    facts, predicate = truth.facts, machine.programs.patterns.cells[machine.pattern].predicate
    layout = facts.layouts[predicate]
    agent, place = _given(machine, layout.first_agent), _given(machine, layout.first_place)
    if agent != UNBOUND:
        _list_about(truth, machine, predicate, row_of(truth, agent - FIRST_AGENT))
    elif predicate == BuiltIn.AT_AGENT and place != UNBOUND and truth.occupants.current:
        for row in agents_at(truth, place - PLACE):
            _list_about(truth, machine, predicate, row)
    elif predicate == BuiltIn.AT_AGENT or predicate == BuiltIn.IS:
        for row in range(len(truth.population.ids)):
            _list_about(truth, machine, predicate, row)
    elif place != UNBOUND:
        facts_at(truth, place - PLACE, machine.items)
    elif layout.first_agent < 0 and layout.first_place < 0:
        facts_nowhere(truth, machine.items)
    else:
        for word in range(facts.holders.shape[1]):
            bits = facts.holders[predicate, word]
            while bits:
                home = (word << 6) + lowest_one(bits)
                bits &= wrap(bits - 1)
                if layout.first_agent < 0:
                    facts_at(truth, home, machine.items)
                elif home >= facts.first_row:
                    _list_about(truth, machine, predicate, home - facts.first_row)


@kernel
def _list_about(truth: Truth, machine: ExpressionMachine, predicate: int, row: int) -> None:
    population, layout = truth.population, truth.facts.layouts[predicate]
    if row == NOBODY or population.ids[row] == NOBODY:
        return
    if predicate != BuiltIn.AT_AGENT and predicate != BuiltIn.IS:
        facts_about(truth, row, machine.items)
        return
    literal = with_argument(
        layout, predicate << PREDICATE_SHIFT, 0, FIRST_AGENT + population.ids[row]
    )
    kind, place = population.kind_atoms[population.kinds[row]], PLACE + population.places[row]
    append(
        machine.items, with_argument(layout, literal, 1, kind if predicate == BuiltIn.IS else place)
    )
