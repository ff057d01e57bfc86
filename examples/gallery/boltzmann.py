"""Boltzmann wealth (Drăgulescu and Yakovenko, 2000). Fair exchanges make unequal fortunes."""

import tickwork as tw


class Person(tw.Agent):
    wealth: int = 1

    def step(self):
        self.wander()
        if self.wealth > 0 and (other := self.random_neighbour(0)):
            other.wealth += 1
            self.wealth -= 1


class Boltzmann(tw.Model):
    people: int = 100
    side: int = 10
    kinds = (Person,)

    def space(self):
        return tw.Grid(self.side, self.side, neighbours=8)

    def setup(self):
        for _ in range(self.people):
            self.create(Person)

    @tw.metric
    def gini(self):
        wealth = sorted(person.wealth for person in self.agents())
        ranked = sum((2 * rank + 1 - len(wealth)) * each for rank, each in enumerate(wealth))
        return ranked / (len(wealth) * sum(wealth))
