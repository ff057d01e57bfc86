"""`world.plot()`: the map as it stands, beside each metric over the run so far."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from tickwork.core.errors import BadInput, unknown
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.reader import fold, read_one
from tickwork.core.notation.terms import FIRST_AGENT
from tickwork.core.random import GOLDEN
from tickwork.truth.storage.columns import living_rows
from tickwork.truth.substrate import TruthSubstrate
from tickwork.world.output.style import STYLE, over_ticks

_MOST_LINES = 20_000


class Plot(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows it without `pyplot`, which would also keep every figure alive."""
        self.savefig(picture := io.BytesIO(), format="png")
        return picture.getvalue()


def plot(
    title: str,
    truth: TruthSubstrate | None,
    series: Mapping[str, Sequence[int | float]],
    colour: str | None,
    shade: str | None,
) -> Plot:
    metrics = [name for name in series if name != "tick"]
    if not (count := len(metrics) + bool(truth)):
        raise BadInput("this world has no map and no metric to draw")
    columns = min(count, 3)
    rows = math.ceil(count / columns)
    with matplotlib.rc_context(STYLE):
        figure = Plot((4.6 * columns, 4 * rows + 0.3), dpi=100, layout="constrained")
        figure.suptitle(title)
        panels = [figure.add_subplot(rows, columns, at + 1) for at in range(count)]
        if truth:
            _Map(truth, panels.pop(0)).draw(colour, shade)
        for name, panel in zip(metrics, panels, strict=True):
            panel.plot(series["tick"], series[name], marker="o" * (len(series[name]) == 1))
            over_ticks(panel, name)
    return figure


class _Map:
    """Without a grid, the places make a ring. With one place, the agents do."""

    def __init__(self, truth: TruthSubstrate, panel: Any) -> None:
        self._truth, self._panel, self._vocabulary = truth, panel, truth.stage.vocabulary
        self._rows, places = living_rows(truth.state), truth.state.places
        self._cells, self._side = places.grid.width * places.grid.height, 1.0
        self._spots = _ring(places.count)
        if self._cells:
            self._side = float(self._vocabulary.extent.cell if self._vocabulary.extent else 1)
            y, x = np.divmod(np.arange(places.count), places.grid.width)
            self._spots = (np.c_[x, y] + 0.5) * self._side

    def draw(self, colour: str | None, shade: str | None) -> None:
        truth, panel = self._truth, self._panel
        panel.set(aspect="equal", xticks=[], yticks=[])
        panel.spines[:].set_visible(bool(self._cells))
        self._draw_places(self._attribute(shade, "place"))
        points = self._points()
        self._draw_links(points)
        size = float(
            np.clip(12_000 / max(len(points), self._cells * (not truth.continuum), 1), 1, 40)
        )
        if attribute := self._attribute(colour or "", "agent"):
            values, names = truth.state.values.column(attribute)[self._rows], attribute.labels
        else:
            values = np.asarray(truth.state.population.kinds)[self._rows]
            names = {kind.number: kind.name for kind in truth.kinds}
        if attribute and not names:
            dots = panel.scatter(*points.T, size, values, linewidths=0, zorder=3)
            panel.figure.colorbar(dots, label=attribute.name, shrink=0.7)
        for value, name in names.items():
            panel.scatter(*points[values == value].T, size, label=name, linewidths=0, zorder=3)
        if len(names) > 1:
            scale = math.sqrt(30 / size)
            where = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "frameon": False}
            panel.legend(ncols=3, markerscale=scale, title=attribute and attribute.name, **where)
        if self._cells:
            width, height = (self._vocabulary.extent or self._vocabulary.grid)[:2]
            lines = math.ceil(truth.state.places.count / truth.state.places.grid.width)
            below = (lines - truth.state.places.grid.height) * self._side
            panel.set(xlim=(0, float(width)), ylim=(float(height) + below, 0))

    def _attribute(self, name: str | None, sort: str) -> Attribute | None:
        """With None, the first that there is."""
        known = {
            n: each for n, each in self._vocabulary.attributes.items() if each.sorts == (sort,)
        }
        if name is None:
            return next(iter(known.values()), None)
        found = known.get(fold(name)) or known.get(f"{sort}-{fold(name)}")
        if name and not found:
            raise BadInput(unknown(f"attribute of {sort}s", name, known))
        return found

    def _draw_places(self, attribute: Attribute | None) -> None:
        places, panel = self._truth.state.places, self._panel
        edges = np.asarray(places.graph.edges.values)[places.grid_edges :][:_MOST_LINES]
        self._draw_lines(self._spots[edges["source"]], self._spots[edges["target"]])
        if attribute is None:
            return
        values = self._truth.state.values.column(attribute)
        if self._cells:
            extent = np.array([0, places.grid.width, places.grid.height, 0]) * self._side
            cells = values[: self._cells].reshape(places.grid.height, places.grid.width)
            drawn = panel.imshow(cells, "Greens", extent=extent, alpha=0.6, interpolation="nearest")
        else:
            drawn = panel.scatter(*self._spots.T, 160, values, cmap="Greens", zorder=2)
        bar = panel.figure.colorbar(drawn, label=attribute.name, shrink=0.7)
        if attribute.labels:
            bar.set_ticks([*attribute.labels], labels=[*attribute.labels.values()])

    def _points(self) -> Any:
        truth, population = self._truth, self._truth.state.population
        if truth.continuum:
            return np.c_[
                *(truth.state.values.column(axis)[self._rows] for axis in truth.continuum.axes)
            ]
        if truth.state.places.count == 1:
            return _ring(len(self._rows))
        places = np.asarray(population.places)[self._rows]
        # Those who share a place are spread round it by their ids, so that each can be seen.
        turns = np.asarray(population.ids)[self._rows] * (GOLDEN / 2**64) * 2 * np.pi
        spread = (np.bincount(places)[places] > 1) * (0.3 if self._cells else 0.04)
        return self._spots[places] + np.c_[np.cos(turns), np.sin(turns)] * spread[:, None]

    def _draw_links(self, points: Any) -> None:
        ids = np.asarray(self._truth.state.population.ids)[self._rows]
        for name, predicate in self._vocabulary.predicate_ids.items():
            if self._vocabulary.predicates[predicate].sorts == ("agent", "agent"):
                found, _ = self._truth.ask([read_one(f"({name} ?a ?b)")]).batch()
                ends = (found.column(each)[:_MOST_LINES] - FIRST_AGENT for each in ("?a", "?b"))
                self._draw_lines(*(points[np.searchsorted(ids, each)] for each in ends))

    def _draw_lines(self, starts: Any, ends: Any) -> None:
        lines: Any = np.stack([starts, ends], axis=1)
        self._panel.add_collection(LineCollection(lines, colors="0.7", linewidths=0.4, zorder=1))


def _ring(count: int) -> Any:
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.c_[np.cos(turns), np.sin(turns)]
