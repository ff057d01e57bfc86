import tickwork as tw
from tests.world.pond import POND, Pond


def test_commands_and_scheduled_events_take_effect_on_their_ticks():
    world = tw.loads(POND, plugins=[Pond], fish=10)
    world.command("(net 1)")
    assert world.metrics()["fish"] == 10
    events = world.step(4, events=True)
    assert [(e["tick"], e["event"]) for e in events] == [(1, "effect"), (3, "hatch"), (4, "effect")]
    assert world.metrics()["fish"] == 8
    assert world.metrics()["nets"] == 2
    assert world.fork().digest() == world.digest()
