import tickwork as tw
from tickwork.explain.story.narrator import Narrator

DUEL = """(world duel) (places yard hall) (path yard hall) (things life)
(sense eyes :of (at) :agents true :range 0)
(action hit (?m - orc) :does ((take life ?m 1) (spawn rat hall)))
(law die :if ((is ?m orc) (not (holds ?m life))) :does ((remove ?m)))
(kind hero :senses (eyes) :actions (go hit)) (kind orc :holds (life 1)) (kind rat)
(agent ada :kind hero :at yard) (agent bo :kind hero :at hall) (agent grub :kind orc :at yard)
(on-tick 1 (do ada (hit grub)) (do bo (go yard)))"""


def test_a_deed_comes_before_what_it_brings_about():
    events = tw.loads(DUEL).run(1).step(events=True)
    kinds = [event["event"] for event in events]
    assert kinds[:3] == ["done", "done", "spawn"]
    assert {*kinds[3:5]} == {"law", "remove"} and {*kinds[5:]} == {"percept"}


def test_a_story_tells_every_deed_before_anybody_notices_it():
    world = tw.loads(DUEL).run(1)
    lines = Narrator(world.stage.vocabulary).lines(world.step(events=True))
    assert [line.sentence for line in lines][:2] == ["Ada hits Grub.", "Bo arrives at the yard."]


def test_the_reason_for_a_refusal_is_not_given_to_a_later_failure():
    world = tw.loads(
        """(world w) (predicate night ()) (account till) (accounts k)
        (action buy () :does ((pay self till 5))) (kind k :actions (buy)) (agent ada :kind k)
        (on-tick 1 (do ada (buy) (tell anyone (night))))"""
    )
    world.step(2, events=True)
    (failure,) = (e for e in world.step(events=True) if e["event"] == "failed")
    assert failure["term"] == "(tell anyone (night))" and "reason" not in failure
