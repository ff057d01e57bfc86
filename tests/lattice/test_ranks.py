import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import tickwork as tw

SEARCH = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
MPIEXEC = shutil.which("mpiexec", path=SEARCH)

pytestmark = pytest.mark.skipif(
    not (MPIEXEC and find_spec("mpi4py")),
    reason="needs mpi4py and mpiexec: pip install mpi4py mpich",
)

CROSSING = """
(world crossing :ticks 14)
(lattice 16 16 32)
(gas :from (0 12 0) :to (15 15 31))
(string (0 1 7) :along (1 0 1) :length 15)   ; snaps across z = 8 and z = 16
(string (2 5 5) :along (1 0 -1) :length 12)  ; and across the seam of the torus
(on-tick 3 (knobs :dd_shift 1 :vol_share 64) (beam (4 4 14) :along all :length 3 :count 9 :nu 200))
(metric middle (lattice energy :from (0 0 5) :to (15 15 20)))
"""


def mpiexec(ranks, *arguments):
    command = [MPIEXEC, "-n", str(ranks), sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


def run(ranks, *arguments):
    result = mpiexec(ranks, "-m", "tickwork", "run", *arguments, "--mpi", "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_ranks_agree_with_one_process_while_strings_break_across_them(ranks, tmp_path):
    (path := tmp_path / "crossing.world").write_text(CROSSING)
    alone = tw.load(path).run()
    assert alone.lattice.census()["break"] >= 2
    spread = run(ranks, path)
    assert (spread["digest"], spread["metrics"]) == (alone.digest(), alone.metrics())


def test_a_save_opens_on_any_number_of_ranks_even_more_than_there_are_layers(tmp_path):
    alone = tw.load("gas", side=16)
    first, second = tmp_path / "first.tick", tmp_path / "second.tick"
    run(2, "gas", "--set=side=16", "--ticks=3", "--save", first)
    assert tw.load(first).digest() == alone.run(3).digest()
    run(3, first, "--ticks=3", "--save", second)
    assert tw.load(second).run(2).digest() == alone.run(5).digest()


def test_each_rank_holds_only_its_part_as_a_beam_passes_through(tmp_path):
    (script := tmp_path / "beam.py").write_text("""
import tickwork as tw
from tickwork.experiments.ranks import ranks

with ranks() as threads:
    spread, alone = tw.Lattice((8, 8, 128), threads=threads), tw.Lattice((8, 8, 128))
    for lattice in spread, alone:
        lattice.write((0, 0, 60), 10, mass_flight=5)
        lattice.step(140)
    assert spread.digest() == alone.digest()
    assert spread.storage()["chunks"] <= 4  # the last two that it was in, and their ghosts
    spread.add_gas()
    spread.step()
    print(spread.pool.slots.count)
""")
    result = mpiexec(2, script)
    assert result.stdout.split() == [str(8 + 2 * 2)], result.stderr


@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_on_one_rank_ends_them_all(failing, tmp_path):
    (script := tmp_path / "fail.py").write_text(f"""
from mpi4py import MPI
from tickwork.cli import main
from tickwork.lattice import halo

def fail(pool, peers):
    raise MemoryError("no room here")

if MPI.COMM_WORLD.rank == {failing}:
    halo.exchange = fail
main(["run", "gas", "--set=side=16", "--mpi"])
""")
    result = mpiexec(2, script)
    assert result.returncode == 2
    assert f"rank {failing}: no room here" in result.stderr


def test_a_slow_launcher_has_read_the_error_before_the_ranks_end(tmp_path):
    (script := tmp_path / "fail.py").write_text("""
import fcntl, os, signal, subprocess, sys, termios
from mpi4py import MPI
from mpi4py.util import pkl5
from tickwork.cli import main
from tickwork.lattice import halo

def fail(pool, peers):
    launcher = os.getppid()
    os.kill(launcher, signal.SIGSTOP)  # As if the machine were too busy to run it for a moment.
    subprocess.Popen(["sh", "-c", f"sleep 0.1; kill -CONT {launcher}"])
    raise MemoryError("no room here")

def abort(world, status):
    has_unread_text = any(fcntl.ioctl(sys.stderr, termios.FIONREAD, bytes(4)))
    MPI.COMM_WORLD.Abort(99 if has_unread_text else status)

if MPI.COMM_WORLD.rank == 1:
    halo.exchange, pkl5.Intracomm.Abort = fail, abort
main(["run", "gas", "--set=side=16", "--mpi"])
""")
    result = mpiexec(2, script)
    assert (result.returncode, "rank 1: no room here" in result.stderr) == (2, True)


def test_bad_input_is_reported_once():
    result = mpiexec(2, "-m", "tickwork", "run", "gas", "--set=side=12", "--mpi")
    assert result.returncode == 2
    assert result.stderr.count("multiple of 8") == 1


def test_ranks_on_one_machine_share_its_memory(tmp_path):
    (script := tmp_path / "small.py").write_text("""
from tickwork.cli import main
from tickwork.lattice.storage import chunks, memory

memory.memory = lambda: 6 * chunks.CHUNK_BYTES  # The gas has 8 chunks, and each rank 4 of them.
main(["run", "gas", "--set=side=16", "--ticks=0", "--mpi"])
""")
    result = mpiexec(2, script)
    assert (result.returncode, "GB of memory" in result.stderr) == (2, True)
    assert "gas.world:" in result.stderr
