import pytest

import tickwork as tw

FOG = """
(world fog)
(places here there)
(path here there)
(things ghost)
(predicate misty (place))
(predicate dark ())
(predicate tipsy (agent))
(fact (misty there))
(sense sight :of (at misty) :range 1)
(filter fancy :on (misty ?p) :if ({condition}) :becomes ((at ghost ?p)))
(kind walker :senses (sight))
(agent ada :kind walker :at here)
(on-tick 3 {begin})
(on-tick 6 {end})
"""


@pytest.mark.parametrize(
    ("condition", "begin", "end"),
    [
        ("(dark)", "(assert (dark))", "(retract (dark))"),
        ("(tipsy self)", "(assert (tipsy ada))", "(retract (tipsy ada))"),
        ("(at self ?p)", "(move ada there)", "(move ada here)"),
    ],
)
def test_what_stays_in_view_looks_different_while_a_filters_condition_holds(condition, begin, end):
    world = tw.loads(FOG.format(condition=condition, begin=begin, end=end))
    ada = world.agents["ada"]
    for _ in world.ticks(8):
        is_fooled = 3 <= world.tick < 6
        assert ada.believes("(at ghost there)") == is_fooled
        assert ada.believes("(misty there)") != is_fooled


def test_a_numbed_body_is_felt_again_when_the_condition_ends():
    world = tw.loads("""
        (world numb) (places ward) (predicate hurt (agent)) (predicate drugged (agent))
        (sense sight :of (at))
        (filter numbness :on (hurt self) :if ((drugged self)) :becomes ())
        (kind patient :senses (sight))
        (agent ada :kind patient :facts ((hurt self) (drugged self)))
        (on-tick 3 (retract (drugged ada)))""")
    felt = [world.agents["ada"].believes("(hurt self)") for _ in world.ticks(4)]
    assert felt == [False, False, True, True]
