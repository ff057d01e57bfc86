"""Attributes and expressions, as the writer of a world meets them."""

import collections
import os
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tickwork as tw
from tickwork.core.errors import LimitExceeded, Mistakes

FOLK = "(world w :seed 4) (things coin) (kind k) (predicate cut (agent))\n"


def load(text, ticks=0, **options):
    world = tw.loads(text if text.startswith("(world") else FOLK + text, unattended=True, **options)
    world.step(ticks)
    return world


def column(world, number):
    return [row["?n"] for row in world.query(f"((is ?a agent) (= ?n {number}))")]


def test_a_fraction_in_a_variable_is_kept_and_an_amount_is_rounded_down():
    world = load(
        """(agents 200 :kind k :holds (coin (uniform 1 100)))
        (law tax :if ((holds ?a coin ?n) (= ?t (* 0.15 ?n))) :does ((take coin ?a ?t)))
        (metric taxed (count-firings tax))"""
    )
    before = column(world, "(amount coin ?a)")
    world.step(1)
    assert world.metrics()["taxed"] == 200
    assert column(world, "(amount coin ?a)") == [n - 15 * n // 100 for n in before]


def test_everyone_picks_one_partner_fairly_among_more_than_could_be_paired():
    give = "(law give :if ((is ?a k) (pick ?b (is ?b k) (!= ?a ?b))) :does ((put coin ?b)))"
    gifts = column(load(f"(agents 30000 :kind k) {give}", 1), "(amount coin ?a)")
    assert sum(gifts) == 30000
    assert gifts.count(0) / 30000 == pytest.approx(np.exp(-1), abs=0.01)
    pairs = collections.Counter()
    world = load("(agents 3 :kind k)")
    for _ in range(300):
        world.step(1)
        pairs.update(map(str, world.query("((is ?a k) (pick ?b (is ?b k) (!= ?a ?b)))")))
    assert len(pairs) == 6 and all(115 < count < 185 for count in pairs.values())


@pytest.mark.parametrize("chance", ["0.1", "(/ (count ?c (is ?c k)) 20000)"])
def test_a_chance_after_a_pick_is_drawn_once(chance):
    law = f"(law give :chance {chance} :if ((is ?a k) (pick ?b (is ?b k))) :does ((put coin ?b)))"
    assert 160 < sum(column(load(f"(agents 2000 :kind k) {law}", 1), "(amount coin ?a)")) < 240


def test_a_path_is_followed_only_in_its_direction():
    world = load("""(places a b c) (path a b :one-way true) (path b c :one-way true)""")
    assert world.query("(path ?p ?q)") == [{"?p": "a", "?q": "b"}, {"?p": "b", "?q": "c"}]
    assert world.query("(path ?p b)") == [{"?p": "a"}]


def test_walls_shut_paths_and_sight():
    world = load("""(grid 5 1 :blocked (wall ?p) :opaque (wall ?p)) (predicate wall (place))
        (agent ada :kind k :at p-0-0) (agent bo :kind k :at p-4-0)
        (on-tick 1 (assert (wall p-2-0)))""")
    assert world.query("(visible ada ?b 4)") == [{"?b": "bo"}]
    assert not world.query("(visible ada bo 3)")
    world.step(1)
    assert not world.query("(visible ada bo 4)")
    assert world.query("(path p-1-0 ?q)") == [{"?q": "p-0-0"}]


PEAKS = (
    "(count ?p (is ?p place) (not (and (near ?p ?r 1) (> (amount scent ?r) (amount scent ?p)))))"
)


@pytest.mark.parametrize("agents", ["", "(kind ant) (agents 2 :kind ant)"])
def test_a_guessed_sort_that_can_match_nothing_is_refused(agents):
    hill = f"(world w) (grid 3 1) (things scent) (stock scent :at p-1-0 :amount 5) {agents}"
    with pytest.raises(Mistakes, match=r"add \(is \?r place\)"):
        load(f"{hill} (metric peaks {PEAKS})")
    typed = PEAKS.replace("(near", "(is ?r place) (near")
    assert load(f"{hill} (metric peaks {typed})").metrics()["peaks"] == 1


def test_a_sort_passes_through_a_comparison():
    world = load("(grid 3 1) (stock coin :at p-0-0 :amount 1)")
    assert world.query("((at coin ?p) (near ?p ?q 1) (!= ?p ?q))") == [
        {"?p": "p-0-0", "?q": "p-1-0"}
    ]


def test_an_expression_may_stand_for_a_count_of_agents_a_side_or_a_metric():
    world = load(
        "(param d 0.3) (grid (sqrt 30) 2) (agents (* $d 100) :kind k) (metric t (tick))", 2
    )
    assert (len(world.agents), world.stage.vocabulary.grid) == (30, (5, 2))
    assert world.metrics()["t"] == 2


def test_an_option_may_be_arithmetic_that_comes_to_a_whole_number():
    law = "(param n 3) (attribute v ()) (metric v (v)) (law l :every {} :does ((add (v) 1)))"
    assert load(law.format("(* 2 $n)"), 12).metrics()["v"] == 2
    with pytest.raises(Mistakes, match="expected a number"):
        load(law.format("(/ $n 2)"))


def test_draws_have_their_distributions_and_only_a_whole_one_reaches_its_top():
    world = load(
        """(attribute die (agent) :start (uniform 1 6)) (attribute loss (agent))
        (attribute u (agent) :real true :start (uniform 1 6))
        (attribute z (agent) :real true :start (normal 10 2)) (agents 3000 :kind k)
        (law l :if ((is ?a k)) :does ((add (loss ?a) (- (uniform 1 3)))
          (put coin ?a (uniform 0 2))))""",
        1,
    )
    assert set(column(world, "(die ?a)")) == {1, 2, 3, 4, 5, 6}
    assert set(column(world, "(loss ?a)")) == {-1, -2, -3}
    assert set(column(world, "(amount coin ?a)")) == {0, 1, 2}
    u, z = column(world, "(u ?a)"), column(world, "(z ?a)")
    assert min(u) >= 1 and max(u) < 6 and statistics.fmean(u) == pytest.approx(3.5, abs=0.1)
    assert (statistics.fmean(z), statistics.stdev(z)) == pytest.approx((10, 2), abs=0.12)
    assert abs(statistics.correlation(u, column(world, "(die ?a)"))) < 0.06


def test_another_agent_or_law_shifts_nobodys_draws():
    walk = """(attribute v (agent) :real true :start (normal 0 1)) (agents 5 :kind k)
        (law walk :if ((is ?a k)) :does ((add (v ?a) (normal 0 1))))"""
    other = "(law other :if ((is ?a k) (< (uniform 0 1) 0.5)) :does ((put coin ?a)))"
    alone, among = load(walk, 5), load(f"{other} {walk} (agents 2 :kind k)", 5)
    assert column(alone, "(v ?a)") == column(among, "(v ?a)")[:5]


def test_a_drawn_start_of_a_pair_takes_no_room_and_stays_as_it_is():
    world = load("(attribute like (agent agent) :start (uniform 1 3)) (agents 20 :kind k)")
    before = world.query("(= ?n (like ?a ?b))")
    assert {row["?n"] for row in before} == {1, 2, 3}
    assert world.run(3).query("(= ?n (like ?a ?b))") == before


def test_a_sum_of_reals_does_not_depend_on_the_order_of_laws():
    terms = [1e16, 1.0, -1e16, 0.1, 3.3, 1e-3]
    laws = [f"(law l{at} :does ((add (pot) {term:f})))" for at, term in enumerate(terms)]
    pots = [
        load(f"(attribute pot () :real true) (metric m (pot)) {' '.join(order)}", 1).metrics()["m"]
        for order in (laws, laws[::-1], laws[1::2] + laws[::2])
    ]
    assert pots[0] == pots[1] == pots[2] == pytest.approx(4.401, abs=1e-4)


def test_an_aggregate_of_nothing_is_zero_even_if_its_number_could_have_no_value():
    world = load("(agent ada :kind k :facts ((cut self))) (agent bo :kind k)")
    found = world.query("((is ?a k) (= ?n (most ?b (mod (tick) 0) (cut ?b) (= ?a ?b))))")
    assert found == [{"?a": "bo", "?n": 0}]


def test_a_firing_that_loses_its_cell_does_nothing_else():
    world = load(
        """(attribute best ()) (attribute n (agent) :start (uniform 1 1000)) (agents 9 :kind k)
        (law l :if ((is ?a k)) :does ((set (best) (n ?a)) (put coin ?a)))""",
        1,
    )
    assert len(world.query("(holds ?a coin)")) == 1
    assert world.query("((holds ?a coin) (= (best) (n ?a)))")


def test_a_newborn_takes_its_kinds_values_and_then_its_parents():
    world = load(
        """(grid 9 1) (attribute size (agent) :start 1)
        (attribute hp (agent) :start (* 2 (size self)))
        (attribute home (agent) :start (x self)) (attribute gene (agent) :real true)
        (kind cub :values (size 4 gene 9)) (agent ma :kind k :at p-2-0 :values (gene 0.5))
        (law bear :if ((is ?a k)) :does ((spawn cub p-7-0 :as ?c
          :values (gene (* 3 (gene ?a)) size 5))
          (add (size ?c) 1) (set (gene ?a) 0)))""",
        1,
    )
    values = [column(world, f"({name} ?a)") for name in ("size", "hp", "home", "gene")]
    assert values == [[1, 6], [2, 10], [2, 7], [0, 1.5]]


@pytest.mark.parametrize(
    ("forms", "ticks", "cause"),
    [
        ("(attribute v () :start 3) (law grow :does ((set (v) (* (v) (v)))))", 5, "overflow"),
        ("(attribute v ()) (law grow :does ((add (v) 4000000000000000000)))", 2, "overflow"),
        ("(attribute v () :real true) (law grow :does ((set (v) (exp (v)))))", 4, "finite"),
        ("(attribute v () :start 2) (law grow :does ((add (v) (/ (- (v)) (v)))))", 2, "finite"),
    ],
)
def test_a_number_that_cannot_be_held_stops_the_run_at_a_whole_tick(forms, ticks, cause, tmp_path):
    world = load(forms)
    with pytest.raises(
        LimitExceeded, match=rf"tick {ticks + 1}, in the law 'grow' \(<text>:2\).*{cause}"
    ):
        world.run(20)
    world.rewind(world.tick)
    world.save(tmp_path / "last.tick")
    assert tw.load(tmp_path / "last.tick", unattended=True).digest() == load(forms, ticks).digest()


def scents(world):
    return np.array([row["?n"] for row in world.query("((is ?p place) (= ?n (scent ?p)))")])


@pytest.mark.parametrize("grid", ["7 6", "7 6 :neighbours 8", "8 5 :wrap true", "1 1", "2 7"])
@pytest.mark.parametrize("more", ["", "(places cave isle) (path cave p-0-0 :one-way true)"])
def test_a_place_gives_evenly_along_its_paths_and_then_decays(grid, more):
    world = load(f"""(grid {grid}) {more}
        (attribute scent (place) :real true :start (uniform 0 9) :diffuses 0.6 :decays 0.1)""")
    names = [row["?p"] for row in world.query("(is ?p place)")]
    expected, before = np.zeros(len(names)), scents(world)
    for at, name in enumerate(names):
        ends = [names.index(row["?q"]) for row in world.query(f"(path {name} ?q)")]
        expected[at] += before[at] * (0.4 if ends else 1)
        expected[ends] += before[at] * 0.6 / max(len(ends), 1)
    assert scents(world.run(1)) == pytest.approx(0.9 * expected, rel=1e-13)


def test_nothing_diffuses_through_a_wall():
    world = load(
        """(grid 5 1 :blocked (wall ?p)) (predicate wall (place)) (fact (wall p-2-0))
        (attribute scent (place) :real true :diffuses 0.5) (fact (= (scent p-0-0) 8))""",
        9,
    )
    assert scents(world).tolist() == [4, 4, 0, 0, 0]


def test_what_a_world_declares_wins_over_a_function_of_that_name():
    world = load(
        """(attribute sum (agent) :start 7) (predicate pick (agent)) (formula (sin ?x) (* 2 ?x))
        (agent ada :kind k) (fact (pick ada))"""
    )
    assert world.query("((pick ?a) (= ?n (sin (sum ?a))))") == [{"?a": "ada", "?n": 14}]


def test_a_formulas_own_variables_are_not_those_of_the_form_that_uses_it():
    world = load(
        """(formula (richer ?who) (count ?a (> (amount coin ?a) (amount coin ?who))))
        (agent ada :kind k :holds (coin 1)) (agent bo :kind k :holds (coin 2))"""
    )
    assert column(world, "(richer ?a)") == [1, 0]


@pytest.mark.parametrize(
    ("forms", "cause"),
    [
        ("(formula (f ?x) (g ?x)) (formula (g ?x) (f ?x)) (metric m (f 1))", "in terms of itself"),
        ("(formula (f ?x) (+ ?x (sqr 2)))", "did you mean 'sqrt'"),
        ("(formula (f ?x) (+ ?x ?x ?x)) (metric m " + "(f " * 12 + "1" + ")" * 13, "written out"),
        ("(law l :if ((is ?a k)) :does ((set (hp ?a) 1)))", "unknown attribute 'hp'"),
        ("(attribute hp (agent)) (law l :if ((hp ?a)) :does ())", "is a number"),
        ("(attribute hp (agent)) (law l :if ((cut ?a)) :does ((add (hp ?a) 0.5)))", ":real"),
        ("(attribute hp (agent)) (law l :if ((cut ?a) (> hp 1)) :does ())", "in brackets"),
        ("(attribute hp (agent) :start (hp self))", "depends on itself"),
        ("(attribute hp (agent) :diffuses 0.5)", "of one place"),
        ("(attribute hp (place) :decays 0.5)", ":real true"),
        ("(attribute d (agent agent) :start (tick))", "constant"),
        ("(metric m (+ 1 (cut ?a)))", "is a condition"),
        ("(metric m (curve (tick) 5 1 2 0))", "from the least"),
        ("(law l :if ((cut ?a) (> (x ?a) 1)) :does ())", "needs a grid"),
        ("(law l :if ((cut ?a) (> (age (cut ?a)) 1)) :does ())", "only minds"),
        ("(law l :if ((cut ?a)) :does ((put coin ?a (uniform 5 1))))", "from 5 up"),
        ("(agents (tick) :kind k)", "when the world is loaded"),
    ],
)
def test_a_mistake_in_a_number_names_its_cause(forms, cause):
    with pytest.raises(Mistakes, match=cause):
        load(forms)


HAMLET = Path(__file__).with_name("hamlet.world")


def test_threads_tracing_saves_and_the_interpreter_change_no_digest(tmp_path):
    world, traced = (tw.load(HAMLET, threads=threads, unattended=True) for threads in (1, 3))
    world.run(6).save(tmp_path / "half.tick")
    traced.step(12, events=True)
    reopened = tw.load(tmp_path / "half.tick", unattended=True).run(6)
    program = f"import tickwork; print(tickwork.load({str(HAMLET)!r}).run(12).digest())"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    interpreted = subprocess.check_output(
        [sys.executable, "-c", program], env=environment, text=True
    )
    assert world.run(6).digest() == traced.digest() == reopened.digest() == interpreted.strip()


def test_what_agents_hold_and_what_lies_about_at_the_start_may_be_worked_out():
    world = load("""(grid 5 1) (stock coin :at everywhere :amount (- 3 (distance ?place p-1-0)))
        (kind heir :holds (coin (normal 50 10))) (agents 500 :kind heir)
        (agent ada :kind k :holds (coin (* 2 3.5)))""")
    assert [row["?n"] for row in world.query("(at coin ?p ?n)")] == [2, 3, 2, 1]
    *heirs, ada = column(world, "(amount coin ?a)")
    assert ada == 7
    assert (statistics.fmean(heirs), statistics.stdev(heirs)) == pytest.approx((49.5, 10), abs=1.2)
    with pytest.raises(Mistakes, match="cannot read the world"):
        load("(grid 2 2) (agent ada :kind k :holds (coin (x self)))")
