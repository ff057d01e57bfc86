"""What a model's classes amount to in the world language. That text is all that a save holds."""

import contextlib
import enum
import numbers
import random
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy.random

from tickwork.classes.errors import refusal
from tickwork.classes.fields import Field
from tickwork.classes.layout import LINKED, ClassLayout, word_for
from tickwork.classes.spaces import Grid, Network, Space
from tickwork.core.errors import unknown
from tickwork.core.notation.reader import fold, read_one
from tickwork.core.notation.syntax import Node, Number


def parameters_of(layout: ClassLayout, given: Mapping[str, str]) -> dict[Field, Any]:
    """The value of each field of the model. `given` are as they would be written in a file."""
    spelt = {name.replace("-", "_"): text for name, text in given.items()}
    values = {}
    for field, words in layout.starts[layout.model].items():
        if not field.is_reference:
            text = spelt.get(fold(field.name))
            parts = list(map(field.cell, words)) if text is None else _read(field, text)
            values[field] = field.vector(parts) if field.vector else parts[0]
    return values


def _read(field: Field, text: str) -> list[Any]:
    node = read_one(text, f"<{field.name}>")
    nodes = node.form().items if field.vector else [node]
    if len(nodes) != field.length:
        raise node.expected(field.describe())
    return [_read_part(field.cell, each) for each in nodes]


def _read_part(cell: Any, node: Node) -> Any:
    if issubclass(cell, enum.Enum):
        members = {fold(each.name): each for each in cell}
        members |= {str(each.value): each for each in cell}
        if (name := str(node).rpartition(".")[2]) not in members:
            raise node.mistake(unknown(cell.__name__, name, [fold(each.name) for each in cell]))
        return members[name]
    if cell is bool:
        return bool(node.integer(0, 1)) if isinstance(node, Number) else node.flag()
    return node.integer(-(2**63), 2**63 - 1) if cell is int else float(node.number())


def space_of(layout: ClassLayout, parameters: Mapping[Field, Any], seed: int) -> Any:
    """Call the model's `space` on a stand-in that has only the parameters and the seed."""
    model = layout.model
    values = {field.name: value for field, value in parameters.items()} | {"seed": seed}
    with _seeded(seed):
        space: Any = object.__new__(type(model.__name__, (model,), values)).space()
    if not isinstance(space, Grid | Network | Space | None):
        cause = f"space() must return a tw.Grid, a tw.Network or a tw.Space, not {space!r:.60}"
        raise refusal(model, cause, "space")
    if isinstance(space, Network) and not hasattr(space.graph, "edges"):
        raise refusal(model, "tw.Network takes a NetworkX graph", "space")
    return space


@contextlib.contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """NetworkX draws from the global generators unless it is given a seed."""
    states = random.getstate(), numpy.random.get_state()
    random.seed(seed)
    numpy.random.seed(divmod(seed, 2**32))
    try:
        yield
    finally:
        random.setstate(states[0])
        numpy.random.set_state(states[1])


def text_of(layout: ClassLayout, parameters: Mapping[Field, Any], map_forms: str) -> str:
    model, own = layout.model, layout.model.world
    lines = [] if re.search(r"^\s*\(world\s", own, re.MULTILINE) else [f"(world {word_for(model)})"]
    defaults = parameters_of(layout, {})
    lines += [f"(param {fold(field.name)} {_written(value)})" for field, value in defaults.items()]
    lines += [map_forms, f"(predicate {LINKED} (agent agent))"]
    starts = {
        field: words for each in reversed(layout.starts.values()) for field, words in each.items()
    }
    starts |= {field: field.words(value) for field, value in parameters.items()}
    for field in layout.fields.values():
        sorts, options = "" if field.owner == "model" else field.owner, _options(field)
        for name, word in zip(field.attributes, starts[field], strict=True):
            lines.append(f"(attribute {name} ({sorts}) :start {word!r}{options})")
    for kind in layout.kinds:
        values = [
            f"{name} {word!r}"
            for field, words in layout.starts[kind].items()
            if words != starts[field]
            for name, word in zip(field.attributes, words, strict=True)
        ]
        lines.append(
            f"(kind {word_for(kind)}" + f" :values ({' '.join(values)})" * bool(values) + ")"
        )
    return "\n".join([*filter(None, lines), own])


def _options(field: Field) -> str:
    """Bounds keep a law from writing what the field's type cannot be."""
    if issubclass(field.cell, enum.Enum):
        values = [each.value for each in field.cell]
        labels = " ".join(f"{fold(each.name)} {each.value}" for each in field.cell)
        return f" :min {min(values)} :max {max(values)} :labels ({labels})"
    if field.is_reference:
        return " :link true" * (field.cell._role == "agent")
    return {float: " :real true", bool: " :min 0 :max 1 :labels (false 0 true 1)"}.get(
        field.cell, ""
    )


def form_of(model: type, space: Grid | Space) -> str:
    for name, value in space._asdict().items():
        is_absent = name == "capacity" and value is None
        if not (is_absent or isinstance(getattr(value, "item", lambda v=value: v)(), numbers.Real)):
            raise refusal(
                model, f"the {name} of a {type(space).__name__} cannot be {value!r:.60}", "space"
            )
    sides = f"{space.width} {space.height} :wrap {_written(bool(space.wrap))}"
    if isinstance(space, Space):
        return f"(space {sides} :cell {space.cell})"
    capacity = f" :capacity {space.capacity}" * (space.capacity is not None)
    return f"(grid {sides} :neighbours {space.neighbours}{capacity})"


def _written(value: Any) -> str:
    if isinstance(value, tuple | list):
        return f"({' '.join(map(_written, value))})"
    return fold(value.name if isinstance(value, enum.Enum) else repr(value))
