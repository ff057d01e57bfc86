"""The models of `examples/gallery`, beside those of `mesa.examples`."""

import gc
import math
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from functools import partial

import tickwork as tw
from benchmarks.models import errors_apart
from benchmarks.peers import mesa_models
from benchmarks.peers.mesa_examples import GALLERY, TWINS, advance
from benchmarks.table import Figure, Options, Row
from tickwork.world.model.sources import find

LARGE_PASTURE = {"side": 100, "flock": 1000, "pack": 500, "regrowth": 10}
LARGE_PASTURE |= {"sheep_births": 0.4, "wolf_births": 0.2}

GALLERY_TARGET = 50
RACES = [
    # The first six are those of ABMFrameworksComparison, at twice the best lead that it publishes.
    ("flocking, small", "boids.py", {}, 100, 436),
    ("flocking, large", "boids.py", {"birds": 400, "side": 150, "vision": 15}, 100, 330),
    ("Schelling, small", "schelling.py", {}, 20, 98),
    (
        "Schelling, large",
        "schelling.py",
        {"side": 100, "households": 8000, "radius": 2, "alike": 8},
        20,
        90,
    ),
    ("wolf-sheep, small", "wolf_sheep.py", {}, 100, 56),
    ("wolf-sheep, large", "wolf_sheep.py", LARGE_PASTURE, 100, 46),
    ("Boltzmann wealth", "boltzmann.py", {}, 100, GALLERY_TARGET),
    ("Life", "life.py", {}, 100, GALLERY_TARGET),
    ("virus on a network", "virus.py", {"nodes": 1000}, 100, GALLERY_TARGET),
    ("prisoner's dilemma", "prisoners_dilemma.py", {}, 100, GALLERY_TARGET),
    ("civil violence", "civil_violence.py", {}, 50, GALLERY_TARGET),
    ("Sugarscape with traders", "sugarscape.py", {}, 100, GALLERY_TARGET),
]

CURVES = {
    "boids.py": ({"birds": 30, "side": 20, "vision": 4}, 30),
    "boltzmann.py": ({}, 30),
    "life.py": ({"side": 14}, 12),
    "virus.py": ({"nodes": 80}, 30),
    "prisoners_dilemma.py": ({"side": 12}, 10),
    "civil_violence.py": ({"side": 12, "vision": 2, "legitimacy": 0.7}, 15),
    "sugarscape.py": ({"population": 60}, 15),
}
MOST_ERRORS = 4.5
"""Over a few hundred comparisons, chance alone passes this about once in 500 times."""


def rows(options: Options) -> Iterator[Row]:
    for work, file, values, ticks, target in RACES:
        ticks = 2 if options.quick else ticks
        yield _race(options, work, file, values, ticks, target, TWINS[file].make)
    yield _race(
        options,
        "wolf-sheep, large",
        "wolf_sheep.py",
        LARGE_PASTURE,
        2 if options.quick else 100,
        46,
        lambda seed, **_: mesa_models.WolfSheepWithPatches(seed),
        "Mesa, moving at random as ours do",
    )
    yield _first_compile()
    yield from _a_crowd(10_000 if options.quick else 1_000_000)
    seeds = 5 if options.quick else 100
    for file in CURVES:
        gap = Figure((disagreement(file, seeds),), "standard errors")
        note = f"the largest over all metrics and ticks; {seeds} seeds"
        yield Row(f"{file}: gap from Mesa's means", gap, limit=MOST_ERRORS, note=note)


def model_in(file):
    """Its file is run once, as an import would be."""
    found = find(GALLERY / file)
    return found.resolve() if file.endswith(".py") else found


def _race(options, work, file, values, ticks, target, twin, peer="mesa.examples") -> Row:
    """The comparison's own rows include setting up, and the others give that in their note."""
    model, samples = model_in(file), []
    tw.load(model, values).step(2)
    for seed in range(options.repeats):
        ours = _timed(partial(tw.load, model, values, seed=seed, threads=1), tw.World.step, ticks)
        samples.append((*ours, *_timed(partial(twin, seed, **values), advance, ticks)))
    our_ticks, our_whole, their_ticks, their_whole = map(Figure, zip(*samples, strict=True))
    work = f"{work}, {ticks} ticks"
    if target == GALLERY_TARGET:
        note = f"{their_whole.median / our_whole.median:.0f}× with setting up"
        return Row(work, our_ticks, peer, their_ticks, target, note=note)
    note = f"{their_ticks.median / our_ticks.median:.0f}× without setting up"
    return Row(f"{work} and setting up", our_whole, peer, their_whole, target, note=note)


def _timed(make, run, ticks) -> tuple[float, float]:
    """The ticks alone, and with setting up."""
    gc.collect()  # Neither side pays for the garbage of the other.
    made = []
    setting_up = _cpu_seconds(lambda: made.append(make()))
    running = _cpu_seconds(lambda: run(made[0], ticks))
    return running, setting_up + running


def _cpu_seconds(work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _first_compile() -> Row:
    """The engine's own kernels are in the cache, but not this class, which has a new constant."""
    text = (GALLERY / "wolf_sheep.py").read_text("utf-8")
    text = text.replace("MEAL = 13", f"MEAL = {13 + int.from_bytes(os.urandom(4))}")
    text += "\nimport time\nstart = time.process_time()\ntw.load(WolfSheep, unattended=True)"
    text += "\nprint(time.process_time() - start)"
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, "-c", text], cwd=folder, capture_output=True, check=True
        )
    return Row("First load of a new class: wolf-sheep", Figure((float(done.stdout),)), limit=2)


def _a_crowd(people) -> Iterator[Row]:
    model, side = model_in("boltzmann.py"), math.isqrt(people)
    tracemalloc.start()
    world = tw.load(model, people=people, side=side, history_bytes=0).run(2)
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    work = f"Boltzmann wealth, {people:,} agents on as many cells"
    yield Row(f"{work}: memory for each", Figure((size / people,), "B"))
    yield Row(f"{work}: an agent-tick", Figure((_cpu_seconds(lambda: world.step(5)) / 5 / people,)))


def disagreement(file, seeds, **changed) -> float:
    """How far apart the means of a metric get on any tick. `changed` is for ours alone."""
    (values, ticks), twin, model = CURVES[file], TWINS[file], model_in(file)
    ours, theirs = [], []
    for seed in range(seeds):
        world, peer = tw.load(model, values | changed, seed=seed), twin.make(seed, **values)
        ours.append([])
        theirs.append([])
        for _ in range(ticks):
            world.step()
            peer.step()
            measured, own = twin.metrics(peer), world.metrics()
            ours[-1] += [own[name] for name in measured]
            theirs[-1] += map(float, measured.values())
    return max(map(errors_apart, zip(*ours, strict=True), zip(*theirs, strict=True)))
