"""One round: firings that all read the same truth, contend for what they claim, and then commit."""

import bisect
import enum
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from operator import itemgetter

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import LimitExceeded
from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.syntax import Form
from tickwork.core.substrate import Batch, Effect
from tickwork.truth.query.bindings import ORIGIN
from tickwork.truth.query.context import Context
from tickwork.truth.rules import assignments
from tickwork.truth.rules.claims import (
    FiringResult,
    drop_losers,
    link_contested,
    open_round,
    rank,
    share_out,
)
from tickwork.truth.rules.effects import CommitOrder, Production
from tickwork.truth.space.scatter import scatter

REDRAWS = 16
"""How often the claims of those whom another substrate refuses are offered to the rest."""


class Moment(enum.Enum):
    """When a round shows itself to `ONLOOKER`."""

    FOUND = enum.auto()
    """The tables hold every firing."""
    SETTLED = enum.auto()
    """They hold the winners, and nothing has been written."""
    COMMITTED = enum.auto()


ONLOOKER: ContextVar[Callable[[Moment, "Round"], None] | None] = ContextVar("it", default=None)
"""Set while `why` replays the past on this thread. It must change nothing."""


class Round:
    def __init__(self, context: Context, productions: Sequence[Production]) -> None:
        """Find the firings of productions whose tables are loaded."""
        self._context = context
        context.set_tick()
        for production in productions:
            production.plan.run(production.table)
        self.due = productions
        self.productions = [production for production in productions if production.table.rows]
        self.was_contested = False
        """Whether any firing may have lost. Only then does each table list its losers."""
        self.reasons: dict[tuple[Production, int], str] = {}
        """Why another substrate refused, by production and origin, if somebody watches."""
        self._refused = 0
        self._show(Moment.FOUND)

    def _show(self, moment: Moment) -> None:
        if onlooker := ONLOOKER.get():
            onlooker(moment, self)

    def contend(self) -> None:
        """Leave only the winners in the tables. Other substrates' effects take place now."""
        claims, firings = self._context.claims, 0
        sorts = [on for production in self.productions for on, _ in production.claims]
        foreign = [production for production in self.productions if production.foreign]
        if not (sorts or foreign):
            return
        if claims.claims.count:
            open_round(claims)
        for production in self.productions:
            production.table.first, firings = firings, firings + production.table.rows
            for on, claim in production.claims:
                claims.alone = sorts.count(on) == 1
                claim(production.table)
        if claims.contested or foreign:
            self._draw_lots(firings)
            if foreign:
                self._consult(foreign)
            for production in self.productions:
                drop_losers(production.table, claims)
            self.was_contested = True

    def _draw_lots(self, firings: int) -> None:
        claims = self._context.claims
        claims.number_mask = (1 << firings.bit_length()) - 1
        link_contested(claims, firings)
        for production in self.productions:
            rank(
                self._context.truth,
                production.table,
                claims,
                production.identity,
                bool(production.foreign),
            )
        claims.ranks.values.sort()
        share_out(claims)

    def _consult(self, foreign: list[Production]) -> None:
        """Put the winners to the other substrates, and apply the effects that they all accept."""
        claims = self._context.claims
        for _ in range(REDRAWS if claims.contested else 0):
            refused = self._refused
            for production in foreign:
                self._accepted(production)
            if self._refused == refused:
                break
            share_out(claims)
        for production in foreign:
            batch = self._accepted(production)
            for effect in production.foreign if batch.rows else ():
                effect.apply(batch)

    def _accepted(self, production: Production) -> Batch:
        """The winners that no other substrate refuses, in order of precedence."""
        claims, table = self._context.claims, production.table
        outcomes = claims.outcomes.cells[table.first : table.first + table.rows]
        rows = np.asarray(claims.ranks.values & claims.number_mask) - table.first
        rows = rows[(rows >= 0) & (rows < table.rows)]
        rows = rows[outcomes[rows] == FiringResult.DONE]
        columns = production.plan.batch(table, production.variables).columns
        batch = Batch(len(rows), {name: atoms[rows] for name, atoms in columns.items()})
        for effect in production.foreign:
            refusals = effect.refusals(batch) if batch.rows else {}
            outcomes[rows[list(refusals)]] = FiringResult.REFUSED
            self._refused += len(refusals)
            for at in refusals if self._context.stage.events is not None else ():
                self.reasons[production, int(table.cells[ORIGIN, rows[at]])] = refusals[at]
            kept = np.asarray(outcomes[rows] == FiringResult.DONE)
            rows, batch = rows[kept], batch.select(kept)
        return batch

    def commit(self) -> None:
        self._show(Moment.SETTLED)
        commits = [(*each, d.table) for d in self.productions if d.table.rows for each in d.commits]
        commits.sort(key=itemgetter(0))
        early = bisect.bisect(commits, CommitOrder.SCATTER, key=itemgetter(0))
        for _, commit, table in commits[:early]:
            commit(table)
        if movers := [
            each for production in self.productions for each in production.random_movers()
        ]:
            scatter(self._context.truth, movers)
        late = bisect.bisect(commits, CommitOrder.ASSIGN, key=itemgetter(0))
        for _, commit, table in commits[early:late]:
            commit(table)
        productions = (production for production in self.productions if production.table.rows)
        if updates := [
            each.update(production.table)
            for production in productions
            for each in production.assignments
        ]:
            assignments.commit(self._context, updates)
        for _, commit, table in commits[late:]:
            commit(table)
        self._context.follow_paths()
        self._show(Moment.COMMITTED)
        facts = self._context.truth.facts
        if facts.overflowed:
            facts.overflowed = 0
            tick = self._context.stage.tick
            raise LimitExceeded(f"at tick {tick} a count went over the limit of {limits.COUNT:,}")


class VerbCommand(Effect):
    """One of truth's verbs, used by itself: in `on-tick`, from outside, or by another substrate."""

    is_last = True
    is_sequential = False

    def __init__(self, context: Context, form: Form, scope: Scope) -> None:
        self._read(context, [form], dict(scope))

    def _read(self, context: Context, forms: list[Form], scope: Scope) -> None:
        self._forms, self._scope = forms, scope
        self._production = Production(
            context, " ".join(map(str, forms)), scope, [], forms, "a command"
        )
        self._production.does(forms)
        takes = any(form.head == "take" for form in forms)
        self._shortage = "there is too little" if takes else "another came first"
        if any(item.is_word(":name") for form in forms for item in form):
            self._shortage = "the name is taken" + ", or there is too little" * takes

    def absorb(self, later: Effect) -> bool:
        """Merge a later verb of truth into this, so that both read truth before either writes."""
        if isinstance(later, VerbCommand):
            self._read(self._production.context, self._forms + later._forms, self._scope)
        return isinstance(later, VerbCommand)

    def _contended(self, batch: Batch) -> Round:
        production = self._production
        production.plan.load(production.table, batch, production.given)
        round = Round(production.context, [production])
        round.contend()
        return round

    def refusals(self, batch: Batch) -> dict[int, str]:
        round = self._contended(batch)
        unmet = "it names an agent that is not alive"
        unmet += ", or overloads a newborn" * self._production.may_overload
        reasons = dict.fromkeys(range(batch.rows), unmet)
        for row, outcome in (
            self._production.table.losers.values.tolist() if round.was_contested else ()
        ):
            reasons[row] = "there is no room" if outcome == FiringResult.FULL else self._shortage
        for row in self._production.table.column(ORIGIN).tolist():
            del reasons[row]
        return reasons

    def apply(self, batch: Batch) -> None:
        self._contended(batch).commit()
