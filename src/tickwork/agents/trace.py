"""The journal's numbers, put into the words of the trace."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tickwork.agents.assembly import Assembly
from tickwork.core.errors import Mistake
from tickwork.core.substrate import Event
from tickwork.core.terms import FIRST_AGENT, SELF, UNBOUND
from tickwork.logic.knowledge import NOTE_BITS, Note
from tickwork.minds.deliberation import COST, LENGTH, METHOD
from tickwork.minds.head import Happening, Journal
from tickwork.minds.primitives import Call, Verdict
from tickwork.minds.scripts import ANYONE, CHANNEL, EVERYONE, HEARER, LORE, OPEN, SAID
from tickwork.minds.traits import ASK, NONE, TELL, WANDER
from tickwork.truth.attempts import Outcome

METHODS = {Call.RECALL: "macro", Call.GOAP_PLAN: "goap", Call.FOL_PLAN: "fol"}


def name_of(code: Any) -> str:
    return str(code.name).lower().replace("_", "-")


class Wording:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly, self._vocabulary = assembly, assembly.stage.vocabulary

    def goal(self, literals: Sequence[int]) -> str:
        shown = [self._vocabulary.show(literal) for literal in literals]
        return shown[0] if len(shown) == 1 else f"(and {' '.join(shown)})"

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
        topic, index = -(key >> (NOTE_BITS + 1)), (key >> 1) & ((1 << NOTE_BITS) - 1)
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
        self, journals: Sequence[Journal], tick: int, reasons: dict[int, str]
    ) -> list[Event]:
        """Empty the journals. Each agent's events stay in order, whichever thread wrote them."""
        told = [
            (
                entry[3],
                {"tick": tick, "agent": self._vocabulary.name(FIRST_AGENT + entry[3])} | event,
            )
            for journal in journals
            for entry, event in self._read(journal, reasons)
        ]
        for journal in journals:
            journal.entries.count = journal.steps.count = journal.literals.count = 0
        return [event for _, event in sorted(told, key=lambda pair: pair[0])]

    def _read(self, journal: Journal, reasons: dict[int, str]) -> Iterator[tuple[Any, Event]]:
        for entry in np.asarray(journal.entries.values).tolist():
            what, how, detail, agent, happening = entry
            event = {"event": name_of(Happening(happening))}
            event |= self._fields(journal, Happening(happening), what, how, detail)
            if happening == Happening.FAILED:
                event["why"] = name_of(Outcome(detail))
                event |= {"reason": reasons[agent]} if agent in reasons else {}
            yield entry, event

    def _fields(
        self, journal: Journal, happening: Happening, what: int, how: int, detail: int
    ) -> Event:
        name, show = self._vocabulary.name, self._vocabulary.show
        match happening:
            case Happening.PERCEPT:
                return {"term": show(what), "source": name(how)}
            case Happening.GOAL | Happening.STALL | Happening.NO_PLAN | Happening.PLAN:
                fields: Event = {"term": self.goal(journal.literals.cells[what:how].tolist())}
                if happening == Happening.GOAL:
                    return fields | {"need": name(detail)}
                return (
                    fields | self._plan(journal, detail) if happening == Happening.PLAN else fields
                )
            case Happening.ACT | Happening.DONE | Happening.FAILED:
                step = journal.steps.cells[what]
                has_moved = happening == Happening.DONE and step["action"] == WANDER
                return {"term": self.step(step)} | (
                    {"to": name(int(step["arguments"][0]))} if has_moved else {}
                )
            case Happening.REACT | Happening.LEAK:
                return {"term": name(what)}
            case Happening.SURPRISE:
                return {"term": show(what)}
            case Happening.BLAME:
                return {
                    "term": show(what),
                    "verdict": name_of(Verdict(how)),
                    "culprit": self.culprit(how, detail),
                }
            case Happening.SAY:
                fields = {
                    "term": self.said(what, ~detail if detail < 0 else 0),
                    "to": self.hearer(how),
                }
                return fields | {"act": "ask" if detail < 0 else "teach" if what < 0 else "tell"}
            case Happening.LEARN | Happening.FORGET:
                return self.lore(what) | self.provenance(how)
            case Happening.FAULT:
                fault = self.fault(what, how)
                return {"term": fault.cause, "line": fault.line, "column": fault.column}

    def provenance(self, source: int) -> Event:
        if source >= FIRST_AGENT:
            return {"provenance": "transmitted", "source": self._vocabulary.name(source)}
        return {"provenance": "abduced" if source == SELF else "derived"}

    def _plan(self, journal: Journal, at: int) -> Event:
        heading = np.asarray(journal.steps.cells["arguments"][at]).tolist()
        steps = [self.step(journal.steps.cells[at + 1 + each]) for each in range(heading[LENGTH])]
        return {"steps": steps, "by": METHODS[heading[METHOD]], "fuel": heading[COST]}
