"""The figure of a sweep: each metric over time and at the end, as means with bands over seeds."""

import itertools
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tickwork.experiments.plots import panels
from tickwork.experiments.results import Results
from tickwork.experiments.workers import RunResult
from tickwork.world.output.style import over_ticks

_MOST_POINTS = 400
_MOST_IN_A_LEGEND = 10


class Band(NamedTuple):
    at: Any
    mean: Any
    deviation: Any


class Combination(NamedTuple):
    key: dict[str, Any]
    bands: dict[str, Band]
    """By metric. Each ends with the runs' final values."""


def plot_sweep(results: Results, name: str, path: Path) -> None:
    finished = ((run, outcome) for run, outcome in results.outcomes() if outcome.error is None)
    groups = itertools.groupby(finished, lambda each: results.key(each[0]))
    combinations = [Combination(key, _bands([each[1] for each in runs])) for key, runs in groups]
    metrics = list(dict.fromkeys(metric for each in combinations for metric in each.bands))
    across = _across(combinations[0].key) if combinations else None
    columns = 2 if across else 1
    title = f"{name}: mean ± one standard deviation of {len(results.design.seeds)} seeds"
    with panels(path, title, max(len(metrics), 1) * columns, columns) as axes:
        for row, metric in enumerate(metrics):
            having = [each for each in combinations if metric in each.bands]
            _draw(axes[row * columns], {_label(each.key): each.bands[metric] for each in having})
            over_ticks(axes[row * columns], metric)
            if across:
                _draw(axes[row * columns + 1], _at_the_end(having, metric, across), marker="o")
                axes[row * columns + 1].set(title=f"{metric} at the end", xlabel=across)


def _bands(outcomes: list[RunResult]) -> dict[str, Band]:
    """A run that its `:until` stopped early keeps its last values."""
    last = max(outcome.tick or 0 for outcome in outcomes)
    first = min(next(iter(outcome.series["tick"]), last) for outcome in outcomes)
    ticks = np.unique(np.linspace(first, last, _MOST_POINTS).round())
    curves = defaultdict(list)
    for outcome in outcomes:
        for metric, final in outcome.metrics.items():
            known = [[*outcome.series["tick"], outcome.tick], [*outcome.series[metric], final]]
            curves[metric].append(np.interp(ticks, *np.array(known, float)))
    return {
        metric: Band(ticks, np.mean(each, axis=0), np.std(each, axis=0, ddof=len(each) > 1))
        for metric, each in curves.items()
    }


def _across(key: dict[str, Any]) -> str | None:
    """The parameter for the horizontal axis: the first that is a number, or else the first."""
    return min(key, key=lambda name: isinstance(key[name], str | bool), default=None)


def _at_the_end(combinations: list[Combination], metric: str, across: str) -> dict[str, Band]:
    lines = defaultdict(list)
    for key, bands in combinations:
        others = {name: value for name, value in key.items() if name != across}
        lines[_label(others)].append((key[across], *(each[-1] for each in bands[metric][1:])))
    return {
        label: Band(*map(np.array, zip(*sorted(points), strict=True)))
        for label, points in lines.items()
    }


def _label(key: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in key.items())


def _draw(panel: Any, bands: dict[str, Band], marker: str = "") -> None:
    from matplotlib import colormaps

    few, lines = len(bands) <= _MOST_IN_A_LEGEND, []
    for index, (at, mean, deviation) in enumerate(bands.values()):
        colour = f"C{index}" if few else colormaps["viridis"](index / len(bands))
        lines += panel.plot(at, mean, color=colour, marker=marker)
        panel.fill_between(at, mean - deviation, mean + deviation, color=colour, alpha=0.2, lw=0)
    named = list(zip(lines, bands, strict=True))
    shown = named if few else [named[0], named[len(named) // 2], named[-1]]
    if len(bands) > 1:
        panel.legend(*zip(*shown, strict=True), fontsize="small", frameon=False)
