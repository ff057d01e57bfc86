"""How an economy goes over to a new model. See `merging` for `before`, `saved` and `after`."""

from typing import Any

import numpy as np

from tickwork.core.migration.literals import GONE
from tickwork.core.migration.merge import merged_values
from tickwork.core.migration.migration import Migration
from tickwork.domains.batches import NOBODY
from tickwork.domains.economy import OUTSIDE, Economy, Run
from tickwork.domains.ledger import UNSCHEDULED, LedgerEntry

_ENDS = "source", "target", "payee"


def merge_economy(before: Economy, saved: Economy, after: Economy, migration: Migration) -> None:
    """Money that is added comes from outside, and money that is dropped goes there."""
    accounts = _merge_accounts(saved, after, migration)
    payments = _merge_payments(before, saved, after, accounts, migration)
    reschedule(before, saved, after, payments)
    for account, auditor in zip(*saved.graph.subscriptions(), strict=True):
        if accounts[account] != GONE:
            after.graph.subscribe(accounts[account], auditor)
    journal = saved.journal(after.journal_length)
    for end in _ENDS:
        found = np.maximum(accounts[journal[end]], OUTSIDE)
        journal[end] = np.where(journal[end] == NOBODY, NOBODY, found)
    journal["payment"] = np.append(payments, UNSCHEDULED)[journal["payment"]]
    ring = np.zeros(min(saved.entry_count, after.journal_length), LedgerEntry)
    ring[np.arange(saved.entry_count - len(journal), saved.entry_count) % after.journal_length] = (
        journal
    )
    after.entries.extend(ring)
    after.entry_count, after.shortfalls, after.stolen = (
        saved.entry_count,
        saved.shortfalls,
        saved.stolen,
    )


def _merge_accounts(saved: Economy, after: Economy, migration: Migration) -> Any:
    """Returns the new number of each old account. Agents' own follow the named ones."""
    named, old, new = (
        migration.numbers("account"),
        np.asarray(saved.accounts.values),
        np.asarray(after.accounts.values),
    )
    personal = migration.new.size("account") + np.arange(len(old) - len(named))
    numbers = np.append(named, np.where(personal < len(new), personal, GONE))
    is_lost = (numbers == GONE) & (old["balance"] != 0)
    migration.translate("account", np.flatnonzero(is_lost[: len(named)]), "balance")
    migration.lose("form", "accounts", "balance", int(is_lost[len(named) :].sum()))
    for field in "balance", "lost":
        new[field][numbers[numbers != GONE]] = old[field][numbers != GONE]
    new["balance"][OUTSIDE] -= new["balance"].sum()
    # A debt stays, even where the new model would not have allowed it.
    new["overdraft"] = np.maximum(new["overdraft"], -new["balance"])
    return numbers


def _merge_payments(
    before: Economy, saved: Economy, after: Economy, accounts: Any, migration: Migration
) -> Any:
    """Returns the new number of each old payment.

    They are the named flows, then those of `flows` forms, and then those that were injected.
    """
    first, rows = (_with_new_ends(each, accounts) for each in (before, saved))
    declared, named = np.asarray(after.payments.values), migration.numbers("flow")
    numbers, base = np.full(len(rows), GONE), migration.new.size("flow")
    numbers[: len(named)] = named
    unnamed = {key: base + at for at, key in enumerate(_keys(declared[base:]))}
    numbers[len(named) : len(first)] = [
        unnamed.get(key, GONE) for key in _keys(first[len(named) :])
    ]
    old = np.flatnonzero(numbers != GONE)
    new, has_lost_its_target = numbers[old], rows["target"][old] == GONE
    for field in declared.dtype.names or ():
        kept = np.where(
            has_lost_its_target & (field == "target"), declared[field][new], rows[field][old]
        )
        declared[field][new] = merged_values(first[field][old], kept, declared[field][new])
    is_injected = np.arange(len(rows)) >= len(first)
    is_stranded = (rows["source"] == GONE) | (rows["target"] == GONE)
    migration.abandon("payment", (is_injected & is_stranded & ~rows["cancelled"]).sum())
    injected = np.flatnonzero(is_injected & ~is_stranded)
    numbers[injected] = len(declared) + np.arange(len(injected))
    after.payments.extend(rows[injected])
    return numbers


def _with_new_ends(economy: Economy, accounts: Any) -> Any:
    rows = np.array(economy.payments.values)
    for end in _ENDS:
        rows[end] = np.append(accounts, NOBODY)[rows[end]]
    return rows


def _keys(payments: Any) -> list[tuple[int, int, int]]:
    """A flow with no name goes by its ends, and by how many before it have the same."""
    seen, keys = dict[tuple[int, int], int](), []
    for ends in zip(payments["source"].tolist(), payments["target"].tolist(), strict=True):
        seen[ends] = seen.get(ends, 0) + 1
        keys.append((*ends, seen[ends]))
    return keys


def reschedule(before: Economy, saved: Economy, after: Economy, payments: Any) -> None:
    """A flow keeps its next tick and its turn in it, unless the file has changed its timing."""
    count, declared = after.payments.count, after.queue.count
    first, due = (_timings(each, payments, count) for each in (before, saved))
    waiting = []
    for position, (tick, run) in enumerate(after.schedule):
        own = after.queue.values[run.start : run.stop]
        kept = own[(first[own, :2] == (tick, run.every)).all(axis=1) & (due[own, 0] > 0)]
        if len(kept):
            waiting.append((due[kept[0], 0], due[kept[0], 2], run))
        elif tick > after.now or run.every:
            late = max(after.now + 1 - tick, 0)
            waiting.append(
                (after.now + 1 + -late % run.every if late else tick, len(payments) + position, run)
            )
    for payment in range(declared, count):
        if due[payment, 0]:
            after.queue.extend([payment])
            run = Run(after.queue.count - 1, after.queue.count, int(due[payment, 1]))
            waiting.append((due[payment, 0], due[payment, 2], run))
    after.schedule.retain(lambda _: False)
    for tick, _, run in sorted(waiting):
        after.schedule.at(int(tick), run)


def _timings(economy: Economy, numbers: Any, count: int) -> Any:
    """By new number: a payment's next tick or 0, its period, and its run's place in the order."""
    timings = np.zeros((count + 1, 3), np.int64)
    for position, (tick, run) in enumerate(economy.schedule):
        timings[numbers[economy.queue.values[run.start : run.stop]]] = tick, run.every, position
    return timings[:count]
