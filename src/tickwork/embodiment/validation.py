"""Kernels do not check bounds, so every index in a save is checked here before they see it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.vector import Vector
from tickwork.core.marks import Refers
from tickwork.core.migration.checks import Check, FieldChecks
from tickwork.core.migration.fields import SavedField
from tickwork.core.notation.soundness import Language, require_literals
from tickwork.core.notation.terms import (
    AGENT,
    COUNTED,
    DENIED,
    FIRST_AGENT,
    INDEX,
    NO_FACT,
    PLACE,
    PREDICATE_SHIFT,
)
from tickwork.core.state import part, require, require_within, stored
from tickwork.domains.substrates.messages import MessagesSubstrate
from tickwork.embodiment.belief_checks import goals_are_sound, records_are_sound, sift_beliefs
from tickwork.embodiment.load.build import Assembly
from tickwork.embodiment.state import Utterance
from tickwork.logic.knowledge import FRESH, ONE, Note, topic_and_index
from tickwork.minds.acting.reactions import (
    ANYONE,
    CHANNEL,
    EVERYONE,
    HEARER,
    LORE,
    OPEN,
    SAID,
    wide,
)
from tickwork.minds.learning.macro_utility import MOST_MACROS, MacroNote
from tickwork.minds.state import EFFECT, SENSE_BITS, Mind
from tickwork.minds.thinking.deliberation import HERE, WORDS
from tickwork.minds.thinking.drafts import LENGTH, MACRO, METHOD
from tickwork.minds.thinking.primitives import Call
from tickwork.minds.traits import ASK, NONE, TELL, UNIT, is_hop
from tickwork.minds.values.state import IN_VIEW, STATED
from tickwork.planning.macros.store import Macros


def checks_of(
    snapshot: Mapping[str, Any], assembly: Assembly, fields: list[SavedField]
) -> Sequence[Callable[[], None]]:
    """Check the shapes, and return the other checks, which may run at once.

    Truth has been restored already. `fields` are those of the state as the model builds it.
    """
    Macros.validate(part("macros", snapshot), assembly.library)
    checks = _Checks(snapshot, assembly)
    marks = checks.marks()
    marks.check_shapes(fields, snapshot)
    of_beliefs = [each for each in fields if each.name in ("minds.beliefs", "minds.records")]
    others = [each for each in fields if each.name not in ("minds.beliefs", "minds.records")]

    def check_minds() -> None:
        marks.check_references(others, snapshot)
        checks.beliefs(others)
        checks.bodies()
        checks.minds()
        checks.plans()
        checks.expectations()
        checks.values()
        checks.speech()
        checks.learning()

    def check_beliefs() -> None:
        marks.check_references(of_beliefs, snapshot)
        checks.beliefs(of_beliefs)
        checks.records()

    return check_minds, check_beliefs


def _only(rows: Any, is_kept: Any) -> Any:
    """Mostly all are kept, and a copy of them would cost more than their check."""
    return rows if is_kept.all() else rows.compress(is_kept)


class _Checks:
    """What each field may hold follows from its marks. The rest relates one field to another."""

    def __init__(self, snapshot: Mapping[str, Any], assembly: Assembly) -> None:
        self._snapshot, self._assembly, self._traits = snapshot, assembly, assembly.traits
        self._minds = stored(snapshot, "minds.rows", Mind, 1)
        self._language = Language(assembly.stage.vocabulary)
        self._places = self._traits.nowhere
        self._macros = snapshot["macros.rows"]["key"]
        temperaments = self._minds["temperament"]
        require_within(temperaments, 0, len(self._traits.temperaments), "temperaments")
        self._needs = np.asarray(self._traits.temperaments["needs"]).take(temperaments)
        """How many each mind has."""

    def _lists(self, name: str) -> tuple[Any, Any]:
        return self._snapshot[f"{name}.lengths"], self._snapshot[f"{name}.cells"]

    def marks(self) -> FieldChecks:
        stage, rows = self._assembly.stage, len(self._assembly.truth.state.population.ids)
        sizes = {"slot": len(self._minds), "row": rows, "need": self._traits.needs.shape[1]}
        checks: dict[str, Check] = {
            "assertion": lambda *_: None,
            "cue": lambda cues, _: require_within(
                cues, 0, max(stage.legend.size("cue"), 1), "cues"
            ),
            "macro": self._macro,
            "need": self._need,
            "step": lambda steps, _: self._steps(_only(steps, steps["action"] != NONE)),
            "view": self._views,
        }
        return stage.bounds(sizes, checks)

    def beliefs(self, fields: list[SavedField]) -> None:
        for field in fields:
            if field.marks.refers == Refers("assertion"):
                self._beliefs(*self._lists(field.name))

    def _need(self, needs: Any, owners: Callable[[], Any]) -> None:
        slots = owners()
        is_its_own = (needs >= NONE) & (needs < self._needs.take(slots))
        require(is_its_own | ((needs == 0) & (self._minds["id"].take(slots) == NONE)), "needs")

    def _macro(self, keys: Any, owners: Callable[[], Any]) -> None:
        is_in_use = (keys != NONE) & (self._minds["id"].take(owners()) != NONE)
        require(np.isin(keys[is_in_use], self._macros), "macros")

    def _views(self, views: Any, _: object) -> None:
        require_within(views >> SENSE_BITS, 0, self._places + 1, "views")
        require_within(views % (1 << SENSE_BITS), 1, len(self._traits.sense_names), "views")

    def bodies(self) -> None:
        ids, rows = np.asarray(self._assembly.truth.state.population.ids), self._snapshot["rows"]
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
            | ((self._snapshot["minds.ends"] == 0) & (self._snapshot["ripens"] > limits.TICKS)),
            "free slots",
        )
        require_within(self._snapshot["feeds.cells"] >> SENSE_BITS, 0, self._places, "feeds")
        require_within(self._snapshot["minds.ends"], 0, 2**31, "intents")
        intents = self._snapshot["minds.intents"]
        is_walking = (self._snapshot["minds.ends"] > 0) & is_hop(intents["action"])
        require_within(intents["arguments"][is_walking, 0], PLACE, PLACE + self._places, "intents")

    def minds(self) -> None:
        minds, traits = self._minds, self._traits
        minds = _only(minds, minds["id"] != NONE)
        idle_steps = np.maximum(traits.temperaments["idle_steps"], 1).take(minds["temperament"])
        require(
            (minds["idled"] >= 0) & (minds["idled"] < idle_steps),
            "idle steps",
        )
        require(minds["activity"] < len(traits.reactions), "activities")
        require_within(minds["effort"], 0, limits.THOUGHT_FUEL + 1, "efforts")
        require_within(minds["leak"], NONE, len(self._assembly.stage.vocabulary.words), "leaks")
        require((minds["walk_end"] >= 0) & (minds["walk_end"] <= minds["steps"]), "walks")
        is_pursuing = minds["is_thinking"] | ((minds["steps"] > 0) & (minds["activity"] == NONE))
        require(~is_pursuing | (minds["goal"] != NONE), "goals")
        need_states, subjects = (
            self._snapshot[f"minds.{name}"] for name in ("need_states", "subjects")
        )
        require(
            goals_are_sound(self._language, traits, self._minds, need_states, subjects), "goals"
        )
        _, shelved = self._lists("minds.shelf")
        require((shelved["key"] >= 0) & (shelved["until"] >= 0), "shelved goals")

    def records(self) -> None:
        beliefs, records = self._lists("minds.beliefs"), self._lists("minds.records")
        require(records_are_sound(self._assembly.aspects, *beliefs, *records), "beliefs")

    def plans(self) -> None:
        minds, (lengths, steps) = self._minds, self._lists("minds.plans")
        is_thinking = minds["is_thinking"]
        require(minds["steps"] == np.where(is_thinking, 0, lengths), "plans")
        require((minds["cursor"] >= 0) & (minds["cursor"] <= minds["steps"]), "plans")
        is_spent = (minds["steps"] > 0) & (minds["cursor"] == minds["steps"])
        require(~is_spent | (self._snapshot["minds.ends"] > self._assembly.stage.tick), "plans")
        is_heading = np.repeat(is_thinking, lengths) & (steps["action"] == NONE)
        require(is_heading | (steps["action"] != NONE), "plans")
        require(self._snapshot["minds.intents"]["action"] != NONE, "intents")
        at, headings = np.flatnonzero(is_heading), steps["arguments"][is_heading]
        plan_ends = np.cumsum(lengths)
        ends = np.minimum(
            plan_ends[np.searchsorted(plan_ends, at, "right")], np.append(at[1:], len(steps))
        )
        require(at + 1 + headings[:, LENGTH] == ends, "drafts")
        require_within(headings[:, METHOD], 0, Call.BELIEVES, "drafts")
        require(np.isin(wide(headings, MACRO), np.append(self._macros, NONE)), "macros")
        words, thoughts = self._lists("minds.thoughts")
        require(np.where(is_thinking, words > WORDS, words == 0), "thoughts")
        starts = (np.cumsum(words) - words)[is_thinking]
        require_within(thoughts[starts + HERE], 0, self._places, "thoughts")
        require_within(thoughts[starts[:, None] + range(WORDS)], -(2**31), 2**31, "thoughts")

    def _steps(self, steps: Any) -> None:
        schemas = self._assembly.library.schemas
        require_within(steps["action"], 0, len(schemas), "steps")
        is_speech = (steps["action"] == TELL) | (steps["action"] == ASK)
        said = steps["arguments"][is_speech].astype(np.int64)
        literals = wide(said, SAID)
        self._literals(literals[(literals != LORE) | (steps["action"][is_speech] == ASK)])
        self._channels(said[:, CHANNEL])
        statements = len(self._assembly.repertoire.formulas.statements)
        require_within(said[:, STATED], 0, statements + 1, "steps")
        require_within(said[:, OPEN], 0, 1 << limits.ARITY, "steps")
        self._atoms(said[~np.isin(said[:, HEARER], (ANYONE, EVERYONE)), HEARER])
        self._atoms(_only(steps, ~is_speech)["arguments"])
        moves = steps["arguments"][:, 0][is_hop(steps["action"])]
        require_within(moves & INDEX, 0, max(self._places, 1), "steps")

    def _beliefs(self, lengths: Any, cells: Any) -> None:
        found, counts = Vector[np.int64](), np.zeros(len(lengths), np.int32)
        require(sift_beliefs(self._language, lengths, cells, found, counts), "beliefs")
        at = np.asarray(found.values)
        notes, owners = cells.take(at), np.arange(len(lengths)).repeat(counts)
        topics, indices = topic_and_index(notes["literal"])
        require_within(topics, Note.RULE, max(Note) + 1, "notes")
        require_within(indices[topics == Note.LET_DOWN], 0, self._places, "let-downs")
        require_within(indices[topics == Note.RULE], 0, len(self._assembly.rule_names), "rules")
        require_within(
            indices[topics == Note.SCHEMA],
            self._traits.written,
            len(self._traits.signals),
            "schemas",
        )
        require(np.isin(indices[topics == Note.MACRO], self._macros), "macros")
        macros = _only(notes, topics == Note.MACRO).view(MacroNote.dtype)
        keepers = owners[topics == Note.MACRO]
        require(np.bincount(keepers) <= MOST_MACROS, "macros")
        require((macros["need"] >= 0) & (macros["need"] < self._needs[keepers]), "macros")
        require_within(macros["length"], 0, 128, "macros")
        require_within(notes["confidence"][topics != Note.MACRO], 0, ONE + 1, "confidences")

    def expectations(self) -> None:
        _, rows = self._lists("minds.expectations")
        require((rows["link"] != NO_FACT) | (rows["rule"] != NONE), "lineages")
        require_within(rows["step"], EFFECT, 2**31, "expectations")

    def values(self) -> None:
        vocabulary = self._assembly.stage.vocabulary
        valued = [*COUNTED, *(each.predicate for each in vocabulary.attributes.values())]
        for layer in "own", "forks":
            lengths, rows = self._lists(f"minds.values.{layer}")
            cells, owners = rows["literal"], np.arange(len(lengths)).repeat(lengths)
            require(np.isin(cells >> PREDICATE_SHIFT, valued), "believed values")
            require((np.diff(cells) > 0) | (np.diff(owners) > 0), "believed values")
            require_within(rows["tick"], 0, IN_VIEW + 1, "believed values")
        require_within(self._snapshot["minds.values.rates"], 0, UNIT + 1, "rates")

    def speech(self) -> None:
        """Replies that wait for the next tick, and messages on their way."""
        replies = stored(self._snapshot, "replies.cells", Utterance, 1)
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
        if self._assembly.learning and not self._assembly.stage.legend.size("cue"):
            require(self._snapshot["learning.trials"]["agent"] == 0, "trials")

    def _atoms(self, atoms: Any) -> None:
        self._assembly.stage.bounds().check_values(Refers("atom", NONE), atoms, "names")

    def _literals(self, literals: Any) -> None:
        require_literals(self._assembly.stage.vocabulary, literals)

    def _channels(self, atoms: Any) -> None:
        channels = self._assembly.stage.vocabulary.sorts.get("channel", {})
        require(np.isin(atoms, [NONE, *channels.values()]), "channels")
