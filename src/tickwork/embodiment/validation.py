"""Kernels do not check bounds, so every index in a save is checked here before they see it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.vector import Vector
from tickwork.core.notation.soundness import Language, require_literals
from tickwork.core.notation.terms import (
    AGENT,
    DENIED,
    FIRST_AGENT,
    INDEX,
    NO_FACT,
    PLACE,
)
from tickwork.core.state import Snapshot, part, require, require_within, stored
from tickwork.domains.substrates.messages import MessagesSubstrate
from tickwork.embodiment.belief_checks import goals_are_sound, sift_beliefs
from tickwork.embodiment.load.build import Assembly
from tickwork.embodiment.state import Utterance
from tickwork.logic.knowledge import FRESH, ONE, Assertion, Note, topic_and_index
from tickwork.minds.acting.reactions import ANYONE, CHANNEL, EVERYONE, HEARER, LORE, OPEN, SAID
from tickwork.minds.learning.association import Trial
from tickwork.minds.learning.macro_utility import MOST_MACROS, MacroNote
from tickwork.minds.state import ASKING, EFFECT, NO_LINK, SENSE_BITS, Expectation, Mind, Shelved
from tickwork.minds.thinking.deliberation import HERE, LENGTH, MACRO, METHOD, WORDS
from tickwork.minds.thinking.primitives import Call
from tickwork.minds.traits import ASK, NONE, TELL, WANDER
from tickwork.planning.macros.store import Macros
from tickwork.planning.schemas import Step


def validate(snapshot: Mapping[str, Any], assembly: Assembly, blank: Snapshot) -> None:
    """Truth has been restored already. `blank` gives the shapes that the model implies."""
    Macros.validate(part("macros", snapshot), assembly.library)
    inspection = _Checks(snapshot, assembly)
    inspection.shapes(blank)
    inspection.bodies()
    inspection.minds()
    inspection.plans()
    inspection.beliefs("minds.beliefs")
    inspection.beliefs("minds.forks")
    inspection.expectations()
    inspection.views()
    inspection.speech()
    inspection.learning()


class _Checks:
    def __init__(self, snapshot: Mapping[str, Any], assembly: Assembly) -> None:
        self._snapshot, self._assembly, self._traits = snapshot, assembly, assembly.traits
        self._minds = stored(snapshot, "minds.rows", Mind, 1)
        self._language = Language(assembly.stage.vocabulary)
        self._places = self._traits.nowhere
        self._macros = snapshot["macros.rows"]["key"]

    def _column(self, name: str, dtype: Any = np.int32) -> Any:
        values = stored(self._snapshot, name, dtype, 1)
        require(len(values) == len(self._minds), name)
        return values

    def _lists(self, name: str, cell: Any) -> tuple[Any, Any]:
        lengths = self._column(f"{name}.lengths")
        cells = stored(self._snapshot, f"{name}.cells", cell, 1)
        require((lengths >= 0).all() and lengths.sum() == len(cells), name)
        return lengths, cells

    def shapes(self, blank: Snapshot) -> None:
        learning = self._assembly.learning
        expected = blank | {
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

    def minds(self) -> None:
        minds, traits = self._minds, self._traits
        require_within(minds["temperament"], 0, max(len(traits.temperaments), 1), "temperaments")
        require_within(minds["here"], 0, max(self._places, 1), "positions")
        minds = minds.compress(minds["id"] != NONE)
        temperaments = np.asarray(traits.temperaments).take(minds["temperament"])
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
        urges, subjects = (self._snapshot[f"minds.{name}"] for name in ("urges", "subjects"))
        self._atoms(subjects)
        require(goals_are_sound(self._language, traits, self._minds, urges, subjects), "goals")
        _, shelved = self._lists("minds.shelf", Shelved)
        self._literals(shelved["literal"])
        require((shelved["key"] >= 0) & (shelved["until"] >= 0), "shelved goals")

    def plans(self) -> None:
        minds, (lengths, steps) = self._minds, self._lists("minds.plans", Step)
        is_thinking = minds["is_thinking"]
        require(minds["steps"] == np.where(is_thinking, 0, lengths), "plans")
        require((minds["cursor"] >= 0) & (minds["cursor"] <= minds["steps"]), "plans")
        is_spent = (minds["steps"] > 0) & (minds["cursor"] == minds["steps"])
        require(~is_spent | (self._column("minds.ends") > self._assembly.stage.tick), "plans")
        is_heading = np.repeat(is_thinking, lengths) & (steps["action"] == NONE)
        self._steps(steps.compress(~is_heading))
        self._steps(self._column("minds.intents", Step))
        at, headings = np.flatnonzero(is_heading), steps["arguments"][is_heading]
        ends = np.minimum(np.repeat(np.cumsum(lengths), lengths)[at], np.append(at[1:], len(steps)))
        require(at + 1 + headings[:, LENGTH] == ends, "drafts")
        require_within(headings[:, METHOD], 0, Call.BELIEVES, "drafts")
        require(np.isin(_wide(headings, MACRO), np.append(self._macros, NONE)), "macros")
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
        literals = _wide(said, SAID)
        self._literals(literals[(literals != LORE) | (steps["action"][is_speech] == ASK)])
        self._channels(said[:, CHANNEL])
        require_within(said[:, OPEN], 0, 1 << limits.ARITY, "steps")
        self._atoms(said[~np.isin(said[:, HEARER], (ANYONE, EVERYONE)), HEARER])
        self._atoms(steps.compress(~is_speech)["arguments"])
        moves = steps["arguments"][:, 0][steps["action"] <= WANDER]
        require_within(moves & INDEX, 0, max(self._places, 1), "steps")

    def beliefs(self, name: str) -> None:
        lengths, cells = self._lists(name, Assertion)
        found = Vector[np.int64]()
        require(sift_beliefs(self._language, lengths, cells, found), "beliefs")
        at = np.asarray(found.values)
        notes, owners = cells.take(at), np.searchsorted(np.cumsum(lengths), at, "right")
        topics, indices = topic_and_index(notes["literal"])
        require_within(topics, Note.RULE, Note.TRUST + 1, "notes")
        require_within(indices[topics == Note.RULE], 0, len(self._assembly.rule_names), "rules")
        require_within(
            indices[topics == Note.SCHEMA],
            self._traits.written,
            len(self._traits.signals),
            "schemas",
        )
        require(np.isin(indices[topics == Note.MACRO], self._macros), "macros")
        macros = notes.compress(topics == Note.MACRO).view(MacroNote.dtype)
        keepers = owners[topics == Note.MACRO]
        require(np.bincount(keepers) <= MOST_MACROS, "macros")
        require((macros["need"] >= 0) & (macros["need"] < self._needs()[keepers]), "macros")
        require_within(macros["length"], 0, 128, "macros")
        require_within(notes["confidence"][topics != Note.MACRO], 0, ONE + 1, "confidences")

    def expectations(self) -> None:
        lengths, rows = self._lists("minds.expectations", Expectation)
        self._literals(rows["predicted"])
        for field in ("belief", "link"):
            self._literals(rows[field][rows[field] != NO_FACT])
        require((rows["link"] != NO_FACT) | (rows["rule"] != NONE), "lineages")
        require_within(rows["rule"], NO_LINK, len(self._assembly.rule_names), "lineages")
        require_within(rows["step"], EFFECT, 2**31, "expectations")
        needs = np.repeat(self._needs(), lengths)
        require((rows["need"] >= NONE) & (rows["need"] < needs), "expectations")
        self._sources(rows["source"])

    def views(self) -> None:
        for name, places in {"minds.views": self._places + 1, "feeds": self._places}.items():
            _, views = self._lists(name, np.int32)
            require_within(views >> SENSE_BITS, 0, places, "views")
            require_within(views % (1 << SENSE_BITS), 1, len(self._traits.sense_names), "views")

    def speech(self) -> None:
        """Replies that wait for the next tick, and messages on their way."""
        replies = stored(self._snapshot, "replies.cells", Utterance, 1)
        self._literals(replies["literal"])
        require_within(replies["observed"], 0, FRESH, "replies")
        people = np.concatenate([replies["speaker"], replies["hearer"]])
        require_within(people, FIRST_AGENT, AGENT + INDEX + 1, "replies")
        if messages := self._assembly.stage.find(MessagesSubstrate):
            waiting = messages.state.in_transit()
            said, observed = waiting["content"], waiting["observed"].astype(np.int64)
            is_question = observed < 0
            require_within(observed, -(2**31), FRESH, "messages")
            self._literals(said[is_question])
            self._channels((~observed[is_question] >> limits.ARITY) - 1)
            self._lore(said[~is_question & (said < 0)])

    def _lore(self, keys: Any) -> None:
        """Only what can be learned can be passed on."""
        traits, (topics, indices) = self._traits, topic_and_index(keys)
        is_rule = (topics == Note.RULE) & (indices >= traits.written_rules)
        is_schema = (topics == Note.SCHEMA) & (indices >= traits.written)
        known = np.where(is_rule, len(self._assembly.rule_names), len(traits.signals))
        require((is_rule | is_schema) & (indices < known) & (keys & DENIED == 0), "lore")

    def learning(self) -> None:
        if learning := self._assembly.learning:
            trials = stored(self._snapshot, "learning.trials", Trial, 2)
            require_within(trials["cue"], 0, max(learning.exposure.shape[1], 1), "trials")
            require((trials["agent"] == 0) | (learning.exposure.shape[1] > 0), "trials")

    def _needs(self) -> Any:
        """How many each mind has."""
        return np.asarray(self._traits.temperaments["needs"]).take(self._minds["temperament"])

    def _sources(self, atoms: Any) -> None:
        is_word = (atoms >= 0) & (atoms < len(self._assembly.stage.vocabulary.words))
        require(is_word | ((atoms >= AGENT) & (atoms <= AGENT + INDEX)), "sources")

    def _atoms(self, atoms: Any) -> None:
        words, atoms = len(self._assembly.stage.vocabulary.words), np.ascontiguousarray(atoms)
        is_place = (atoms >= PLACE) & (atoms < PLACE + self._places)
        require(((atoms >= NONE) & (atoms < words)) | is_place | (atoms >= AGENT), "names")

    def _literals(self, literals: Any) -> None:
        require_literals(self._assembly.stage.vocabulary, literals)

    def _channels(self, atoms: Any) -> None:
        channels = self._assembly.stage.vocabulary.sorts.get("channel", {})
        require(np.isin(atoms, [NONE, *channels.values()]), "channels")


def _wide(arguments: Any, position: int) -> Any:
    high, low = arguments[:, position], arguments[:, position + 1]
    return high.astype(np.int64) << 32 | low.astype(np.uint32)
