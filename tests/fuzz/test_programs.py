"""Random programs of thought and of blame, over every primitive that a mind's Lisp has."""

import warnings

import pytest

import tickwork as tw
from tests.embodiment.random_worlds import random_world
from tests.fuzz.campaign import campaign
from tests.fuzz.samples import exercise
from tests.fuzz.test_worlds import check_reopening
from tickwork.minds.thinking.primitives import PRIMITIVES

_DATA = ["nil", "true", "3", "'(fed self)", "'((at self p-1-1))", "'((holds self coin 9))"]
_FORMS = ["(or {} {})", "(and {} {})", "(if {} {} {})", "(let ((x {})) (or {} x))", "(first {})"]
_PLANNERS = ["(recall goal)", "(goap-plan goal)", "(fol-plan goal)", "(best-plan)"]


def expression(rng, leaves, depth):
    """A primitive is sometimes given one argument too many."""
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(rng.choice([leaves, leaves, leaves, _DATA]))
    name, arity = rng.choice(list(PRIMITIVES.items()))
    call = f"({name}{' {}' * (arity + (rng.random() < 0.05))})"
    form = rng.choice([call, rng.choice(_FORMS)])
    return form.format(*(expression(rng, leaves, depth - 1) for _ in range(form.count("{}"))))


def programmed_world(rng):
    thought = expression(rng, ["goal", *_PLANNERS], 3)
    blame = expression(rng, ["(first support)", "(last support)", "diff"], 2)
    return f"""{random_world(rng.randrange(100))}
        (policy whim (support diff) {blame})
        (agents 4 :kind one :at random :blame whim
          :deliberate (or {thought} {rng.choice(_PLANNERS)}))"""


@pytest.mark.usefixtures("compiled")
def test_random_programs_are_refused_or_run_and_reopen(tmp_path):
    def consume(text):
        with warnings.catch_warnings(action="ignore"):
            world = tw.loads(text, threads=1)
            exercise(world, 40)
            check_reopening(world, tmp_path)

    campaign(programmed_world, consume, 30)
