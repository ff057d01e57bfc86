import pytest

from tests.minds.kit import of, world

STUCK = """(things fish water) (predicate fed (agent)) (predicate quenched (agent))
    (action eat () :pre ((holds self fish)) :add ((fed self)))
    (action drink () :pre ((holds self water)) :add ((quenched self)))
    (need hunger :goal (fed self) :start 0.55 :rises 0.0005 :leak growl {deadline})
    (need thirst :goal (quenched self) :start 0.5 :rises 0.002 :leak pant)
    (kind folk :needs (hunger thirst) :actions (eat drink) :retry 1000 :leaks-at 0.56)
    (agent a :kind folk)"""


@pytest.mark.parametrize("deadline", ["", ":deadline 2500"])
def test_a_stuck_mind_shows_each_change_on_time_though_it_is_seldom_visited(deadline):
    lazy, polled = (world(STUCK.format(deadline=deadline)) for _ in range(2))
    leaks, visits = [], 0
    for tick in range(1, 400):
        visits += lazy.stage.substrates["minds"].state.minds.wakes[0] <= tick
        polled.stage.substrates["minds"].state.minds.wakes.fill(0)
        events = lazy.step(1, events=True)
        assert events == polled.step(1, events=True)
        leaks += [leak["term"] for leak in of(events, "leak")]
    assert leaks[:2] == ["growl", "pant"]
    assert visits < 60
