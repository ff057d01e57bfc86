"""One round: firings that all read the same truth, contend for what they claim, and then commit."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from tickwork.core import limits
from tickwork.core.errors import LimitExceeded
from tickwork.core.substrate import Batch, Effect
from tickwork.core.syntax import Form
from tickwork.core.vocabulary import Scope
from tickwork.truth.claims import Lottery, Outcome, open_round
from tickwork.truth.context import Context
from tickwork.truth.deeds import Deed
from tickwork.truth.table import ORIGIN

REDRAWS = 16
"""How often the claims of those whom another substrate refuses are offered to the rest."""


class Round:
    def __init__(self, context: Context, deeds: Sequence[Deed]) -> None:
        """Find the firings of deeds whose tables are loaded."""
        self._context = context
        context.truth.tick = context.stage.tick
        for deed in deeds:
            deed.plan.run(deed.table)
        self.deeds = [deed for deed in deeds if deed.table.rows]
        self.losers: list[tuple[Deed, Any, Any]] = []
        """For each deed that has any, the origins of its failed firings, and their outcomes."""
        self.reasons: dict[tuple[Deed, int], str] = {}
        """Why another substrate refused, by deed and origin."""

    def contend(self) -> None:
        """Leave only the winners in the tables. Other substrates' effects take place now."""
        claims, firings, claimed, foreign = self._context.claims, 0, False, False
        for deed in self.deeds:
            deed.table.first, firings = firings, firings + deed.table.rows
            foreign = foreign or bool(deed.foreign)
            if not claimed and (deed.claims or foreign):
                claimed = True
                open_round(claims)
            for claim in deed.claims:
                claim(deed.table)
        if claimed and (claims.contested or foreign):
            self._draw_lots()

    def _draw_lots(self) -> None:
        claims = self._context.claims
        lottery = Lottery(self._context.truth, claims, [(d.table, d.identity) for d in self.deeds])
        lottery.draw()
        foreign = [deed for deed in self.deeds if deed.foreign]
        for _ in range(REDRAWS if claims.contested else 0):
            refused = len(self.reasons)
            for deed in foreign:
                self._accepted(deed, lottery)
            if len(self.reasons) == refused:
                break
            lottery.draw()
        for deed in foreign:
            batch = self._accepted(deed, lottery)
            for effect in deed.foreign if batch.rows else ():
                effect.apply(batch)
        for deed in self.deeds:
            table, outcomes = deed.table, self._outcomes(deed)
            if len(lost := outcomes.nonzero()[0]):
                self.losers.append((deed, table.column(ORIGIN)[lost], outcomes[lost]))
                table.select(outcomes == Outcome.DONE)

    def _outcomes(self, deed: Deed) -> Any:
        return self._context.claims.outcomes[deed.table.first : deed.table.first + deed.table.rows]

    def _accepted(self, deed: Deed, lottery: Lottery) -> Batch:
        """The winners that no other substrate refuses, in order of precedence."""
        table, outcomes = deed.table, self._outcomes(deed)
        rows = lottery.in_order((outcomes == Outcome.DONE).nonzero()[0] + table.first) - table.first
        columns = deed.plan.batch(table, deed.variables).columns
        batch = Batch(len(rows), {name: atoms[rows] for name, atoms in columns.items()})
        for effect in deed.foreign:
            for at, reason in (effect.refusals(batch) if batch.rows else {}).items():
                outcomes[rows[at]] = Outcome.REFUSED
                self.reasons[deed, int(table.cells[ORIGIN, rows[at]])] = reason
            kept = outcomes[rows] == Outcome.DONE
            rows, batch = rows[kept], batch.select(kept)
        return batch

    def commit(self) -> None:
        commits = [(*each, d.table) for d in self.deeds if d.table.rows for each in d.commits]
        commits.sort(key=itemgetter(0))
        for _, commit, table in commits:
            commit(table)
        facts = self._context.truth.facts
        if facts.overflowed:
            facts.overflowed = 0
            tick = self._context.stage.tick
            raise LimitExceeded(f"at tick {tick} a count went over the limit of {limits.COUNT:,}")


class Command(Effect):
    """One of truth's verbs, used by itself: in `on-tick`, from outside, or by another substrate."""

    def __init__(self, context: Context, form: Form, scope: Scope) -> None:
        self._deed = Deed(context, str(form), scope, [], [form])
        self._deed.does([form])
        self._shortage = "there is too little" if form.head == "take" else "another came first"

    def _contended(self, batch: Batch) -> Round:
        deed = self._deed
        deed.plan.load(deed.table, batch, deed.given)
        round = Round(deed.context, [deed])
        round.contend()
        return round

    def refusals(self, batch: Batch) -> dict[int, str]:
        round = self._contended(batch)
        reasons = dict.fromkeys(range(batch.rows), "it names an agent that is not alive")
        for _, rows, outcomes in round.losers:
            for row, outcome in zip(rows.tolist(), outcomes.tolist(), strict=True):
                reasons[row] = "there is no room" if outcome == Outcome.FULL else self._shortage
        for row in self._deed.table.column(ORIGIN).tolist():
            del reasons[row]
        return reasons

    def apply(self, batch: Batch) -> None:
        self._contended(batch).commit()
