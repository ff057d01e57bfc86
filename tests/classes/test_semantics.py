"""Compiled code gives what Python gives. Python itself is the oracle."""

import enum
import math
from typing import NamedTuple

import numpy as np
import pytest

import tickwork as tw

WEIGHTS = [3, 0.5, 2]
TABLE = np.arange(12, dtype=np.uint8).reshape(3, 4)


class Colour(enum.IntEnum):
    RED = 1
    BLUE = 4


class Prices(NamedTuple):
    low: float
    high: float


PRICES = Prices(1.5, 4.0)


def integers(n):
    return (-n // 3) * 1000 + (-n % 3) * 100 + (n << 3 >> 1) + (n >> 70) + 2**n + abs(-n) + (n > 2)


def roundings(n):
    ties = round(n - 4.5) + round(n - 3.5) + math.floor(-n / 2) + math.ceil(n / 2) + int(-n / 2)
    return ties + round(2.675 * (n - 6), 2) + round(0.125 * (n - 6), 2) + round(n / 3, 4)


def generators(n):
    evens = sum(k * k for k in range(n) if k % 2 == 0)
    is_lazy = any(10 // (3 - k) > 4 for k in range(n)) and not all(
        6 // (2 - k) < 5 for k in range(n)
    )
    first = next(k for k in range(n) if k * k > n)
    missing = next((k for k in range(n) if k > n), None)
    nested = sum(sum(j * k for j in range(k)) for k in range(n))
    return evens + 1000 * is_lazy + first + (missing is None) + nested


def extremes(n):
    pairs = [(k * 5 % n, k) for k in range(n)]
    nearest = min(range(n), key=lambda k: abs(k - n / 2))
    order = sorted(pairs, key=lambda pair: pair[0] // 2, reverse=True)
    rest = (
        max(n, 2.5, 9) + max([k for k in range(n) if k > n], default=-4) + min(k for k, _ in pairs)
    )
    return nearest + rest + sum(at * pair[1] for at, pair in enumerate(order))


def closures(n):
    def scaled(x):
        return x * n

    if (half := scaled(0.5)) > 3:
        low = high = half + 1
    else:
        low, high = 0.0, 1.0
    return low + high + scaled(2)


def constants(n):
    total = WEIGHTS[n % 3] + int(TABLE[2, -1]) * 100 + PRICES.high + math.pi
    return total + (Colour.BLUE if n in (5, 7) else Colour.RED).value


def containers(n):
    seen, counts = [], {0: 0}
    for k in range(n):
        seen.append(k % 3)
        counts[k % 3] = counts.get(k % 3, 0) + 1
    grid = np.zeros(n)
    grid[-1] = seen.pop()
    return len(seen) + counts[0] * 10 + sum(grid * 2) + (2 in seen)


def filters(n):
    odd = [k for k in range(40 * n) if k % 2]
    neither = [k for k in odd if not k % 3 if k > 30 or k == 9]
    rows = [row for row in [np.arange(k) for k in range(n)] if len(row) % 3 != 1]
    inverses = [60 // k for k in range(-n, n) if k]
    odd.append(odd.pop() + len([k for k in odd if k < 0]))
    return sum(odd) + 7 * sum(neither) + sum(sum(row) for row in rows) + inverses[n] + len(rows)


def arrays(n):
    square = np.ones((2, 3)) * n
    vector = np.array([n, 4.0])
    return np.sum(square) + np.mean(square) + np.dot(vector, vector) + np.var([n, 1, n, 1])


def functions(n):
    waves = math.sin(n) + math.cos(n) * math.tan(0.3) + math.atan2(1, -n) + math.acos(1 / n)
    return waves + math.exp(-n / 4) + math.log(n, 3) + n**0.3 + math.hypot(n, 2) + math.tanh(0.2)


class Calculator(tw.Model):
    n: int = 7

    def step(self):
        self.n += 1

    integers = tw.metric(lambda self: integers(self.n))
    roundings = tw.metric(lambda self: roundings(self.n))
    generators = tw.metric(lambda self: generators(self.n))
    extremes = tw.metric(lambda self: extremes(self.n))
    closures = tw.metric(lambda self: closures(self.n))
    constants = tw.metric(lambda self: constants(self.n))
    containers = tw.metric(lambda self: containers(self.n))
    filters = tw.metric(lambda self: filters(self.n))
    arrays = tw.metric(lambda self: arrays(self.n))
    functions = tw.metric(lambda self: functions(self.n))


def test_every_result_is_pythons():
    world = tw.load(Calculator, n=5)
    for n in range(5, 12):
        results = world.metrics()
        assert results.pop("functions") == pytest.approx(functions(n), rel=1e-14)
        assert results == {name: globals()[name](n) for name in results}
        world.step()


RATE = 2


class Tally(tw.Model):
    total: int = 0

    def step(self):
        self.total += RATE

    @tw.metric
    def sum(self):
        return self.total


def test_a_global_is_read_as_a_world_is_loaded(monkeypatch):
    early = tw.load(Tally).run(2)
    monkeypatch.setitem(globals(), "RATE", 5)
    assert tw.load(Tally).run(2).metrics() == {"sum": 10}
    assert early.fork(1).run(2).metrics() == {"sum": 6}


def test_a_class_needs_no_source_file():
    names, body = {"tw": tw}, "n: int = 0; m = tw.metric(lambda model: model.n + 6)"
    exec(f"class Typed(tw.Model): {body}", names)
    assert tw.load(names["Typed"], n=1).run(2).metrics() == {"m": 7}
