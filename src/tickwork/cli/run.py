"""`tickwork run`."""

import json
import time
from typing import Annotated

import typer

import tickwork as tw


def run(
    world: str,
    ticks: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    settings: Annotated[list[str] | None, typer.Option("--set")] = None,
    as_json: Annotated[bool, typer.Option("--json")] = False,
) -> None:
    """Run a world."""
    values = dict(setting.split("=", 1) for setting in settings or ())
    running = tw.load(world, seed=seed, threads=threads, plugins=(), **values)
    start = time.perf_counter()
    ticks = running._simulation.header.ticks if ticks is None else ticks
    for event in running.step(ticks, events=not as_json):
        print(json.dumps(event, ensure_ascii=False))
    seconds = time.perf_counter() - start
    summary = {"world": running.name, "tick": running.tick, "digest": running.digest()}
    print(json.dumps({**summary, "seconds": seconds, "metrics": running.metrics()}))
