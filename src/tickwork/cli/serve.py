"""`tickwork serve`."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

from typer import Option

from tickwork.cli.common import (
    Drops,
    NewModel,
    Renames,
    Seed,
    Settings,
    ThreadCount,
    Using,
    WorldName,
    open_world,
    revision,
)
from tickwork.core import limits
from tickwork.core.errors import BadInput

if TYPE_CHECKING:
    from tickwork.world.watching import Watcher
    from tickwork.world.world import World


def serve(
    name: WorldName,
    seed: Seed = None,
    threads: ThreadCount = None,
    settings: Settings = None,
    using: Using = None,
    model: NewModel = None,
    renames: Renames = None,
    drop: Drops = None,
    watch: Annotated[bool, Option("--watch", help="Reload when the model's file changes.")] = False,
) -> None:
    """Answer JSON requests, one a line, on standard input and output."""
    from tickwork.world.output.protocol import LOCAL_OPS, reply
    from tickwork.world.persistence.atomic_files import json_lines
    from tickwork.world.persistence.save import is_save
    from tickwork.world.watching import Watcher

    if watch and not model and is_save(Path(name).expanduser()):
        raise BadInput("--watch needs a model's file, so with a save it needs --model")
    watcher = Watcher(model or name) if watch else None
    options, replies = revision(name, model, renames, drop), sys.stdout.buffer
    world = open_world(name, settings, seed, threads, using, **options)
    with contextlib.redirect_stdout(sys.stderr):
        for request in _lines(sys.stdin.buffer):
            news = _news(watcher, world) if watcher else {}
            replies.write(json_lines([reply(world, request, LOCAL_OPS) | news]))
            replies.flush()


def _news(watcher: "Watcher", world: "World") -> dict[str, Any]:
    """What a reply says besides, if the file has changed since the last request."""
    from tickwork.world.model.sources import describe_failure

    try:
        report = watcher.poll(world)
    except Exception as error:
        return {"reload": {"error": describe_failure(error)}}
    return {} if report is None else {"reload": {"result": report.data()}}


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """Of a line that is over the limit, only enough is kept to refuse it."""
    while line := stream.readline(limits.REQUEST_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(limits.REQUEST_BYTES)
        if line.strip() or len(line) > limits.REQUEST_BYTES:
            yield line
