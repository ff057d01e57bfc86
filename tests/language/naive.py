"""The naive evaluator of `tests.truth.naive`, with attributes and every function of numbers."""

import itertools
import math
from fractions import Fraction

from tests.truth.naive import COMPUTE, TYPES, Conditions, NaiveWorld, text, variables

ATTRIBUTES = {"hp": "a", "mood": "a", "depth": "p", "price": "pt", "trust": "aa", "tax": ""}
REAL = ("mood", "trust", "tax")
LOW, HIGH, START = -6, 9, 1
FORMULAS = {
    "worth": (("?a", "?t"), ("*", ("amount", "?t", "?a"), ("most", "?p", ("price", "?p", "?t")))),
    "twice": (("?n",), ("+", "?n", "?n")),
}
OF_ONE = {
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda x: math.floor(x + Fraction(1, 2)),
    "twice": lambda x: x + x,
}
OF_REALS = {"sqrt": math.sqrt, "exp": math.exp, "log": math.log, "sin": math.sin, "cos": math.cos}
FOLDS = {"sum": sum, "mean": lambda xs: sum(xs) / Fraction(len(xs)), "least": min, "most": max}


class NumericWorld(NaiveWorld):
    """Its reals start as quarters, so that sums and products of a few are exact."""

    def __init__(self, rng):
        super().__init__(rng)
        self.cells = {}
        for name, sorts in ATTRIBUTES.items():
            options = f":real {str(name in REAL).lower()} :start {START} :min {LOW} :max {HIGH}"
            self.forms.append(f"(attribute {name} ({' '.join(map(TYPES.get, sorts))}) {options})")
            for _ in range(1 + 4 * len(sorts)):
                cell = (name, *(rng.choice(self.constants(sort)) for sort in sorts))
                self.cells[cell] = rng.randint(-12, 12) / 4 if name in REAL else rng.randint(-3, 5)
        self.forms += [f"(fact (= {text(cell)} {value}))" for cell, value in self.cells.items()]
        for name, (parameters, body) in FORMULAS.items():
            self.forms.append(f"(formula {text((name, *parameters))} {text(body)})")

    def read(self, cell):
        return self.cells.get(cell, float(START) if cell[0] in REAL else START)

    def holds(self, condition, values):
        if condition[0] != "path":
            return super().holds(condition, values)
        one, other = (values.get(end, end) for end in condition[1:])
        if (one, other) == ("p-0-0", "cave") or one == other:
            return False
        is_gated = {one, other} == {"cave", "attic"} and self.facts["night",] > 0
        return is_gated or self.map.has_edge(one, other)

    def value(self, form, values):
        if not isinstance(form, tuple) or form[0] in ("count", "total", "amount"):
            return super().value(form, values)
        head, *rest = form
        if head in ATTRIBUTES:
            return self.read((head, *(values.get(each, each) for each in rest)))
        if head == "worth":
            parameters, body = FORMULAS[head]
            return self.value(body, dict(zip(parameters, map(values.get, rest, rest), strict=True)))
        if head == "if":
            holds = any(True for _ in self.solutions(rest[:1], values))
            return self.value(rest[1] if holds else rest[2], values)
        if head in FOLDS:
            return self._fold(head, rest[0], rest[1], rest[2:], values)
        if head in ("x", "y", "distance"):
            return self._measure(head, [values.get(each, each) for each in rest])
        operands = [self.value(each, values) for each in rest]
        return None if None in operands else _apply(head, *operands)

    def _fold(self, head, name, number, conditions, values):
        found = {each[name] for each in self.solutions(conditions, values, [name])}
        numbers = [self.value(number, values | {name: each}) for each in found]
        return None if None in numbers else FOLDS[head](numbers) if numbers else 0

    def _measure(self, head, ends):
        places = [self.at.get(end, end) for end in ends]
        if not all(place.startswith("p-") for place in places):
            return None
        points = [[*map(int, place.split("-")[1:])] for place in places]
        if head != "distance":
            return points[0][head == "y"]
        _, *sizes, _, wraps = next(form for form in self.forms if "(grid" in form).split()[:5]
        gaps = [abs(one - other) for one, other in zip(*points, strict=True)]
        around = [min(gap, int(size) - gap) for gap, size in zip(gaps, sizes, strict=True)]
        return math.hypot(*(around if wraps == "true" else gaps))


def _apply(head, first, *rest):
    if head in OF_ONE:
        return OF_ONE[head](first)
    if head in OF_REALS:
        is_outside = (head == "sqrt" and first < 0) or (head == "log" and first <= 0)
        return None if is_outside else OF_REALS[head](first)
    if head == "pow":
        return first ** rest[0]
    if head == "curve":
        points = list(zip(rest[::2], rest[1::2], strict=True))
        for (x0, y0), (x1, y1) in itertools.pairwise(points):
            if x0 <= first < x1:
                return y0 + (first - x0) * Fraction(y1 - y0, x1 - x0)
        return points[0][1] if first < points[0][0] else points[-1][1]
    if head in ("/", "mod") and not rest[0]:
        return None
    return COMPUTE[head](Fraction(first) if isinstance(first, int) else first, *rest)


class Numbers(Conditions):
    """Random numbers that both evaluators work out exactly, so that they can be compared."""

    def cell(self, outer):
        name = self.rng.choice(list(ATTRIBUTES))
        return (name, *(self.pick(sort, outer) for sort in ATTRIBUTES[name]))

    def positive(self, names, numbers=True):
        if self.rng.random() < 0.1:
            return ("path", self.pick("p", names), self.pick("p", names))
        return super().positive(names, numbers)

    def located(self, outer):
        return self.pick(self.rng.choice("ap"), outer)

    def number(self, outer, depth):
        rng, kind = self.rng, self.rng.randrange(12 if depth else 5)
        if kind < 2:
            return self.cell(outer)
        if kind == 2:
            return (rng.choice("xy"), self.located(outer))
        if kind == 3:
            return ("worth", self.pick("a", outer), self.pick("t", outer))
        if kind == 4:
            return super().number(outer, 0)
        one, other = (self.number(outer, depth - 1) for _ in range(2))
        if kind == 5:
            return (rng.choice(list(OF_ONE)), one)
        if kind == 6:
            return ("if", self.test(outer, depth - 1), one, other)
        if kind == 7:
            return rng.choice([("curve", one, -2, 3, 0, -1, 4, 2), ("pow", one, 2), ("/", one, 4)])
        if kind < 10:
            return (rng.choice(["+", "-", "*", "min", "max", "mod"]), one, other)
        return self.aggregate(rng.choice(["sum", "least", "most"]), outer, depth)

    def aggregate(self, fold, outer, depth):
        name, conditions = self.inner(outer, depth - 1)
        number = self.number([*outer, name, name], depth - 1)
        return (fold, name, number, ("is", name, TYPES[name[1]]), *conditions)

    def inexact(self, outer):
        """One that may be rounded, and so is compared only roughly."""
        rng, one = self.rng, self.number(outer, 2)
        return rng.choice(
            [
                *[one] * 4,
                (rng.choice(list(OF_REALS)), ("min", one, 20)),
                ("/", one, self.number(outer, 1)),
                ("distance", self.located(outer), self.located(outer)),
                self.aggregate("mean", outer, 2),
            ]
        )


def sorts_of(form, names=None):
    return {name: TYPES.get(name[1], "count") for name in names or variables(form)}
