"""The map as planners read it, small enough to stay in the processor's cache.

A way leads to a place by its offset, and places whose ways are alike share one list of them. So a
grid of any size is nine lists and a number for each place.
"""

from typing import Any

import numpy as np

from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.random import GOLDEN
from tickwork.core.rows import I4, Array, Row
from tickwork.core.state import Derived, Tables
from tickwork.flow.graph import FlowGraph


class Way(Row):
    offset: I4
    length: I4
    gate: I4


class RouteGraph(Tables):
    styles: Derived[Array[np.int32]]
    """By place, which list of ways it has."""
    is_usual: Derived[Array[np.uint8]]
    """By place, a bit that says that it has the commonest style, which spares looking it up."""
    usual_style: Derived[int]
    starts: Derived[Array[np.int32]]
    ways: Derived[Array[Way]]
    usual_length: Derived[int]
    least_length: Derived[int]

    def __init__(self, graph: FlowGraph, lengths: Any) -> None:
        links = graph.links.snapshot()
        degrees, cells = links["lengths"], links["cells"]
        sources = np.arange(len(degrees), dtype=np.int32).repeat(degrees)
        ways = np.zeros(len(cells), Way)
        ways["offset"], ways["gate"] = cells["target"] - sources, cells["gate"]
        ways["length"] = np.asarray(lengths)[cells["edge"]]
        _, examples, styles = np.unique(_hashes(ways, degrees), True, True)
        # Number the styles in order of their examples, so that one mask keeps their ways.
        is_example = np.zeros(len(degrees), bool)
        is_example[examples] = True
        styles = (is_example.cumsum() - 1)[examples][styles]
        usual = np.bincount(styles, minlength=1).argmax()
        super().__init__(
            styles=styles,
            is_usual=np.packbits(styles == usual, bitorder="little"),
            usual_style=usual,
            starts=np.append(0, degrees[is_example].cumsum()),
            ways=ways[is_example[sources]],
            usual_length=max(ways["length"].sum() // max(len(ways), 1), 1),
            least_length=ways["length"].min(initial=2**31 - 1),
        )


def _hashes(ways: Any, degrees: Any) -> Any:
    """By place, a hash of its ways in their order."""
    ends = degrees.cumsum()
    hashes = np.arange(len(ways)) - (ends - degrees).repeat(degrees)
    for field in ("offset", "length", "gate"):
        hashes = (hashes * GOLDEN + ways[field]) * GOLDEN
        hashes ^= hashes >> 32
    sums = np.append(0, (hashes * GOLDEN).cumsum())
    return sums[ends] - sums[ends - degrees] + degrees


@kernel(inline=True)
def ways_from(atlas: RouteGraph, place: int) -> Array[Way]:
    is_usual = atlas.is_usual[place >> 3] >> (place & 7) & 1
    style = atlas.usual_style if is_usual else atlas.styles[place]
    return window(atlas.ways, atlas.starts[style], atlas.starts[style + 1] - atlas.starts[style])
