"""Why things are really so: what changed them, and why laws did or did not fire."""

import json

import pytest

import tickwork as tw
from tickwork.world.output.protocol import reply

WARD = """(world ward) (places bed hall) (path bed hall) (things pill coin)
(predicate sick (agent)) (predicate immune (agent)) (predicate night ())
(stock pill :at bed :amount 1) (stock coin :at hall :amount 9 :start 0 :regrows 2 :every 3)
(kind person) (kind rat)
(agent ada :kind person :at bed :facts ((sick self))) (agent bo :kind person :at bed)
(agent cy :kind person :at bed :facts ((immune self))) (agent di :kind person :at hall)
(law infect :if ((sick ?a) (near ?a ?b 0) (not (sick ?b)) (not (immune ?b)))
  :does ((assert (sick ?b))))
(law dose :from 3 :every 100 :if ((sick ?a) (at ?a ?p)) :does ((take pill ?p) (put pill ?a)))
(law panic :if ((is ?a person) (> (count ?b (sick ?b)) 3)) :does ((wander ?a)))
(law luck :chance 0.000001 :if ((is ?a person)) :does ((put coin ?a)))
(law gnaw :if ((is ?r rat) (holds ?r coin 2)) :does ((remove ?r)))
(law dusk :from 500 :does ((assert (night))))
(on-tick 2 (spawn rat hall))"""


@pytest.fixture
def ward():
    return tw.loads(WARD).run(3)


def test_a_fact_names_the_law_the_tick_and_the_bindings_that_made_it_so(ward):
    digest, reason = ward.digest(), ward.why("bo", "(sick self)")
    (change,), (law,) = reason.find("change"), reason.find("law")
    assert (reason["value"], change["tick"], change["before"]) == (True, 1, False)
    assert (law["name"], law["bindings"]) == ("infect", {"?a": "ada", "?b": "bo"})
    assert ward.digest() == digest


@pytest.mark.parametrize("history_bytes", [0, 2**26])
def test_a_change_is_found_however_long_ago_it_was(history_bytes):
    world = tw.loads(WARD, history_bytes=history_bytes).run(400)
    assert world.why("(sick bo)", past=True).find("change")[0]["tick"] == 1
    assert world.why("(sick bo)", past=False).find("unreplayed")
    assert "as at the start" in world.why("(sick ada)", past=True)


def test_a_change_is_found_from_before_a_reload(ward):
    ward.reload(
        tw.Builder.from_text(WARD.replace("(predicate sick", "(predicate a ()) (predicate sick"))
    )
    assert ward.run(2).why("(sick bo)").find("law")[0]["bindings"]["?a"] == "ada"


@pytest.mark.parametrize(
    ("agent", "condition"), [("cy", "(not (immune ?b))"), ("di", "(near ?a ?b 0)")]
)
def test_a_false_fact_names_the_condition_that_failed(ward, agent, condition):
    assert [each["term"] for each in ward.why(agent, "(sick self)").find("condition")] == [
        condition
    ]


def test_a_failed_comparison_gives_its_numbers(ward):
    assert ward.why("ada", "panic").find("number")[0]["value"] == 2


def test_the_loser_of_a_claim_is_told_who_won(ward):
    winner, loser = sorted(["ada", "bo"], key=lambda name: not ward.agents[name].holds)
    (lost,) = ward.run(5).why(loser, "dose").find("lost-claim")
    assert (lost["claim"], lost.children[0]["bindings"]["?a"]) == ("the pill of bed", winner)
    assert ward.why(winner, "dose").find("fired")[0]["tick"] == 3
    assert "and there was 0" in ward.run(95).why(loser, "dose")


def test_chance_and_timers_are_reasons_too(ward):
    assert ward.why("di", "(holds self coin)").find("chance")
    assert ward.why("dusk").find("not-due")[0]["tick"] == 500


def test_commands_events_systems_and_regrowth_are_causes():
    def pay(now):
        now.apply("(put pill ?a 2)", now.match("(immune ?a)"))

    world = tw.loads(WARD, plugins=[pay]).run(2)
    world.command("(move di bed)")
    world.step()
    causes = {
        "(at di bed)": "command",
        "(is #4 rat)": "on-tick",
        "(amount pill cy)": "system",
        "(at coin hall)": "regrowth",
    }
    assert {term: world.why(term).children[0].children[0].kind for term in causes} == causes


def test_the_dead_are_told_what_removed_them(ward):
    ward.command("(put coin #4 2)")
    assert ward.run(4).why(4).find("law")[0]["bindings"] == {"?r": "#4"}
    with pytest.raises(tw.BadInput, match="no agent #4 at tick 1"):
        ward.why(4, tick=1)


def test_an_agent_without_a_mind_is_explained_by_the_laws_of_its_kind(ward):
    reason = ward.why("bo", tick=1)
    assert {each["law"] for each in reason.find("fired")} == {"infect"}
    assert {each["law"] for each in reason.find("unfired")} == {"panic", "luck"}


def test_a_mind_is_told_whose_action_changed_a_fact():
    world = tw.loads("""(world w) (predicate lit ()) (action light () :add ((lit)))
        (kind k :actions (light)) (agent ada :kind k) (agent bo :kind k)
        (on-tick 1 (do ada (light)))""").run(5)
    assert "the action (light) of ada" in world.why("bo", "(lit)")


def test_serve_answers_for_a_fact_alone(ward):
    request = json.dumps({"op": "why", "term": "(sick ?a)"}).encode()
    assert reply(ward, request)["result"]["tree"] == ward.why("(sick ?a)").data()
    assert ward.why("(sick ?a)")["count"] == 2


ARENA = """(world arena) (grid 2 1) (attribute hp (agent) :start 10) (attribute prize ())
(attribute scent (place) :real true :start 1 :decays 0.5) (attribute opinion (agent agent))
(kind brawler) (agent ada :kind brawler) (agent bo :kind brawler :values (hp 20))
(law bleed :if ((is ?a brawler)) :does ((add (hp ?a) -3)))
(law rest :if ((is ?a brawler) (< (hp ?a) 9)) :does ((add (hp ?a) 1)))
(law bid :if ((is ?a brawler)) :does ((set (prize) (hp ?a))))
(law envy :if ((is ?a brawler) (pick ?b (is ?b brawler) :most (hp ?b)))
  :does ((add (opinion ?a ?b) -1)))"""


def test_a_value_names_every_law_that_changed_it_on_the_last_tick():
    world = tw.loads(ARENA).run(2)
    reason = world.why("ada", "(hp self)")
    assert [(each["before"], each["after"]) for each in reason.find("change")] == [(7, 5)]
    assert [each["name"] for each in reason.find("law")] == ["bleed", "rest"]
    assert world.why("(opinion ada bo)").find("law")[0]["bindings"] == {"?a": "ada", "?b": "bo"}
    assert world.why("(scent p-0-0)").find("diffusion")


def test_laws_about_values_say_why_they_did_not_fire():
    world = tw.loads(ARENA).run(2)
    assert world.why("bo", "rest").find("number")[0]["value"] == 17
    lost = [each for name in ("ada", "bo") for each in world.why(name, "bid").find("lost-claim")]
    assert [each["claim"] for each in lost] == ["the prize of the world"]
    assert world.why("ada").find("fired")[-1]["bindings"] == {"?a": "ada"}
