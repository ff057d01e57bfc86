"""Saved minds in a new model's numbering, with whatever no longer fits left to be thought again."""

from typing import Any

import numpy as np

from tickwork.core.migration.carry import Remapper, Translator
from tickwork.core.migration.fields import Shape, fields_of, owners_of
from tickwork.core.migration.literals import GONE
from tickwork.core.migration.migration import Migration, Translated
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import COUNTED, DENIED, MOST_COUNT, PREDICATE_SHIFT, SELF, BuiltIn
from tickwork.core.state import Snapshot, nest, part, require, require_within, stored
from tickwork.domains.substrates.messages import MessagesSubstrate
from tickwork.embodiment.load.build import Assembly
from tickwork.embodiment.migration.records import with_records_renumbered
from tickwork.embodiment.migration.translators import Translators
from tickwork.embodiment.state import Bodies
from tickwork.flow.columns import distinct
from tickwork.logic.knowledge import FRESH, OUT_OF_VIEW
from tickwork.minds.state import EFFECT, PURSUIT
from tickwork.minds.traits import NEVER, NONE, is_built_in
from tickwork.truth.migration.population import cohorts_of
from tickwork.truth.migration.values import converted


def temperaments_of(assembly: Assembly, rows: Any) -> Any:
    """What the model gives the agents in these rows of truth, or NONE. A row may be NONE too."""
    population, profiles = assembly.truth.state.population, assembly.profiles
    ids, kinds = (np.append(each, NONE)[rows] for each in (population.ids, population.kinds))
    cohorts = cohorts_of(ids, assembly.truth.cohorts)
    own, of_kind = (np.array([*each, NONE]) for each in (profiles.of_cohort, profiles.of_kind))
    return np.where(ids == NONE, NONE, np.where(cohorts == GONE, of_kind[kinds], own[cohorts]))


class MindsMigration:
    """Truth has been migrated already. What this makes has yet to be validated."""

    def __init__(
        self,
        assembly: Assembly,
        earlier: Assembly,
        bodies: Bodies,
        saved: Snapshot,
        migration: Migration,
    ) -> None:
        self._assembly, self._bodies, self._migration = assembly, bodies, migration
        self._saved, rows = saved, stored(saved, "rows", np.int32, 1)
        require_within(rows, NONE, len(assembly.truth.state.population.ids), "bodies")
        self.old_temperaments = np.array(saved["minds.rows"]["temperament"], np.int32)
        require(len(rows) == len(self.old_temperaments), "bodies")
        self._temperaments = temperaments_of(assembly, rows)
        self.translators = own = Translators(
            assembly, earlier, migration, saved, (self.old_temperaments, self._temperaments)
        )
        translators: dict[str, Translator] = {
            "temperament": lambda *_: Translated(np.maximum(self._temperaments, 0), np.False_),
            "assertion": own.assertions,
            "step": own.steps,
            "view": own.views,
            "need": own.needs,
            "macro": own.macro_keys,
        }
        sizes = {"slot": len(rows), "row": len(assembly.truth.state.population.ids)}
        self._carrier = Remapper(migration, sizes, translators, {"need": own.need_sources})

    def snapshot(self) -> Snapshot:
        saved = self._with_values_converted(self._without_thoughts(self._saved))
        saved = with_records_renumbered(saved, self._bodies, self._temperaments, self._migration)
        self.state = self._carrier.carry(self._bodies, saved)
        self._minds = self.state["minds.rows"]
        self._carry_learning()
        self._count_acts()
        self._free_slots()
        self._find_bearings()
        self._reopen_needs()
        self._drop_plans()
        self._tidy_beliefs()
        self._reword_messages()
        if self._migration.patch:
            # The devices connect them again on the next tick, before anyone looks.
            _empty(self.state, "feeds", np.ones(len(self._minds), bool))
        return self.state | nest("macros", self.translators.macros)

    def _without_thoughts(self, saved: Snapshot) -> Snapshot:
        """A suspended thought is a frozen program, which cannot be translated."""
        frozen = "minds.thoughts", "minds.forks", "minds.values.forks"
        saved = {k: v for k, v in saved.items() if not k.startswith(frozen)}
        self._was_thinking = np.array(saved["minds.rows"]["is_thinking"])
        self._migration.abandon("thought", self._was_thinking.sum())
        _empty(saved, "minds.plans", self._was_thinking)
        return saved

    def _harmed(self, *names: str) -> Any:
        """By slot, whether any of these fields, or of their columns, has lost a value."""
        is_harmed = np.zeros(len(self._minds), bool)
        for field, slots in self._carrier.harmed.items():
            if any(field == name or field.startswith(f"{name}.") for name in names):
                is_harmed[slots] = True
        return is_harmed

    def _carry_learning(self) -> None:
        if learning := self._assembly.learning:
            state = self._carrier.carry(learning, part("learning", self._saved))
            trials = state["trials"]
            trials[(trials["agent"] == 0) | self._harmed("trials")[:, None]] = 0
            self.state |= nest("learning", state)

    def _count_acts(self) -> None:
        """A metric counts all the versions of an action together."""
        migration, acts = self._migration, np.zeros_like(self.state["acts"])
        known = {name: at for at, name in enumerate(migration.new.names("action"))}
        for at, count in enumerate(self._saved["acts"].tolist()):
            name, now = migration.old.name("action", at).split()[0], migration.numbers("action")[at]
            if (now := migration.match([name], known)[0] if now == GONE else now) != GONE:
                acts[now] += count
            else:
                migration.lose("action", name, "counted act", count)
        self.state["acts"] = acts

    def _free_slots(self) -> None:
        """Empty those of the agents that are gone or have no mind now, and those that were free."""
        state, is_free = self.state, self._temperaments == NONE
        freed = np.flatnonzero(is_free & (state["rows"] != NONE))
        truth, rows = self._assembly.truth, state["rows"][freed]
        living = rows[np.asarray(truth.state.population.ids)[rows] != NONE]
        for kind, count in enumerate(np.bincount(truth.state.population.kinds[living]).tolist()):
            self._migration.lose("substrate", "minds", f"mind of a {truth.kinds[kind].name}", count)
        if not is_free.any():
            return
        learning = self._assembly.learning
        learned = fields_of(learning, "learning.") if learning else ()
        for field in *fields_of(self._bodies), *learned:
            if field.marks.axes[:1] == ("slot",) and field.shape is Shape.LISTS:
                _empty(state, field.name, is_free)
            elif field.marks.axes[:1] == ("slot",) and len(state[field.cells]):
                state[field.cells][is_free] = 0
        self._minds["id"][is_free] = state["rows"][is_free] = NONE
        state["ripens"][is_free] = NEVER
        state["free.cells"] = np.append(state["free.cells"], freed).astype(np.int32)

    def _find_bearings(self) -> None:
        """Those whose place is gone have been put somewhere else."""
        places = np.append(self._assembly.truth.state.population.places, 0)[self.state["rows"]]
        columns = {"minds.rows.here": self._minds["here"], "vantages": self.state["vantages"]}
        for name, column in columns.items():
            np.copyto(column, places, "unsafe", self._harmed(name))
        idle_steps = np.append(self._assembly.traits.temperaments["idle_steps"], 0)
        self._minds["idled"] %= np.maximum(idle_steps[self._temperaments], 1)

    def _reopen_needs(self) -> None:
        """A need whose goal has changed keeps its drive, and is otherwise judged anew."""
        migration, minds = self._migration, self._minds
        need_states, subjects = self.state["minds.need_states"], self.state["minds.subjects"]
        changed = migration.changed("need", ":goal", ":if", ":drive")
        # A spare row and column, both false, are where NONE points.
        table = np.zeros((len(self._assembly.needs) + 1, need_states.shape[1] + 1), bool)
        for row, needs in zip(table, self._assembly.needs, strict=False):
            row[: len(needs)] = [name in changed for name in needs]
        is_stale = table[self._temperaments]
        is_stale[:, :-1] |= (subjects == GONE).any(axis=2) & self._harmed("minds.subjects")[:, None]
        self.is_stale = is_stale[:, :-1]
        self._is_goalless = self._harmed("minds.rows.goal")
        self._is_goalless |= is_stale[np.arange(len(minds)), minds["goal"]]
        self._is_goalless &= self._temperaments != NONE
        minds["goal"][self._is_goalless], minds["waiting"][self._is_goalless] = NONE, 0
        subjects[is_stale[:, :-1]] = 0
        for name in "woke", "shelved", "failures", "vain_tries":
            need_states[name][is_stale[:, :-1]] = 0
        # The bits of a glimpse stand for places by their numbers, so they cannot be renumbered.
        glimpses = self.state["minds.glimpses.cells"]
        if not np.array_equal(self._saved.get("minds.glimpses.cells", glimpses), glimpses):
            _empty(self.state, "minds.glimpses", np.ones(len(minds), bool))
        # A shelved goal is kept under a hash of its literals. A new action may make it possible.
        before, after = (each["minds.shelf.cells"]["literal"] for each in (self._saved, self.state))
        if not np.array_equal(before, after) or migration.has_changed("action", "rule", "need"):
            _empty(self.state, "minds.shelf", np.ones(len(minds), bool))
        if migration.has_changed("action", "rule", "path", "paths", "kind"):
            need_states["shelved"] = np.minimum(
                need_states["shelved"], self._assembly.stage.tick + 1
            )

    def _drop_plans(self) -> None:
        state, minds, migration = self.state, self._minds, self._migration
        is_interrupted = self._harmed("minds.intents")
        is_interrupted |= ~self._may_take(state["minds.intents"], np.arange(len(minds)))
        is_interrupted &= self._temperaments != NONE
        was_busy = state["minds.ends"] != 0
        state["minds.intents"][is_interrupted], state["minds.ends"][is_interrupted] = 0, 0
        reactions, changed = migration.new.names("reaction"), migration.changed("reaction")
        outdated = [at for at, name in enumerate(reactions) if name.split()[0] in changed]
        is_misled = self._harmed("minds.expectations")
        is_dropped = self._harmed("minds.plans", "minds.rows.activity") | is_misled
        is_dropped |= np.isin(minds["activity"], outdated) | (is_interrupted & was_busy)
        is_dropped |= (self._is_goalless & (minds["activity"] == PURSUIT)) | self._was_thinking
        owners = owners_of(state["minds.plans.cells"].shape, state["minds.plans.lengths"])
        is_dropped[owners[~self._may_take(state["minds.plans.cells"], owners)]] = True
        self.is_planless = is_dropped & (self._temperaments != NONE)
        migration.abandon("plan", (minds["steps"][self.is_planless] > 0).sum())
        migration.abandon("step", (is_interrupted & was_busy & (minds["steps"] == 0)).sum())
        _empty(state, "minds.plans", is_dropped)
        for name in "steps", "cursor", "walk_end", "effort", "is_thinking", "is_recalled":
            minds[name][self.is_planless] = 0
        minds["activity"][self.is_planless], minds["macro"][self.is_planless] = PURSUIT, NONE
        minds["is_recalled"] &= minds["macro"] != NONE
        if is_dropped.any():
            rows, lengths = state["minds.expectations.cells"], state["minds.expectations.lengths"]
            owners = owners_of(rows.shape, lengths)
            is_moot = is_misled[owners] | (is_dropped[owners] & (rows["step"] != EFFECT))
            _keep(state, "minds.expectations", ~is_moot)
            minds["expects"] &= state["minds.expectations.lengths"] > 0

    def _may_take(self, steps: Any, slots: Any) -> Any:
        """Whether each step of a pursuit is one that its mind's kind still has."""
        assembly, actions = self._assembly, steps["action"]
        if not self._migration.has_changed("kind", "agent", "agents"):
            return np.ones(len(steps), bool)
        is_held = np.asarray(assembly.library.innate)[self._temperaments[slots], actions] > 0
        is_planned = (self._minds["activity"] == PURSUIT) & (self._minds["steps"] > 0)
        needs_no_grant = is_built_in(actions) | (actions >= assembly.traits.written)
        return is_held | needs_no_grant | ~is_planned[slots]

    def _tidy_beliefs(self) -> None:
        if self._migration.has_changed("sense"):
            self._age_the_unsensed()
        if self._migration.has_changed("agent"):
            self._forget_former_kinds()
        if self._migration.renames:
            self._keep_one_a_subject("minds.beliefs")
            self._keep_one_a_subject("minds.values.own")

    def _forget_former_kinds(self) -> None:
        """Of a named agent to which the file gives another."""
        population, vocabulary = (
            self._assembly.truth.state.population,
            self._assembly.stage.vocabulary,
        )
        literals = self.state["minds.beliefs.cells"]["literal"]
        rows = self.state["rows"][owners_of(literals.shape, self.state["minds.beliefs.lengths"])]
        kinds = np.asarray(population.kind_atoms, np.int64)
        said = vocabulary.pack(Term(BuiltIn.IS, (SELF, "?kind")), {"?kind": kinds})
        is_former = np.isin(literals, said) & (literals != said[np.asarray(population.kinds)[rows]])
        _keep(self.state, "minds.beliefs", ~is_former)

    def _age_the_unsensed(self) -> None:
        """What a sense no longer carries is no longer in view."""
        traits, shown = self._assembly.traits, np.asarray(self._bodies.value_senses.carries)
        carries = np.asarray(traits.covers) | shown if shown.size else np.asarray(traits.covers)
        for lists in "minds.beliefs", "minds.values.own":
            beliefs = self.state[f"{lists}.cells"]
            rows = np.flatnonzero((beliefs["tick"] >= FRESH) & (beliefs["literal"] >= 0))
            for sense, name in enumerate(traits.sense_names.tolist()[1:], 1):
                own = rows[beliefs["source"][rows] == name]
                is_carried = carries[sense, beliefs["literal"][own] >> PREDICATE_SHIFT]
                beliefs["tick"][own[~is_carried]] = self._assembly.stage.tick
        beliefs = self.state["minds.beliefs.cells"]
        beliefs["place"][beliefs["tick"] != FRESH] = OUT_OF_VIEW

    def _keep_one_a_subject(self, lists: str) -> None:
        """Where two names have become one, the belief in the greater count stays."""
        numbers = [self._migration.numbers(each) for each in ("word", "place", "predicate")]
        if all(len(distinct(each[each != GONE])) == (each != GONE).sum() for each in numbers):
            return
        literals = np.array(self.state[f"{lists}.cells"]["literal"])
        slots = owners_of(literals.shape, self.state[f"{lists}.lengths"])
        is_counted = np.isin(literals >> PREDICATE_SHIFT, COUNTED)
        subjects = literals & ~np.where(is_counted, MOST_COUNT << 1 | DENIED, DENIED)
        is_repeated = (subjects[1:] == subjects[:-1]) & (slots[1:] == slots[:-1])
        if is_repeated.any():
            _keep(self.state, lists, np.append(~is_repeated, True))

    def _with_values_converted(self, saved: Snapshot) -> Snapshot:
        """An attribute may have become real, or whole."""
        if not len(values := np.array(saved.get("minds.values.own.cells", ()))):
            return saved
        vocabulary = self._assembly.stage.vocabulary
        values["word"] = converted(values["word"], values["literal"], vocabulary, self._migration)
        return saved | {"minds.values.own.cells": values}

    def _reword_messages(self) -> None:
        if messages := self._assembly.stage.find(MessagesSubstrate):
            waiting = messages.state.in_transit()
            said = self.translators.speech(waiting["content"], waiting["observed"])
            waiting["content"], waiting["observed"], is_lost = said
            messages.state.repost(waiting[~is_lost])


def _keep(state: Snapshot, lists: str, is_kept: Any) -> None:
    """Leave only some of the cells in the lists of this name."""
    lengths, cells = state[f"{lists}.lengths"], state[f"{lists}.cells"]
    owners = owners_of(cells.shape, lengths)[is_kept]
    state[f"{lists}.lengths"] = np.bincount(owners, minlength=len(lengths)).astype(np.int32)
    state[f"{lists}.cells"] = cells.compress(is_kept)


def _empty(state: Snapshot, lists: str, is_emptied: Any) -> None:
    """Empty the lists of some slots."""
    lengths = state[f"{lists}.lengths"]
    require((lengths >= 0).all() and lengths.sum() == len(state[f"{lists}.cells"]), lists)
    if len(lengths) and lengths[is_emptied].any():
        _keep(state, lists, ~is_emptied.repeat(lengths))
