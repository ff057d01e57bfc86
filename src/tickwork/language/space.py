"""`(space width height :wrap true :cell 1)`, which stands for a grid and two real attributes."""

import math
from collections.abc import Sequence
from fractions import Fraction

from tickwork.core import limits
from tickwork.core.errors import Source
from tickwork.core.forms import flag
from tickwork.core.notation.reader import read
from tickwork.core.notation.symbols import Extent
from tickwork.core.notation.syntax import Form

NOWHERE = -1
"""The coordinate of a newborn that has been given none."""

_SIZES = 1e-9, 1e9
_MOST_CELLS = limits.PATHS // 8


def extent_of(space: Form) -> Extent:
    (width, height), options = space.parts(2, "wrap", "cell")
    cell = options["cell"].number(*_SIZES) if "cell" in options else Fraction(1)
    return Extent(width.number(*_SIZES), height.number(*_SIZES), cell)


def implied_by(space: Form, forms: Sequence[Form]) -> list[Form]:
    for other in forms:
        if other is not space and other.head in ("space", "grid", "places"):
            raise other.mistake("a world with a continuous space has no other places")
        if other.head == "attribute" and other.items[1:] and other.items[1].is_word("x", "y"):
            raise other.items[1].mistake("in a continuous space, agents have x and y already")
    width, height, cell = extent_of(space)
    across, down = math.ceil(width / cell), math.ceil(height / cell)
    if across * down > _MOST_CELLS:
        raise space.mistake(f"a space may have {_MOST_CELLS:,} cells at most; give a larger :cell")
    wraps = str(flag(space.options("wrap", "cell"), "wrap")).lower()
    text = f"(grid {across} {down} :neighbours 8 :wrap {wraps})"
    text += "".join(f"(attribute {axis} (agent) :real true :start {NOWHERE})" for axis in "xy")
    return [each.form() for each in read(Source("<space>", text))]
