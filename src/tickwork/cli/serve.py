"""`tickwork serve`."""

import contextlib
import sys
from collections.abc import Iterator
from typing import BinaryIO

from tickwork.cli.common import Seed, Settings, ThreadCount, Using, WorldName, open_world
from tickwork.core import limits


def serve(
    name: WorldName,
    seed: Seed = None,
    threads: ThreadCount = None,
    settings: Settings = None,
    using: Using = None,
) -> None:
    """Answer JSON requests, one a line, on standard input and output."""
    from tickwork.world.output.protocol import LOCAL_OPS, reply
    from tickwork.world.persistence.atomic_files import json_lines

    world, replies = open_world(name, settings, seed, threads, using), sys.stdout.buffer
    with contextlib.redirect_stdout(sys.stderr):
        for request in _lines(sys.stdin.buffer):
            replies.write(json_lines([reply(world, request, LOCAL_OPS)]))
            replies.flush()


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """Of a line that is over the limit, only enough is kept to refuse it."""
    while line := stream.readline(limits.REQUEST_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(limits.REQUEST_BYTES)
        if line.strip() or len(line) > limits.REQUEST_BYTES:
            yield line
