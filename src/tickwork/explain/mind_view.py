"""One mind's tables, read between ticks. Reading costs it no fuel and changes nothing."""

import functools
from typing import Any

import numpy as np

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import FIRST_AGENT, PLACE, SELF
from tickwork.embodiment.acting.orders import slot_of
from tickwork.embodiment.appraisal import Pressure, appraise
from tickwork.embodiment.substrate import MindsSubstrate
from tickwork.logic.knowledge import FRESH, HALF, ONE, Note, topic_and_index
from tickwork.logic.matching import filled, show_all
from tickwork.logic.spelling import spelled
from tickwork.minds.load.own_name import as_self
from tickwork.minds.state import ASKING, EXPLORING, IDLING, ORDERS, PURSUIT
from tickwork.minds.traits import NONE, UNIT, Trait, is_hop

Record = dict[str, Any]


def records(rows: Any) -> list[Record]:
    rows = np.asarray(rows)
    return [dict(zip(rows.dtype.names, row, strict=True)) for row in rows.tolist()]


def strength(assertion: Record) -> int:
    is_in_view = assertion["tick"] >= FRESH
    return min(assertion["confidence"], ONE if is_in_view else assertion["trust"])


class MindView:
    """Good until the next tick."""

    def __init__(self, substrate: MindsSubstrate, slot: int) -> None:
        self.substrate, self.slot = substrate, slot
        self.assembly, self.wording = substrate.assembly, substrate.wording
        self.vocabulary, self.tick = substrate.stage.vocabulary, substrate.stage.tick
        self.minds, self.worker = substrate.state.minds, substrate.pool.first
        (self.row,) = records(self.minds.rows[slot : slot + 1])
        self.kind, self.atom = self.row["temperament"], FIRST_AGENT + self.row["id"]
        self.name = self.vocabulary.name(self.atom)
        (self.temperament,) = records(self.minds.traits.temperaments[self.kind : self.kind + 1])
        self.traits = np.zeros(len(Trait), np.int64)
        self._pressures = np.zeros(self.temperament["needs"], Pressure)
        appraise(self.worker.context, slot, self.traits, self._pressures)

    @functools.cached_property
    def assertions(self) -> list[Record]:
        """Its own layer, whether they are held or not. Notes come first."""
        aspects = self.minds.aspects
        recorded, _ = spelled(
            *map(np.asarray, (self.minds.records[self.slot], aspects.rows, aspects.sources))
        )
        rows = np.concatenate([np.asarray(self.minds.beliefs[self.slot]), recorded])
        return records(rows[np.argsort(rows["literal"])])

    @functools.cached_property
    def need_states(self) -> list[Record]:
        return records(self.minds.need_states[self.slot])[: len(self._pressures)]

    @functools.cached_property
    def need_names(self) -> list[str]:
        names = self.minds.traits.needs["name"][self.kind, : len(self.need_states)]
        return list(map(self.vocabulary.name, names.tolist()))

    def goal_of(self, need: int) -> list[Term]:
        """Its variables stay open while the need is met."""
        terms = as_self(self.assembly.repertoire.needs[self.need_names[need]].goal, self.atom)
        variables = dict.fromkeys(name for term in terms for name in term.variables)
        subjects = (
            self.minds.subjects[self.slot, need].tolist() if self.need_states[need]["woke"] else ()
        )
        return [filled(term, dict(zip(variables, subjects, strict=False))) for term in terms]

    @functools.cached_property
    def needs(self) -> dict[str, Record]:
        needs = {}
        for need, pressure in enumerate(records(self._pressures)):
            need_state = self.need_states[need]
            state = "shelved" if need_state["shelved"] else "open" if need_state["woke"] else "met"
            needs[self.need_names[need]] = {
                "goal": show_all(self.vocabulary, self.goal_of(need)),
                "state": "pursued" if need == self.row["goal"] else state,
                **{
                    name: pressure[name] / UNIT
                    for name in ("drive", "urgency", "weight", "insistence")
                },
                "since": need_state["woke"] or None,
                "until": need_state["shelved"] or None,
            }
        return needs

    def standing(self, need: int) -> tuple[float, float]:
        """A need's priority, and what that must exceed to replace the mind's goal."""
        pressure = self._pressures[need]
        return int(pressure["priority"]) / UNIT, int(pressure["bar"]) / UNIT

    @property
    def goal(self) -> str | None:
        need = self.row["goal"]
        return None if need == NONE else show_all(self.vocabulary, self.goal_of(need))

    @property
    def steps(self) -> Any:
        """The whole plan, with the steps that are over."""
        return np.asarray(self.minds.plans[self.slot])[: self.row["steps"]]

    @property
    def intent(self) -> Any:
        """The step in hand, or None."""
        return np.asarray(self.minds.intents)[self.slot] if self.minds.ends[self.slot] else None

    @property
    def steps_over(self) -> int:
        return max(self.row["cursor"] - (self.intent is not None), 0)

    @property
    def plan(self) -> list[str]:
        return list(map(self.wording.step, self.steps[self.steps_over :]))

    @property
    def doing(self) -> Record | None:
        if (step := self.intent) is None:
            return None
        return {
            "step": self.wording.step(step),
            "first": int(self.substrate.state.began[self.slot]),
            "last": int(self.minds.ends[self.slot]),
            "to": self.vocabulary.name(int(step["arguments"][0]))
            if is_hop(step["action"])
            else None,
        }

    @property
    def activity(self) -> str:
        row = self.row
        if row["activity"] not in (PURSUIT, IDLING):
            words = {ORDERS: "obeying", ASKING: "asking", EXPLORING: "exploring"}
            return words.get(row["activity"], "reacting")
        if row["goal"] == NONE:
            return "stuck" if row["is_stalled"] else "idle"
        return "pursuing" if row["steps"] else "thinking" if row["is_thinking"] else "waiting"

    @property
    def here(self) -> int:
        """The atom of the place at which it believes that it is."""
        return PLACE + self.row["here"]

    def notes(self, topic: Note) -> dict[int, Record]:
        """By the index of what each is about."""
        keyed = ((*topic_and_index(each["literal"]), each) for each in self.assertions)
        return {index: each for about, index, each in keyed if about == topic}

    @functools.cached_property
    def rules(self) -> dict[int, Record]:
        """Those that it was born with or has learned, even if it has come to doubt them."""
        return self._lore(Note.RULE, self.assembly.rules.innate[self.kind])

    @functools.cached_property
    def schemas(self) -> dict[int, Record]:
        return self._lore(Note.SCHEMA, self.assembly.library.innate[self.kind])

    def _lore(self, topic: Note, innate: Any) -> dict[int, Record]:
        seeded, notes = np.flatnonzero(innate).tolist(), self.notes(topic)
        lore: dict[int, Record] = {}
        for index in sorted({*seeded, *notes}):
            confidence = strength(notes[index]) if index in notes else ONE
            lore[index] = {"confidence": confidence / ONE, "held": confidence > HALF}
            if index in seeded:
                lore[index] |= {"provenance": "seeded"}
            else:
                source, learned = notes[index]["source"], notes[index]["tick"]
                lore[index] |= self.wording.provenance(source) | {"tick": learned}
        return lore

    def inward(self, term: Term) -> Term:
        """As the mind would put it."""
        return filled(term, {self.atom: SELF})

    def outward(self, term: Term) -> Term:
        return filled(term, {SELF: self.atom})


def view_of(substrate: MindsSubstrate, agent: int) -> MindView | None:
    """The mind of the agent with this id, if it is alive and has one."""
    slot = int(slot_of(substrate.pool.first, agent))
    return None if slot == NONE else MindView(substrate, slot)
