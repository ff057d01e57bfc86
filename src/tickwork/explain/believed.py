"""What one mind believes. Whatever needs a proof is put to the prover that the mind itself uses."""

import functools
import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from tickwork.core.containers.vector import Vector
from tickwork.core.forms import require_bound, without_nots
from tickwork.core.limits import COUNT
from tickwork.core.notation.symbols import Term, Vocabulary, patterns
from tickwork.core.notation.syntax import Form, Node, Number
from tickwork.core.notation.terms import (
    COUNTED,
    DENIED,
    FIRST_AGENT,
    MOST_COUNT,
    NUMBER,
    PREDICATE_SHIFT,
    SELF,
    UNBOUND,
)
from tickwork.embodiment.polls import poll_beliefs, poll_solutions
from tickwork.explain.mind_view import MindView, Record, records, strength
from tickwork.logic.clauses import EQUAL, Clause
from tickwork.logic.knowledge import FRESH, HALF, ONE, Note
from tickwork.logic.matching import Bindings, affirmed, atoms_in, filled, subject, unify
from tickwork.minds.traits import NONE, UNIT, Trait

MOST_INSTANCES = 1024
"""Of one open term, how many are listed from common knowledge, and how many from rules."""


def read_claim(vocabulary: Vocabulary, node: Node) -> tuple[Term, Fraction | None]:
    """A term, and its number if it is `(= cell number)` or has a count too large for a literal."""
    scope, (form, negated) = {"self": "agent"}, without_nots(node)
    if found := vocabulary.find_condition(str(form)):
        return found._replace(negated=negated), None
    if node.is_form("="):
        cell, number = form.parts(2)[0]
        term = vocabulary.cell(cell, scope)
        require_bound(cell, term.variables, ())
        return term, number.number(-math.inf, math.inf)
    *start, count = form.items or [form]
    if node.is_form("holds", "at") and isinstance(count, Number) and count.value > MOST_COUNT:
        return vocabulary.bound_term(Form(form.source, form.offset, (*start,)), scope), count.value
    return vocabulary.term(node, scope), None


class Believed:
    def __init__(self, mind: MindView) -> None:
        self.mind, self._vocabulary = mind, mind.vocabulary
        self._common = np.asarray(mind.worker.context.knowledge.common)["literal"]

    @functools.cached_property
    def said(self) -> dict[Term, Record]:
        """Its own assertions by subject, each with its `term`."""
        own = (each for each in self.mind.assertions if each["literal"] >= 0)
        said = (each | {"term": self._vocabulary.unpack(each["literal"])} for each in own)
        return {subject(each["term"]): each for each in said}

    @functools.cached_property
    def values(self) -> dict[Term, Record]:
        """Its own beliefs about cells and large counts, each with the fields of an assertion."""
        own, notes = self.mind.minds.values.own, self.mind.notes(Note.TRUST)
        of_informants = int(self.mind.traits[Trait.TRUST]) * ONE // UNIT
        values = {}
        for each in records(own[self.mind.slot]) if len(own) else ():
            trust = of_informants if each["source"] >= FIRST_AGENT else ONE
            trust = notes[each["source"]]["confidence"] if each["source"] in notes else trust
            term = subject(self._vocabulary.unpack(each["literal"]))
            values[term] = each | {"term": term, "trust": trust}
        return values

    def number(self, believed: Record) -> int | float:
        attribute = self._vocabulary.attribute_of(believed["term"].predicate)
        return attribute.number(believed["word"]) if attribute else int(believed["word"])

    def _with_exact_count(self, term: Term) -> Term:
        is_cut_short = term.arguments[-1:] == (NUMBER + MOST_COUNT,) and not term.negated
        if not is_cut_short or subject(term) not in self.values:
            return term
        count = self.values[subject(term)]["word"]
        return (
            term._replace(arguments=(*term.arguments[:-1], str(count))) if count <= COUNT else term
        )

    def memory_for(self, assertion: Record) -> int:
        """That of the sense which showed it, or else the mind's."""
        memories, source = self.mind.worker.context.knowledge.memories, assertion["source"]
        own = int(memories[source]) if source < len(memories) else 0
        return own or int(self.mind.traits[Trait.MEMORY])

    def is_too_old(self, assertion: Record) -> bool:
        return assertion["tick"] < self.mind.tick - self.memory_for(assertion)

    def is_held(self, assertion: Record) -> bool:
        return not self.is_too_old(assertion) and strength(assertion) > HALF

    def rules_for(self, term: Term) -> Iterator[tuple[int, Clause, Bindings]]:
        """Each rule of the mind's, held or doubted, that concludes it."""
        for index in self.mind.rules:
            clause = self.mind.assembly.rules.clauses[index]
            if (bindings := unify(clause.head, term, {})) is not None:
                yield index, clause, bindings

    def believes(self, term: Term) -> bool:
        """With variables: whether it believes some instance, or for a denial none."""
        if term.predicate == EQUAL:
            return bool(term.variables) or (term.arguments[0] == term.arguments[1]) != term.negated
        if term.variables:
            return bool(self.instances(affirmed(term))) != term.negated
        return bool(self._poll([self._vocabulary.pack(term)])[0])

    def accepts(self, term: Term, number: Fraction | None) -> bool:
        """Whether it believes what `read_claim` has read."""
        term = self.mind.inward(term)
        if number is None:
            return self.believes(term)
        if term.predicate in COUNTED:
            own = self.values.get(term)
            return bool(own and own["word"] >= number and self.believes(term))
        word, literal = self.word_of(term), int(self._vocabulary.pack(term))
        exact = self.number({"term": term, "word": word})
        return float(number) in (exact, float(self.mind.wording.number(literal, word)))

    def known_word(self, cell: Term) -> int | None:
        """What common knowledge says of a cell."""
        common = self.mind.minds.values.common
        known = common["word"][common["literal"] == self._vocabulary.pack(self.mind.outward(cell))]
        return int(known[0]) if len(known) else None

    def word_of(self, cell: Term) -> int:
        """Its own belief, or else common knowledge, or else the attribute's `:start`."""
        if (own := self.values.get(cell)) and self.is_held(own):
            return int(own["word"])
        known = self.known_word(cell)
        return (
            int(self.mind.minds.values.ranges["start"][cell.predicate]) if known is None else known
        )

    def lineage(self, term: Term) -> list[Record] | None:
        """What a ground term rests on, breadth first, or None if it is not believed."""
        support = self.mind.worker.context.prover.support
        return records(support.values) if self.believes(term) else None

    @property
    def ran_dry(self) -> bool:
        """Whether the last question used all the fuel that a thought may have."""
        return self.mind.worker.context.prover.fuel == 0

    def instances(self, pattern: Term) -> list[Term]:
        """Believed facts that fit: first those that are asserted, then those that rules give."""
        own = [e["term"] for e in self.said.values() if e["term"].predicate == pattern.predicate]
        common = map(self._vocabulary.unpack, self._common_fitting(pattern).tolist())
        candidates = itertools.chain(own, common, self._concluded(pattern))
        fitting = [
            term
            for term in dict.fromkeys(candidates)
            if not term.negated and unify(pattern, term, {}) is not None
        ]
        proved = self._poll(list(map(self._vocabulary.pack, fitting)))
        distinct: dict[Term, Term] = {}
        for term in itertools.compress(fitting, proved):
            distinct.setdefault(subject(term), term)
        return list(distinct.values())

    def extend(self, pattern: Term, rows: list[Bindings]) -> list[Bindings]:
        """The ways to go on from these bindings so that the pattern is believed too."""
        extended: list[Bindings] = []
        for row in rows:
            term = filled(pattern, row)
            if term.negated or not term.variables:
                extended += [row] * self.believes(term)
            else:
                extended += filter(None, (unify(term, each, row) for each in self.instances(term)))
        return extended

    def listing(self) -> dict[str, Record]:
        """What it holds by its own assertions, and what its rules add. Not common knowledge."""
        show, listed = self._vocabulary.show, {}
        for assertion in filter(self.is_held, self.said.values()):
            if self.mind.inward(assertion["term"]) == assertion["term"]:
                term = self._with_exact_count(assertion["term"])
                listed[show(term)] = self.origin(assertion, strength(assertion))
        for cell, believed in self.values.items():
            if self._vocabulary.attribute_of(cell.predicate) and self.is_held(believed):
                shown = self.mind.wording.value(believed["literal"], believed["word"])
                listed[shown] = self.origin(believed, strength(believed))
                listed[shown]["value"] = self.number(believed)
        clauses, rules = self.mind.assembly.rules.clauses, self.mind.rules
        built_in = self.mind.assembly.repertoire.common_rules
        held = (index for index in rules if rules[index]["held"] and index not in built_in)
        heads = dict.fromkeys(filled(clauses[index].head, {}) for index in held)
        for head in (each for each in heads if each.predicate not in self._vocabulary.conditions):
            for term in self.instances(head):
                links = self.lineage(term)
                if links and links[0]["rule"] != NONE:
                    listed[show(term)] = self._inference(links)
        return listed

    def origin(self, assertion: Record, confidence: int) -> Record:
        return {
            "source": self._vocabulary.name(assertion["source"]),
            "rule": None,
            "tick": min(assertion["tick"], self.mind.tick),
            "in_view": assertion["tick"] >= FRESH,
            "confidence": confidence / ONE,
        }

    def _inference(self, links: list[Record]) -> Record:
        """It is as old and as weak as anything that it rests on."""
        oldest = min((link["tick"] for link in links if link["rule"] == NONE), default=0)
        weakest = min(link["strength"] for link in links)
        origin = self.origin({"source": SELF, "tick": min(oldest, self.mind.tick)}, weakest)
        return origin | {"rule": self.mind.assembly.rule_names[links[0]["rule"]]}

    def _poll(self, literals: list[int]) -> Any:
        proved = np.zeros(len(literals), bool)
        asker = np.full(len(literals), self.mind.atom, np.int64)
        poll_beliefs(self.mind.worker, asker, np.array(literals, np.int64), proved)
        return proved

    def _common_of(self, predicate: int) -> Any:
        bounds = [predicate << PREDICATE_SHIFT, ((predicate + 1) << PREDICATE_SHIFT) - 1]
        return self._common[slice(*np.searchsorted(self._common, bounds))]

    def _common_fitting(self, pattern: Term) -> Any:
        literals = self._common_of(pattern.predicate)
        for position, atom in enumerate(pattern.arguments):
            if isinstance(atom, int) and atom < NUMBER:
                atoms = atoms_in(self._vocabulary, literals, pattern.predicate, position)
                literals = literals[atoms == atom]
        return literals[literals & DENIED == 0][:MOST_INSTANCES]

    def _concluded(self, pattern: Term) -> list[Term]:
        if not any(self.mind.rules[index]["held"] for index, _, _ in self.rules_for(pattern)):
            return []
        # In the head of a rule, an argument may be a nested term, which no fact has.
        given = (
            a if isinstance(a, int | str) else f"? {at}" for at, a in enumerate(pattern.arguments)
        )
        question = Term(pattern.predicate, tuple(given))
        if not (names := list(dict.fromkeys(question.variables))):
            return [question]
        bindings, answers = np.full(len(names), UNBOUND, np.int32), Vector[np.int32]()
        asked = patterns([question], names)
        poll_solutions(self.mind.worker, self.mind.slot, asked, bindings, answers, MOST_INSTANCES)
        rows = np.reshape(answers.values, (-1, len(names))).tolist()
        return [filled(question, dict(zip(names, row, strict=True))) for row in rows]
