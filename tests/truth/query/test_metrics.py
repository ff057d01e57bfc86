import numpy as np
import pytest

import tickwork as tw
from tickwork.core import limits
from tickwork.core.errors import LimitExceeded

TOWN = """(places home pond) (things fish) (kind cat) (predicate fed (agent))
    (metric hungry (share (not (fed self)))) (metric fed (share (fed ?a)))
    (metric cats (count ?a (is ?a cat))) (metric mean (/ (total fish) (count ?a (is ?a cat))))"""


def test_metrics_keep_their_types_when_the_last_agent_dies():
    world = tw.loads(f"""(world w) {TOWN} (agents 3 :kind cat :holds (fish 2)) (agent a :kind cat)
        (fact (fed a)) (law end :if ((is ?a cat)) :does ((remove ?a)))""")
    assert repr(world.metrics()) == "{'hungry': 0.75, 'fed': 0.25, 'cats': 4, 'mean': 1.5}"
    world.step(2)
    nobody = "{'hungry': 0.0, 'fed': 0.0, 'cats': 0, 'mean': 0.0}"
    assert repr(world.metrics()) == nobody
    assert repr(tw.loads(f"(world w) {TOWN} (agents 0 :kind cat)").run(3).metrics()) == nobody


def test_until_stops_a_run_on_the_tick_that_it_first_holds():
    forms = (
        f"(world w :ticks 99 :until (>= (total fish) 7)) {TOWN} (law l :does ((put fish pond 2)))"
    )
    assert tw.loads(forms).run().tick == 4


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("(= (* 0.1 ?n) 3)", True),
        ("(= (+ 0.1 0.2) (/ ?n 100))", True),
        ("(> (* ?n 1e9 1e9 1e9) (- (* 30 1e9 1e9 1e9) 1))", True),
        ("(= (floor (/ (- ?n) 7)) -5)", True),
        ("(= (mod ?n 7) (min 2 9) )", True),
        ("(< (/ 1 (- ?n 30)) 5)", False),
        ("(>= (/ 1 (- ?n 30)) 5)", False),
        ("(and (= ?half (/ ?n 2)) (at fish pond ?half))", True),
        ("(= ?part (/ ?n 7)) (= (* 7 ?part) 30)", True),
        ("(= (tick) 0)", True),
    ],
)
def test_arithmetic_is_exact(condition, holds):
    world = tw.loads(f"(world w) {TOWN} (stock fish :at pond :amount 30)")
    assert bool(world.query(f"((at fish pond ?n) {condition})")) == holds


def test_a_world_without_minds_believes_nothing():
    world = tw.loads(f"(world w) {TOWN} (agent ada :kind cat)")
    assert world.query("((is ?a cat) (not (believes ?a (fed self))))") == [{"?a": "ada"}]


def test_a_small_world_is_viewed_mark_by_mark():
    world = tw.loads("""(world w) (grid 3 2) (places cave) (path cave p-2-1 :one-way true)
        (things fish bed) (stock fish :at p-1-1 :amount 4) (stock bed :at cave)
        (kind cat) (kind dog) (agent ada :kind dog :at p-2-0)""")
    view = world.stage.substrates["truth"].view()
    assert view["agents"].tolist() == [[0, 1, 2, 0]] and view["names"] == {0: "ada"}
    assert view["stocks"].tolist() == [[4, 0, 4], [6, 1, -1]]
    assert view["edges"].tolist() == [[6, 5, -1]]
    assert view["agent_map"][1].tolist() == [[0, 0, 1], [0, 0, 0]]
    assert view["stock_totals"].tolist() == [[0], [1]]


def test_a_large_world_is_viewed_as_a_bounded_map_that_leaves_nobody_out():
    view = tw.load("wolf-sheep", side=300, sheep=9000).stage.substrates["truth"].view()
    assert view["agents"] is None and view["stocks"] is None
    assert view["agent_map"].shape == (2, 100, 100)
    assert np.sum(view["agent_map"], axis=(1, 2)).tolist() == [9000, 500]


@pytest.mark.parametrize(
    "pairs",
    [
        "(is ?a cat) (is ?b cat) (at ?a ?p) (at ?b ?q) (= ?p ?q) (likes ?a ?b)",
        "(is ?b cat) (likes ?a ?b)",
        "(or (likes ?a ?b) (near ?a ?b 0))",
        "(is ?b cat) (> (count ?a (likes ?a ?b)) 0)",
        "(is ?b cat) (> (count ?a (is ?a cat) (near ?a ?b 9)) 0)",
    ],
)
def test_the_work_follows_the_matches_and_never_all_pairs(pairs, monkeypatch):
    world = tw.loads("""(world w) (grid 40 40) (kind cat) (agents 1000 :kind cat)
        (predicate likes (agent agent))
        (law meet :if ((near ?a ?b 0)) :does (assert (likes ?a ?b)))""")
    world.step()
    monkeypatch.setattr(limits, "BINDINGS", 5000)
    assert len(world.query(f"({pairs})")) > 400
    with pytest.raises(LimitExceeded):
        world.query("((is ?a cat) (is ?b cat))")


def test_no_command_or_query_compiles_after_load():
    world = tw.loads(f"(world w) (grid 3 3 :capacity 2) {TOWN} (agents 9 :kind cat :carries 3)")
    truth = world.stage.substrates["truth"]
    prepared = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tickwork.truth.substrate.prepare", lambda *each: prepared.extend(each))
        truth.prepare()
        truth.prepare_for_anything()
    for command in (
        "(spawn cat p-0-0)",
        "(wander #0)",
        "(move #1 random)",
        "(remove #2)",
        "(put fish #3)",
        "(take fish #3)",
    ):
        world.command(command)
    world.query(
        "((is ?p place) (near ?a ?p 1) (is ?a cat) (holds ?a ?t) (> (count ?b (near ?a ?b 1)) 0))"
    )
    assert set(truth.context.kernels) <= set(prepared)


def test_an_observer_finds_that_the_dead_hold_nothing():
    world = tw.loads(f"""(world w :until (= (amount fish a) 0)) {TOWN}
        (agent a :kind cat :holds (fish 2)) (agent b :kind cat :holds (fish 5))
        (metric both (+ (amount fish a) (amount fish b))) (on-tick 3 (remove a))""")
    assert world.series()["both"] == [7, 7, 7, 5]
    assert world.query("(is ?t thing) (= ?n (amount ?t a))") == [{"?t": "fish", "?n": 0}]
