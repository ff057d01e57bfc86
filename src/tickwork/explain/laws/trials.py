"""Why a law did or did not fire on one tick, for given values of some of its variables."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tickwork.core.errors import BadInput
from tickwork.core.forms import words_in
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import FIRST_AGENT, PLACE, predicate_of
from tickwork.core.substrate import Batch
from tickwork.explain.laws.changes import MOST_CAUSES
from tickwork.explain.laws.firings import Firings, Fixed, having
from tickwork.explain.tree import Reason
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.rules.claims import FiringResult, Scarce
from tickwork.truth.rules.effects import NAMES, Production
from tickwork.truth.rules.laws import Law
from tickwork.truth.rules.rounds import Round

_COMPARISONS = ("<", "<=", ">", ">=", "=", "!=")


class LawTrial:
    """It is held on the last tick, after `since` and up to `until`, on which the law was due."""

    def __init__(self, law: Law, fixed: Fixed, since: int, until: int) -> None:
        self.name, self.fixed, (every, first) = law.name, fixed, law.timer
        self.tick = until - (until - first) % every
        self._shown = {name: law.context.vocabulary.name(atom) for name, atom in fixed.items()}
        self._entrants: dict[Production, Firings] = {}
        """The round's firings, before any had lost."""
        self.verdict: Reason | None = None
        if self.tick < first or self.tick <= since:
            due = max(self.tick + every, first)
            text = f"the law {self.name} is not due until tick {due:,}"
            self.verdict = Reason("not-due", text, law=self.name, tick=due)

    def before_claims(self, law: Law, round: Round) -> None:
        ids = np.array(law.context.truth.population.ids)
        if len(Firings(law, law.table, ids).having(self.fixed)):
            self._entrants = {
                production: Firings(production, _copy(production.table), ids)
                for production in round.productions
            }
        else:
            self._conclude(False, self._no_solution(law))

    def before_commit(self, law: Law, round: Round) -> None:
        own, claims = self._entrants[law], law.context.claims
        rows = won = own.having(self.fixed)
        if round.was_contested:
            won = rows[claims.outcomes.cells[law.table.first + rows] == FiringResult.DONE]
        if len(won):
            firings = [own.reason(row, law.effects) for row in won[:MOST_CAUSES].tolist()]
            self._conclude(True, *firings, count=len(won))
        else:
            self._conclude(False, self._defeat(law, round, int(rows[0])))
        self._entrants = {}

    def _conclude(self, fired: bool, *reasons: Reason, count: int = 0) -> None:
        outcome = f"fired {count:,} times" if count > 1 else "fired" if fired else "did not fire"
        text = f"at tick {self.tick:,} the law {self.name} {outcome}{having(self._shown)}"
        fields = {"law": self.name, "tick": self.tick, "bindings": self._shown, "count": count}
        self.verdict = Reason("fired" if fired else "unfired", text, reasons, **fields)

    def _no_solution(self, law: Law) -> Reason:
        """The first condition that leaves no solution. Those on what is fixed are tried first."""
        conditions = sorted(law.conditions, key=lambda node: bool(self._open_in(law, node)))
        earlier: Firings | None = None
        for count, condition in enumerate(conditions, 1):
            solutions = self._solve(law, conditions[:count])
            if solutions and not len(self._rows(solutions)):
                held = conditions[: count - 1]
                return self._failure(law, condition, held, earlier)
            earlier = solutions or earlier
        if law.chance is None:
            return Reason("unmet", "it names an agent that is not alive, or overloads a newborn")
        text = f"its conditions held, but its :chance of {law.chance} did not come up"
        return Reason("chance", text, chance=str(law.chance))

    def _failure(
        self, law: Law, condition: Node, held: Sequence[Node], earlier: Firings | None
    ) -> Reason:
        names = [
            n
            for n in self._open_in(law, condition)
            if earlier and n in earlier.production.variables
        ]
        text = f"its condition {condition} did not hold"
        if earlier and names:
            rows = self._rows(earlier)
            example = having(earlier.bindings(int(rows[0]), names))
            many = f" for any of the {len(rows):,} solutions of those before it; for one"
            text += (many if len(rows) > 1 else "") + example
        sides = condition.form().items[1:] if condition.is_form(*_COMPARISONS) else ()
        values = (self._value(law, side, held) for side in sides if isinstance(side, Form))
        return Reason("condition", text, values, term=str(condition))

    def _value(self, law: Law, number: Node, held: Sequence[Node]) -> Reason | None:
        solutions = self._solve(law, [*held, read_one(f"(= ?its-value {number})")])
        if not solutions or not len(rows := self._rows(solutions)):
            return None
        (value,) = solutions.bindings(int(rows[0]), ["?its-value"]).values()
        return Reason("number", f"{number} was {value}", term=str(number), value=value)

    def _open_in(self, law: Law, node: Node) -> list[str]:
        words = dict.fromkeys(word.value for word in words_in([node]))
        return [name for name in words if name in law.variables and name not in self.fixed]

    def _rows(self, solutions: Firings) -> Any:
        bound = solutions.production.variables
        return solutions.having({name: atom for name, atom in self.fixed.items() if name in bound})

    def _solve(self, law: Law, conditions: Sequence[Node]) -> Firings | None:
        """None if these conditions cannot be solved without the rest.

        The law's name gives the same draws. What a `pick` chooses cannot be given beforehand.
        """
        picked = set(_picked(law.conditions))
        scope = {name: law.plan.scope[name] for name in self.fixed if name not in picked}
        given = Batch(1, {name: np.array([self.fixed[name]]) for name in scope})
        hints = [each for each in (*law.conditions, *law.effects) if each not in conditions]
        try:
            production = Production(law.context, law.name, scope, conditions, hints)
            production.plan.load(production.table, given, production.given)
            production.plan.run(production.table)
        except BadInput:
            return None
        return Firings(production, production.table, np.asarray(law.context.truth.population.ids))

    def _defeat(self, law: Law, round: Round, row: int) -> Reason:
        book, firing = law.context.claims, law.table.first + row
        attempt = having(self._entrants[law].bindings(row, self._open_in_any(law))).lstrip(", ")
        attempt += ", " * bool(attempt)
        if book.outcomes.cells[firing] == FiringResult.REFUSED:
            cause = round.reasons.get((law, 0), "")
            return Reason(
                "refused", f"{attempt}another substrate refused it: {cause}", reason=cause
            )
        claims, supplies = np.asarray(book.claims.values), np.asarray(book.supplies.values)
        own = claims[(claims["firing"] == firing) & (claims["is_needed"] != 0)]
        numbers = np.unique(own["supply"])
        wanted = np.array([own["amount"][own["supply"] == each].sum() for each in numbers])
        # Once claims are shared out, a supply's demand is what was granted.
        at = np.argmax(wanted + supplies["demand"][numbers] - supplies["amount"][numbers])
        number, entry = numbers[at], book.ledger.entries[numbers[at]]
        what, supply = self._claimed(law, int(entry["home"]), int(entry["key"])), supplies[number]
        if wanted[at] > supply["amount"]:
            text = (
                f"{attempt}it needed {wanted[at]:,} of {what}, and there was {supply['amount']:,}"
            )
            return Reason("shortage", text, claim=what)
        rivals = np.unique(claims["firing"][claims["supply"] == number])
        winners = rivals[book.outcomes.cells[rivals] == FiringResult.DONE][:MOST_CAUSES]
        text = f"{attempt}it lost its claim on {what}, by lot, to"
        return Reason("lost-claim", text, map(self._firing, winners.tolist()), claim=what)

    def _open_in_any(self, law: Law) -> list[str]:
        return [name for name in law.variables if name not in self.fixed]

    def _firing(self, number: int) -> Reason:
        production = [each for each in self._entrants if each.table.first <= number][-1]
        return self._entrants[production].reason(number - production.table.first)

    def _claimed(self, law: Law, home: int, key: int) -> str:
        vocabulary, truth = law.context.vocabulary, law.context.truth

        def agent(row: int) -> str:
            return vocabulary.name(FIRST_AGENT + int(truth.population.ids[row]))

        if key >= 0:
            name = vocabulary.predicates[predicate_of(key)].name
            if home < 0:
                return f"the absence of the {name} fact that it asserts"
            holder = vocabulary.name(PLACE + home) if home < truth.facts.nowhere else "the world"
            holder = agent(home - truth.facts.first_row) if home > truth.facts.nowhere else holder
            things = (each for each in vocabulary.unpack(key).arguments if int(each) < PLACE)
            words = [name] * (name not in ("at", "holds")) + [*map(vocabulary.name, things)]
            return f"the {' '.join(words)} of {holder}"
        match key:
            case Scarce.ROOM:
                return f"the room at {vocabulary.name(PLACE + home)}"
            case Scarce.ROOM_ANYWHERE:
                return "the room on the grid"
            case Scarce.LOAD:
                return f"the room in the load of {agent(home - truth.facts.first_row)}"
            case Scarce.LIFE:
                return f"the life of {agent(home)}"
            case Scarce.FEET:
                return f"the one move of {agent(home)}"
        return "the name that it gives" if key <= NAMES else "the one firing that :once allows"


def _picked(nodes: Sequence[Node]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, Form):
            yield from map(str, node.items[1:2] if node.is_form("pick") else ())
            yield from _picked(node.items)


def _copy(table: Bindings) -> Bindings:
    copy = Bindings()
    copy.load(table.rows, table.width, table.cells[1 : table.width, : table.rows])
    return copy
