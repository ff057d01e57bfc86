"""Tells whoever watches of births, deaths and the laws that fire."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import NamedTuple

from tickwork.core.notation.syntax import Form, Node
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.context import Context
from tickwork.truth.state import Truth


class CodeLine(NamedTuple):
    """A line of a user's Python class that has just changed something."""

    spot: str
    text: str
    actor: str | None
    """The agent whose turn it was, or None for the model's own code."""
    removed: int | None
    """The id of an agent that it removed, which truth learns of only as the step ends."""


class CodeOnlooker(NamedTuple):
    truth: Truth
    agents: frozenset[int]
    """The ids of those whose changes it wants."""
    wants_others: bool
    """Whether it wants the changes to places and to the model."""
    see: Callable[[CodeLine | None], None]
    """Called with None before a step, and then after each change."""


CODE_ONLOOKER = ContextVar[CodeOnlooker | None]("code onlooker", default=None)


def tell_of_agents(context: Context, event: str, table: Bindings, slot: int) -> None:
    if context.stage.events is not None:
        population, rows = context.truth.population, table.column(slot)
        agents, kinds = population.ids[rows].tolist(), population.kinds[rows].tolist()
        for agent, kind in zip(agents, kinds, strict=True):
            context.stage.tell(event, agent, context.kinds[kind].name)


def template(node: Node, variables: Sequence[str]) -> str:
    """An effect as it is written, for `str.format` to put values in place of its variables."""
    if isinstance(node, Form):
        return f"({' '.join(template(item, variables) for item in node)})"
    if str(node) in variables:
        return f"{{{variables.index(str(node))}}}"
    return str(node).replace("{", "{{").replace("}", "}}")
