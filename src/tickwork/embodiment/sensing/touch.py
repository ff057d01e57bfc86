"""What a walker feels when a step fails: who is in the way, or what the cell is like."""

import numpy as np

from tickwork.core.containers.vector import live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    NO_FACT,
    PLACE,
    SELF,
    Pattern,
    ground,
    substitute,
    with_count,
)
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.embodiment.sensing.change_routing import as_seen, post_to
from tickwork.embodiment.sensing.daemons import whereabouts
from tickwork.embodiment.state import Worker, atom_of
from tickwork.flow.grid import are_adjacent, corners
from tickwork.minds.state import Seen
from tickwork.minds.traits import BODY, NONE
from tickwork.truth.rules.actions import FiringResult
from tickwork.truth.space.movement import length_into
from tickwork.truth.storage.facts import count_of
from tickwork.truth.storage.population import agents_at, sort_occupants


class Touch(Tables):
    worker: Worker
    patterns: Array[Pattern]
    """The facts that `:blocked` reads. Their one variable is the cell."""
    cell: Array[np.int32]


@kernel
def feel_obstacles(touch: Touch) -> None:
    """Call it once the tick's changes have been routed."""
    bodies, truth = touch.worker.bodies, touch.worker.bodies.truth
    for walk in live(touch.worker.queue.walks):
        slot = bodies.slots[walk.row]
        if slot == NONE or bodies.minds.ends[slot] != bodies.minds.tick:
            continue
        origin = bodies.vantages[slot]
        if walk.outcome == FiringResult.FULL:
            sort_occupants(truth)
            for row in agents_at(truth, walk.target):
                _feel(touch, slot, whereabouts(touch.worker, atom_of(bodies, row), walk.target))
        elif walk.outcome == FiringResult.SHUT and are_adjacent(
            truth.places.grid, origin, walk.target
        ):
            one, other = corners(truth.places.grid, origin, walk.target)
            _feel_cell(touch, slot, walk.target)
            if one != other:
                _feel_cell(touch, slot, one)
                _feel_cell(touch, slot, other)


@kernel
def _feel_cell(touch: Touch, slot: int, cell: int) -> None:
    bodies, truth = touch.worker.bodies, touch.worker.bodies.truth
    if length_into(truth.places.terrain, cell, bodies.rows[slot]):
        return
    touch.cell[0], agent = PLACE + cell, atom_of(bodies, bodies.rows[slot])
    for pattern in touch.patterns:
        fact = ground(truth.facts.layouts, pattern, touch.cell)
        if fact != NO_FACT:
            count = count_of(truth, substitute(truth.facts.layouts, fact, SELF, agent))
            _feel(touch, slot, as_seen(bodies, with_count(fact, count)))


@kernel(inline=True)
def _feel(touch: Touch, slot: int, literal: int) -> None:
    """It comes as word from the body, since no view goes with it that could later end."""
    bodies = touch.worker.bodies
    body = bodies.minds.traits.sense_names[BODY]
    post_to(bodies, slot, literal, Seen.TOLD, body, bodies.minds.tick)
