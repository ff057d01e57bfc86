import pytest

import tickwork as tw
from tests.minds import kit

pytestmark = pytest.mark.filterwarnings("ignore::tickwork.core.errors.WorldWarning")

CAMP = """(places camp) (things pie) (predicate fire ()) (predicate smoke ())
(predicate sick (agent)) (action douse () :del ((smoke))) (action run ()) (kind wolf)
(rule inference (fire) :if ((smoke))) (sense nose :of (smoke)) (sense eyes :of (at fire sick))
(sense glance :of (at)) (agent ada :kind k)
(need alarm :if ((fire)) :goal (not (smoke))) (need care :if ((sick ?who)) :goal (not (smoke)))
(need rest :if ((sick self)) :goal (not (smoke))) (reaction flee :on (fire) :do ((run)))
(reaction hide :on (at ?w ?p) :if ((is ?w wolf)) :do ((run)))"""


@pytest.mark.parametrize(
    ("options", "more", "warning"),
    [
        (":needs (alarm)", "", "no sense that shows (fire), so unless it is told, alarm never"),
        (":needs (alarm) :senses (nose)", "", "alarm never opens"),
        (":needs (alarm) :senses (nose) :rules (inference)", "", None),
        (":needs (alarm) :senses (eyes)", "", None),
        (":needs (alarm)", "(board fire)", None),
        (":needs (alarm)", "(fact (fire) :known true)", None),
        (":needs (alarm)", "(belief (ada) (fire))", None),
        (":needs (care)", "", "(sick ?who)"),
        (":needs (rest)", "", None),
        (":reactions (flee)", "", "flee never fires"),
        (":reactions (flee)", "(fact (fire) :known true)", "flee never fires"),
        (":reactions (flee) :senses (nose) :rules (inference)", "", "conclusion is no percept"),
        (":reactions (flee)", "(agent bo :kind wolf :idle ((tell ada (fire))))", None),
        (":reactions (hide) :senses (glance)", "", "no sense with :agents true"),
        (":reactions (hide) :senses (eyes)", "", None),
    ],
)
def test_waiting_for_what_a_mind_cannot_learn_is_warned_of(options, more, warning):
    camp = CAMP.replace(":on (fire)", ":on (smoke)") if "board" in more else CAMP
    found = kit.world(f"{camp} (kind k :actions (douse) {options}) {more}").stage.mistakes.warnings
    assert [warning in str(each) for each in found] == [True] * bool(warning)


def test_a_daemon_may_show_it_anything():
    def omen(senses):
        senses.show("ada", "(fire)")

    world = tw.loads(f"(world w) {CAMP} (kind k :reactions (flee))", plugins=[tw.daemon(omen)])
    assert not world.stage.mistakes.warnings and kit.of(world.step(2, events=True), "react")
