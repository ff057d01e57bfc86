"""Neighbours are those that a search of every pair finds, while agents move, breed and die."""

import math
import random

import networkx as nx
import pytest

import tickwork as tw


class Mover(tw.Agent):
    def step(self):
        if self.random() < 0.1:
            self.remove()
        elif self.random() < 0.15 and self.move_to_empty():
            self.spawn(self.best(self.model.places(), lambda place: place.is_empty))
        else:
            self.wander()
        if (other := self.model.random_agent()) is not None:
            self.model.check(other)


class Red(Mover):
    pass


class Checked(tw.Model):
    width: int = 7
    height: int = 5
    wrap: bool = False
    radius: int = 1
    checks: int = 0
    kinds = (Mover, Red)

    def setup(self):
        for number in range(10):
            self.create(Red) if number % 2 else self.create(Mover)

    def check(self, agent):
        near = [each for each in self.agents() if each is not agent and self.is_near(agent, each)]
        found = sorted(each.id for each in agent.neighbours(self.reach()))
        if found != [each.id for each in near]:
            raise ValueError("wrong neighbours")
        if len(agent.neighbours(self.reach(), Red)) != sum(isinstance(each, Red) for each in near):
            raise ValueError("wrong neighbours of a kind")
        self.checks += 1

    def reach(self):
        return self.radius

    def gaps(self, one, other):
        dx, dy = abs(one.x - other.x), abs(one.y - other.y)
        return (min(dx, self.width - dx), min(dy, self.height - dy)) if self.wrap else (dx, dy)


class OnAGrid(Checked):
    ways: int = 4
    most: int = 0

    def space(self):
        return tw.Grid(self.width, self.height, self.ways, self.wrap, self.most or None)

    def is_near(self, one, other):
        dx, dy = self.gaps(one, other)
        return (dx + dy if self.ways == 4 else max(dx, dy)) <= self.radius


class OnARing(Checked):
    def space(self):
        return tw.Network(nx.cycle_graph(30))

    def is_near(self, one, other):
        gap = abs(one.place.id - other.place.id)
        return min(gap, 30 - gap) <= self.radius


class InAPlane(Checked):
    def space(self):
        return tw.Space(self.width, self.height, self.wrap, cell=0.75)

    def reach(self):
        return self.radius * (0.4 if self.checks % 2 else 0.9)

    def is_near(self, one, other):
        dx, dy = self.gaps(one, other)
        if not math.isclose(one.distance_to(other), math.hypot(dx, dy)):
            raise ValueError("wrong distance")
        return math.hypot(dx, dy) <= self.reach()


@pytest.mark.parametrize("radius", [0, 1, 2, 3, 20])
@pytest.mark.parametrize(
    ("model", "values"),
    [
        *((OnAGrid, {"ways": ways, "most": most}) for ways in (4, 8) for most in (0, 1)),
        (OnAGrid, {"width": 2, "height": 20}),
        (OnAGrid, {"width": 45, "height": 2}),
        (OnARing, {}),
        (InAPlane, {}),
    ],
)
def test_neighbours(model, values, radius):
    for wrap in False, True:
        world = tw.load(model, values, radius=radius, wrap=wrap, seed=radius).run(15)
        assert world.query("(> (checks) 30)")


class Census(tw.Model):
    pairs: int = 0
    kinds = (Mover,)

    def setup(self):
        for _ in range(300):
            self.create(Mover)

    def step(self):
        for agent in self.agents():
            self.pairs += len(agent.neighbours(0))


def test_a_loop_gives_back_the_groups_that_it_asks_for():
    world = tw.load(Census).run(1)
    assert world.query("(= (pairs) (* 300 299))")
    assert len(world.simulation.classes._run.found.cells) < 3000


class Follower(tw.Agent):
    first_met: int = 0

    def step(self):
        for other in self.neighbours(1):
            self.first_met = (self.first_met * 31 + other.id) % 1_000_003
        if self.random() < 0.03:
            self.wander()
        elif self.random() < 0.01:
            self.remove()
        elif self.random() < 0.01:
            self.spawn()


class Followers(tw.Model):
    kinds = (Follower,)

    def space(self):
        return tw.Grid(4, 3)

    def setup(self):
        for _ in range(12):
            self.create(Follower)


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_neighbours_is_the_same_however_many_ticks_a_call_runs(seed):
    at_once, singly = (tw.load(Followers, seed=seed) for _ in range(2))
    at_once.step(60)
    for _ in range(60):
        singly.step()
    assert at_once.digest() == singly.digest()


def Grid():
    return tw.Grid(random.randrange(1, 200), random.randrange(1, 200))


@pytest.mark.parametrize(
    "space",
    [
        lambda self: tw.Grid(random.randrange(1, 200), random.randrange(1, 200)),
        lambda self: Grid(),
        lambda self, make=Grid: make(),
        lambda self: (lambda: Grid())(),
        lambda self: self.drawn(),
    ],
)
def test_a_space_that_is_drawn_follows_the_seed_and_leaves_the_generator_as_it_was(space):
    model = type("Drawn", (tw.Model,), {"space": space, "drawn": lambda self: Grid()})
    state = random.getstate()
    sizes = [tw.load(model, seed=seed).stage.vocabulary.grid for seed in (1, 2, 1)]
    assert sizes[0] == sizes[2] != sizes[1]
    assert random.getstate() == state


class Hoarder(tw.Model):
    total: int = 0

    def space(self):
        return tw.Grid(40, 40)

    def step(self):
        lists = [[place.id] for place in self.places() if place.id % 3]
        kept = lists[5]
        lists = [each for each in lists if each is not kept]
        kept.append(len(lists))
        self.total = sum(kept) + sum(each[0] for each in lists)


def test_a_list_outlives_the_list_that_held_it():
    ids = [each for each in range(1600) if each % 3]
    assert tw.load(Hoarder).run(3).query(f"(= (total) {sum(ids) + len(ids) - 1})")


class Multitude(Followers):
    def setup(self):
        for _ in range(300_000):
            self.create(Follower)


def test_the_lists_of_a_model_grow_no_faster_than_its_agents():
    run = tw.load(Multitude).stage.substrates["classes"]._run
    assert len(run.roster.cells) + len(run.found.cells) < 6 * 300_000
