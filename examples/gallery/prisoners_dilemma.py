"""The prisoner's dilemma on a grid (Nowak and May, 1992). Each copies whoever has won the most."""

import tickwork as tw


class Player(tw.Agent):
    cooperates: bool = False
    score: float = 0.0

    def step(self):
        neighbours = self.neighbours()
        richest = max(neighbours, key=lambda other: other.score)
        if richest.score >= self.score:
            self.cooperates = richest.cooperates
        friends = sum(other.cooperates for other in neighbours)
        self.score += friends * (1.0 if self.cooperates else self.model.temptation)


class PrisonersDilemma(tw.Model):
    side: int = 50
    temptation: float = 1.6
    kinds = (Player,)

    def space(self):
        return tw.Grid(self.side, self.side, neighbours=8, wrap=True, capacity=1)

    def setup(self):
        for place in self.places():
            self.create(Player, place).cooperates = self.random() < 0.5

    @tw.metric
    def cooperators(self):
        return sum(player.cooperates for player in self.agents())
