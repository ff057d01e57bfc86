"""Reads `tiles`, a map drawn as text, into the `fact` forms that it stands for."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tickwork.core.forms import items_of
from tickwork.core.notation.syntax import Form, Node, Number, Text, Word
from tickwork.core.notation.terms import PLACE
from tickwork.core.substrate import Stage
from tickwork.core.text import counted

CELL = "?p"


def tile_facts(stage: Stage, form: Form) -> Iterator[Form]:
    """One for each entry of the legend, with a column of cells in place of `?p`."""
    _, options = form.parts(0, "rows", "legend", "known", "at")
    width = stage.vocabulary.grid[0]
    if not width:
        raise form.mistake("tiles are drawn on a grid, and this world has none")
    rows = form.required(options, "rows")
    marks = _read_array(stage, rows) if rows.is_form("data") else _read_text(rows)
    top, left = _corner(stage, rows, options.get("at"), marks.shape)
    known = (
        (Word(form.source, form.offset, ":known"), options["known"]) if "known" in options else ()
    )
    for key, mark, facts in _read_legend(form.required(options, "legend"), marks):
        ys, xs = np.nonzero(marks == mark)
        name = f"tiles {form.offset} {key.offset}"
        stage.arrays = {**stage.arrays, name: (ys + top) * width + xs + left}
        for fact in facts:
            head = Word(fact.source, fact.offset, "fact")
            yield Form(fact.source, fact.offset, (head, _with_column(fact, name), *known))


def _read_text(rows: Node) -> Any:
    """A matrix of characters."""
    lines = [row.text() for row in rows.form()]
    for row, line in zip(rows.form(), lines, strict=True):
        if len(line) != len(lines[0]):
            lengths = f"{counted(len(line), 'character')}, but the first has {len(lines[0]):,}"
            raise row.mistake(f"this row has {lengths}")
    if not any(lines):
        raise rows.mistake("there are no tiles in these rows")
    return np.array(lines).view("U1").reshape(len(lines), -1)


def _read_array(stage: Stage, rows: Node) -> Any:
    marks = np.asarray(rows.form().parts(1)[0][0].lookup("data", stage.arrays))
    if marks.dtype.kind == "U" and marks.ndim == 1:
        lines = (Text(rows.source, rows.offset, line) for line in marks.tolist())
        return _read_text(Form(rows.source, rows.offset, tuple(lines)))
    if marks.ndim != 2:
        raise rows.mistake(f"{rows} must be rows of text or an array [y, x], not of {marks.shape}")
    return marks


def _corner(stage: Stage, rows: Node, at: Node | None, shape: tuple[int, ...]) -> tuple[int, int]:
    """Without `:at`, tiles of another size than the grid's are more likely a slip than a part."""
    (width, height), (down, across) = stage.vocabulary.grid, shape
    sizes = f"these tiles are {across:,} by {down:,}, and the grid is {width:,} by {height:,}"
    if at is None:
        if across > width or down > height:
            raise rows.mistake(sizes)
        if (across, down) != (width, height):
            raise rows.mistake(f"{sizes}; to draw a part of it, give its first cell with :at")
        return 0, 0
    top, left = divmod(stage.vocabulary.atom(at, "place") - PLACE, width)
    if left + across > width or top + down > height:
        raise at.mistake(f"{sizes}, so they do not fit at {at}")
    return top, left


def _read_legend(legend: Node, marks: Any) -> Iterator[tuple[Node, Any, tuple[Node, ...]]]:
    items, seen = legend.form().items, set()
    if not items:
        raise legend.mistake(f'this legend is empty; an entry is like "#" (wall {CELL})')
    for at in range(0, len(items), 2):
        key, entry = items[at], items[at + 1 : at + 2]
        mark = _read_mark(key, marks)
        if mark in seen:
            raise key.mistake(f"{key} is in the legend twice")
        seen.add(mark)
        facts = tuple(items_of(entry[0])) if entry and isinstance(entry[0], Form) else ()
        if not facts:
            raise key.mistake(f"{key} stands for nothing; put a fact after it, as (wall {CELL})")
        for fact in facts:
            if not _mentions_the_cell(fact):
                raise fact.mistake(f"a legend says something of the cell {CELL}, and this does not")
        yield key, mark, facts


def _read_mark(key: Node, marks: Any) -> Any:
    if marks.dtype.kind != "U":
        if key.is_word("true", "false"):
            return key.flag()
        if not isinstance(key, Number):
            raise key.expected("a number, since the tiles are numbers")
        return float(key.value)
    if len(key.text()) != 1 and marks.dtype == "U1":
        raise key.expected("one character")
    return key.text()


def _mentions_the_cell(node: Node) -> bool:
    return any(map(_mentions_the_cell, node)) if isinstance(node, Form) else node.is_word(CELL)


def _with_column(node: Node, name: str) -> Node:
    if isinstance(node, Form):
        return Form(node.source, node.offset, tuple(_with_column(item, name) for item in node))
    if not node.is_word(CELL):
        return node
    words = (Word(node.source, node.offset, word) for word in ("data", name))
    return Form(node.source, node.offset, tuple(words))
