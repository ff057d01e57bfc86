"""Random conditions and laws, against an evaluator that tries everything."""

import collections
import random

import pytest

import tickwork as tw
from tests.truth.naive import (
    KINDS,
    PREDICATES,
    Conditions,
    NaiveWorld,
    bound_by,
    text,
)
from tickwork.truth.query import query_plan as plan
from tickwork.truth.query import subqueries as inquiries


def as_set(solutions):
    return collections.Counter(frozenset(each.items()) for each in solutions)


@pytest.mark.parametrize("seed", range(25))
def test_queries_find_what_trying_everything_finds(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(plan, "BATCH", 2)
        monkeypatch.setattr(inquiries.Subquery, "ROWS", 2)
    rng = random.Random(seed)
    naive = NaiveWorld(rng)
    world = tw.loads("\n".join(naive.forms))
    for _ in range(25):
        conditions = Conditions(rng, naive).some()
        query = text(("and", *conditions))
        assert as_set(world.query(query)) == as_set(naive.solutions(conditions, {})), query


def random_effect(make, conditions):
    rng, names = make.rng, bound_by(conditions)

    def pick(sort):
        return make.pick(sort, names, 0.05)

    name = rng.choice(list(PREDICATES))
    fact = (name, *map(pick, PREDICATES[name]))
    required = [each for each in conditions if each[0] in PREDICATES]
    denied = [each[1] for each in conditions if each[0] == "not" and each[1][0] in PREDICATES]
    amount = rng.choice([1, 2, *(("/", name, 2) for name in names if name[1] == "n")])
    return rng.choice(
        [
            *[("assert", rng.choice([fact, *denied * 3]))] * 2,
            *[("retract", rng.choice([fact, *required * 3]))] * 2,
            *[(verb, pick("t"), pick(rng.choice("ap")), amount) for verb in ("put", "take")] * 2,
            ("move", pick("a"), pick("p")),
            ("move", pick("a"), pick("p")),
            rng.choice([("remove", pick("a")), ("spawn", rng.choice(KINDS), pick("p"))]),
        ]
    )


class Firing:
    def __init__(self, naive, law, values):
        name, conditions, effects = law
        self.told = (name, *(text(effect, values) for effect in effects))
        self.effects, self.claims = [], collections.Counter()
        self.names_the_dead = False
        for verb, *rest in effects:
            fact = rest[0] if verb in ("assert", "retract") else rest
            arguments = [values.get(each, each) for each in fact]
            self.names_the_dead |= any(a in naive.named and a not in naive.at for a in arguments)
            if verb in ("put", "take"):
                arguments = [naive.holding(*arguments[:2]), naive.amount(rest[2], values)]
            self.effects.append((verb, *arguments))
            if not self.names_the_dead:
                self._claim(naive, verb, arguments, required=rest[0] in conditions)
        self.needs_false = [
            [values.get(each, each) for each in denied]
            for head, denied, *_ in (each for each in conditions if each[0] == "not")
            if ("assert", denied) in effects
        ]
        for fact in self.needs_false:
            self.claims["absence", *fact] = 1
        if naive.capacity and not self.names_the_dead:
            self._claim_room(naive, law, values)

    def _claim(self, naive, verb, arguments, required):
        if verb == "take":
            self.claims[arguments[0]] += arguments[1]
        if verb in ("put", "take") and arguments[0][0] == "holds" and naive.carries:
            self.claims["load", arguments[0][1]] += arguments[1] * (1 if verb == "put" else -1)
        if verb == "retract" and required:
            self.claims[tuple(arguments)] = 1
        if verb in ("move", "remove"):
            self.claims[verb, arguments[0]] += 1

    def _claim_room(self, naive, law, values):
        """An arrival needs none where the firing's other effect takes somebody away."""
        _, conditions, effects = law
        for verb, who, where in (each for each in effects if each[0] in ("move", "spawn")):
            leavers = [each for each in effects if ("at", each[1], where) in conditions]
            removed = [each[1] for each in leavers if each[0] == "remove"]
            exits = {values.get(each[2], each[2]) for each in leavers if each[0] == "move"}
            agent, place = values.get(who, who), values.get(where, where)
            if removed:
                is_moved = (verb, who) == ("move", removed[0])
                self.claims["move", values.get(removed[0], removed[0])] += not is_moved
            elif naive.at.get(agent) != place and exits <= {place}:
                self.claims["room", place] += 1


def supply(naive, claim):
    if claim[0] == "room":
        return naive.capacity - list(naive.at.values()).count(claim[1])
    if claim[0] == "load":
        held = sum(n for fact, n in naive.facts.items() if fact[:2] == ("holds", claim[1]))
        return max(naive.carries - held, 0)
    return 1 if claim[0] in ("move", "remove", "absence") else naive.facts[claim]


def check_winners(naive, firings, events):
    """Nothing is granted twice, and no loser could have won as well."""
    told = collections.Counter((e["term"], *e["does"]) for e in events if e["event"] == "law")
    winners, losers, granted = [], [], collections.Counter()
    for firing in firings:
        (winners if told[firing.told] else losers).append(firing)
        told[firing.told] -= told[firing.told] > 0
    assert not +told
    for firing in winners:
        granted.update(firing.claims)
    assert all(amount <= supply(naive, claim) for claim, amount in granted.items())
    done = [effect for firing in winners for effect in firing.effects]
    for firing in losers:
        wanted = firing.claims.items()
        loads = any(claim[0] == "load" for claim in firing.claims)
        short = any(granted[claim] + n > supply(naive, claim) for claim, n in wanted)
        spoilt = any(("retract", *claim) in done for claim in firing.claims)
        spoilt |= any(("assert", *fact) in done for fact in firing.needs_false)
        assert loads or short or spoilt
    return winners


def commit(naive, winners, newborn):
    effects = [effect for firing in winners for effect in firing.effects]
    order = ["take", "retract", "move", "put", "assert", "spawn", "remove"]
    births = []
    for verb, *rest in sorted(effects, key=lambda effect: order.index(effect[0])):
        if verb in ("put", "take"):
            naive.facts[rest[0]] += rest[1] if verb == "put" else -rest[1]
        elif verb in ("assert", "retract"):
            naive.facts[tuple(rest)] = int(verb == "assert")
        elif verb == "move":
            naive.at[rest[0]] = rest[1]
        elif verb == "spawn":
            births.append(tuple(rest))
        else:
            del naive.at[rest[0]], naive.kind[rest[0]]
            naive.facts = collections.Counter(
                {f: n for f, n in naive.facts.items() if rest[0] not in f}
            )
    assert sorted(births) == sorted((each["?k"], each["?p"]) for each in newborn)
    assert {each["?a"] for each in newborn} == {f"#{naive.born + n}" for n in range(len(births))}
    naive.born += len(births)
    for each in newborn:
        naive.kind[each["?a"]], naive.at[each["?a"]] = each["?k"], each["?p"]


def everything_in(world):
    facts = collections.Counter()
    for name, sorts in PREDICATES.items():
        names = [f"?{sort}{at}" for at, sort in enumerate(sorts)]
        facts.update((name, *each.values()) for each in world.query(text((name, *names))))
    for name in ("at", "holds"):
        for each in world.query(f"({name} ?x ?y ?n)"):
            facts[name, each["?x"], each["?y"]] = each["?n"]
    return facts


@pytest.mark.parametrize("seed", range(60))
def test_laws_do_what_trying_everything_does(seed):
    rng = random.Random(seed)
    naive = NaiveWorld(rng, capacity=rng.choice([None, None, 2]), carries=rng.choice([None, 4]))
    make, laws = Conditions(rng, naive), []
    for number in range(4):
        conditions = make.some()
        effects = [random_effect(make, conditions) for _ in range(rng.randint(1, 2))]
        laws.append((f"law-{number}", conditions, effects))
    check_laws(naive, laws)


@pytest.mark.parametrize("seed", range(20))
def test_laws_that_hand_on_room_do_what_trying_everything_does(seed):
    rng = random.Random(seed)
    naive = NaiveWorld(rng, capacity=rng.choice([1, 2]))
    conditions = [("at", "?a", "?p"), ("at", "?a2", "?p2")]
    leaving = [("remove", "?a"), ("move", "?a", "?p2"), ("move", "?a", rng.choice(naive.places))]
    coming = [("spawn", KINDS[0], "?p"), ("move", "?a2", "?p")]
    pairs = [[rng.choice(leaving), rng.choice(coming)] for _ in range(2)]
    check_laws(naive, [(f"law-{n}", conditions, pair) for n, pair in enumerate(pairs)])


def check_laws(naive, laws):
    forms = [text(("law", n, ":if", tuple(c), ":does", tuple(e))) for n, c, e in laws]
    world = tw.loads("\n".join(naive.forms + forms))
    for _ in range(3):
        firings = [Firing(naive, law, each) for law in laws for each in naive.solutions(law[1], {})]
        firings = [firing for firing in firings if not firing.names_the_dead]
        winners = check_winners(naive, firings, world.step(events=True))
        agents = world.query("((is ?a ?k) (at ?a ?p))")
        commit(naive, winners, [each for each in agents if each["?a"] not in naive.at])
        assert everything_in(world) == +naive.facts, forms
        assert {each["?a"]: each["?p"] for each in agents} == naive.at
        truth = world.stage.substrates["truth"]
        truth.validate(truth.snapshot())
        twin, world = world, world.fork()
        assert twin.digest() == world.digest()
        if len(naive.at) > 12 or max([0, *naive.facts.values()]) > 20:
            break
