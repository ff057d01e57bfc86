"""How a mind judges `(near a b hops)`: by rules, from the map and from where it believes each is.

For each distance that a world asks about there are three predicates: `(near-2 agent agent)`,
`(nigh-2 agent place)`, and `(within-2 place place)`, whose facts are common knowledge.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import blaming
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import PLACE
from tickwork.core.substrate import Stage
from tickwork.flow.columns import distinct
from tickwork.flow.grid import Grid
from tickwork.flow.ways import Ways
from tickwork.minds.load.variable_sorts import NEARNESS
from tickwork.planning.routing.graph import RouteGraph

_BELIEVED = (":pre", ":goal", ":if", ":on")
"""The options of the minds' forms that are tested on belief."""

_RULES = (
    "(rule nigh-{0} (nigh-{0} ?a ?q) :if ((at ?a ?p) (within-{0} ?p ?q) (within-{0} ?q ?p)))",
    "(rule near-{0} (near-{0} ?a ?b)"
    " :if ((at ?a ?p) (within-{0} ?p ?q) (at ?b ?q) (within-{0} ?q ?p) (!= ?a ?b)))",
)
"""`within` is sorted by its first place. With both ways round, a search can start at either."""


class NearRules:
    def __init__(self, stage: Stage) -> None:
        """Declares the predicates."""
        self._vocabulary: Vocabulary = stage.vocabulary
        self._distances: dict[int, Form] = {}
        for near in _asked(stage.each("action", "need", "reaction", "rule")):
            with stage.mistakes.gather():
                if not isinstance(distance := near.parts(3)[0][2], Form):
                    self._distances.setdefault(distance.integer(0, limits.PLACES), near)
        for hops, near in self._distances.items():
            for agents, name in enumerate(NEARNESS):
                sorts = ["agent"] * agents + ["place"] * (2 - agents)
                with stage.mistakes.gather(), blaming(near):
                    stage.vocabulary.add_predicate(f"{name}-{hops}", sorts)

    def rules(self) -> list[Form]:
        return [read_one(text.format(hops)).form() for hops in self._distances for text in _RULES]

    def facts(self, ways: RouteGraph) -> Iterator[Any]:
        """Columns of literals. Like `near` on truth, they follow one-way paths both ways."""
        for hops, near in self._distances.items():
            grid, places = ways.grid, self._vocabulary.place_count
            if places == grid.cells and not (grid.wraps or len(ways.landings)):
                one, other = _pairs_on_grid(grid, hops, near)
            else:
                one, other = _pairs_within(ways, places, hops, near)
            term = Term(self._vocabulary.predicate_ids[f"within-{hops}"], ("?one", "?other"))
            yield self._vocabulary.pack(term, {"?one": PLACE + one, "?other": PLACE + other})


def _asked(forms: Iterable[Form]) -> Iterator[Form]:
    """Each `near` that minds judge, but for a plain one at 0 hops, which needs no rule."""
    for form in forms:
        for option, value in zip(form.items, form.items[1:], strict=False):
            parts = list(_logical_parts(value)) if option.is_word(*_BELIEVED) else []
            denied = [part.items[-1] for part in parts if part.is_form("not")]
            for near in (part for part in parts if part.is_form("near")):
                if str(near.items[-1]) != "0" or near in denied or option.is_word(":goal"):
                    yield near


def _logical_parts(node: Node) -> Iterator[Form]:
    """A `near` that lies inside a number is judged by the evaluator, and needs no rule."""
    if isinstance(node, Form) and node.items:
        yield node
        if node.is_form("and", "or", "not") or isinstance(node.items[0], Form):
            for item in node:
                yield from _logical_parts(item)


def _pairs_on_grid(grid: Grid, hops: int, near: Node) -> tuple[Any, Any]:
    """The same as `_pairs_within`, by arithmetic."""
    across, down = min(hops, grid.width - 1), min(hops, grid.height - 1)
    dy, dx = np.mgrid[-down : down + 1, -across : across + 1].reshape(2, -1)
    is_near = np.ones(len(dx), bool) if grid.diagonal else abs(dx) + abs(dy) <= hops
    dx, dy = dx[is_near], dy[is_near]
    _check_pairs(((grid.width - abs(dx)) * (grid.height - abs(dy))).sum(), near)
    xs, ys = np.arange(grid.width)[:, None] + dx, np.arange(grid.height)[:, None, None] + dy
    fits = ((ys >= 0) & (ys < grid.height)) & ((xs >= 0) & (xs < grid.width))
    cells, which = fits.reshape(grid.cells, -1).nonzero()
    return cells, cells + (dy * grid.width + dx)[which]


def _check_pairs(count: int, near: Node) -> None:
    if count > limits.PLACES:
        raise near.mistake(f"this makes minds know over {limits.PLACES:,} pairs of places")


def _pairs_within(ways: Ways, places: int, hops: int, near: Node) -> tuple[Any, Any]:
    sources, targets = ways.edges()
    edges = distinct(np.append(sources * places + targets, targets * places + sources))
    starts = np.searchsorted(edges, np.arange(places + 1) * places)
    pairs = frontier = np.arange(places) * (places + 1)
    while hops and len(frontier):
        origins, ends = np.divmod(frontier, places)
        degrees = starts[ends + 1] - starts[ends]
        _check_pairs(len(pairs) + degrees.sum(), near)
        at = (starts[ends] - degrees.cumsum() + degrees).repeat(degrees) + np.arange(degrees.sum())
        reached = distinct(origins.repeat(degrees) * places + edges[at] % places)
        frontier = np.setdiff1d(reached, pairs, assume_unique=True)
        pairs, hops = np.concatenate([pairs, frontier]), hops - 1
    return np.divmod(pairs, places)
