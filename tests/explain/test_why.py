import itertools
import json

import pytest

import tickwork as tw
from tests.embodiment.random_worlds import random_world
from tickwork.explain.why_belief import Justification
from tickwork.explain.why_no_plan import impasse
from tickwork.world import why

FISHING = """
(things fish key)
(predicate has (agent thing))
(predicate fed (agent))
(predicate rested (agent))
(sense sight :of (at) :range 0)
(action catch (?p - place) :pre ((at self ?p) (at fish ?p)) :add ((has self fish))
  :does ((take fish ?p 1)) :takes 2)
(action eat () :pre ((has self fish)) :add ((fed self)) :del ((has self fish)))
(action nap () :add ((rested self)) :takes 3)
(need hunger :goal (fed self) :start 0.6 :rises 0)
(kind fisher :needs (hunger) :senses (sight) :actions (go catch eat))
"""


def fishing(text, ticks, settings=""):
    return tw.loads(f"(world fishing {settings}) {FISHING} {text}").run(ticks)


def one(reason, kind):
    (found,) = reason.find(kind)
    return found


@pytest.fixture
def cave():
    return tw.load("empty-cave")


def test_an_agent_shows_its_needs_goal_plan_step_and_beliefs(cave):
    ada = cave.run(4).agents["ada"]
    assert (ada.activity, ada.goal) == ("pursuing", "(fed self)")
    assert ada.plan == ["(catch cave)", "(eat)"]
    assert ada.doing == {"step": "(catch cave)", "first": 3, "last": 5, "to": None}
    assert ada.needs["hunger"]["insistence"] == 0.64
    assert ada.beliefs["(reeks cave fish)"]["source"] == "smell"
    assert ada.beliefs["(at fish cave)"]["rule"] == "smell-means-fish"
    assert ada.believes("(at ada cave)") and not ada.believes("(at fish river)")
    assert json.loads(json.dumps(ada.describe()))["doing"] == ada.doing


def test_an_act_leads_back_through_the_plan_to_a_sense_beside_the_truth(cave):
    reason = cave.run(2).agents["ada"].why()
    plan = one(reason, "plan")
    assert [each.kind for each in plan] == [
        "plan",
        "reliance",
        "belief",
        "rule",
        "belief",
        "source",
    ]
    assert (plan["by"], plan["tick"]) == ("goap", 1)
    assert [(each["term"], each["really"]) for each in plan.find("belief")] == [
        ("(at fish cave)", False),
        ("(reeks cave fish)", True),
    ]
    assert one(plan, "source")["source"] == "smell"
    assert len(str(reason).splitlines()) == len(list(reason))


def test_after_a_surprise_it_names_the_failure_the_blame_and_what_the_goal_lacks(cave):
    reason = cave.run(6).agents["ada"].why()
    assert one(one(reason, "failure"), "missing")["term"] == "(at fish cave)"
    assert one(reason, "surprise")["term"] == "(has self fish)"
    assert one(reason, "blame")["culprit"] == "smell-means-fish"
    lacks = [each["term"] for each in one(reason, "need").find("lack")]
    assert lacks == ["(fed self)", "(has self fish)", "(at fish ?p)"]
    assert "such as (at fish river)" in reason
    assert one(reason, "doubted-rule")["confidence"] == 0.5


def test_lore_has_its_provenance(cave):
    lore = {(e["type"], e["name"]): e for e in cave.run(13).agents["ada"].lore}
    assert lore["schema", "catch"]["provenance"] == "seeded"
    assert lore["macro", "hunger"]["provenance"] == "derived"
    assert not lore["rule", "smell-means-fish"]["held"]
    assert "given up" in cave.why("ada", "smell-means-fish")


def test_hearsay_names_its_teller_and_the_age_of_what_was_seen():
    world = fishing(
        """(places pond lane home) (path pond lane) (path lane home) (stock fish :at pond)
        (agent bo :kind fisher :at pond :needs ()) (agent ada :kind fisher :at home :needs ())""",
        2,
    )
    world.command("(do bo (go lane) (go home) (tell ada (at fish pond)))")
    source = one(world.run(10).why("ada", "(at fish pond)"), "source")
    assert (source["source"], source["tick"], source["age"]) == ("bo", 3, 9)


def test_a_proof_gives_each_premise_to_its_own_rule():
    world = tw.loads("""(world roads) (places a b c d)
        (predicate road (place place)) (predicate cut (place))
        (predicate way (place place))
        (rule near (way ?x ?y) :if ((road ?x ?y)))
        (rule far (way ?x ?z) :if ((way ?x ?y) (road ?y ?z) (not (cut ?y))))
        (fact (road a b) :known true) (fact (road b c) :known true)
        (kind thinker :rules (near far) :actions (go)) (agent ada :kind thinker)""").run(1)
    (rule,) = world.why("ada", "(way a c)").children
    assert [each["term"] for each in rule.children] == ["(way a b)", "(road b c)", "(cut b)"]
    assert one(rule.children[0], "rule")["rule"] == "near"
    assert set(world.agents["ada"].beliefs) >= {"(way a b)", "(way b c)", "(way a c)"}
    lacking = [each["term"] for each in world.why("ada", "(way a d)").find("failed-rule")]
    assert (lacking[0], lacking[1]) == ("(road a d)", "(road b d)")


@pytest.mark.parametrize(
    ("options", "belief", "kind"),
    [
        ("", "", "silence"),
        ("", "(belief (ada) (not (at fish pond)))", "denial"),
        (":memory 3", "(belief (ada) (at fish pond))", "forgotten"),
        (":trust 0.2", "(belief (ada) (at fish pond) :from bo)", "distrust"),
    ],
)
def test_why_a_fact_is_not_believed(options, belief, kind):
    world = fishing(
        f"""(places home pond) (stock fish :at pond) (agent bo :kind fisher :at pond) {belief}
        (agent ada :kind fisher :at home {options})""",
        5,
    )
    reason = world.why("ada", "(at fish pond)")
    assert (reason["believed"], reason["really"]) == (False, True)
    assert [each.kind for each in reason.children] == [kind]
    assert world.why("ada", "(not (at fish pond))")["believed"]


@pytest.mark.parametrize(
    ("commitment", "holding_back"),
    [("open-minded", "must pass 0.75"), ("single-minded", "single-minded mind keeps to its goal")],
)
def test_a_rival_shows_its_insistence_and_what_holds_it_back(commitment, holding_back):
    world = fishing(
        f"""(places pond) (stock fish :at pond)
        (need fatigue :goal (rested self) :start 0.5 :rises 0.05)
        (agent ada :kind fisher :needs (hunger fatigue) :actions (catch eat nap)
          :commitment {commitment})""",
        3,
    )
    pursued, rival = world.why("ada").find("need")
    assert (pursued["need"], pursued["insistence"]) == ("hunger", 0.6)
    assert (rival["need"], rival["insistence"]) == ("fatigue", 0.65)
    assert holding_back in rival.text


def test_the_loser_of_a_claim_is_told_who_won():
    world = fishing("(places pond) (stock fish :at pond :amount 1) (agents 2 :kind fisher)", 4)
    winner = world.query("(has ?a fish)")[0]["?a"]
    failure = one(world.why("#1" if winner == "#0" else "#0"), "failure")
    assert failure["why"] == "lost-claim"
    assert one(failure, "winners")["agents"] == [winner]
    assert not world.why(winner).find("failure")


def test_a_failure_is_judged_on_the_world_as_the_attempt_found_it():
    world = fishing(
        """(places pond) (stock fish :at pond :amount 1) (agent ada :kind fisher)
        (law restock :if ((not (at fish pond))) :does ((put fish pond 1)))""",
        3,
    )
    world.command("(take fish pond 1)")
    assert one(world.run(1).why("ada"), "missing")["term"] == "(at fish pond)"
    assert world.query("(at fish pond)")


def test_a_refusal_gives_its_reason():
    world = tw.loads("""(world shop) (places shop) (predicate served (agent))
        (account purse :balance 1) (account till)
        (action buy () :add ((served self)) :does ((pay purse till 5)))
        (need stuff :goal (served self) :start 1)
        (kind buyer :needs (stuff) :actions (buy)) (agent ada :kind buyer)""").run(3)
    failure = one(world.why("ada"), "failure")
    assert failure["why"] == "refused"
    assert failure["reason"] in failure.text


GATED = """(places home pond) (path home pond :if ((holds self key))) (stock fish :at pond)
(fact (at fish pond) :known true) (agent ada :kind fisher :at home)"""


def test_a_shut_gate_bars_a_goal_and_fails_a_walk():
    world = fishing(GATED, 2)
    route = one(world.why("ada", "hunger"), "no-route")
    assert (route["to"], one(route, "gate")["needs"]) == ("pond", ["(holds self key)"])
    world.command("(do ada (go pond))")
    failure = one(world.run(3).why("ada"), "failure")
    assert (failure["why"], one(failure, "gate")["to"]) == ("shut", "pond")


def test_a_gate_that_can_be_opened_only_from_beyond_it_bars_the_goal():
    lever = "(action fetch () :pre ((at self pond)) :does ((put key self 1)))"
    world = fishing(GATED.replace(":at home", ":at home :actions (go catch eat fetch)") + lever, 2)
    gate = one(world.why("ada", "hunger"), "gate")
    assert (one(gate, "way")["way"], one(gate, "no-route")["to"]) == ("fetch", "pond")


def test_a_goal_that_takes_several_steps_lacks_enough_for_all_of_them():
    world = fishing(
        """(places shop) (action swap () :does ((take fish self 2) (put key self 1)))
        (need keys :goal (holds self key 4) :start 1)
        (agent ada :kind fisher :needs (keys) :actions (swap) :holds (fish 5 key 1))""",
        2,
    )
    lacks = [each["term"] for each in world.why("ada", "keys").find("lack")]
    assert lacks == ["(holds self key 4)", "(holds self fish 6)"]


def test_a_step_that_is_not_taken_shows_its_missing_precondition():
    world = fishing(GATED, 2)
    assert not world.why("ada", "(eat)").find("belief")[0]["believed"]
    assert "nap is not among its actions" in world.why("ada", "(nap)")


def test_minds_say_when_they_wait_for_the_budget_or_are_in_mid_thought():
    world = fishing("(places pond) (stock fish :at pond) (agents 6 :kind fisher)", 2, ":budget 3")
    assert {agent.activity for agent in world.agents} == {"thinking", "waiting"}
    for agent in world.agents:
        assert one(agent.why(), agent.activity)["since"] == 1


def test_a_reaction_names_the_percept_that_fired_it():
    world = fishing(
        """(places pond home) (path pond home) (on-tick 3 (put key pond 1))
        (reaction bolt :on (at key ?p) :do ((go home) (nap)))
        (agent ada :kind fisher :at pond :needs () :reactions (bolt))""",
        4,
    )
    assert "step 2 of (go home) (nap), the reaction bolt to (at key pond) at tick 3" in world.why(0)


def test_wanderers_leave_a_leaf_and_the_trapped_are_told_that_there_is_no_way_out():
    world = tw.loads("""(world traps) (places leaf hub sink island cell) (predicate open ())
        (path leaf hub) (path hub sink :one-way true) (path cell hub :if ((open)))
        (kind rover :idle (wander)) (agent lea :kind rover :at leaf)
        (agent sid :kind rover :at sink) (agent isla :kind rover :at island)
        (agent cel :kind rover :at cell)""").run(2)
    assert world.agents["lea"].place == "hub"
    assert not world.why("lea").find("no-way-out")
    world.step(20)
    for name, place in [("sid", "sink"), ("isla", "island"), ("cel", "cell")]:
        assert f"there is no way out of {place}" in world.why(name)
    assert one(world.why("cel"), "gate")["needs"] == ["(open)"]


def test_the_past_is_explained_as_it_was_at_the_time_even_after_a_rewind(cave):
    told = [str(cave.run(1).why("ada")) for _ in range(14)]
    assert [str(cave.why("ada", tick=tick)) for tick in (6, 14, 2)] == [told[5], told[13], told[1]]
    assert cave.why("ada").find("failure")
    cave.rewind(2)
    cave.command("(put fish cave 1)")
    assert not cave.run(12).why("ada").find("failure")


def test_the_dead_can_be_asked_about_as_they_were(cave):
    cave.run(3).command("(remove ada)")
    assert "the command (remove ada)" in cave.run(1).why("ada")
    assert "(catch cave)" in cave.why("ada", tick=3).text


def test_a_slow_replay_is_made_only_when_it_is_asked_for(cave, monkeypatch):
    monkeypatch.setattr(why, "QUICK_REPLAY", 0)
    cave.step(6)
    assert one(cave.why("ada"), "unreplayed") and not cave.why("ada").find("failure")
    assert cave.witness is None
    assert cave.why("ada", past=True).find("failure")


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"agent": "adda"}, "did you mean 'ada'"),
        ({"term": "(at fish"}, "closed"),
        ({"term": "(at fish moon)"}, "unknown place"),
        ({"term": "hungry"}, "did you mean 'hunger'"),
        ({"term": "(catch)"}, "argument"),
        ({"tick": 9}, "not in the past"),
    ],
)
def test_a_bad_question_is_named(cave, question, cause):
    with pytest.raises(tw.BadInput, match=cause):
        cave.run(2).why(**{"agent": "ada"} | question)


@pytest.mark.parametrize("seed", range(6))
def test_looking_at_everything_on_every_tick_changes_neither_digest_nor_fuel(seed):
    text = random_world(seed) + "(metric fuel (fuel))"
    world, unwatched = tw.loads(text), tw.loads(text)
    for tick in range(45):
        agents = list(world.agents)
        agent = agents[tick % len(agents)]
        json.dumps([agent.describe(), agents[0].why().data()])
        for term in (None, "(at fish ?p)", "(catch vault)", "(not (night))"):
            json.dumps(agent.why(term, past=False).data())
        for term in agent.beliefs:
            assert agent.believes(term)
        assert (world.digest(), world.metrics()) == (unwatched.digest(), unwatched.metrics())
        world.step()
        unwatched.step()


@pytest.mark.parametrize("name", [*range(8), "colony", "village"])
def test_no_obstacle_is_found_to_a_goal_for_which_a_plan_has_just_been_found(name):
    world = tw.load(name) if isinstance(name, str) else tw.loads(random_world(name))
    watched = [agent.id for agent in world.agents][:12]
    for events in world.ticks(80, watched):
        for planner in (event["agent"] for event in events if event["event"] == "plan"):
            mind = world.agents[planner].inspection()
            assert not impasse(Justification(mind), mind.row["goal"]).find("lack")


@pytest.mark.parametrize("name", ["basement", "colony", "four-blames", "night-ward"])
def test_any_fact_step_or_name_of_a_world_can_be_asked_about(name):
    world = tw.load(name).run(30)
    vocabulary, repertoire = world.stage.vocabulary, world.stage.substrates["minds"].repertoire
    agent = next(agent for agent in world.agents if agent.activity)
    constants = {sort: next(iter(names), None) for sort, names in vocabulary.sorts.items()}
    constants |= {"count": "2", "agent": "#9999"}
    questions = [*repertoire.needs, *repertoire.rules, *repertoire.actions]
    for head, sorts in vocabulary.predicates:
        choices = [[f"?v{at}", constants[sort]] for at, sort in enumerate(sorts)]
        for words in filter(all, itertools.product(*choices)):
            questions += [f"({head} {' '.join(words)})", f"(not ({head} {' '.join(words)}))"]
    for head, action in repertoire.actions.items():
        words = [constants[sort] for sort in action.schema.sorts]
        questions += [f"({head} {' '.join(words)})"] * (head not in ("tell", "ask"))
    for question in questions:
        reason = agent.why(question, past=False)
        if reason.kind == "belief" and "?" not in question:
            assert reason["believed"] == agent.believes(question)
            assert reason["really"] == bool(world.query(question))


def test_a_goal_that_is_only_believed_to_be_met_is_shown_as_such():
    world = tw.loads(
        """(world w) (predicate slain ()) (predicate armed (agent))
        (need quest :goal (slain) :start 1)
        (action slay () :really ((armed self)) :add ((slain)))
        (kind knight :needs (quest) :actions (slay)) (agent ada :kind knight)"""
    ).run(5)
    reason = world.why("ada")
    belief = one(one(reason, "need"), "belief")
    assert (belief["term"], belief["believed"], belief["really"]) == ("(slain)", True, False)
    assert not reason.find("no-way-out")


def test_a_goal_of_several_facts_can_be_asked_about(cave):
    reason = cave.run(2).why("ada", "(and (at fish cave) (fed self))")
    found = [(part["term"], part["believed"]) for part in reason.children]
    assert found == [("(at fish cave)", True), ("(fed self)", False)]


@pytest.mark.parametrize(
    ("cost", "said"),
    [
        (":pre ((at log here 5))", "a plan for (built)"),
        (":does ((take log self 3))", "that takes more than the 2 that it can carry"),
    ],
)
def test_a_builder_stacks_its_logs_or_is_told_what_keeps_it_from_them(cost, said):
    world = tw.loads(
        f"""(world w) (things log) (predicate built ()) (need house :goal (built) :start 1)
        (action cut () :does ((put log self 1))) (action build () :add ((built)) {cost})
        (action drop () :does ((take log self 1) (put log here 1)))
        (kind k :needs (house) :actions (cut drop build) :carries 2) (agent ada :kind k)"""
    )
    assert said in world.run(3).why("ada")


def test_a_name_of_both_an_action_and_a_predicate_is_answered_as_each_that_fits():
    world = tw.loads(
        """(world w) (places hall) (predicate open (place)) (predicate wet (agent))
        (fact (open hall) :known true) (action open (?p - place) :add ((open ?p)))
        (action wet (?p - place)) (kind k :actions (open wet)) (agent ada :kind k)"""
    ).run(1)
    both = world.why("ada", "(open hall)")
    assert both["believed"] and both.children[-1]["step"] == "(open hall)"
    assert "(open hall)" in world.why("ada", "(open ?p)")
    assert [world.why("ada", t).kind for t in ("(wet self)", "(wet hall)")] == ["belief", "step"]


def test_a_question_about_the_dead_is_answered_with_their_death():
    world = tw.loads("(world w) (kind k) (agent ada :kind k) (on-tick 2 (remove ada))").run(3)
    assert world.why("ada", "(at self here)").find("change")[0]["tick"] == 2


def test_a_price_that_cannot_be_paid_is_what_a_step_misses():
    world = tw.loads("""(world w) (things coin) (attribute price () :start 9)
        (action buy () :does ((take coin self (price))))
        (action bet () :does ((take coin self (uniform 5 9))))
        (kind k :actions (buy)) (agent ada :kind k :holds (coin 2))""").run(1)
    assert one(world.why("ada", "(buy)"), "missing")["term"] == "(holds ada coin (price))"
    assert not world.why("ada", "(bet)").find("missing")


def test_a_conclusion_is_found_among_more_pairs_than_could_be_tried():
    roads = "".join(f"(fact (road place-{n} place-{n + 1}) :known true)" for n in range(60))
    ada = tw.loads(f"""(world w) (places 61) {roads} (fact (toll place-59) :known true)
        (predicate road (place place)) (predicate toll (place)) (predicate dear (place place))
        (rule r (dear ?a ?b) :if ((road ?a ?b) (toll ?a)))
        (kind k :rules (r) :actions (go)) (agent ada :kind k)""").agents["ada"]
    assert ada.believes("(dear ?from ?to)")
    assert ada.beliefs["(dear place-59 place-60)"]["rule"] == "r"
