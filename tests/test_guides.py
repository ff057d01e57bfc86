"""The guides tell the stories that they promise."""

import pytest

import tickwork as tw
from tests.test_docs import ROOT, blocks


def text_of(page, world=0):
    """A block without a `world` form adds to the one before it."""
    texts = []
    for block in blocks(ROOT / f"docs/{page}.md", "lisp"):
        texts.append(block if "(world " in block else texts.pop() + block)
    return texts[world]


def story(page, ticks, world=0, edit=("", "")):
    return tw.loads(text_of(page, world).replace(*edit)).step(ticks, events=True)


def of(events, agent, kind):
    return [e for e in events if (e["agent"], e["event"]) == (agent, kind)]


def deeds(events, agent):
    done = (e["term"] for e in of(events, agent, "done"))
    return [step for step in done if not step.startswith(("(go ", "(wander"))]


def test_the_first_minds_each_do_as_the_tour_says():
    events = story("needs", 14)
    for fisher in "ada", "eli", "gus":
        assert deeds(events, fisher) == ["(catch pier)", "(eat)"]
    assert deeds(events, "bo") == ["(drink well)"]
    assert deeds(events, "cy") == ["(catch pier)", "(eat)", "(drink well)"]
    assert deeds(events, "dee") == ["(mend lane)", "(mend pier)"]
    assert [(e["agent"], e["tick"]) for e in events if e["event"] == "stop"] == [("eli", 3)]
    assert [(e["agent"], e["culprit"]) for e in events if e["event"] == "blame"] == [("gus", "fay")]


def test_the_baker_bakes_and_the_bonfire_fails_three_times():
    events = story("actions", 20)
    assert deeds(events, "ada") == ["(fetch mill)", "(kindle)", "(bake)"]
    assert of(events, "ada", "done")[-1]["tick"] - of(events, "ada", "act")[-1]["tick"] == 4
    assert (deeds(events, "bo"), len(of(events, "bo", "failed"))) == ([], 3)


def test_the_farmers_choose_as_the_guide_says():
    events = story("choosing", 300)
    assert deeds(events, "ada")[:2] == deeds(events, "bo")[1::-1] == ["(sleep)", "(eat)"]
    (washed,) = (e["tick"] for e in of(events, "cy", "done") if e["term"] == "(wash)")
    assert 250 <= washed <= 265
    assert deeds(events, "dee")[:2] == ["(eat)", "(gather field)"]
    assert [e["tick"] for e in of(events, "dee", "plan")][1] == 20
    assert deeds(events, "eli") == ["(ring-the-bell)", "(shoo field)"]
    strict = story("choosing", 300, edit=("(kind hand", "(kind hand :defers never"))
    assert "(wash)" not in deeds(strict, "cy")


@pytest.mark.parametrize(
    ("tick", "who", "believed", "not_believed"),
    [
        (1, "ada", ["(at pie lane)"], ["(at pie square)", "(at eli home)"]),
        (20, "bo", ["(at pie square)"], []),
        (20, "cy", ["(at pie lane)"], ["(at pie square)"]),
        (1, "eli", ["(at dee square)", "(asleep dee)"], []),
        (1, "fay", ["(at pie square)"], ["(at pie lane)"]),
        (1, "gus", ["(at pie home)"], ["(at stone home)"]),
        (1, "hal", ["(at pie home)"], []),
    ],
)
def test_each_in_the_street_believes_as_the_guide_says(tick, who, believed, not_believed):
    mind = tw.loads(text_of("beliefs")).run(tick).agents[who]
    assert [term for term in believed + not_believed if mind.believes(term)] == believed


def test_the_guests_hear_ask_and_are_lied_to():
    events = story("talking", 12)
    assert deeds(events, "bo") == deeds(events, "cy")[-1:] == ["(eat pond)"]
    assert [e["culprit"] for e in of(events, "eli", "blame")] == ["dee"]
    assert of(events, "fay", "act") == []


def test_each_fisher_blames_something_else():
    blamed = {e["agent"]: e["culprit"] for e in story("blame", 6) if e["event"] == "blame"}
    assert blamed == {"ada": "fishy", "cy": "bo", "dee": "smell", "eli": None, "fay": "bo"}


def test_the_baby_learns_to_cry_for_milk_and_the_watcher_what_that_means():
    events = story("learning", 1000)
    lessons = [(e["agent"], e["term"]) for e in events if e.get("provenance") == "abduced"]
    assert sorted(lessons) == [("ada", "complain"), ("bo", "cry-means-hunger")]
    assert deeds(events, "ada")[-2:] == ["(complain)", "(drink)"]


def test_a_near_goal_takes_fast_thought_a_far_one_slow_and_then_both_are_habits():
    events = story("thinking", 70)
    means = [[e["by"] for e in of(events, who, "plan")] for who in ("ada", "bo", "cy")]
    assert means == [["goap", "macro"], ["fol", "macro"], []]


def test_the_joiner_needs_room_for_the_key_and_the_mason_brings_full_loads():
    assert deeds(story("planning", 40), "ada").count("(craft)") == 2
    assert deeds(story("planning", 40, edit=(":carries 5", ":carries 4")), "ada") == []
    steps = [step.split()[0] for step in deeds(story("planning", 60, world=1), "bo")]
    assert steps == ["(lift"] * 3 + ["(unload"] * 3 + ["(lift"] * 2 + ["(unload"] * 2 + ["(build"]


def test_the_guide_to_laws_vaccinates_six_for_each_shelf():
    world = tw.loads(text_of("models"))
    assert [world.run(5).metrics()["vaccinated"] for _ in range(3)] == [6, 12, 18]


def test_each_shopper_weighs_the_price_against_the_walk():
    events = story("values", 12)
    shops = [deeds(events, who)[0] for who in ("ada", "bo", "cy")]
    assert shops == ["(buy bazaar)", "(buy corner)", "(buy bazaar)"]
    assert [e["culprit"] for e in of(events, "cy", "blame")] == ["bo"]


def test_the_knight_plans_seven_blows_and_runs_home():
    events = story("values", 20, world=1)
    assert of(events, "kay", "plan")[0]["steps"].count("(strike grim)") == 7
    assert of(events, "kay", "done")[-1]["term"] == "(go p-0-0)"


def test_the_colonist_fetches_the_key_and_goes_round_the_new_wall():
    events = story("maps", 25)
    assert deeds(events, "bo") == ["(pick-up p-0-3)", "(fell p-6-0)"]
    assert [e["term"] for e in of(events, "bo", "surprise")] == ["(not (wall p-4-1))"]


def test_the_walker_drinks_above_the_tannery_unless_told_otherwise():
    assert deeds(story("logic", 8), "ada") == ["(drink spring)"]
    told = ("(agent ada", "(belief (ada) (not (foul ford))) (agent ada")
    assert deeds(story("logic", 8, edit=told), "ada") == ["(drink mill)"]


def test_the_foragers_multiply_and_then_level_off():
    counts = tw.loads(text_of("numbers")).series(400, every=100)["foragers"]
    assert min(counts[2:]) > 1.5 * counts[0] and max(counts[2:]) < 1.25 * min(counts[2:])
