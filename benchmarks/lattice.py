"""The lattice beside a plain C one, which must reach the same totals. Both use every core."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec

import tickwork as tw
from benchmarks.peers.lattice_c import Baseline, library
from benchmarks.table import Figure, Options, Row, seconds

PEER = "C, OpenMP"


class Scene:
    """A built-in world that goes back to tick 0 in place, as the baseline does."""

    def __init__(self, name: str, side: int, **knobs: int) -> None:
        self.name, self.side, self.knobs = name, side, knobs
        self.world = tw.load(name, knobs, side=side, history_bytes=0)
        self._start = self.world.snapshot()

    def time(self, ticks: int) -> float:
        self.world.simulation.restore(self._start)
        self.world.tick = 0
        return seconds(lambda: self.world.step(ticks)) / ticks


def beside_c(scene: Scene, ticks: int, repeats: int) -> tuple[Figure, Figure]:
    """Seconds a tick. The first round is dropped, so that neither pays for page faults."""
    rounds = []
    with contextlib.closing(Baseline(scene.side, **scene.knobs)) as baseline:
        for _ in range(1 + repeats):
            baseline.start(scene.name)
            rounds.append((scene.time(ticks), seconds(lambda: baseline.step(ticks)) / ticks))
        if not baseline.metrics().items() <= scene.world.metrics().items():
            raise AssertionError(f"{baseline.metrics()} is not {scene.world.metrics()}")
    ours, theirs = zip(*rounds[1:], strict=True)
    return Figure(ours), Figure(theirs)


def dense(options: Options) -> Iterator[Row]:
    side = 32 if options.quick else 128
    gas = Scene("gas", side)
    ours, theirs = beside_c(gas, 20, min(options.repeats, 3))
    yield Row(f"Lattice gas, {side}³, a tick of 1 to 20", ours, PEER, theirs, target=5)

    size = Figure((gas.world.lattice.storage()["bytes"] / side**3,), "B")
    theirs = Figure((library().bytes_a_site(),), "B")
    yield Row("Lattice gas, memory a site", size, PEER, theirs, limit=200)

    knobs = {"vol_share": 96, "chain_share": 48, "res_emit": 1, "par_flip": 16, "fusion_wall": 511}
    ours, theirs = beside_c(Scene("gas", side // 2, **knobs), 40, min(options.repeats, 3))
    note = "five knobs turned; no fusion, so confirms never stop"
    yield Row(f"Lattice gas, {side // 2}³, a tick of 1 to 40", ours, PEER, theirs, note=note)


def sparse(options: Options) -> Iterator[Row]:
    side, ticks = (64, 30) if options.quick else (256, 300)
    ours, theirs = beside_c(Scene("knot", side), ticks // 3, min(options.repeats, 3))
    note = "the baseline skips vacuum too"
    yield Row(
        f"Lattice knot in {side}³, a tick of 1 to {ticks // 3}",
        ours,
        PEER,
        theirs,
        target=300,
        note=note,
    )

    scenes = [Scene("knot", side) for side in (64, 256, 1024)]
    rounds = [[scene.time(ticks) for scene in scenes] for _ in range(1 + 2 * options.repeats)]
    small, *larger = map(Figure, zip(*rounds[1:], strict=True))
    for scene, figure in zip(scenes[1:], larger, strict=True):
        note = f"{scene.world.lattice.storage()['chunks']} chunks at the end"
        yield Row(f"Lattice knot in {scene.side}³, a tick", figure, "in 64³", small, 1, note=note)


def ranks(options: Options) -> Iterator[Row]:
    search = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    mpiexec = shutil.which("mpiexec", path=search)
    if not mpiexec or not find_spec("mpi4py"):
        print("lattice: no mpiexec or no mpi4py, so ranks are not timed")
        return
    side = 32 if options.quick else 128
    run = [
        sys.executable,
        "-m",
        "tickwork",
        "run",
        "gas",
        f"--set=side={side}",
        "--ticks=20",
        "--json",
    ]
    ways = [mpiexec, "-n", "2", *run, "--mpi", "--threads=1"], [*run, "--threads=2"]
    rounds = [
        [json.loads(subprocess.check_output(w)) for w in ways] for _ in range(options.repeats)
    ]
    if len({result["digest"] for results in rounds for result in results}) > 1:
        raise AssertionError("ranks and threads disagree")
    spread, threaded = (
        Figure(tuple(r["seconds"] / 20 for r in way)) for way in zip(*rounds, strict=True)
    )
    yield Row(f"Lattice gas, {side}³, 2 MPI ranks, a tick", spread, "2 threads", threaded, 0.8)


def rows(options: Options) -> Iterator[Row]:
    yield from dense(options)
    yield from sparse(options)
    yield from ranks(options)
