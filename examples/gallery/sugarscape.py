"""Sugarscape with traders (Epstein and Axtell, 1996). Foragers who need two goods find a price."""

import math

import numpy as np

import tickwork as tw

SIDE = 50
_X, _Y = np.ogrid[:SIDE, :SIDE]
_FROM_A_PEAK = np.minimum((_X - 12) ** 2 + (_Y - 36) ** 2, (_X - 37) ** 2 + (_Y - 13) ** 2)
SUGAR = np.maximum(4 - np.sqrt(_FROM_A_PEAK).astype(int) // 5, 0)
SPICE = SUGAR[:, ::-1]


class Trader(tw.Agent):
    sugar: int
    spice: int
    burns: tuple[int, int]
    vision: int

    def welfare(self, sugar, spice):
        """With so much more of each good."""
        share = self.burns[0] / sum(self.burns)
        return (self.sugar + sugar) ** share * (self.spice + spice) ** (1 - share)

    def rate(self, sugar=0, spice=0):
        """The spice that one sugar is worth to it."""
        return (self.spice + spice) * self.burns[0] / ((self.sugar + sugar) * self.burns[1])

    def forage(self):
        free = [place for place in self.place.neighbours(self.vision) if place.is_empty]
        if best := self.best(
            free, lambda p: (self.welfare(p.sugar, p.spice), -self.distance_to(p))
        ):
            self.move_to(best)
        self.sugar += self.place.sugar - self.burns[0]
        self.spice += self.place.spice - self.burns[1]
        self.place.sugar = self.place.spice = 0
        if min(self.sugar, self.spice) <= 0:
            self.remove()

    def trade(self):
        for other in self.neighbours(self.vision):
            while self.buy_sugar(other) or other.buy_sugar(self):
                self.model.trades += 1

    def buy_sugar(self, seller):
        """At the mean of their rates, if both gain and the rates do not cross."""
        price = math.sqrt(self.rate() * seller.rate())
        sugar, spice = (1, int(price)) if price >= 1 else (int(1 / price), 1)
        if spice >= self.spice or sugar >= seller.sugar:
            return False
        if (
            self.rate(sugar, -spice) <= seller.rate(-sugar, spice)
            or self.welfare(sugar, -spice) <= self.welfare(0, 0)
            or seller.welfare(-sugar, spice) <= seller.welfare(0, 0)
        ):
            return False
        self.sugar, seller.sugar = self.sugar + sugar, seller.sugar - sugar
        self.spice, seller.spice = self.spice - spice, seller.spice + spice
        return True


class Sugarscape(tw.Model):
    population: int = 200
    trades: int = 0
    kinds = (Trader,)

    class Place:
        sugar: int
        spice: int

        def grow(self, amount):
            self.sugar = min(self.sugar + amount, SUGAR[self.x, self.y])
            self.spice = min(self.spice + amount, SPICE[self.x, self.y])

    def space(self):
        return tw.Grid(SIDE, SIDE)

    def setup(self):
        for place in self.places():
            place.grow(4)
        for _ in range(self.population):
            trader = self.create(Trader)
            trader.sugar, trader.spice = self.randint(25, 50), self.randint(25, 50)
            trader.burns = self.randint(1, 5), self.randint(1, 5)
            trader.vision = self.randint(1, 5)

    def step(self):
        self.trades = 0
        for place in self.places():
            place.grow(1)
        self.activate(Trader, "forage")
        self.activate(Trader, "trade")

    @tw.metric
    def traders(self):
        return self.count()

    @tw.metric
    def volume(self):
        return self.trades
