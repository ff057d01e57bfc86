"""A Lisp value is one int64: a tag in the low bits, and a payload above it."""

from tickwork.core.kernel import Code, kernel

TAG_BITS = 4
TAG_MASK = (1 << TAG_BITS) - 1
MOST_INTEGER = (1 << (63 - TAG_BITS)) - 1

NIL = 0
"""The empty list, and the only false value."""
TRUE = 1 << TAG_BITS


class Tag(Code):
    TRUTH = 0
    INTEGER = 1
    SYMBOL = 2
    FUNCTION = 3  # an expression: a primitive, or a lambda that needs no environment
    LABEL = 4  # never a value: it starts a box's cell, whose other word is the host's
    MOVED = 5  # never a value: the collector's forwarding address
    PAIR = 6  # this and the rest point to a cell
    CLOSURE = 7
    BOX = 8


@kernel(inline=True)
def tagged(tag: int, content: int) -> int:
    return content << TAG_BITS | tag


@kernel(inline=True)
def tag_of(value: int) -> int:
    return value & TAG_MASK


@kernel(inline=True)
def payload(value: int) -> int:
    return value >> TAG_BITS


@kernel(inline=True)
def integer(number: int) -> int:
    return tagged(Tag.INTEGER, number)


@kernel(inline=True)
def truth(holds: bool) -> int:
    return TRUE if holds else NIL
