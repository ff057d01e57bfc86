"""The village beside Mesa and an earlier commit, and other worlds of minds beside the village."""

import contextlib
import functools
import math
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy.spatial import KDTree

import tickwork as tw
from benchmarks.peers.village import Village
from benchmarks.table import Figure, Options, Row, measure, seconds, side_by_side
from tickwork.core.threads import Threads

T = TypeVar("T")

PEOPLE_A_PLACE = 8
_OWN = Path(tw.__file__).parents[1]

_VILLAGE_ON_CALL = """
import sys, tickwork
world = tickwork.load("village", side={side}, people={people})
for ticks in sys.stdin:
    world.step(int(ticks))
    print(world.metrics()["meals"], flush=True)
"""


def rows(options: Options) -> Iterator[Row]:
    people = 20_000 if options.quick else 1_000_000
    yield from _village(people, options)
    if options.baseline:
        yield beside_baseline(people, options.baseline)
    yield serial_share(people)
    yield from scaling(people)
    yield from _other_worlds(people // 10)
    yield from with_numbers(people // 10)
    if not options.quick:
        yield from _start_up(options.baseline)


def _side(people: int) -> int:
    return round((people / PEOPLE_A_PLACE) ** 0.5)


def _rate(world: tw.World, start: int = 100, stop: int = 300) -> Figure:
    """Mind-ticks a second, in four stretches of equal length."""
    world.step(start)
    stretch = (stop - start) // 4
    times = [seconds(lambda: world.step(stretch)) for _ in range(4)]
    return Figure(tuple(times)).rate(stretch * len(world.agents), "steps")


def _run_village(people: int) -> tuple[Figure, Figure, int, int, float]:
    tw.load("village")
    start = time.perf_counter()
    village = tw.load("village", side=_side(people), people=people)
    loading = Figure((time.perf_counter() - start,))
    rate = _rate(village)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    state = sum(values.nbytes for values in village.snapshot().values())
    return rate, loading, peak, state, village.metrics()["meals"] / people


def _village(people: int, options: Options) -> Iterator[Row]:
    peer = Village(people // 10, _side(people // 10))
    theirs = measure(peer.step, options.repeats).rate(people // 10, "steps")
    small = tw.load("village")  # Compiling here keeps the compiler's memory out of the peak.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as alone:
        rate, loading, peak, state, meals = alone.submit(_run_village, people).result()
    ticks = f"{rate.median / people:.1f} ticks a second"
    yield Row(f"village, {people:,} minds", rate, "Mesa", theirs, target=100, note=ticks)
    yield Row("The same: state a mind", Figure((state / people,), "B"), limit=1000)
    yield Row("The same: peak memory", Figure((peak,), "B"), limit=1.5e9)
    yield Row("The same: loading", loading, limit=3)

    small.step(300)
    share = meals / (small.metrics()["meals"] / 1000)
    yield Row("The same: meals a person, against 1,000 minds", Figure((share,), "×"))
    fed = []
    for budget in ("default", "unlimited"):
        village = tw.load("village", side=_side(people // 10), people=people // 10, budget=budget)
        village.step(300)
        fed.append(village.metrics()["meals"])
    yield Row("Meals on the default budget, against unlimited", Figure((fed[0] / fed[1],), "×"))


@contextlib.contextmanager
def _village_of(source: Path, people: int) -> Iterator[Callable[[int], int]]:
    """In a process that imports Tickwork from a folder. A call runs ticks, and counts the meals."""
    command = [sys.executable, "-c", _VILLAGE_ON_CALL.format(side=_side(people), people=people)]
    environment, pipe = os.environ | {"PYTHONPATH": str(source.resolve())}, subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, text=True) as process:

        def step(ticks: int) -> int:
            assert process.stdin and process.stdout
            print(ticks, file=process.stdin, flush=True)
            return int(process.stdout.readline())

        yield step


def beside_baseline(people: int, checkout: Path) -> Row:
    """Over ticks 100 to 300, taking turns of 20."""
    with _village_of(_OWN, people) as ours, _village_of(checkout / "src", people) as theirs:
        ours(100)
        theirs(100)
        times = side_by_side(lambda: ours(20), lambda: theirs(20), repeats=10, warm=False)
        note = f"{ours(0) / theirs(0):.3f} times as many meals"
    now, then = (each.rate(20 * people, "steps") for each in times)
    return Row(f"village, {people:,} minds", now, "The baseline", then, target=2, note=note)


class _TimedThreads(Threads):
    """Counts the processor time of the work that is spread over threads."""

    spread = 0.0

    def run(self, function: Callable[..., T], calls: Sequence[tuple[Any, ...]]) -> list[T]:
        start, results = time.process_time(), super().run(function, calls)
        self.spread += time.process_time() - start if len(calls) > 1 else 0
        return results


def serial_share(people: int) -> Row:
    """Of the processor time, so it does not depend on how many cores there are."""
    threads, shares = _TimedThreads(2), []
    village = tw.load("village", side=_side(people), people=people, threads=threads)
    village.step(100)
    for _ in range(4):
        threads.spread, start = 0.0, time.process_time()
        village.step(50)
        shares.append(100 * (1 - threads.spread / (time.process_time() - start)))
    return Row("The same: the part on one thread", Figure(tuple(shares), "%"), limit=3)


def scaling(people: int) -> Iterator[Row]:
    """On 2, 4, 8 … of the cores that there are, each taking turns with one thread."""
    size = {"side": _side(people), "people": people}
    for power in range(1, Threads().count.bit_length()):
        villages = [tw.load("village", **size, threads=count) for count in (2**power, 1)]
        for village in villages:
            village.step(100)
        turns = [functools.partial(village.step, 10) for village in villages]
        many, one = (t.rate(10 * people, "steps") for t in side_by_side(*turns, repeats=5))
        yield Row(f"The same, on {2**power} threads", many, "one thread", one)


def _roads(side: int) -> str:
    """Scattered places, and paths of two lengths between those that are close."""
    cells = np.indices((side, side)).reshape(2, -1).T
    points = cells + np.random.default_rng(1).random(cells.shape)
    names = [f"p-{x}-{y}" for x, y in cells]
    paths = (
        f"(path {names[a]} {names[b]} :length {1 + (math.dist(points[a], points[b]) > 1)})"
        for a, b in sorted(KDTree(points).query_pairs(1.3))
    )
    return f"(places {' '.join(names)}) {' '.join(paths)}"


def _other_worlds(people: int) -> Iterator[Row]:
    """Each may cost twice as much a mind as the village."""
    size = {"side": _side(people), "people": people}
    village = _rate(tw.load("village", **size))
    text = (resources.files("tickwork") / "worlds/village.world").read_text("utf-8")
    kinds = "".join(
        f"(agents {people // 100} :kind villager :at random :pace {3 + n % 3} :retry {30 + n})"
        for n in range(100)
    )
    corners = np.random.default_rng(1).integers(0, size["side"], (size["side"] ** 2 // 4, 4))
    shortcuts = "".join(
        f"(path p-{x}-{y} p-{u}-{v} :length {1 + x % 3})" for x, y, u, v in corners if x != u
    )
    rules = "".join(
        f"(predicate p{n} (place)) (rule r{n} (p{n} ?p) :if ((at fish ?p) (at water ?p)))"
        for n in range(100)
    )
    held = f":rules ({' '.join(f'r{n}' for n in range(100))}) :reach 2"
    variants = {
        "an irregular map": text.replace("(grid $side $side)", _roads(size["side"])),
        "random shortcuts across the map": text + shortcuts,
        "a hundred kinds": text.replace("(agents $people :kind villager :at random)", kinds),
        "a hundred rules": text.replace(":reach 2", held) + rules,
        "no forgetting": text.replace(":memory 400", ""),
        "no macros": text.replace(":reach 2", ":reach 2 :compiles-above never"),
        "wide frames, no macros": text.replace(
            ":reach 2", ":reach 4 :compiles-above never"
        ).replace(":frame-bits 64", ":frame-bits 256"),
    }
    for name, variant in variants.items():
        yield Row(f"village with {name}", _rate(tw.loads(variant, size)), "village", village, 1 / 2)
    crowded = _rate(tw.load("village", side=6, people=people))
    yield Row("village in 36 crowded places", crowded, "village", village, 1 / 2)

    crowd = {"folk": people * 2 // 3, "cooks": people // 6, "thieves": people // 6}
    culture = _rate(tw.load("culture", side=round((people / 6) ** 0.5), **crowd), 1500, 1700)
    yield Row(f"culture, {people:,} minds", culture, "village", village, 1 / 2)
    rumour = _rate(tw.load("rumour", people=people, liars=people // 30), 100, 380)
    yield Row(f"rumour, {people:,} minds", rumour, "village", village, 1 / 2)


def with_numbers(people: int) -> Iterator[Row]:
    """The market, and first worlds such as a newcomer might write."""
    size = {"side": _side(people), "people": people}
    village = _rate(tw.load("village", **size))
    for world in ["market", *sorted(Path(__file__).with_name("worlds").glob("*.world"))]:
        rate = _rate(tw.load(world, **size))
        yield Row(f"{Path(world).stem}, {people:,} minds", rate, "village", village, 1 / 2)


def _start_up(baseline: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as caches:

        def run(source: Path, *arguments: str) -> None:
            command = [sys.executable, "-m", "tickwork", *arguments]
            cache = f"{caches}/{'own' if source == _OWN else 'baseline'}"
            settings = {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(source.resolve())}
            subprocess.run(command, env=os.environ | settings, capture_output=True, check=True)

        def village(source: Path = _OWN) -> None:
            run(source, "run", "village", "--ticks", "1")

        first = Figure((seconds(village),))
        if baseline:
            theirs = Figure((seconds(lambda: village(baseline / "src")),))
            yield Row("First run of the village", first, "The baseline", theirs, target=1)
        else:
            yield Row("First run of the village", first, limit=30)
        yield Row("Later runs", measure(village, 3), limit=1.5)
        yield Row("--help", measure(lambda: run(_OWN, "--help"), 3), limit=0.3)
