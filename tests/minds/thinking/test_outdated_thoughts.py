import tickwork as tw

SLOW = """
(world slow :budget 1)
(places shore)
(things fish stone)
(predicate fed (agent))
(sense sight :of (at))
(action eat (?p - place) :pre ((at self ?p) (at fish ?p)) :add ((fed self)))
(need hunger :goal (fed self) :start 1)
(kind fisher :needs (hunger) :senses (sight) :actions (eat) :retry 1000)
(agent ada :kind fisher :at shore)
"""


def story(thing):
    world = tw.loads(f"{SLOW} (on-tick 2 (put {thing} shore 1))")
    return [event["event"] for event in world.step(80, events=True) if event["agent"]]


def test_what_is_seen_during_a_fruitless_thought_keeps_its_goal_off_the_shelf():
    told = story("fish")
    assert "done" in told and "no-plan" not in told


def test_news_that_has_no_bearing_does_not():
    assert story("stone").count("no-plan") == 1
