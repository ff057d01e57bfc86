"""Kernels do not check bounds, so every index in a save is checked here before they see it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwork.agents.assembly import Assembly
from tickwork.agents.border import Border, Utterance
from tickwork.core import limits
from tickwork.core.state import part, require, require_within, stored
from tickwork.core.terms import AGENT, INDEX, NO_FACT, PLACE, PREDICATE_SHIFT
from tickwork.logic.knowledge import FRESH, NOTE_BITS, ONE, Assertion, Note
from tickwork.minds.deliberation import HERE, LENGTH, METHOD, WORDS
from tickwork.minds.habits import MOST_MACROS
from tickwork.minds.learning import Trial
from tickwork.minds.primitives import Call
from tickwork.minds.scripts import LORE, SAID
from tickwork.minds.state import ASKING, EFFECT, NO_LINK, SENSE_BITS, Expectation, Mind
from tickwork.minds.traits import ASK, NONE, TELL, WANDER
from tickwork.planning.macro_store import Macros
from tickwork.planning.schemas import Step


def validate(snapshot: Mapping[str, Any], assembly: Assembly, blank: Border) -> None:
    """Truth has been restored already. `blank` gives the shapes that the model implies."""
    Macros.validate(part("macros", snapshot), assembly.library)
    inspection = _Inspection(snapshot, assembly)
    inspection.shapes(blank)
    inspection.bodies()
    inspection.minds()
    inspection.plans()
    inspection.beliefs("minds.beliefs")
    inspection.beliefs("minds.forks")
    inspection.expectations()
    inspection.views()
    inspection.learning()


class _Inspection:
    def __init__(self, snapshot: Mapping[str, Any], assembly: Assembly) -> None:
        self._snapshot, self._assembly, self._traits = snapshot, assembly, assembly.traits
        self._minds = stored(snapshot, "minds.rows", Mind, 1)
        self._places = self._traits.nowhere
        self._macros = snapshot["macros.rows"]["key"]

    def _column(self, name: str, dtype: Any = np.int32) -> Any:
        values = stored(self._snapshot, name, dtype, 1)
        require(len(values) == len(self._minds), name)
        return values

    def _lists(self, name: str, cell: Any) -> tuple[Any, Any]:
        lengths, cells = (
            self._column(f"{name}.lengths"),
            stored(self._snapshot, f"{name}.cells", cell, 1),
        )
        require((lengths >= 0).all() and lengths.sum() == len(cells), name)
        return lengths, cells

    def shapes(self, blank: Border) -> None:
        learning = self._assembly.learning
        expected = blank.snapshot() | {
            f"learning.{name}": values
            for name, values in (learning.snapshot() if learning else {}).items()
        }
        for name, like in expected.items():
            values = stored(self._snapshot, name, like.dtype, like.ndim)
            rows = len(like) if name in ("acts", "minds.tallies") else len(self._minds)
            require(name.endswith(".cells") or values.shape == (rows, *like.shape[1:]), name)

    def bodies(self) -> None:
        ids, rows = np.asarray(self._assembly.truth.state.population.ids), self._column("rows")
        require_within(rows, NONE, len(ids), "bodies")
        is_free, free = rows == NONE, self._snapshot["free.cells"]
        require(np.array_equal(np.sort(free), np.flatnonzero(is_free)), "free slots")
        require(
            self._minds["id"] == np.where(is_free, NONE, ids[rows] if len(ids) else NONE), "ids"
        )
        require(
            (self._minds["id"][~is_free] >= 0).all()
            and np.bincount(rows[~is_free]).max(initial=0) <= 1,
            "ids",
        )
        require(
            ~is_free
            | ((self._column("minds.ends") == 0) & (self._column("ripens") > limits.TICKS)),
            "free slots",
        )
        require_within(self._column("vantages"), 0, max(self._places, 1), "vantages")
        require_within(self._column("minds.ends"), 0, 2**31, "intents")
        replies = stored(self._snapshot, "replies.cells", Utterance, 1)
        self._literals(replies["literal"])
        require_within(replies["observed"], 0, FRESH, "replies")
        self._atoms(np.concatenate([replies["speaker"], replies["hearer"]]))

    def minds(self) -> None:
        minds, traits = self._minds, self._traits
        require_within(minds["temperament"], 0, max(len(traits.temperaments), 1), "temperaments")
        require_within(minds["here"], 0, max(self._places, 1), "positions")
        minds = minds[minds["id"] != NONE]
        temperaments = np.asarray(traits.temperaments)[minds["temperament"]]
        require((minds["goal"] >= NONE) & (minds["goal"] < temperaments["needs"]), "goals")
        require(
            (minds["idled"] >= 0) & (minds["idled"] < np.maximum(temperaments["idle_steps"], 1)),
            "idle steps",
        )
        require_within(minds["activity"], ASKING, len(traits.reactions), "activities")
        require_within(minds["effort"], 0, limits.THOUGHT_FUEL + 1, "efforts")
        require_within(minds["leak"], NONE, len(self._assembly.stage.vocabulary.words), "leaks")
        require(np.isin(minds["macro"][minds["macro"] != NONE], self._macros), "macros")
        is_pursuing = minds["is_thinking"] | ((minds["steps"] > 0) & (minds["activity"] == NONE))
        require(~is_pursuing | (minds["goal"] != NONE), "goals")
        self._atoms(self._snapshot["minds.subjects"])

    def plans(self) -> None:
        minds, (lengths, steps) = self._minds, self._lists("minds.plans", Step)
        is_thinking = minds["is_thinking"]
        require(minds["steps"] == np.where(is_thinking, 0, lengths), "plans")
        require((minds["cursor"] >= 0) & (minds["cursor"] <= minds["steps"]), "plans")
        is_spent = (minds["steps"] > 0) & (minds["cursor"] == minds["steps"])
        require(~is_spent | (self._column("minds.ends") > self._assembly.stage.tick), "plans")
        is_heading = np.repeat(is_thinking, lengths) & (steps["action"] == NONE)
        self._steps(np.concatenate([steps[~is_heading], self._column("minds.intents", Step)]))
        at, headings = np.flatnonzero(is_heading), steps["arguments"][is_heading]
        ends = np.minimum(np.repeat(np.cumsum(lengths), lengths)[at], np.append(at[1:], len(steps)))
        require(at + 1 + headings[:, LENGTH] == ends, "drafts")
        require_within(headings[:, METHOD], 0, Call.BELIEVES, "drafts")
        words, thoughts = self._lists("minds.thoughts", np.int64)
        require(np.where(is_thinking, words > WORDS, words == 0), "thoughts")
        starts = (np.cumsum(words) - words)[is_thinking]
        require_within(thoughts[starts + HERE], 0, self._places, "thoughts")
        require_within(thoughts[starts[:, None] + range(WORDS)], -(2**31), 2**31, "thoughts")

    def _steps(self, steps: Any) -> None:
        schemas = self._assembly.library.schemas
        require_within(steps["action"], 0, len(schemas), "steps")
        is_speech = (steps["action"] == TELL) | (steps["action"] == ASK)
        said = steps["arguments"][is_speech].astype(np.int64)
        literals = said[:, SAID] << 32 | said[:, SAID + 1] & 0xFFFFFFFF
        self._literals(literals[(literals != LORE) | (steps["action"][is_speech] == ASK)])
        self._atoms(steps["arguments"][~is_speech])
        moves = steps["arguments"][steps["action"] <= WANDER, 0]
        require_within(moves & INDEX, 0, max(self._places, 1), "steps")

    def beliefs(self, name: str) -> None:
        lengths, cells = self._lists(name, Assertion)
        keys = cells["literal"]
        is_first = np.zeros(len(keys) + 1, bool)
        is_first[np.cumsum(lengths)] = True
        require((keys[1:] > keys[:-1]) | is_first[1:-1], "beliefs")
        is_note = keys < 0
        self._literals(keys[~is_note])
        notes, owners = (
            cells[is_note],
            np.searchsorted(np.cumsum(lengths), np.flatnonzero(is_note), "right"),
        )
        topics, indices = (
            -(notes["literal"] >> (NOTE_BITS + 1)),
            (notes["literal"] >> 1) & ((1 << NOTE_BITS) - 1),
        )
        require_within(topics, Note.RULE, Note.TRUST + 1, "notes")
        require_within(indices[topics == Note.RULE], 0, len(self._assembly.rule_names), "rules")
        require_within(
            indices[topics == Note.SCHEMA],
            self._traits.written,
            len(self._traits.signals),
            "schemas",
        )
        require(np.isin(indices[topics == Note.MACRO], self._macros), "macros")
        require(np.bincount(owners[topics == Note.MACRO]) <= MOST_MACROS, "macros")
        require_within(notes["confidence"][topics != Note.MACRO], 0, ONE + 1, "confidences")
        require(is_note | (cells["tick"] <= FRESH + 1 + self._places), "beliefs")
        self._sources(cells["source"][~is_note])

    def expectations(self) -> None:
        lengths, rows = self._lists("minds.expectations", Expectation)
        self._literals(rows["predicted"])
        for field in ("belief", "link"):
            self._literals(rows[field][rows[field] != NO_FACT])
        require((rows["link"] != NO_FACT) | (rows["rule"] != NONE), "lineages")
        require_within(rows["rule"], NO_LINK, len(self._assembly.rule_names), "lineages")
        require_within(rows["step"], EFFECT, 2**31, "expectations")
        needs = np.asarray(self._traits.temperaments["needs"])[
            np.repeat(self._minds["temperament"], lengths)
        ]
        require((rows["need"] >= NONE) & (rows["need"] < needs), "expectations")
        self._sources(rows["source"])

    def views(self) -> None:
        for name, places in {"minds.views": self._places + 1, "feeds": self._places}.items():
            _, views = self._lists(name, np.int32)
            require_within(views >> SENSE_BITS, 0, places, "views")
            require_within(views % (1 << SENSE_BITS), 1, len(self._traits.sense_names), "views")

    def learning(self) -> None:
        if learning := self._assembly.learning:
            trials = stored(self._snapshot, "learning.trials", Trial, 2)
            require_within(trials["cue"], 0, max(learning.exposure.shape[1], 1), "trials")
            require((trials["agent"] == 0) | (learning.exposure.shape[1] > 0), "trials")

    def _sources(self, atoms: Any) -> None:
        is_word = (atoms >= 0) & (atoms < len(self._assembly.stage.vocabulary.words))
        require(is_word | ((atoms >= AGENT) & (atoms <= AGENT + INDEX)), "sources")

    def _atoms(self, atoms: Any) -> None:
        words = len(self._assembly.stage.vocabulary.words)
        is_place = (atoms >= PLACE) & (atoms < PLACE + self._places)
        require(((atoms >= NONE) & (atoms < words)) | is_place | (atoms >= AGENT), "names")

    def _literals(self, literals: Any) -> None:
        vocabulary = self._assembly.stage.vocabulary
        predicates = literals >> PREDICATE_SHIFT
        require_within(predicates, 0, len(vocabulary.predicates), "facts")
        for predicate in np.flatnonzero(np.bincount(predicates)):
            tags, masks, shifts, arity, *_ = np.asarray(vocabulary.layouts)[predicate].item()
            chosen = literals[predicates == predicate]
            for tag, mask, shift in zip(tags[:arity], masks, shifts, strict=False):
                if tag < AGENT:
                    most = self._places if tag == PLACE else len(vocabulary.words)
                    require_within((chosen >> shift) & mask, 0, most, "facts")
