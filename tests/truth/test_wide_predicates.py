"""A wide predicate does not limit how many agents can be born."""

import pytest

import tickwork as tw
from tickwork.core.errors import WorldWarning
from tickwork.truth.substrate import TruthSubstrate

# Five agents and a place leave each agent 9 bits, so ids pass what fits within a few ticks.
CLUB = """(world club) (grid 5 5) (predicate met (agent agent agent agent agent place))
(kind k) (agents 40 :kind k) (fact (met #0 #1 #2 #3 #4 p-0-0))
(law meet :if ((is ?a k) (at ?a ?p) (pick ?b (is ?b k)) (not (met ?a ?b ?a ?b ?a ?p)))
  :does ((assert (met ?a ?b ?a ?b ?a ?p))))
(law turn :phase 2 :chance 0.4 :if ((is ?a k)) :does ((remove ?a) (spawn k random)))"""
NARROW = (
    CLUB.replace("agent agent agent agent agent", "agent agent")
    .replace("?a ?b ?a ?b ?a", "?a ?b")
    .replace("#0 #1 #2 #3 #4 p-0-0", "#0 #1 p-0-0")
    .replace("(kind k)", "(kind k) (symbols met)")
)


def meetings(world):
    arguments = "?a ?b ?c ?d ?e" if "?a ?b ?a" in world.model.source.text else "?a ?b"
    by_agent = world.query(f"(met {arguments} ?p)")
    by_place = [
        each | {"?p": f"p-{x}-{y}"}
        for x in range(5)
        for y in range(5)
        for each in world.query(f"(met {arguments} p-{x}-{y})")
    ]
    assert sorted(map(str, by_place)) == sorted(map(str, by_agent))
    return {(each["?a"], each["?b"], each["?p"]) for each in by_agent}


@pytest.fixture(scope="module")
def club():
    return tw.loads(CLUB).run(45)


def test_it_holds_the_same_facts_as_a_narrow_one_long_after_ids_outgrow_it(club):
    assert min(agent.id for agent in club.agents) > 2**9
    assert meetings(club) == meetings(tw.loads(NARROW).run(45)) != set()


def test_its_facts_survive_a_save_and_a_reload(club, tmp_path):
    club.save(tmp_path / "club.tick")
    world = tw.load(tmp_path / "club.tick")
    world.reload(tw.Builder.from_text(CLUB.replace("(grid 5 5)", "(grid 5 5) (predicate a ())")))
    assert meetings(world) == meetings(club)


def test_why_finds_one_of_its_facts(club):
    fact = club.agents[min(meetings(club))[0]].facts[0]
    assert club.why(fact).find("law")[0]["name"] == "meet"


def test_its_facts_survive_a_reload_that_shares_it_with_minds_and_one_that_undoes_that():
    world = tw.loads(CLUB).run(4)
    before = meetings(world)
    for text, drop in (CLUB + "(sense sight :of (met))", []), (CLUB, ["minds"]):
        world.reload(tw.Builder.from_text(text), drop=drop)
        assert meetings(world) == before != set()


def test_one_that_minds_perceive_is_warned_of():
    with pytest.warns(WorldWarning, match="'met' is so wide that a run stops after 511 births"):
        tw.loads(CLUB + "(sense sight :of (met))")


def test_more_agents_at_once_than_it_can_name_are_refused():
    with pytest.raises(tw.BadInput, match="511 agents at once"):
        tw.loads(CLUB.replace("agents 40", "agents 600"))
    with pytest.raises(tw.BadInput, match="over 511 agents at once"):
        tw.loads(CLUB.replace("(remove ?a)", "")).run(20)


def test_the_error_at_the_last_birth_names_the_predicate():
    with pytest.warns(WorldWarning), pytest.raises(tw.BadInput, match="as many as 'met' can name"):
        tw.loads(CLUB + "(sense sight :of (met))").run(100)


def test_minds_are_born_and_talk_with_ids_that_two_agents_in_one_fact_could_not_have(tmp_path):
    world = tw.loads("""(world w) (predicate sick (agent)) (sense eyes :of (at sick))
        (action cure (?who - agent) :pre ((sick ?who)) :del ((sick ?who)))
        (need care :if ((sick ?who) (!= ?who self)) :goal (not (sick ?who)))
        (kind doctor :senses (eyes) :needs (care) :actions (cure))
        (kind patient :facts ((sick self)) :idle ((tell everyone (sick self))))
        (agent first :kind doctor) (on-tick 1 (remove first))
        (on-tick 2 (spawn doctor here) (spawn patient here))""").run(1)
    world.stage.get(TruthSubstrate).state.population.born = born = 200_000_000
    cures = [e for e in world.step(6, events=True) if e["event"] == "done" and "cure" in e["term"]]
    assert [(e["agent"], e["term"]) for e in cures] == [(f"#{born}", f"(cure #{born + 1})")]
    world.save(tmp_path / "old.tick")
    assert tw.load(tmp_path / "old.tick").digest() == world.digest()
