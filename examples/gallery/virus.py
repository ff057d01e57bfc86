"""A virus on a network (Stonedahl and Wilensky, 2008). Those who recover may become resistant."""

import enum

import networkx as nx

import tickwork as tw


class Health(enum.Enum):
    SUSCEPTIBLE = 0
    INFECTED = 1
    RESISTANT = 2


class Computer(tw.Agent):
    health: Health = Health.SUSCEPTIBLE

    def step(self):
        if self.health is not Health.INFECTED:
            return
        for other in self.neighbours():
            if other.health is Health.SUSCEPTIBLE and self.random() < self.model.spread:
                other.health = Health.INFECTED
        if self.random() < self.model.scans * self.model.recovery:
            is_resistant = self.random() < self.model.resistance
            self.health = Health.RESISTANT if is_resistant else Health.SUSCEPTIBLE


class Virus(tw.Model):
    nodes: int = 200
    degree: float = 3.0
    outbreak: int = 5
    spread: float = 0.4
    scans: float = 0.4
    recovery: float = 0.3
    resistance: float = 0.5
    kinds = (Computer,)

    def space(self):
        return tw.Network(nx.erdos_renyi_graph(self.nodes, self.degree / self.nodes))

    def setup(self):
        for place in self.places():
            computer = self.create(Computer, place)
            if place.id < self.outbreak:
                computer.health = Health.INFECTED

    @tw.metric
    def infected(self):
        return sum(each.health is Health.INFECTED for each in self.agents())

    @tw.metric
    def resistant(self):
        return sum(each.health is Health.RESISTANT for each in self.agents())
