import functools
import io
import json
import struct
from typing import NamedTuple

import numpy as np
import pytest
import xxhash

import tickwork as tw
from tests.fuzz.campaign import campaign
from tests.fuzz.samples import exercise, open_sample
from tests.fuzz.trees import mutate_json
from tickwork.core.errors import Source, refusing_damage
from tickwork.core.notation.terms import AGENT, NUMBER, PLACE
from tickwork.world.persistence.history import History
from tickwork.world.persistence.reloading import Revision, reloaded
from tickwork.world.simulation import Simulation
from tickwork.world.world import World

pytestmark = pytest.mark.usefixtures("compiled")

MOMENTS = {
    "basement": (6, 13, 37),
    "colony": (50,),
    "culture": (150,),
    "four-blames": (9,),
    "lab": (12,),
    "mixed": (9, 24),
    "night-ward": (15,),
    "rumour": (12,),
    "wolf-sheep": (5,),
    **{f"random-{seed}": (7, 33) for seed in range(5)},
}
_EDGES = [0, 1, -1, -2, 2, 6, 63, 64, 127, 1000, 2**15, 2**30 + 1, PLACE, AGENT, NUMBER]


class Damage(NamedTuple):
    world: str
    what: str
    snapshot: dict

    def __str__(self):
        return f"{self.world}: {self.what}"


def _columns(values, name=""):
    """Every plain array in one of records, as a view."""
    if not values.dtype.names:
        return [(name, values)]
    return [c for field in values.dtype.names for c in _columns(values[field], f"{name}/{field}")]


def _change_a_value(values, rng):
    name, column = rng.choice(_columns(values))
    at, other = (tuple(map(rng.randrange, column.shape)) for _ in range(2))
    old, bits = int(column[at]), 8 * column.itemsize
    edge = rng.choice([*_EDGES, 2 ** (bits - 1), 2 ** (bits - 1) - 1])
    nearby = [old + 1, old - 1, old + rng.randint(-9, 99), old ^ 1 << rng.randrange(bits)]
    new = rng.choice([edge, edge, int(column[other]), *nearby])
    where = at if rng.random() < 0.8 else ...
    column[where] = np.array(new % 2**64, np.uint64).astype(column.dtype)
    return f"{name}[{where}] from {old} to {column[at]}"


def _change_the_shape(values, rng):
    axis = rng.randrange(values.ndim)
    rows = list(range(values.shape[axis]))
    if not rows:
        return np.zeros([max(side, 1) for side in values.shape], values.dtype)
    changes = [[], rows[1:], rows[:-1], rows + rows[-1:], rows[::-1], rng.sample(rows, len(rows))]
    return np.take(values, np.array(rng.choice(changes), int), axis)


def _damage(name, snapshot, rng):
    weights = [len(_columns(values)) if values.size else 0.1 for values in snapshot.values()]
    (field,) = rng.choices(list(snapshot), weights)
    values = np.array(snapshot[field])
    if values.size and (not values.ndim or rng.random() < 0.9):
        what = _change_a_value(values, rng)
    else:
        values = _change_the_shape(values, rng)
        what = f" from shape {snapshot[field].shape} to {values.shape}"
    return Damage(name, f"tick {snapshot['tick']}, {field}{what}", snapshot | {field: values})


@functools.cache
def _moments():
    worlds, snapshots = {name: open_sample(name) for name in MOMENTS}, []
    for name, world in worlds.items():
        for tick in MOMENTS[name]:
            world.step(tick - world.tick)
            snapshots.append((name, {k: np.array(v) for k, v in world.snapshot().items()}))
    return worlds, snapshots


def test_damaged_state_is_refused_or_runs():
    worlds, snapshots = _moments()

    def consume(damage):
        """What `load` does, without building the model each time."""
        world = worlds.pop(damage.world, None) or open_sample(damage.world)
        simulation = world.simulation
        worlds[damage.world] = world
        with refusing_damage(damage.world):
            simulation.restore(damage.snapshot, trusted=False)
        del worlds[damage.world]
        exercise(World(simulation, History({})), 8)
        worlds[damage.world] = world

    campaign(lambda rng: _damage(*rng.choice(snapshots), rng), consume, 200)


def test_damaged_state_is_refused_or_runs_under_a_patch():
    worlds, snapshots = _moments()

    def consume(damage):
        world = worlds[damage.world]
        earlier = Simulation(world.model, world.stage.threads)
        text = f"(places attic) (things amber) {world.model.source.text}"
        with refusing_damage(damage.world):
            reload = Revision(Source("new", text)).of(earlier, damage.snapshot)
            later, _ = reloaded(earlier, damage.snapshot, reload, trusted=False)
        exercise(World(later, History({})), 4)

    campaign(lambda rng: _damage(*rng.choice(snapshots), rng), consume, 16)


def test_a_damaged_manifest_under_a_right_checksum_is_refused_or_runs(tmp_path):
    world, file = open_sample("lab"), io.BytesIO()
    world.command("(put coin hall 1)")
    world.step(2)
    world.reload(Source("new", f"(things amber) {world.model.source.text}"))
    world.step(1)
    world.command("(pay operating vendor 5)")
    world.save(file)
    data = file.getvalue()
    end = 24 + struct.unpack_from("<Q", data, 16)[0]
    manifest, arrays = json.loads(data[24:end]), data[end + -end % 64 : -16]

    def mutate(rng):
        key = rng.choice(list(manifest))
        return {key: mutate_json(manifest[key], rng)}

    def consume(change):
        text = json.dumps(manifest | change).encode()
        head = data[:16] + struct.pack("<Q", len(text)) + text
        body = head + bytes(-len(head) % 64) + arrays
        (tmp_path / "a.tick").write_bytes(body + xxhash.xxh3_128_digest(body))
        reopened = tw.load(tmp_path / "a.tick", threads=1)
        exercise(reopened, 2)
        reopened.rewind(1)

    campaign(mutate, consume, 40)
