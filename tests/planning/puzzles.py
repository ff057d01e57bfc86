"""A mind with a planner and no world, and a naive model of the same problem to judge it by."""

import heapq
import itertools
import random
from typing import NamedTuple

import numpy as np

from tickwork.core.containers.vector import Vector
from tickwork.core.errors import Source
from tickwork.core.kernel import Code, kernel
from tickwork.core.notation.reader import read
from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.terms import INDEX, NUMBER, PLACE, SELF, BuiltIn, Pattern
from tickwork.flow.graph import FlowGraph
from tickwork.logic.clauses import read_rule
from tickwork.logic.knowledge import Knowledge, assertions
from tickwork.logic.prover import Prover
from tickwork.logic.rules import Rules
from tickwork.planning.fol.plan import FOR_EVER, fol_plan, read_result, think_slowly
from tickwork.planning.fol.state import Phase
from tickwork.planning.goap.plan import goap_plan
from tickwork.planning.macros.recall import Macros, distil, recall
from tickwork.planning.planner import CACHE_ROOM, UNLIMITED, Planner
from tickwork.planning.quality import is_frame_plan_good, is_habit_good
from tickwork.planning.relevance import bears_on, lacking
from tickwork.planning.schemas import GO, CountTransfer, Library, Schema, Step
from tickwork.planning.search.solve import Result
from tickwork.planning.steps import Reliance, effects, preconditions, reliance

PLENTY = 10**6
PREDICATES = {
    "has": ("agent", "thing"),
    "fed": ("agent",),
    "warm": ("agent",),
    "lit": ("place",),
    "safe": ("place",),
    "reeks": ("place", "thing"),
    "road": ("place", "place"),
    "on": ("symbol",),
    "nice": ("symbol",),
}
THINGS = ("fish", "wood", "key", "chair", "coin")
SYMBOLS = ("x", "y", "z")


class Ask(Code):
    FAST, SLOW, RECALL, DISTIL, RELIANCE, PRECONDITIONS, EFFECTS, BEARS_ON, LACKING = range(9)
    IS_HABIT_GOOD, IS_FRAME_PLAN_GOOD, BEAT = 9, 10, 11


@kernel
def ask(planner, question, goal, steps, number, literals, reliances, patterns):
    """One entry for every question, so that the prover is compiled once."""
    if question == Ask.FAST:
        return goap_plan(planner, goal)
    if question == Ask.SLOW:
        return fol_plan(planner, goal)
    if question == Ask.BEAT:
        planner.chain.phase = Phase.FRESH
        think_slowly(planner, goal, FOR_EVER, number)
        return read_result(planner)
    if question == Ask.RECALL:
        return recall(planner, number, goal)
    if question == Ask.DISTIL:
        return distil(planner, goal, steps)
    if question == Ask.BEARS_ON:
        return bears_on(planner, goal, number) * 1
    if question == Ask.IS_HABIT_GOOD:
        return is_habit_good(planner, goal) * 1
    if question == Ask.IS_FRAME_PLAN_GOOD:
        return is_frame_plan_good(planner, goal) * 1
    if question == Ask.RELIANCE:
        reliance(planner, goal, steps, reliances)
    elif question == Ask.PRECONDITIONS:
        preconditions(planner, steps[0], literals)
    elif question == Ask.EFFECTS:
        effects(planner, steps[0], literals)
    else:
        lacking(planner, goal, patterns)
    return 0


def action(name, parameters="", pre="", add="", delete="", moves=(), takes=1):
    """`parameters` is like "?p:place", and a move like ("self", "wood", -3)."""
    return name, parameters, pre, add, delete, moves, takes


CATCH = action("catch", "?p:place", "(at self ?p) (at fish ?p)", "(has self fish)", takes=2)
EAT = action("eat", "", "(has self fish)", "(fed self)", "(has self fish)")
CHOP = action("chop", "?p:place", "(at self ?p) (at wood ?p)", moves=[("self", "wood", 1)])
CRAFT = action("craft", moves=[("self", "wood", -3), ("self", "chair", 1)])


def line(count):
    return [(place, place + 1) for place in range(count - 1)]


def grid(side):
    cells = np.arange(side * side).reshape(side, side)
    pairs = (cells[:, :-1], cells[:, 1:]), (cells[:-1], cells[1:])
    return [
        pair for a, b in pairs for pair in zip(a.ravel().tolist(), b.ravel().tolist(), strict=True)
    ]


class Thought(NamedTuple):
    result: Result
    text: str
    cost: int
    fuel: int


class Puzzle:
    """Places are `p0`, `p1` and so on. A path is `(a, b[, length[, gate[, one way]]])`."""

    def __init__(
        self, paths, actions, rules=(), known="", go=True, room=CACHE_ROOM, things=THINGS, **inputs
    ):
        self.vocabulary = vocabulary = Vocabulary()
        self.edges = []
        for path in paths:
            a, b, length, gate, one_way = (*path, *(1, "", False)[len(path) - 2 :])
            self.edges += [(a, b, length, gate), (b, a, length, gate)][: 2 - one_way]
        count = 1 + max((max(edge[:2]) for edge in self.edges), default=0)
        vocabulary.places = [f"p{place}" for place in range(count)]
        vocabulary.sorts["place"] = {name: PLACE + i for i, name in enumerate(vocabulary.places)}
        for sort, names in (("thing", things), ("symbol", SYMBOLS), ("kind", ["trader"])):
            for name in names:
                vocabulary.add_word(name, sort)
        vocabulary.add_word("s")
        for name, sorts in PREDICATES.items():
            vocabulary.add_predicate(name, sorts)
        vocabulary.seal()
        gates = sorted({edge[3] for edge in self.edges} - {""})
        graph = FlowGraph(count)
        if self.edges:
            sources, targets, _, texts = zip(*self.edges, strict=True)
            graph.connect_all(sources, targets, 0, [gates.index(t) if t else -1 for t in texts])
        self.gates = {gate: self.terms(gate) for gate in ["", *gates]}
        lengths = [edge[2] for edge in self.edges]
        self.library = Library(vocabulary, graph, lengths, [self.gates[gate] for gate in gates])
        held = [self.library.add(self.schema(*each)) for each in actions]
        self.library.grant(0, held + [GO] * go)
        self.go, self.rules = go, Rules()
        for rule in rules:
            head, *body = read(Source("rule", rule))
            self.rules.add(read_rule(head, body, vocabulary), [0])
        self.known = self.terms(known)
        self.knowledge = Knowledge(layouts=vocabulary.layouts, common=self.assertions(self.known))
        prover = Prover(knowledge=self.knowledge, rules=self.rules)
        self.planner = Planner(prover, self.library, Macros(), room)
        for name, value in inputs.items():
            setattr(self.planner, name, value)
        self.outs = Vector[np.int64](), Vector[Reliance](), Vector[Pattern]()
        self.believe("")

    def terms(self, text, scope=()):
        scope = {"self": "agent", **dict(scope)}
        return [self.vocabulary.term(node, scope) for node in read(Source("terms", text))]

    def literals(self, text):
        return np.array([self.vocabulary.pack(term) for term in self.terms(text)], np.int64)

    def schema(self, name, parameters, pre, add, delete, moves, takes):
        scope = dict(each.split(":") for each in parameters.split())
        transfers = [
            CountTransfer(*self.terms(f"(holds {holder} {thing})", scope)[0].arguments[:2], amount)
            for holder, thing, amount in moves
        ]
        terms = (self.terms(text, scope) for text in (pre, add, delete))
        return Schema(name, list(scope), list(scope.values()), *terms, transfers, takes)

    def assertions(self, terms):
        said = {subject(term): int(self.vocabulary.pack(term)) for term in terms}
        return assertions(sorted(said.values()))

    def believe(self, text, here=0):
        self.beliefs, self.planner.here = self.terms(text), here
        self.knowledge.own = self.assertions(self.beliefs + self.terms(f"(at self p{here})"))
        return self

    def ask(self, question, goal="", steps=None, number=0):
        steps = np.zeros(0, Step) if steps is None else steps
        return ask(self.planner, int(question), self.literals(goal), steps, number, *self.outs)

    def think(self, question, goal, key=0, fuel=PLENTY):
        self.planner.prover.fuel = fuel
        result = Result(self.ask(question, goal, number=key))
        self.steps = np.array(self.planner.steps.values)
        text = " ".join(map(self.library.show, self.steps))
        return Thought(result, text, self.planner.cost, fuel - self.planner.prover.fuel)

    def fast(self, goal, fuel=PLENTY):
        return self.think(Ask.FAST, goal, fuel=fuel)

    def slow(self, goal, fuel=PLENTY):
        return self.think(Ask.SLOW, goal, fuel=fuel)

    def recall(self, key, goal, fuel=PLENTY):
        return self.think(Ask.RECALL, goal, key, fuel)

    def deliberate(self, goal, habit=None):
        """The cost of the plan that the default program would settle on, or None."""
        costs = []
        if habit is not None and (thought := self.recall(habit, goal)).result == Result.PLAN:
            costs.append(thought.cost)
            if self.ask(Ask.IS_HABIT_GOOD, goal):
                return thought.cost
        if (thought := self.fast(goal)).result == Result.PLAN:
            costs.append(thought.cost)
            if self.ask(Ask.IS_FRAME_PLAN_GOOD, goal):
                return thought.cost
        thought = self.slow(goal)
        return min(costs + [thought.cost] * (thought.result == Result.PLAN), default=None)

    def learn(self, goal):
        """The key of the macro of the latest plan."""
        key = self.ask(Ask.DISTIL, goal, self.steps)
        self.planner.macros.adopt([self.planner])
        return key


def subject(term):
    is_counted = term.predicate in (BuiltIn.HOLDS, BuiltIn.AT_THING)
    return term.predicate, tuple(term.arguments[: -1 if is_counted else None])


def amount(term):
    is_counted = term.predicate in (BuiltIn.HOLDS, BuiltIn.AT_THING)
    return term.arguments[-1] - NUMBER if is_counted else 1


def bound(terms, values):
    return [
        Term(t.predicate, tuple(values.get(a, a) for a in t.arguments), t.negated) for t in terms
    ]


class Oracle:
    """Forward search over whole states. A state is a place and the count of each subject."""

    def __init__(self, puzzle, places=None, steps=True):
        """Without `steps` it can check a plan, but not search."""
        self.puzzle, self.planner = puzzle, puzzle.planner
        everywhere = range(puzzle.vocabulary.place_count)
        self.places = everywhere if places is None else places
        said = puzzle.known + puzzle.beliefs
        self.start = self.planner.here, {subject(t): amount(t) * (not t.negated) for t in said}
        agents = [SELF, *(term.arguments[0] for term in said if term.predicate == BuiltIn.IS)]
        self.objects = {
            sort: list(atoms.values()) for sort, atoms in puzzle.vocabulary.sorts.items()
        }
        self.objects["agent"] = agents
        self.derived = {clause.head.predicate for clause in puzzle.rules.clauses}
        near = self.objects | {"place": [PLACE + place for place in self.places]}
        self.steps = [
            (index, arguments)
            for index, schema in list(enumerate(puzzle.library.schemas))[1:] * steps
            for arguments in itertools.product(*(near[sort] for sort in schema.sorts))
        ]

    def holds(self, state, terms):
        return all(self.is_true(state, term) != term.negated for term in terms)

    def is_true(self, state, term):
        place, counts = state
        if term.predicate == BuiltIn.AT_AGENT and term.arguments[0] == SELF:
            return term.arguments[1] == PLACE + place
        if subject(term) in counts or term.predicate not in self.derived:
            return counts.get(subject(term), 0) >= amount(term)
        for head, body in self.puzzle.rules.clauses:
            sorts = {
                argument: sort
                for each in (head, *body)
                for argument, sort in zip(
                    each.arguments,
                    self.puzzle.vocabulary.predicates[each.predicate].sorts,
                    strict=True,
                )
                if isinstance(argument, str)
            }
            for atoms in itertools.product(*(self.objects[sort] for sort in sorts.values())):
                first, *rest = bound([head, *body], dict(zip(sorts, atoms, strict=True)))
                if first[:2] == term[:2] and self.holds(state, rest):
                    return True
        return False

    def hops(self, state):
        for a, b, length, gate in self.puzzle.edges if self.puzzle.go else ():
            if a == state[0] and b in self.places and self.holds(state, self.puzzle.gates[gate]):
                yield self.planner.pace * length, (b, state[1])

    def after(self, state, index, arguments):
        """The state that a step leads to, or None."""
        schema, (place, counts) = self.puzzle.library.schemas[index], state
        values = dict(zip(schema.variables, arguments, strict=False))
        if not self.holds(state, bound(schema.pre, values)):
            return None
        counts = dict(counts)
        for term in bound(schema.delete, values):
            counts[subject(term)] = min(counts.get(subject(term), 0), amount(term) - 1)
        for term in bound(schema.add, values):
            if term.predicate == BuiltIn.AT_AGENT:
                place = term.arguments[1] & INDEX
            else:
                counts[subject(term)] = max(counts.get(subject(term), 0), amount(term))
        for holder, thing, change in sorted(schema.transfers, key=lambda each: each.amount):
            key = BuiltIn.HOLDS, (values.get(holder, holder), values.get(thing, thing))
            counts[key] = counts.get(key, 0) + change
            if counts[key] < 0:
                return None
        is_heavy = load(counts) > max(self.planner.carries, load(state[1]))
        return None if is_heavy or place not in self.places else (place, counts)

    def key(self, state):
        return state[0], frozenset((s, n) for s, n in state[1].items() if n or s[0] in self.derived)

    def cheapest(self, goal):
        """The cost of the cheapest plan, or None."""
        goal, order = self.puzzle.terms(goal), itertools.count()
        frontier, seen = [(0, -1, self.start)], set()
        while frontier:
            cost, _, state = heapq.heappop(frontier)
            if self.key(state) not in seen:
                seen.add(self.key(state))
                if self.holds(state, goal):
                    return cost
                schemas = self.puzzle.library.schemas
                acts = [(schemas[step[0]].takes, self.after(state, *step)) for step in self.steps]
                for ticks, later in [*self.hops(state), *acts]:
                    if later:
                        heapq.heappush(frontier, (cost + ticks, next(order), later))
        return None

    def run(self, steps):
        """The cost of some steps and the state that they end in, or None if one cannot be done."""
        state, cost = self.start, 0
        for index, arguments in steps.tolist():
            if index == GO:
                hops = [hop for hop in self.hops(state) if PLACE + hop[1][0] == arguments[0]]
                ticks, state = min(hops, key=lambda hop: hop[0], default=(0, None))
            else:
                ticks = self.puzzle.library.schemas[index].takes
                state = self.after(state, index, arguments.tolist())
            if state is None:
                return None
            cost += ticks
        return cost, state

    def check(self, thought, goal):
        """The puzzle's latest plan must run, cost what it claims, and reach the goal."""
        ran = self.run(self.puzzle.steps)
        assert ran, thought
        assert ran[0] == thought.cost
        assert self.holds(ran[1], self.puzzle.terms(goal)), thought
        return ran[1]

    def within_reach(self):
        """The same problem, kept to the places of the mind's frame."""
        places = {self.planner.here}
        for _ in range(self.planner.reach):
            edges = (edge for edge in self.puzzle.edges if edge[0] in places)
            places |= {
                b for _, b, _, gate in edges if self.holds(self.start, self.puzzle.gates[gate])
            }
        return Oracle(self.puzzle, places)


def load(counts):
    return sum(n for (p, about), n in counts.items() if p == BuiltIn.HOLDS and about[0] == SELF)


class Chance(random.Random):
    """Random small problems. Each feature turns up in some of them."""

    def __init__(self, seed):
        super().__init__(seed)
        self.count = self.randint(2, 4)
        self.has_counts, self.has_rules = self.random() < 0.4, self.random() < 0.3

    def place(self):
        return f"p{self.randrange(self.count)}"

    def fact(self, places=(), things=(), fixed=False):
        place, thing = self.choice(places or [self.place()]), self.choice(things or THINGS[:2])
        facts = [f"(on {self.choice(SYMBOLS)})"] * 3 + [f"(lit {place})", f"(has self {thing})"]
        facts += [f"(at {thing} {place})"] * 2 * fixed + [
            f"(safe {place})",
            "(warm self)",
        ] * self.has_rules * fixed
        facts += [f"(holds self {thing} {self.randint(1, 3)})"] * 2 * self.has_counts * fixed
        return self.choice(facts)

    def literals(self, count, *objects):
        facts = (self.fact(*objects, fixed=True) for _ in range(count))
        return " ".join(f"(not {fact})" if self.random() < 0.2 else fact for fact in facts)

    def action(self, name):
        places, things = ["?p"] * (self.random() < 0.7), ["?t"] * (self.random() < 0.2)
        parameters = " ".join(["?p:place"] * len(places) + ["?t:thing"] * len(things))
        pre = self.literals(self.choice([0, 1, 1, 2]), places, things)
        if self.random() < 0.7:
            pre += f" (at self {self.choice([*places * 5, self.place()])})"
        add = " ".join(self.fact(places, things) for _ in range(self.randint(1, 2)))
        add += f" (at self {self.place()})" * (self.random() < 0.05)
        add += " (warm self)" * (self.random() < 0.05)
        delete = " ".join(self.fact(places, things) for _ in range(self.randint(0, 2)))
        delete += " (warm self)" * (self.random() < 0.05)
        moves = [
            ("self", self.choice(things or THINGS[:2]), self.choice([-2, -1, 1, 1, 2]))
            for _ in range(self.randint(0, 2) * self.has_counts)
        ]
        return action(name, parameters, pre, add, delete, moves, self.randint(1, 4))

    def path(self, a, b):
        gate = self.literals(1) if self.random() < 0.2 else ""
        return a, b, self.randint(1, 3), gate, self.random() < 0.15

    def puzzle(self, **settings):
        paths = [self.path(self.randrange(place), place) for place in range(1, self.count)]
        paths += [self.path(*self.sample(range(self.count), 2)) for _ in range(self.randint(0, 2))]
        rules = [
            self.choice(
                [
                    "(safe ?p) (lit ?p)",
                    "(safe ?p) (at wood ?p) (not (on x))",
                    "(safe ?p) (at fish ?p)",
                ]
            ),
            self.choice(["(warm self) (at self ?p) (safe ?p)", "(warm self) (on y) (has self ?t)"]),
        ]
        actions = [self.action(f"a{index}") for index in range(self.randint(3, 6))]
        carries = self.randint(2, 4) if self.has_counts else UNLIMITED
        inputs = {"reach": self.randint(0, 3), "pace": self.randint(1, 3), "carries": carries}
        known = self.beliefs(self.randint(0, 2))
        puzzle = Puzzle(
            paths, actions, rules * self.has_rules, known, self.random() < 0.95, **inputs | settings
        )
        return self.situate(puzzle)

    def beliefs(self, count):
        facts = (self.fact(fixed=True) for _ in range(count))
        return " ".join(
            f"(not {fact})" if self.random() < 0.1 and fact.count(" ") < 3 else fact
            for fact in facts
        )

    def situate(self, puzzle):
        puzzle.planner.tie_break = self.getrandbits(32)
        return puzzle.believe(self.beliefs(self.randint(1, 7)), self.randrange(self.count))

    def goal(self, puzzle):
        """Mostly something that a random walk brings about, since few random goals can be met."""
        oracle = Oracle(puzzle)
        state = oracle.start
        for _ in range(20):
            acts = (oracle.after(state, *step) for step in oracle.steps)
            moves = [later for _, later in oracle.hops(state)] + [later for later in acts if later]
            state = self.choice(moves or [state])
        facts = [self.fact(fixed=True) for _ in range(20)] + [f"(at self {self.place()})"]
        now, then = (
            [oracle.holds(s, puzzle.terms(f)) for f in facts] for s in (oracle.start, state)
        )
        changed = [
            f if b else f"(not {f})" for f, a, b in zip(facts, now, then, strict=True) if a != b
        ]
        stray = self.literals(1) if self.random() < 0.3 or not changed else ""
        return " ".join([*self.sample(changed, min(len(changed), 3)), stray])


def random_problem(seed, **settings):
    chance = Chance(seed)
    puzzle = chance.puzzle(**settings)
    return chance, puzzle, chance.goal(puzzle)


def costs_beside_the_cheapest(seed):
    """On a random problem, and then with the habit of its plan in other situations."""
    chance, puzzle, goal = random_problem(seed)
    yield puzzle.deliberate(goal), Oracle(puzzle).cheapest(goal)
    if puzzle.slow(goal).result == Result.PLAN and (habit := puzzle.learn(goal)) >= 0:
        for _ in range(2):
            chance.situate(puzzle)
            yield puzzle.deliberate(goal, habit), Oracle(puzzle).cheapest(goal)
