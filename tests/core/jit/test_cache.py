"""Each run is a process of its own, with a cache folder of its own."""

import os
import subprocess
import sys

import pytest

HELPER = """
from tickwork.core.kernel import kernel
STEP = {step}
@kernel
def step(value):
    return value + STEP
"""
PROGRAM = """
import helper
from tickwork.core.kernel import kernel
@kernel
def twice(value):
    return helper.step(helper.step(value))
print(twice(1), sum(twice.entry._cache_misses.values()))
"""


@pytest.fixture
def run(tmp_path):
    def run(program=PROGRAM, step=1, **settings):
        """The result, and how often it had to be compiled."""
        (tmp_path / "helper.py").write_text(HELPER.format(step=step))
        settings |= {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DISABLE_JIT": "0"}
        command = [sys.executable, "-B", "-c", program]
        said = subprocess.check_output(command, cwd=tmp_path, env=os.environ | settings, text=True)
        return tuple(map(int, said.split()))

    return run


def test_a_kernel_with_no_source_file_is_cached_until_a_helper_elsewhere_changes(run):
    assert [run(), run(), run(step=10), run()] == [(3, 1), (3, 0), (21, 1), (3, 0)]


def test_a_damaged_file_is_compiled_again_and_replaced(run, tmp_path):
    run()
    (file,) = (tmp_path / "cache").rglob("*.code")
    whole = file.read_bytes()
    for damaged in (b"", whole[:1024] + bytes(1024) + whole[2048:]):
        file.write_bytes(damaged)
        assert run() == (3, 1)
    assert run() == (3, 0)


def test_two_kinds_of_cpu_keep_their_own_code_in_one_folder(run, tmp_path):
    run()
    (own,) = (tmp_path / "cache").rglob("*.code")
    code = own.read_bytes()
    assert run(NUMBA_CPU_NAME="generic") == (3, 1)
    assert own.read_bytes() == code
    assert len(list((tmp_path / "cache").rglob("*.code"))) == 2


def test_two_versions_of_a_kernel_from_the_cache_stay_apart_in_one_process(run):
    program = """
from tickwork.core.kernel import kernel
def version(step):
    space = {{}}
    exec(f"def add(value): return value + {{step}}", space)
    return kernel(space["add"])
print(*[version(step)(0) for step in {}])
"""
    assert [run(program.format(steps)) for steps in ([1], [2], [1, 2, 1])] == [
        (1,),
        (2,),
        (1, 2, 1),
    ]
