import itertools

import numpy as np

from tickwork.planning.search.regression import Bits, Operator, reached, regress

PARTIAL = [(mask, value) for mask in range(4) for value in range(4) if value & ~mask == 0]


def test_a_regressed_goal_holds_in_just_those_states_from_which_the_operator_meets_the_goal():
    for wanted, pre, effect in itertools.product(PARTIAL, repeat=3):
        goal, operator = np.array([wanted], Bits), np.array([pre + effect], Operator)
        before = np.zeros(1, Bits)
        possible = regress(goal, operator, before)
        for state in range(4):
            after = state & ~effect[0] | effect[1]
            works = state & pre[0] == pre[1] and reached(goal, np.array([after]))
            assert works == (possible and reached(before, np.array([state])))
