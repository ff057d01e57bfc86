"""Foraging ants (Wilensky, 1997). Ants that carry food lay a trail home, and others follow it.
A short trail lasts best, so the colony tends to use up the nearest food first."""

import math

import tickwork as tw

PILES = ((10, 0), (-12, -10), (-16, 18))


class Ant(tw.Agent):
    heading: float
    is_laden: bool = False

    def scent_towards(self, turn):
        angle = self.heading + turn
        x, y = self.x + 1.5 * math.cos(angle), self.y + 1.5 * math.sin(angle)
        return self.model.place_at(math.floor(x), math.floor(y)).scent

    def step(self):
        here, nest = self.place, self.model.nest
        if self.is_laden and self.distance_to(nest) < 2:
            self.is_laden, self.heading = False, self.heading + math.pi
        elif self.is_laden:
            here.scent += 60
            dx, dy = self.offset_to(nest)
            self.heading = math.atan2(dy, dx)
        elif here.food:
            self.is_laden, here.food = True, here.food - 1
        elif here.scent > 0.05:
            self.heading += self.best((-0.8, 0.0, 0.8), self.scent_towards)
        self.heading += self.uniform(-0.4, 0.4)
        self.move_by(math.cos(self.heading), math.sin(self.heading))


class Ants(tw.Model):
    ants: int = 100
    evaporation: float = 0.1
    nest: tw.Place | None = None
    kinds = (Ant,)

    class Place:
        food: int = 0
        scent: float = 0.0
        drift: float = 0.0

    def space(self):
        return tw.Space(61, 61, wrap=True)

    def pile(self, number):
        dx, dy = PILES[number]
        return self.place_at(self.nest.x + dx, self.nest.y + dy).neighbours(3)

    def setup(self):
        self.nest = self.place_at(30, 30)
        for number in range(len(PILES)):
            for place in self.pile(number):
                place.food = 3
        for _ in range(self.ants):
            self.create(Ant, self.nest).heading = self.uniform(0, 2 * math.pi)

    def step(self):
        self.activate(Ant)
        for place in self.places():
            place.drift = sum(other.scent for other in place.neighbours()) / 8
        for place in self.places():
            place.scent = (place.scent + place.drift) / 2 * (1 - self.evaporation)

    near = tw.metric(lambda self: sum(place.food for place in self.pile(0)))
    middle = tw.metric(lambda self: sum(place.food for place in self.pile(1)))
    far = tw.metric(lambda self: sum(place.food for place in self.pile(2)))
