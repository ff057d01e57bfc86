"""The village's peer: Mesa agents that only have three drives, move and eat. They never plan."""

import mesa
from mesa.discrete_space import CellAgent, OrthogonalVonNeumannGrid

NEEDS = {"fish": 0.006, "water": 0.008, "bed": 0.003}
SHARES = {"fish": 0.3, "water": 0.3, "bed": 0.4}


class Villager(CellAgent):
    def __init__(self, model, cell):
        super().__init__(model)
        self.cell = cell
        self.drives = {thing: self.random.uniform(0, 0.5) for thing in NEEDS}

    def step(self):
        drives = self.drives
        for thing, rises in NEEDS.items():
            drives[thing] = min(drives[thing] + rises, 1.0)
        wanted = max(drives, key=drives.get)
        if drives[wanted] >= 0.5 and self.cell in self.model.stocked[wanted]:
            drives[wanted] = 0.0
            self.model.meals += wanted == "fish"
        else:
            self.cell = self.cell.neighborhood.select_random_cell()


class Village(mesa.Model):
    def __init__(self, people, side, seed=7):
        super().__init__(seed=seed)
        self.grid = OrthogonalVonNeumannGrid((side, side), random=self.random)
        cells = self.grid.all_cells.cells
        self.stocked = {
            thing: {cell for cell in cells if self.random.random() < share}
            for thing, share in SHARES.items()
        }
        self.meals = 0
        Villager.create_agents(self, people, self.random.choices(cells, k=people))

    def step(self):
        self.agents.shuffle_do("step")
