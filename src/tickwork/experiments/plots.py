"""Figures of one run. Matplotlib is imported only once one is drawn."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tickwork.core.errors import BadInput
from tickwork.world.output.curves import Curves
from tickwork.world.output.style import STYLE, over_ticks
from tickwork.world.persistence.atomic_files import replacing
from tickwork.world.world import World

MOST_POINTS = 2048
_FORMATS = (".png", ".svg", ".pdf")


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise BadInput(f"cannot plot to {path}: its name must end in {', '.join(_FORMATS)}")


@contextlib.contextmanager
def panels(path: Path, title: str, count: int, columns: int) -> Iterator[list[Any]]:
    """Axes to draw on, in reading order. The figure is written as the block ends."""
    import matplotlib
    from matplotlib.figure import Figure

    check_format(path)
    rows = math.ceil(count / columns)
    with matplotlib.rc_context(STYLE):
        figure = Figure((5 * columns, 3 * rows + 0.4), dpi=120, layout="constrained")
        figure.suptitle(title)
        yield [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
        with replacing(path) as file:
            figure.savefig(file, format=path.suffix.lower()[1:])


def plot_run(world: World, curves: Curves, path: Path) -> None:
    """A panel for each metric, and for a lattice its ledger and a slice as they are at the end."""
    points = curves.samples | {world.tick: world.metrics()}
    names, lattice = list(world.stage.metrics), world.stage.substrates.get("lattice")
    count = max(len(names) + (2 if lattice else 0), 1)
    title = f"{world.name}, seed {world.seed}"
    with panels(path, title, count, min(math.ceil(math.sqrt(count)), 4)) as axes:
        for name, panel in zip(names, axes, strict=False):
            values = [row[name] for row in points.values()]
            panel.plot(list(points), values, marker="o" if len(points) == 1 else "")
            over_ticks(panel, name)
        if lattice:
            _draw_lattice(lattice.view(), world.tick, *axes[-2:])
        elif not names:
            axes[0].set_axis_off()
            axes[0].text(0.5, 0.5, "This world has no (metric …) to draw.", ha="center")


def _draw_lattice(view: dict[str, Any], tick: int, ledger: Any, section: Any) -> None:
    from matplotlib.colors import PowerNorm

    accounts = view["ledger"]
    ledger.bar_label(ledger.barh(list(accounts), list(accounts.values())), fmt=" {:,.0f}")
    ledger.set(title=f"ledger at tick {tick}", xticks=[])
    ledger.margins(x=0.3)
    ledger.invert_yaxis()
    width, height, _ = view["side"]
    image = section.imshow(
        view["slice"],
        cmap="magma",
        norm=PowerNorm(0.4),
        origin="lower",
        extent=(0, width, 0, height),
    )
    section.set(title=f"energy at z = {view['slice_z']}", xlabel="x", ylabel="y")
    section.figure.colorbar(image, ax=section)
