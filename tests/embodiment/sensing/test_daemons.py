import random

import pytest

import tickwork as tw
from tests.minds.kit import believes, fishing, line, of, terms, trace, when, world


def test_beliefs_about_what_is_in_view_match_truth_on_every_tick():
    """The oracle is the definition: in range, through open gates, where the sense's `:if` holds."""
    rng, places = random.Random(5), [f"p-{x}-0" for x in range(5)]
    test = world(
        f"""{line(4)} (things wood) (predicate lit (place)) (predicate sick (agent))
        (predicate night ())
        (sense sight :of (at sick) :range 1 :agents true :if ((lit ?place)))
        (sense sky :of (night))
        (reaction plenty :on (at wood ?p 3) :do ((wander)))
        (kind k :senses (sight sky) :idle (wander) :pace 3)
        {" ".join(f"(agent a{n} :kind k :at random)" for n in range(4))}"""
    )
    for _ in range(120):
        place, other = rng.choice(places), f"a{rng.randrange(4)}"
        fact = rng.choice([f"(lit {place})", f"(sick {other})", "(night)"])
        test.command(f"({rng.choice(['assert', 'assert', 'retract'])} {fact})")
        test.command(f"({rng.choice(['put', 'take'])} wood {place} 1)")
        test.step(1)
        here = places.index(test.agents["a0"].place)
        facts = ["(night)"]
        for seen in places[max(here - 1, 0) : here + 2]:
            if test.query(f"(lit {seen})"):
                facts += [f"(at wood {seen})", f"(at wood {seen} 3)"]
                facts += [f"(at a{n} {seen})" for n in range(1, 4)]
                facts += [f"(sick a{n})" for n in range(4) if test.agents[n].place == seen]
        for fact in facts:
            assert believes(test, "a0", fact) == bool(test.query(fact)), (test.tick, fact)


def test_others_are_seen_only_by_a_sense_for_agents():
    test = world(
        """(places here) (sense plain :of (at)) (sense social :of (at) :agents true)
        (kind k :senses (plain)) (agent a :kind k :at here)
        (agent b :kind k :at here :senses (social))"""
    )
    test.step(1)
    assert (believes(test, "a", "(at b here)"), believes(test, "b", "(at a here)")) == (False, True)


def test_a_shut_gate_is_shut_to_senses():
    events = trace(
        """(places yard hall) (things wolf) (stock wolf :at hall) (predicate open ())
        (path yard hall :if ((open))) (sense sight :of (at) :range 1)
        (kind k :senses (sight)) (agent a :kind k :at yard) (on-tick 5 (assert (open)))""",
        8,
    )
    assert when(events, "percept", "(at wolf hall)") == [5]


def test_a_count_that_matters_to_nobody_is_not_perceived():
    events = trace(
        """(places pond) (things fish) (stock fish :at pond :amount 3) (sense sight :of (at))
        (kind k :senses (sight)) (agent a :kind k :at pond)
        (law drain :if ((at fish pond)) :from 3 :does ((take fish pond 1)))""",
        9,
    )
    seen = [(e["tick"], e["term"]) for e in of(events, "percept") if e["source"] == "sight"]
    assert seen == [(1, "(at fish pond)"), (5, "(not (at fish pond))")]


def test_a_filter_deceives_only_those_whom_it_is_for():
    test = fishing(
        """(places pond) (things rock) (stock rock :at pond)
        (filter hope :for (a) :on (at rock ?p) :if ((not (fed self))) :becomes ((at fish ?p)))
        (agent a :kind fisher :at pond) (agent b :kind fisher :at pond)"""
    )
    events = test.step(4, events=True)
    assert terms(events, "surprise", "a")[0] == "(has self fish)"
    assert not of(events, "act", "b")
    assert not believes(test, "a", "(at rock pond)")


def test_a_dropped_percept_leaves_the_thing_unseen():
    test = fishing(
        """(places pond) (stock fish :at pond) (filter veil :on (at fish ?p) :becomes ())
        (agent a :kind fisher :at pond)"""
    )
    assert terms(test.step(3, events=True), "no-plan") == ["(fed self)"]


@pytest.mark.parametrize(("range_", "hears"), [(1, True), (0, False)])
def test_distress_shows_above_its_threshold_and_carries_as_far_as_a_sense(range_, hears):
    test = fishing(
        f"""{line(1)} (sense ears :of (distressed) :range {range_}) (kind listener :senses (ears))
        (agent a :kind fisher :at p-0-0 :leaks-at 0.71) (agent b :kind listener :at p-1-0)
        (on-tick 20 (put fish p-0-0 1))"""
    )
    events = test.step(15, events=True)
    assert when(events, "leak") == [11]
    assert believes(test, "b", "(distressed a growl)") == hears
    test.step(7)
    assert not test.query("(distressed ?a ?s)")
    assert not believes(test, "b", "(distressed a growl)")


def test_of_two_who_take_the_last_fish_exactly_one_wins_and_each_about_half_the_time():
    wins = 0
    for seed in range(60):
        test = fishing(
            "(places pond) (stock fish :at pond :amount 1) (agents 2 :kind fisher :at pond)",
            seed=seed,
        )
        (winner,) = of(test.step(3, events=True), "done")
        wins += winner["agent"] == "#0"
    assert 18 <= wins <= 42


def test_a_bystander_far_away_changes_nobodys_story():
    def story(extra):
        test = fishing(
            f"""(grid 4 4) (places moon) (stock fish :at p-3-3 :amount 4)
            (agents 6 :kind fisher :at p-0-0) {extra}""",
            ":idle (wander)",
            ":budget unlimited",
        )
        return [e for e in test.step(80, events=True) if e["agent"] != "zed"]

    assert story("") == story("(agent zed :kind fisher :at moon)")


def test_the_born_get_minds_and_the_dead_give_theirs_back():
    test = fishing(
        """(places pond) (stock fish :at pond) (agents 3 :kind fisher :at pond)
        (law birth :every 2 :does ((spawn fisher pond)))
        (law death :if ((is ?a fisher) (fed ?a)) :does ((remove ?a)))
        (metric meals (count-acts eat))"""
    )
    test.step(200)
    assert test.metrics()["meals"] == 3 + 98
    assert len(test.stage.substrates["minds"].state.rows) < 10


def test_agents_without_minds_take_no_slot():
    test = fishing(
        "(places pond) (kind rock) (agents 500 :kind rock :at pond) (agent a :kind fisher :at pond)"
    )
    assert len(test.stage.substrates["minds"].state.rows) == 1


def test_a_village_of_nobody_runs():
    village = tw.load("village", people=0)
    village.step(5)
    assert (village.metrics()["hungry"], village.metrics()["meals"]) == (0.0, 0)
