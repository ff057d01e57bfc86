import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickwork.core.limits import AMOUNT
from tickwork.domains import Token, WorkGrid

DEMAND, THOUGHT, EXPOSURE = Token


@pytest.fixture
def row():
    """Six machines in a line, far apart, with a sink for Demand at each end."""
    row = WorkGrid(60, 3)
    machines = row.add_machines(6, x=np.arange(6) * 10, y=1)
    row.wire(machines[:-1], machines[1:])
    row.set_service([0, 5], DEMAND, 4)
    return row


def test_tokens_move_one_hop_a_tick_to_the_nearest_sink_and_are_served_at_its_rate(row):
    row.emit([2, 4], DEMAND, [10, 1])
    depths = []
    for _ in range(4):
        row.step()
        depths.append(row.depths(DEMAND).tolist())
    assert depths == [[0, 10, 0, 0, 0, 1], [10, 0, 0, 0, 0, 0], [6] + [0] * 5, [2] + [0] * 5]


def test_a_severed_route_strands_the_pile(row):
    row.set_output(2, DEMAND, 3)
    row.sever(1, 2)
    row.sever(3, 4)
    row.step(4)
    assert row.stranded(DEMAND).tolist() == [0, 0, 12, 0, 0, 0]
    row.wire(3, 4)
    row.step()
    assert row.depths(DEMAND).tolist() == [0, 0, 3, 12, 0, 0]
    assert not row.stranded(DEMAND).any()


def test_each_kind_of_token_has_its_own_sinks(row):
    row.set_service(3, THOUGHT, 1)
    row.emit(1, DEMAND)
    row.emit(1, THOUGHT)
    row.step()
    assert (row.depths(DEMAND).argmax(), row.depths(THOUGHT).argmax()) == (0, 2)


def test_exposure_spreads_by_position_and_never_by_wire(row):
    (neighbour,) = row.add_machines(1, x=11, y=1)
    row.set_service(2, EXPOSURE, 100)
    row.emit(1, EXPOSURE, 1000)
    row.step()
    assert row.floor[:, 9:12].tolist() == [[0, 200, 0], [200, 200, 200], [0, 200, 0]]
    row.step(5)
    assert np.flatnonzero(row.depths(EXPOSURE)).tolist() == [1, neighbour]
    assert row.queued(EXPOSURE) == 1000


def test_serving_makes_heat_which_fades():
    grid = WorkGrid(fade=1)
    grid.add_machines(1, heat=3)
    grid.set_service(0, THOUGHT, 2)
    grid.emit(0, THOUGHT, 2)
    grid.step(2)
    assert (grid.made[EXPOSURE], grid.queued(EXPOSURE)) == (6, 4)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda row: row.emit(6, DEMAND), "unknown machine 6"),
        (lambda row: row.emit(0, 3), "unknown token 3"),
        (lambda row: row.emit(0, DEMAND, -1), "a count of tokens"),
        (lambda row: row.emit([0, 1], DEMAND, AMOUNT), "overflow"),
        (lambda row: row.set_service(0, DEMAND, -1), "a rate"),
        (lambda row: row.add_machines(1, x=60), "x must be from 0 to 59"),
    ],
)
def test_bad_input_changes_nothing(row, refused, call, cause):
    refused(row, call, cause)


def test_output_that_would_overflow_is_refused_before_the_tick(row, refused):
    row.emit(2, THOUGHT, AMOUNT)
    row.set_output(2, THOUGHT, 1)
    refused(row, lambda row: row.step(), "overflow")


MACHINES = st.integers(0, 5)
VERBS = st.sampled_from(["emit", "set_service", "set_output", "wire", "sever"])


@given(st.lists(st.tuples(VERBS, MACHINES, MACHINES, st.integers(0, 40)), min_size=15))
def test_tokens_made_are_queued_or_consumed(reopened, steps):
    grid, twin = WorkGrid(3, 2, fade=1), WorkGrid(3, 2, fade=1)
    for each in grid, twin:
        each.add_machines(6, x=np.arange(6) % 3, y=np.arange(6) % 2, heat=range(6))
    outputs, made = np.zeros((6, 3), int), np.zeros(3, int)
    for verb, a, b, count in steps:
        for each in grid, twin:
            getattr(each, verb)(*((a, b) if verb in ("wire", "sever") else (a, b % 3, count)))
            each.step()
        if verb == "set_output":
            outputs[a, b % 3] = count
        made += outputs.sum(axis=0)
        made[b % 3] += count * (verb == "emit")
        grid = reopened(grid)
        assert grid.made[:2].tolist() == made[:2].tolist()
        for token in Token:
            assert grid.made[token] == grid.queued(token) + grid.consumed[token]
            assert grid.depths(token).tolist() == twin.depths(token).tolist()
        assert grid.floor.min() >= 0
