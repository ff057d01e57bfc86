"""Perceiving, remembering, telling and doubting values."""

import pytest

from tests.minds.kit import line, of, terms, when, world

SHOPS = """
(places home lane shop) (path home lane) (path lane shop) (things bread)
(attribute price (place thing) :start 1) (fact (= (price shop bread) 9))
(sense eyes :of (price))
"""


def values(test, agent):
    listed = test.agents[agent].beliefs.items()
    return {term: each for term, each in listed if term.startswith("(= ")}


def test_a_value_is_fresh_in_view_and_goes_stale_out_of_it():
    test = world(
        f"""{SHOPS} (kind k :senses (eyes)) (agent a :kind k :at shop)
        (on-tick 3 (set (price shop bread) 7)) (on-tick 5 (do a (go lane)))
        (on-tick 8 (set (price shop bread) 2)) (on-tick 12 (do a (go shop)))"""
    )
    events = test.step(10, events=True)
    (belief,) = values(test, "a").items()
    assert (belief[0], belief[1]["tick"], belief[1]["in_view"]) == (
        "(= (price shop bread) 7)",
        5,
        False,
    )
    asked = [test.agents["a"].believes(f"(= (price shop bread) {n})") for n in (7, 2)]
    assert asked == [True, False]
    events += test.step(5, events=True)
    seen = [(e["tick"], e["term"]) for e in of(events, "percept") if e["source"] == "eyes"]
    assert seen == [(t, f"(= (price shop bread) {n})") for t, n in [(1, 9), (3, 7), (13, 2)]]


def test_the_body_reports_only_what_the_forms_read_and_others_need_a_sense_of_agents():
    test = world(
        """(attribute hp (agent) :start 10) (attribute luck (agent) :real true :start 0.5)
        (predicate safe (agent)) (sense eyes :of (luck) :agents true)
        (need heal :if ((< (hp self) 5)) :goal (safe self))
        (kind k :needs (heal) :senses (eyes)) (agent a :kind k)
        (agent b :kind k :values (luck 0.25))
        (on-tick 4 (add (hp a) -6))"""
    )
    assert when(test.step(6, events=True), "goal") == [4]
    assert set(values(test, "a")) == {"(= (hp self) 4)", "(= (luck b) 0.25)"}


def test_a_view_corrects_a_belief_about_a_cell_that_was_never_written():
    test = world(
        f"""{SHOPS} (kind k :senses (eyes)) (agent a :kind k :at home)
        (belief (a) (= (price lane bread) 4)) (on-tick 3 (do a (go lane)))"""
    )
    assert set(values(test, "a")) == {"(= (price lane bread) 4)"}
    test.step(5)
    assert set(values(test, "a")) == {"(= (price lane bread) 1)"}


def test_a_drawn_start_is_perceived_as_it_is():
    test = world(
        """(things bread ale) (places inn) (attribute price (place thing) :start (uniform 1 99))
        (attribute liking (agent agent) :start (uniform 1 99)) (predicate calm (agent))
        (sense eyes :of (price liking) :agents true)
        (need sulk :if ((> (liking self ?b) 100)) :goal (calm self))
        (kind k :senses (eyes) :needs (sulk)) (agent a :kind k) (agent b :kind k)"""
    )
    test.step(1)
    cells = ["(price inn bread)", "(price inn ale)", "(liking a b)", "(liking b a)"]
    true = {f"(= {c} {test.query(f'(= ?n {c})')[0]['?n']})" for c in cells}
    assert {term.replace("self", "a") for term in values(test, "a")} == true


@pytest.mark.parametrize(
    ("teller", "step", "heard"),
    [
        ("", "(do b (tell a (price shop bread)))", (3, 0)),
        ("", "(do b (tell a (price ?p bread)))", (3, 0)),
        ("", "(do b (tell a (price lane bread)))", None),
        ("", "(do a (ask b (price ?p ?t)))", (3, 0)),
        (":answers lies", "(do a (ask b (price shop bread)))", (6, 4)),
        (":answers never", "(do a (ask b (price shop bread)))", None),
    ],
)
def test_a_value_is_told_with_the_tick_of_its_observation(teller, step, heard):
    test = world(
        f"""{SHOPS} (kind k :senses (eyes)) (agent a :kind k :at home)
        (agent b :kind k :at home {teller}) (belief (b) (= (price shop bread) 3))
        (on-tick 3 {step})"""
    )
    test.step(6)
    found = [(term, each["source"], each["tick"]) for term, each in values(test, "a").items()]
    assert found == ([(f"(= (price shop bread) {heard[0]})", "b", heard[1])] if heard else [])


def test_a_tout_states_a_number_that_it_does_not_believe_but_nothing_said_beats_the_eyes():
    test = world(
        f"""{SHOPS} (fact (= (price home bread) 8)) (kind k :senses (eyes))
        (kind tout :senses (eyes) :idle ((tell everyone (= (price ?p bread)
        (/ (price ?p bread) 2)))))
        (agent a :kind k :at home) (agent b :kind tout :at home)
        (belief (b) (= (price shop bread) 9))"""
    )
    said = set(terms(test.step(12, events=True), "say"))
    assert said == {"(= (price shop bread) 4)", "(= (price home bread) 4)"}
    assert set(values(test, "a")) == {"(= (price shop bread) 4)", "(= (price home bread) 8)"}
    assert set(values(test, "b")) == {"(= (price shop bread) 9)", "(= (price home bread) 8)"}


def test_a_reaction_fires_on_a_value_or_on_a_test_of_one():
    events = world(
        """(attribute hp (agent) :start 10) (action wince ()) (action yell ())
        (reaction hurt :on (hp self) :do ((wince)))
        (reaction dying :on (< (hp self) 5) :do ((yell)) :priority 2)
        (kind k :reactions (hurt dying)) (agent a :kind k)
        (on-tick 3 (add (hp a) -3)) (on-tick 9 (add (hp a) -3))"""
    ).step(9, events=True)
    assert [(e["tick"], e["term"]) for e in of(events, "react")] == [(3, "hurt"), (9, "dying")]


def test_age_is_the_time_since_a_fact_or_a_value_was_last_observed():
    events = world(
        f"""{line(1)} (attribute heat (place)) (predicate lit (place)) (predicate calm (agent))
        (fact (lit p-0-0)) (sense eyes :of (heat lit))
        (need fret :if ((> (age (lit p-0-0)) 5)) :goal (calm self))
        (need brood :if ((> (age (heat p-0-0)) 9)) :goal (calm self))
        (kind k :senses (eyes) :needs (fret brood) :retry 99) (agent a :kind k :at p-0-0)
        (on-tick 10 (do a (go p-1-0)))"""
    ).step(30, events=True)
    assert [(e["tick"], e["need"]) for e in of(events, "goal")] == [(16, "fret"), (20, "brood")]


def test_a_forgotten_value_gives_way_to_common_knowledge_and_then_to_the_start():
    def opens(known):
        return when(
            world(
                f"""(places home shop) (path home shop) (attribute price (place) :start 1)
                (fact (= (price shop) 5) :known {known}) (on-tick 2 (set (price shop) 9))
                (predicate calm (agent)) (sense eyes :of (price) :memory 4)
                (need gloat :if ((= (price shop) {5 if known == "true" else 1})) :goal (calm self))
                (kind k :senses (eyes) :needs (gloat)) (agent a :kind k :at shop)
                (on-tick 5 (do a (go home)))"""
            ).step(20, events=True),
            "goal",
        )

    assert (opens("true"), opens("false")) == ([1, 10], [10])


def test_a_drive_follows_its_curve_and_a_weight_and_a_rate_follow_beliefs():
    test = world(
        """(attribute hp (agent) :start 100) (predicate safe (agent)) (predicate fed (agent))
        (need flee :drive (curve (hp self) 0 1 50 0) :wakes 0.3 :goal (safe self))
        (need hunger :goal (fed self) :rises (if (< (hp self) 50) 0.05 0.01) :wakes 0.6)
        (kind k :needs (flee hunger) :weights (flee (/ 100 (hp self)))) (agent a :kind k)
        (on-tick 11 (set (hp a) 40)) (on-tick 15 (set (hp a) 10))"""
    )
    events = test.step(25, events=True)
    assert [(e["tick"], e["need"]) for e in of(events, "goal")] == [(15, "flee"), (21, "hunger")]
    flee = test.agents["a"].needs["flee"]
    assert (flee["drive"], flee["weight"]) == (0.8, 10)


def test_a_count_is_believed_however_high_it_goes():
    test = world(
        """(things coin) (places vault) (stock coin :at vault :amount 700000)
        (predicate calm (agent))
        (sense eyes :of (at))
        (need envy :if ((> (amount coin vault) (* 2 (amount coin self)))) :goal (calm self))
        (kind k :senses (eyes) :needs (envy)) (agent a :kind k :holds (coin 400000))
        (on-tick 5 (take coin a 50000)) (on-tick 8 (put coin vault 1))"""
    )
    assert when(test.step(10, events=True), "goal") == [8]
    assert {"(holds self coin 350000)", "(at coin vault 700001)"} <= set(test.agents["a"].beliefs)
    asked = [test.agents["a"].believes(f"(holds self coin {n})") for n in (350000, 350001)]
    assert asked == [True, False]


def test_a_stock_that_grows_large_out_of_sight_is_counted_when_it_is_seen():
    test = world(
        """(things coin) (places home vault) (path home vault) (predicate calm (agent))
        (sense eyes :of (at))
        (need envy :if ((> (amount coin vault) 90000)) :goal (calm self))
        (kind k :senses (eyes) :needs (envy) :actions (go)) (agent a :kind k :at home)
        (on-tick 3 (put coin vault 700000)) (on-tick 8 (do a (go vault)))"""
    )
    for each in test.run(5).fork(), test:
        assert "(at coin vault 700000)" in each.run(7).agents["a"].beliefs


def test_believed_values_follow_their_names_into_a_patched_model(tmp_path):
    text = f"""{SHOPS} (predicate calm (agent)) (attribute hp (agent) :start 7)
    (need rest :goal (calm self) :rises (/ (hp self) 1000))
    (kind k :senses (eyes) :needs (rest)) (agent a :kind k :at shop) (on-tick 3 (do a (go lane)))"""
    test, patched = world(text), tmp_path / "patched.world"
    test.step(10)
    before = values(test, "a"), test.agents["a"].needs["rest"]["drive"]
    patched.write_text(f"(world test) (places mill) (things ale) (attribute luck (place)) {text}")
    test.reload(patched)
    assert (values(test, "a"), test.agents["a"].needs["rest"]["drive"]) == before
    assert set(before[0]) == {"(= (price shop bread) 9)", "(= (hp self) 7)"}


def test_a_mind_with_no_plan_asks_about_the_values_that_it_lacked():
    events = world(
        """(places home well) (path home well) (attribute depth (place)) (predicate wet (agent))
        (action dive (?p - place) :pre ((at self ?p) (> (depth ?p) 3)) :add ((wet self)))
        (need swim :goal (wet self) :start 1) (fact (= (depth well) 5))
        (kind k :needs (swim) :actions (go dive ask)) (kind sage :idle ((go home)))
        (agent a :kind k :at home) (agent b :kind sage :at home) (belief (b) (= (depth well) 5))"""
    ).step(14, events=True)
    assert "(dive well)" in terms(events, "done", "a")


@pytest.mark.parametrize("seed", range(3))
def test_what_is_read_on_change_is_just_what_is_in_view(seed):
    test = world(
        """(grid 5 1) (things tea) (attribute hp (agent) :start 9) (attribute mud (place))
        (attribute price (place thing)) (sense eyes :of (hp mud price) :range 1 :agents true)
        (kind k :senses (eyes)) (agent a :kind k :at p-2-0) (kind other)
        (agents 6 :kind other :at random) (fact (= (price p-1-0 tea) 1))
        (law stray :if ((is ?b agent)) :chance 0.2 :does ((move ?b random)))
        (law ail :if ((is ?b other)) :chance 0.2 :does ((add (hp ?b) 1)))
        (law swap :if ((is ?b other)) :chance 0.03 :does ((remove ?b) (spawn other random)))
        (law rain :if ((is ?p place)) :chance 0.2
          :does ((add (mud ?p) 1) (add (price ?p tea) 2)))""",
        f":seed {seed}",
    )
    for _ in range(60):
        test.step()
        near = "(at a ?here) (near ?here ?p 1)"
        others = test.query(f"{near} (at ?b ?p) (is ?b other) (= ?n (hp ?b))")
        true = {f"(= (hp {row['?b']}) {row['?n']})" for row in others}
        for row in test.query(f"{near} (= ?n (mud ?p)) (= ?m (price ?p tea))"):
            true.add(f"(= (mud {row['?p']}) {row['?n']})")
            true |= {f"(= (price {row['?p']} tea) {row['?m']})"} if row["?m"] else set()
        assert {term for term, each in values(test, "a").items() if each["in_view"]} == true
