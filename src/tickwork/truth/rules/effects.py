"""A deed is conditions and the effects that follow: of an action, a law or a command.

Each effect becomes the claims that it must win, and the writes that it then commits.
"""

import enum
from collections.abc import Callable, Sequence
from typing import Any

from tickwork.core import limits
from tickwork.core.forms import pairs
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Form, Node, Number
from tickwork.core.notation.terms import NUMBER, PREDICATE_SHIFT, BuiltIn
from tickwork.core.random import purpose
from tickwork.core.substrate import Effect, join
from tickwork.truth.load.kinds import Kind
from tickwork.truth.query.arithmetic import clipped
from tickwork.truth.query.bindings import NO_SLOT, Bindings
from tickwork.truth.query.clauses import Stands, Stored, solve, unbound, variables_in
from tickwork.truth.query.conditions import Reader
from tickwork.truth.query.context import Context, Step
from tickwork.truth.query.joins import Identity, Reference
from tickwork.truth.query.query_plan import Argument, QueryPlan
from tickwork.truth.query.subqueries import Not
from tickwork.truth.rules.claims import (
    CONTEST,
    Scarce,
    claim_absence,
    claim_each,
    claim_entry,
    claim_facts,
    claim_load,
    claim_room,
)
from tickwork.truth.rules.commit import bear_each, bury_each, move_each, write_each
from tickwork.truth.rules.toggles import absences, is_among, retractions
from tickwork.truth.rules.trace import tell_of_agents
from tickwork.truth.space.movement import choose_neighbours
from tickwork.truth.space.scatter import Movers
from tickwork.truth.state import NOBODY
from tickwork.truth.storage.facts import Write
from tickwork.truth.storage.population import make_room

VERBS = ("put", "take", "assert", "retract", "spawn", "remove", "move", "wander")
GOVERNED = "this fact follows from its domain; change it with that domain's forms and verbs"


class Order(enum.IntEnum):
    """A round commits all of its writes of one order before any of the next."""

    TAKE = 0
    RETRACT = 1
    BIRTH = 2
    MOVE = 3
    SCATTER = 4
    REPLACE = 5
    """Later than SCATTER, from which it would take a vacancy until the death makes up for it."""
    GIVE = 6
    DEATH = 7


class Deed:
    def __init__(
        self,
        context: Context,
        name: str,
        scope: Scope,
        conditions: Sequence[Node],
        effects: Sequence[Node],
    ) -> None:
        """Reads the conditions. `effects` only tell it the sorts of variables, until `does`."""
        self.context, self.name, self.given = context, name, list(scope)
        self.conditions, self.effects = conditions, effects
        self.reader = Reader(context, scope, [*conditions, *effects])
        self.plan, self.table = QueryPlan(context, self.reader.scope, scope), Bindings()
        self._clauses = self.reader.clauses(conditions)
        solve(self.plan, self._clauses)
        self.variables = self.plan.variables
        self.identity = Identity()
        self.claims: list[tuple[int, Step]] = []
        """Each with a number for what it is a claim on: a predicate, the absence of one's facts, or
        a `Scarce` thing."""
        self.commits: list[tuple[Order, Step]] = []
        self.foreign: list[Effect] = []
        """The effects of other substrates."""
        self.may_overload = False
        """Whether a firing is dropped if it gives a newborn more than that can carry."""
        self._newborn: dict[Argument, list[Reference]] = {}
        """With what each is given to hold."""
        self._room: dict[Argument, int] = {}
        """What each newborn with `:carries` has room for, beside what it gets from its kind."""
        self._arrivals: dict[int, int] = {}
        """By the slot of each agent that is moved or born, that of its place or NO_SLOT."""
        self._removed: list[int] = []
        self._scattered: list[int] = []
        """The slots of the agents that go to a random place."""
        self._made: dict[bool, list[Term]] = {True: [], False: []}
        """The facts that are asserted, and those that are retracted."""

    def does(self, effects: Sequence[Node]) -> None:
        for node in sorted(effects, key=lambda node: not node.is_form("spawn")):
            form = node.form()
            if form.head in VERBS:
                getattr(self, f"_{form.head}")(form)
            else:
                self._foreign(form)
        self._claim_toggles()
        self.house_arrivals()
        for child, room in self._room.items():
            self._bound_load(self._newborn[child], room)

    def _claim_toggles(self) -> None:
        for term, is_needed in retractions(self._made[False], self._required()):
            fact = self.plan.reference(term)
            self._claim(term.predicate, claim_facts, fact, int(Write.BELOW), is_needed)
        for absence, is_needed in absences(self.plan, self._made[True], self._denied()):
            predicate = absence.key >> PREDICATE_SHIFT
            self._claim(limits.PREDICATES + predicate, claim_absence, absence, is_needed)

    def _required(self) -> list[Term]:
        """The stored facts that the conditions need to be true."""
        return [clause.term for clause in self._clauses if isinstance(clause, Stored)]

    def _denied(self) -> list[Term]:
        """The stored facts that the conditions need to be false."""
        denials = (clause.clauses for clause in self._clauses if isinstance(clause, Not))
        return [each[0].term for each in denials if len(each) == 1 and isinstance(each[0], Stored)]

    def random_movers(self) -> list[Movers]:
        slots = self._scattered if self.table.rows else []
        return [Movers(self.table.column(slot), purpose(f"scatter {self.name}")) for slot in slots]

    def _bound_load(self, gifts: list[Reference], room: int) -> None:
        """Nobody else can give to one yet unborn, so its load needs no claim."""
        room -= sum(gift.amount for gift in gifts)
        slots = [gift.amount_slot for gift in gifts if gift.amount_slot != NO_SLOT]
        if slots or room < 0:
            self.may_overload = True
            self.plan.require(lambda table: table.cells[slots, : table.rows].sum(axis=0) <= room)

    def once_for_each(self, slot: int, turn: int) -> None:
        """Of the firings that agree in a slot, let one take effect at most."""
        self._claim_each(slot, Scarce.TURN - turn)

    def _claim_each(self, slot: int, key: int) -> None:
        self._claim(key, claim_each, slot, int(key), 1)

    def _claim(self, on: int, kernel: Callable[..., Any], *arguments: Any) -> None:
        self.context.needs(*CONTEST)
        self.claims.append((int(on), self.context.step(kernel, self.context.claims, *arguments)))

    def _commit(self, order: Order, kernel: Callable[..., Any], *arguments: Any) -> None:
        self.commits.append((order, self.context.step(kernel, *arguments)))

    def _check_bound(self, node: Node, *arguments: Argument, newborn: bool = False) -> None:
        for name in variables_in(*arguments):
            if not self.plan.has(name):
                raise unbound(node, name)
            if name in self._newborn and not newborn:
                raise node.mistake(f"{name} is being born, so only put and assert can mention it")

    def _slot(self, node: Node, sort: str) -> int:
        argument = self.reader.argument(node, sort)
        self._check_bound(node, argument)
        return self.plan.slot(argument)

    def _foreign(self, form: Form) -> None:
        scope = {name: self.plan.scope[name] for name in self.variables}
        join(self.foreign, self.context.stage.effect(form, scope))
        self.context.needs(*CONTEST)
        for name in scope.keys() - self.variables:
            raise unbound(form, name)

    def _put(self, form: Form) -> None:
        form.options()
        thing, holder, *amount = form.arguments(2, 3)
        self._write(form, self.reader.holding(thing, holder), Write.ADD, *amount)

    def _take(self, form: Form) -> None:
        form.options()
        thing, holder, *amount = form.arguments(2, 3)
        self._write(form, self.reader.holding(thing, holder), Write.SUBTRACT, *amount)

    def _assert(self, form: Form) -> None:
        self.make(self._ungoverned(form.parts(1)[0][0]), True)

    def _retract(self, form: Form) -> None:
        (fact,), _ = form.parts(1)
        term = self.reader.term(fact)
        stands = [(each.agent, each.place) for each in self._clauses if isinstance(each, Stands)]
        if term.predicate == BuiltIn.AT_AGENT and term.arguments not in stands:
            raise fact.mistake("an agent is always somewhere; use move or remove")
        self.make(self._ungoverned(fact), False)

    def _ungoverned(self, node: Node) -> Node:
        if self.reader.term(node).predicate in self.context.stage.governed:
            raise node.mistake(GOVERNED)
        return node

    def make(self, node: Node, true: bool) -> None:
        """Make a literal true, or false. An agent leaves a place only by going to another."""
        term = self.reader.term(node)
        term, true = term._replace(negated=False), true != term.negated
        if term.predicate in self.context.stage.governed:
            return self._check_bound(node, *term.arguments)
        if term.predicate == BuiltIn.IS:
            raise node.mistake("an agent keeps its kind for life; use a fact for what can change")
        if term.predicate != BuiltIn.AT_AGENT:
            return self._write(node, term, Write.AT_LEAST if true else Write.BELOW)
        self._check_bound(node, *term.arguments)
        if true:
            self.move(*map(self.plan.slot, term.arguments))

    def _write(self, node: Node, term: Term, how: int, amount: Node | None = None) -> None:
        gives = how in (Write.ADD, Write.AT_LEAST)
        self._check_bound(node, *term.arguments, newborn=gives)
        fact, how = self.plan.reference(term), int(how)
        if isinstance(amount, Number):
            fact.amount = amount.integer(0, limits.COUNT)
        elif amount is not None:
            fact.amount, fact.amount_slot = 0, self._computed(amount)
        claimed = how == Write.SUBTRACT or (how == Write.BELOW and is_among(term, self._required()))
        if how == Write.SUBTRACT:
            self._claim(term.predicate, claim_facts, fact, how, True)
        elif how != Write.ADD and not self._newborn.keys() & set(term.arguments):
            self._made[gives].append(term)
        is_load = term.predicate == BuiltIn.HOLDS
        if is_load and term.arguments[0] in self._newborn:
            self._newborn[term.arguments[0]].append(fact)
        elif is_load and self.context.anyone_is_bounded and (gives or claimed):
            self._claim(Scarce.LOAD, claim_load, fact, how)
        loss = Order.TAKE if how == Write.SUBTRACT else Order.RETRACT
        self._commit(Order.GIVE if gives else loss, write_each, fact, how)

    def _computed(self, node: Node) -> int:
        amount = self.reader.expression(node)
        self._check_bound(node, *amount.needs())
        if ("amount", str(node)) not in self.plan.slots:
            value, name = amount.compile(self.plan), ("amount", str(node))
            self.plan.compute(lambda table: clipped(value(table), 0, limits.COUNT + 1), name)
        return self.plan.slots["amount", str(node)]

    def _move(self, form: Form) -> None:
        agent, place = form.parts(2)[0]
        self.move(self._slot(agent, "agent"), self._destination(place))

    def _wander(self, form: Form) -> None:
        slot = self._slot(form.parts(1)[0][0], "agent")
        self.plan.call(choose_neighbours, slot, purpose(f"wander {self.name}"))
        self.move(slot, self.plan.bind())

    def _destination(self, node: Node) -> int:
        return NO_SLOT if node.is_word("random") else self._slot(node, "place")

    def move(self, slot: int, place_slot: int) -> None:
        self._claim_each(slot, Scarce.FEET)
        self._arrivals[slot] = place_slot

    def house_arrivals(self) -> None:
        """Where cells are bounded, each claims room, or takes that of one whom this deed ousts."""
        is_bounded, leavers = self.context.truth.places.capacity, self._leavers()
        unborn = [self.plan.slots[child] for child in self._newborn]
        for slot, place_slot in self._arrivals.items():
            ousted = leavers.pop(place_slot, None) if is_bounded else None
            if slot in unborn and ousted not in self._removed:
                self._claim_room_anywhere()
            order = Order.MOVE
            if place_slot == NO_SLOT:
                self._scattered.append(slot)
                continue
            if self.context.truth.places.has_terrain and slot not in unborn:
                self._claim(Scarce.ENTRY, claim_entry, slot, place_slot)
            if ousted in self._removed:
                order = Order.REPLACE
                if ousted not in self._arrivals:
                    # Or a move of its own could hand the same room to somebody else.
                    self._claim_each(ousted, Scarce.FEET)
            elif is_bounded:
                claimant = NO_SLOT if slot in unborn else slot
                exit_slot = NO_SLOT if ousted is None else self._arrivals[ousted]
                self._claim(Scarce.ROOM, claim_room, claimant, place_slot, exit_slot)
            self._commit(order, move_each, slot, place_slot)

    def _leavers(self) -> dict[int, int]:
        """By the slot of a place, that of an agent which stands there and is moved or removed."""
        slots, going = self.plan.slots, [*self._arrivals, *self._removed]
        stands = (each for each in self._clauses if isinstance(each, Stands))
        places = {slots.get(each.agent): slots.get(each.place) for each in stands}
        return {place: agent for agent in going if (place := places.get(agent)) is not None}

    def _remove(self, form: Form) -> None:
        slot, context = self._slot(form.parts(1)[0][0], "agent"), self.context
        self._claim_each(slot, Scarce.LIFE)
        self._removed.append(slot)
        self.commits.append(
            (Order.DEATH, lambda table: tell_of_agents(context, "remove", table, slot))
        )
        self._commit(Order.DEATH, bury_each, slot)

    def _spawn(self, form: Form) -> None:
        (name, place), options = form.parts(2, "as", "holds")
        index = self.context.kind_of(self.context.vocabulary.atom(name, "kind"))
        child = self._new_variable(options["as"]) if "as" in options else f"child {form.offset}"
        place_slot = self._destination(place)
        slot = self.plan.compute(lambda _: NOBODY, child)
        self.plan.scope[child] = "agent"
        self._newborn[child] = []
        holds = pairs(options.get("holds"))
        things = [self.context.vocabulary.atom(thing, "thing") for thing, _ in holds]
        for thing, (node, amount) in zip(things, holds, strict=True):
            held = Term(int(BuiltIn.HOLDS), (child, thing, NUMBER + 1))
            self._write(node, held, Write.ADD, amount)
        kind = self.context.kinds[index]
        if kind.carries is not None:
            innate = (most for thing, most in kind.outfit.most.items() if thing not in things)
            self._room[child] = kind.carries - sum(innate)
        births = self._births(slot, index, kind, things)
        self.commits.append((Order.BIRTH, births))
        self._arrivals[slot] = place_slot

    def _new_variable(self, node: Node) -> str:
        if not node.is_variable() or self.plan.has(node.word()):
            raise node.expected("a new ?variable")
        return str(self.reader.argument(node, "agent"))

    def _claim_room_anywhere(self) -> None:
        """On a grid that can fill up, a birth needs one of the vacancies that are left."""
        truth, places = self.context.truth, self.context.truth.places
        if places.capacity and places.count == places.width * places.height:
            room, claims = places.capacity * places.count, self.context.claims
            self.context.needs(claim_each, *CONTEST)
            key = int(Scarce.ROOM_ANYWHERE)

            def claim(table: Bindings) -> None:
                claim_each(truth, table, claims, NO_SLOT, key, room - truth.population.alive)

            self.claims.append((key, claim))

    def _births(self, slot: int, index: int, kind: Kind, inherited: list[int]) -> Step:
        context, truth = self.context, self.context.truth
        bear = context.step(bear_each, slot, index, kind.outfit.carries)
        is_given_more = kind.outfit.facts or kind.outfit.holds.keys() - inherited

        def births(table: Bindings) -> None:
            make_room(truth, table.rows, context.vocabulary.most_agents)
            bear(table)
            if is_given_more:
                ids = truth.population.ids[table.column(slot)]
                kind.outfit.give(context.stage, truth, ids, but=inherited)
            if truth.values.attributes:
                context.give_values(index, table.column(slot))
            tell_of_agents(context, "spawn", table, slot)

        return births
