"""Why a mind believes a number, or a condition that it works out."""

from collections.abc import Callable, Iterator

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import COUNTED
from tickwork.explain.believed import Believed
from tickwork.explain.mind_view import Record
from tickwork.explain.tree import Reason
from tickwork.explain.truth_view import TruthView
from tickwork.logic.clauses import EQUAL
from tickwork.logic.matching import affirmed, filled, subject, unify

MOST_READ = 8
"""Of the values and facts that one condition looked at."""


class ValueReasons:
    def __init__(
        self,
        believed: Believed,
        reality: TruthView,
        belief: Callable[[Term], Reason],
        testimony: Callable[[Record], Reason],
    ) -> None:
        """`belief` explains any term, and `testimony` says where one belief came from."""
        self._believed, self._reality, self._mind = believed, reality, believed.mind
        self._belief, self._testimony = belief, testimony
        self._vocabulary = believed.mind.vocabulary

    def explains(self, term: Term) -> bool:
        is_cell = term.predicate >= 0 and self._vocabulary.attribute_of(term.predicate)
        return bool(is_cell) or term.predicate in self._vocabulary.conditions

    def of(self, term: Term) -> Reason:
        if term.predicate in self._vocabulary.conditions:
            return self._condition(term)
        return self._cells(term) if term.variables else self._cell(affirmed(term))

    def _cell(self, cell: Term) -> Reason:
        literal, own = int(self._vocabulary.pack(cell)), self._believed.values.get(cell)
        verb, word = "believes", self._believed.word_of(cell)
        if own and self._believed.is_held(own):
            grounds = [self._testimony(own)]
        elif self._believed.known_word(cell) is not None:
            grounds = [Reason("source", "it is common knowledge", source="common")]
        else:
            verb, grounds = "assumes", [self._ignorance(own)]
        shown, really = self._mind.wording.value(literal, word), self._reality.word(cell)
        truth = "true" if really == word else self._mind.wording.number(literal, really)
        number = self._believed.number({"term": cell, "word": word})
        fields = {"term": self._vocabulary.show(cell), "value": number, "really": really == word}
        text = f"{verb} {shown} [really {truth}]"
        return Reason("value", text, grounds, believed=verb == "believes", **fields)

    def _ignorance(self, own: Record | None) -> Reason:
        if own is None:
            return Reason("silence", "it has no word of it, so it goes by the attribute's :start")
        shown = self._mind.wording.value(own["literal"], own["word"])
        if self._believed.is_too_old(own):
            return Reason("forgotten", f"it has forgotten {shown}", [self._testimony(own)])
        text = f"it has too little trust in the claim that {shown}"
        return Reason("distrust", text, [self._testimony(own)])

    def _cells(self, pattern: Term) -> Reason:
        held = (cell for cell, own in self._believed.values.items() if self._believed.is_held(own))
        found = [cell for cell in held if unify(pattern, cell, {}) is not None]
        shown = self._vocabulary.show(pattern)
        text = f"has word of {len(found) or 'no'} {shown}"
        grounds = map(self._cell, found[:MOST_READ])
        return Reason("value", text, grounds, term=shown, believed=bool(found), really=True)

    def _condition(self, term: Term) -> Reason:
        shown, is_believed = self._vocabulary.show(term), self._believed.believes(term)
        is_computed = term.predicate in self._mind.assembly.repertoire.formulas.tests
        parts = self._read() if is_computed else self._premises(affirmed(term))
        grounds = [] if term.variables else [*map(self._belief, list(parts)[:MOST_READ])]
        stance = "believes" if is_believed else "does not believe"
        text = f"{stance} {shown} [{self._reality.verdict(term)}]"
        really = self._reality.is_so(term)
        return Reason("belief", text, grounds, term=shown, believed=is_believed, really=really)

    def _read(self) -> Iterator[Term]:
        """What the last question looked at, with each count as it is believed."""
        read = self._mind.worker.context.knowledge.cells_read.values.tolist()
        for term in map(subject, map(self._vocabulary.unpack, dict.fromkeys(read))):
            said = self._believed.said.get(term) if term.predicate in COUNTED else None
            yield said["term"] if said and self._believed.is_held(said) else term

    def _premises(self, term: Term) -> Iterator[Term]:
        """Those of every branch."""
        for _, clause, bindings in self._believed.rules_for(term):
            yield from (filled(each, bindings) for each in clause.body if each.predicate != EQUAL)
