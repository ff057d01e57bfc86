"""What stands between a mind and a goal for which it has found no plan.

The goal is regressed through the mind's schemas and rules, with what steps undo left out. So
whatever is found here really does bar every plan, though a plan can fail for subtler reasons.
"""

import functools
from collections import deque
from collections.abc import Iterator, Sequence

from tickwork.agents.justification import MOST_ROWS, MOST_SHOWN, Justification
from tickwork.agents.matching import Bindings, filled, is_flat, show, subject, unify
from tickwork.agents.reasons import Reason
from tickwork.core.terms import NUMBER, SELF, BuiltIn
from tickwork.core.vocabulary import Term
from tickwork.logic.clauses import EQUAL
from tickwork.planning.schemas import GO, Schema

MOST_SUBGOALS = 200
DEEPEST = 16
MOST_PLACES = 5000
"""Past these bounds, whatever is left is taken to be within reach."""

Way = tuple[str, Sequence[Term], Bindings]
"""A schema or a rule: what it is called, what it needs, and what the goal binds."""


def is_position(term: Term) -> bool:
    return term.predicate == BuiltIn.AT_AGENT and term.arguments[0] == SELF and not term.negated


def needs_of(schema: Schema) -> list[Term]:
    """Its preconditions, and that each holder has what is taken."""
    taken = (
        Term(BuiltIn.HOLDS, (who, what, NUMBER - n)) for who, what, n in schema.transfers if n < 0
    )
    return list(dict.fromkeys([*schema.pre, *taken]))


def _changes_of(schema: Schema) -> Iterator[Term]:
    yield from schema.add
    yield from (term._replace(negated=not term.negated) for term in schema.delete)
    for holder, thing, amount in schema.transfers:
        yield Term(BuiltIn.HOLDS, (holder, thing, NUMBER + 1), amount < 0)


class Obstacles:
    def __init__(self, justification: Justification) -> None:
        self._justification, self._mind = justification, justification.mind
        self._convictions, self._reality = justification.convictions, justification.reality
        self._vocabulary, self._left = self._mind.vocabulary, MOST_SUBGOALS

    def to_all(
        self, terms: Sequence[Term], bindings: Bindings, above: tuple[Term, ...] = ()
    ) -> Reason | None:
        """What bars the first of these that is barred. Places come last, once they are bound."""
        rows = [bindings]
        for term in sorted(terms, key=lambda term: (is_position(term), term.negated)):
            if self._is_changeable(term) and not is_position(term):
                found = [self._to(filled(term, row), above) for row in rows[:MOST_SHOWN]]
                if None not in found and not rows[MOST_SHOWN:]:
                    return found[0]
            elif is_position(term):
                found = [self._route(filled(term, row).arguments[1]) for row in rows]
                if None not in found:
                    return found[0]
            elif extended := self._convictions.extend(term, rows):
                if len(extended) > MOST_ROWS:
                    return None
                rows = extended
            else:
                return self._lack(filled(term, rows[0]))
        return None

    def _is_changeable(self, term: Term) -> bool:
        return any(self._ways(term))

    def _to(self, term: Term, above: tuple[Term, ...]) -> Reason | None:
        self._left -= 1
        if self._left < 0 or len(above) > DEEPEST or self._convictions.believes(term):
            return None
        shown = show(self._vocabulary, term)
        if term in above:
            return Reason("circle", f"{shown}, which is what it was for", term=shown)
        barred = []
        for name, needs, bindings in self._ways(term):
            if (obstacle := self.to_all(needs, bindings, (*above, term))) is None:
                return None
            barred.append(Reason("way", f"{name} would bring it about, but", [obstacle], way=name))
        return (
            Reason("lack", f"it lacks {shown}", barred, term=shown) if barred else self._lack(term)
        )

    def _ways(self, term: Term) -> Iterator[Way]:
        """The schemas that bring a term about, and the rules through which some schema might."""
        for index, lore in self._mind.schemas.items():
            schema = self._mind.assembly.library.schemas[index]
            for change in _changes_of(schema) if lore["held"] else ():
                bindings = unify(subject(change), subject(term), {})
                if bindings is not None and change.negated == term.negated:
                    yield schema.name, needs_of(schema), bindings
        for index, clause, bindings in self._convictions.rules_for(term):
            if self._mind.rules[index]["held"] and term.predicate in self._swayed:
                body = [filled(each, {}) for each in clause.body if each.predicate != EQUAL]
                can_follow = is_flat(clause) and not term.negated
                yield (
                    f"the rule {self._mind.assembly.rule_names[index]}",
                    body * can_follow,
                    bindings,
                )

    @functools.cached_property
    def _swayed(self) -> set[int]:
        """The predicates that the mind's acts change, or that its rules conclude from those."""
        mind, swayed = self._mind, {int(BuiltIn.AT_AGENT)}
        for index in mind.schemas:
            swayed |= {term.predicate for term in _changes_of(mind.assembly.library.schemas[index])}
        clauses = [mind.assembly.rules.clauses[index] for index in mind.rules]
        while fresh := {
            head.predicate for head, body in clauses if any(e.predicate in swayed for e in body)
        }.difference(swayed):
            swayed |= fresh
        return swayed

    def _lack(self, term: Term) -> Reason:
        shown = show(self._vocabulary, term)
        text = f"it lacks {shown}, which nothing that it can do brings about"
        return Reason("lack", text, [self._justification.belief(term)], term=shown)

    def _route(self, place: int | str) -> Reason | None:
        if isinstance(place, str) or place == self._mind.here:
            return None
        name = self._vocabulary.name(place)
        if not self._mind.schemas.get(GO, {}).get("held"):
            return Reason(
                "no-route", f"it must be at {name}, and go is not among its actions", to=name
            )
        reached, shut = self._range
        if place in reached or len(reached) > MOST_PLACES:
            return None
        gates = [gate for target, gate in shut if target not in reached][:MOST_SHOWN]
        return Reason("no-route", f"it knows no way to {name}", gates, to=name)

    @functools.cached_property
    def _range(self) -> tuple[set[int], list[tuple[int, Reason]]]:
        """The places that it believes it can reach, and the gates at which it would be stopped."""
        reached, frontier, shut = {self._mind.here}, deque([self._mind.here]), []

        @functools.cache
        def may_hold(term: Term) -> bool:
            return self._convictions.believes(term) or self._is_changeable(term)

        while frontier and len(reached) <= MOST_PLACES:
            origin = frontier.popleft()
            for target, gate in self._reality.paths_from(origin):
                if gate and (reason := self._reality.shut_gate(origin, target, gate, may_hold)):
                    wanting = (term for term in gate if not may_hold(term))
                    reason.children += map(self._justification.belief, wanting)
                    shut.append((target, reason))
                elif target not in reached:
                    reached.add(target)
                    frontier.append(target)
        return reached, shut
