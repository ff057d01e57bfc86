import pytest

import tickwork as tw


@pytest.mark.parametrize(("takes", "ticks"), [("?n", 4), ("(/ ?load 5)", 3)])
def test_how_long_an_action_takes_may_be_a_number_that_its_precondition_binds(takes, ticks):
    def finishes(takes):
        world = tw.loads(f"""(world w) (things log) (predicate done (agent))
            (action chop () :pre ((holds self log ?n) (= ?load (* 3 ?n)))
              :add ((done self)) :takes {takes})
            (need work :goal (done self) :start 1)
            (kind k :needs (work) :actions (chop) :holds (log 4)) (agent ada :kind k)""")
        return next(e["tick"] for e in world.step(12, events=True) if e["event"] == "done")

    assert finishes(takes) == finishes(ticks) == finishes(1) + ticks - 1
