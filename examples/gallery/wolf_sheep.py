"""Wolves, sheep and grass (Wilensky, 1997)."""

import tickwork as tw


class Animal(tw.Agent):
    energy: float

    def step(self):
        self.wander()
        self.energy -= 1
        self.eat()
        if self.energy < 1:
            self.remove()
        elif self.random() < self.fertility():
            self.energy /= 2
            self.spawn()


class Sheep(Animal):
    MEAL = 5

    def fertility(self):
        return self.model.sheep_births

    def eat(self):
        if self.place.ripe_at <= self.model.tick:
            self.place.ripe_at = self.model.tick + self.model.regrowth
            self.energy += self.MEAL


class Wolf(Animal):
    MEAL = 13

    def fertility(self):
        return self.model.wolf_births

    def eat(self):
        if prey := self.random_neighbour(0, Sheep):
            prey.remove()
            self.energy += self.MEAL


class WolfSheep(tw.Model):
    side: int = 25
    flock: int = 60
    pack: int = 40
    regrowth: int = 20
    sheep_births: float = 0.2
    wolf_births: float = 0.1
    kinds = (Sheep, Wolf)

    class Place:
        ripe_at: int

    def space(self):
        return tw.Grid(self.side, self.side, neighbours=8)

    def setup(self):
        for _ in range(self.flock):
            self.create(Sheep).energy = self.randint(1, 2 * Sheep.MEAL)
        for _ in range(self.pack):
            self.create(Wolf).energy = self.randint(1, 2 * Wolf.MEAL)
        for place in self.places():
            place.ripe_at = 0 if self.random() < 0.5 else self.randint(1, self.regrowth)

    def step(self):
        self.activate(Sheep)
        self.activate(Wolf)

    sheep = tw.metric(lambda self: self.count(Sheep))
    wolves = tw.metric(lambda self: self.count(Wolf))
