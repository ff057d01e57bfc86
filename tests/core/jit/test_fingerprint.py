import pytest

from tickwork.core.jit.fingerprint import fingerprint

PROGRAM = """
import enum, math, types
import numpy as np

class Mood(enum.IntEnum):
    CALM = 1
class Settings:
    rate = 0.5
    def scaled(self): return 2
other = types.ModuleType("other")
other.offset, other.unused = 3, 40
TABLE = np.array([4, 5])
UNUSED = 41

def helper(x, bias=6): return helper(x - 1) + 7 if x else bias
def make(captured):
    def step(x):
        inner = lambda: 8 + TABLE[0]
        return helper(x) + Mood.CALM + Settings.rate + other.offset + captured + math.sin(inner())
    return step
step = make(9)
"""


def fingerprint_of(program):
    space = {"__name__": "users_model"}
    exec(program, space)
    return fingerprint(space["step"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("CALM = 1", "CALM = 2"),
        ("0.5", "0.25"),
        ("return 2", "return 2.0"),
        ("= 3, 40", "= 4, 40"),
        ("[4, 5]", "[4, 6]"),
        ("bias=6", "bias=0"),
        ("+ 7", "- 7"),
        ("8 +", "9 +"),
        ("make(9)", "make(10)"),
        ("math.sin", "math.cos"),
    ],
)
def test_a_change_to_anything_that_a_function_reaches_changes_its_fingerprint(old, new):
    assert fingerprint_of(PROGRAM.replace(old, new)) != fingerprint_of(PROGRAM)


@pytest.mark.parametrize(("old", "new"), [("40", "50"), ("41", "51"), ("def make", "#\ndef make")])
def test_what_it_does_not_reach_changes_nothing(old, new):
    assert fingerprint_of(PROGRAM.replace(old, new)) == fingerprint_of(PROGRAM)
