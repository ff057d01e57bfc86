"""Segregation (Schelling, 1971). A household with too few neighbours of its group moves away."""

import tickwork as tw


class Household(tw.Agent):
    group: int
    is_happy: bool = False

    def step(self):
        alike = sum(other.group == self.group for other in self.neighbours(self.model.radius))
        self.is_happy = alike >= self.model.alike
        if not self.is_happy:
            self.move_to_empty()


class Schelling(tw.Model):
    side: int = 40
    households: int = 1000
    radius: int = 1
    alike: int = 3
    kinds = (Household,)

    def space(self):
        return tw.Grid(self.side, self.side, neighbours=8, capacity=1)

    def setup(self):
        for number in range(self.households):
            self.create(Household).group = number % 2

    @tw.metric
    def happy(self):
        return sum(each.is_happy for each in self.agents()) / self.count()
