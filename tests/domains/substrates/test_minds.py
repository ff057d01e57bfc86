import pytest

import tickwork as tw

INTRUDER = """
(world intruder :seed 1)
(param foothold true)
(places basement hall)
(things badge)
(predicate reported (thing))
(stock badge :at hall :amount 1)

(gates vlan security)
(device rack)
(device switch :opens security)
(device camera :shows hall :sense sight)
(cable rack switch :gate vlan)
(cable switch camera :gate security)
(control machine rack)
(key machine vlan :when $foothold)
(contact machine handler :by email)
(reads handler email :every 20)

(sense sight :of (at) :range 0)
(action crack ()
  :pre ((has-key self vlan))
  :add ((controls self switch) (reaches self camera) (runs self nothing rack))
  :does ((compromise self switch)))
(action watch (?d - device) :pre ((reaches self ?d)) :add ((taps self ?d)) :does ((tap self ?d)))
(automation nothing)
(need eyes :if ((controls self rack)) :goal (taps self camera))
(reaction report :on (at badge hall) :do ((tell handler (at badge hall) :by email)))

(kind program :needs (eyes) :senses (sight) :actions (crack watch) :reactions (report))
(kind person :senses (sight))
(agent machine :kind program :at basement)
(agent handler :kind person :at basement)
"""


@pytest.mark.parametrize("foothold", [True, False])
def test_a_mind_plans_its_way_to_a_camera_and_passes_on_what_it_shows(foothold):
    world = tw.loads(INTRUDER, foothold=foothold)
    events = world.step(25, events=True)
    seen = [
        (event["agent"], event["source"])
        for event in events
        if event["event"] == "percept" and event["term"] == "(at badge hall)"
    ]
    assert seen == [("machine", "sight"), ("handler", "machine")] * foothold
    assert world.query("(runs ?who ?what ?where)") == []


def test_a_worlds_own_predicate_may_be_about_a_domains_sort():
    world = tw.loads(INTRUDER + "(predicate noisy (device)) (fact (noisy rack))")
    assert world.query("(noisy ?d)") == [{"?d": "rack"}]


def test_a_feed_does_not_pass_from_the_dead_to_the_next_born():
    world = tw.loads("""(world w) (places home hall store) (things wood dust)
        (sense sight :of (at)) (need stocked :goal (at wood store) :start 1)
        (kind k :senses (sight) :needs (stocked)) (agent ada :kind k :at home)
        (device camera :shows hall :sense sight :owner ada)
        (on-tick 2 (remove ada)) (on-tick 3 (spawn k home))
        (on-tick 6 (put wood store)) (on-tick 8 (put dust hall))""").run(5)
    assert world.fork().run(5).digest() == world.run(5).digest()


def test_only_the_step_that_was_refused_is_told_with_the_reason():
    world = tw.loads("""(world w) (places shop) (predicate night ()) (account purse)
        (action buy () :does ((pay purse outside 5))) (kind k :actions (buy)) (agent ada :kind k)
        (on-tick 1 (do ada (buy) (tell anyone (night))))""")
    failures = [event for event in world.step(4, events=True) if event["event"] == "failed"]
    assert [event.get("reason") for event in failures] == ["purse cannot cover 5", None]
