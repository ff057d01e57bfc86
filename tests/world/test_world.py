import concurrent.futures
import copy
import os
import pickle
import signal
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tickwork as tw
from tests.world.pond import POND, Pond, pond
from tickwork.core import limits
from tickwork.world.persistence import history
from tickwork.world.world import Unfinished


@pytest.fixture
def eager_checkpoints(monkeypatch):
    monkeypatch.setattr(history, "PATIENCE", 0)


def test_commands_and_scheduled_events_take_effect_on_their_ticks():
    world = pond(fish=10)
    world.command("(net 1)")
    assert world.metrics()["fish"] == 10
    events = world.step(4, events=True)
    assert [(e["tick"], e["event"]) for e in events] == [(1, "effect"), (3, "hatch"), (4, "effect")]
    assert world.metrics() == {"fish": 8, "weight": pytest.approx(500, abs=500), "nets": 2}
    assert [type(value) for value in world.metrics().values()] == [int, float, int]


def test_a_refused_command_changes_nothing_and_says_why():
    world, plain = pond(), pond()
    world.command("(net 50)")
    (event,) = world.step(events=True)
    plain.step()
    assert (event["event"], event["reason"]) == ("refused", "too few fish")
    assert world.digest() == plain.digest()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(nett 1)", "did you mean 'net'"),
        ("(net", "never closed"),
        ("", "exactly one"),
        ("(net 1) (net 1)", "exactly one"),
        ("net", "a list in brackets"),
        ("(net " + " " * limits.COMMAND_CHARACTERS + "1)", "characters"),
    ],
    ids=range(6),
)
def test_a_bad_command_is_refused_at_once_and_not_logged(text, cause):
    world = pond()
    with pytest.raises(tw.BadInput, match=cause):
        world.command(text)
    assert world.history.log == {}


plays = st.lists(st.tuples(st.integers(0, 90), st.lists(st.integers(0, 9), max_size=2)), max_size=6)


def play(world, moves):
    """The digest at each tick of a run with commands."""
    digests = [world.digest()]
    for ticks, nets in moves:
        for count in nets:
            world.command(f"(net {count})")
        for _ in range(ticks):
            world.step()
            digests.append(world.digest())
    return digests


@given(plays, st.data(), st.sampled_from([0, 3000, history.BUDGET]))
def test_going_back_to_any_tick_gives_the_digest_that_the_run_had_there(moves, data, budget):
    world = pond(history_bytes=budget)
    digests = play(world, moves)
    for _ in range(3):
        tick = data.draw(st.integers(0, world.tick))
        assert world.fork(tick).digest() == digests[tick]
        world.rewind(tick)
        assert (world.tick, world.digest()) == (tick, digests[tick])


def test_a_rewind_forgets_later_commands(eager_checkpoints):
    world, plain = pond(), pond()
    play(world, [(130, []), (200, [3]), (0, [1])])
    world.rewind(130)
    world.step(300)
    plain.step(430)
    assert world.digest() == plain.digest()
    world.rewind(400)
    assert world.digest() == plain.fork(400).digest()


def test_a_replay_tells_what_happened_and_leaves_the_world_alone():
    world = pond()
    world.step(5)
    world.command("(net 1)")
    events = world.step(4, events=True)
    before = world.digest()
    twin, again = world.replay(6)
    assert again == events
    assert twin.digest() == world.digest() == before


def test_a_fork_and_its_parent_never_affect_each_other_even_on_two_threads():
    def future(world, net):
        return play(world, [(3, [net])] * 60)[-1]

    parent = pond(fish=200)
    parent.command("(net 1)")
    expected = [future(parent.fork(), net) for net in (1, 2)]
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        assert list(pool.map(future, [parent, parent.fork()], [1, 2])) == expected
    assert expected[0] != expected[1]


def test_history_keeps_within_its_budget_and_keeps_the_recent_past_dense(eager_checkpoints):
    world = pond(fish=1000, history_bytes=200_000)
    for _ in range(40):
        world.command("(net 80)")
        world.step(250)
        assert world.history.bytes <= 200_000
    ticks = sorted(world.history.checkpoints)
    held = sum(a.nbytes for each in world.history.checkpoints.values() for a in each.values())
    assert 100_000 < held <= 200_000
    assert ticks[-1] - ticks[-2] < ticks[1] - ticks[0]


def test_a_state_over_the_budget_is_never_even_copied(monkeypatch):
    world = pond(fish=1000, history_bytes=4000)
    monkeypatch.setattr(Pond, "snapshot", lambda _: pytest.fail("took a snapshot"))
    world.step(2 * history.INTERVAL)
    assert world.history.checkpoints == {}


@pytest.mark.parametrize(
    "misuse",
    [
        lambda world: world.rewind(4),
        lambda world: world.rewind(-1),
        lambda world: world.fork(4),
        lambda world: world.step(-1),
        lambda world: world.step(limits.TICKS),
        lambda world: world.replay(0),
        lambda world: world.step(events=["nobody"]),
        lambda world: world.query("(at ?x ?y)"),
    ],
)
def test_an_impossible_request_changes_nothing(misuse):
    world = pond()
    world.step(3)
    before = world.digest()
    with pytest.raises(tw.BadInput):
        misuse(world)
    assert world.digest() == before


def test_after_an_exception_in_a_system_the_world_refuses_to_go_on_until_rewound(tmp_path):
    def fragile(now):
        if now.tick == 5 and broken:
            raise ZeroDivisionError

    broken = True
    world = tw.loads(POND, plugins=[Pond, fragile])
    with pytest.raises(ZeroDivisionError):
        world.step(9)
    assert world.tick == 4
    for use in (world.step, world.digest, world.fork, lambda: world.save(tmp_path / "a.tick")):
        with pytest.raises(Unfinished, match="rewind to tick 4"):
            use()
    assert not list(tmp_path.iterdir())
    broken = False
    world.rewind(4)
    assert world.run(5).digest() == tw.loads(POND, plugins=[Pond, fragile]).run(9).digest()


@pytest.mark.parametrize("advance", [tw.World.step, tw.World.run, tw.World.series])
def test_ctrl_c_lets_the_tick_finish(advance):
    def impatient(now):
        if now.tick == 3:
            os.kill(os.getpid(), signal.SIGINT)

    handler = signal.getsignal(signal.SIGINT)
    world = tw.loads(POND, plugins=[impatient, Pond])
    with pytest.raises(KeyboardInterrupt):
        advance(world, 50)
    assert world.tick == 3
    assert world.metrics() == pond().run(3).metrics()
    assert signal.getsignal(signal.SIGINT) is handler


def test_metrics_come_out_as_an_arrow_table_with_the_same_types_even_when_empty():
    world = pond()
    table, empty = world.record(6, every=2), world.record(0)
    assert table.schema == empty.schema
    assert table["tick"].to_pylist() == [0, 2, 4, 6]
    assert table.to_pylist()[-1] == {"tick": 6, **world.metrics()}


def test_components_are_saved_digested_and_rewound_with_the_rest(tmp_path):
    def diffuse(now):
        heat = now.components["heat"]
        now.components["heat"] = (heat + np.roll(heat, 1)) / 2 + now.random("noise").random(4)

    builder = tw.Builder("rod").component("heat", [8.0, 0, 0, 0]).use(diffuse)
    world = builder.metric("warmth", lambda now: now.components["heat"].sum()).build()
    start = world.digest()
    world.step(3)
    heat = world.components["heat"]
    world.save(tmp_path / "rod.tick")
    world.step(2)
    reopened = tw.load(tmp_path / "rod.tick", plugins=world.model.plugins)
    assert reopened.metrics() == {"warmth": heat.sum()}
    assert reopened.run(2).digest() == world.digest() != builder.build(seed=2).run(5).digest()
    world.rewind(0)
    assert (world.digest(), world.components["heat"].tolist()) == (start, [8, 0, 0, 0])


def test_a_component_keeps_its_type():
    def halve(now):
        now.components["count"] = now.components["count"] / 2

    with pytest.raises(tw.BadInput, match="int64, too narrow"):
        tw.Builder().component("count", [1, 2]).use(halve).build().step()


def test_a_name_stays_text_in_a_notebook():
    page = tw.loads("(world <script>) (param <b> <i>)")._repr_html_()
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<script>", "<i>", "<td><b>"))


def test_a_large_world_that_is_dropped_frees_its_memory_at_once():
    world = pond(fish=3_000_000)
    fish = weakref.ref(world.stage.substrates["pond"].state)
    del world
    assert fish() is None


def test_a_law_is_traced_with_its_values_and_with_any_braces_in_its_names():
    world = tw.loads("""
        (world odd) (places {0} yard) (things {fish}) (kind cat) (agent tom :kind cat :at yard)
        (law feed :if ((at ?a ?p)) :does ((put {fish} {0} 1) (put {fish} ?a 2)))""")
    (event,) = world.step(events=True)
    assert event["does"] == ["(put {fish} {0} 1)", "(put {fish} tom 2)"]


@pytest.mark.parametrize(
    "call",
    [
        lambda world: world.step(1.5),
        lambda world: world.run("2"),
        lambda world: world.series(4, every=1.5),
        lambda world: world.rewind(0.0),
        lambda world: world.replay(1.0),
        lambda world: world.command(["net", 1]),
        lambda world: world.query(None),
        lambda world: world.agents[1.0],
        lambda world: tw.load(world, seed=1.5),
    ],
)
def test_an_argument_of_the_wrong_type_is_bad_input_and_changes_nothing(call):
    world = pond()
    before = world.digest()
    with pytest.raises(tw.BadInput):
        call(world)
    assert world.digest() == before


def test_a_narrow_integer_of_ticks_does_not_wrap_round():
    world = pond().run(5)
    world.step(np.int8(127))
    assert world.tick == 132


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_is_a_fork(duplicate):
    world = pond()
    assert duplicate(world).run(3).digest() == world.run(3).digest()


def test_a_save_and_a_load_agree_on_the_home_folder(tmp_path, monkeypatch):
    world = tw.loads("(world w)").run(2)
    monkeypatch.setenv("HOME", str(tmp_path))
    world.save("~/w.tick")
    assert tw.load("~/w.tick").tick == 2


def test_pickling_a_world_says_what_to_do_instead():
    with pytest.raises(TypeError, match="save it, and load it"):
        pickle.dumps(tw.loads("(world w)"))
