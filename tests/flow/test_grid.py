import numpy as np

from tickwork.core.limits import PLACES
from tickwork.flow.grid import Grid, coordinates


def test_coordinates_are_exact_at_the_ends_of_the_last_rows_of_any_grid():
    widths = np.random.default_rng(1).integers(1, PLACES, 300) >> np.arange(300) % 24
    for width in (1, 2, 3, PLACES - 1, PLACES, *widths[widths > 0].tolist()):
        grid, last = Grid(width=width, height=PLACES // width), PLACES // width * width
        for cell in 0, width - 1, width, last - width, last - 1, last:
            assert coordinates(grid, cell) == (cell % width, cell // width)
