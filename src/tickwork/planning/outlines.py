"""Literals with gaps. An outline is a literal and its `blank`: the bits of the open arguments."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    DENIED,
    NUMBER,
    PREDICATE_SHIFT,
    BuiltIn,
    Layout,
    Pattern,
    argument_of,
    bind,
    fits,
    predicate_of,
    resolve,
    subject_of,
    with_argument,
)
from tickwork.core.rows import I8, Array, Row

if TYPE_CHECKING:
    # To a kernel, a cell of these arrays is a plain integer.
    Literals: TypeAlias = Any
    Atoms: TypeAlias = Any
else:
    Literals, Atoms = Array[np.int64], Array[np.int32]


class Outline(Row):
    literal: I8
    blank: I8


@kernel(inline=True)
def field_of(layout: Layout, position: int) -> int:
    return layout.masks[position] << layout.shifts[position]


@kernel
def outline_of(
    layouts: Array[Layout], pattern: Pattern, bindings: Array[np.int32]
) -> tuple[int, int]:
    """A count that is not known is taken as 1."""
    layout = layouts[pattern.predicate]
    literal, blank = (pattern.predicate << PREDICATE_SHIFT) + pattern.negated, 0
    for position in range(layout.arity):
        atom = resolve(pattern.arguments[position], bindings)
        if fits(layout, position, atom):
            literal = with_argument(layout, literal, position, atom)
        elif layout.tags[position] == NUMBER:
            literal = with_argument(layout, literal, position, NUMBER + 1)
        else:
            blank |= field_of(layout, position)
    return literal, blank


@kernel(inline=True)
def overlap(one: int, other: int, blank: int) -> bool:
    """Whether two literals have the same subject, but for the blank."""
    return (subject_of(one) ^ subject_of(other)) & ~blank == 0


@kernel
def unify_subject(
    layout: Layout, pattern: Pattern, literal: int, blank: int, bindings: Array[np.int32]
) -> bool:
    """Bind a pattern to an outline of its predicate, whatever their counts and signs."""
    for position in range(layout.arity):
        if field_of(layout, position) & blank == 0 and layout.tags[position] != NUMBER:
            atom = argument_of(layout, literal, position)
            if not bind(pattern.arguments[position], atom, bindings):
                return False
    return True


@kernel
def bind_arguments(layouts: Array[Layout], literal: int, blank: int, bindings: Atoms) -> None:
    """Bind slot `i` to an outline's argument `i`, unless that is open."""
    layout = layouts[predicate_of(literal)]
    for position in range(layout.arity):
        if field_of(layout, position) & blank == 0:
            bindings[position] = argument_of(layout, literal, position)


@kernel
def write_pattern(layouts: Array[Layout], literal: int, blank: int, pattern: Pattern) -> None:
    """Write an outline as a pattern, whose variables are numbered from 0."""
    layout, variables = layouts[predicate_of(literal)], 0
    pattern.predicate, pattern.negated = predicate_of(literal), literal & DENIED != 0
    for position in range(ARITY):
        is_open = field_of(layout, position) & blank != 0
        atom = argument_of(layout, literal, position)
        pattern.arguments[position] = ~variables if is_open else atom
        variables += is_open


@kernel(inline=True)
def places_blank(layouts: Array[Layout]) -> int:
    """With the literal 0, the outline `(at self ?place)`."""
    return field_of(layouts[BuiltIn.AT_AGENT], 1)


@kernel(inline=True)
def is_position(layouts: Array[Layout], literal: int) -> bool:
    """Whether a literal says where the mind itself is, or is not."""
    return literal & ~(places_blank(layouts) | DENIED) == 0


@kernel(inline=True)
def position_at(layouts: Array[Layout], place: int) -> int:
    return place << layouts[BuiltIn.AT_AGENT].shifts[1]


@kernel(inline=True)
def place_in(layouts: Array[Layout], position: int) -> int:
    return position >> layouts[BuiltIn.AT_AGENT].shifts[1]


@kernel(inline=True)
def is_stock(literal: int) -> bool:
    return predicate_of(literal) == BuiltIn.AT_THING


@kernel(inline=True)
def holdings(layouts: Array[Layout]) -> tuple[int, int]:
    """The outline `(holds self ?thing)`."""
    return (BuiltIn.HOLDS << PREDICATE_SHIFT) + (1 << 1), field_of(layouts[BuiltIn.HOLDS], 1)


@kernel(inline=True)
def is_holding(layouts: Array[Layout], literal: int) -> bool:
    held, blank = holdings(layouts)
    return overlap(literal, held, blank)
