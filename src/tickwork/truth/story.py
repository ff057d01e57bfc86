"""Tells whoever watches of births, deaths and the laws that fire."""

from collections.abc import Mapping
from typing import Any

from tickwork.core.syntax import Form, Node
from tickwork.core.terms import FIRST_AGENT
from tickwork.truth.context import Context
from tickwork.truth.state import NOBODY
from tickwork.truth.table import Table


def tell(context: Context, agent: int, event: str, term: str, **more: Any) -> None:
    stage = context.stage
    if stage.events is not None and (stage.watched is None or agent in stage.watched):
        name = None if agent == NOBODY else context.vocabulary.name(FIRST_AGENT + agent)
        stage.events.append(
            {"tick": stage.tick, "agent": name, "event": event, "term": term, **more}
        )


def tell_of_agents(context: Context, event: str, table: Table, slot: int) -> None:
    if context.stage.events is not None:
        population, rows = context.truth.population, table.column(slot)
        for agent, kind in zip(
            population.ids[rows].tolist(), population.kinds[rows].tolist(), strict=True
        ):
            tell(context, agent, event, context.kinds[kind].name)


def filled_in(node: Node, values: Mapping[str, Any]) -> str:
    """An effect as it is written, with values in place of its variables."""
    if isinstance(node, Form):
        return f"({' '.join(filled_in(item, values) for item in node)})"
    return str(values.get(str(node), node))
