import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickwork.core.errors import DamagedSave
from tickwork.core.limits import AMOUNT
from tickwork.domains import OUTSIDE, Access, Economy, Refused
from tickwork.domains.ledger import Outcome

LAB, PAYROLL, STAFF, SLUSH = 1, 2, 3, 4
FUNDING, WAGES = 0, 1
FINANCE = 9
CLERK = Access([LAB], {FINANCE})


def bank(**rules):
    bank = Economy(**rules)
    bank.open_accounts(4, balance=[250, 0, 0, 0])
    bank.add_flows(LAB, PAYROLL, 100, every=10, gate=FINANCE)
    bank.add_flows(PAYROLL, STAFF, 100, every=10, first=11)
    return bank


def test_a_payment_that_cannot_be_covered_bounces_whole_and_tries_again():
    economy = bank()
    economy.advance(35)
    assert economy.balances.tolist() == [-250, 50, 0, 200, 0]
    assert economy.journal()["outcome"].tolist() == [Outcome.PAID] * 4 + [Outcome.BOUNCED] * 2
    economy.pay(OUTSIDE, LAB, 50)
    economy.advance(41)
    assert economy.balance(STAFF) == 300


def test_an_economy_that_pays_in_part_pays_what_is_there():
    economy = bank(pays_in_part=True)
    economy.advance(31)
    assert economy.balance(STAFF) == 250
    assert economy.journal(1)[["amount", "due", "outcome"]].tolist() == [(50, 100, Outcome.SHORT)]


def test_inject_redirect_and_the_books_need_reach(refused):
    economy, stranger = bank(), Access([LAB])
    for call in (
        lambda bank: bank.inject(stranger, PAYROLL, SLUSH, 5),
        lambda bank: bank.redirect(stranger, WAGES, SLUSH),
        lambda bank: bank.read_books(stranger, STAFF),
    ):
        assert refused(economy, call, "shut by gate 9").gate == FINANCE
    economy.redirect(CLERK, WAGES, SLUSH)
    economy.inject(CLERK, LAB, SLUSH, 7)
    economy.advance(11)
    assert (economy.balance(SLUSH), economy.stolen) == (107, 107)
    assert economy.read_books(CLERK, PAYROLL).entries["target"].tolist() == [PAYROLL, SLUSH]


def test_the_outside_world_leads_nowhere():
    economy = bank()
    economy.add_flows([SLUSH, OUTSIDE], [OUTSIDE, LAB], 1)
    assert Access([SLUSH]).reach(economy.graph).tolist() == [SLUSH]


def test_a_thousand_payments_are_one_event_and_one_row_can_be_cancelled():
    economy = Economy(journal_length=8)
    people = economy.open_accounts(1000)
    payments = economy.add_flows(OUTSIDE, people, 2, every=5)
    economy.cancel(payments[7])
    economy.advance(10)
    assert len(economy.schedule) == 1
    assert economy.balances[1:].tolist() == [4] * 7 + [0] + [4] * 992
    assert economy.journal()["target"].tolist() == list(people[-8:])
    economy.cancel(payments)
    economy.advance(15)
    assert economy.schedule.next_tick() is None


def test_a_scheduled_payment_that_would_overflow_is_not_made():
    economy = Economy()
    full, debtor = economy.open_accounts(2, balance=[AMOUNT, 0], overdraft=AMOUNT)
    economy.add_flows(debtor, full, 1)
    economy.advance(1)
    assert economy.journal()["outcome"].tolist() == [Outcome.OVERFLOW]
    with pytest.raises(Refused, match="overflow"):
        economy.pay(debtor, full, 1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda bank: bank.pay(LAB, 5, 1), "unknown account 5"),
        (lambda bank: bank.pay(LAB, STAFF, -1), "an amount must be from 0"),
        (lambda bank: bank.pay(LAB, STAFF, 2**70), "an amount must be from 0"),
        (lambda bank: bank.pay(LAB, STAFF, 0.5), "whole number"),
        (lambda bank: bank.pay(LAB, STAFF, [200, 51]), "cannot cover 51"),
        (lambda bank: bank.open_accounts(20, balance=AMOUNT), "overflow"),
        (lambda bank: bank.add_flows(LAB, STAFF, 1, first=0), "the first tick"),
        (lambda bank: bank.add_flows(LAB, [STAFF] * 2, 1, gate=[1, 2, 3]), "one length"),
        (lambda bank: bank.inject(CLERK, LAB, SLUSH, -5), "an amount"),
        (lambda bank: bank.inject(CLERK, [LAB, STAFF], SLUSH, 5), "whole number"),
        (lambda bank: bank.redirect(CLERK, 2, SLUSH), "unknown payment 2"),
        (lambda bank: bank.advance(-1), "the tick"),
    ],
)
def test_bad_input_changes_nothing(refused, call, cause):
    refused(bank(), call, cause)


def test_a_save_whose_payment_leads_nowhere_is_refused():
    snapshot = bank().snapshot()
    snapshot["payments.cells"]["target"] = 99
    with pytest.raises(DamagedSave, match="payments"):
        Economy().restore(snapshot)


ACCOUNTS = st.integers(0, 3)
AMOUNTS = st.integers(0, 60) | st.sampled_from([AMOUNT, AMOUNT // 2])
VERBS = st.sampled_from(["flow", "pay", "inject", "redirect", "cancel", "advance", "advance"])


@given(
    st.booleans(), st.lists(st.tuples(VERBS, ACCOUNTS, ACCOUNTS, AMOUNTS, ACCOUNTS), min_size=20)
)
def test_balances_sum_to_zero_and_match_plain_bookkeeping(reopened, in_part, steps):
    economy, anyone = Economy(in_part), Access(range(4))
    overdrafts, balances, payments, due, now = [AMOUNT, 0, 20, AMOUNT], [-90, 30, 30, 30], [], {}, 0
    economy.open_accounts(3, 30, overdrafts[1:])

    def transfer(source, target, amount, in_part):
        funds = balances[source] + overdrafts[source]
        moved = amount if amount <= funds else funds * in_part
        if source == target or balances[target] + moved <= AMOUNT:
            balances[source] -= moved
            balances[target] += moved

    for verb, source, target, amount, every in steps:
        if verb == "flow":
            economy.add_flows(source, target, amount, every, now + 1)
        elif verb == "inject":
            economy.inject(anyone, source, target, amount, every)
        if verb in ("flow", "inject"):
            payments.append([source, target, amount, every])
            due.setdefault(now + 1, []).append(payments[-1])
        elif verb == "pay":
            with contextlib.suppress(Refused):
                economy.pay(source, target, amount)
            transfer(source, target, amount, in_part=False)
        elif verb == "redirect" and every < len(payments):
            economy.redirect(anyone, every, target)
            payments[every][1] = target
        elif verb == "cancel" and every < len(payments):
            economy.cancel(every)
            payments[every][2] = 0
        elif verb == "advance":
            for tick in range(now + 1, now + every + 1):
                for payment in due.pop(tick, []):
                    transfer(*payment[:3], in_part)
                    due.setdefault(tick + payment[3], []).append(payment)
            now += every
            economy.advance(now)
            economy = reopened(economy)
        assert economy.balances.tolist() == balances
        assert sum(economy.balances.tolist()) == 0
    assert np.all(economy.journal()["amount"] <= economy.journal()["due"])
