"""The built-in worlds `schelling`, `wolf-sheep` and `sir` in Mesa, with the same rules.

Each takes the parameters of its world, and has its `metrics`. None collects data while it runs.
"""

import collections

from mesa import Model
from mesa.discrete_space import CellAgent, FixedAgent, OrthogonalMooreGrid
from mesa.experimental.devs import ABMSimulator


class Twin(Model):
    def run(self, ticks):
        for _ in range(ticks):
            self.step()


class Household(CellAgent):
    def __init__(self, model, colour, cell):
        super().__init__(model)
        self.colour, self.cell, self.happy = colour, cell, False

    def look(self):
        around = self.cell.get_neighborhood(radius=self.model.radius).agents
        alike = len([other for other in around if other.colour == self.colour])
        self.happy = alike >= self.model.alike

    def leave(self):
        if not self.happy:
            self.cell = self.model.grid.select_random_empty_cell()
            self.model.moves += 1


class Schelling(Twin):
    def __init__(self, seed, side=100, each=4000, radius=2, alike=8):
        super().__init__(seed=seed)
        self.radius, self.alike, self.moves = radius, alike, 0
        self.grid = OrthogonalMooreGrid((side, side), capacity=1, random=self.random)
        for number, cell in enumerate(self.random.sample(self.grid.all_cells.cells, 2 * each)):
            Household(self, number % 2, cell)

    def step(self):
        self.agents.do("look")
        self.agents.shuffle_do("leave")

    def metrics(self):
        self.agents.do("look")
        happy = sum(household.happy for household in self.agents)
        return {"happy": happy / len(self.agents), "moves": self.moves}


class Animal(CellAgent):
    def __init__(self, model, energy, cell):
        super().__init__(model)
        self.energy, self.cell = energy, cell

    def step(self):
        self.cell = self.cell.neighborhood.select_random_cell()
        self.energy -= 1
        self.feed()
        if self.energy == 0:
            self.remove()
        elif self.energy >= 2 and self.random.random() < self.breeds:
            half = self.energy // 2
            self.energy -= half
            type(self)(self.model, half, self.cell)


class Sheep(Animal):
    breeds, gains, most_at_first = 0.4, 5, 10

    def feed(self):
        if self.model.graze(self.cell):
            self.energy += self.gains


class Wolf(Animal):
    breeds, gains, most_at_first = 0.2, 13, 26

    def feed(self):
        if prey := [other for other in self.cell.agents if isinstance(other, Sheep)]:
            self.random.choice(prey).remove()
            self.energy += self.gains


class WolfSheep(Twin):
    """Each cell has the tick from which it can be grazed: the fastest grass found for Mesa."""

    def __init__(self, seed, side=100, sheep=1000, wolves=500, regrowth=10):
        super().__init__(seed=seed)
        self.regrowth = regrowth
        self.grid = OrthogonalMooreGrid((side, side), random=self.random)
        self.sow({cell: self.random.randint(1, regrowth) for cell in self.grid})
        for species, count in (Sheep, sheep), (Wolf, wolves):
            for cell in self.random.choices(self.grid.all_cells.cells, k=count):
                species(self, self.random.randint(1, species.most_at_first), cell)

    def sow(self, ripe_at):
        self.ripe_at = ripe_at

    def graze(self, cell):
        if ripe := self.ripe_at[cell] <= self.steps:
            self.ripe_at[cell] = self.steps + self.regrowth
        return ripe

    def grass(self):
        return sum(tick <= self.steps + 1 for tick in self.ripe_at.values())

    def step(self):
        self.agents_by_type[Sheep].shuffle_do("step")
        self.agents_by_type[Wolf].shuffle_do("step")

    def metrics(self):
        sheep, wolves = (len(self.agents_by_type[species]) for species in (Sheep, Wolf))
        return {"sheep": sheep, "wolves": wolves, "grass": self.grass()}


class Patch(FixedAgent):
    def __init__(self, model, cell, ticks):
        super().__init__(model)
        self.cell = cell
        self.regrow_in(ticks)

    def regrow_in(self, ticks):
        self.ripe = ticks == 0
        if ticks:
            self.model.simulator.schedule_event_relative(self.regrow_in, ticks, function_args=[0])


class WolfSheepWithPatches(WolfSheep):
    """Grass as Mesa's own example has it: an agent in each cell, which schedules its regrowth."""

    def sow(self, ripe_at):
        self.simulator = ABMSimulator()
        self.simulator.setup(self)
        for cell, tick in ripe_at.items():
            Patch(self, cell, tick - 1)

    def graze(self, cell):
        patch = next(each for each in cell.agents if isinstance(each, Patch))
        if ripe := patch.ripe:
            patch.regrow_in(self.regrowth - 1)
        return ripe

    def grass(self):
        return sum(patch.ripe for patch in self.agents_by_type[Patch])

    def run(self, ticks):
        self.simulator.run_for(ticks)


class Person(CellAgent):
    def __init__(self, model, state, cell):
        super().__init__(model)
        self.state, self.next_state, self.cell = state, state, cell

    def step(self):
        if self.state != "sick":
            return
        for other in self.cell.get_neighborhood(include_center=True).agents:
            if other.state == "susceptible" and self.random.random() < self.model.beta:
                other.next_state = "sick"
        if self.random.random() < self.model.gamma:
            self.next_state = "immune"

    def advance(self):
        self.state = self.next_state
        self.cell = self.cell.neighborhood.select_random_cell()


class Sir(Twin):
    def __init__(self, seed, side=50, people=2490, cases=10, beta=0.05, gamma=0.1):
        super().__init__(seed=seed)
        self.beta, self.gamma = beta, gamma
        self.grid = OrthogonalMooreGrid((side, side), torus=True, random=self.random)
        cells = self.random.choices(self.grid.all_cells.cells, k=cases + people)
        for number, cell in enumerate(cells):
            Person(self, "sick" if number < cases else "susceptible", cell)

    def step(self):
        self.agents.do("step")
        self.agents.do("advance")

    def metrics(self):
        states = collections.Counter(person.state for person in self.agents)
        return {state: states[state] for state in ("susceptible", "sick", "immune")}
