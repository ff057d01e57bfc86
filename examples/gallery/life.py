"""Conway's Game of Life. It has no agents: every cell looks, and then every cell changes."""

import tickwork as tw


class Life(tw.Model):
    side: int = 50
    density: float = 0.2

    class Place:
        alive: bool
        crowd: int

    def space(self):
        return tw.Grid(self.side, self.side, neighbours=8, wrap=True)

    def setup(self):
        for cell in self.places():
            cell.alive = self.random() < self.density

    def step(self):
        for cell in self.places():
            cell.crowd = sum(other.alive for other in cell.neighbours())
        for cell in self.places():
            cell.alive = cell.crowd == 3 or (cell.alive and cell.crowd == 2)

    @tw.metric
    def living(self):
        return sum(cell.alive for cell in self.places())
