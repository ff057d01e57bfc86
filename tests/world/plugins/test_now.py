"""What a system can do with `now`, and what is refused."""

import functools

import numpy as np
import pytest

import tickwork as tw

WORLD = """(param wage 70000) (param tax-rate 0.25) (param lax true) (param town bree)
(places a) (things coin ore) (kind k :holds (coin 1)) (agents 40 :kind k)
(metric ore (total ore))"""


def built(*systems, more="", seed=1):
    return tw.Builder("w").add(WORLD + more).use(*systems).build(seed=seed)


def test_a_system_reads_parameters_and_pays_as_much_as_an_agent_can_hold():
    def pay(now):
        assert now.parameters == {"wage": 70000, "tax-rate": 0.25, "lax": True, "town": "bree"}
        wages = [now.parameters["wage"], 10**9 * now.parameters["lax"]]
        now.apply("(put ore ?a ?n)", now.bind(a=("agent", [0, 1]), n=("count", wages)))
        assert now.parameters["tax_rate"] == 0.25
        with pytest.raises(tw.BadInput, match="did you mean 'wage'"):
            now.parameters["wag"]

    agents = built(pay).run(1).agents
    assert (agents[0].holds["ore"], agents[1].holds["ore"]) == (70_000, 10**9)


def test_a_row_has_all_of_a_list_of_effects_or_none():
    def give(now):
        rows = now.bind(a=("agent", [0, 0, 1]), b=("agent", [2, 3, 2]), n=("count", [1, 1, 2]))
        assert now.apply("((take coin ?a ?n) (put coin ?b ?n))", rows, True).tolist() == [1, 0, 0]

    world = built(give).run(1)
    assert [world.agents[n].holds.get("coin", 0) for n in range(4)] == [0, 1, 2, 1]


def test_a_command_may_join_the_effects_of_two_substrates():
    world = built(more="(account bank :balance 5) (account shop)")
    for text in ("(take ore a)", "(take coin #0)"):
        world.command(f"((pay bank shop 5) {text} (put ore #1))")
    outcomes = [event["event"] for event in world.step(events=True) if "((" in str(event)]
    assert outcomes == ["refused", "effect"]
    assert world.agents[1].holds == {"coin": 1, "ore": 1}


def test_rows_that_want_the_same_thing_are_served_by_lot_and_not_by_id():
    winners = []

    def mine(now):
        now.apply("(put ore a 10)")
        miners = now.match("(is ?a k)")
        won = now.apply("((take ore a) (put ore ?a))", miners)
        assert won.sum() == 10
        winners.extend(miners[won]["?a"])

    world = built(mine).run(20)
    assert np.mean(winners) == pytest.approx(19.5, abs=2.5)
    assert [agent.holds.get("ore", 0) for agent in world.agents] == np.bincount(winners).tolist()


def test_a_now_that_is_kept_past_its_call_is_refused():
    kept = []
    world = built(kept.append).run(1)
    for use in (lambda now: now.apply("(put ore a 7)"), lambda now: now.components):
        with pytest.raises(tw.BadInput, match=r"use world\.command"):
            use(kept[0])
    assert world.metrics() == {"ore": 0}


def generator(now):
    yield


async def coroutine(now):
    pass


@pytest.mark.parametrize("system", [generator, coroutine, functools.partial(generator)])
def test_a_system_whose_body_would_never_run_is_refused(system):
    with pytest.raises(tw.BadInput, match="generator or async"):
        built(system)


def test_so_is_one_that_a_wrapper_hides():
    with pytest.raises(tw.BadInput, match="generator or async"):
        built(lambda now: generator(now)).step()


def test_a_system_that_is_defined_again_keeps_its_turn():
    builder, calls = tw.Builder("w").add(WORLD), []

    def first(now):
        calls.append("old")

    builder.use(first, lambda now: calls.append("second")).use(lambda now: calls.append("third"))

    def first(now):
        calls.append("new")

    builder.use(first).build().step()
    assert calls == ["new", "second", "third"]


def test_two_closures_of_one_function_do_not_replace_each_other():
    def paying(amount):
        def pay(now):
            now.apply(f"(put ore a {amount})")

        return pay

    with pytest.raises(tw.BadInput, match="two plugins are named 'pay'"):
        tw.Builder("w").add(WORLD).use(paying(1)).use(paying(2)).build()


def test_a_record_has_the_start_and_the_last_tick():
    world = built()
    assert world.series(7, every=3)["tick"] == [0, 3, 6, 7]
    assert world.record(5, every=3)["tick"].to_pylist() == [9, 12]


def test_a_system_reads_and_writes_values_exactly():
    def grow(now):
        rows = now.match("(is ?a k) (= ?m (mass ?a)) (= ?d (debt ?a))")[:2]
        assert (rows["?m"].tolist(), rows["?d"].tolist()) == ([0.1] * 2, [-(10**15)] * 2)
        assert len(now.match("(at ore ?p ?n) (= ?x (/ ?n 3))")["?x"]) == 0
        now.apply("((add (mass ?a) ?m) (add (debt ?a) ?d))", rows)
        own = now.bind(a=("agent", [2]), m=("real", [np.pi]), d=("integer", [2**62 + 1]))
        now.apply("((set (mass ?a) ?m) (set (debt ?a) ?d) (put ore ?a ?m))", own)

    more = (
        f"(attribute mass (agent) :real true :start 0.1) (attribute debt (agent) :start -{10**15})"
    )
    agents = built(grow, more=more).run(1).agents
    assert agents[1].values == {"mass": 0.2, "debt": -2 * 10**15}
    assert (agents[2].values, agents[2].holds["ore"]) == ({"mass": np.pi, "debt": 2**62 + 1}, 3)
