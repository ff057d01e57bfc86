"""Terms as kernels hold them.

An **atom** is an int32: a tag and an index. A **fact** is a predicate and its atoms, packed into
one int64, so it needs no interning and compares in one instruction. The predicate takes the top
bits and the first place among the arguments the next, so sorted facts group by predicate and then
by place. The lowest bit is 0, and a **literal** sets it to deny the fact.

A **pattern** is a literal whose arguments may be variables: slot `i` is written `~i`.
"""

from typing import Annotated

import numpy as np

from tickwork.core.kernel import Code, expression, kernel
from tickwork.core.limits import ARITY
from tickwork.core.rows import I2, I4, Array, Flag, Row

PREDICATE_SHIFT = 53
INDEX_BITS = 29
INDEX = (1 << INDEX_BITS) - 1

WORD, PLACE, AGENT, NUMBER = (tag << INDEX_BITS for tag in range(4))
"""`PLACE + 7` is the atom of place 7. Words are things, symbols and every other kind of name."""

SELF = AGENT
"""The indexical agent, so that a million minds share one `(fed self)`. Truth never holds it."""
FIRST_AGENT = AGENT + 1
"""`FIRST_AGENT + id` is the atom of an agent."""

FIRST_ATOMS = {"place": PLACE, "agent": FIRST_AGENT, "count": NUMBER}
"""By sort, the atom of index 0. Every other sort is one of words."""

UNBOUND = -1
DENIED = 1
NO_FACT = -2
COUNT_BITS = 16
MOST_COUNT = (1 << COUNT_BITS) - 1


class BuiltIn(Code):
    """The predicates that every world has. Those with a count mean "at least"."""

    AT_AGENT = 0  # (at agent place)
    HOLDS = 1  # (holds agent thing count)
    AT_THING = 2  # (at thing place count)
    DISTRESSED = 3  # (distressed agent symbol)
    BETRAYED = 4  # (betrayed agent agent)
    IS = 5  # (is agent kind)


COUNTED = (BuiltIn.HOLDS, BuiltIn.AT_THING)


class Layout(Row):
    """Where a predicate's arguments lie in a fact. A count always takes the lowest bits."""

    tags: Annotated[Array[np.int32], ARITY]
    masks: Annotated[Array[np.int32], ARITY]
    shifts: Annotated[Array[np.int8], ARITY]
    arity: I2
    first_place: I2
    """The position of the first place among the arguments, or -1."""
    first_agent: I2


class Pattern(Row):
    arguments: Annotated[Array[np.int32], ARITY]
    predicate: I4
    negated: Flag


@kernel(inline=True)
def predicate_of(literal: int) -> int:
    return literal >> PREDICATE_SHIFT


@expression
def is_declared(predicate: int) -> bool:
    """Whether it is one of the world's own, which are numbered after those built in."""
    return predicate > BuiltIn.IS


@kernel(inline=True)
def is_counted(literal: int) -> bool:
    return predicate_of(literal) == BuiltIn.HOLDS or predicate_of(literal) == BuiltIn.AT_THING


@kernel(inline=True)
def count_mask(literal: int) -> int:
    """The bits that hold its count, or 0 if its predicate has none."""
    return MOST_COUNT << 1 if is_counted(literal) else 0


@kernel(inline=True)
def subject_of(literal: int) -> int:
    """What a literal is about, whether it affirms or denies it, and whatever its count."""
    return literal & ~(count_mask(literal) | DENIED)


@kernel(inline=True)
def count_in(literal: int) -> int:
    """The literal's count, or 1 if its predicate has none."""
    return (literal >> 1) & MOST_COUNT if is_counted(literal) else 1


@kernel(inline=True)
def with_count(literal: int, count: int) -> int:
    """The literal that says that there are so many, which for none is a denial."""
    amount = min(max(count, 1), MOST_COUNT) << 1 if is_counted(literal) else 0
    return subject_of(literal) | amount | (count <= 0)


@kernel(inline=True)
def argument_of(layout: Layout, literal: int, position: int) -> int:
    return layout.tags[position] + ((literal >> layout.shifts[position]) & layout.masks[position])


@kernel(inline=True)
def fits(layout: Layout, position: int, atom: int) -> bool:
    return 0 <= atom - layout.tags[position] <= layout.masks[position]


@kernel(inline=True)
def with_argument(layout: Layout, literal: int, position: int, atom: int) -> int:
    mask, shift = layout.masks[position], layout.shifts[position]
    return literal & ~(mask << shift) | ((atom - layout.tags[position]) & mask) << shift


@kernel(inline=True)
def resolve(argument: int, bindings: Array[np.int32]) -> int:
    """An argument's atom, or UNBOUND."""
    return argument if argument >= 0 else bindings[~argument]


@kernel(inline=True)
def bind(argument: int, atom: int, bindings: Array[np.int32]) -> bool:
    """Whether an argument can be this atom. If it is an unbound variable, it now is."""
    if resolve(argument, bindings) == UNBOUND:
        bindings[~argument] = atom
    return resolve(argument, bindings) == atom


@kernel
def ground(layouts: Array[Layout], pattern: Pattern, bindings: Array[np.int32]) -> int:
    """The pattern's literal, or NO_FACT if a variable is unbound or holds the wrong sort."""
    layout = layouts[pattern.predicate]
    literal = (pattern.predicate << PREDICATE_SHIFT) + pattern.negated
    for position in range(layout.arity):
        atom = resolve(pattern.arguments[position], bindings)
        if not fits(layout, position, atom):
            return NO_FACT
        literal = with_argument(layout, literal, position, atom)
    return literal


@kernel
def match(
    layouts: Array[Layout], pattern: Pattern, literal: int, bindings: Array[np.int32]
) -> bool:
    """Whether a literal is an instance of the pattern. Binds variables even when it is not."""
    if predicate_of(literal) != pattern.predicate or (literal & DENIED) != pattern.negated:
        return False
    layout = layouts[pattern.predicate]
    for position in range(layout.arity):
        if not bind(pattern.arguments[position], argument_of(layout, literal, position), bindings):
            return False
    return True


@kernel
def substitute(layouts: Array[Layout], literal: int, old: int, new: int) -> int:
    """Replace an atom throughout: an agent by SELF on the way into its mind, and back."""
    layout = layouts[predicate_of(literal)]
    for position in range(layout.arity):
        if argument_of(layout, literal, position) == old:
            literal = with_argument(layout, literal, position, new)
    return literal
