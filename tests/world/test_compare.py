import time

import pytest

import tickwork as tw
from tests.world.pond import POND, Pond, pond


def failures(world):
    return {way: found[:2] for way, found in tw.verify(world) if found}


def test_a_sound_world_passes_every_trial():
    world = pond()
    world.command("(net 1)")
    trials = list(tw.verify(world.run(7)))
    assert len(trials) == 8
    assert not any(trial.difference for trial in trials)


def test_verify_names_the_tick_and_field_of_a_system_that_reads_the_clock():
    def late(now):
        if now.tick == 7:
            now.components["stamp"][1] = time.perf_counter_ns()

    builder = tw.Builder("clock", ticks=9).component("calm", [1]).component("stamp", [0, 0])
    assert failures(builder.use(late).build())["again on 1 thread"] == (7, "python.stamp")


@pytest.mark.parametrize(
    ("cheat", "ways"),
    [
        (lambda pond: pond.stage.threads.count == 3, ["on 3 threads"]),
        (lambda pond: pond.stage.events is not None, ["traced and measured"]),
        (lambda pond: not hasattr(pond, "begun"), ["saved and reopened", "forked"]),
        (lambda pond: pond.steps > pond.stage.tick, ["rewound"]),
    ],
)
def test_each_trial_catches_its_own_kind_of_fault(cheat, ways):
    class Faulty(Pond):
        steps = 0

        def begin(self):
            super().begin()
            self.begun = True

        def step(self):
            self.steps += 1
            self.state.nets += self.stage.tick == 2 and cheat(self)

    assert failures(tw.loads(POND, plugins=[Faulty])) == dict.fromkeys(ways, (2, "faulty.nets"))


def test_diff_finds_where_runs_part_even_if_they_meet_again():
    def heal(now):
        now.components["wound"][1] = now.tick == 3 and now.random("luck").integers(1, 99)

    builder = tw.Builder().component("wound", [0, 0]).use(heal)
    found = tw.diff(builder.build(seed=1).run(6), builder.build(seed=2).run(6))
    assert found[:2] == (3, "python.wound[1]")


def test_diff_follows_commands_and_tells_a_prefix_from_the_same_run():
    world = pond().run(6)
    other = world.fork()
    assert tw.diff(world, other) is None
    assert tw.diff(world.run(3), other)[:2] == (6, "tick")
    other.command("(net 0)")
    assert str(tw.diff(world, other.run(3))) == "tick 7, field pond.nets: 1 against 2"


def test_verify_has_done_its_work_when_it_returns():
    assert [trial.difference for trial in tw.verify(tw.load("empty-cave"), 2)[:]] == [None] * 7
