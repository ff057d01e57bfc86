"""How a world shows itself in a notebook."""

import html
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

_AGENTS_SHOWN = 10
_AGENT_COLUMNS = ("name", "kind", "place")


def as_html(world: Any) -> str:
    """The metrics, the parameters and the first few agents. Every name stays text."""
    title = f"{world.name}: tick {world.tick:,}, seed {world.seed}, {len(world.agents):,} agents"
    agents = list(itertools.islice(world.agents, _AGENTS_SHOWN))
    tables = [
        _table(("metric", "value"), [(n, figure(v)) for n, v in world.metrics().items()]),
        _table(("parameter", "value"), list(world.parameters.items())),
        _table(
            _AGENT_COLUMNS,
            [[getattr(each, column) for column in _AGENT_COLUMNS] for each in agents],
        ),
    ]
    side_by_side = "display: flex; gap: 2em; align-items: flex-start"
    return f'<p><b>{html.escape(title)}</b></p><div style="{side_by_side}">{"".join(tables)}</div>'


def figure(value: int | float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:,.6g}"


def _table(heads: Sequence[str], rows: Sequence[Iterable[object]]) -> str:
    lines = [_row("th", heads), *(_row("td", row) for row in rows)]
    return f"<table>{''.join(lines)}</table>" if rows else ""


def _row(tag: str, cells: Iterable[object]) -> str:
    return f"<tr>{''.join(f'<{tag}>{html.escape(str(cell))}</{tag}>' for cell in cells)}</tr>"
