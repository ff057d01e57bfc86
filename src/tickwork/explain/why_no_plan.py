"""What stands between a mind and a goal for which it has found no plan.

The goal is regressed through the mind's schemas and rules, with what steps undo left out. So
whatever is found here really does bar every plan, though a plan can fail for subtler reasons.
"""

import functools
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import MOST_COUNT, NUMBER, BuiltIn
from tickwork.explain.tree import Reason
from tickwork.explain.why_belief import MOST_ROWS, MOST_SHOWN, Justification
from tickwork.logic.clauses import EQUAL
from tickwork.logic.matching import Bindings, filled, is_flat, show, subject, unify
from tickwork.minds.load.stock_goals import direction_of
from tickwork.planning.schemas import GO, Schema, is_position

MOST_SUBGOALS = 200
DEEPEST = 16
MOST_PLACES = 5000
"""Past these bounds, whatever is left is taken to be within reach."""


class Way(NamedTuple):
    """A schema or a rule, with what the goal binds in it."""

    name: str
    needs: Sequence[Term]
    bindings: Bindings


class Crossing(NamedTuple):
    origin: int
    target: int
    gate: tuple[Term, ...]


def needs_of(schema: Schema, times: int = 1) -> list[Term]:
    """Its preconditions, and that each holder has what is taken in so many uses."""
    taken = (
        Term(BuiltIn.HOLDS, (holder, thing, NUMBER + min(-amount * times, MOST_COUNT)))
        for holder, thing, amount in schema.transfers
        if amount < 0
    )
    return list(dict.fromkeys([*schema.pre, *taken]))


class Obstacles:
    def __init__(self, justification: Justification, need: int) -> None:
        self._justification, self._mind = justification, justification.mind
        self._schemas, self._goal = self._mind.schemas_for(need), self._mind.goal_of(need)
        self._convictions, self._reality = justification.convictions, justification.reality
        self._vocabulary, self._left = self._mind.vocabulary, MOST_SUBGOALS
        self._reached: set[int] = set()
        """The places that it could get to. Empty until one is asked about."""
        self._shut: list[Reason] = []

    def to_all(
        self, terms: Sequence[Term], bindings: Bindings, above: tuple[Term, ...] = ()
    ) -> Reason | None:
        """What bars the first of these that is barred. What cannot change binds the rest."""
        rows = [bindings]
        for term in sorted(terms, key=lambda t: (is_position(t), t.negated, any(self._ways(t)))):
            if is_position(term) or any(self._ways(term)):
                wanted = dict.fromkeys(filled(term, row) for row in rows)
                found = [self._to(each, above) for each in wanted]
                if None not in found:
                    return found[0]
            elif extended := self._convictions.extend(term, rows):
                if len(extended) > MOST_ROWS:
                    return None
                rows = extended
            else:
                return self._lack(filled(term, rows[0]))
        return None

    def _to(self, term: Term, above: tuple[Term, ...]) -> Reason | None:
        if is_position(term):
            return self._route(term.arguments[1])
        self._left -= 1
        if self._left < 0 or len(above) > DEEPEST or self._convictions.believes(term):
            return None
        shown = show(self._vocabulary, term)
        if term in above:
            return Reason("circle", f"that needs {shown} first", term=shown)
        barred = []
        for name, needs, bindings in self._ways(term):
            if (obstacle := self.to_all(needs, bindings, (*above, term))) is None:
                return None
            barred.append(Reason("way", f"{name} would bring it about, but", [obstacle], way=name))
        if not barred:
            return self._lack(term)
        return Reason("lack", f"it lacks {shown}", barred, term=shown)

    def _ways(self, term: Term) -> list[Way]:
        inferences, makers = list(self._inferences(term)), list(self._makers(term))
        is_sole = len(makers) == 1 and not inferences
        return inferences + [
            Way(schema.name, needs_of(schema, self._uses(schema, term) if is_sole else 1), bindings)
            for schema, bindings in makers
        ]

    def _makers(self, term: Term) -> Iterator[tuple[Schema, Bindings]]:
        for index, lore in self._schemas.items():
            schema = self._mind.assembly.library.schemas[index]
            for change in schema.changes if lore["held"] else ():
                bindings = unify(subject(change), subject(term), {})
                if bindings is not None and change.negated == term.negated:
                    yield schema, bindings

    def _inferences(self, term: Term) -> Iterator[Way]:
        """The rules through which some act might bring a term about."""
        for index, clause, bindings in self._convictions.rules_for(term):
            if self._mind.rules[index]["held"] and term.predicate in self._swayed:
                body = [filled(each, {}) for each in clause.body if each.predicate != EQUAL]
                name = f"the rule {self._mind.assembly.rule_names[index]}"
                yield Way(name, body if is_flat(clause) and not term.negated else [], bindings)

    def _uses(self, schema: Schema, term: Term) -> int:
        """The fewest that make up a holding, where each use spends what it takes for good."""
        gains = [transfer.amount for transfer in schema.transfers if transfer.amount > 0]
        things = {transfer.thing for transfer in schema.transfers}
        is_plain = len(things) == len(schema.transfers) and all(isinstance(t, int) for t in things)
        if term.predicate != BuiltIn.HOLDS or term.negated or term.variables or not is_plain:
            return 1
        held = [each.arguments[-1] for each in self._convictions.instances(subject(term))]
        short = int(term.arguments[-1]) - int(held[0] if held else NUMBER)
        return max(-(-short // max(gains)), 1)

    @functools.cached_property
    def _swayed(self) -> set[int]:
        """The predicates that the mind's acts change, or that its rules conclude from those."""
        mind, swayed = self._mind, {int(BuiltIn.AT_AGENT)}
        for index in self._schemas:
            swayed |= {term.predicate for term in mind.assembly.library.schemas[index].changes}
        clauses = [mind.assembly.rules.clauses[index] for index in mind.rules]
        while fresh := {
            head.predicate for head, body in clauses if any(e.predicate in swayed for e in body)
        }.difference(swayed):
            swayed |= fresh
        return swayed

    def _lack(self, term: Term) -> Reason:
        shown = show(self._vocabulary, term)
        text = f"it lacks {shown}, which nothing that it can do brings about"
        if self._could_shift(term):
            text = f"it lacks {shown}, and it works on a stock only as the goal of a need"
        return Reason("lack", text, [self._justification.belief(term)], term=shown)

    def _could_shift(self, term: Term) -> bool:
        """Whether it lacks a count of a stock, toward which its own `put` or `take` would help."""
        is_a_count = term.predicate == BuiltIn.AT_THING and term.arguments[2] != NUMBER + 1
        if not is_a_count or term in self._goal:
            return False
        schemas = self._mind.assembly.library.schemas
        held = {schemas[index].name for index, lore in self._schemas.items() if lore["held"]}
        actions = self._mind.assembly.repertoire.actions
        shifts = (shift for name in held & set(actions) for shift in actions[name].shifts)
        return any(direction_of(shift, term) > 0 for shift in shifts)

    def _route(self, place: int | str) -> Reason | None:
        if isinstance(place, str) or place == self._mind.here:
            return None
        name = self._vocabulary.name(place)
        if not self._schemas.get(GO, {}).get("held"):
            text = f"it must be at {name}, and go is not among its actions"
            return Reason("no-route", text, to=name)
        if not self._reached:
            self._explore()
        if place in self._reached or len(self._reached) > MOST_PLACES:
            return None
        return Reason("no-route", f"it knows no way to {name}", self._shut[:MOST_SHOWN], to=name)

    def _explore(self) -> None:
        """Spread from where it stands, through each gate that it could open from within reach."""
        crossings = self._spread([self._mind.here])
        while True:
            crossings = [each for each in crossings if each.target not in self._reached]
            barred = {
                gate: self.to_all(gate, {}) for gate in dict.fromkeys(c.gate for c in crossings)
            }
            opened = [each.target for each in crossings if barred[each.gate] is None]
            if not opened:
                break
            crossings += self._spread(opened)
        for origin, target, gate in crossings[:MOST_SHOWN]:
            if shut := self._reality.shut_gate(origin, target, gate, self._convictions.believes):
                shut.children += filter(None, [barred[gate]])
                self._shut.append(shut)

    def _spread(self, starts: list[int]) -> list[Crossing]:
        """Reach all that lies along paths without gates, and return the others."""
        frontier, crossings = deque(dict.fromkeys(starts)), []
        self._reached.update(starts)
        while frontier and len(self._reached) <= MOST_PLACES:
            origin = frontier.popleft()
            for target, gate in self._reality.paths_from(origin):
                if gate:
                    crossings.append(Crossing(origin, target, gate))
                elif target not in self._reached:
                    self._reached.add(target)
                    frontier.append(target)
        return crossings
