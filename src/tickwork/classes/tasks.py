"""The one way into a model's code. It is compiled with that code, as the methods of agents are."""

from typing import Any

from tickwork.classes.runtime import population
from tickwork.classes.runtime.state import UNGUARDED, Callback
from tickwork.core.reals import bits_of
from tickwork.core.state import grow
from tickwork.truth.storage.changes import collect

STEP_ALONE, STEP, SETUP = -3, -2, -1
"""A task that is not negative is the number of a metric."""

LINE_BITS = 20
"""A spot is a line, under the number of its file counted from 1."""


def enter(model: Any, task: int, ticks: int) -> None:
    """With STEP_ALONE nothing else acts in the world, so this runs whole ticks until a `stop`."""
    run = model._run
    if task >= 0:
        population.begin(run, task)
        measure(model, task)
        return
    for _ in range(ticks):
        run.tick += task == STEP_ALONE
        population.begin(run, max(task, STEP))
        if task == SETUP:
            model.setup()
        else:
            model.step()
        if run.guarded != UNGUARDED:
            grow(run, Callback.END, 0)
        if run.removed.count:
            population.bury_the_removed(run)
            if task == STEP_ALONE:
                collect(run.truth, run.changes)
        if run.stopped:
            return


def measure(model: Any, number: int) -> None:
    name = model._classes.layout.metrics[number]
    value = getattr(model, name)()
    value = value.item() if hasattr(value, "item") else value
    if not isinstance(value, int | float):
        raise TypeError(f"the metric '{name}' must return a number")
    model._run.result_is_real = isinstance(value, float)
    model._run.result = bits_of(value) if isinstance(value, float) else value
