"""The El Farol bar (Arthur, 1994). Each patron goes if its best predictor expects fewer than 60.
No predictor can stay right, yet attendance averages 60."""

import tickwork as tw

WEEKS, KEPT = 12, 6
PREDICTORS = 4 * WEEKS


class Patron(tw.Agent):
    predictors: list[int] = [0] * KEPT

    def step(self):
        bar = self.model
        trusted = min(self.predictors, key=lambda predictor: bar.errors[predictor])
        bar.crowd += bar.forecast(trusted) < bar.comfort


class ElFarol(tw.Model):
    patrons: int = 100
    comfort: int = 60
    crowd: int = 0
    history: list[int] = [0] * WEEKS
    errors: list[float] = [0.0] * PREDICTORS
    kinds = (Patron,)

    def forecast(self, predictor):
        """A past week again, its mirror image, the mean of some weeks, or a fixed guess."""
        family, week = divmod(predictor, WEEKS)
        mean = sum(self.history[each] for each in range(week + 1)) / (week + 1)
        past, guess = float(self.history[week]), self.patrons * (week + 0.5) / WEEKS
        return (past, self.patrons - past, mean, guess)[family]

    def setup(self):
        for week in range(WEEKS):
            self.history[week] = self.randint(0, self.patrons)
        for _ in range(self.patrons):
            predictors = self.create(Patron).predictors
            for at in range(KEPT):
                predictors[at] = self.randrange(PREDICTORS)

    def step(self):
        self.crowd = 0
        self.activate(Patron)
        for each in range(PREDICTORS):
            self.errors[each] = 0.9 * self.errors[each] + abs(self.forecast(each) - self.crowd)
        for week in range(WEEKS - 1, 0, -1):
            self.history[week] = self.history[week - 1]
        self.history[0] = self.crowd

    @tw.metric
    def attendance(self):
        return self.crowd
