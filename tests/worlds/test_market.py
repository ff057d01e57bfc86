from statistics import fmean

import pytest

import tickwork as tw
from tests.minds.kit import of


@pytest.fixture(scope="module")
def run():
    market = tw.load("market", people=500, side=8)
    market.step(200)
    sales, events = [], []
    for _ in range(400):
        prices = {row["?p"]: row["?n"] for row in market.query("(= ?n (price ?p bread))")}
        events += (latest := market.step(events=True))
        buys = (e for e in of(latest, "done") if e["term"].startswith("(buy "))
        sales += [(e["agent"], prices[e["term"][5:-1]]) for e in buys]
    return market, sales, events


def trait(market, name):
    table = market.agents.table()
    return {f"#{i}": x for i, x in zip(*(table[c].to_pylist() for c in ("id", name)), strict=True)}


def test_thrifty_shoppers_pay_less(run):
    market, sales, _ = run
    thrift = trait(market, "thrift")
    careless, thrifty = (
        fmean(price for who, price in sales if low <= thrift[who] < high)
        for low, high in [(0, 2), (4, 7)]
    )
    assert thrifty < careless - 0.15
    assert market.metrics()["hungry"] < 0.35


def test_fearful_shoppers_keep_out_of_danger_on_their_errands(run):
    market, _, events = run
    fear, risky = trait(market, "fear"), {row["?p"] for row in market.query("(at thug ?p)")}
    hops = [(e["agent"], e["term"][4:-1]) for e in of(events, "done") if e["term"][:4] == "(go "]
    timid, bold = (
        fmean(place in risky for who, place in hops if low <= fear[who] < high)
        for low, high in [(3, 5), (0, 0.3)]
    )
    assert timid < 0.8 * bold


def test_prices_follow_the_shelves(run):
    repriced = run[0].fork()
    repriced.step(1)
    rows = repriced.query("(at bread ?p ?left) (= ?price (price ?p bread))")
    prices = [row["?price"] for row in sorted(rows, key=lambda row: -row["?left"])]
    assert prices == sorted(prices)
    assert prices[0] < prices[-1]


def test_the_last_loaves_go_only_to_regulars():
    market, served = tw.load("market", people=700, side=8), []
    market.step(300)
    for _ in range(200):
        rationed = {row["?p"] for row in market.query("(rationed ?p)")}
        for sale in of(market.step(events=True), "done"):
            if sale["term"].startswith("(buy ") and (shop := sale["term"][5:-1]) in rationed:
                served += market.query(f"(= ?n (custom {sale['agent']} {shop}))")
    assert served
    assert min(row["?n"] for row in served) > 2


def test_word_of_a_bargain_spreads_beyond_those_who_saw_it():
    def known(gossip):
        market = tw.load("market", people=400, side=8, gossip=gossip)
        market.step(60)
        return sum("(= (price" in term for agent in market.agents for term in agent.beliefs)

    assert known("(bargain)") > 1.3 * known("()")


def test_the_run_is_the_same_on_two_threads_and_after_a_save(tmp_path):
    alone, shared = (tw.load("market", people=9000, side=33, threads=n) for n in (1, 2))
    alone.step(60)
    shared.step(45)
    shared.save(tmp_path / "market.tick")
    reopened = tw.load(tmp_path / "market.tick")
    reopened.step(15)
    assert reopened.digest() == alone.digest()
