"""`tickwork lattice`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tickwork.cli.common import (
    Seed,
    Settings,
    ThreadCount,
    Using,
    WorldName,
    compile_notice,
    open_world,
    progress_bar,
    say,
)
from tickwork.core.errors import BadInput, unknown
from tickwork.core.text import counted

lattice = typer.Typer(
    help="Check the lattice against its specification, or export one.", no_args_is_help=True
)

_HEADINGS = ("Figure", "Specification", "Tickwork", "Verdict")


@lattice.command()
def report(
    markdown: Annotated[bool, Option("--markdown", help="Print a Markdown table.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON list.")] = False,
) -> None:
    """Rerun every figure of the specification. Exits with 1 if one that must hold does not."""
    from rich import console, table

    from tickwork.experiments.lattice_report import FAILED, findings
    from tickwork.world.persistence.atomic_files import json_lines

    with compile_notice():
        found = list(findings())
    if as_json:
        typer.echo(json_lines([[finding._asdict() for finding in found]]), nl=False)
    elif markdown:
        for row in (_HEADINGS, ("---",) * len(_HEADINGS), *found):
            print(f"| {' | '.join(row)} |")
    else:
        shown = table.Table(*(table.Column(heading, overflow="fold") for heading in _HEADINGS))
        for finding in found:
            shown.add_row(*finding)
        console.Console(markup=False).print(shown)
    raise typer.Exit(any(finding.verdict == FAILED for finding in found))


@lattice.command()
def export(
    name: WorldName,
    path: Annotated[Path, Argument(metavar="F.vtp|F.pvd", help="The last tick, or a series.")],
    ticks: Annotated[
        int | None, Option(metavar="N", min=0, help="Instead of :ticks, or of 0 for a save.")
    ] = None,
    every: Annotated[int, Option(metavar="N", min=1, help="Ticks between frames.")] = 1,
    register: Annotated[
        list[str] | None, Option(metavar="NAME", help="What to write. May be repeated.")
    ] = None,
    seed: Seed = None,
    threads: ThreadCount = None,
    settings: Settings = None,
    using: Using = None,
) -> None:
    """Run a world, and write its lattice for ParaView."""
    from tickwork.lattice.paraview import USUAL, write_points, write_series
    from tickwork.lattice.storage.catalogue import READABLE
    from tickwork.world.persistence.atomic_files import check_writable, replacing

    is_series = path.suffix.lower() == ".pvd"
    if not is_series and path.suffix.lower() != ".vtp":
        raise BadInput(f"{path} must end in .vtp for one frame, or .pvd for a series")
    for each in register or ():
        if each not in READABLE:
            raise BadInput(unknown("register", each, READABLE))
    check_writable(path)
    world = open_world(name, settings, seed, threads, using, history_bytes=0)
    exported, frames, first = world.lattice, dict[int, str](), world.tick
    usual = 0 if first else world.default_ticks
    count = usual if ticks is None else ticks

    def write_frame() -> None:
        frame = path.with_name(f"{path.stem}-{world.tick:06}.vtp") if is_series else path
        with replacing(frame) as file:
            write_points(file, exported, register or USUAL)
        frames[world.tick] = frame.name

    try:
        if is_series:
            write_frame()
        with progress_bar(world.name) as show:
            for _ in world.ticks(count):
                show(world.tick - first, count)
                if is_series and world.tick % every == 0:
                    write_frame()
        if world.tick not in frames:
            write_frame()
    finally:
        if is_series and frames:
            with replacing(path) as file:
                write_series(file, frames)
    say(f"Wrote {path}: {counted(len(frames), 'frame')}, to tick {world.tick:,}.")
