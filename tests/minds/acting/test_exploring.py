from tests.minds.kit import of, terms, when, world
from tickwork.minds.state import SENSE_BITS

FORAGER = """
(grid 9 9) (things berries) (predicate fed (agent)) (sense eyes :of (at) :range 1)
(action eat (?p - place) :pre ((at self ?p) (at berries ?p)) :add ((fed self)))
(need hunger :goal (fed self) :start 1 :rises 0) (agent ada :kind forager :at p-0-0)
"""


def forager(more, actions="go eat explore", needs="hunger"):
    return world(
        f"{FORAGER} (kind forager :needs ({needs}) :senses (eyes) :actions ({actions})) {more}"
    )


def test_a_mind_looks_for_what_it_lacks_only_if_it_explores():
    berries = "(stock berries :at p-7-8)"
    assert "(eat p-7-8)" in terms(forager(berries).step(90, events=True), "done")
    assert not of(forager(berries, "go eat").step(90, events=True), "done")


def test_an_explorer_records_each_place_that_it_has_seen_once():
    ada, seen = forager("").agents["ada"], set()
    for _ in ada.world.ticks(40):
        seen |= {row["?p"] for row in ada.world.query("(is ?p place) (near ada ?p 1)")}
    glimpses = ada.inspection().minds.glimpses[0].tolist()
    places = [
        (view >> SENSE_BITS) + bit
        for view, _, bits in glimpses
        for bit in range(32)
        if bits >> bit & 1
    ]
    assert sorted(places) == sorted(int(x) + 9 * int(y) for _, x, y in (p.split("-") for p in seen))


def test_why_says_what_it_is_looking_for():
    ada = forager("").run(5).agents["ada"]
    assert ada.activity == "exploring"
    assert "to look for (at berries ?place)" in ada.why()


def test_a_hopeless_search_does_not_keep_other_needs_waiting_for_ever():
    more = """(predicate rested (agent)) (action nap () :add ((rested self)))
        (need fatigue :goal (rested self) :start 0.5 :rises 0)"""
    events = forager(more, "go eat nap explore", "hunger fatigue").step(400, events=True)
    assert when(events, "explore")[0] < when(events, "done", "(nap)")[0]


def test_a_guard_goes_to_where_the_thief_last_was_and_then_looks_around():
    events = world(
        """(grid 30 1) (predicate caught (agent)) (sense eyes :of (at caught) :range 3 :agents true)
        (action arrest (?x - thief ?p - place) :pre ((at self ?p) (at ?x ?p)) :add ((caught ?x)))
        (need justice :if ((not (caught tom))) :goal (caught tom))
        (kind guard :needs (justice) :senses (eyes) :actions (go arrest explore)) (kind thief)
        (agent gus :kind guard :at p-10-0) (agent tom :kind thief :at p-22-0)
        (belief (gus) (at tom p-15-0))"""
    ).step(80, events=True)
    assert of(events, "explore")[0]["to"] == "p-15-0"
    assert "(arrest tom p-22-0)" in terms(events, "done")


def test_it_looks_for_the_means_before_it_goes_to_see_whether_the_goal_is_met():
    hauling = """(need store :if () :goal (at berries p-8-8 9))
    (action pick (?p - place) :pre ((at self ?p) (at berries ?p))
      :does ((take berries ?p 1) (put berries self 1)))
    (action drop () :pre ((at self p-8-8)) :does ((take berries self 1) (put berries p-8-8 1)))"""
    events = forager(hauling, "go pick drop explore", "store").step(4, events=True)
    assert terms(events, "explore")[0] == "(at berries ?place)"


def test_with_wide_sight_it_finds_what_is_tucked_away_and_keeps_few_glimpses():
    land = world(
        FORAGER.replace("(grid 9 9)", "(grid 60 40)").replace(":range 1", ":sight 6")
        + """(kind forager :needs (hunger) :senses (eyes) :actions (go eat explore))
        (stock berries :at p-59-39)"""
    )
    assert "(eat p-59-39)" in terms(land.step(900, events=True), "done")
    assert len(land.agents["ada"].inspection().minds.glimpses[0]) < 60 * 40 / 5
