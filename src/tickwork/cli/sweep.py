"""`tickwork sweep`."""

import contextlib
import importlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from tickwork.cli.common import Settings, WorldName, assignments, compile_notice, progress_bar, say
from tickwork.core.errors import BadInput

_CONNECT_SECONDS = 10


def sweep(
    name: WorldName,
    out: Annotated[Path, Option(metavar="DIR", help="For the results. Repeat to resume.")],
    vary: Annotated[
        list[str] | None, Option(metavar="NAME=A,B,C", help="Or 1..5, or 0..1:0.25. Repeatable.")
    ] = None,
    seeds: Annotated[int, Option(metavar="N", min=1, help="Use seeds 1 to N.")] = 1,
    ticks: Annotated[int | None, Option(metavar="N", min=0, help="Instead of :ticks.")] = None,
    settings: Settings = None,
    record_every: Annotated[int, Option(metavar="N", min=1, help="Keep every Nth tick.")] = 1,
    plot: Annotated[Path | None, Option(metavar="F.png", help="Draw means with bands.")] = None,
    workers: Annotated[int | None, Option(metavar="N", min=1, help="One a core if unset.")] = None,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
) -> None:
    """Run every combination of some parameters with several seeds."""
    from tickwork.experiments import sweep as experiment
    from tickwork.experiments.design import spread

    varied = {key: spread(text) for key, text in assignments(vary, "--vary").items()}
    if len(varied) < len(vary or ()):
        raise BadInput("--vary names one parameter twice; list all its values at once")
    with _executor(cluster) as executor, compile_notice(), progress_bar(name) as show:
        runs = experiment.sweep(
            name,
            varied,
            seeds=seeds,
            out=out,
            ticks=ticks,
            fixed=assignments(settings),
            record_every=record_every,
            plot=plot,
            executor=executor,
            workers=workers,
            progress=show,
        )
    errors = runs["error"].drop_null()
    say(f"{len(runs) - len(errors):,} of {len(runs):,} runs finished. See {out / 'runs.parquet'}")
    if len(errors):
        print(f"{len(errors):,} failed. The first said:\n{errors[0]}", file=sys.stderr)
        raise typer.Exit(1)


@contextlib.contextmanager
def _executor(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        distributed: Any = importlib.import_module("distributed")
    except ImportError:
        raise BadInput("--cluster needs Dask: pip install 'tickwork[cluster]'") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker: start one with `dask worker {address}`.", file=sys.stderr)
        yield client.get_executor(pure=False)
