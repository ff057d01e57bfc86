import heapq
import random
from typing import NamedTuple

import numpy as np

from tickwork.core.containers.vector import Vector
from tickwork.core.kernel import COMPILED
from tickwork.planning.search import task as drafting
from tickwork.planning.search.solve import (
    Result,
    Search,
    assume,
    begin_search,
    search_backward,
    want,
)


class Action(NamedTuple):
    pre: dict
    effect: dict
    cost: int = 1


def solve(bits, actions, start, goal, groups=(), fuel=10**9):
    draft, task, store, search = drafting.TaskDraft(), drafting.Task(), Vector[np.int64](), Search()
    drafting.begin_draft(draft, bits)
    for group in groups:
        drafting.exactly_one(draft, group.start, len(group))
    for action in actions:
        drafting.add_operator(draft, action.cost)
        for bit, value in action.pre.items():
            assert drafting.needs(draft, bit, value)
        for bit, value in action.effect.items():
            drafting.sets(draft, bit, value)
    store.extend([7, 7, 7])
    drafting.pack(draft, store, task)
    for state in [group.start for group in groups], start:  # The first must leave no trace.
        begin_search(search, task)
        for bit in state:
            assume(search, bit)
        for bit, value in goal.items():
            want(search, task, bit, value)
        result = search_backward(search, task, fuel)
    return result, search


def holds(literals, state):
    return all((bit in state) == value for bit, value in literals.items())


def after(action, state):
    return frozenset(state - action.effect.keys() | {b for b, v in action.effect.items() if v})


def cheapest_forward(actions, start, goal):
    frontier, closed = [(0, sorted(start))], set()
    while frontier:
        cost, bits = heapq.heappop(frontier)
        state = frozenset(bits)
        if holds(goal, state):
            return cost
        if state not in closed:
            closed.add(state)
            for action in actions:
                if holds(action.pre, state):
                    heapq.heappush(frontier, (cost + action.cost, sorted(after(action, state))))
    return None


def random_problem(seed):
    rng = random.Random(seed)
    bits = rng.choice([14, 64, 70, 200])
    first = rng.choice([0, min(62, bits - 7)])
    groups = range(first, first + 4), range(first + 4, first + 7)
    flags = rng.sample([bit for bit in range(bits) if not first <= bit < first + 7], 5)

    def literals(most):
        return {bit: rng.random() < 0.6 for bit in rng.sample(flags, rng.randint(0, most))}

    def somewhere():
        return {rng.choice(each): rng.random() < 0.7 for each in groups if rng.random() < 0.5}

    actions = [
        Action(literals(2) | somewhere(), literals(3), rng.randint(0, 4))
        for _ in range(rng.choice([6, 12, 70]))
    ]
    for _ in range(12):
        pre, effect = literals(1), literals(1)
        for group in rng.sample(groups, rng.choice([1, 1, 2])):
            origin, target = rng.sample(group, 2)
            pre |= {origin: True} if rng.random() < 0.9 else {}
            effect |= {bit: bit == target for bit in group}
        actions.append(Action(pre, effect, rng.randint(0, 4)))
    start = frozenset([*map(rng.choice, groups), *rng.sample(flags, 2)])
    return bits, actions, start, literals(5) | somewhere(), groups


def test_plans_cost_the_same_as_forward_search_and_reach_their_goal():
    for bits, actions, state, goal, groups in map(random_problem, range(200 if COMPILED else 8)):
        result, search = solve(bits, actions, state, goal, groups)
        best = cheapest_forward(actions, state, goal)
        assert result == (Result.EXHAUSTED if best is None else Result.PLAN)
        if best is not None:
            steps = [actions[index] for index in search.plan.values]
            assert search.cost == best == sum(step.cost for step in steps)
            for step in steps:
                assert holds(step.pre, state)
                state = after(step, state)
            assert holds(goal, state)


def test_steps_come_in_the_order_that_leaves_both_facts_true():
    actions = [Action({}, {0: True}), Action({}, {1: True, 0: False})]
    assert list(solve(2, actions, [], {0: True, 1: True})[1].plan.values) == [1, 0]


def test_a_false_fact_that_nothing_changes_exhausts_the_search_at_once():
    result, search = solve(2, [Action({}, {0: True})], [], {0: True, 1: True})
    assert (result, search.fuel_used) == (Result.EXHAUSTED, 0)


def test_nobody_can_be_in_two_places():
    go = [Action({0: True}, {1: True}), Action({1: True}, {0: True})]
    result, search = solve(2, go, [0], {0: True, 1: True}, [range(2)])
    assert (result, search.fuel_used) == (Result.EXHAUSTED, 0)


def test_a_search_needs_exactly_the_fuel_that_it_reports():
    chain = [Action({bit: True}, {bit + 1: True}) for bit in range(5)]
    used = solve(6, chain, [0], {5: True})[1].fuel_used
    assert solve(6, chain, [0], {5: True}, fuel=used)[0] == Result.PLAN
    assert solve(6, chain, [0], {5: True}, fuel=used - 1)[0] == Result.OUT_OF_FUEL
