"""Civil violence (Epstein, 2002). Citizens rebel when their grievance outweighs the risk."""

import enum
import math

import tickwork as tw


class State(enum.Enum):
    QUIET = 0
    ACTIVE = 1
    JAILED = 2


class Person(tw.Agent):
    def move(self):
        if free := [place for place in self.place.neighbours(self.model.vision) if place.has_room]:
            self.move_to(self.choice(free))


class Citizen(Person):
    hardship: float
    caution: float
    state: State = State.QUIET
    sentence: int = 0

    def step(self):
        if self.sentence:
            self.sentence -= 1
            return
        cops, rebels = 0, 1
        for other in self.neighbours(self.model.vision):
            cops += isinstance(other, Cop)
            rebels += isinstance(other, Citizen) and other.state is State.ACTIVE
        risk = self.caution * (1 - math.exp(-2.3 * round(cops / rebels)))
        grievance = self.hardship * (1 - self.model.legitimacy)
        self.state = State.ACTIVE if grievance - risk > 0.1 else State.QUIET
        self.move()


class Cop(Person):
    def step(self):
        seen = self.neighbours(self.model.vision, Citizen)
        if rebels := [citizen for citizen in seen if citizen.state is State.ACTIVE]:
            rebel = self.choice(rebels)
            rebel.state, rebel.sentence = State.JAILED, self.randint(0, self.model.longest_term)
        self.move()


class CivilViolence(tw.Model):
    side: int = 40
    citizens: float = 0.7
    cops: float = 0.074
    vision: int = 7
    legitimacy: float = 0.8
    longest_term: int = 30
    kinds = (Citizen, Cop)

    def space(self):
        return tw.Grid(self.side, self.side, wrap=True, capacity=1)

    def setup(self):
        for place in self.places():
            if (lot := self.random()) < self.citizens:
                citizen = self.create(Citizen, place)
                citizen.hardship, citizen.caution = self.random(), self.random()
            elif lot < self.citizens + self.cops:
                self.create(Cop, place)

    @tw.metric
    def active(self):
        return sum(each.state is State.ACTIVE for each in self.agents(Citizen))

    @tw.metric
    def jailed(self):
        return sum(each.state is State.JAILED for each in self.agents(Citizen))
