"""`:diffuses` and `:decays`, which follow the laws of each tick."""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.notation.attribute import Attribute
from tickwork.core.rows import Array
from tickwork.flow.ways import ways_from
from tickwork.language.reader import Reader
from tickwork.truth.query.context import Context
from tickwork.truth.space.paths import is_open
from tickwork.truth.state import NOBODY, Places, Truth
from tickwork.truth.storage.value_store import OWNERS
from tickwork.truth.storage.values import note_changes

NEGLIGIBLE = 2.0**-1000
"""Less than this becomes 0. Processors are a hundred times slower on the very smallest reals."""

Reals = Array[np.float64]


@kernel(inline=True)
def _settled(value: float, rates: tuple[float, float, float, float]) -> float:
    """`rates` are the share that diffuses, the share that outlasts decay, and the two bounds."""
    value *= rates[1]
    return min(max(value if abs(value) > NEGLIGIBLE else 0.0, rates[2]), rates[3])


@kernel
def settle(values: Reals, rates: Reals) -> None:
    own = (rates[0], rates[1], rates[2], rates[3])
    for at in range(len(values)):
        values[at] = _settled(values[at], own)


@kernel
def diffuse_on_map(truth: Truth, before: Reals, after: Reals, rates: Reals) -> None:
    """Places give in order of their numbers, which fixes the order of every sum."""
    for place in range(len(after)):
        after[place] = 0.0
    for place in range(len(after)):
        ways, count = ways_from(truth.places.ways, place), 0
        for way in ways:
            count += is_open(truth, truth.places.nearness, place, way)
        after[place] += before[place] * (1 - rates[0]) if count else before[place]
        for way in ways:
            if count == len(ways) or is_open(truth, truth.places.nearness, place, way):
                after[place + way.offset] += before[place] * (rates[0] / count)
    settle(after, rates)


@kernel
def _gathered(places: Places, before: Reals, cell: int, share: float) -> float:
    ways = ways_from(places.ways, cell)
    total = before[cell] * (1 - share) if len(ways) else before[cell]
    for way in ways:
        total += before[cell + way.offset] * (
            share / len(ways_from(places.ways, cell + way.offset))
        )
    return total


@kernel
def diffuse_on_grid(truth: Truth, before: Reals, after: Reals, rates: Reals) -> None:
    """Two cells or more from the edge, every neighbour gives the same share of its value."""
    places, width, own = (
        truth.places,
        truth.places.grid.width,
        (rates[0], rates[1], rates[2], rates[3]),
    )
    kept, given = 1 - own[0], own[0] / (8 if places.grid.diagonal else 4)
    for line in range(places.grid.height):
        start, stop = line * width, (line + 1) * width
        is_inner = 2 <= line < places.grid.height - 2 and width > 4
        first, last = (start + 2, stop - 2) if is_inner else (stop, stop)
        for cell in range(start, first):
            after[cell] = _settled(_gathered(places, before, cell, own[0]), own)
        for cell in range(first, last):
            north, south = cell - width, cell + width
            around = (before[north] + before[south]) + (before[cell - 1] + before[cell + 1])
            if places.grid.diagonal:
                around += (before[north - 1] + before[south + 1]) + (
                    before[north + 1] + before[south - 1]
                )
            after[cell] = _settled(before[cell] * kept + around * given, own)
        for cell in range(last, stop):
            after[cell] = _settled(_gathered(places, before, cell, own[0]), own)


class Fading:
    """One attribute that diffuses, decays, or both."""

    def __init__(self, context: Context, attribute: Attribute) -> None:
        self._context, self._attribute = context, attribute
        diffuses, decays = (self._share(name) for name in ("diffuses", "decays"))
        self._rates = np.array([diffuses, 1 - decays, attribute.low, attribute.high])
        self._before = np.zeros(0)
        context.needs(note_changes, settle, *[diffuse_on_grid, diffuse_on_map] * bool(diffuses))

    def _share(self, option: str) -> float:
        attribute = self._attribute
        if (node := attribute.option(option)) is None:
            return 0.0
        if option == "diffuses" and attribute.sorts != ("place",):
            raise node.mistake("only an attribute of one place can diffuse")
        if attribute.sorts not in OWNERS:
            raise node.mistake("only an attribute of one agent, one place or the world can decay")
        if not attribute.is_real:
            raise node.mistake(
                f"a share of a whole number is not whole; :{option} needs :real true"
            )
        share = Reader(self._context.stage, "", {}, [node]).constant(node)
        if not 0 <= share <= 1:
            raise node.expected("a share from 0 to 1")
        return float(share)

    def step(self) -> None:
        truth, attribute = self._context.truth, self._attribute
        values = truth.values.column(attribute)
        is_watched = truth.values.storage["is_watched"][attribute.predicate]
        if is_watched or self._rates[0]:
            if len(self._before) != len(values):
                self._before = np.empty(len(values))
            self._before[:] = values
        if not self._rates[0]:
            settle(values, self._rates)
        elif truth.places.plain and not truth.places.has_terrain:
            diffuse_on_grid(truth, self._before, values, self._rates)
        else:
            self._context.refresh_terrain()
            diffuse_on_map(truth, self._before, values, self._rates)
        if attribute.sorts == ("agent",) and not attribute.low <= 0 <= attribute.high:
            values[truth.population.ids == NOBODY] = 0
        if is_watched:
            note_changes(truth, attribute.predicate, self._before.view(np.int64))


def fadings(context: Context) -> list[Fading]:
    found = []
    for attribute in context.vocabulary.attributes.values():
        if attribute.option("diffuses") or attribute.option("decays"):
            with context.stage.mistakes.gather():
                found.append(Fading(context, attribute))
    return found
