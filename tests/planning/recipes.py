"""Random trees of recipes, with counts, tools, places, a load limit and a generic `drop`."""

import random
from collections import Counter
from typing import NamedTuple

from tests.planning.puzzles import Puzzle, action, grid
from tickwork.planning.planner import UNLIMITED

SIDE = 8
ISLAND = SIDE * SIDE + 1
FLAWS = ("island", "no recipe", "circle", "too heavy", "too few")
DROP = action("drop", "?t:thing", moves=[("self", "?t", -1)])


class Recipe(NamedTuple):
    """Recipe `i` makes thing `i`, out of things with lower numbers."""

    inputs: dict[int, int]
    tool: int | None
    makes: int
    place: int | None


class Tree:
    """A naive worker shows that it can be done: one unit at a time, dropping all that is spare."""

    def __init__(self, seed, size=None, most_steps=1000):
        self.chance = chance = random.Random(seed)
        while True:
            count = size or chance.randint(4, 30)
            self.recipes = [self._recipe(index, count) for index in range(count)]
            self.count, self.steps, self.peak = chance.choice([1, 1, 2, 3, 5]), 0, 0
            if self._gather(count - 1, self.count, Counter(), most_steps):
                break
        self.carries = chance.choice([UNLIMITED, self.peak, self.peak + 2, 2 * self.peak])
        self.goal, self.held = f"(holds self t{count - 1} {self.count})", ""

    def _recipe(self, index, count):
        chance = self.chance
        tool = chance.randrange(index) if index and chance.random() < 0.3 else None
        place = chance.randrange(SIDE * SIDE)
        if index < 2 or (index < count - 1 and chance.random() < 0.25):
            return Recipe({}, tool, chance.choice([1, 1, 2]), place)
        sources = chance.sample(range(max(index - 8, 0), index), min(chance.randint(1, 3), index))
        inputs = {source: chance.choice([1, 1, 2, 2, 3]) for source in sources}
        makes = chance.choice([1, 1, 1, 2, 4])
        return Recipe(inputs, tool, makes, place if chance.random() < 0.3 else None)

    def _gather(self, thing, count, held, most_steps):
        """Add so many to what is held. Returns False if that takes too many steps."""
        inputs, tool, makes, _ = self.recipes[thing]
        for made in range(0, count, makes):
            mine = held + Counter({thing: made})
            needs = Counter(inputs) | Counter(
                {tool: 1} if tool is not None and not mine[tool] else {}
            )
            for source in sorted(needs, reverse=True):
                if not self._gather(source, needs[source], mine, most_steps):
                    return False
                mine = mine + Counter({source: needs[source]})
            after = mine.total() - sum(inputs.values()) + makes
            self.steps, self.peak = self.steps + 1, max(self.peak, mine.total(), after)
        return self.steps <= most_steps

    def used(self, thing=None):
        """The things that go into one, or by default into the goal."""
        found, waiting = set(), [len(self.recipes) - 1 if thing is None else thing]
        while waiting:
            found.add(thing := waiting.pop())
            inputs, tool, *_ = self.recipes[thing]
            waiting += {*inputs, tool} - {None} - found
        return sorted(found)

    def spoil(self, flaw):
        """Make it impossible."""
        thing = self.chance.choice(self.used())
        recipe = self.recipes[thing]
        if flaw == "island":
            self.recipes[thing] = recipe._replace(place=ISLAND)
        elif flaw == "circle":
            self.recipes[thing] = recipe._replace(tool=len(self.recipes) - 1)
        elif flaw == "too heavy":
            self.carries = max(sum(self.recipes[each].inputs.values()) for each in self.used()) - 1
        else:
            if flaw == "too few":
                thing, short = self._demand(), 1
                self.held = f"(holds self t{thing[0]} {thing[1] - short})" * (thing[1] > short)
                thing = thing[0]
            self.recipes[thing] = self.recipes[thing]._replace(makes=0)
        return self

    def _demand(self):
        """The thing of which most is used up, and how much."""
        demand, tools = Counter({len(self.recipes) - 1: self.count}), set()
        for thing in reversed(self.used()):
            inputs, tool, makes, _ = self.recipes[thing]
            uses = -(-max(demand[thing], thing in tools) // makes)
            demand.update({source: count * uses for source, count in inputs.items()})
            tools.add(tool)
        return demand.most_common(1)[0]

    def can_be_made(self):
        """By trying every load there is. Only for small trees."""
        start = (0,) * len(self.recipes)
        seen, waiting = {start}, [start]
        while waiting:
            held = waiting.pop()
            if held[-1] >= self.count:
                return True
            for thing, (inputs, tool, makes, _) in enumerate(self.recipes):
                made = [n - inputs.get(at, 0) + makes * (at == thing) for at, n in enumerate(held)]
                dropped = [n - (at == thing) for at, n in enumerate(held)]
                for later in [dropped, *[made] * (tool is None or held[tool] > 0)]:
                    if min(later) >= 0 and sum(later) <= self.carries and tuple(later) not in seen:
                        seen.add(tuple(later))
                        waiting.append(tuple(later))
        return False

    def puzzle(self):
        actions = [DROP]
        for index, (inputs, tool, makes, place) in enumerate(self.recipes):
            moves = [("self", f"t{source}", -count) for source, count in inputs.items()]
            pre = "" if tool is None else f"(holds self t{tool})"
            pre += "" if place is None else f" (at self ?p) (at t{index} ?p)"
            parameters = "" if place is None else "?p:place"
            moves.append(("self", f"t{index}", makes))
            actions.append(action(f"make-{index}", parameters, pre, moves=moves))
        sited = [(at, each.place) for at, each in enumerate(self.recipes) if each.place is not None]
        known = " ".join(f"(at t{thing} p{place})" for thing, place in sited)
        paths, things = [*grid(SIDE), (ISLAND - 1, ISLAND)], range(len(self.recipes))
        names = [f"t{thing}" for thing in things]
        return Puzzle(paths, actions, known=known, things=names, carries=self.carries).believe(
            self.held
        )


def chain(length):
    """A puzzle in which each thing is made from the one before, and its goal."""
    names = [f"t{index}" for index in range(length)]
    actions = [
        action(f"make-{name}", moves=[("self", name, 1), *[("self", names[at - 1], -1)] * (at > 0)])
        for at, name in enumerate(names)
    ]
    return Puzzle([], actions, things=names), f"(holds self {names[-1]})"
