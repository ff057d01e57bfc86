"""What a benchmark reports, how it is timed, and how the table is printed.

An area is a module of this package that has `rows(options)`:

    def rows(options: Options) -> Iterator[Row]:
        ours, theirs = side_by_side(run_tickwork, run_scipy, repeats=options.repeats)
        yield Row("Reachability", ours, "SciPy", theirs, target=2)
        yield Row("One step", measure(step, repeats=options.repeats) / 1000, limit=100e-6)
"""

import contextlib
import importlib
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    quick: bool = False
    """Small sizes and few repeats: shows that a benchmark runs, not how fast."""
    pddl: Path | None = None
    baseline: Path | None = None
    """A checkout of an earlier commit."""

    @property
    def repeats(self) -> int:
        return 2 if self.quick else 5


@dataclass(frozen=True)
class Figure:
    """Repeated measurements of one quantity. The unit is "s", "B", a rate "things/s", or free text.

    More is better for a rate, and less is better for everything else.
    """

    samples: tuple[float, ...]
    unit: str = "s"

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def spread(self) -> float:
        """Half of the range, as a share of the median."""
        return (max(self.samples) - min(self.samples)) / 2 / (self.median or 1)

    @property
    def is_rate(self) -> bool:
        return self.unit.endswith("/s")

    def __truediv__(self, count: float) -> "Figure":
        """The cost of one, from the cost of `count`."""
        return Figure(tuple(sample / count for sample in self.samples), self.unit)

    def rate(self, count: float, things: str) -> "Figure":
        """Things a second, from the time that `count` of them took."""
        return Figure(tuple(count / sample for sample in self.samples), f"{things}/s")

    def __str__(self) -> str:
        spread = f" ±{self.spread:.0%}" if len(self.samples) > 1 else ""
        return _quantity(self.median, self.unit) + spread


@dataclass(frozen=True)
class Row:
    """One line of the table: beside a peer with a `target` ratio, or alone with a `limit`."""

    work: str
    ours: Figure
    peer: str = ""
    theirs: Figure | None = None
    target: float | None = None
    """How many times better than the peer Tickwork should be."""
    limit: float | None = None
    """The worst acceptable figure, in its own unit."""
    note: str = ""

    def __post_init__(self) -> None:
        if self.theirs and self.theirs.unit != self.ours.unit:
            raise ValueError(f"{self.work}: {self.ours.unit} against {self.theirs.unit}")
        if self.target is not None and not self.theirs:
            raise ValueError(f"{self.work}: a target ratio needs a peer's figure")

    @property
    def ratio(self) -> float | None:
        """How many times better than the peer Tickwork is."""
        return self._advantage_over(self.theirs.median) if self.theirs else None

    @property
    def met(self) -> bool | None:
        if self.target is not None and self.ratio is not None:
            return self.ratio >= self.target
        return None if self.limit is None else self._advantage_over(self.limit) >= 1

    def _advantage_over(self, other: float) -> float:
        more, less = (self.ours.median, other) if self.ours.is_rate else (other, self.ours.median)
        return more / less if less else float("inf")

    def cells(self) -> tuple[str, ...]:
        """The text under each of `HEADINGS`."""
        limit = "" if self.limit is None else _quantity(self.limit, self.ours.unit)
        return (
            self.work,
            str(self.ours),
            f"{self.peer}: {self.theirs}" if self.theirs else self.peer,
            "" if self.ratio is None else f"{_digits(self.ratio)}×",
            limit if self.target is None else f"{self.target:g}×",
            {True: "yes", False: "NO", None: ""}[self.met],
            self.note,
        )


HEADINGS = ("Work", "Tickwork", "Peer", "Ratio", "Target", "Met", "Note")

_SCALES = {
    "s": ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")),
    "B": ((1e9, "GB"), (1e6, "MB"), (1e3, "KB"), (1, "B")),
}


def _digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _quantity(value: float, unit: str) -> str:
    scales = _SCALES.get(unit, ((1e6, f"million {unit}"), (1, unit)))
    scale, name = next((each for each in scales if value >= each[0]), scales[-1])
    return f"{_digits(value / scale)} {name}".rstrip()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(
    *works: Callable[[], object], repeats: int = 5, warm: bool = True
) -> tuple[Figure, ...]:
    """Time each piece of work in turn, so that a change in the machine's load falls on them all."""
    for work in works if warm else ():
        work()
    rounds = [[seconds(work) for work in works] for _ in range(repeats)]
    return tuple(Figure(samples) for samples in zip(*rounds, strict=True))


def measure(work: Callable[[], object], repeats: int = 5, warm: bool = True) -> Figure:
    return side_by_side(work, repeats=repeats, warm=warm)[0]


def rows_of(area: str, options: Options) -> list[Row]:
    """Run an area. Progress, and whatever its peers print, goes to standard error."""
    rows = []
    with contextlib.redirect_stdout(sys.stderr):
        for row in importlib.import_module(f"benchmarks.{area}").rows(options):
            print(f"{area}: " + "  ".join(filter(None, row.cells())), flush=True)
            rows.append(row)
    return rows


def markdown(rows: Iterable[Row]) -> str:
    lines = [HEADINGS, ("---",) * len(HEADINGS), *(row.cells() for row in rows)]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)
