"""Facts and values of cells, as bytes for the squares in view. Zooming in makes them finer."""

from typing import Any

import numpy as np

from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.terms import PLACE
from tickwork.core.substrate import Stage
from tickwork.truth.space.movement import BLOCKED_FLAG
from tickwork.truth.substrate import TruthSubstrate
from tickwork.truth.view import MOST_PLACES, Window
from tickwork.viewer.facts import own_predicates

MOST_SQUARES = 256
"""To a side."""
_MOST_TILE_PREDICATES = 7
_BLOCKED = 1 << _MOST_TILE_PREDICATES


def tile_predicates(stage: Stage) -> list[str]:
    """On a grid, the world's first predicates of one place are drawn as tiles."""
    names = [name for name, sorts in own_predicates(stage).items() if sorts == ("place",)]
    return names[:_MOST_TILE_PREDICATES] if stage.vocabulary.grid[0] else []


def tiles(truth: TruthSubstrate, window: Window | None) -> dict[str, Any] | None:
    """A bit for each predicate, and one for being blocked."""
    vocabulary, flags = truth.stage.vocabulary, np.asarray(truth.state.places.flags)
    found = {}
    for name in tile_predicates(truth.stage):
        batch, _ = truth.ask([read_one(f"({name} ?p)")]).batch()
        found[name] = batch.column("?p") - PLACE
    if not (found or truth.state.places.has_terrain):
        return None
    bits = np.zeros(vocabulary.place_count, np.uint8)
    bits[: len(flags)] = (flags & BLOCKED_FLAG != 0) * _BLOCKED
    for bit, places in enumerate(found.values()):
        bits[places] |= 1 << bit
    squares, frame = _squares(vocabulary, bits, window, np.bitwise_or)
    return frame | {"names": list(found), "bytes": squares.tobytes()}


def heat(truth: TruthSubstrate, attribute: Attribute, window: Window | None) -> dict[str, Any]:
    """A square shows the highest value in it, and a named place has its share of the range."""
    vocabulary, values = truth.stage.vocabulary, truth.state.values.column(attribute)
    low, high = value_range(attribute, values)
    squares, frame = _squares(vocabulary, values, window, np.maximum)
    named = values[vocabulary.grid[0] * vocabulary.grid[1] :][:MOST_PLACES]
    shades, places = ((each - float(low)) / (high - low or 1) for each in (squares, named))
    return frame | {
        "name": attribute.name,
        "low": low,
        "high": high,
        "places": places.round(3),
        "bytes": np.ceil(255 * shades).astype(np.uint8).tobytes(),
    }


def value_range(attribute: Attribute, values: Any) -> tuple[int | float, int | float]:
    """Its own bounds if it has both, since colours then mean the same on every tick."""
    if max(-attribute.low, attribute.high) < 2**62:
        return attribute.low, attribute.high
    return (values.min().item(), values.max().item()) if len(values) else (0, 0)


def _squares(
    vocabulary: Vocabulary, by_place: Any, window: Window | None, combine: np.ufunc
) -> tuple[Any, dict[str, Any]]:
    width, height = vocabulary.grid
    left, top, right, bottom = window or (0, 0, width, height)
    cells = by_place[: width * height].reshape(height, width)[top:bottom, left:right]
    if not cells.size:
        cells = by_place[:1].reshape(1, 1)
    scale = -(-max(cells.shape) // MOST_SQUARES)
    for axis in (0, 1) if scale > 1 else ():
        cells = combine.reduceat(cells, range(0, cells.shape[axis], scale), axis)
    return cells, {"left": left, "top": top, "scale": scale, "shape": (1, *cells.shape)}
