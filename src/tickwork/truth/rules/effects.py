"""A production is conditions and the effects that follow: of an action, a law or a command.

Each effect becomes the claims that it must win, and the writes that it then commits.
"""

import enum
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import words_in
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import PREDICATE_SHIFT, BuiltIn
from tickwork.core.random import purpose
from tickwork.core.substrate import Effect, join
from tickwork.language import columns, tree
from tickwork.language.ordering import unbound
from tickwork.language.reader import EffectReader
from tickwork.language.tree import Argument, variables_in
from tickwork.truth.load.kinds import Kind
from tickwork.truth.query.bindings import NO_SLOT, Bindings
from tickwork.truth.query.clauses import is_stored
from tickwork.truth.query.conditions import compile_number, solve
from tickwork.truth.query.context import Context, Step
from tickwork.truth.query.joins import Identity, Reference
from tickwork.truth.query.query_plan import QueryPlan
from tickwork.truth.query.wide import MOST_IN_A_CELL, SORTS
from tickwork.truth.rules.assignments import Assignment, write
from tickwork.truth.rules.claims import (
    CONTEST,
    Scarce,
    claim_absence,
    claim_cells,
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
from tickwork.truth.storage.names import give_name
from tickwork.truth.storage.population import make_room

GOVERNED = "this fact follows from its domain; change it with that domain's forms and verbs"
NAMES = -(2**32)
"""The keys of claims on names lie below this, far from those of `Scarce`."""


class CommitOrder(enum.IntEnum):
    """A round commits all of its writes of one order before any of the next."""

    EVALUATE = -1
    """The numbers of `set` and `add`, which read truth as the round found it."""
    TAKE = 0
    RETRACT = 1
    BIRTH = 2
    MOVE = 3
    SCATTER = 4
    REPLACE = 5
    """A move into the cell of an agent that the firing removes. Until that death the cell is over
    its capacity, so this waits until the random movers have counted the vacancies."""
    START = 6
    """The first values of the newborn, which may depend on where they are."""
    GIVE = 7
    ASSIGN = 8
    DEATH = 9


def _literals(conditions: Sequence[tree.Condition]) -> list[tree.Literal]:
    return [each for each in conditions if isinstance(each, tree.Literal)]


class Production:
    def __init__(
        self,
        context: Context,
        name: str,
        scope: Scope,
        conditions: Sequence[Node],
        effects: Sequence[Node],
        title: str = "an action",
        options: Sequence[Node] = (),
    ) -> None:
        """Reads the conditions. `effects` and `options` only tell it the sorts of variables."""
        self.context, self.name, self.given = context, name, list(scope)
        self.conditions, self.effects = conditions, effects
        wides = {each: SORTS[sort] for each, sort in scope.items() if sort in SORTS}
        scope = scope | dict.fromkeys(wides, "count")
        self.reader = EffectReader(context.stage, name, scope, [*conditions, *effects, *options])
        self.reader.types |= wides
        self.plan, self.table = (
            QueryPlan(context, self.reader.scope, scope, wides=wides),
            Bindings(),
        )
        self.plan.title, self._clauses = title, self.reader.conditions(conditions)
        solve(self.plan, self._clauses)
        self.variables = self.plan.variables
        self.identity = Identity()
        self.claims: list[tuple[int, Step]] = []
        """Each with a number for what it is a claim on: a predicate, the absence of one's facts, or
        a `Scarce` thing."""
        self.commits: list[tuple[CommitOrder, Step]] = []
        self.foreign: list[Effect] = []
        """The effects of other substrates."""
        self.assignments: list[Assignment] = []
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
        for effect in sorted(self.reader.effects(effects), key=lambda e: type(e) is not tree.Spawn):
            self._add(effect)
        self._claim_toggles()
        self.house_arrivals()
        for child, room in self._room.items():
            self._bound_load(self._newborn[child], room)

    def _add(self, effect: tree.Effect) -> None:
        match effect:
            case tree.Transfer(term=term, amount=amount, gives=gives):
                self._write(effect.node, term, Write.ADD if gives else Write.SUBTRACT, amount)
            case tree.Make():
                self._check_may_make(effect)
                self._make(effect)
            case tree.Assign():
                self._assign(effect)
            case tree.Move(agent=agent, place=place):
                self.move(self._slot(effect.node, agent), self._slot(effect.node, place))
            case tree.Wander(agent=agent):
                slot = self._slot(effect.node, agent)
                self.plan.call(choose_neighbours, slot, purpose(f"wander {self.name}"))
                self.move(slot, self.plan.bind())
            case tree.Remove(agent=agent):
                self._remove(self._slot(effect.node, agent))
            case tree.Spawn():
                self._spawn(effect)
            case _:
                self._foreign(effect.node.form())

    def _claim_toggles(self) -> None:
        for term, is_needed in retractions(self._made[False], self._required()):
            fact = self.plan.reference(term)
            self._claim(term.predicate, claim_facts, fact, int(Write.BELOW), is_needed)
        for absence, is_needed in absences(self.plan, self._made[True], self._denied()):
            predicate = absence.key >> PREDICATE_SHIFT
            self._claim(limits.PREDICATES + predicate, claim_absence, absence, is_needed)

    def _required(self) -> list[Term]:
        """The stored facts that the conditions need to be true."""
        return [each.term for each in _literals(self._clauses) if is_stored(each)]

    def _stands(self) -> list[tuple[Argument, ...]]:
        """The agents that the conditions put at a place, each with that place."""
        literals = _literals(self._clauses)
        return [each.names for each in literals if each.term.predicate == BuiltIn.AT_AGENT]

    def _denied(self) -> list[Term]:
        """The stored facts that the conditions need to be false."""
        denials = (each.conditions for each in self._clauses if isinstance(each, tree.Not))
        alone = [each[0] for each in denials if len(each) == 1]
        return [each.term for each in _literals(alone) if is_stored(each)]

    def random_movers(self) -> list[Movers]:
        slots = self._scattered if self.table.rows else []
        return [Movers(self.table.column(slot), purpose(f"scatter {self.name}")) for slot in slots]

    def _bound_load(self, gifts: list[Reference], room: int) -> None:
        """Drop the firings that overload a newborn. It has no rivals, so this is no claim."""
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

    def _commit(self, order: CommitOrder, kernel: Callable[..., Any], *arguments: Any) -> None:
        self.commits.append((order, self.context.step(kernel, *arguments)))

    def _check_bound(self, node: Node, *arguments: Argument, newborn: bool = False) -> None:
        for name in variables_in(*arguments):
            if not self.plan.has(name):
                raise unbound(node, name)
            if name in self._newborn and not newborn:
                raise node.mistake(
                    f"{name} is being born, so effects can only give it things, facts and values"
                )

    def _slot(self, node: Node, argument: Argument | None) -> int:
        """A random place has none."""
        if argument is None:
            return NO_SLOT
        self._check_bound(
            next((w for w in words_in([node]) if w.value == argument), node), argument
        )
        return self.plan.slot(argument)

    def _foreign(self, form: Form) -> None:
        scope = {name: self.plan.scope[name] for name in self.variables}
        join(self.foreign, self.context.stage.effect(form, scope))
        self.context.needs(*CONTEST)
        for name in scope.keys() - self.variables:
            raise unbound(form, name)
        for name in {word.value for word in words_in([form])} & scope.keys():
            if len(self.plan.slots_of(name)) > 1:
                self.plan.then(functools.partial(self._check_fits, form, name))

    def _check_fits(self, form: Form, name: str, table: Bindings) -> None:
        """Another substrate is handed a number rounded down, in one cell."""
        if np.any(abs(self.plan.numbers(table, name)) > MOST_IN_A_CELL):
            cause = f"{name} may be {MOST_IN_A_CELL:,} at most, of either sign"
            raise self.context.stopped(self.plan.title, form, cause)

    def _check_may_make(self, effect: tree.Make) -> None:
        """What an action's `:add` and `:del` may say, but `assert` and `retract` may not."""
        term, node = effect.term, effect.node
        if term.predicate in self.context.stage.governed:
            raise node.mistake(GOVERNED)
        is_leaving = term.predicate == BuiltIn.AT_AGENT and not effect.true
        if is_leaving and term.arguments not in self._stands():
            raise node.mistake("an agent is always somewhere; use move or remove")

    def make(self, node: Node, true: bool) -> None:
        """Make a literal true, or false. An agent leaves a place only by going to another."""
        self._make(self.reader.fact(node, true))

    def _make(self, effect: tree.Make) -> None:
        node, term, true = effect.node, effect.term, effect.true
        if term.predicate in self.context.stage.governed:
            return self._check_bound(node, *term.arguments)
        if term.predicate == BuiltIn.IS:
            raise node.mistake("an agent keeps its kind for life; use a fact for what can change")
        if term.predicate != BuiltIn.AT_AGENT:
            return self._write(node, term, Write.AT_LEAST if true else Write.BELOW)
        self._check_bound(node, *term.arguments)
        if true:
            self.move(*map(self.plan.slot, term.arguments))

    def _write(
        self, node: Node, term: Term, how: int, amount: tree.Expression | None = None
    ) -> None:
        gives = how in (Write.ADD, Write.AT_LEAST)
        self._check_bound(node, *term.arguments, newborn=gives)
        fact, how = self.plan.reference(term), int(how)
        if isinstance(amount, tree.Constant):
            fact.amount = min(max(int(amount.value // 1), 0), limits.COUNT + 1)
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
        loss = CommitOrder.TAKE if how == Write.SUBTRACT else CommitOrder.RETRACT
        self._commit(CommitOrder.GIVE if gives else loss, write_each, fact, how)

    def _computed(self, amount: tree.Expression) -> int:
        """The slot of an amount. Two that are written alike share one, unless they are drawn."""
        self._check_bound(amount.node, *filter(self.plan.has, amount.mentions))
        name = "amount", amount if tree.is_random(amount) else str(amount.node)
        if name not in self.plan.slots:
            evaluate = compile_number(self.plan, amount)

            def counts(table: Bindings) -> Any:
                value = evaluate(table)
                if amount.type == tree.Type.REAL and not np.all(columns.has_value(value)):
                    cause = "this amount is not a finite number"
                    raise self.context.stopped(self.plan.title, amount.node, cause)
                return columns.clipped(value, 0, limits.COUNT + 1)

            self.plan.compute(counts, name)
        return self.plan.slots[name]

    def _evaluated(self, effect: tree.Assign) -> Assignment:
        self._check_bound(effect.node, *effect.term.arguments, newborn=True)
        self._check_bound(effect.node, *filter(self.plan.has, effect.value.mentions))
        assignment = Assignment(self.plan, effect)
        self.commits.append((CommitOrder.EVALUATE, assignment.evaluate))
        return assignment

    def _assign(self, effect: tree.Assign) -> None:
        self.assignments.append(self._evaluated(effect))
        if not (effect.adds or self._newborn.keys() & {*effect.term.arguments}):
            self._claim(effect.term.predicate, claim_cells, self.plan.reference(effect.term))

    def move(self, slot: int, place_slot: int) -> None:
        self._claim_each(slot, Scarce.FEET)
        self._arrivals[slot] = place_slot

    def house_arrivals(self) -> None:
        """Commit each move and birth to its place, and where cells have a capacity, claim room.

        An arrival needs no new room if the same firing moves or removes an agent from that cell.
        """
        is_bounded, leavers = self.context.truth.places.capacity, self._leavers()
        unborn = [self.plan.slots[child] for child in self._newborn]
        for slot, place_slot in self._arrivals.items():
            ousted = leavers.pop(place_slot, None) if is_bounded else None
            if slot in unborn and ousted not in self._removed:
                self._claim_room_anywhere()
            order = CommitOrder.MOVE
            if place_slot == NO_SLOT:
                self._scattered.append(slot)
                continue
            if self.context.truth.places.has_terrain and slot not in unborn:
                self._claim(Scarce.ENTRY, claim_entry, slot, place_slot)
            if ousted in self._removed:
                order = CommitOrder.REPLACE
                if ousted not in self._arrivals:
                    # Claim the removed agent's move too. If another firing moved it, that one could
                    # hand the same room to a second arrival.
                    self._claim_each(ousted, Scarce.FEET)
            elif is_bounded:
                claimant = NO_SLOT if slot in unborn else slot
                exit_slot = NO_SLOT if ousted is None else self._arrivals[ousted]
                self._claim(Scarce.ROOM, claim_room, claimant, place_slot, exit_slot)
            self._commit(order, move_each, slot, place_slot)

    def _leavers(self) -> dict[int, int]:
        """By the slot of a place, that of an agent which stands there and is moved or removed."""
        slots, going = self.plan.slots, [*self._arrivals, *self._removed]
        places = {slots.get(agent): slots.get(place) for agent, place in self._stands()}
        return {place: agent for agent in going if (place := places.get(agent)) is not None}

    def _remove(self, slot: int) -> None:
        context = self.context
        self._claim_each(slot, Scarce.LIFE)
        self._removed.append(slot)
        self.commits.append(
            (CommitOrder.DEATH, lambda table: tell_of_agents(context, "remove", table, slot))
        )
        self._commit(CommitOrder.DEATH, bury_each, slot)

    def _spawn(self, spawn: tree.Spawn) -> None:
        index, child = self.context.kind_of(spawn.kind), spawn.child
        if self.plan.has(child):
            raise spawn.node.mistake(f"expected a new ?variable after :as, not {child}")
        place_slot = self._slot(spawn.node, spawn.place)
        slot = self.plan.compute(lambda _: NOBODY, child)
        self._newborn[child] = []
        self.plan.unborn.add(child)
        for effect in spawn.holds:
            self._add(effect)
        things = [int(each.term.arguments[1]) for each in spawn.holds]
        if self.context.vocabulary.attributes:
            self._start_values(slot, index, [self._evaluated(each) for each in spawn.values])
        kind = self.context.kinds[index]
        if kind.carries is not None:
            innate = (most for thing, most in kind.outfit.most.items() if thing not in things)
            self._room[child] = kind.carries - sum(innate)
        if spawn.name:
            self._claim_name(spawn.name)
        births = self._births(slot, index, kind, things, spawn.name)
        self.commits.append((CommitOrder.BIRTH, births))
        self._arrivals[slot] = place_slot

    def _start_values(self, slot: int, kind: int, own: Sequence[Assignment]) -> None:
        """A birth's own `:values` go first, since those of the kind may be worked out from them."""

        def start(table: Bindings) -> None:
            for assignment in own:
                write(self.context, assignment.update(table))
            self.context.give_values(kind, table.column(slot), [each.attribute for each in own])

        self.commits.append((CommitOrder.START, start))

    def _claim_name(self, name: str) -> None:
        context, key = self.context, NAMES - (purpose(name) >> 2)
        context.needs(claim_each, *CONTEST)

        def claim(table: Bindings) -> None:
            is_free = context.vocabulary.find(name, "agent") is None
            claim_each(context.truth, table, context.claims, NO_SLOT, key, int(is_free))

        self.claims.append((key, claim))

    def _claim_room_anywhere(self) -> None:
        """On a grid that can fill up, a birth needs one of the vacancies that are left."""
        truth, places = self.context.truth, self.context.truth.places
        if places.capacity and places.count == places.grid.width * places.grid.height:
            room, claims = places.capacity * places.count, self.context.claims
            self.context.needs(claim_each, *CONTEST)
            key = int(Scarce.ROOM_ANYWHERE)

            def claim(table: Bindings) -> None:
                claim_each(truth, table, claims, NO_SLOT, key, room - truth.population.alive)

            self.claims.append((key, claim))

    def _births(
        self, slot: int, index: int, kind: Kind, inherited: list[int], name: str | None
    ) -> Step:
        context, truth = self.context, self.context.truth
        bear = context.step(bear_each, slot, index, kind.outfit.carries)
        is_given_more = kind.outfit.facts or kind.outfit.holds.keys() - inherited

        def births(table: Bindings) -> None:
            make_room(truth, table.rows, context.vocabulary)
            bear(table)
            if name:
                agent = int(truth.population.ids[table.column(slot)[0]])
                give_name(truth, context.vocabulary, agent, name)
            if is_given_more:
                ids = truth.population.ids[table.column(slot)]
                kind.outfit.give(context.stage, truth, ids, but=inherited)
            tell_of_agents(context, "spawn", table, slot)

        return births
