"""What terrain, sight and bounded cells add to the minds' tick. Other worlds compile none of it."""

import numpy as np

from tickwork.core.kernel import prepare
from tickwork.core.notation.symbols import patterns
from tickwork.embodiment.acting.crowds import Crowd, give_way, mark_standing
from tickwork.embodiment.lifecycle import resubscribe
from tickwork.embodiment.sensing.change_routing import route
from tickwork.embodiment.sensing.sight import blocks_for, mark_the_sighted
from tickwork.embodiment.sensing.touch import Touch, feel_obstacles
from tickwork.embodiment.state import Pending, Worker
from tickwork.truth.load.terrain import CELL, Terrain
from tickwork.truth.state import Changes


class MapPhases:
    def __init__(self, terrain: Terrain, worker: Worker) -> None:
        """The worker is the one that does whatever is done on one thread."""
        places = worker.bodies.truth.places
        self._worker, self._paths = worker, terrain.paths
        self._crowd = self._touch = self._blocks = None
        if places.capacity:
            self._crowd = Crowd(worker=worker)
            prepare(give_way)
            if worker.bodies.senses.sees_agents:
                worker.bodies.minds.is_stood_in = np.zeros(places.count, np.bool_)
                prepare(mark_standing)
        if places.capacity or places.has_terrain:
            felt = [term for term in terrain.facts("blocked") if set(term.variables) == {CELL}]
            cell = np.zeros(1, np.int32)
            self._touch = Touch(worker=worker, patterns=patterns(felt, [CELL]), cell=cell)
            prepare(feel_obstacles)
        if worker.bodies.senses.has_sight:
            self._blocks = blocks_for(worker, terrain.reads("opaque").is_volatile)
            prepare(mark_the_sighted)

    def give_way(self) -> None:
        if self._crowd:
            give_way(self._crowd)

    def route(self, changes: Changes) -> None:
        """Subscriptions follow the paths first, since routing adds those of whoever has moved."""
        bodies = self._worker.bodies
        has_new_paths = self._paths and bodies.senses.farthest and self._paths.have_changed()
        if has_new_paths:
            resubscribe(self._worker)
        route(self._worker, changes)
        if has_new_paths:
            bodies.everyone |= Pending.LOOK

    def before_senses(self) -> None:
        bodies = self._worker.bodies
        if self._crowd and bodies.senses.sees_agents:
            mark_standing(self._crowd)
        if self._touch:
            feel_obstacles(self._touch)
        if self._blocks:
            mark_the_sighted(self._blocks)
