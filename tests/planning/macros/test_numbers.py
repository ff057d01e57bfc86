"""Habits in worlds with numbers."""

import random

import pytest

from tests.minds.kit import of, terms, world

SHOPS = """(things bread coin) (predicate fed (agent)) (attribute price (place) :start 1)
    (sense eyes :of (at price) :range 9)
    (action buy (?p - place) :pre ((at self ?p) (at bread ?p) {pre})
      :does ((take coin self (price ?p)) (put bread self 1)) {cost})
    (action work () :does ((put coin self 2)) :takes 3)
    (action eat () :does ((take bread self 1)) :add ((fed self)))
    (need hunger :goal (fed self) :start 0.5 :rises 0.01)
    (kind shopper :needs (hunger) :senses (eyes) :actions (go buy eat {actions}) {traits})"""


def shops(text, pre="", cost=":cost (+ 1 (price ?p))", actions="", traits=""):
    return world(SHOPS.format(pre=pre, cost=cost, actions=actions, traits=traits) + text)


@pytest.mark.parametrize("seed", range(12))
def test_a_habit_buys_where_the_walk_and_the_price_come_to_least(seed):
    rng = random.Random(seed)
    cells = [(x, y) for x in range(7) for y in range(5)]
    prices = {cell: rng.randint(0, 12) for cell in rng.sample(cells, 8)}
    stocks = "".join(
        f"(stock bread :at p-{x}-{y}) (on-tick 1 (set (price p-{x}-{y}) {price}))"
        for (x, y), price in prices.items()
    )
    starts = [rng.choice(cells) for _ in range(4)]
    moves = "".join(
        f"(on-tick {100 * at} (move ada p-{x}-{y}) (retract (fed ada)))"
        for at, (x, y) in enumerate(starts, 1)
    )
    test = shops(
        f"(grid 7 5) {stocks} {moves} (agent ada :kind shopper :holds (coin 900))",
        pre="(< (price ?p) 11)",
        traits=":pace 2",
    )
    plans = {plan["tick"]: plan for plan in of(test.step(410, events=True), "plan")}
    for at, (x, y) in enumerate(starts, 1):
        plan = plans[100 * at]
        shop = tuple(map(int, plan["steps"][-2].strip(")").split("-")[1:]))
        allowed = {cell: price for cell, price in prices.items() if price < 11}
        least = min(2 * (abs(u - x) + abs(v - y)) + p for (u, v), p in allowed.items())
        assert (plan["by"], 2 * (len(plan["steps"]) - 2) + allowed[shop]) == ("macro", least)


def test_a_plan_whose_length_depends_on_a_price_is_no_habit():
    test = shops(
        """(places shop) (stock bread :at shop) (agent ada :kind shopper :at shop)
        (fact (= (price shop) 8)) (on-tick 40 (set (price shop) 2))""",
        actions="work",
    )
    events = test.step(90, events=True)
    meal = ["(buy shop)", "(eat)"]
    assert terms(events, "done") == ["(work)"] * 4 + meal + ["(work)", *meal]
    assert not of(events, "learn")


def test_a_habit_gives_way_when_a_little_work_would_open_a_much_nearer_shop():
    test = shops(
        """(places home far) (path home far :length 20) (stock bread :at (home far))
        (agent ada :kind shopper :at home :holds (coin 3)) (on-tick 20 (set (price home) 3))""",
        cost="",
        actions="work",
    )
    events = test.step(70, events=True)
    assert of(events, "learn")
    assert terms(events, "done")[2:] == ["(work)", "(buy home)", "(eat)"]


def test_a_habit_gives_way_to_a_step_that_lowers_its_cost():
    test = shops(
        """(places shop) (stock bread :at shop) (on-tick 20 (set (price shop) 30))
        (action haggle (?p - place) :pre ((at self ?p)) :does ((set (price ?p) 1)))
        (agent ada :kind shopper :at shop :holds (coin 99))""",
        actions="haggle",
    )
    assert terms(test.step(70, events=True), "done")[2:] == ["(haggle shop)", "(buy shop)", "(eat)"]


def test_a_habit_picks_the_cheapest_thing_too():
    test = world(
        """(things rye oats) (places stall) (predicate fed (agent)) (stock rye :at stall)
        (stock oats :at stall) (attribute price (place thing) :start 5) (sense eyes :of (at price))
        (action dine (?t - thing ?p - place) :pre ((at self ?p) (at ?t ?p)) :add ((fed self))
          :cost (price ?p ?t))
        (need hunger :goal (fed self) :start 0.5 :rises 0.025)
        (kind k :needs (hunger) :senses (eyes) :actions (dine)) (agent ada :kind k :at stall)
        (on-tick 10 (set (price stall oats) 4)) (on-tick 30 (set (price stall rye) 3))"""
    )
    plans = of(test.step(50, events=True), "plan")[1:]
    assert [(each["by"], *each["steps"]) for each in plans] == [
        ("macro", "(dine oats stall)"),
        ("macro", "(dine rye stall)"),
    ]


def test_a_mind_that_could_not_afford_its_food_tries_again_when_it_is_paid():
    test = shops(
        """(places shop) (stock bread :at shop) (agent ada :kind shopper :at shop)
        (on-tick 9 (put coin ada 1))"""
    )
    assert terms(test.step(14, events=True), "done") == ["(buy shop)", "(eat)"]


def test_a_habit_of_two_sites_gives_way_when_its_first_leads_far_from_the_second():
    test = world(
        """(grid 21 1) (things wheat oven) (predicate fed (agent))
        (attribute vigour (agent) :start 9) (sense eyes :of (at) :range 20)
        (stock wheat :at (p-0-0 p-19-0)) (stock oven :at p-20-0)
        (action reap (?p - place) :pre ((at self ?p) (at wheat ?p))
          :does ((put wheat self 1) (add (vigour self) -1)))
        (action bake (?p - place) :pre ((at self ?p) (at oven ?p))
          :does ((take wheat self 1)) :add ((fed self)))
        (need hunger :goal (fed self) :start 0.5 :rises 0.02)
        (kind k :needs (hunger) :senses (eyes) :actions (go reap bake))
        (agent ada :kind k :at p-19-0) (on-tick 20 (move ada p-8-0))"""
    )
    events = test.step(60, events=True)
    assert of(events, "learn")
    assert [term for term in terms(events, "done") if "reap" in term] == ["(reap p-19-0)"] * 2
