import os
import subprocess
import sys

import pytest

import tickwork as tw
from tests.embodiment.random_worlds import random_world
from tickwork.core.threads import Threads

TICKS = 70


def digests(world, before_each=lambda: None, events=False):
    seen = []
    for _ in range(TICKS):
        before_each()
        world.step(1, events=events)
        seen.append(world.digest())
    return seen


@pytest.mark.parametrize("seed", range(24))
def test_threads_tracing_and_visiting_everyone_change_nothing(seed):
    text = random_world(seed, jobs=seed % 2)
    expected = digests(tw.loads(text, threads=1))
    assert digests(tw.loads(text, threads=Threads(2, grain=1))) == expected
    assert digests(tw.loads(text, threads=Threads(3, grain=2)), events=True) == expected

    eager = tw.loads(text, threads=1)
    border = eager.stage.substrates["minds"].state
    assert digests(eager, lambda: border.minds.wakes.fill(0)) == expected


@pytest.mark.parametrize("seed", range(24, 36))
def test_a_save_at_any_tick_goes_on_as_the_unbroken_run(seed, tmp_path):
    text = random_world(seed, jobs=seed % 2)
    expected, world = digests(tw.loads(text)), tw.loads(text)
    for tick in range(TICKS):
        if tick % 12 == seed % 12:
            world.save(tmp_path / "run.tick")
            world = tw.load(tmp_path / "run.tick")
        else:
            world.simulation.restore({k: v.copy() for k, v in world.snapshot().items()}, False)
        world.step(1)
        assert world.digest() == expected[tick]


def test_the_trace_is_the_same_at_any_thread_count():
    text = random_world(3, jobs=True)
    one, three = (tw.loads(text, threads=Threads(n, grain=1)) for n in (1, 3))
    assert one.step(TICKS, events=True) == three.step(TICKS, events=True)


def test_the_jit_changes_nothing():
    program = (
        "import tickwork as tw; from tests.embodiment.random_worlds import random_world\n"
        "for seed in (0, 1, 2): w = tw.loads(random_world(seed)); w.step(40); print(w.digest())"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    worlds = [tw.loads(random_world(seed)) for seed in (0, 1, 2)]
    for world in worlds:
        world.step(40)
    assert printed.split() == [world.digest() for world in worlds]
