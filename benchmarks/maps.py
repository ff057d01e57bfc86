"""Routes and sight on tiles beside libtcod, and a colony's worth of walkers beside the village."""

import functools
import math
import time
from collections.abc import Iterator

import numpy as np
import scipy.sparse
import tcod

import tickwork as tw
from benchmarks.minds import PEOPLE_A_PLACE
from benchmarks.table import Figure, Options, Row, measure, seconds, side_by_side
from tickwork.core.kernel import kernel
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import PLACE, SELF
from tickwork.flow.grid import Grid
from tickwork.flow.sight import Eye, look
from tickwork.minds.beliefs.store import believe
from tickwork.minds.context import attend
from tickwork.planning.routing.routes import walk

ROOM = 12
CHANGES = 2
"""Walls that go up or come down before each route."""
RADIUS = 8


def rooms(random: np.random.Generator, side: int) -> np.ndarray:
    """True for a wall. Four in five of the walls between rooms have a doorway."""
    walls = np.zeros((side, side), bool)
    walls[::ROOM] = walls[:, ::ROOM] = True
    ys, xs = np.mgrid[0 : side - ROOM : ROOM, 0 : side - ROOM : ROOM]
    along, is_shut = random.integers(1, ROOM, (2, *ys.shape)), random.random((2, *ys.shape)) < 0.2
    walls[ys + along[0], xs + ROOM], walls[ys + ROOM, xs + along[1]] = is_shut
    return walls


def maze(random: np.random.Generator, side: int) -> np.ndarray:
    half = side // 2
    cells = np.arange(half**2).reshape(half, half)
    ends = np.append(cells[:, :-1], cells[:-1]), np.append(cells[:, 1:], cells[1:])
    graph = scipy.sparse.coo_array((1 + random.random(len(ends[0])), ends), (half**2, half**2))
    one, other = scipy.sparse.csgraph.minimum_spanning_tree(graph).nonzero()
    walls = np.ones((side, side), bool)
    walls[::2, ::2] = walls[one // half + other // half, one % half + other % half] = False
    return walls


def open_ground(random: np.random.Generator, side: int) -> np.ndarray:
    return random.random((side, side)) < 0.1


def tiled(walls: np.ndarray, neighbours: int, text: str) -> tw.Builder:
    height, width = walls.shape
    builder = tw.Builder().add(f"(predicate wall (place)) {text}")
    builder.grid(width, height, neighbours=neighbours, blocked="(wall ?p)", opaque="(wall ?p)")
    return builder.tiles(walls, {True: "(wall ?p)"}, known=True)


@kernel
def route_each(context, news, ends, lengths):
    """A mind learns of some walls, and then puts a route into its plan."""
    mind, planner = attend(context, 0), context.planner
    for at in range(len(ends)):
        for literal in news[at]:
            believe(context, mind, literal, SELF, 0)
        planner.steps.count, planner.prover.fuel = 0, 10**6
        walk(planner, ends[at, 0], ends[at, 1])
        lengths[at] = planner.steps.count


def _routes(layout, side: int, neighbours: int, options: Options) -> Row:
    random = np.random.default_rng(1)
    walls, count = layout(random, side), max(25_000 // side, 20)
    world = tiled(walls, neighbours, "(kind walker :actions (go)) (agents 1 :kind walker)").build()
    context, vocabulary = world.stage.substrates["minds"].pool.first.context, world.stage.vocabulary
    wall = Term(vocabulary.predicate_ids["wall"], ("?p",))
    costs = (~walls).astype(np.int8)
    peer = tcod.path.AStar(costs, diagonal=math.sqrt(2) if neighbours == 8 else 0)
    ours, theirs = [], []
    for _ in range(1 + options.repeats):
        # As many walls come down as go up, and none on the end of a route.
        opened = random.choice(np.flatnonzero(costs == 0), count * CHANGES // 2, replace=False)
        cells = random.choice(np.flatnonzero(costs), count * (2 + CHANGES // 2), replace=False)
        ends, shut = cells[: 2 * count].reshape(count, 2), cells[2 * count :]
        changed = np.c_[opened.reshape(count, -1), shut.reshape(count, -1)]
        news = vocabulary.pack(wall, {"?p": PLACE + changed}) | (costs.flat[changed] == 0)
        lengths, expected = np.zeros(count, np.int64), []

        def find(changed=changed, ends=ends, expected=expected) -> None:
            for cells, (origin, target) in zip(changed.tolist(), ends.tolist(), strict=True):
                for cell in cells:
                    costs[divmod(cell, side)] ^= 1
                expected.append(len(peer.get_path(*divmod(origin, side), *divmod(target, side))))

        ours.append(seconds(functools.partial(route_each, context, news, ends, lengths)) / count)
        theirs.append(seconds(find) / count)
        if neighbours == 4 and (lengths > expected).any():
            raise AssertionError("a route is longer than libtcod's")
    name = f"A route across {side}² tiles of {layout.__name__.replace('_', ' ')}"
    note = "libtcod cuts corners, and its diagonals cost √2" if neighbours == 8 else ""
    figures = Figure(tuple(ours[1:])), "libtcod's A*", Figure(tuple(theirs[1:]))
    return Row(f"{name}, {neighbours} neighbours", *figures, target=5, note=note)


@kernel
def look_from_each(eye, flags, origins):
    for origin in origins:
        look(eye, flags, origin, RADIUS)


def _sight(layout, options: Options) -> Iterator[Row]:
    """libtcod is given only the square that it needs, and is also timed on a square of one cell."""
    random, side = np.random.default_rng(1), 250
    walls = layout(random, side)
    clear, flags, eye = ~walls, walls.ravel().astype(np.uint8), Eye(Grid(width=side, height=side))
    spots = random.integers(RADIUS, side - RADIUS, (5000, 2))
    spots = spots[clear[tuple(spots.T)]]
    origins, listed = spots @ (side, 1), spots.tolist()

    def peer(reach: int) -> None:
        for y, x in listed:
            square = clear[y - reach : y + reach + 1, x - reach : x + reach + 1]
            tcod.map.compute_fov(
                square, (reach, reach), RADIUS, algorithm=tcod.constants.FOV_SYMMETRIC_SHADOWCAST
            )

    def from_python() -> None:
        for origin in origins.tolist():
            look(eye, flags, origin, RADIUS)

    works = from_python, lambda: peer(RADIUS), lambda: look_from_each(eye, flags, origins)
    timed = side_by_side(*works, lambda: peer(0), repeats=options.repeats)
    ours, theirs, compiled, calling = (figure / len(spots) for figure in timed)
    name = f"A field of view of radius {RADIUS}, in {layout.__name__.replace('_', ' ')}"
    yield Row(name, ours, "libtcod", theirs, target=2, note="each called from Python")
    net = Figure(tuple(np.subtract(theirs.samples, calling.samples)))
    yield Row("The same, less the cost of a call", compiled, "libtcod", net, target=2)


COLONY = """
(predicate bound-for (agent place)) (predicate post (place))
(sense eyes :of (at wall) :sight 8 :agents true)
(need errand :if ((bound-for self ?p)) :goal (at self ?p))
(kind colonist :needs (errand) :actions (go) :senses (eyes))
(agents {people} :kind colonist)
(law arrive :if ((bound-for ?a ?p) (at ?a ?p)) :does ((retract (bound-for ?a ?p))))
(law send :if ((is ?a colonist) (not (bound-for ?a ?any)) (pick ?p (post ?p)))
  :does ((assert (bound-for ?a ?p))))
(law build :if ((pick ?p (is ?p place) (not (post ?p)))) :does ((assert (wall ?p))) :every 2)
(law breach :if ((pick ?p (wall ?p))) :does ((retract (wall ?p))) :every 2)
"""


def _colony(options: Options) -> Row:
    side, people, villagers = (60, 60, 6000) if options.quick else (250, 1000, 100_000)
    random = np.random.default_rng(1)
    walls = rooms(random, side)
    builder = tiled(walls, 8, COLONY.format(people=people))
    builder.tiles(~walls & (random.random(walls.shape) < 0.005), {True: "(post ?p)"})
    colony = builder.build(threads=1)
    acres = round((villagers / PEOPLE_A_PLACE) ** 0.5)
    village = tw.load("village", people=villagers, side=acres, threads=1)
    ticks: list[list[float]] = [[], []]
    for world, times in zip((colony, village), ticks, strict=True):
        world.step(100)
        for _ in range(60 * options.repeats):
            start = time.process_time()
            world.step(1)
            times.append(time.process_time() - start)
    ours, theirs = Figure((np.percentile(ticks[0], 99),)), Figure((np.mean(ticks[1]),))
    name = f"A tick of {people:,} walkers with sight on {side}² tiles, at the 99th percentile"
    note = f"the mean is {np.mean(ticks[0]) * 1000:.1f} ms; one thread each"
    return Row(name, ours, f"{villagers:,} villagers", theirs, target=1, note=note)


def rows(options: Options) -> Iterator[Row]:
    for side in (96,) if options.quick else (256, 1024):
        for layout in rooms, maze, open_ground:
            for neighbours in 4, 8:
                yield _routes(layout, side, neighbours, options)
    for layout in rooms, open_ground:
        yield from _sight(layout, options)
    side = 200 if options.quick else 1000
    text = "(sense eyes :of (wall) :sight 8) (kind k :senses (eyes)) (agents 1000 :kind k)"
    builder = tiled(rooms(np.random.default_rng(1), side), 8, text)
    yield Row(f"Loading {side}² tiles", measure(builder.build, options.repeats), limit=1)
    yield _colony(options)
