"""Tells whoever watches of births, deaths and the laws that fire."""

from collections.abc import Sequence

from tickwork.core.notation.syntax import Form, Node
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.context import Context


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
