"""Gates and senses may test whatever a law can."""

import pytest

import tickwork as tw

TOWN = """
(world town :seed 1) (places yard hall cellar) (path yard cellar) (things coin)
(predicate guest (agent)) (predicate rested (agent))
(attribute rank (agent)) (attribute light (place))
(kind page) (agent low :kind page :at yard) (agent high :kind page :at yard :values (rank 3))
"""


@pytest.mark.parametrize(
    "gate",
    [
        "(> (rank self) 2)",
        "(or (guest self) (>= (rank self) (most ?a (rank ?a))))",
        "((near self ?b 2) (< (rank ?b) (rank self)) (not (guest self)))",
    ],
)
def test_only_those_whom_a_gate_admits_wander_through_it(gate):
    roam = "(law roam :if ((is ?a page)) :does ((wander ?a)))"
    world, guests = tw.loads(f"{TOWN} (path yard hall :if {gate}) {roam}", unattended=True), set()
    for _ in range(30):
        guests |= {row["?a"] for row in world.run(1).query("(at ?a hall)")}
    assert guests == {"high"}


CLIMBER = """
(action train () :pre ((at self cellar)) :does ((add (rank self) 1)))
(action rest () :pre ((at self hall)) :add ((rested self)))
(need comfort :goal (rested self) :start 1)
(kind climber :needs (comfort) :actions (go train rest)) (agent cy :kind climber :at yard)
"""


@pytest.mark.parametrize("gate", ["(> (rank self) 1)", "(or (guest self) (= (rank self) 2))"])
def test_a_mind_earns_what_a_gate_asks_for(gate):
    events = tw.loads(f"{TOWN} {CLIMBER} (path yard hall :if {gate})").step(20, events=True)
    done = [each["term"] for each in events if each["event"] == "done"]
    assert done[:6] == ["(go cellar)", "(train)", "(train)", "(go yard)", "(go hall)", "(rest)"]


@pytest.mark.parametrize("condition", ["(> (light ?place) 2)", "(> (tick) 3)"])
def test_a_sense_looks_again_when_a_number_in_its_condition_changes(condition):
    world = tw.loads(f"""{TOWN} (stock coin :at cellar :amount 1)
        (law dawn :does ((add (light cellar) 1)))
        (sense sight :of (at) :range 1 :if {condition})
        (kind watcher :senses (sight) :actions (go)) (agent di :kind watcher :at yard)""")
    assert not world.run(2).query("(believes di (at coin cellar))")
    assert world.run(3).query("(believes di (at coin cellar))")
