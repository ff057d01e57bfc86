"""Translating what minds pack into one value: a step, a view, an assertion or a macro."""

from typing import Any

import numpy as np

from tickwork.core.containers.vector import Vector, append
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.migration.literals import GONE
from tickwork.core.migration.migration import Migration, Translated
from tickwork.core.notation.terms import PLACE
from tickwork.core.rows import Array
from tickwork.core.state import Snapshot, Tables, part, require, require_within
from tickwork.embodiment.load.build import Assembly
from tickwork.embodiment.migration.numberings import needs_of
from tickwork.logic.knowledge import OUT_OF_VIEW, Assertion, Note, note_key, topic_and_index
from tickwork.minds.acting.reactions import ANYONE, CHANNEL, EVERYONE, HEARER, OPEN, SAID, wide
from tickwork.minds.learning.macro_utility import MacroNote
from tickwork.minds.state import SENSE_BITS
from tickwork.minds.traits import ASK, NONE, TELL
from tickwork.minds.values.state import STATED
from tickwork.planning.macros.learn import hash_of
from tickwork.planning.macros.store import Macros, stored_macros

LORE = "lore"
"""To drop this is to drop whatever minds have learned that they could no longer learn."""


class Origins(Tables):
    words: Array[np.int64]
    places: Array[np.int64]
    """By old number, the new one or GONE."""
    now: int
    unsourced: Vector[np.int64]
    """The beliefs that came by a sense that is gone."""


@kernel
def _translate_origins(origins: Origins, rows: Array[Assertion]) -> bool:
    """Each belief's source, and the place where it is in view. Returns whether all were sound."""
    for at in range(len(rows)):
        row = rows[at]
        if row.literal < 0:
            continue
        source, place = as_int64(row.source), as_int64(row.place)
        if source < 0 or len(origins.words) <= source < PLACE or place >= len(origins.places):
            return False
        if source < PLACE and origins.words[source] == GONE:
            append(origins.unsourced, at)
        elif source < PLACE:
            row.source = origins.words[source]
        if place >= 0:
            row.place = origins.places[place]
            if origins.places[place] == GONE:
                row.tick, row.place = origins.now, OUT_OF_VIEW
    return True


def _match_statements(earlier: Assembly, assembly: Assembly, migration: Migration) -> Any:
    """By a step's old STATED argument, the new one or GONE."""
    old, new = (each.repertoire.formulas.statement_texts for each in (earlier, assembly))
    if old == new and not migration.renames:
        return np.arange(len(old) + 1)
    return np.array([0, *migration.match(old, {text: at for at, text in enumerate(new, 1)})])


class Translators:
    """Each takes a column, the slot that owns each value, and the noun for a loss."""

    def __init__(
        self,
        assembly: Assembly,
        earlier: Assembly,
        migration: Migration,
        saved: Snapshot,
        temperaments: Any,
    ) -> None:
        """`temperaments` has the old one and the new one of each slot. The new may be NONE."""
        self._assembly, self._migration = assembly, migration
        self._places = np.append(migration.numbers("place"), migration.new.size("place"))
        """With `nowhere` after the real ones."""
        names, changed = migration.new.names("action"), migration.changed("action")
        self._actions = np.array(
            [
                GONE if at == GONE or names[at].split()[0] in changed else at
                for at in migration.numbers("action").tolist()
            ],
            np.int64,
        )
        self._statements = _match_statements(earlier, assembly, migration)
        self._match_needs(*temperaments)
        self.macros = self._carry_macros(part("macros", saved))

    def _match_needs(self, old: Any, new: Any) -> None:
        """Each temperament numbers its own needs, so each pair of temperaments has a matching."""
        migration, width = self._migration, self._assembly.traits.needs.shape[1]
        before, after = (
            list(map(needs_of, legend.names("temperament")))
            for legend in (migration.old, migration.new)
        )
        require_within(old, 0, max(len(before), 1), "temperaments")
        stride = len(after) + 1
        pairs, which, counts = np.unique(
            old.astype(np.int64) * stride + new + 1, return_inverse=True, return_counts=True
        )
        numbers = np.full((len(pairs), max(map(len, before), default=0) + 1), GONE, np.int16)
        sources = np.full((len(pairs), width), GONE, np.int16)
        self.new_needs = np.zeros(len(old), bool)
        """By slot, whether it has a need that it lacked."""
        lacks = np.zeros(len(pairs), bool)
        for at, pair in enumerate(pairs.tolist()):
            if pair % stride:
                had, has = before[pair // stride], after[pair % stride - 1]
                found = migration.match(had, {name: number for number, name in enumerate(has)})
                numbers[at, : len(had)] = found
                for number, (name, now) in enumerate(zip(had, found, strict=True)):
                    if now != GONE:
                        sources[at, now] = number
                    elif migration.match([name], dict.fromkeys(migration.new.names("need"), 0))[0]:
                        migration.lose("need", name, "drive", int(counts[at]))
                    else:
                        migration.abandon("drive", counts[at])
                fresh = int((sources[at, : len(has)] == GONE).sum())
                migration.start("drive", fresh * counts[at])
                lacks[at] = fresh > 0
        self._need_numbers, self._pairs = numbers, which
        self.need_sources, self.new_needs = sources[which], lacks[which]

    def needs(self, needs: Any, slots: Any, _: str | None = None) -> Translated:
        require(needs < self._need_numbers.shape[1], "needs")
        found = self._need_numbers[self._pairs[slots], np.maximum(needs, -1)]
        return Translated(np.where(needs < 0, needs, found), (needs >= 0) & (found == GONE))

    def views(self, views: Any, *_: Any) -> Translated:
        require(views >= 0, "views")
        places = self._places[views >> SENSE_BITS]
        senses, is_lost = self._migration.translate("sense", views % (1 << SENSE_BITS))
        return Translated(places << SENSE_BITS | senses, is_lost | (places == GONE))

    def steps(self, steps: Any, *_: Any) -> Translated:
        """One whose action has changed is lost. Spare arguments are 0, and stay so."""
        require_within(steps["action"], 0, len(self._actions), "steps")
        actions, arguments = self._actions[steps["action"]], steps["arguments"]
        is_speech = (actions == TELL) | (actions == ASK)
        arities = np.array([len(schema.variables) for schema in self._assembly.library.schemas])
        is_atom = (np.arange(ARITY) < arities[actions][:, None]) | (arguments >= PLACE)
        is_atom[is_speech] = False
        is_lost = self._atoms(arguments, is_atom) | (actions == GONE)
        if is_speech.any():
            said = arguments[is_speech]
            is_named = np.zeros(said.shape, bool)
            is_named[:, CHANNEL], is_named[:, HEARER] = (
                True,
                ~np.isin(said[:, HEARER], (ANYONE, EVERYONE)),
            )
            literals, is_unsayable = self._migration.literals(wide(said, SAID), gaps=said[:, OPEN])
            require_within(said[:, STATED], 0, len(self._statements), "steps")
            said[:, STATED] = self._statements[said[:, STATED]]
            is_unsayable |= said[:, STATED] == GONE
            is_lost[is_speech] |= self._atoms(said, is_named) | is_unsayable
            said[:, SAID], said[:, SAID + 1] = literals >> 32, literals.astype(np.int32)
            arguments[is_speech] = said
        steps["action"] = actions
        return Translated(steps, is_lost)

    def _atoms(self, arguments: Any, is_atom: Any) -> Any:
        """Translate some arguments in place, and return which rows have lost one."""
        rows, columns = np.nonzero(is_atom)
        arguments[rows, columns], is_lost = self._migration.atoms(arguments[rows, columns])
        is_harmed = np.zeros(len(arguments), bool)
        is_harmed[rows[is_lost]] = True
        return is_harmed

    def _carry_macros(self, saved: Snapshot) -> Snapshot:
        """A macro's key is a hash of its numbers, so each gets a new one."""
        macros, self._macro_keys = Macros(), {NONE: NONE}
        if not saved:
            return macros.snapshot()
        rows, patterns, steps = (np.array(each) for each in stored_macros(saved))
        require((rows["stop"] >= 0) & (rows["last_step"] >= 0), "macros")
        require(patterns["predicate"] >= 0, "macros")
        predicates, is_gone = self._migration.translate("predicate", patterns["predicate"])
        arities = np.array([len(each.arguments) for each in self._migration.old.predicates])
        is_atom = np.arange(ARITY) < arities[patterns["predicate"]][:, None]
        is_gone |= self._atoms(patterns["arguments"], is_atom)
        patterns["predicate"], is_changed = predicates, self.steps(steps).is_lost
        of_pattern, of_step = (np.arange(len(rows)).repeat(rows[f]) for f in ("stop", "last_step"))
        is_kept = ~np.isin(np.arange(len(rows)), [*of_pattern[is_gone], *of_step[is_changed]])
        kept = {"rows": rows[is_kept], "patterns": patterns[is_kept[of_pattern]]}
        kept["steps"] = steps[is_kept[of_step]]
        Macros.validate(kept, self._assembly.library)
        macros.restore(kept)
        for at, key in enumerate(kept["rows"]["key"].tolist()):
            self._macro_keys[key] = int(hash_of(macros, macros.rows.cells[at]))
        macros.rows.values["key"] = [self._macro_keys[key] for key in kept["rows"]["key"].tolist()]
        return macros.snapshot()

    def macro_keys(self, keys: Any, *_: Any) -> Translated:
        distinct, which = np.unique(keys, return_inverse=True)
        found = np.array([self._macro_keys.get(key, GONE) for key in distinct.tolist()], np.int64)
        return Translated(found[which], (found[which] == GONE) & (keys != NONE))

    def assertions(self, rows: Any, slots: Any, _: str | None) -> Translated:
        """They are left for the caller to sort again."""
        migration, literals = self._migration, np.array(rows["literal"])
        notes = np.flatnonzero(literals < 0)
        noted, is_note_lost = self._notes(rows[notes], slots[notes])
        rows["literal"], is_lost = migration.literals(literals, "belief")
        origins = Origins(
            words=migration.numbers("word"), places=self._places, now=self._assembly.stage.tick
        )
        require(_translate_origins(origins, rows), "beliefs")
        unsourced = np.asarray(origins.unsourced.values)
        migration.atoms(rows["source"][unsourced[~is_lost[unsourced]]], "belief")
        is_lost[unsourced] = True
        rows[notes], is_lost[notes] = noted, is_note_lost
        return Translated(rows, is_lost)

    def _notes(self, notes: Any, slots: Any) -> Translated:
        topics, indices = topic_and_index(notes["literal"])
        require_within(topics, Note.RULE, max(Note) + 1, "notes")
        is_macro, is_trust = topics == Note.MACRO, topics == Note.TRUST
        is_lost, is_lore = np.zeros(len(notes), bool), np.isin(topics, [Note.RULE, Note.SCHEMA])
        is_let_down = topics == Note.LET_DOWN
        places, is_lost[is_let_down] = self._migration.translate("place", indices[is_let_down])
        notes["literal"][is_let_down] = note_key(int(Note.LET_DOWN), 0) + 2 * places
        notes["literal"][is_lore], is_lost[is_lore] = self.lore(notes["literal"][is_lore])
        require(indices[is_trust] < 2**31, "notes")
        sources, is_lost[is_trust] = self._migration.atoms(indices[is_trust], "note of trust")
        notes["literal"][is_trust] = note_key(int(Note.TRUST), 0) + 2 * sources
        macros = notes[is_macro].view(MacroNote.dtype)
        keys, is_changed = self.macro_keys(indices[is_macro])
        macros["need"], is_needless = self.needs(macros["need"], slots[is_macro])
        macros["key"] = note_key(int(Note.MACRO), 0) + 2 * keys
        notes[is_macro], is_lost[is_macro] = macros.view(notes.dtype), is_changed | is_needless
        self._migration.abandon("habit", is_lost[is_macro].sum())
        return Translated(notes, is_lost)

    def lore(self, keys: Any) -> Translated:
        """The keys of notes on rules and schemas."""
        migration, (topics, indices) = self._migration, topic_and_index(keys)
        require((topics == Note.RULE) | (topics == Note.SCHEMA), "notes")
        keys, is_lost = np.array(keys), np.zeros(len(keys), bool)
        for topic, numbering in (Note.RULE, "rule"), (Note.SCHEMA, "action"):
            own = topics == topic
            found, is_lost[own] = migration.translate(numbering, indices[own])
            keys[own] = note_key(int(topic), 0) + 2 * found
            for index, count in zip(
                *np.unique(indices[own & is_lost], return_counts=True), strict=True
            ):
                name = migration.old.name(numbering, index)
                if name not in migration.old.names("hypothesis"):
                    migration.lose(numbering, name.split()[0], "doubt", int(count))
                elif migration.drop.isdisjoint(name.replace(")", " ").split()):
                    migration.lose("learned", LORE, f"'{name}' lesson", int(count))
                else:
                    migration.abandon("lesson", count)
        return Translated(keys, is_lost)

    def speech(self, literals: Any, observed: Any) -> tuple[Any, Any, Any]:
        """Of messages on their way: questions, and lore. Also returns which are lost."""
        literals, observed, is_lost = np.array(literals), np.array(observed), observed < 0
        asked, taught = observed < 0, (observed >= 0) & (literals < 0)
        gaps, channels = ~observed[asked] % (1 << ARITY), (~observed[asked] >> ARITY) - 1
        literals[asked], is_unsayable = self._migration.literals(literals[asked], "message", gaps)
        channels, is_cut_off = self._migration.atoms(channels)
        observed[asked], is_lost[asked] = (
            ~((channels + 1) << ARITY | gaps),
            is_unsayable | is_cut_off,
        )
        literals[taught], is_lost[taught] = self.lore(literals[taught])
        return literals, observed, is_lost
