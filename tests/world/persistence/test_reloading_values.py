"""Minds that are already living take up the numbers that a patch brings, and keep their own."""

import pytest

import tickwork as tw
from tests.minds.kit import of
from tickwork.core.errors import Source

DUEL = """
(world duel) (grid 4 1) (things coin) (predicate rested (agent))
(action rest () :add ((rested self)) :takes 3)
(need sleep :goal (rested self) :rises 0.001)
(sense eyes :of (at {seen}) :agents true :range 4)
(kind knight :needs (sleep {need}) :senses (eyes {sense}) :actions (go rest {action}))
(kind troll)
(agent kay :kind knight :at p-0-0)
(agent grim :kind troll :at p-3-0)
"""
WOUNDS = """
(attribute hp (agent) :start 0) (fact (= (hp grim) 30))
(action strike (?foe - troll) :pre ((near self ?foe 1)) :does ((add (hp ?foe) -15)))
(need slay :if ((is ?foe troll) (> (hp ?foe) 0)) :goal (<= (hp ?foe) 0))
"""
WEATHER = """
(attribute rain (place)) (fact (= (rain p-0-0) 5)) (attribute wind () :start (+ 1 2))
(action shelter () :does ((put coin self 1)))
(need dry :if ((> (rain p-0-0) 2) (> (wind) 2)) :goal (holds self coin 1))
"""
OTHER_NUMBERS = "(attribute age (agent) :start 9) (action brag () :pre ((> (age self) 5)))"


def believed_values(world, name):
    return {str(belief) for belief in world.agents[name].beliefs if str(belief).startswith("(= ")}


@pytest.mark.parametrize("had", ["", OTHER_NUMBERS], ids=["first numbers", "more numbers"])
@pytest.mark.parametrize("is_new_sense", [False, True])
@pytest.mark.parametrize(
    ("forms", "seen", "need", "action", "belief"),
    [
        (WOUNDS, "hp", "slay", "strike", "(= (hp grim) 30)"),
        (WEATHER, "rain wind", "dry", "shelter", "(= (rain p-0-0) 5)"),
    ],
    ids=["of agents", "of places"],
)
def test_a_new_attribute_is_sensed_and_acted_on_as_in_a_fresh_world(
    had, is_new_sense, forms, seen, need, action, belief, tmp_path
):
    old = DUEL.format(seen="", sense="", need="", action="") + had
    senses = {"seen": "", "sense": "nose"} if is_new_sense else {"seen": seen, "sense": ""}
    new = DUEL.format(need=need, action=action, **senses) + had + forms
    new += f"(metric deeds (count-acts {action}))"
    new += f"(sense nose :of ({seen}) :agents true :range 4)" * is_new_sense
    world, fresh = tw.loads(old, threads=1).run(5), tw.loads(new, threads=1)
    world.reload(Source("new", new))
    assert belief in believed_values(world.run(1), "kay")
    assert believed_values(world, "kay") == believed_values(fresh.run(1), "kay")
    world.save(tmp_path / "duel.tick")
    assert world.run(12).metrics()["deeds"] == fresh.run(12).metrics()["deeds"] > 0
    assert tw.load(tmp_path / "duel.tick").run(12).digest() == world.digest()


TOUT = """
(world fair) (places home square shop) (path home square :length 4)
(attribute price (place)) (predicate open ()) (sense ears :of (open))
{more}
(reaction tout :on (open) :do ((go square) (tell everyone (= (price shop) {price}))))
(kind tout :senses (ears) :actions (go) :reactions (tout)) (kind buyer :senses (ears))
(agent tom :kind tout :at home) (agent bea :kind buyer :at square)
(on-tick 1 (assert (open)))
"""
EARLIER_STATEMENT = "(reaction sneer :on (open) :do ((tell anyone (= (price shop) 99))))"


@pytest.mark.parametrize("tick", range(2, 7))
@pytest.mark.parametrize("name", ["price", "fee"])
def test_a_number_that_is_about_to_be_stated_survives_a_patch(tick, name):
    world = tw.loads(TOUT.format(more="", price=7), threads=1).run(tick)
    new = TOUT.format(more=EARLIER_STATEMENT, price=7).replace("price", name)
    report = world.reload(Source("new", new), renames={"price": name})
    assert believed_values(world.run(10), "bea") == {f"(= ({name} shop) 7)"}
    assert not report.abandoned


def test_a_statement_that_a_patch_rewrites_is_reported_as_abandoned():
    world = tw.loads(TOUT.format(more="", price=7), threads=1).run(3)
    assert world.reload(Source("new", TOUT.format(more="", price=8))).abandoned == {"plan": 1}
    assert "(= (price shop) 7)" not in believed_values(world.run(10), "bea")


CRIER = """
(world fair) (places square shop) (attribute price (place))
(kind crier :idle ((tell everyone (= (price square) 7)))) (kind buyer :senses (ears))
(sense ears :of (at)) (agent tom :kind crier :at square) (agent bea :kind buyer :at square)
"""


@pytest.mark.parametrize("tick", [1, 2, 3])
def test_an_idle_statement_is_made_as_often_as_without_the_patch(tick):
    world, twin = (tw.loads(CRIER, threads=1).run(tick) for _ in range(2))
    assert not world.reload(
        Source("new", EARLIER_STATEMENT + "(predicate open ())" + CRIER)
    ).abandoned
    said, expected = (of(each.step(6, events=True), "say") for each in (world, twin))
    assert said == expected != []


def test_an_idle_step_in_hand_that_a_patch_rewrites_is_reported_as_abandoned():
    world = tw.loads(CRIER, threads=1).run(2)
    assert world.reload(Source("new", CRIER.replace("7", "8"))).abandoned == {"step": 1}
