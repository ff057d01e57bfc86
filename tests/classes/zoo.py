"""Models that between them use every method of the classes. Run as a script, it prints digests."""

import enum
import math

import networkx as nx
import numpy as np

import tickwork as tw

APPETITE = [1, 2.5, 4]
FERTILITY = np.linspace(0.0, 0.3, 5)


class Mood(enum.Enum):
    CALM = 1
    WARY = 2
    ANGRY = 5


def squashed(x):
    return math.tanh(x) + math.exp(-x * x) * math.sin(x) ** 2


class Animal(tw.Agent):
    energy: float = 6.0
    age: int = 0
    mood: Mood = Mood.CALM
    heading: tuple[int, int] = (1, 0)
    genes: list[int] = (0, 1, 2)
    mother: "Animal | None" = None
    den: tw.Place | None = None
    DIET = 0

    @property
    def is_weak(self):
        return self.energy < 2

    def step(self):
        self.age += 1
        self.energy -= 0.5 + 0.1 * squashed(self.energy**0.7)
        self.move()
        self.feed()
        if self.energy < 0:
            self.remove()
        elif self.random() < FERTILITY[min(self.age, 4)] and self.model.count() < 120:
            young = self.spawn()
            young.age, young.mother, young.den = 0, self, self.place
            young.genes[self.randrange(len(self.genes))] = self.randint(0, 9)
            young.energy = self.energy = self.energy / 2
            young.link(self)

    def move(self):
        if self.mother and self.is_weak:
            self.move_to(self.mother.place)
        elif not self.move_by(*self.heading):
            self.heading = -self.heading[1], self.heading[0]


class Hare(Animal):
    DIET = 1

    def move(self):
        if any(isinstance(other, Fox) for other in self.neighbours(2)):
            self.mood = Mood.WARY
            self.move_to(self.best(list(self.place.neighbours()), lambda p: p.grass - p.count(Fox)))
        else:
            super().move()

    def feed(self):
        self.energy += APPETITE[self.DIET] * self.place.graze()


class Fox(Animal):
    energy = 12.0
    kills: int = 0

    def feed(self):
        prey = self.random_neighbour(1, Hare)
        if prey is not None:
            prey.remove()
            self.energy += prey.energy
            self.kills += 1
            self.mood = Mood.ANGRY
        for kin in self.links():
            if self.distance_to(kin) > 4:
                self.unlink(kin)


class Heath(tw.Model):
    side: int = 9
    growth: float = 0.2
    kinds = (Hare, Fox)

    class Place:
        grass: float = 1.0

        def graze(self):
            eaten, self.grass = self.grass, 0.0
            return eaten

    def space(self):
        return tw.Grid(self.side, self.side - 1, neighbours=8)

    def setup(self):
        for _ in range(30):
            self.create(Hare)
        for x in range(3):
            self.create(Fox, self.place_at(x, x)).wander()

    def step(self):
        self.activate(Animal)
        for place in self.places():
            place.grass = min(place.grass + abs(self.normal(self.growth, 0.1)), 1)

    @tw.metric
    def hares(self):
        return self.count(Hare)

    @tw.metric
    def crowding(self):
        return sum(other.energy for each in self.agents() for other in each.neighbours(1)) + 0.0


class Fish(tw.Agent):
    velocity: tuple[float, float] = (0.7, 0.3)

    def step(self):
        vx, vy = self.velocity
        for other in self.neighbours(2.5):
            dx, dy = self.offset_to(other)
            vx, vy = vx + 0.1 * dx, vy + 0.1 * dy
        speed = math.hypot(vx, vy)
        self.velocity = [vx / speed, vy / speed]
        self.move_by(*self.velocity)
        if self.random() < 0.05:
            self.spawn().wander()
        elif self.random() < 0.05:
            self.remove()


class Shoal(tw.Model):
    kinds = (Fish,)

    def space(self):
        return tw.Space(20, 12.5, wrap=True, cell=2)

    def setup(self):
        for _ in range(40):
            self.create(Fish)


class Voter(tw.Agent):
    vote: bool = False

    def step(self):
        if other := self.random_neighbour(2):
            self.vote = other.vote


class Electorate(tw.Model):
    voters: int = 30
    kinds = (Voter,)

    def space(self):
        return tw.Network(nx.gnm_random_graph(self.voters, 2 * self.voters))

    def setup(self):
        for place in self.places():
            self.create(Voter, place).vote = self.random() < 0.5

    def step(self):
        self.activate(Voter)
        if self.ayes() in (0, self.voters):
            self.stop()

    @tw.metric
    def ayes(self):
        return len([voter for voter in self.agents() if voter.vote])


def digests():
    worlds = (tw.load(model, seed=4, unattended=True) for model in (Heath, Shoal, Electorate))
    return [f"{world.run(12).digest()} {world.metrics()}" for world in worlds]


if __name__ == "__main__":
    print("\n".join(digests()))
