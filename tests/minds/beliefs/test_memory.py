import pytest

from tests.minds.kit import believes, line, when, world


def walker(kind, nose, extra=""):
    return world(
        f"""{line(1)} (predicate lit (place)) (predicate reeks (place))
        (fact (lit p-0-0)) (fact (reeks p-0-0))
        (sense eyes :of (lit)) (sense nose :of (reeks) {nose})
        (kind k :senses (eyes nose) {kind}) (agent a :kind k :at p-0-0)
        (on-tick 9 (do a (go p-1-0))) {extra}"""
    )


@pytest.mark.parametrize(
    ("kind", "nose", "last_seen", "last_smelt"),
    [("", ":memory 3", 40, 12), (":memory 5", ":memory 20", 14, 29), (":memory 5", "", 14, 14)],
)
def test_what_a_sense_showed_lasts_for_its_own_memory(kind, nose, last_seen, last_smelt):
    test, last = walker(kind, nose), {}
    for _ in test.ticks(40):
        last |= {t: test.tick for t in ("lit", "reeks") if believes(test, "a", f"({t} p-0-0)")}
    assert last == {"lit": last_seen, "reeks": last_smelt}


@pytest.mark.parametrize("order", [1, -1])
def test_what_two_senses_show_at_once_lasts_for_the_longer_memory(order):
    senses = ["(sense eyes :of (lit))", "(sense nose :of (lit) :memory 3)"][::order]
    test = world(
        f"""{line(1)} (predicate lit (place)) (fact (lit p-0-0)) {" ".join(senses)}
        (kind k :senses (eyes nose)) (agent a :kind k :at p-0-0) (on-tick 9 (do a (go p-1-0)))"""
    )
    test.step(40)
    assert test.agents["a"].beliefs["(lit p-0-0)"]["source"] == "eyes"


def test_a_need_wakes_on_the_tick_that_a_sense_forgets():
    need = "(need sniff :if ((at self p-1-0)) :goal (reeks p-0-0))"
    test = walker(":needs (sniff)", ":memory 3", need)
    assert when(test.step(20, events=True), "goal") == [13]
    assert "its memory is 3 ticks" in str(test.agents["a"].why("(reeks p-0-0)"))
