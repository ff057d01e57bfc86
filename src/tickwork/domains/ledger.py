"""The books of an economy, and the kernels that move money in them."""

import numpy as np

from tickwork.core.containers.vector import Vector, push
from tickwork.core.jit.intrinsics import prefetch
from tickwork.core.kernel import Code, kernel
from tickwork.core.limits import AMOUNT
from tickwork.core.rows import I1, I4, I8, Array, Flag, Row
from tickwork.domains.batches import Clocked
from tickwork.flow.topology import AHEAD

UNSCHEDULED = -1


class Outcome(Code):
    PENDING = 0
    PAID = 1
    SHORT = 2
    """Paid in part."""
    BOUNCED = 3
    OVERFLOW = 4
    """Not paid, since the receiving account is full."""


class Account(Row):
    balance: I8
    overdraft: I8
    lost: I8
    """What injected and redirected payments have taken from it."""


class Payment(Row):
    amount: I8
    source: I4
    target: I4
    payee: I4
    """Whom it is meant for: the target until it is redirected, and nobody if it was injected."""
    outcome: I1
    """Of its latest run."""
    astray: Flag
    """Whether its latest run sent money to someone other than its payee."""
    cancelled: Flag


class LedgerEntry(Row):
    amount: I8
    """What moved."""
    due: I8
    tick: I4
    source: I4
    target: I4
    payee: I4
    payment: I4
    """The id of the scheduled payment, or UNSCHEDULED for one made on the spot."""
    outcome: I4


class Ledger(Clocked):
    accounts: Vector[Account]
    payments: Vector[Payment]
    entries: Vector[LedgerEntry]
    """A ring of the latest `journal_length` entries, of `entry_count` ever made."""
    entry_count: int
    journal_length: int
    pays_in_part: int
    shortfalls: int
    stolen: int


@kernel(inline=True)
def _transfer(ledger: Ledger, payment: Payment, in_part: bool) -> int:
    """The rule for a shortfall. Sets the outcome, and returns what moved."""
    source, target = ledger.accounts.cells[payment.source], ledger.accounts.cells[payment.target]
    moved, outcome = payment.amount, Outcome.PAID
    if moved > source.balance + source.overdraft:
        moved = source.balance + source.overdraft if in_part else 0
        outcome = Outcome.SHORT if moved else Outcome.BOUNCED
    if target.balance + moved > AMOUNT and payment.source != payment.target:
        moved, outcome = 0, Outcome.OVERFLOW
    source.balance -= moved
    target.balance += moved
    payment.outcome = outcome
    return moved


@kernel(inline=True)
def _book(ledger: Ledger, payment: Payment, index: int, moved: int) -> None:
    ledger.shortfalls += payment.outcome != Outcome.PAID
    payment.astray = moved > 0 and payment.target != payment.payee
    if payment.astray:
        source = ledger.accounts.cells[payment.source]
        source.lost = min(source.lost + moved, AMOUNT)
        ledger.stolen = min(ledger.stolen + moved, AMOUNT)
    if ledger.entries.count < ledger.journal_length:
        push(ledger.entries)
    entry = ledger.entries.cells[ledger.entry_count % ledger.journal_length]
    ledger.entry_count += 1
    entry.amount, entry.due, entry.outcome = moved, payment.amount, payment.outcome
    entry.source, entry.target, entry.payee = payment.source, payment.target, payment.payee
    entry.tick, entry.payment = ledger.now, index


@kernel
def run_payments(ledger: Ledger, queue: Array[np.int32], start: int, stop: int) -> int:
    """Make a stretch of the queued payments, and return how many of them are not cancelled."""
    payments, accounts, standing = ledger.payments.cells, ledger.accounts.cells, 0
    for position in range(start, stop):
        prefetch(payments, queue[min(position + 2 * AHEAD, stop - 1)])
        coming = payments[queue[min(position + AHEAD, stop - 1)]]
        prefetch(accounts, coming.source)
        prefetch(accounts, coming.target)
        payment = payments[queue[position]]
        if not payment.cancelled:
            moved = _transfer(ledger, payment, ledger.pays_in_part != 0)
            _book(ledger, payment, queue[position], moved)
            standing += 1
    return standing


@kernel
def rehearse(ledger: Ledger, payments: Array[Payment]) -> None:
    """Set the outcomes that paying in full and in order would have, and put the money back."""
    for index in range(len(payments)):
        _transfer(ledger, payments[index], False)
    for index in range(len(payments) - 1, -1, -1):
        payment = payments[index]
        if payment.outcome == Outcome.PAID:
            ledger.accounts.cells[payment.source].balance += payment.amount
            ledger.accounts.cells[payment.target].balance -= payment.amount


@kernel
def pay_now(ledger: Ledger, payments: Array[Payment]) -> None:
    for index in range(len(payments)):
        _book(ledger, payments[index], UNSCHEDULED, _transfer(ledger, payments[index], False))
