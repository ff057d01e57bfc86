"""The guides tell the stories that they promise."""

import tickwork as tw
from tests.test_docs import ROOT, blocks


def test_the_guide_to_needs_tells_the_story_that_it_promises():
    events = tw.loads("".join(blocks(ROOT / "docs/needs.md", "lisp"))).step(14, events=True)

    def deeds(agent):
        done = (e["term"] for e in events if (e["agent"], e["event"]) == (agent, "done"))
        return [step for step in done if not step.startswith(("(go ", "(wander"))]

    assert deeds("ada") == deeds("eli") == deeds("gus") == ["(catch pier)", "(eat)"]
    assert deeds("bo") == ["(drink well)"]
    assert deeds("cy") == ["(catch pier)", "(eat)", "(drink well)"]
    assert deeds("dee") == ["(mend lane)", "(mend pier)"]
    assert [(e["agent"], e["tick"]) for e in events if e["event"] == "stop"] == [("eli", 3)]
    assert [(e["agent"], e["culprit"]) for e in events if e["event"] == "blame"] == [("gus", "fay")]


def test_the_guide_to_laws_vaccinates_six_for_each_shelf():
    world = tw.loads("".join(blocks(ROOT / "docs/models.md", "lisp")))
    assert [world.run(5).metrics()["vaccinated"] for _ in range(3)] == [6, 12, 18]
