"""The dissemination of culture (Axelrod, 1997). Neighbours who are alike grow more alike, until
each pair shares everything or nothing."""

import tickwork as tw

FEATURES = 5


class Village(tw.Agent):
    culture: list[int] = [0] * FEATURES

    def differences(self, other):
        return sum(self.culture[at] != other.culture[at] for at in range(FEATURES))

    def step(self):
        other = self.random_neighbour()
        differences = self.differences(other)
        if differences and self.random() >= differences / FEATURES:
            at = self.choice(
                [at for at in range(FEATURES) if self.culture[at] != other.culture[at]]
            )
            self.culture[at] = other.culture[at]


class Axelrod(tw.Model):
    side: int = 10
    traits: int = 10
    kinds = (Village,)

    def space(self):
        return tw.Grid(self.side, self.side, capacity=1)

    def setup(self):
        for place in self.places():
            culture = self.create(Village, place).culture
            for at in range(FEATURES):
                culture[at] = self.randrange(self.traits)

    def step(self):
        self.activate(Village)
        for village in self.agents():
            if any(0 < village.differences(other) < FEATURES for other in village.neighbours()):
                return
        self.stop()

    @tw.metric
    def regions(self):
        is_counted, regions = [False] * self.count(), 0
        for first in self.agents():
            regions += not is_counted[first.id]
            waiting = [first]
            while waiting:
                if not is_counted[(village := waiting.pop()).id]:
                    is_counted[village.id] = True
                    waiting += [v for v in village.neighbours() if village.differences(v) == 0]
        return regions
