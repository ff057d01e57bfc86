"""What a domain says of a few agents, it says of many."""

import pytest

import tickwork as tw

TOWN = """(world town) (places a) (kind k) (agent ada :kind k) (agent bo :kind k) (agents 8 :kind k)
(contact ada bo :by email) (network phone :among k :degree 2 :rewire 0)
(gates vault) (device till) (key bo vault)
(account rent) (account bank) (accounts k :balance 100)
(flows k rent :amount 1 :every 2) (flow sweep rent bank :amount 1 :every 9 :gate vault)"""


def test_a_law_sees_the_contacts_of_agents_without_names():
    world = tw.loads(f"""{TOWN} (predicate rung (agent))
        (law ring :if ((can-send #5 ?b phone)) :does ((assert (rung ?b))))""")
    world.command("(estrange #5 #6 phone)")
    assert world.run(1).query("(rung ?b)") == [{"?b": "#4"}, {"?b": "#6"}]
    assert world.query("(can-send #5 ?b phone)") == [{"?b": "#4"}]
    assert not any(difference for _, difference in tw.verify(world))


def test_everybody_touches_the_accounts_that_its_own_leads_to():
    world = tw.loads(f"{TOWN} (metric n (count ?a (touches ?a rent)))")
    assert world.metrics()["n"] == 10
    assert world.query("(touches ?a bank)") == [{"?a": "bo"}]
    world.command("(grant #7 vault)")
    assert world.run(1).query("(touches ?a bank)") == [{"?a": "bo"}, {"?a": "#7"}]


@pytest.mark.parametrize(
    "question", ["(can-send #5 ?b phone)", "(not (can-send #5 #6 phone))", "(touches ?a rent)"]
)
def test_a_question_about_facts_that_the_world_does_not_keep_is_refused(question):
    world = tw.loads(TOWN)
    for ask in world.query, world.why:
        with pytest.raises(tw.BadInput, match="add one that does"):
            ask(question)
    assert world.query("(can-send ada ?b email)") == [{"?b": "bo"}]


def test_every_payment_is_told_however_short_the_journal():
    text = f"""{TOWN} (economy :journal 3)
        (law tip :every 2 :from 2 :if ((is ?a k)) :does ((pay ?a bank 1)))"""
    world = tw.loads(text)
    told = [event for event in world.step(2, events=True) if event["event"] == "payment"]
    assert sorted(event["to"] for event in told) == ["bank"] * 10 + ["rent"] * 10
    assert world.digest() == tw.loads(text).run(2).digest()


def test_the_facts_that_are_kept_can_be_listed():
    world = tw.loads(TOWN)
    assert {row["?a"] for row in world.query("(can-send ?a ?b ?c)")} == {"ada", "bo"}
    assert world.agents[5].describe()["facts"] == ["(solvent #5)"]
