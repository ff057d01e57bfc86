"""The journal's numbers, put into the words of the trace."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tickwork.core.errors import Mistake
from tickwork.core.notation.terms import DENIED, FIRST_AGENT, PREDICATE_SHIFT, SELF, UNBOUND
from tickwork.core.substrate import Event
from tickwork.embodiment.load.build import Assembly
from tickwork.logic.knowledge import Note, topic_and_index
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
from tickwork.minds.context import EventKind, Interruption, TraceBuffer, TraceEvent
from tickwork.minds.thinking.drafts import COST, LENGTH, MACRO, METHOD
from tickwork.minds.thinking.primitives import Call, Verdict
from tickwork.minds.traits import ASK, NONE, TELL, WANDER
from tickwork.planning.schemas import Step
from tickwork.truth.rules.actions import FiringResult

METHODS: dict[int, str] = {Call.RECALL: "macro", Call.GOAP_PLAN: "goap", Call.FOL_PLAN: "fol"}


def name_of(code: Any) -> str:
    return str(code.name).lower().replace("_", "-")


_EVENTS, _OUTCOMES = (
    {code.value: name_of(code) for code in each} for each in (EventKind, FiringResult)
)
_REMEMBERED = 2**16
"""Names, terms and steps whose words are kept. Most of a crowd's events repeat another's."""


class Wording:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly, self._vocabulary = assembly, assembly.stage.vocabulary
        remembering = functools.lru_cache(_REMEMBERED)
        self._name, self._show = map(remembering, (self._vocabulary.name, self._vocabulary.show))
        self._deed = remembering(self._read_deed)

    def goal(self, literals: Sequence[int]) -> str:
        shown = list(map(self._show, literals))
        return shown[0] if len(shown) == 1 else f"(and {' '.join(shown)})"

    def value(self, cell: int, word: int) -> str:
        """As `(= cell number)`."""
        return f"(= {self._show(cell)} {self.number(cell, word)})"

    def number(self, cell: int, word: int) -> str:
        """A real has six figures, and never an exponent, which the reader would not take."""
        attribute = self._vocabulary.attribute_of(cell >> PREDICATE_SHIFT)
        number: object = attribute.number(word) if attribute else word
        if isinstance(number, float):
            number = np.format_float_positional(number, 6, fractional=False, trim="-")
        return str(number)

    def step(self, step: Any) -> str:
        if step["action"] not in (TELL, ASK):
            return self._assembly.library.show(step)
        arguments = np.asarray(step["arguments"]).tolist()
        said = arguments[SAID] << 32 | arguments[SAID + 1] & 0xFFFFFFFF
        what = "lore" if said == LORE else self.said(said, arguments[OPEN])
        by = (
            ""
            if arguments[CHANNEL] == NONE
            else f" :by {self._vocabulary.name(arguments[CHANNEL])}"
        )
        verb = "tell" if step["action"] == TELL else "ask"
        return f"({verb} {self.hearer(arguments[HEARER])} {what}{by})"

    def hearer(self, atom: int) -> str:
        crowds = {ANYONE: "anyone", EVERYONE: "everyone", UNBOUND: "nobody"}
        return crowds.get(atom) or self._vocabulary.name(atom)

    def said(self, literal: int, gaps: int) -> str:
        if literal < 0:
            return self.lore(literal)["term"]
        term = self._vocabulary.unpack(literal)
        names = [f"?{sort}" for sort in self._vocabulary.predicates[term.predicate].sorts]
        arguments = (names[at] if gaps >> at & 1 else a for at, a in enumerate(term.arguments))
        return self._vocabulary.show(term._replace(arguments=tuple(arguments)))

    def lore(self, key: int) -> dict[str, Any]:
        """A note on a rule, a schema or a macro, as its name and what it says."""
        assembly, show = self._assembly, self._vocabulary.show
        topic, index = topic_and_index(key)
        if topic == Note.MACRO:
            return {"term": f"(macro {assembly.macros.describe(index, assembly.library)})"}
        if topic == Note.RULE:
            return {"term": assembly.rule_names[index]}
        schema, signal = assembly.library.schemas[index], assembly.traits.signals[index]
        if signal == NONE:
            hidden = assembly.traits.needs["leak"][assembly.traits.needs["mask"] == index]
            return {"term": schema.name, "symbol": self._vocabulary.name(int(hidden[0]))}
        gains = [*map(show, schema.add)]
        gains += [f"(holds self {self._vocabulary.name(t.thing)})" for t in schema.transfers]
        return {
            "term": schema.name,
            "symbol": self._vocabulary.name(int(signal)),
            "brings": gains[0],
        }

    def culprit(self, verdict: int, culprit: int) -> str | None:
        if verdict == Verdict.WORLD:
            return None
        is_rule = verdict == Verdict.RULE
        return self._assembly.rule_names[culprit] if is_rule else self._vocabulary.name(culprit)

    def fault(self, fault: int, site: int) -> Mistake:
        return self._assembly.repertoire.programs.explain(fault, site)

    def events(
        self, journals: Sequence[TraceBuffer], tick: int, reasons: dict[int, str]
    ) -> list[Event]:
        """Empty the journals. Each agent's events stay in order, whichever thread wrote them."""
        told = [event for journal in journals for event in self._read(journal, tick, reasons)]
        agents = np.concatenate([journal.entries.values["agent"] for journal in journals])
        for journal in journals:
            journal.entries.count = journal.steps.count = journal.literals.count = 0
        return [told[at] for at in np.argsort(agents, kind="stable").tolist()]

    def _read(self, journal: TraceBuffer, tick: int, reasons: dict[int, str]) -> Iterator[Event]:
        """The commonest events are told here, since a call would cost as much as they do."""
        name, show, entries = self._name, self._show, np.asarray(journal.entries.values)
        valued = {each.predicate for each in self._vocabulary.attributes.values()}
        steps = np.asarray(journal.steps.values).view(f"V{Step.dtype.itemsize}").tolist()
        is_event = self._assembly.traits.is_event.tolist()
        columns = (entries[field].tolist() for field in TraceEvent.dtype.names or ())
        for what, how, detail, agent, happening in zip(*columns, strict=True):
            kind = _EVENTS[happening]
            event: Event = {"tick": tick, "agent": name(FIRST_AGENT + agent), "event": kind}
            if kind == "percept":
                term = self.value(what, detail) if what >> PREDICATE_SHIFT in valued else show(what)
                event["term"], event["source"] = term, name(how)
                if is_event[what >> PREDICATE_SHIFT]:
                    event["happened"] = not what & DENIED
            elif kind == "say" and detail >= 0 and what >> PREDICATE_SHIFT in valued:
                event["term"] = self.value(what, int(journal.literals.cells[detail]))
                event["to"], event["act"] = self.hearer(how), "tell"
            elif kind in ("act", "done", "failed"):
                event["term"], destination = self._deed(steps[what])
                if kind == "done" and destination is not None:
                    event["to"] = name(destination)
                elif kind == "failed":
                    event["why"] = _OUTCOMES[detail]
                    if detail == FiringResult.REFUSED and agent in reasons:
                        event["reason"] = reasons[agent]
            elif kind == "stop":
                event["term"], event["cause"] = (
                    self._deed(steps[what])[0],
                    name_of(Interruption(detail)),
                )
            elif kind == "resume":
                event["term"], event["left"] = self._deed(steps[what])[0], detail
            elif kind in ("goal", "stall", "no-plan", "gave-up", "hold-back", "plan"):
                event["term"] = self.goal(journal.literals.cells[what:how].tolist())
                if kind == "goal":
                    event["need"] = name(detail)
                elif kind == "no-plan" and detail != NONE:
                    event["awaits"] = name(detail)
                elif kind == "hold-back":
                    event["keeps"] = name(detail)
                elif kind == "plan":
                    event |= self._plan(steps, detail)
            else:
                event |= self._fields(happening, what, how, detail)
            yield event

    def _read_deed(self, packed: bytes) -> tuple[str, int | None]:
        """A step's words, and for a wander where it leads."""
        (step,) = np.frombuffer(packed, Step.dtype)
        return self.step(step), int(step["arguments"][0]) if step["action"] == WANDER else None

    def _fields(self, happening: int, what: int, how: int, detail: int) -> Event:
        name, show = self._name, self._show
        match happening:
            case EventKind.LEAK | EventKind.RESERVE | EventKind.RELEASE:
                return {"term": name(what)}
            case EventKind.REACT:
                return {"term": name(what), "trigger": show(how), "perceived": detail}
            case EventKind.OVERLOOK:
                return {"term": name(what), "trigger": show(how)}
            case EventKind.OUTBID:
                return {"term": name(what), "holder": name(how)}
            case EventKind.EXPLORE:
                return {"term": self.said(what, how), "to": name(detail)}
            case EventKind.SURPRISE:
                return {"term": show(what)}
            case EventKind.BLAME:
                return {
                    "term": show(what),
                    "verdict": name_of(Verdict(how)),
                    "culprit": self.culprit(how, detail),
                }
            case EventKind.SAY:
                fields = {
                    "term": self.said(what, ~detail if detail < 0 else 0),
                    "to": self.hearer(how),
                }
                return fields | {"act": "ask" if detail < 0 else "teach" if what < 0 else "tell"}
            case EventKind.LEARN | EventKind.FORGET:
                return self.lore(what) | self.provenance(how)
            case _:
                fault = self.fault(what, how)
                return {"term": fault.cause, "line": fault.line, "column": fault.column}

    def provenance(self, source: int) -> Event:
        if source >= FIRST_AGENT:
            return {"provenance": "transmitted", "source": self._vocabulary.name(source)}
        return {"provenance": "abduced" if source == SELF else "derived"}

    def _plan(self, steps: list[bytes], at: int) -> Event:
        _, *heading = memoryview(steps[at]).cast("i").tolist()
        words = [self._deed(step)[0] for step in steps[at + 1 : at + 1 + heading[LENGTH]]]
        plan: Event = {"steps": words, "by": METHODS[heading[METHOD]], "fuel": heading[COST]}
        (key,) = wide(np.array([heading]), MACRO).tolist() if plan["by"] == "fol" else [NONE]
        if key != NONE:
            plan["habit"] = self._assembly.macros.describe(key, self._assembly.library)
        return plan
