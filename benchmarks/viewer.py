"""How soon the viewer answers while a large village plays flat out, and how much it sends."""

import contextlib
import http.client
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from benchmarks.table import Figure, Options, Row

SIDE = 354
LENS = {"agent": 7}
CLICKS = 15

Post = Callable[..., bytes]


class Watch(NamedTuple):
    waits: dict[str, list[float]]
    """Seconds, by route, and for a click."""
    sizes: list[int]
    """Of the frames that had a picture."""
    ticks: int


def rows(options: Options) -> Iterator[Row]:
    few, many, seconds = (1000, 30_000, 1) if options.quick else (1000, 1_000_000, 8)
    small, large = watch(few, 1), watch(many, seconds)
    pace = (
        f"{large.ticks / seconds:.1f} ticks and {len(large.sizes) / seconds:.1f} pictures a second"
    )
    for route, what in [("wish", "a control"), ("frame", "a frame")]:
        waits = large.waits[route]
        note = f"of {len(waits)}; median {Figure(tuple(waits)).median * 1e3:.0f} ms; {pace}"
        work = f"Viewer: slowest answer to {what}, as {many:,} minds play"
        yield Row(work, Figure((max(waits),)), limit=0.2, note=note)
    clicks = Figure(tuple(large.waits["click"]))
    work = f"Viewer: from a click to that mind's picture, as {many:,} minds play"
    yield Row(work, clicks, limit=0.2, note=f"the slowest took {max(clicks.samples) * 1e3:.0f} ms")
    largest, usual = (Figure((max(each.sizes),), "B") for each in (large, small))
    yield Row(f"Viewer: largest frame of {many:,} minds", largest, note=f"{usual} for {few:,}")


def watch(people: int, seconds: float) -> Watch:
    """Ask as a tab does, with an agent open in the inspector."""
    waits: dict[str, list[float]] = {"wish": [], "frame": []}
    sizes, frame = [], {}
    with viewer(people) as post:
        while not json.loads(post("frame", tab="warm", lens=LENS))["scene"]:
            pass
        post("wish", playing=True, speed=1e9)
        end = time.monotonic() + seconds
        while time.monotonic() < end or not sizes:
            for route, body in [("wish", {"speed": 1e9}), ("frame", {"tab": "a", "lens": LENS})]:
                start = time.perf_counter()
                reply = post(route, **body)
                waits[route].append(time.perf_counter() - start)
            frame = json.loads(reply)
            sizes += [len(reply)] * bool(frame["scene"])
        waits["click"] = [seconds_to_show(post, agent) for agent in range(CLICKS)]
    return Watch(waits, sizes, frame["tick"])


def seconds_to_show(post: Post, agent: int) -> float:
    time.sleep(0.02 * (1 + agent))  # So that clicks fall at all points of a tick.
    start = time.perf_counter()
    while True:
        scene = json.loads(post("frame", tab="a", lens={"agent": agent}))["scene"]
        if scene and scene["agent"]["id"] == agent:
            return time.perf_counter() - start


@contextlib.contextmanager
def viewer(people: int) -> Iterator[Post]:
    arguments = f"view village --no-browser --set side={SIDE} --set people={people}".split()
    command = [sys.executable, "-m", "tickwork", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        address = urlsplit(process.stdout.readline().strip())
        link = http.client.HTTPConnection(address.netloc)

        def post(route: str, **body: Any) -> bytes:
            link.request("POST", address.path + route, json.dumps(body).encode())
            return link.getresponse().read()

        try:
            yield post
        finally:
            process.terminate()
