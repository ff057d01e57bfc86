"""Money: accounts in whole units, and the payments that flow between them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.vector import Vector
from tickwork.core.errors import LimitExceeded
from tickwork.core.kernel import prepare
from tickwork.core.lots import draw_with, order_by_lot
from tickwork.core.state import require, require_within
from tickwork.domains.access import Access, Refusals, Refused
from tickwork.domains.batches import NOBODY, enrol, known, moment, one, runs, table
from tickwork.domains.ledger import (
    Account,
    Ledger,
    Outcome,
    Payment,
    pay_now,
    rehearse,
    run_payments,
)
from tickwork.flow import UNGATED, FlowGraph, Schedule
from tickwork.flow.columns import aligned, column, whole

OUTSIDE = 0
"""The account of the rest of the world. With it, all balances sum to zero."""

JOURNAL_LENGTH = 10_000
_PERIODS = 2 * limits.TICKS
"""More than any period, so that a first tick and a period make one key."""


Listener = Callable[[Any], None] | None
"""Is handed every new entry, even if more are made at once than the journal keeps."""


class Run(NamedTuple):
    """A stretch of the queue whose payments fall due together, and again `every` ticks later."""

    start: int
    stop: int
    every: int


class Books(NamedTuple):
    balance: int
    entries: Any


def _money(amounts: Any, what: str = "an amount") -> Any:
    return column(amounts, what, high=limits.AMOUNT + 1)


class Economy(Ledger):
    """A payment that its source cannot cover bounces whole, unless the economy `pays_in_part`.

    Nothing is owed afterwards, and a recurring payment tries again when it is next due.
    """

    graph: FlowGraph
    schedule: Schedule[Run]
    queue: Vector[np.int32]
    numba_type = Ledger.numba_type

    def __init__(self, pays_in_part: bool = False, journal_length: int = JOURNAL_LENGTH) -> None:
        length = whole(journal_length, "the length of the journal", 1)
        super().__init__(pays_in_part=bool(pays_in_part), journal_length=length)
        self.seed: int | None = None
        """With one, the payments of one `add_flows` that compete for money go in order of lot."""
        self.open_accounts(1, overdraft=limits.AMOUNT)

    @staticmethod
    def prepare() -> None:
        prepare(run_payments, rehearse, pay_now, draw_with)

    @property
    def balances(self) -> Any:
        return np.array(self.accounts.values["balance"])

    def balance(self, account: int) -> int:
        return int(self.accounts.cells["balance"][self._account(account)])

    def journal(self, latest: int | None = None) -> Any:
        """The entries that are kept, or the latest so many, oldest first."""
        kept = self.entries.count if latest is None else min(latest, self.entries.count)
        numbers = np.arange(self.entry_count - kept, self.entry_count)
        return np.asarray(self.entries.values).take(numbers % self.journal_length)

    def open_accounts(self, count: int, balance: Any = 0, overdraft: Any = 0) -> range:
        """Opening balances come from the outside world."""
        count = whole(count, "the count", high=limits.NODES)
        rows = table(Account, balance=_money(balance), overdraft=_money(overdraft, "an overdraft"))
        total = sum(rows["balance"].tolist()) * (count if len(rows) == 1 else 1)
        if total and self.balance(OUTSIDE) - total < -limits.AMOUNT:
            raise LimitExceeded(f"overflow: an economy holds {limits.AMOUNT:,} units at most")
        accounts = enrol(self.accounts, count, rows)
        self.accounts.cells["balance"][OUTSIDE] -= total
        self.graph.ensure_nodes(self.accounts.count)
        return accounts

    def add_flows(
        self,
        source: Any,
        target: Any,
        amount: Any,
        every: Any = 0,
        first: Any = None,
        gate: Any = None,
    ) -> range:
        """Schedule payments, and return their ids. Each argument is a value or a column.

        A payment is first made at `first`, by default one period from now, and only once if
        `every` is 0. Its edge leads on from the source to the target, for whoever passes the gate.
        """
        gates = column(UNGATED if gate is None else gate, "a gate key", UNGATED)
        rows = self._payments(source, target, amount)
        rows, periods, firsts, gates = aligned(rows, *self._timing(every, first), gates)
        inside = (rows["source"] != OUTSIDE) & (rows["target"] != OUTSIDE)
        self.graph.connect_all(rows["source"][inside], rows["target"][inside], gate=gates[inside])
        return self._schedule(rows, periods, firsts)

    def cancel(self, payment: Any) -> None:
        """Stop one payment, or a column of them. Their edges stay."""
        self.payments.cells["cancelled"][known(payment, "payment", self.payments.count)] = True

    def refusals(self, source: Any, target: Any, amount: Any) -> Mapping[int, Refused]:
        """The rows that could not be paid in full, if the others were paid in order."""
        return self._rehearse(self._payments(source, target, amount))

    def pay(self, source: Any, target: Any, amount: Any, listen: Listener = None) -> None:
        """Pay now and in order: every row in full, or none at all."""
        rows = self._payments(source, target, amount)
        for refusal in self._rehearse(rows).values():
            raise refusal
        for start, stop in self._stretches(len(rows), listen):
            pay_now(self, rows[start:stop])

    def require_access(self, access: Access, account: int) -> None:
        known(access.roots, "account", self.accounts.count)
        access.require(self.graph, self._account(account), "account")

    def read_books(self, access: Access, account: int) -> Books:
        self.require_access(access, account)
        journal = self.journal()
        its_own = (journal["source"] == account) | (journal["target"] == account)
        return Books(self.balance(account), journal[its_own])

    def inject(self, access: Access, source: int, target: int, amount: int, every: int = 0) -> int:
        """Add a payment that nobody ordered, due next tick, from an account within reach."""
        rows = self._payments(source, self._account(target), whole(amount, "an amount", high=2**63))
        timing = self._timing(whole(every, "a period"), self.now + 1)
        self.require_access(access, source)
        rows["payee"] = NOBODY
        return self._schedule(rows, *timing).start

    def source_of(self, payment: int) -> int:
        return int(self.payments.cells["source"][one(payment, "payment", self.payments.count)])

    def redirect(self, access: Access, payment: int, target: int) -> None:
        """From now on, send elsewhere a payment whose source is within reach."""
        target = self._account(target)
        self.require_access(access, self.source_of(payment))
        self.payments.cells["target"][payment] = target

    def advance(self, now: int, listen: Listener = None) -> None:
        """Make every payment that is due by `now`. Recurring ones reschedule themselves."""
        now = moment(now, self.now)
        while (tick := self.schedule.next_tick()) is not None and tick <= now:
            self.now = tick
            for run in self.schedule.due(tick):
                queue = self.queue.cells[run.start : run.stop]
                if self.seed is not None and self._may_compete(queue):
                    queue = queue[order_by_lot(self.seed, "flows", tick, [queue])]
                stretches = self._stretches(len(queue), listen)
                if sum(run_payments(self, queue, *each) for each in stretches) and run.every:
                    self.schedule.after(tick, run.every, run)
        self.now = now

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        super().restore(snapshot)
        accounts, payments = self.accounts.values, self.payments.values
        require(0 < len(accounts) == self.graph.node_count, "accounts")
        require_within(accounts["overdraft"], 0, limits.AMOUNT + 1, "overdrafts")
        balances = accounts["balance"]
        require((-accounts["overdraft"] <= balances) & (balances <= limits.AMOUNT), "balances")
        require(balances.sum() == 0, "balances")
        for rows in payments, self.entries.values:
            require_within([rows["source"], rows["target"]], 0, len(accounts), "payments")
            require_within(rows["payee"], NOBODY, len(accounts), "payments")
            require_within(rows["amount"], 0, limits.AMOUNT + 1, "amounts")
        require_within(self.queue.values, 0, len(payments), "payments")
        require(0 <= self.entry_count < 2**62 and self.journal_length > 0, "journal entries")
        require(self.entries.count == min(self.entry_count, self.journal_length), "journal entries")
        for tick, run in self.schedule:
            require(type(run) is Run and set(map(type, run)) == {int}, "payments")
            require(0 <= run.start < run.stop <= self.queue.count, "payments")
            require(tick > self.now >= 0 and 0 <= run.every <= limits.TICKS, "payments")

    def _stretches(self, count: int, listen: Listener) -> Iterator[tuple[int, int]]:
        """Payments to make in one go. A listener hears each stretch before the ring comes round."""
        if not listen:
            yield 0, count
            return
        for start in range(0, count, self.journal_length):
            earlier = self.entry_count
            yield start, min(start + self.journal_length, count)
            listen(self.journal(self.entry_count - earlier))

    def _may_compete(self, queue: Any) -> bool:
        """Each end of a `flows` form is one account, or a different one for each payment."""
        if len(queue) == 1:
            return False
        first, last = np.asarray(self.payments.cells)[queue[[0, -1]]]
        if first["source"] != last["source"]:
            return bool(first["target"] != last["target"])
        balance, overdraft, _ = np.asarray(self.accounts.cells)[first["source"]].item()
        return bool(balance + overdraft < int(first["amount"]) * len(queue))

    def _account(self, account: int) -> int:
        return one(account, "account", self.accounts.count)

    def _payments(self, source: Any, target: Any, amount: Any) -> Any:
        sources, targets = (known(end, "account", self.accounts.count) for end in (source, target))
        return table(Payment, source=sources, target=targets, payee=targets, amount=_money(amount))

    def _timing(self, every: Any, first: Any) -> tuple[Any, Any]:
        periods = column(every, "a period", high=limits.TICKS + 1)
        if first is None:
            return periods, self.now + np.maximum(periods, 1)
        return periods, column(first, "the first tick", self.now + 1, limits.TICKS + 2)

    def _schedule(self, rows: Any, periods: Any, firsts: Any) -> range:
        base = self.payments.count
        order, groups = runs(firsts * _PERIODS + periods)
        self.payments.extend(rows)
        self.queue.extend(base + order)
        for key, start, stop in groups:
            first, every = divmod(key, _PERIODS)
            self.schedule.at(first, Run(base + start, base + stop, every))
        return range(base, self.payments.count)

    def _rehearse(self, rows: Any) -> Mapping[int, Refused]:
        rehearse(self, rows)
        failed = np.flatnonzero(rows["outcome"] != Outcome.PAID)
        return Refusals(failed.tolist(), lambda row: _refusal(rows[row]))


def _refusal(payment: Any) -> Refused:
    if payment["outcome"] == Outcome.OVERFLOW:
        return Refused("{account} would overflow", account=int(payment["target"]))
    return Refused(f"{{account}} cannot cover {payment['amount']}", account=int(payment["source"]))
