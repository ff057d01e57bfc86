"""Shapes of law that could cost the square of their size, each at two sizes."""

import time
from collections.abc import Iterator

import numpy as np

import tickwork as tw
from benchmarks.table import Figure, Options, Row


def meetings(size: int, conditions: str) -> tw.Builder:
    """Each agent meets two others a tick, on average."""
    builder = tw.Builder("meetings").add(f"(things gift) (kind k) (agents {size} :kind k)")
    return builder.law("meet", if_=conditions, chance=f"{2 / size:.9f}", does="((put gift ?b))")


def hub(size: int, kind: str, law: str = "") -> tw.Builder:
    """As many agents as the hub has paths, of which half are shut."""
    builder = tw.Builder("hub").add(f"(places hub {size}) (predicate night ()) (kind k {kind})")
    spokes = np.arange(1, size + 1)
    builder.paths(spokes[::2] * 0, spokes[::2])
    builder.paths(spokes[1::2] * 0, spokes[1::2], if_="((night))")
    return builder.add(f"(agents {size} :kind k :at hub) {law}")


SHAPES = {
    "Chance meetings within a kind": lambda size: meetings(size, "((is ?a k) (is ?b k))"),
    "Chance meetings at one place": lambda size: meetings(size, "((is ?a k) (near ?a ?b 0))"),
    "Wandering from a hub, by a law": lambda size: hub(
        size, "", "(law roam :if ((is ?a k)) :does ((wander ?a)))"
    ),
    "Wandering from a hub, with minds": lambda size: hub(size, ":idle ((wander))"),
}


def rows(options: Options) -> Iterator[Row]:
    size = 10_000 if options.quick else 100_000
    for name, shape in SHAPES.items():
        small, large = (_cost(shape(each), each, options) for each in (size // 10, size))
        work = f"{name}, {size:,} agents: an agent-tick"
        yield Row(work, large, f"Tickwork, {size // 10:,} agents", small, note="1× is linear")


def _cost(builder: tw.Builder, agents: int, options: Options, ticks: int = 6) -> Figure:
    world, samples = builder.build(threads=1, history_bytes=0, unattended=True).run(2), []
    for _ in range(options.repeats):
        start = time.process_time()
        world.step(ticks)
        samples.append((time.process_time() - start) / ticks / agents)
    return Figure(tuple(samples))
