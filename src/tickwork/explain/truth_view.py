"""What is really so around one agent, to set beside what it believes."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tickwork.core.errors import Mistake
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import COUNTED, INDEX, NUMBER, PLACE, BuiltIn
from tickwork.explain.believed import read_claim
from tickwork.explain.mind_view import MindView, records
from tickwork.explain.tree import Reason
from tickwork.flow.graph import UNGATED
from tickwork.flow.grid import corners
from tickwork.language.formulas import expand, forms_in
from tickwork.logic.matching import affirmed, filled, show, subject
from tickwork.planning.schemas import GO
from tickwork.truth.load.terrain import CELL
from tickwork.truth.state import ENDLESS
from tickwork.truth.storage.by_row import count_of_term
from tickwork.truth.storage.values import value_of

_WORD = re.compile(r"[^\s()]+")


class TruthView:
    def __init__(self, mind: MindView) -> None:
        self._mind, self._vocabulary = mind, mind.vocabulary
        self._truth = mind.substrate.truth

    @property
    def place(self) -> int:
        row = self._mind.substrate.state.rows[self._mind.slot]
        return PLACE + int(self._truth.state.population.places[row])

    def count(self, term: Term) -> int:
        """How many there are on a ground term's subject."""
        fact = self._mind.outward(subject(term))
        if term.predicate == BuiltIn.BETRAYED:  # Truth does not store it, but a query finds it.
            return int(self._truth.ask([read_one(self._vocabulary.show(fact))]).holds())
        return count_of_term(self._truth.state, self._vocabulary, fact)

    def word(self, cell: Term) -> int:
        return int(
            value_of(self._truth.state, int(self._vocabulary.pack(self._mind.outward(cell))))
        )

    def _holds(self, condition: Term) -> bool | None:
        """None if it asks what only a mind can say, such as an `age`."""
        text = _put_in(self._vocabulary.show(condition), {"self": self._mind.name})
        try:
            return self._truth.ask([read_one(text)]).holds()
        except Mistake:
            return None

    def is_so(self, term: Term) -> bool:
        if term.predicate in self._vocabulary.conditions:
            return self._holds(term) is not False
        wanted = int(term.arguments[-1]) - NUMBER if term.predicate in COUNTED else 1
        return (self.count(term) >= wanted) != term.negated

    def bears_out(self, belief: str) -> bool:
        """Whether a belief, as `Believed` lists it, is so. It may state a number."""
        term, number = read_claim(self._vocabulary, read_one(belief))
        if number is None:
            return self.is_so(term)
        if term.predicate in COUNTED:
            return self.count(term) >= number
        shown = self._mind.wording.number(int(self._vocabulary.pack(term)), self.word(term))
        return float(shown) == float(number)

    def verdict(self, term: Term) -> str:
        """In words, for a ground term."""
        if self._mind.minds.traits.is_event[term.predicate]:
            return "an event, of which the world keeps no record"
        if term.predicate in self._vocabulary.conditions and self._holds(term) is None:
            return "a matter of belief alone"
        words = f"really {'true' if self.is_so(term) else 'false'}"
        if term.predicate not in COUNTED:
            return words
        count, (first, second) = self.count(term), map(self._vocabulary.name, term.arguments[:2])
        amount = {0: "no", ENDLESS: "endless"}.get(count, f"{count:,}")
        if term.predicate == BuiltIn.HOLDS:
            return f"{words}: {first} holds {amount} {second}"
        return f"{words}: {amount} {first} at {second}"

    def examples(self, pattern: Term, most: int) -> tuple[list[Term], int]:
        """Some true instances of an open term, and how many there are."""
        conditions = [show(self._vocabulary, self._mind.outward(affirmed(pattern)))]
        if pattern.predicate == BuiltIn.AT_AGENT and isinstance(pattern.arguments[0], str):
            conditions.append(f"(is {pattern.arguments[0]} ?its-kind)")
        if pattern.predicate == BuiltIn.AT_THING and isinstance(pattern.arguments[0], str):
            conditions.append(f"(is {pattern.arguments[0]} thing)")
        batch, _ = self._truth.ask(list(map(read_one, conditions))).batch()
        rows = (
            {name: int(atoms[row]) for name, atoms in batch.columns.items()}
            for row in range(min(batch.rows, most))
        )
        return [filled(affirmed(pattern), row) for row in rows], batch.rows

    def paths_from(self, place: int) -> Iterator[tuple[int, tuple[Term, ...]]]:
        """Where each leads, and what its gate asks for."""
        for way in records(self._truth.state.places.ways[place & INDEX]):
            gate = () if way["gate"] == UNGATED else self._truth.gates[way["gate"]]
            yield PLACE + (place & INDEX) + way["offset"], tuple(gate)

    def shut_gate(
        self, origin: int, target: int, gate: tuple[Term, ...], holds: Callable[[Term], bool]
    ) -> Reason | None:
        wanting = [self._vocabulary.show(term) for term in gate if not holds(term)]
        start, end = self._vocabulary.name(origin), self._vocabulary.name(target)
        text = f"the gate from {start} to {end} is shut: it needs {' and '.join(wanting)}"
        return Reason("gate", text, origin=start, to=end, needs=wanting) if wanting else None

    def trap(self) -> Reason | None:
        here, name = self.place, self._vocabulary.name(self.place)
        paths = [(target, gate) for target, gate in self.paths_from(here) if target != here]
        gates = [self.shut_gate(here, *path, self.is_so) for path in paths]
        walls = [self._blocked_cells(here, target)[:1] for target, _ in paths]
        barriers = [gate or next(iter(wall), None) for gate, wall in zip(gates, walls, strict=True)]
        if None in barriers:
            return None
        cause = "every gate is shut" if all(gates) else "every way is barred"
        text = f"there is no way out of {name}: {cause if paths else 'no path leaves it'}"
        return Reason("no-way-out", text, barriers, place=name)

    def hindrances(self, step: Any) -> list[Reason]:
        """What would make a step fail if it finished now, whatever others do."""
        if step["action"] == GO:
            return self._barriers(int(step["arguments"][0]))
        schema = self._mind.assembly.library.schemas[step["action"]]
        action = self._mind.assembly.repertoire.actions.get(schema.name)
        if action is None:
            return []
        atoms = np.asarray(step["arguments"]).tolist()
        values = dict(zip(schema.variables, map(self._vocabulary.name, atoms), strict=False))
        values = {name: self._mind.name if v == "self" else v for name, v in values.items()}
        values["self"] = self._mind.name
        taken = (self._supply_for(node, values) for node in action.does if node.is_form("take"))
        wanted = [_put_in(str(node), values) for node in action.really] + [*filter(None, taken)]
        joined = [text for text in wanted if "?" in text]
        conditions = [text for text in wanted if text not in joined]
        conditions += [f"(and {' '.join(joined)})"] if joined[1:] else joined
        return [
            Reason("missing", f"it really needs {text}, which is false", term=text)
            for text in dict.fromkeys(conditions)
            if not self._truth.ask([read_one(text)]).holds()
        ]

    def _barriers(self, target: int) -> list[Reason]:
        here = self.place
        paths = [gate for end, gate in self.paths_from(here) if end == target]
        gates = [self.shut_gate(here, target, gate, self.is_so) for gate in paths]
        if target == here or None in gates:
            return [] if target == here else self._blocked_cells(here, target)
        start, end = self._vocabulary.name(here), self._vocabulary.name(target)
        text = f"{end} is not next to {start}, and one step follows one path"
        no_path = Reason("no-path", text, origin=start, to=end)
        return [gate for gate in gates if gate] or [no_path]

    def _blocked_cells(self, here: int, target: int) -> list[Reason]:
        """The cell that a step enters, and those that it passes between."""
        if not self._truth.state.places.has_terrain:
            return []
        grid, reasons = self._truth.state.places.grid, []
        row = int(self._mind.substrate.state.rows[self._mind.slot])
        for cell in dict.fromkeys([target & INDEX, *corners(grid, here & INDEX, target & INDEX)]):
            if condition := self._truth.terrain.blocks(cell, row):
                name = self._vocabulary.name(PLACE + cell)
                held = _put_in(str(condition), {CELL: name, "self": self._mind.name})
                reasons.append(Reason("blocked", f"{name} is blocked: {held}", place=name))
        return reasons

    def _supply_for(self, take: Node, values: dict[str, str]) -> str | None:
        """The condition that a `take` implies, unless chance decides its amount."""
        thing, holder, *amount = take.form().arguments(2, 3)
        what, whose = _put_in(str(thing), values), _put_in(str(holder), values)
        count = "".join(f" {_put_in(str(n), values)}" for n in amount if str(n) != "1")
        parts = forms_in(expand(self._vocabulary.formulas, n) for n in amount)
        is_drawn = any(part.is_form("uniform", "normal", "pick") for part in parts)
        if "?" in what + whose + count or count == " 0" or is_drawn:
            return None
        is_place = self._vocabulary.find(whose, "place") is not None
        return f"(at {what} {whose}{count})" if is_place else f"(holds {whose} {what}{count})"


def _put_in(text: str, values: dict[str, str]) -> str:
    return _WORD.sub(lambda word: values.get(word[0], word[0]), text)
