"""Values that differ from one agent or place to the next: drawn by seed, or given as columns."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import unknown
from tickwork.core.forms import require_bound
from tickwork.core.kernel import kernel
from tickwork.core.notation.labels import NODE_NUMBERS, hyphenated, name_of_node, places_numbered
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Form, Node, Word
from tickwork.core.notation.terms import FIRST_AGENT, MOST_COUNT, PLACE
from tickwork.core.random import blend, purpose, stream
from tickwork.core.rows import Array
from tickwork.core.substrate import Stage
from tickwork.language.reader import Reader
from tickwork.language.standalone import FirstAmount

Amounts = Callable[[Any], Any]
"""Gives an int64 column of amounts for a column of agents' ids, or of places."""


def data(stage: Stage, node: Node, rows: int | None = None) -> Any:
    """The column that `(data name)` stands for."""
    if not node.is_form("data"):
        raise node.expected("(data name)")
    values = np.asarray(node.form().parts(1)[0][0].lookup("data", stage.arrays))
    if values.ndim != 1 or rows not in (None, len(values)):
        wanted = "a column" if rows is None else f"a column of {rows:,}"
        raise node.mistake(f"{node} must be {wanted}, but its shape is {values.shape}")
    return values


def integers(stage: Stage, node: Node, low: int, high: int, rows: int | None = None) -> Any:
    """A column of whole numbers, or one number for each of the rows."""
    if rows is not None and not node.is_form("data"):
        return np.full(rows, node.integer(low, high), np.int64)
    values = data(stage, node, rows)
    if len(values) and not _are_whole_within(values, low, high):
        odd = next(each for each in np.unique(values) if not _are_whole_within(each, low, high))
        raise node.mistake(f"{node} must hold whole numbers from {low:,} to {high:,}, not {odd}")
    return values.astype(np.int64)


def _are_whole_within(values: Any, low: int, high: int) -> bool:
    kind = values.dtype.kind
    whole = kind in "biu" or (kind == "f" and (values == values.round()).all())
    return bool(whole and low <= values.min().item() and values.max().item() <= high)


def atoms(stage: Stage, node: Node, sort: str, rows: int | None = None) -> Any:
    """A column of names, or of the numbers of places or agents. Or else one name, or a list."""
    vocabulary = stage.vocabulary
    if sort == "place" and node.is_form("cell") and rows is not None:
        return _cells(stage, node.form(), rows)
    if not node.is_form("data"):
        is_list = rows is None and not node.is_word(str(node))
        named = [vocabulary.atom(each, sort) for each in (node.form() if is_list else [node])]
        return np.array(named, np.int64).repeat(1 if rows is None else rows)
    values = data(stage, node, rows)
    if values.dtype.kind == "b":
        raise node.mistake(f"{node} is a mask; np.flatnonzero gives the number of each {sort}")
    if values.dtype.kind != "U" and sort == "place":
        if NODE_NUMBERS not in stage.arrays:
            return PLACE + integers(stage, node, 0, vocabulary.place_count - 1)
        numbers = integers(stage, node, -(2**62), 2**62)
        places = places_numbered(stage.arrays, numbers, vocabulary.place_count)
        if (places < 0).any():
            raise node.mistake(f"in {node}: the network has no node {numbers[places < 0][0]}")
        return PLACE + places
    if values.dtype.kind != "U" and sort == "agent":
        return FIRST_AGENT + integers(stage, node, 0, vocabulary.most_agents - 1)
    return _named(stage, node, values, sort)


def _cells(stage: Stage, form: Form, rows: int) -> Any:
    """`(cell x y)`, on a grid or a terrain."""
    (width, height), axes = stage.vocabulary.grid, form.parts(2)[0]
    x, y = (
        integers(stage, axis, 0, (size or limits.PLACES) - 1, rows)
        for axis, size in zip(axes, (width, height), strict=True)
    )
    if width:
        return PLACE + y * width + x
    names = [f"p-{column}-{line}" for column, line in zip(x.tolist(), y.tolist(), strict=True)]
    return _named(stage, form, np.array(names, str), "place")


def _named(stage: Stage, node: Node, values: Any, sort: str) -> Any:
    """Text is spelt as `Builder.network` spells a node, so "New York" finds `new-york`."""
    vocabulary = stage.vocabulary

    def find(text: str) -> int | None:
        atom = vocabulary.find(hyphenated(text), sort)
        return vocabulary.find(name_of_node(text), sort) if atom is None else atom

    names, which = np.unique(values.astype(str), return_inverse=True)
    found = list(map(find, names.tolist()))
    if None in found:
        name = str(names[found.index(None)])
        raise node.mistake(f"in {node}: {unknown(sort, name, vocabulary.sorts[sort])}")
    return np.array(found, np.int64)[which]


@kernel
def draw_each(seed: int, use: int, keys: Array[np.int64]) -> None:
    """Replace each key by its draw."""
    draws = stream(seed, use, 0)
    for at in range(len(keys)):
        keys[at] = blend(draws, keys[at])


def draws(stage: Stage, use: str, keys: Any) -> Any:
    """A number below 2⁶² for each key."""
    drawn = np.array(keys, np.int64)
    draw_each(stage.first_seed, purpose(stage.firsts.spelt(use)), drawn)
    return drawn & (2**62 - 1)


def amounts(
    stage: Stage, node: Node, use: str, rows: int | None, sort: str = "agent"
) -> tuple[Amounts, Any]:
    """Read a number or a column, and give the most that it can come to."""
    if node.is_form("data"):
        if rows is None:
            raise node.mistake("a column can stand only for a group of agents, and not for a kind")
        column = integers(stage, node, 0, limits.COUNT, rows)
        return (lambda _: column), column
    reader = Reader(stage, use, {"self": "agent", "?place": "place"}, [node])
    ends = node.form().parts(2)[0] if node.is_form("uniform") else (node, node)
    if not all(map(reader.is_constant, ends)):
        return FirstAmount(stage, use, node, sort), limits.COUNT
    low = reader.whole_constant(ends[0], 0, limits.COUNT)
    high = reader.whole_constant(ends[1], low, limits.COUNT)
    if low == high:
        return (lambda keys: np.full(len(keys), low, np.int64)), low
    return (lambda keys: low + draws(stage, use, keys) % (high - low + 1)), high


def term_with_columns(
    stage: Stage, form: Form, read: Callable[[Node, Scope], Term]
) -> tuple[Term, dict[Any, Any]]:
    """Read a term with a variable in place of each `(data name)`, and those variables' atoms."""
    nodes = {f"?{item.offset}": item for item in form if item.is_form("data")}
    items = (Word(i.source, i.offset, f"?{i.offset}") if i.is_form("data") else i for i in form)
    scope: Scope = {}
    term = read(Form(form.source, form.offset, tuple(items)), scope)
    columns, rows = {}, None
    require_bound(form, term.variables, nodes)
    for name in term.variables:
        rows = len(data(stage, nodes[name], rows))
        if scope[name] == "count":
            columns[name] = integers(stage, nodes[name], 1, MOST_COUNT, rows)
        else:
            columns[name] = atoms(stage, nodes[name], scope[name], rows)
    return term, columns
