"""Classic agent-based models as world files, beside the same rules in Mesa."""

import gc
import math
import statistics
from collections.abc import Iterator

import tickwork as tw
from benchmarks.peers.mesa_models import Schelling, Sir, WolfSheep, WolfSheepWithPatches
from benchmarks.table import Figure, Options, Row, seconds

SMALL = {
    "schelling": {"side": 15, "each": 90},
    "wolf-sheep": {"side": 15, "sheep": 40, "wolves": 10},
    "sir": {"side": 12, "people": 140, "cases": 4},
}
TWINS = [
    ("schelling", Schelling),
    ("wolf-sheep", WolfSheep),
    ("wolf-sheep", WolfSheepWithPatches),
    ("sir", Sir),
]
EXTREMES = [
    ("schelling", Schelling, {"side": 20, "each": 190, "radius": 1, "alike": 4}),
    ("schelling", Schelling, {"side": 20, "each": 199, "radius": 1, "alike": 3}),
    ("schelling", Schelling, {"side": 20, "each": 40, "radius": 3, "alike": 7}),
    ("wolf-sheep", WolfSheep, {"side": 5, "sheep": 150, "wolves": 40, "regrowth": 2}),
    ("wolf-sheep", WolfSheep, {"side": 20, "sheep": 100, "wolves": 3, "regrowth": 30}),
    ("sir", Sir, {"side": 4, "people": 150, "cases": 1, "beta": 0.01, "gamma": 0.3}),
    ("sir", Sir, {"side": 25, "people": 150, "cases": 5, "beta": 0.9, "gamma": 0.05}),
]
"""Far from the defaults: crowded, sparse, fast and slow."""
CHECKED_TICKS = (1, 2, 4, 7, 11, 16, 22, 30)
MOST_ERRORS = 4
"""Standard errors by which two means may differ. Chance alone passes it once in 16,000 times."""

CROWDS = {
    "schelling": lambda side: {"side": side, "each": side * side * 2 // 5},
    "wolf-sheep": lambda side: {
        "side": side,
        "sheep": side * side // 10,
        "wolves": side * side // 20,
    },
    "sir": lambda side: {
        "side": side,
        "people": side * side * 99 // 100,
        "cases": side * side // 100,
    },
}


def rows(options: Options) -> Iterator[Row]:
    yield _race(options, "schelling", Schelling, 20, 90)
    yield _race(options, "wolf-sheep", WolfSheepWithPatches, 100, 50, "grass as in Mesa's example")
    yield _race(options, "wolf-sheep", WolfSheep, 100, 50, "grass tuned for Mesa")
    yield _race(options, "sir", Sir, 100, None)
    for name, side in ("schelling", 1120), ("wolf-sheep", 2120), ("sir", 1000):
        yield _scaling(options, name, side // 20 if options.quick else side)
    seeds = 10 if options.quick else 200
    for name, twin in TWINS:
        gap = Figure((disagreement(name, twin, seeds),), "standard errors")
        note = f"the largest over all metrics and ticks; {seeds} seeds of {twin.__name__}"
        yield Row(f"{name}: gap from Mesa's means", gap, limit=MOST_ERRORS, note=note)
    gap = max(disagreement(name, twin, seeds, sizes) for name, twin, sizes in EXTREMES)
    work, note = "Far from the defaults: gap from Mesa's means", f"{len(EXTREMES)} settings"
    yield Row(work, Figure((gap,), "standard errors"), limit=MOST_ERRORS, note=note)


def _race(options, name, twin, ticks, target, note="") -> Row:
    """Ticks only. The note gives the ratio with each side's setting up included."""
    sizes = SMALL[name] if options.quick else {}
    tw.load(name, sizes).step(2)
    samples = []
    for seed in range(options.repeats):
        ours = _timed(lambda: tw.load(name, sizes, seed=seed), lambda world: world.step(ticks))  # noqa: B023
        theirs = _timed(lambda: twin(seed, **sizes), lambda model: model.run(ticks))  # noqa: B023
        samples.append((ours[1], theirs[1], sum(theirs) / sum(ours)))
    our_ticks, their_ticks, whole = zip(*samples, strict=True)
    notes = filter(None, [note, f"{statistics.median(whole):.0f}× with setting up"])
    work = f"{name}, {ticks} ticks"
    return Row(work, Figure(our_ticks), "Mesa", Figure(their_ticks), target, note="; ".join(notes))


def _timed(make, run) -> tuple[float, float]:
    gc.collect()  # Neither side pays for the garbage of the other.
    made = []
    return seconds(lambda: made.append(make())), seconds(lambda: run(made[0]))


def _scaling(options, name, side) -> Row:
    """At one density, so that linear time means the same cost for each agent and tick."""
    (few, small), (many, large) = (_cost(name, each, options) for each in (side // 10, side))
    work = f"{name}, {many:,} agents: an agent-tick"
    return Row(work, large, f"Tickwork, {few:,} agents", small, note="1× is linear")


def _cost(name, side, options, ticks=10) -> tuple[int, Figure]:
    samples = []
    for seed in range(min(options.repeats, 3)):
        world, lived, took = tw.load(name, CROWDS[name](side), seed=seed, history_bytes=0), 0, 0.0
        for _ in range(ticks):
            lived += len(world.agents)
            took += seconds(world.step)
        samples.append(took / lived)
    return lived // ticks, Figure(tuple(samples))


def disagreement(name, twin, seeds, sizes=None, **changed) -> float:
    """How far apart the means of a metric get, in standard errors. `changed` is for ours alone."""
    ours, theirs, sizes = [], [], sizes or SMALL[name]
    for seed in range(seeds):
        world, model = tw.load(name, sizes | changed, seed=seed), twin(seed, **sizes)
        ours.append([])
        theirs.append([])
        for tick in CHECKED_TICKS:
            model.run(tick - world.tick)
            world.step(tick - world.tick)
            measured = model.metrics()
            ours[-1] += [world.metrics()[metric] for metric in measured]
            theirs[-1] += measured.values()
    return max(map(errors_apart, zip(*ours, strict=True), zip(*theirs, strict=True)))


def errors_apart(one, other) -> float:
    gap = abs(statistics.fmean(one) - statistics.fmean(other))
    error = math.sqrt((statistics.variance(one) + statistics.variance(other)) / len(one))
    return gap and gap / (error or math.ulp(0))
