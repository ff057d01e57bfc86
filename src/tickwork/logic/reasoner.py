"""The prover on its own: facts and rules from text, and answers as text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import Source
from tickwork.core.kernel import kernel
from tickwork.core.notation.reader import read
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.syntax import Form, Node, Number, Word
from tickwork.core.notation.terms import UNBOUND
from tickwork.core.rows import Array
from tickwork.logic.clauses import (
    Argument,
    Clause,
    Nested,
    NestedLiteral,
    read_literals,
    read_rule,
    simplified,
    variables_of,
)
from tickwork.logic.knowledge import Assertion, Knowledge, assertions
from tickwork.logic.lineage import trace
from tickwork.logic.rules import NONE, Rules
from tickwork.logic.tableau import Prover
from tickwork.logic.tabling import ALL, Proof, search


class Reason(NamedTuple):
    """One link of a lineage: a fact as it is written, or a rule's name."""

    text: str
    is_rule: bool
    depth: int


@dataclass(frozen=True)
class Reply:
    """True if the question was proved."""

    proof: Proof
    answers: list[dict[str, str]]
    """The values of the question's variables. Out of fuel, those found so far."""
    support: list[Reason]
    """The lineage of the first answer, nearest link first."""
    fuel_used: int

    def __bool__(self) -> bool:
        return self.proof == Proof.PROVED


class Question(NamedTuple):
    values: dict[str, Argument]
    """What each of its variables equals, once every `=` is solved."""
    slots: list[str]
    bindings: Array[np.int32]


class Reasoner:
    """Reads `(fact literal …)` and `(rule name head :if (…))`. Using a predicate declares it."""

    def __init__(self, text: str, name: str = "<rules>") -> None:
        self.vocabulary = vocabulary = Vocabulary()
        vocabulary.predicate_ids.clear()
        facts: list[Node] = []
        rules: list[tuple[str, Node, tuple[Node, ...]]] = []
        for form in (node.form() for node in self._read(Source(name, text))):
            if form.head == "fact":
                facts += form.arguments(1)
                form.options()
            else:
                form.items[0].one_of("form", ("fact", "rule"))
                (title, head), options = form.parts(2, "if")
                body = options["if"].form().items if options else ()
                rules.append((title.name(), head, body))
        for node in facts + [each for _, head, body in rules for each in (head, *body)]:
            self._declare(node)
        vocabulary.seal()
        vocabulary.most_agents = 0  # With no agents, `self` and `#7` are names like any other.
        knowledge = Knowledge(layouts=vocabulary.layouts, common=self._assertions(facts))
        self.prover = Prover(knowledge=knowledge, rules=Rules())
        self._titles = [title for title, _, _ in rules]
        for _, head, body in rules:
            self.prover.rules.add(read_rule(head, body, vocabulary), kinds=[0])

    def ask(self, text: str, most: int = ALL, fuel: int = limits.PROOF_FUEL) -> Reply:
        """Find up to `most` ways in which all the literals of the text hold."""
        question, fuel = self.pose(text), min(max(fuel, 0), limits.PROOF_FUEL)
        self.prover.fuel = fuel
        proof = Proof(consult(self.prover, question.bindings, min(max(most, 1), ALL)))
        answers = [self._answer(question, each) for each in self.prover.solutions.values.tolist()]
        return Reply(proof, answers, list(self._support()), fuel - self.prover.fuel)

    def pose(self, text: str) -> Question:
        """Set the question that `consult` answers."""
        source = Source("<question>", text)
        literals = read_literals(self._read(source), self.vocabulary)
        names = variables_of(literals)
        head, body = simplified(
            Clause(NestedLiteral(0, tuple(names)), tuple(literals)), Node(source, 0)
        )
        script = self.prover.question
        script.goals.count = script.shapes.count = 0
        bindings = np.full(script.write(Clause(NestedLiteral(0, ()), body)), UNBOUND, np.int32)
        return Question(dict(zip(names, head.arguments, strict=True)), variables_of(body), bindings)

    def _read(self, source: Source) -> list[Node]:
        def as_words(node: Node) -> Node:
            if isinstance(node, Form):
                return Form(source, node.offset, tuple(map(as_words, node)))
            name = str(node) if isinstance(node, Number) else node.word()
            self.vocabulary.add_word(name)
            return Word(source, node.offset, name)

        return [as_words(node) for node in read(source)]

    def _declare(self, node: Node) -> None:
        form = node.form()
        if form.head == "not":
            self._declare(form.parts(1)[0][0])
        elif form.head != "=" and form.head not in self.vocabulary.predicate_ids:
            arity = len(form.arguments(0, limits.ARITY))
            self.vocabulary.add_predicate(form.head, ["symbol"] * arity)

    def _assertions(self, facts: list[Node]) -> Array[Assertion]:
        """Of two that speak of one fact, the later wins."""
        said = {literal >> 1: literal for literal in map(self.vocabulary.literal, facts)}
        return assertions(sorted(said.values()))

    def _answer(self, question: Question, solution: int) -> dict[str, str]:
        frame = self.prover.attempts.cells["frame"][solution]
        values = self.prover.frames.cells[frame : frame + len(question.slots)].tolist()
        bound = dict(zip(question.slots, values, strict=True))
        shown = {name: self._show(value, bound) for name, value in question.values.items()}
        return {name: text for name, text in shown.items() if text}

    def _show(self, argument: Argument, bound: dict[str, int]) -> str:
        """A value as it would be written, or nothing if it is unbound."""
        pieces: list[str] = []
        pending: list[Argument | None] = [argument]
        while pending and len(pieces) < limits.PROOF_FUEL:
            part = pending.pop()
            part = bound.get(part, UNBOUND) if isinstance(part, str) else part
            if part == UNBOUND:
                return ""
            if isinstance(part, int) and part < UNBOUND:
                term = self.prover.terms.rows[-2 - part]
                part = Nested(term["functor"], tuple(term["arguments"][: term["arity"]].tolist()))
            if isinstance(part, Nested):
                pieces.append(f" ({self.vocabulary.name(part.functor)}")
                pending += [None, *reversed(part.arguments)]
            else:
                pieces.append(")" if part is None else f" {self.vocabulary.name(part)}")
        return "".join(pieces).lstrip() + " …" * bool(pending)

    def _support(self) -> Iterator[Reason]:
        for literal, rule, _, _, depth, _ in self.prover.support.values.tolist():
            text = self.vocabulary.show(literal) if rule == NONE else self._titles[rule]
            yield Reason(text, rule != NONE, depth)


@kernel
def consult(prover: Prover, bindings: Array[np.int32], most: int) -> int:
    """Search for solutions of the question that was posed, and trace the first."""
    proof = search(prover, bindings, most, False)
    prover.support.count = 0
    if prover.solutions.count:
        trace(prover, prover.solutions.cells[0])
    return proof
