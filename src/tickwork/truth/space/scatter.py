"""Moves to a random place that has room, and is not blocked.

Where cells are bounded, each mover frees a place for those who go after it, so the order decides
who ends up where. All the movers of a round therefore go in one order, which is drawn by lot.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.containers.vector import Vector, append, live
from tickwork.core.kernel import kernel
from tickwork.core.random import below, blend, stream
from tickwork.core.rows import Array
from tickwork.truth.space.movement import has_room, length_into
from tickwork.truth.state import UNPLACED, Truth
from tickwork.truth.storage.population import relocate

GUESSES = 24
"""Places that a random mover tries before all the vacancies are listed."""


class Movers(NamedTuple):
    rows: Any
    purpose: int
    """Of their draws."""


def scatter(truth: Truth, groups: Sequence[Movers]) -> None:
    """Move each agent in turn to a random place that has room. With none, it stays."""
    rows = np.concatenate([group.rows for group in groups], dtype=np.int32)
    draws, start = np.empty(len(rows), np.int64), 0
    for group in groups:
        end = start + len(group.rows)
        _draw(truth, rows[start:end], draws[start:end], group.purpose)
        start = end
    if truth.places.capacity:
        order = draws.argsort()
        rows, draws = rows[order], draws[order]
    _move_in_turn(truth, rows, draws)


@kernel
def _draw(truth: Truth, rows: Array[np.int32], draws: Array[np.int64], purpose: int) -> None:
    """`blend` is one to one, so two agents never draw the same for one purpose."""
    shared = stream(truth.seed, purpose, truth.tick)
    for at in range(len(rows)):
        draws[at] = blend(shared, truth.population.ids[rows[at]])


@kernel
def _move_in_turn(truth: Truth, rows: Array[np.int32], draws: Array[np.int64]) -> None:
    """A draw has set its agent's turn, so it is hashed again before it chooses a place."""
    vacancies, crowded = truth.scratch, False
    for at in range(len(rows)):
        place = UNPLACED if crowded else _guess(truth, rows[at], draws[at])
        if place == UNPLACED and not crowded:
            crowded = True
            _list_vacancies(truth, vacancies)
        if not crowded:
            relocate(truth, rows[at], place)
            continue
        chosen = _choose_vacancy(truth, live(vacancies), rows[at], draws[at])
        if chosen != UNPLACED:
            _fill_vacancy(truth, vacancies, rows[at], chosen)


@kernel
def _guess(truth: Truth, row: int, draw: int) -> int:
    places = truth.places
    for guess in range(GUESSES):
        place = below(blend(draw, guess), places.count)
        if has_room(places, place) and length_into(places.terrain, place, row):
            return place
    return UNPLACED


@kernel
def _list_vacancies(truth: Truth, vacancies: Vector[np.int64]) -> None:
    vacancies.count = 0
    for place in range(truth.places.count):
        if has_room(truth.places, place):
            append(vacancies, place)


@kernel
def _choose_vacancy(truth: Truth, vacancies: Array[np.int64], row: int, draw: int) -> int:
    """One that is not blocked: by as many lots as there are vacancies, and then by trying each."""
    count = len(vacancies)
    for turn in range(2 * count):
        chosen = below(blend(draw, GUESSES + turn), count) if turn < count else turn - count
        if length_into(truth.places.terrain, vacancies[chosen], row):
            return chosen
    # One that has just been born must be somewhere.
    return 0 if count and truth.population.places[row] == UNPLACED else UNPLACED


@kernel
def _fill_vacancy(truth: Truth, vacancies: Vector[np.int64], row: int, chosen: int) -> None:
    room, origin, place = truth.places.room, truth.population.places[row], vacancies.cells[chosen]
    relocate(truth, row, place)
    if not truth.places.capacity:
        return
    if room[place] == 0:
        vacancies.count -= 1
        vacancies.cells[chosen] = vacancies.cells[vacancies.count]
    if origin != UNPLACED and origin != place and room[origin] == 1:
        append(vacancies, origin)


SCATTER = (_draw, _move_in_turn)
"""The kernels that `scatter` needs."""
