import collections
import math

import pytest

import tickwork as tw
from tickwork.core import limits
from tickwork.core.errors import LimitExceeded
from tickwork.world.compare import verify

TOWN = "(world w) (places home pond) (things fish coin) (kind cat) (predicate fed (agent))"


def run(forms, ticks=1, **options):
    world = tw.loads(forms if "(world" in forms else f"{TOWN} {forms}", **options)
    world.step(ticks)
    return world


def values(world, query):
    return [tuple(found.values()) for found in world.query(query)]


def test_laws_of_one_phase_read_truth_before_any_of_them_writes():
    swap = """(agent ada :kind cat :at home)
        (law out :if ((at ?a home)) :does ((move ?a pond)))
        (law back :if ((at ?a pond)) :does ((move ?a home)) :phase {})"""
    assert values(run(swap.format(1)), "(at ada ?p)") == [("pond",)]
    assert values(run(swap.format(2)), "(at ada ?p)") == [("home",)]


@pytest.mark.parametrize(
    ("timer", "ticks"),
    [(":every 4", [4, 8]), (":every 4 :from 2", [2, 6, 10]), (":from 9", [9, 10])],
)
def test_a_timer_rings_on_its_ticks(timer, ticks):
    world = run(f"(law drip {timer} :does ((put fish pond 1)))", 0)
    assert [event["tick"] for event in world.step(10, events=True)] == ticks


def test_a_tiny_chance_is_neither_zero_nor_its_neighbour():
    forms = """(agents 100000 :kind cat) (law luck :if ((is ?a cat)) :chance 0.00001 :does ())
        (metric fired (count-firings luck))"""
    assert abs(run(forms, 400).metrics()["fired"] - 400) < 4 * math.sqrt(400)


@pytest.mark.parametrize(
    "prize",
    [
        "(stock fish :at pond :amount 1) (law l :if ((is ?a cat)) :does ((take fish pond) {}))",
        "(fact (fed mouse)) (law l :if ((is ?a cat) (fed mouse)) :does ((retract (fed mouse)) {}))",
        "(law l :if ((is ?a cat)) :does ((remove mouse) {}))",
        "(law l :if ((is ?a cat) (at ?a ?p)) :once ?p :does ({}))",
    ],
)
def test_exactly_one_gets_the_last_of_something_and_each_about_half_the_time(prize):
    cast = """(agent ada :kind cat :at home) (agent bo :kind cat :at home) (kind m)
        (agent mouse :kind m)"""
    forms = cast + prize.format("(put coin ?a)")
    wins = collections.Counter(
        tuple(values(run(forms, seed=s), "(holds ?a coin)")) for s in range(60)
    )
    assert set(wins) == {(("ada",),), (("bo",),)}
    assert min(wins.values()) >= 18


def test_a_firing_that_loses_one_claim_leaves_the_others_for_someone_else():
    forms = """(stock fish :at pond :amount 1) (agents 30 :kind cat)
        (agent ada :kind cat :holds (coin 1))
        (law buy :if ((is ?a cat)) :does ((take coin ?a) (take fish pond) (put fish ?a)))"""
    assert values(run(forms), "(holds ?a ?t)") == [("ada", "fish")]


def test_a_full_load_can_still_be_crafted_into_something_smaller():
    forms = """(agent ada :kind cat :carries 3 :holds (coin 3))
        (law craft :if ((is ?a cat)) :does ((put fish ?a 2) (take coin ?a 2)))
        (law gift :if ((is ?a cat)) :does ((put fish ?a 1)))"""
    assert values(run(forms), "(holds ada ?t ?n)") == [("fish", 2), ("coin", 1)]


def test_trade_under_contention_conserves_every_thing():
    forms = """(agents 200 :kind cat :carries 9 :holds (coin (uniform 0 5) fish (uniform 0 4)))
        (law trade :if ((near ?a ?b 0)) :chance 0.05
          :does ((take coin ?a 2) (put coin ?b 2) (take fish ?b) (put fish ?a)))
        (metric coin (total coin)) (metric fish (total fish))
        (metric over (count ?a (is ?a cat) (> (+ (amount coin ?a) (amount fish ?a)) 9)))"""
    before, after = run(forms, 0), run(forms, 20)
    assert after.metrics() == before.metrics() and after.metrics()["over"] == 0
    assert after.query("(holds ?a coin ?n)") != before.query("(holds ?a coin ?n)")


def test_a_bystander_declared_last_changes_nobody_elses_story():
    forms = """(world w) (grid 6 6) (places far) (kind cat) (things fish) (predicate sick (agent))
        (stock fish :at (share 0.3) :amount 1 :regrows 1 :every 5)
        (agents 30 :kind cat :at p-0-0 :holds (fish (uniform 0 9)))
        (law roam :if ((is ?a cat)) :does ((wander ?a)))
        (law catch :if ((at ?a ?p)
        (at fish ?p)) :chance 0.5 :does ((take fish ?p) (put fish ?a)))"""
    alone, watched = (tw.loads(forms + more) for more in ("", "(agent zed :kind cat :at far)"))
    assert alone.step(30, events=range(30)) == watched.step(30, events=range(30))


def test_wanderers_leave_a_leaf_and_stay_in_a_sink_an_island_and_behind_a_gate():
    forms = """(world w) (places hub leaf sink isle cell) (things key) (kind cat)
        (path hub leaf) (path hub sink :one-way true) (path cell hub :if ((holds self key)))
        (agent a :kind cat :at leaf) (agent b :kind cat :at sink) (agent c :kind cat :at isle)
        (agent d :kind cat :at cell) (agent e :kind cat :at cell :holds (key 1))
        (law roam :if ((is ?a cat)) :does ((wander ?a)))"""
    places = dict(values(run(forms), "(at ?a ?p)"))
    assert places == {"a": "hub", "b": "sink", "c": "isle", "d": "cell", "e": "hub"}


@pytest.mark.parametrize(
    ("grid", "start", "ends"),
    [
        ("3 3", "p-1-1", "1-0 0-1 2-1 1-2"),
        ("3 3 :neighbours 8", "p-1-1", "0-0 1-0 2-0 0-1 2-1 0-2 1-2 2-2"),
        ("3 3 :neighbours 8", "p-0-0", "1-0 0-1 1-1"),
        ("4 2 :wrap true", "p-0-0", "1-0 3-0 0-1"),
    ],
)
def test_wanderers_go_to_each_neighbour_alike(grid, start, ends):
    forms = f"""(world w) (grid {grid}) (kind cat) (agents 4000 :kind cat :at {start})
        (law roam :if ((is ?a cat)) :does ((wander ?a)))"""
    crowds = collections.Counter(place for _, place in values(run(forms), "(at ?a ?p)"))
    assert set(crowds) == {f"p-{end}" for end in ends.split()}
    assert min(crowds.values()) > 0.85 * 4000 / len(crowds)


@pytest.mark.parametrize("effect", ["(wander ?a)", "(move ?a random)", "(spawn cat random)"])
@pytest.mark.parametrize("agents", [20, 197, 200])
def test_no_cell_ever_holds_more_than_its_capacity(effect, agents):
    world = tw.loads(f"""(world w) (grid 10 10 :capacity 2) (kind cat) (agents {agents} :kind cat)
        (law l :if ((is ?a cat)) :does ({effect}))""")
    before = world.query("(at ?a ?p)")
    for _ in range(5):
        world.step()
        assert not world.query("((is ?p place) (> (count ?a (at ?a ?p)) 2))")
    assert len(world.agents) == (200 if "spawn" in effect else agents)
    assert (world.query("(at ?a ?p)") == before) == (agents == 200)


def whereabouts(world):
    return {each["?p"]: each["?k"] for each in world.query("((is ?a ?k) (at ?a ?p))")}


@pytest.mark.parametrize(
    ("width", "effects", "after"),
    [
        (2, "(remove ?f) (spawn shark ?q)", ["shark", "shark"]),
        (2, "(remove ?f) (move ?s ?q)", [None, "shark"]),
        (2, "(move ?f ?p) (move ?s ?q)", ["fish", "shark"]),
        (3, "(wander ?f) (spawn shark ?q)", ["shark", "shark", "fish"]),
        (2, "(wander ?f) (move ?s ?q)", ["shark", "fish"]),
        (3, "(remove ?f) (spawn shark ?q) (spawn fish ?q)", ["shark", "fish", None]),
    ],
)
def test_a_firing_may_fill_the_room_that_it_frees(width, effects, after):
    world = tw.loads(f"""(world w) (grid {width} 1 :capacity 1) (kind shark) (kind fish)
        (agents 1 :kind shark :at p-0-0) (agents 1 :kind fish :at p-1-0)
        (law l :if ((is ?s shark) (is ?f fish) (at ?s ?p) (at ?f ?q)) :does ({effects}))""")
    world.step()
    assert [whereabouts(world).get(f"p-{x}-0") for x in range(width)] == after


@pytest.mark.parametrize("capacity", [1, 2])
@pytest.mark.parametrize("seed", range(5))
def test_room_that_is_freed_is_filled_once_at_most(capacity, seed):
    world = tw.loads(f"""(world w :seed {seed}) (grid 5 5 :capacity {capacity}) (kind cat)
        (agents {20 * capacity} :kind cat)
        (law breed :chance 0.3 :if ((is ?a cat) (at ?a ?p)) :does ((wander ?a) (spawn cat ?p)))
        (law renew :chance 0.3 :if ((is ?a cat) (at ?a ?p)) :does ((remove ?a) (spawn cat ?p)))
        (law usurp :chance 0.01 :if ((is ?a cat) (is ?b cat) (at ?b ?p))
          :does ((remove ?b) (move ?a ?p)))
        (law stray :chance 0.3 :if ((is ?a cat)) :does ((spawn cat random)))""")
    for _ in range(30):
        world.step()
        assert not world.query(f"((is ?p place) (> (count ?a (at ?a ?p)) {capacity}))")
        truth = world.stage.substrates["truth"]
        truth.validate(truth.snapshot())


def test_a_newborn_gets_its_kinds_outfit_and_what_its_parent_gives():
    forms = """(predicate bore (agent agent)) (kind kit :holds (fish 2 coin 7) :facts ((fed self)))
        (agent ada :kind cat :at pond :holds (coin 9))
        (law breed :if ((is ?a cat) (holds ?a coin ?n) (at ?a ?p))
          :does ((assert (bore ?a ?k)) (spawn kit ?p :as ?k :holds (coin (/ ?n 2)))))"""
    found = values(run(forms), "((bore ada ?k) (fed ?k) (at ?k pond) (holds ?k ?t ?n))")
    assert found == [("#1", "fish", 2), ("#1", "coin", 4)]


def test_rows_are_reused_and_ids_never_are():
    forms = """(agents 50 :kind cat) (metric born (count-events spawn))
        (metric died (count-events remove))
        (law turn :if ((is ?a cat)) :does ((remove ?a) (spawn cat home)))"""
    world = run(forms, 40)
    assert values(world, "(is ?a cat)") == [(f"#{id}",) for id in range(2000, 2050)]
    assert len(world.stage.substrates["truth"].state.population.ids) == 100
    assert world.metrics() == {"born": 2000, "died": 2000}


def test_an_exploding_population_stops_and_the_last_whole_tick_can_be_saved(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "POPULATION", 1000)
    forms = """(agent ada :kind cat)
        (law split :if ((is ?a cat)) :does ((put fish pond) (spawn cat home)))"""
    world = run(forms, 0)
    with pytest.raises(LimitExceeded, match="at tick 10 the population would reach 1,024"):
        world.step(50)
    world.rewind(world.tick)
    world.save(tmp_path / "last.tick")
    assert tw.load(tmp_path / "last.tick").digest() == run(forms, 9).digest()


def test_a_count_stops_at_its_limit_and_so_does_a_condition_on_all_pairs():
    with pytest.raises(LimitExceeded, match="at tick 3 a count went over"):
        run("(law l :does ((put fish pond 400000000)))", 5)
    with pytest.raises(LimitExceeded, match="solutions"):
        run("(agents 100000 :kind cat) (law l :if ((is ?a cat) (is ?b cat)) :does ())")


def test_a_stock_regrows_up_to_its_amount_and_an_endless_one_never_runs_out():
    world = run(
        """(stock fish :at pond :amount 5 :start 0 :regrows 2 :every 2) (stock coin :at home)
        (law spend :does ((take coin home 1000000000))) (metric fish (total fish))
        (metric coin (total coin)) (metric spent (count-firings spend))""",
        0,
    )
    series = world.series(8)
    assert series["fish"] == [0, 0, 2, 2, 4, 4, 5, 5, 5]
    assert (series["coin"][-1], series["spent"][-1]) == (0, 8)


def test_a_command_that_cannot_take_effect_says_why_and_changes_nothing():
    world = run("(agent ada :kind cat :carries 1) (agent bo :kind cat) (on-tick 1 (remove bo))")
    for command in ("(take fish pond 1)", "(put fish ada 2)", "(assert (fed bo))"):
        world.command(command)
    assert [event["reason"] for event in world.step(events=True)] == [
        "there is too little",
        "there is no room",
        "it names an agent that is not alive",
    ]
    assert not world.query("(or (holds ?a ?t) (fed ?a))")


def test_a_law_is_told_with_its_values_to_whoever_watches_its_first_agent():
    forms = """(agent ada :kind cat :at home) (agent bo :kind cat :at pond)
        (law starve :if ((at ?a ?p)) :does ((put fish ?p) (remove ?a)))"""
    does = ["(put fish pond)", "(remove bo)"]
    assert run(forms, 0).step(events=["bo"]) == [
        {"tick": 1, "agent": "bo", "event": "law", "term": "starve", "does": does},
        {"tick": 1, "agent": "bo", "event": "remove", "term": "cat"},
    ]


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("schelling", {"side": 20, "each": 160}),
        ("wolf-sheep", {"side": 20, "sheep": 60, "wolves": 20}),
        ("sir", {"side": 12, "people": 150}),
    ],
)
def test_threads_tracing_and_saves_change_no_digest(name, sizes):
    assert not any(difference for _, difference in verify(tw.load(name, sizes), 15))


@pytest.mark.parametrize(
    ("birth", "born"),
    [
        ("(spawn mule home :holds (coin 3))", 1),
        ("(spawn mule home :holds (coin 4))", 0),
        ("(spawn mule home :as ?c) (put fish ?c 1)", 1),
        ("(spawn mule home :as ?c) (put fish ?c 2)", 0),
        ("(spawn mule home :as ?c :holds (fish (tick)))", 1),
    ],
)
def test_a_newborn_gets_no_more_than_it_carries(birth, born):
    world = run(f"(kind mule :carries 3 :holds (coin 2)) (law foal :from 1 :does ({birth}))")
    assert len(world.agents) == born
    world.step()
    assert all(sum(agent.holds.values()) <= 3 for agent in world.agents)


def test_a_number_too_large_for_a_variable_is_an_error_and_not_a_failed_condition():
    world = run("")
    assert values(world, "(= ?n (* 5 1000000000))") == [(5 * 10**9,)]
    assert values(world, "(= ?n (+ 0.5 (* 5 1000000000)))") == [(5 * 10**9 + 0.5,)]
    with pytest.raises(LimitExceeded, match="too large"):
        world.query("(= ?n (* 5000000000 5000000000))")


@pytest.mark.parametrize(
    ("forms", "advice"),
    [
        ("(on-tick 0 (put fish pond))", r"write \(fact"),
        ("(account a) (law l :if ((> (balance a) 1)) :does ((put fish pond)))", "whole metric"),
        ("(account a) (law l :does ((pay outside a (* 2 3))))", r"put \(= \?n"),
    ],
)
def test_a_refusal_says_what_to_write(forms, advice):
    with pytest.raises(tw.BadInput, match=advice):
        run(forms)


@pytest.mark.parametrize("slip", ["plcae-4321", "place-4321x"])
def test_the_nearest_name_is_found_among_very_many(slip):
    with pytest.raises(tw.BadInput, match="did you mean 'place-4321'"):
        run(f"(places 5000) (stock fish :at {slip})")


def test_the_solutions_of_an_or_take_their_chances_apart():
    world = run(
        """(agent ada :kind cat :at home) (agent bo :kind cat :at pond)
        (law drip :if ((or (at ada ?p) (at bo ?p))) :chance 0.5 :does ((put fish ?p)))""",
        0,
    )
    firings = collections.Counter(len(world.step(events=True)) for _ in range(400))
    assert abs(firings[1] - 200) < 4 * math.sqrt(100)
