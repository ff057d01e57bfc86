"""Tells whoever watches what each of the user's lines did, in the words of the world language."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tickwork.classes.program import Classes
from tickwork.classes.runtime.links import push_links
from tickwork.classes.runtime.state import ANY_KIND, NO_AGENT, Request, Run
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.terms import FIRST_AGENT, PLACE
from tickwork.core.substrate import Stage
from tickwork.truth.state import NOBODY


class Tracer:
    """A change is announced before it is made, so each is told when the next is announced."""

    def __init__(
        self, stage: Stage, classes: Classes, run: Run, attributes: Sequence[Attribute]
    ) -> None:
        self._stage, self._classes, self._run, self._attributes = stage, classes, run, attributes
        self._pending: Callable[[], None] | None = None

    def flush(self) -> None:
        if self._pending:
            self._pending()
        self._pending = None

    def expect(self, request: int, row: int) -> None:
        self.flush()
        run = self._run
        file, line = self._classes.spot(run)
        spot = f"{Path(file).name}:{line}"
        by = None if run.actor == NOBODY else self._name(run.actor)
        if request == Request.BIRTH:
            born = run.truth.population.born
            self._pending = lambda: self._tell_of_birth(born, spot, by)
        elif row != NO_AGENT:
            before = self._state(request, row)
            self._pending = lambda: self._tell_of_change(request, row, before, spot, by)

    def _name(self, row: int) -> str:
        return self._stage.vocabulary.name(FIRST_AGENT + int(self._run.ids[row]))

    def _state(self, request: int, row: int) -> set[str]:
        """The effects that would bring about how an agent now stands, in one respect."""
        run, name, vocabulary = self._run, self._name(row), self._stage.vocabulary
        if request >= Request.WRITE:
            column = request - Request.WRITE
            return {f"(set ({self._attributes[column].name} {name}) {run._views[column][row]})"}
        if request == Request.REMOVAL:
            return {f"(remove {name})"} if run.is_removed[row] else set()
        if request == Request.LINK:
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

    def _tell_of_change(
        self, request: int, row: int, before: set[str], spot: str, by: str | None
    ) -> None:
        after, agent = self._state(request, row), int(self._run.ids[row])
        lost = {each.replace("assert", "retract", 1) for each in before - after}
        if does := sorted(after - before | (lost if request == Request.LINK else set())):
            self._stage.tell("code", agent, spot, does=does, by=by)
        if does and request == Request.REMOVAL:
            self._stage.tell("remove", agent, self._kind(row))

    def _tell_of_birth(self, agent: int, spot: str, by: str | None) -> None:
        row = int(self._run.roster.values[-1])
        place = self._stage.vocabulary.name(PLACE + int(self._run.places[row]))
        self._stage.tell("code", agent, spot, does=[f"(spawn {self._kind(row)} {place})"], by=by)
        self._stage.tell("spawn", agent, self._kind(row))

    def _kind(self, row: int) -> str:
        atom = self._run.truth.population.kind_atoms[self._run.kinds[row]]
        return self._stage.vocabulary.name(int(atom))
