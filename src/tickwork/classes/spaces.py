"""What a model's `space` returns."""

from typing import Any, NamedTuple


class Grid(NamedTuple):
    width: int
    height: int
    neighbours: int = 4
    """Or 8, with the diagonals."""
    wrap: bool = False
    capacity: int | None = None
    """Agents to a cell."""


class Network(NamedTuple):
    """A place for each node of a NetworkX graph, and a path for each edge."""

    graph: Any


class Space(NamedTuple):
    """A continuous plane. An agent's place is the square cell that contains it."""

    width: float
    height: float
    wrap: bool = False
    cell: float = 1
