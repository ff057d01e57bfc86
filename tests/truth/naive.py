"""An evaluator that tries every value of every variable, and random worlds to compare it on.

A variable's sort is its first letter: agents are ?a, places ?p, things ?t, kinds ?k, numbers ?n.
"""

import collections
import functools
import itertools
import math
import operator
import re
from fractions import Fraction

import networkx as nx

PREDICATES = {
    "night": "",
    "sick": "a",
    "wet": "p",
    "rare": "t",
    "has": "at",
    "likes": "aa",
    "home": "ap",
    "road": "pp",
    "owes": "apt",
    "mixes": "tt",
}
TYPES = {"a": "agent", "p": "place", "t": "thing", "k": "kind"}
KINDS = ["cat", "dog"]
COMPARE = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}
COMPUTE = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "mod": operator.mod,
    "min": min,
    "max": max,
}


def text(form, values=None):
    if isinstance(form, tuple):
        return f"({' '.join(text(item, values) for item in form)})"
    return str((values or {}).get(form, form))


def variables(form):
    return list(dict.fromkeys(re.findall(r"\?\w+", text(form))))


def bound_by(conditions):
    """The variables of the positive conditions in a list."""
    found = []
    for head, *rest in conditions:
        if head == "or":
            found += [name for name in bound_by(rest[:1]) if name in bound_by(rest[1:])]
        elif head == "and":
            found += bound_by(rest)
        elif head != "not" and head not in COMPARE:
            found += variables(tuple(rest))
    return list(dict.fromkeys(found))


class NaiveWorld:
    def __init__(self, rng, capacity=None, carries=None):
        self.capacity, self.carries = capacity, carries
        # Things past the twelfth are stored another way, so two of the three in use can be either.
        spare = [f"spare-{n}" for n in range(rng.choice([0, 11]))]
        self.things = ["fish", "wood", "coin"]
        self.forms = [f"(world w :seed {rng.randrange(1000)})"]
        self.forms.append(f"(things fish {' '.join(spare)} wood coin)")
        self.all_things = self.things + spare
        self._lay_map(rng)
        self.forms += [f"(kind {kind}{f' :carries {carries}' * bool(carries)})" for kind in KINDS]
        spots = self.places * (capacity or 3)
        self.at = dict(zip("uvwxyz", rng.sample(spots, min(len(spots), 5)), strict=False))
        self.kind = {agent: rng.choice(KINDS) for agent in self.at}
        self.named, self.born = list(self.at), len(self.at)
        self.forms += [f"(agent {a} :kind {self.kind[a]} :at {p})" for a, p in self.at.items()]
        self.facts = collections.Counter()
        for name, sorts in PREDICATES.items():
            self.forms.append(f"(predicate {name} ({' '.join(map(TYPES.get, sorts))}))")
            for _ in range(rng.randrange(2 + 4 * len(sorts))):
                self.facts[(name, *(rng.choice(self.constants(sort)) for sort in sorts))] = 1
        self.forms += [f"(fact {text(fact)})" for fact in self.facts]
        for _ in range(6):
            thing = rng.choice(self.things)
            self.facts["at", thing, rng.choice(self.places)] = rng.randint(1, 3)
            self.facts["holds", rng.choice(self.named), thing] = 1 if carries else rng.randint(1, 3)
        counted = [(*fact, n) for fact, n in self.facts.items() if fact[0] in ("at", "holds")]
        self.forms += [f"(fact {text(fact)})" for fact in counted]

    def _lay_map(self, rng):
        width, height = rng.randint(1, 4), rng.randint(2, 3)
        wraps, eight = rng.random() < 0.5, rng.random() < 0.5
        capacity = f":capacity {self.capacity}" * bool(self.capacity)
        wrap = str(wraps).lower()
        self.forms.append(
            f"(grid {width} {height} :wrap {wrap} :neighbours {4 + 4 * eight} {capacity})"
        )
        cells = list(itertools.product(range(width), range(height)))
        self.places = [f"p-{x}-{y}" for x, y in cells]
        self.map, self.gated = nx.Graph(), []
        self.map.add_nodes_from(self.places)
        for (x, y), (dx, dy) in itertools.product(cells, itertools.product((-1, 0, 1), repeat=2)):
            to = ((x + dx) % width, (y + dy) % height) if wraps else (x + dx, y + dy)
            if to in cells and (eight or not (dx and dy)):
                self.map.add_edge(f"p-{x}-{y}", "p-{}-{}".format(*to))
        if not self.capacity and rng.random() < 0.4:
            self.places += ["cave", "attic"]
            self.forms.append("(places cave attic) (path cave p-0-0 :one-way true)")
            self.forms.append("(path cave attic :if ((night)))")
            self.map.add_edge("cave", "p-0-0")
            self.map.add_node("attic")
            self.gated = [("cave", "attic")]

    def constants(self, sort):
        return {"a": self.named, "p": self.places, "t": self.things, "k": KINDS}[sort]

    def domain(self, name):
        largest = max([1, *self.facts.values()])
        sorts = {"a": list(self.at), "t": self.all_things, "n": range(1, largest + 1)}
        return sorts[name[1]] if name[1] in sorts else self.constants(name[1])

    def solutions(self, conditions, given, also=()):
        free = [n for n in dict.fromkeys([*also, *bound_by(conditions)]) if n not in given]

        def extend(values, left):
            ready = [c for c in conditions if not set(variables(c)) & set(left)]
            fresh = [
                c for c in ready if len(left) == len(free) or free[-len(left) - 1] in variables(c)
            ]
            if all(self.holds(condition, values) for condition in fresh):
                if not left:
                    yield values
                for value in self.domain(left[0]) if left else ():
                    yield from extend(values | {left[0]: value}, left[1:])

        return extend(dict(given), free)

    def holds(self, condition, values):
        head, *rest = condition
        if head == "not":
            return not any(True for _ in self.solutions(rest, values))
        if head == "and":
            return all(self.holds(each, values) for each in rest)
        if head == "or":
            return any(True for branch in rest for _ in self.solutions([branch], values))
        if head in COMPARE:
            left, right = (self.value(side, values) for side in rest)
            return None not in (left, right) and COMPARE[head](left, right)
        one, *others = [values.get(argument, argument) for argument in rest] or [None]
        if head == "near":
            return self._near(one, *others)
        if head == "is":
            return others[0] in TYPES.values() or self.kind.get(one) == others[0]
        if head == "at" and len(others) == 1:
            return self.at.get(one) == others[0]
        if head in ("at", "holds"):
            count = self.facts[head, one, others[0]]
            return count == others[1] if isinstance(rest[2], str) else count >= others[1]
        return self.facts[(head, one, *others) if rest else (head,)] > 0

    def _near(self, one, other, hops):
        ends = [self.at.get(end, end) for end in (one, other)]
        if not all(end in self.places for end in ends) or (one == other and one in self.at):
            return False
        return ends[1] in self._ball(ends[0], hops, bool(self.facts["night",]))

    @functools.cache  # noqa: B019
    def _ball(self, place, hops, night):
        paths = nx.compose(self.map, nx.Graph(self.gated if night else []))
        return nx.single_source_shortest_path_length(paths, place, hops)

    def value(self, form, values):
        if not isinstance(form, tuple):
            return Fraction(form) if form in ("0.5", "1.5") else values.get(form, form)
        head, *rest = form
        if head == "count":
            return len({found[rest[0]] for found in self.solutions(rest[1:], values, rest[:1])})
        if head == "total":
            counted = ((fact, n) for fact, n in self.facts.items() if fact[0] in ("at", "holds"))
            return sum(n for fact, n in counted if rest[0] in fact)
        if head == "amount":
            return self.facts[self.holding(*(values.get(each, each) for each in rest))]
        one, other = (self.value(each, values) for each in rest)
        if None in (one, other) or (head in ("/", "mod") and not other):
            return None
        return COMPUTE[head](Fraction(one), Fraction(other))

    def holding(self, thing, holder):
        return ("at", thing, holder) if holder in self.places else ("holds", holder, thing)

    def amount(self, form, values):
        return max(math.floor(self.value(form, values) or 0), 0)


class Conditions:
    """Random conditions, in which a number is bound once and an inner variable has a fresh name."""

    def __init__(self, rng, world):
        self.rng, self.world, self.fresh = rng, world, itertools.count(3)

    def pick(self, sort, names, constant=0.2):
        own = [name for name in names if name[1] == sort]
        use_constant = not own or self.rng.random() < constant
        return self.rng.choice(self.world.constants(sort) if use_constant else own)

    def positive(self, names, numbers=True):
        rng, pick = self.rng, functools.partial(self.pick, names=names)
        count = f"?n{next(self.fresh)}" if numbers and rng.random() < 0.4 else rng.randint(1, 2)
        name = rng.choice(list(PREDICATES))
        return rng.choice(
            [
                *[(name, *map(pick, PREDICATES[name]))] * 4,
                ("at", pick("a"), pick("p")),
                ("is", pick("a"), pick("k")),
                ("holds", pick("a"), pick("t"), count),
                ("at", pick("t"), pick("p"), count),
                ("near", pick("a"), pick("a"), rng.randint(0, 2)),
                ("near", pick(rng.choice("ap")), pick("p"), rng.randint(0, 2)),
            ]
        )

    def typed(self, conditions, outer=()):
        """Say the sort of each variable that the conditions leave open."""
        loose = [c for c in conditions if c[0] == "near"]
        places = [n for n in bound_by(loose) if n[1] == "p" and n not in outer]
        return [*conditions, *(("is", name, "place") for name in places)]

    def inner(self, outer, depth):
        local = [f"?{sort}{next(self.fresh)}" for sort in self.rng.choice(["a", "a", "ap", "p"])]
        conditions = [self.positive(outer + local * 3) for _ in range(self.rng.randint(1, 2))]
        if depth and self.rng.random() < 0.4:
            conditions.append(self.test(outer + bound_by(conditions), depth - 1))
        return local[0], self.typed(conditions, outer)

    def number(self, outer, depth):
        rng, kind = self.rng, self.rng.randrange(7)
        agents = [name for name in outer if name[1] in "ap"]
        if kind == 0 and agents:
            other = f"?a{next(self.fresh)}"
            alike = rng.choice([("is", other, self.pick("k", outer)), ("sick", other)])
            return ("count", other, ("near", rng.choice(agents), other, rng.randint(0, 2)), alike)
        if kind == 1:
            counted, conditions = self.inner(outer, depth)
            return ("count", counted, ("is", counted, TYPES[counted[1]]), *conditions)
        if kind == 2 and agents:
            return ("amount", self.pick("t", outer), rng.choice(agents))
        if kind == 3 and depth:
            sides = self.number(outer, depth - 1), self.number(outer, depth - 1)
            return (rng.choice(list(COMPUTE)), *sides)
        numbers = [name for name in outer if name[1] == "n"] * 4
        return rng.choice([*numbers, 0, 1, 2, "0.5", "1.5", ("total", "fish")])

    def test(self, outer, depth=1):
        """A condition that binds nothing."""
        rng, kind = self.rng, self.rng.randrange(6)
        names = [name for name in outer if name[1] in "ap"]
        if kind == 0:
            return ("not", self.positive(outer, numbers=False))
        if kind == 1:
            return ("not", ("and", *self.inner(outer, depth)[1]))
        if kind == 2:
            return ("or", self.positive(outer, numbers=False), self.test(outer, 0))
        if kind == 3 and names:
            name = rng.choice(names)
            return (rng.choice(["=", "!="]), name, self.pick(name[1], outer, 0.5))
        left, right = self.number(outer, depth), self.number(outer, depth)
        return (rng.choice(["<", ">=", "!="] + ["="] * isinstance(left, tuple)), left, right)

    def some(self):
        rng, names = self.rng, ["?a1", "?a1", "?a2", "?p1", "?p1", "?p2", "?t1", "?k1"]
        conditions = [self.positive(names) for _ in range(rng.randint(1, 3))]
        if rng.random() < 0.2:
            either = [("sick", "?a1"), ("is", "?a1", "cat")]
            mutual = [("likes", "?a1", "?a2"), ("near", "?a2", "?a1", 0)]
            conditions.append(("or", *rng.choice([either, mutual])))
        conditions = self.typed(conditions)
        conditions += [self.test(bound_by(conditions)) for _ in range(rng.randrange(3))]
        rng.shuffle(conditions)
        return conditions
