"""The columns that say what each mind is doing. They are worded by its `MindView`."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from tickwork.core.notation.terms import INDEX, PLACE
from tickwork.embodiment.substrate import MindsSubstrate
from tickwork.explain.mind_view import MindView
from tickwork.minds.traits import ASK, NONE, TELL, WANDER, is_hop
from tickwork.world.table.lexicon import Lexicon, PlaceNames, joined, numbers_in


class Lexicons:
    def __init__(self, places: PlaceNames) -> None:
        self.steps, self.goals, self.activities = Lexicon(), Lexicon(), Lexicon()
        self.places = places


class MindColumns:
    """For some rows of truth, on one tick. An agent without a mind has nulls."""

    def __init__(self, substrate: MindsSubstrate, rows: Any, lexicons: Lexicons) -> None:
        self._substrate, self._lexicons = substrate, lexicons
        self._minds = substrate.state.minds
        self._rows = np.asarray(self._minds.rows)
        self._slots = np.asarray(substrate.state.slots).take(rows)

    def _each(self, by_slot: Any) -> Any:
        if not len(by_slot):
            return np.zeros(len(self._slots), by_slot.dtype)
        return np.asarray(by_slot).take(self._slots, mode="clip")

    @functools.cached_property
    def _ends(self) -> Any:
        return self._each(self._minds.ends)

    @functools.cached_property
    def _is_busy(self) -> Any:
        return (self._ends > 0) & (self._slots != NONE)

    def _viewed(self, what: Callable[[MindView], str | None]) -> Callable[[Any], Any]:
        return lambda slots: [what(MindView(self._substrate, slot)) for slot in slots.tolist()]

    def activity(self) -> pa.Array:
        """The key holds all that `MindView.activity` depends on."""
        rows, keys = self._rows, self._rows["activity"].astype(np.int32)
        for flag in (
            rows["goal"] == NONE,
            rows["steps"] > 0,
            rows["is_stalled"],
            rows["is_thinking"],
        ):
            keys += keys + flag
        word = self._viewed(lambda mind: mind.activity)
        return self._lexicons.activities.column(keys[:, None], self._slots, word)

    def goal(self) -> pa.Array:
        """A mind with a name has `self` for that name in its goals, so it is worded by itself."""
        rows, subjects = self._rows, np.asarray(self._minds.subjects)
        keys = np.zeros((len(rows), 3 + subjects.shape[2]), np.int32)
        keys[:, 0], keys[:, 1] = rows["temperament"], rows["goal"]
        if named := self._substrate.stage.vocabulary.agents:
            keys[:, 2] = np.where(np.isin(rows["id"], [*named]), rows["id"], NONE)
        if subjects.size:
            own = np.arange(len(rows)), keys[:, 1]
            is_open = (keys[:, 1] != NONE) & (np.asarray(self._minds.need_states)["woke"][own] > 0)
            keys[:, 3:] = np.where(is_open[:, None], subjects[own], NONE)
        return self._lexicons.goals.column(keys, self._slots, self._viewed(lambda mind: mind.goal))

    def step(self) -> pa.Array:
        intents = np.asarray(self._minds.intents)
        keys = intents.view(np.int32).reshape(len(intents), intents.itemsize // 4)
        busy = np.where(self._is_busy, self._slots, NONE)
        return self._lexicons.steps.column(keys, busy, lambda slots: self._steps(intents[slots]))

    def _steps(self, steps: Any) -> pa.Array:
        """A crowd's steps are mostly done at or to one place, and those are worded in bulk."""
        schemas = self._substrate.assembly.library.schemas
        openings = pa.array([f"({schema.name} " for schema in schemas])
        is_unary = np.array([len(schema.written) == 1 for schema in schemas])
        is_unary[[WANDER, TELL, ASK]] = False
        is_bulk = is_unary[steps["action"]] & (steps["arguments"][:, 0] & ~INDEX == PLACE)
        places = self._lexicons.places.column(steps["arguments"][is_bulk, 0] - PLACE)
        bulk = joined(openings.take(steps["action"][is_bulk]), places, ")")
        wanders = steps["action"] == WANDER
        is_other = ~(is_bulk | wanders)
        others = pa.array(["(wander)", *map(self._substrate.wording.step, steps[is_other])])
        numbers = np.where(
            is_bulk, len(others) + is_bulk.cumsum() - 1, is_other.cumsum() * is_other
        )
        return pa.concat_arrays([others, bulk]).take(numbers)

    def first(self) -> pa.Array:
        return numbers_in(self._each(self._substrate.state.began), self._is_busy)

    def last(self) -> pa.Array:
        return numbers_in(self._ends, self._is_busy)

    @functools.cached_property
    def destinations(self) -> Any:
        """The place to which each is walking, or -1."""
        intents = np.asarray(self._minds.intents)
        places = np.where(is_hop(intents["action"]), intents["arguments"][:, 0] - PLACE, -1)
        return np.where(self._is_busy, self._each(places), -1)
