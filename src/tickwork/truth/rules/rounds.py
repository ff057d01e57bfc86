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
from tickwork.truth.rules.effects import Deed, Order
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
    def __init__(self, context: Context, deeds: Sequence[Deed]) -> None:
        """Find the firings of deeds whose tables are loaded."""
        self._context = context
        context.set_tick()
        for deed in deeds:
            deed.plan.run(deed.table)
        self.due = deeds
        self.deeds = [deed for deed in deeds if deed.table.rows]
        self.was_contested = False
        """Whether any firing may have lost. Only then does each table list its losers."""
        self.reasons: dict[tuple[Deed, int], str] = {}
        """Why another substrate refused, by deed and origin, if somebody watches."""
        self._refused = 0
        self._show(Moment.FOUND)

    def _show(self, moment: Moment) -> None:
        if onlooker := ONLOOKER.get():
            onlooker(moment, self)

    def contend(self) -> None:
        """Leave only the winners in the tables. Other substrates' effects take place now."""
        claims, firings = self._context.claims, 0
        sorts = [on for deed in self.deeds for on, _ in deed.claims]
        foreign = [deed for deed in self.deeds if deed.foreign]
        if not (sorts or foreign):
            return
        if claims.claims.count:
            open_round(claims)
        for deed in self.deeds:
            deed.table.first, firings = firings, firings + deed.table.rows
            for on, claim in deed.claims:
                claims.alone = sorts.count(on) == 1
                claim(deed.table)
        if claims.contested or foreign:
            self._draw_lots(firings)
            if foreign:
                self._consult(foreign)
            for deed in self.deeds:
                drop_losers(deed.table, claims)
            self.was_contested = True

    def _draw_lots(self, firings: int) -> None:
        claims = self._context.claims
        claims.number_mask = (1 << firings.bit_length()) - 1
        link_contested(claims, firings)
        for deed in self.deeds:
            rank(self._context.truth, deed.table, claims, deed.identity, bool(deed.foreign))
        claims.ranks.values.sort()
        share_out(claims)

    def _consult(self, foreign: list[Deed]) -> None:
        """Put the winners to the other substrates, and apply the effects that they all accept."""
        claims = self._context.claims
        for _ in range(REDRAWS if claims.contested else 0):
            refused = self._refused
            for deed in foreign:
                self._accepted(deed)
            if self._refused == refused:
                break
            share_out(claims)
        for deed in foreign:
            batch = self._accepted(deed)
            for effect in deed.foreign if batch.rows else ():
                effect.apply(batch)

    def _accepted(self, deed: Deed) -> Batch:
        """The winners that no other substrate refuses, in order of precedence."""
        claims, table = self._context.claims, deed.table
        outcomes = claims.outcomes.cells[table.first : table.first + table.rows]
        rows = np.asarray(claims.ranks.values & claims.number_mask) - table.first
        rows = rows[(rows >= 0) & (rows < table.rows)]
        rows = rows[outcomes[rows] == FiringResult.DONE]
        columns = deed.plan.batch(table, deed.variables).columns
        batch = Batch(len(rows), {name: atoms[rows] for name, atoms in columns.items()})
        for effect in deed.foreign:
            refusals = effect.refusals(batch) if batch.rows else {}
            outcomes[rows[list(refusals)]] = FiringResult.REFUSED
            self._refused += len(refusals)
            for at in refusals if self._context.stage.events is not None else ():
                self.reasons[deed, int(table.cells[ORIGIN, rows[at]])] = refusals[at]
            kept = np.asarray(outcomes[rows] == FiringResult.DONE)
            rows, batch = rows[kept], batch.select(kept)
        return batch

    def commit(self) -> None:
        self._show(Moment.SETTLED)
        commits = [(*each, d.table) for d in self.deeds if d.table.rows for each in d.commits]
        commits.sort(key=itemgetter(0))
        early = bisect.bisect(commits, Order.SCATTER, key=itemgetter(0))
        for _, commit, table in commits[:early]:
            commit(table)
        if movers := [each for deed in self.deeds for each in deed.random_movers()]:
            scatter(self._context.truth, movers)
        late = bisect.bisect(commits, Order.ASSIGN, key=itemgetter(0))
        for _, commit, table in commits[early:late]:
            commit(table)
        deeds = (deed for deed in self.deeds if deed.table.rows)
        if updates := [each.update(deed.table) for deed in deeds for each in deed.assignments]:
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


class Command(Effect):
    """One of truth's verbs, used by itself: in `on-tick`, from outside, or by another substrate."""

    is_last = True
    is_sequential = False

    def __init__(self, context: Context, form: Form, scope: Scope) -> None:
        self._read(context, [form], dict(scope))

    def _read(self, context: Context, forms: list[Form], scope: Scope) -> None:
        self._forms, self._scope = forms, scope
        self._deed = Deed(context, " ".join(map(str, forms)), scope, [], forms, "a command")
        self._deed.does(forms)
        takes = any(form.head == "take" for form in forms)
        self._shortage = "there is too little" if takes else "another came first"
        if any(item.is_word(":name") for form in forms for item in form):
            self._shortage = "the name is taken" + ", or there is too little" * takes

    def absorb(self, later: Effect) -> bool:
        """Merge a later verb of truth into this, so that both read truth before either writes."""
        if isinstance(later, Command):
            self._read(self._deed.context, self._forms + later._forms, self._scope)
        return isinstance(later, Command)

    def _contended(self, batch: Batch) -> Round:
        deed = self._deed
        deed.plan.load(deed.table, batch, deed.given)
        round = Round(deed.context, [deed])
        round.contend()
        return round

    def refusals(self, batch: Batch) -> dict[int, str]:
        round = self._contended(batch)
        unmet = "it names an agent that is not alive"
        unmet += ", or overloads a newborn" * self._deed.may_overload
        reasons = dict.fromkeys(range(batch.rows), unmet)
        for row, outcome in self._deed.table.losers.values.tolist() if round.was_contested else ():
            reasons[row] = "there is no room" if outcome == FiringResult.FULL else self._shortage
        for row in self._deed.table.column(ORIGIN).tolist():
            del reasons[row]
        return reasons

    def apply(self, batch: Batch) -> None:
        self._contended(batch).commit()
