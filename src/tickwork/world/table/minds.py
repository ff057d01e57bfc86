"""The columns that say what each mind is doing. They are worded by its `MindView`."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from tickwork.core.containers.texts import EMPTY
from tickwork.core.notation.terms import INDEX, PLACE
from tickwork.core.substrate import Stage
from tickwork.embodiment.doings import Doings, doings_of
from tickwork.embodiment.substrate import MindsSubstrate
from tickwork.explain.mind_view import MindView
from tickwork.minds.traits import ASK, NONE, TELL, WANDER, is_hop
from tickwork.world.table.lexicon import Lexicon, PlaceNames, Positions, numbers_in


class Lexicons:
    """What lasts from one table to the next."""

    def __init__(self, stage: Stage, places: PlaceNames) -> None:
        self.substrate, self.places, words = stage.get(MindsSubstrate), places, places.words
        self.steps, self.goals, self.activities = Lexicon(words), Lexicon(words), Lexicon(words)
        self.closing = words.add([")"])
        self._wording, self._openings = self.substrate.wording, (0, np.zeros(0, bool))

    @property
    def are_stale(self) -> bool:
        """They keep what one `Wording` said, and a rewind brings another."""
        return self._wording is not self.substrate.wording

    @property
    def size(self) -> int:
        return len(self.steps) + len(self.goals)

    def openings(self) -> tuple[int, Any]:
        """The piece that opens a step of the first action, and whether each has one argument."""
        schemas = self.substrate.assembly.library.schemas
        if len(schemas) != len(self._openings[1]):  # Minds may learn new ones.
            texts = [f"({schema.name} " for schema in schemas]
            is_unary = np.array([len(schema.written) == 1 for schema in schemas])
            texts[WANDER], is_unary[[WANDER, TELL, ASK]] = "(wander)", False
            self._openings = self.places.words.add(texts), is_unary
        return self._openings


class MindColumns:
    """For some rows of truth, on one tick. An agent without a mind has nulls."""

    def __init__(self, rows: Any, lexicons: Lexicons) -> None:
        self._substrate, self._lexicons, self._rows = lexicons.substrate, lexicons, rows

    @functools.cached_property
    def _doings(self) -> Doings:
        return doings_of(self._substrate.state, self._rows)

    @functools.cached_property
    def _is_busy(self) -> Any:
        return np.asarray(self._doings.ends) > 0

    def _worded(self, lexicon: Lexicon, keys: Any, what: Callable[[MindView], str | None]) -> Any:
        slots = np.asarray(self._doings.slots)

        def word(chosen: Any) -> list[str | None]:
            return [what(MindView(self._substrate, slot)) for slot in slots[chosen].tolist()]

        pieces = lexicon.pieces(
            keys, _or_null(np.arange(len(slots), dtype=np.int32), slots != NONE), word
        )
        return self._lexicons.places.words.column([pieces], pieces != EMPTY)

    def activity(self) -> pa.Array:
        return self._worded(
            self._lexicons.activities, self._doings.activities, lambda m: m.activity
        )

    def goal(self) -> pa.Array:
        """A mind with a name has `self` for that name in its goals, so it is worded by itself."""
        keys = self._doings.goals
        if named := self._substrate.stage.vocabulary.agents:
            ids = np.asarray(self._substrate.truth.state.population.ids).take(self._rows)
            keys[:, 2] = _or_null(ids, np.isin(ids, [*named]))
        return self._worded(self._lexicons.goals, keys, lambda mind: mind.goal)

    def step(self) -> pa.Array:
        """A crowd's steps mostly wander, or are done at or to one place. Those need no lexicon."""
        lexicons, doings, is_busy = self._lexicons, self._doings, self._is_busy
        actions, targets = np.asarray(doings.actions), np.asarray(doings.targets)
        first_opening, is_unary = lexicons.openings()
        has_place = is_busy & is_unary.take(actions, mode="clip") & (targets & ~INDEX == PLACE)
        is_usual = has_place | is_busy & (actions == WANDER)
        first = (actions + first_opening) * is_usual
        if len(others := np.flatnonzero(is_busy ^ is_usual)):
            intents = np.asarray(self._substrate.state.minds.intents)
            first[others] = lexicons.steps.pieces(
                intents.view(np.int32).reshape(len(intents), -1),
                doings.slots[others],
                lambda slots: list(map(self._substrate.wording.step, intents[slots])),
            )
        place = Positions(lexicons.places, _or_null(targets - PLACE, has_place)).pieces()
        parts = first, *place, np.int32(lexicons.closing) * has_place
        return lexicons.places.words.column(parts, is_busy)

    def first(self) -> pa.Array:
        return numbers_in(self._doings.beginnings, self._is_busy)

    def last(self) -> pa.Array:
        return numbers_in(self._doings.ends, self._is_busy)

    def destinations(self) -> Any:
        """The place to which each is walking, or -1."""
        actions, targets = np.asarray(self._doings.actions), np.asarray(self._doings.targets)
        return _or_null(targets - PLACE, self._is_busy & is_hop(actions))


def _or_null(numbers: Any, is_valid: Any) -> Any:
    """With -1 for those that are not valid."""
    return (numbers + 1) * is_valid - 1
