"""Opening a save as it is, and under a patch that renumbers nearly everything."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import tickwork as tw
from benchmarks.api import village
from benchmarks.table import Options, Row, measure, side_by_side
from tickwork.core.errors import Source

_AHEAD = """
(things amber) (places attic) (predicate calm (agent)) (action hum () :add ((calm self)))
(need peace :goal (calm self))
"""


def patch_of(world: tw.World) -> Source:
    """New names go before the old ones, fish become trout, and everyone gains a need."""
    text = world.model.source.text.replace("(things fish water bed", "(things bed water fish")
    text = text.replace(":needs (hunger", ":needs (peace hunger").replace("(go ", "(go hum ")
    return Source("patched.world", _AHEAD + text.replace("fish", "trout"))


def rows(options: Options) -> Iterator[Row]:
    people = 2000 if options.quick else 100_000
    world = village(people).run(100)
    patch = {"model": patch_of(world), "renames": {"fish": "trout"}}
    with tempfile.TemporaryDirectory() as folder:
        world.save(save := Path(folder, "village.tick"))
        patched, plain = side_by_side(
            lambda: tw.load(save, **patch), lambda: tw.load(save), repeats=options.repeats
        )
    yield Row(f"Reopen {people:,} minds", plain)
    yield Row(f"Reopen {people:,} minds under a patch", patched, "unchanged", plain, target=1 / 5)
    small, sizes = village(1000).run(100), iter(range(100, 200))
    reload = measure(lambda: small.reload(budget=next(sizes)), options.repeats)
    yield Row("Reload a parameter among 1,000 minds", reload)
