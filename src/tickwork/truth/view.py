"""What a viewer draws, at a size that does not grow with the world."""

from typing import Any

import numpy as np

from tickwork.core.notation.reader import read_one
from tickwork.core.notation.terms import NUMBER, PLACE
from tickwork.truth.query.context import Context
from tickwork.truth.query.metrics import Query
from tickwork.truth.space.changing_paths import ChangingPaths
from tickwork.truth.state import ENDLESS, NOBODY, Places

MOST_PLACES, MOST_EDGES, MOST_MARKS = 500, 2000, 5000
MOST_LAYERS, MOST_SIDE = 12, 128

Window = tuple[int, int, int, int]
"""Cells of the grid: left, top, right and bottom, the last two excluded."""


def view(context: Context, window: Window | None, changes: ChangingPaths | None) -> dict[str, Any]:
    """A place is an index. Cell (x, y) is `y * width + x`, and the named places follow.

    | Key | Value |
    | --- | --- |
    | `grid` | Width and height, or 0 and 0 |
    | `places` | The names of the first named places. Marks and edges at later ones are left out |
    | `edges` | Rows of source, target and gate key (or -1), for paths besides the grid's |
    | `kinds`, `things`, `emoji`, `names` | Names: by index, by index, by name, and by agent's id |
    | `agents` | Rows of id, kind, place and row, or None if the window has too many |
    | `stocks` | Rows of place, thing and count (-1 if endless), or None likewise |
    | `census` | How many there are of each kind |
    | `scale` | Cells to a side of one square in the maps below |
    | `agent_map`, `stock_map` | Totals by kind or thing, y and x. An endless stock counts as 1 |
    | `agent_totals`, `stock_totals` | The same, by kind or thing and named place |
    """
    vocabulary, truth = context.vocabulary, context.truth
    places, population = truth.places, truth.population
    cells = places.grid.width * places.grid.height
    shown = min(places.count, cells + MOST_PLACES)
    rows = np.flatnonzero((population.ids != NOBODY) & (population.places < shown))
    standing = np.c_[population.places[rows], population.kinds[rows]]
    stocks = _stocks(context, shown)
    things, scale = vocabulary.sorts["thing"], max(-(-max(vocabulary.grid) // MOST_SIDE), 1)
    edges = np.asarray(places.graph.edges.values)[places.grid_edges :]
    edges = changes.amended(edges[:MOST_EDGES]) if changes else edges
    edges = edges[(edges["source"] < shown) & (edges["target"] < shown)][:MOST_EDGES]
    agent_map, agent_totals = _totals(places, scale, len(context.kinds), standing, None)
    stock_map, stock_totals = _totals(places, scale, len(things), stocks, np.abs(stocks[:, 2]))
    visible = places_within(places, window)
    rows, stocks = rows[visible[standing[:, 0]]], stocks[visible[stocks[:, 0]]]
    few, rows = len(rows) <= MOST_MARKS, rows[:MOST_MARKS]
    agents = np.c_[population.ids[rows], population.kinds[rows], population.places[rows], rows]
    named = vocabulary.agents
    return {
        "grid": list(vocabulary.grid),
        "places": vocabulary.places[:MOST_PLACES],
        "edges": np.c_[edges["source"], edges["target"], edges["gate"]],
        "kinds": [kind.name for kind in context.kinds],
        "things": list(things),
        "emoji": dict(vocabulary.emoji),
        "names": {id: named[id] for id in agents[:, 0].tolist() if id in named} if few else {},
        "agents": agents if few else None,
        "stocks": stocks if len(stocks) <= MOST_MARKS else None,
        "census": np.bincount(standing[:, 1], minlength=len(context.kinds)),
        "scale": scale,
        "agent_map": agent_map,
        "stock_map": stock_map,
        "agent_totals": agent_totals,
        "stock_totals": stock_totals,
    }


def places_within(places: Places, window: Window | None) -> Any:
    """By place, whether its marks are drawn. Those of the first named places always are."""
    cells, visible = places.grid.width * places.grid.height, np.zeros(places.count, bool)
    left, top, right, bottom = window or (0, 0, places.grid.width, places.grid.height)
    visible[:cells].reshape(places.grid.height, places.grid.width)[top:bottom, left:right] = True
    visible[cells : cells + MOST_PLACES] = True
    return visible


def _stocks(context: Context, shown: int) -> Any:
    found, _ = Query(context, [read_one("(at ?thing ?place ?count)")]).batch()
    where, counts = found.column("?place") - PLACE, found.column("?count") - NUMBER
    what = found.column("?thing")
    index = np.full(len(context.vocabulary.words), -1)
    things = list(context.vocabulary.sorts["thing"].values())
    index[things] = np.arange(len(things))
    stocks = np.c_[where, index[what], np.where(counts == ENDLESS, -1, counts)]
    return stocks[(where < shown) & (index[what] >= 0)]


def _totals(places: Places, scale: int, layers: int, marks: Any, weights: Any) -> tuple[Any, Any]:
    """Sum marks, whose rows start with a place and a layer, over squares and named places.

    The last layer takes in any beyond it.
    """
    cells, layers = places.grid.width * places.grid.height, min(layers, MOST_LAYERS)
    across, down = -(-places.grid.width // scale), -(-places.grid.height // scale)
    bins = across * down + min(places.count - cells, MOST_PLACES)
    place, layer = marks[:, 0], marks[:, 1].astype(np.int64)
    y, x = np.divmod(place, max(places.grid.width, 1))
    on_grid, off_grid = y // scale * across + x // scale, across * down + place - cells
    square = np.where(place < cells, on_grid, off_grid)
    slots = np.minimum(layer, layers - 1) * bins + square
    totals = np.bincount(slots, weights, layers * bins).astype(np.int64)
    squares, named = np.split(totals.reshape(layers, bins), [across * down], axis=1)
    return squares.reshape(layers, down, across), named
