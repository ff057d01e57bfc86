"""Tells whoever watches what each of the user's lines did: the trace, and `why`."""

import linecache
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tickwork.classes.program import Classes
from tickwork.classes.runtime.links import push_links
from tickwork.classes.runtime.state import (
    ANY_KIND,
    EVERYONE,
    NO_AGENT,
    UNBORN,
    UNGUARDED,
    Callback,
    ClassRun,
)
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.terms import FIRST_AGENT, PLACE
from tickwork.truth.rules.trace import CODE_ONLOOKER, CodeLine, CodeOnlooker
from tickwork.truth.state import NOBODY
from tickwork.truth.substrate import TruthSubstrate


def onlooker_of(truth: TruthSubstrate) -> CodeOnlooker | None:
    onlooker = CODE_ONLOOKER.get()
    return onlooker if onlooker and onlooker.truth is truth.state else None


class _Announced(NamedTuple):
    request: int
    row: int
    line: CodeLine
    before: set[str]


class Tracer:
    """For one step. A change is announced before it is made, and told at the next one."""

    def __init__(
        self,
        truth: TruthSubstrate,
        classes: Classes,
        run: ClassRun,
        attributes: Sequence[Attribute],
    ) -> None:
        self._truth, self._stage, self._onlooker = truth, truth.stage, onlooker_of(truth)
        self._classes, self._run, self._attributes = classes, run, attributes
        self._pending: _Announced | None = None
        if self._onlooker:
            self._onlooker.see(None)
        self._guard()

    def _guard(self) -> None:
        """Each announcement calls Python, so one agent's story leaves the others at full speed."""
        agents, wants_others = set[int](), False
        if self._onlooker:
            agents, wants_others = {*self._onlooker.agents}, self._onlooker.wants_others
        if self._stage.events is not None:
            agents |= self._stage.watched or set()
        is_of_all = self._stage.events is not None and self._stage.watched is None
        if is_of_all or len(agents) + wants_others > 1:
            self._run.guarded = EVERYONE
        elif not agents:
            self._run.guarded = NO_AGENT if wants_others else UNGUARDED
        elif min(agents) >= self._run.truth.population.born:
            self._run.guarded = UNBORN
        else:
            row = self._truth.row_of(min(agents))
            self._run.guarded = UNGUARDED if row == NOBODY else row

    def expect(self, request: int, row: int) -> None:
        self.flush()
        run = self._run
        file, number = self._classes.spot(run)
        line = CodeLine(
            f"{Path(file).name}:{number}",
            linecache.getline(file, number).strip(),
            None if run.actor == NOBODY else self._name(run.actor),
            int(run.ids[row]) if request == Callback.REMOVAL else None,
        )
        is_told = self._stage.events is not None and row != NO_AGENT
        self._pending = _Announced(
            request, row, line, self._state(request, row) if is_told else set()
        )
        if run.guarded == UNBORN and run.truth.population.born in self._watched():
            run.guarded = EVERYONE  # Its row is not known until it has been born.

    def _watched(self) -> frozenset[int]:
        return (self._onlooker and self._onlooker.agents) or self._stage.watched or frozenset()

    def flush(self) -> None:
        change, self._pending = self._pending, None
        if change is None:
            return
        if self._onlooker:
            self._onlooker.see(change.line)
        if self._stage.events is not None and change.request == Callback.BIRTH:
            self._tell_of_birth(change.line)
        elif self._stage.events is not None and change.row != NO_AGENT:
            self._tell_of_change(change)
        if change.request == Callback.BIRTH:
            self._guard()

    def _name(self, row: int) -> str:
        return self._stage.vocabulary.name(FIRST_AGENT + int(self._run.ids[row]))

    def _state(self, request: int, row: int) -> set[str]:
        """The effects that would bring about how an agent now stands, in one respect."""
        run, name, vocabulary = self._run, self._name(row), self._stage.vocabulary
        if request >= Callback.WRITE:
            column = request - Callback.WRITE
            return {f"(set ({self._attributes[column].name} {name}) {run._views[column][row]})"}
        if request == Callback.REMOVAL:
            return {f"(remove {name})"} if run.is_removed[row] else set()
        if request == Callback.LINK:
            return {f"(assert (linked {name} {other}))" for other in self._linked_to(row)}
        if len(run.plane.size):
            point = {"x": run.plane.xs[row], "y": run.plane.ys[row]}
            return {f"(set ({axis} {name}) {at})" for axis, at in point.items()}
        return {f"(move {name} {vocabulary.name(PLACE + int(run.places[row]))})"}

    def _linked_to(self, row: int) -> list[str]:
        run = self._run
        start = run.found.count
        push_links(run, row, ANY_KIND)
        others, run.found.count = run.found.values[start:].tolist(), start
        return list(map(self._name, others))

    def _tell_of_change(self, change: _Announced) -> None:
        request, row, line, before = change
        after, agent = self._state(request, row), int(self._run.ids[row])
        lost = {each.replace("assert", "retract", 1) for each in before - after}
        if does := sorted(after - before | (lost if request == Callback.LINK else set())):
            self._stage.tell("code", agent, line.spot, does=does, actor=line.actor)
        if does and request == Callback.REMOVAL:
            self._stage.tell("remove", agent, self._kind(row))

    def _tell_of_birth(self, line: CodeLine) -> None:
        row = int(self._run.roster.values[-1])
        agent, place = int(self._run.ids[row]), PLACE + int(self._run.places[row])
        does = [f"(spawn {self._kind(row)} {self._stage.vocabulary.name(place)})"]
        self._stage.tell("code", agent, line.spot, does=does, actor=line.actor)
        self._stage.tell("spawn", agent, self._kind(row))

    def _kind(self, row: int) -> str:
        return self._truth.kinds[self._run.kinds[row]].name
