import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from tickwork.flow.grid import Grid
from tickwork.flow.sight import Eye, can_see, cone_of, is_in_cone, look
from tickwork.flow.wedges import MOST_RADIUS

NUDGE = Fraction(1, 10**6)


def is_clear(opaque_at, out, aside):
    """Whether a straight line from the origin gets to `aside` in the row `out`."""
    step = 1 if out > 0 else -1
    crossed = ((depth, aside * depth / out) for depth in range(step, out, step))
    return abs(aside) <= abs(out) and not any(opaque_at(d, round(at)) for d, at in crossed)


def naive_sees(opaque, x, y, dx, dy):
    height, width = opaque.shape

    def at(across, down):
        return opaque[(y + down) % height, (x + across) % width]

    if at(0, 0) and not at(dx, dy):
        return naive_sees(opaque, x + dx, y + dy, -dx, -dy)
    for out, aside, opaque_at in (dx, dy, at), (dy, dx, lambda down, across: at(across, down)):
        if abs(out) >= abs(aside) and out:
            aims = {Fraction(aside)}
            if at(dx, dy) and not at(0, 0):
                # What shows of a wall is bounded by its own edges or by those of a shadow.
                edges = itertools.product(range(1, abs(out) + 1), range(-abs(out), abs(out)))
                aims |= {
                    Fraction((2 * column + 1) * abs(out), 2 * depth) for depth, column in edges
                }
            nudged = (aim + nudge for aim in aims for nudge in (NUDGE, -NUDGE))
            if any(abs(aim - aside) < 0.5 and is_clear(opaque_at, out, aim) for aim in nudged):
                return True
    return dx == dy == 0


def naive_view(opaque, wraps, x, y, radius):
    height, width = opaque.shape
    across = range(-(width // 2), width // 2 + 1) if wraps else range(-x, width - x)
    down = range(-(height // 2), height // 2 + 1) if wraps else range(-y, height - y)
    near = ((dx, dy) for dx in across for dy in down if math.hypot(dx, dy) <= radius)
    seen = (each for each in near if naive_sees(opaque, x, y, *each))
    return sorted({(y + dy) % height * width + (x + dx) % width for dx, dy in seen})


def view(eye, flags, origin, radius):
    look(eye, flags, origin, radius)
    return eye.seen.values.tolist()


def random_map(seed, most):
    random = np.random.default_rng(seed)
    opaque = random.random(random.integers(1, most, 2)) < random.choice([0.1, 0.25, 0.5])
    grid = Grid(width=opaque.shape[1], height=opaque.shape[0], wraps=seed % 3 == 0)
    return random, opaque, opaque.ravel().astype(np.uint8), grid


@pytest.mark.parametrize("seed", range(30))
def test_a_view_is_what_straight_lines_reach(seed):
    random, opaque, flags, grid = random_map(seed, 14)
    eye = Eye(grid)
    for origin, radius in random.integers(0, (opaque.size, 10), (4, 2)).tolist():
        y, x = divmod(origin, grid.width)
        assert view(eye, flags, origin, radius) == naive_view(opaque, grid.wraps, x, y, radius)


@pytest.mark.parametrize("seed", range(12))
def test_whoever_is_seen_sees_back_even_from_a_doorway(seed):
    _, opaque, flags, grid = random_map(seed, 10)
    eye, sees = Eye(grid), np.zeros((opaque.size, opaque.size), bool)
    for one in range(opaque.size):
        sees[one, view(eye, flags, one, 20)] = True
        assert sees[one].tolist() == [can_see(grid, flags, one, b) for b in range(opaque.size)]
    assert (sees == sees.T).all()


@pytest.mark.parametrize("seed", range(9))
def test_a_shorter_radius_shows_just_the_nearer_part_of_a_view(seed):
    random = np.random.default_rng(seed)
    flags = (random.random(40 * 36) < random.choice([0.02, 0.1])).astype(np.uint8)
    eye = Eye(Grid(width=40, height=36, wraps=seed % 3 == 0))
    for origin in random.integers(0, len(flags), 3).tolist():
        far = np.array(view(eye, flags, origin, 50))
        apart = abs(np.array(np.divmod(far, 40)).T - divmod(origin, 40))
        apart = np.minimum(apart, (36, 40) - apart) if eye.grid.wraps else apart
        for radius in range(MOST_RADIUS + 2):
            near = far[(apart**2).sum(axis=1) <= radius**2]
            assert view(eye, flags, origin, radius) == near.tolist()


def test_a_long_wall_is_seen_without_gaps():
    flags = np.zeros((3, 30), np.uint8)
    flags[0] = 1
    assert view(Eye(Grid(width=30, height=3)), flags.ravel(), 30, 40) == list(range(90))


@pytest.mark.parametrize("degrees", [1, 45, 90, 120, 180, 270, 360])
def test_a_cone_takes_in_its_edges(degrees):
    for (x, y), dx, dy in itertools.product([(1, 0), (-1, 1)], range(-6, 7), range(-6, 7)):
        angle = abs(math.degrees(math.atan2(x * dy - y * dx, x * dx + y * dy))) if dx or dy else 0
        assert is_in_cone(cone_of(degrees), x, y, dx, dy) == (angle <= degrees / 2 + 1e-9)
