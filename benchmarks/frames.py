"""A small plan from a ready frame: opening it, stating start and goal, and the whole search."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.table import Options, Row, measure
from tickwork.core.containers.vector import Vector
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.planning.search import task as drafting
from tickwork.planning.search.solve import Search, assume, begin_search, search_backward, want
from tickwork.planning.search.task import Task, open_task


class Frame(NamedTuple):
    """An action is its needs, its effects and its cost. A literal is a name, or `-name`."""

    places: list[str]
    actions: list[tuple[str, str, int]]
    start: str
    goal: str


def kitchen() -> Frame:
    """Ten actions and no map, like those that GOAP libraries are shown with."""
    actions = [
        ("", "axe", 2),
        ("axe", "wood", 3),
        ("", "wood", 9),
        ("wood", "fire -wood", 1),
        ("rod", "fish", 4),
        ("", "rod", 2),
        ("fire fish", "fed -fish", 1),
        ("coin", "bread -coin", 2),
        ("bread", "fed -bread", 1),
        ("fire", "warm", 1),
    ]
    return Frame([], actions, "rod", "fed")


def riverside(reach: int) -> Frame:
    """The cells within reach on a grid. Fish is caught two hops away, and eaten at a camp."""
    span = range(-reach, reach + 1)
    cells = {(x, y): f"@{x},{y}" for x in span for y in span if abs(x) + abs(y) <= reach}
    hops = itertools.product(cells, [(0, 1), (1, 0), (0, -1), (-1, 0)])
    ends = [((x, y), (x + dx, y + dy)) for (x, y), (dx, dy) in hops]
    actions = [(cells[a], cells[b], 1) for a, b in ends if b in cells]
    actions += [(f"{place} river{place}", "fish", 2) for place in cells.values()]
    actions += [(f"{place} camp{place} fish", "fed -fish", 1) for place in cells.values()]
    start = f"{cells[0, 0]} river{cells[1, 1]} river{cells[-2, 0]} camp{cells[1, 0]}"
    return Frame(list(cells.values()), actions, start, "fed")


def packed(frame: Frame) -> tuple[Vector[np.int64], Array[np.int64], int]:
    """The store that holds the frame, the bits of the start, and that of the goal."""
    names = [word.lstrip("-") for action in frame.actions for word in " ".join(action[:2]).split()]
    bits = {name: bit for bit, name in enumerate(dict.fromkeys(frame.places + names))}
    draft, store = drafting.TaskDraft(), Vector[np.int64]()
    drafting.begin_draft(draft, len(bits))
    drafting.exactly_one(draft, 0, len(frame.places))
    for needs, effects, cost in frame.actions:
        drafting.add_operator(draft, cost)
        for literals, state in (needs, drafting.needs), (effects, drafting.sets):
            for literal in literals.split():
                state(draft, bits[literal.lstrip("-")], not literal.startswith("-"))
    drafting.pack(draft, store, Task())
    return store, np.array([bits[name] for name in frame.start.split()]), bits[frame.goal]


@kernel
def plan_often(
    search: Search, task: Task, store: Vector[np.int64], start: Array[np.int64], goal: int, n: int
) -> None:
    for _ in range(n):
        open_task(task, store, 0)
        begin_search(search, task)
        for bit in start:
            assume(search, bit)
        want(search, task, goal, True)
        search_backward(search, task, 10_000)


def _row(name: str, frame: Frame, limit: float | None, options: Options) -> Row:
    search, task, count = Search(), Task(), 1000 if options.quick else 100_000
    arguments = search, task, *packed(frame), count
    figure = measure(lambda: plan_often(*arguments), options.repeats) / count
    work = f"A plan of {search.plan.count} steps from a ready frame: {name}"
    note = f"{len(frame.actions)} operators, {search.fuel_used} goals expanded"
    return Row(work, figure, limit=limit, note=note)


def rows(options: Options) -> Iterator[Row]:
    yield _row("no map", kitchen(), 0.4e-6, options)
    yield _row("13 places", riverside(2), 0.4e-6, options)
    yield _row("41 places, 125 bits", riverside(4), None, options)
