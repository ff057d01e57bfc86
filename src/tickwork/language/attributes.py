"""Attributes: the numbers that agents, places, pairs and the world have.

An attribute has a predicate's number and layout, so a **cell** such as `(price market bread)` packs
into a literal as a fact does. Its value is a **word**: an int64, or the bits of a real.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import blaming, flag
from tickwork.core.kernel import kernel
from tickwork.core.notation.attribute import LARGEST_REAL, OPTIONS, Attribute
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.syntax import Form, Number
from tickwork.core.reals import bits_of, real_of
from tickwork.core.rows import I8, Flag, Row

PATH_LENGTH, AS_BUILT, NO_PATH = "path-length", 0, -1
"""The attribute that `connect` and `disconnect` write, and its values that are no length."""
RESERVED = ("not", "and", "or", "=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "data")


class Range(Row):
    """The words that bound an attribute's values, and the one that it has until it is written."""

    low: I8
    high: I8
    start: I8
    is_attribute: Flag
    is_real: Flag


def declare_attribute(vocabulary: Vocabulary, form: Form) -> None:
    (name, listed), options = form.parts(2, *OPTIONS)
    sorts = tuple(each.one_of("type", vocabulary.sorts) for each in listed.form())
    if len(sorts) > limits.ARITY:
        raise form.mistake(f"an attribute may have {limits.ARITY} arguments at most")
    if name.is_word(*RESERVED):
        raise name.mistake(f"the name '{name}' is reserved")
    is_real, predicate = flag(options, "real"), len(vocabulary.predicates)
    low, high = (-LARGEST_REAL, LARGEST_REAL) if is_real else (-(2**63), 2**63 - 1)
    zero = 0.0 if is_real else 0
    attribute = Attribute(name.name(), predicate, sorts, is_real, low, high, zero, form, options)
    if "min" in options:
        attribute = replace(attribute, low=attribute.exactly(options["min"]))
    if "max" in options:
        attribute = replace(attribute, high=attribute.exactly(options["max"]))
    start = min(max(zero, attribute.low), attribute.high)
    if isinstance(options.get("start"), Number):
        start = attribute.exactly(options["start"])
    if any(["labels" in options and attribute.labels, attribute.is_link]) and is_real:
        raise form.mistake("only a whole attribute can have :labels or be a :link")
    with blaming(name):
        vocabulary.add_attribute(replace(attribute, start=start) if start else attribute)


def ranges(vocabulary: Vocabulary) -> Any:
    """A `Range` for each predicate."""
    rows = np.zeros(len(vocabulary.predicates), Range)
    for each in vocabulary.attributes.values():
        words = map(each.word, (each.low, each.high, each.start))
        rows[each.predicate] = *words, True, each.is_real
    return rows


@kernel(inline=True)
def clamped_real(word: int, low: float, high: float) -> int:
    """Adding zero turns -0.0 into 0.0, so that equal values have equal words."""
    value = real_of(word)
    value = value if value > low else low
    return bits_of((value if value < high else high) + 0.0)


@kernel(inline=True)
def clamped(bounds: Range, word: int) -> int:
    if bounds.is_real:
        return clamped_real(word, real_of(bounds.low), real_of(bounds.high))
    return min(max(word, bounds.low), bounds.high)
