"""Planning problems of any size, for the domains in this folder. Each is hard in its own way."""

import itertools
import random
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

Point = tuple[int, int]


class Draft:
    """A problem being written. An atom is a tuple of words."""

    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.objects: list[str] = []
        self.init: list[tuple] = []
        self.goal: list[tuple] = []

    def some(self, kind: str, count: int, typed: bool = True) -> list[str]:
        names = [f"{kind}{number}" for number in range(count)]
        self.objects += [*names, "-", kind] if typed else names
        self.init += [] if typed else [(kind, name) for name in names]
        return names

    def counting(self, kind: str, most: int, typed: bool = True) -> list[str]:
        names = self.some(kind, most + 1, typed)
        self.init += [("next", *pair) for pair in itertools.pairwise(names)]
        return names

    def board(self, kind: str, points: Iterable[Point], *relations: str) -> dict[Point, str]:
        """Cells, with `beside` for each two in a row and `line` for each three."""
        points = list(points)
        cells = dict(zip(points, self.some(kind, len(points)), strict=True))
        for (x, y), (dx, dy) in itertools.product(points, [(0, 1), (1, 0), (0, -1), (-1, 0)]):
            for relation in relations:
                run = [(x + n * dx, y + n * dy) for n in range({"beside": 2, "line": 3}[relation])]
                if all(point in cells for point in run):
                    self.init.append((relation, *(cells[point] for point in run)))
        return cells

    def network(self, nodes: Sequence[str]) -> list[tuple[str, str]]:
        """Two-way links: a tree, and a few more."""
        links = {(self.pick(nodes[:at]), nodes[at]) for at in range(1, len(nodes))}
        links |= {tuple(self.chance.sample(nodes, 2)) for _ in range(len(nodes) // 2)}
        return sorted(links | {link[::-1] for link in links})

    def pick(self, choices: Sequence[str]) -> str:
        return self.chance.choice(choices)


def _grid(width: int, height: int) -> list[Point]:
    return list(itertools.product(range(width), range(height)))


def couriers(draft: Draft, size: int) -> None:
    towns, room = draft.some("town", size + 3), draft.counting("amount", 2)
    for road in draft.network(towns):
        draft.init += [("road", *road), ("=", ("distance", *road), draft.chance.randint(10, 60))]
    for van in draft.some("van", 2):
        draft.init += [("at", van, draft.pick(towns)), ("room", van, room[-1])]
    for parcel in draft.some("parcel", size):
        origin, target = draft.chance.sample(towns, 2)
        draft.init.append(("at", parcel, origin))
        draft.goal.append(("at", parcel, target))


def pegs(draft: Draft, size: int) -> None:
    holes = draft.board(
        "hole", [p for p in _grid(7, 7) if 2 <= p[0] <= 4 or 2 <= p[1] <= 4], "line"
    )
    lines, full = [fact[1:] for fact in draft.init], {holes[3, 3]}
    for _ in range(3 * size):
        if jumps := [line for line in lines if full & set(line) == {line[2]}]:
            full ^= set(draft.chance.choice(jumps))
    draft.init += [("idle",), *(("full" if h in full else "empty", h) for h in holes.values())]
    draft.goal += [("full" if at == (3, 3) else "empty", hole) for at, hole in holes.items()]


def cellar(draft: Draft, size: int) -> None:
    pillars = draft.chance.sample(_grid(6, 6)[::2], 5)
    cells = draft.board("cell", [p for p in _grid(6, 6) if p not in pillars], "beside", "line")
    lines = [fact[1:] for fact in draft.init if fact[0] == "line"]
    me = draft.pick(lines)[1]
    racks = draft.chance.sample([cell for cell in cells.values() if cell != me], size)
    draft.init += [("rack", cell) for cell in racks]
    spots = list(racks)
    for _ in range(3000):
        back, here, ahead = draft.pick(lines)
        if here == me and back not in spots:
            spots = [me if spot == ahead else spot for spot in spots]
            me = back
    for barrel, spot in zip(draft.some("barrel", size), spots, strict=True):
        draft.init += [("at", barrel, spot)] + [("stowed", barrel)] * (spot in racks)
        draft.goal.append(("stowed", barrel))
    draft.init += [("me", me), *(("clear", c) for c in cells.values() if c not in [me, *spots])]


def lawn(draft: Draft, size: int) -> None:
    cells = list(draft.board("cell", _grid(size + 1, size + 1), "beside").values())
    draft.init += [("mower", cells[size]), ("mown", cells[size])]
    draft.goal += [("mown", cell) for cell in draft.chance.sample(cells, len(cells) * 3 // 5)]


def telescopes(draft: Draft, size: int) -> None:
    stars, bands = draft.some("star", 2 * size + 2), draft.some("band", 3)
    mounts = draft.some("telescope", 1 + size // 2)
    for mount in mounts:
        draft.init += [("aimed", mount, draft.pick(stars)), ("spare", mount)]
    for at, camera in enumerate(draft.some("camera", size + 2)):
        draft.init += [("mounted", camera, draft.pick(mounts)), ("sees", camera, bands[at % 3])]
        draft.init += [("guide", camera, draft.pick(stars)), ("sees", camera, draft.pick(bands))]
    draft.goal += [("plate", star, draft.pick(bands)) for star in stars[3:]]


def divers(draft: Draft, size: int) -> None:
    reefs = draft.some("reef", size + 3)
    for diver in draft.some("diver", 1 + size // 2):
        draft.init += [("at", diver, draft.pick(reefs)), ("empty", diver)]
        draft.init += [("swims", diver, *link) for link in draft.network(reefs)]
    draft.init += [("overlooks", *link) for link in draft.network(reefs)]
    draft.init += [(sort, draft.pick(reefs)) for sort in ("lamp", "in-sight") for _ in range(3)]
    for reef in draft.chance.sample(reefs, size):
        draft.init.append(("specimen", reef))
        draft.goal.append(("reported", reef))
    draft.goal += [("sent", reef) for reef in draft.chance.sample(reefs, size // 2)]


def joinery(draft: Draft, size: int) -> None:
    lengths, finishes = draft.counting("length", 4), draft.some("finish", 3)
    draft.init += [("bench-free",), ("sprayable", finishes[0])]
    for plank in draft.some("plank", size // 2 + 1):
        draft.init += [("loose", plank), ("left", plank, draft.pick(lengths[3:]))]
    for part in draft.some("part", size + 1):
        draft.init += [("wanted", part), ("=", ("area", part), draft.chance.randint(5, 30))]
        draft.goal += [("coat", part, draft.pick(finishes))]
        draft.goal += [("surface", part, "smooth")] * draft.chance.randint(0, 1)


def painters(draft: Draft, size: int) -> None:
    cells, colours = draft.board("cell", _grid(3, size), "beside"), draft.some("colour", 2)
    for at, painter in enumerate(draft.some("painter", 2)):
        draft.init += [("at", painter, cells[at, 0]), ("holds", painter, colours[at])]
    for (x, y), cell in cells.items():
        draft.init += [("reaches", cell, cells[x, to]) for to in (y - 1, y + 1) if (x, to) in cells]
        draft.init += [("clear", cell)] * (y > 0 or x > 1)
        draft.goal += [("painted", cell, colours[(x + y) % 2])] * (y > 0)


def airline(draft: Draft, size: int) -> None:
    cities, levels = draft.some("city", 3 + size // 2, False), draft.counting("level", 5, False)
    for route in itertools.permutations(cities, 2):
        burn = draft.chance.randint(1, 2)
        tanks = zip(levels, levels[burn:], strict=False)
        draft.init += [("route", *route, *tank, levels[burn]) for tank in tanks]
    for plane in draft.some("plane", 1 + size // 3, False):
        draft.init += [("at", plane, draft.pick(cities)), ("fuel", plane, draft.pick(levels))]
    for person in draft.some("person", size + 1, False):
        draft.init.append(("at", person, draft.pick(cities)))
        draft.goal.append(("at", person, draft.pick(cities)))


def masons(draft: Draft, size: int) -> None:
    quarry, *plots = draft.board("cell", _grid(3, 3), "beside").values()
    levels = draft.counting("level", 3)
    draft.init += [
        ("near", a, b) for at, a in enumerate(levels) for b in levels[max(at - 1, 0) : at + 2]
    ]
    draft.init += [("at", quarry), ("quarry", quarry)]
    draft.init += [("height", cell, levels[0]) for cell in (quarry, *plots)]
    heights = dict(zip(draft.chance.sample(plots, 3), [size // 2, size % 2 * 2, 0], strict=True))
    draft.goal += [("height", cell, levels[min(heights.get(cell, 0), 3)]) for cell in plots]
    draft.goal.append(("not", ("laden",)))


def sidings(draft: Draft, size: int) -> None:
    tracks, wagons = draft.some("siding", size + 1), draft.some("wagon", 2 * size)
    for facts in draft.goal, draft.init:
        draft.chance.shuffle(wagons)
        trains = list(zip(tracks, wagons[:size], wagons[size:], strict=False))
        for track, head, tail in trains:
            facts += [("first", head, track), ("behind", tail, head)]
    draft.init += [fact for _, head, tail in trains for fact in (("leads", head), ("free", tail))]
    draft.init.append(("vacant", tracks[-1]))


def canteen(draft: Draft, size: int) -> None:
    rooms, fussy = draft.some("room", 2), size // 2
    for kind, there in ("roll", "fresh"), ("filling", "stocked"):
        names = draft.some(kind, size)
        draft.init += [(there, name) for name in names]
        draft.init += [(f"plain-{kind}", name) for name in names[:fussy]]
    draft.init += [("unmade", lunch) for lunch in draft.some("lunch", size + 1)]
    draft.init += [("at", trolley, "kitchen") for trolley in draft.some("trolley", 2)]
    for at, pupil in enumerate(draft.some("pupil", size)):
        draft.init += [("sits", pupil, draft.pick(rooms))] + [("easy", pupil)] * (at >= fussy)
        draft.goal.append(("fed", pupil))


def satchel(draft: Draft, size: int) -> None:
    rooms = draft.some("room", size + 1)
    draft.init += [("here", rooms[0]), *(("door", *link) for link in draft.network(rooms))]
    for paper in draft.some("paper", size):
        origin, target = draft.chance.sample(rooms, 2)
        draft.init.append(("lies", paper, origin))
        draft.goal.append(("lies", paper, target))


def lamps(draft: Draft, size: int) -> None:
    cells, lit = draft.board("lamp", _grid(5, size), "beside"), set()
    for pressed in draft.chance.sample(list(cells.values()), 1 + 3 * size // 2):
        lit ^= {pressed, *(fact[2] for fact in draft.init if fact[1] == pressed)}
    draft.init += [("lit", lamp) for lamp in sorted(lit)]
    draft.goal.append(("forall", ("?l", "-", "lamp"), ("not", ("lit", "?l"))))


def ferryman(draft: Draft, size: int) -> None:
    animals, (near, far) = draft.some("animal", 2 * size + 1), draft.some("bank", 2)
    draft.init += [("boat", near), *(("on", animal, near) for animal in animals)]
    draft.init += [("eats", animals[0], prey) for prey in draft.chance.sample(animals[1:], size)]
    draft.goal += [("on", animal, far) for animal in animals]


def potters(draft: Draft, size: int) -> None:
    glazes = draft.some("glaze", 3)
    draft.goal += [("glazed", pot, draft.pick(glazes)) for pot in draft.some("pot", size)]


def rota(draft: Draft, size: int) -> None:
    days, depots = draft.some("day", 3 * size), draft.some("depot", 3)
    draft.init += [("free", day) for day in days]
    for van in draft.some("van", 4 * size):
        draft.init += [
            ("parked", van, day, draft.pick(depots)) for day in draft.chance.sample(days, 3)
        ]
        draft.goal.append(("checked", van))


ADL = satchel, lamps, ferryman, potters, rota

GENERATORS: dict[str, Callable[[Draft, int], None]] = {
    each.__name__: each
    for each in (
        *(couriers, pegs, cellar, lawn, telescopes, divers),
        *(joinery, painters, airline, masons, sidings, canteen),
        *ADL,
    )
}


def _text(atom: object) -> str:
    return f"({' '.join(map(_text, atom))})" if isinstance(atom, tuple) else str(atom)


def write(folder: Path, name: str, size: int, seed: int = 0) -> tuple[Path, Path]:
    """Write a problem into a folder. Returns the domain's file and the problem's."""
    domain, draft = Path(__file__).with_name(f"{name}.pddl"), Draft(seed)
    GENERATORS[name](draft, size)
    priced = "total-cost" in domain.read_text()
    sections = [
        (":domain", name),
        (":objects", *draft.objects),
        (":init", *dict.fromkeys(draft.init), *[("=", ("total-cost",), 0)] * priced),
        (":goal", ("and", *draft.goal)),
        *[(":metric", "minimize", ("total-cost",))] * priced,
    ]
    problem = folder / f"{name}-{size}-{seed}.pddl"
    problem.write_text(_text(("define", ("problem", problem.stem), *sections)))
    return domain, problem
