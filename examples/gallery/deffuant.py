"""Bounded confidence (Deffuant and others, 2000). People who heed only opinions within `tolerance`
of their own end in about 1 / (2 × tolerance) camps."""

import tickwork as tw


class Person(tw.Agent):
    opinion: float

    def step(self):
        other = self.model.random_agent()
        gap = other.opinion - self.opinion
        if abs(gap) < self.model.tolerance:
            self.opinion += self.model.convergence * gap
            other.opinion -= self.model.convergence * gap


class Deffuant(tw.Model):
    people: int = 1000
    tolerance: float = 0.2
    convergence: float = 0.5
    kinds = (Person,)

    def setup(self):
        for _ in range(self.people):
            self.create(Person).opinion = self.random()

    @tw.metric
    def camps(self):
        """Groups of at least one in twenty, with a gap on each side."""
        opinions, camps, first = sorted(person.opinion for person in self.agents()), 0, 0
        for at in range(1, len(opinions) + 1):
            if at == len(opinions) or opinions[at] - opinions[at - 1] > 0.02:
                camps, first = camps + (at - first >= len(opinions) / 20), at
        return camps
