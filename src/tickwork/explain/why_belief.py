"""Why a mind believes a term, down to sources and ticks, or why it does not."""

from collections import deque
from collections.abc import Iterator

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import FIRST_AGENT, INDEX, NO_FACT, PLACE, PREDICATE_SHIFT, SELF
from tickwork.explain.believed import Believed
from tickwork.explain.memories import hearsay
from tickwork.explain.mind_view import MindView, Record, strength
from tickwork.explain.tree import Reason, ticks
from tickwork.explain.truth_view import TruthView
from tickwork.explain.why_value import ValueReasons
from tickwork.logic.clauses import EQUAL, Clause, NestedLiteral
from tickwork.logic.matching import Bindings, affirmed, filled, is_flat, show, subject, unify
from tickwork.minds.state import SENSE_BITS
from tickwork.minds.traits import NONE

MOST_SHOWN = 5
"""Of the instances of an open term."""
MOST_LINKS = 100
DEEPEST = 3
"""How many rules deep a failed proof is followed."""
MOST_ROWS = 64
"""Of the ways to bind the conditions so far."""


class Justification:
    def __init__(self, mind: MindView) -> None:
        self.mind, self._vocabulary = mind, mind.vocabulary
        self.convictions, self.reality = Believed(mind), TruthView(mind)
        self._values = ValueReasons(self.convictions, self.reality, self.belief, self._testimony)

    def belief(self, term: Term, depth: int = 0) -> Reason:
        """A denial is believed for the reasons that its fact is not."""
        if self._values.explains(term):
            return self._values.of(term)
        shown, fact = show(self._vocabulary, term), affirmed(term)
        if term.variables:
            return self._open_belief(term, depth)
        links, ran_dry = self.convictions.lineage(fact), self.convictions.ran_dry
        is_believed = (links is not None) != term.negated and not (links is None and ran_dry)
        if links is None and ran_dry:
            grounds = [Reason("out-of-fuel", "proving it takes more fuel than a thought may have")]
        else:
            grounds = self._proof(links) if links is not None else [*self.doubts(fact, depth)]
        if term.negated:
            # What it holds instead of the fact is the very denial that was asked about.
            grounds = [
                e for each in grounds for e in (each.children if each.kind == "denial" else [each])
            ]
        stance = "believes" if is_believed else "does not believe"
        text = f"{stance} {shown} [{self.reality.verdict(term)}]"
        really = self.reality.is_so(term)
        return Reason("belief", text, grounds, term=shown, believed=is_believed, really=really)

    def _open_belief(self, term: Term, depth: int) -> Reason:
        shown, found = show(self._vocabulary, affirmed(term)), self.convictions.instances(term)
        examples, count = self.reality.examples(term, 1)
        truth = f"really {count:,}, such as {show(self._vocabulary, examples[0])}" if count else ""
        text = f"believes {len(found) or 'no'} {shown}"
        if not self.mind.minds.traits.is_event[term.predicate]:
            text += f" [{truth or 'really none'}]"
        grounds = [self.belief(each, depth) for each in found[:MOST_SHOWN]]
        grounds = grounds or [*self.doubts(affirmed(term), depth)]
        return Reason("belief", text, grounds, term=shown, believed=bool(found), really=count > 0)

    def _proof(self, links: list[Record]) -> list[Reason]:
        """Links come breadth first and each once, so a rule's premises are the next that fit it."""
        waiting, proof = deque(links[:MOST_LINKS]), list[Reason]()
        rules: deque[tuple[Record, Reason]] = deque()

        def take() -> Reason:
            link = waiting.popleft()
            if link["rule"] == NONE and self._values.explains(cell := self._term_of(link)):
                return self._values.of(cell)
            reason = self._source(link) if link["rule"] == NONE else self.rule(link["rule"])
            rules.extend([(link, reason)] * (link["rule"] != NONE))
            return self._premise(link, reason) if link["depth"] else reason

        while waiting or rules:
            if not rules:
                proof.append(take())
                continue
            parent, reason = rules.popleft()
            clause = self.mind.assembly.rules.clauses[parent["rule"]]
            bindings = self._fit(clause.head, parent, {}) or {}
            for premise in clause.body:
                is_next = waiting and waiting[0]["depth"] == parent["depth"] + 1
                fitted = self._fit(premise, waiting[0], bindings) if is_next else None
                if premise.predicate in self.mind.assembly.repertoire.formulas.tests:
                    reason.children.append(self._values.of(filled(premise, bindings)))
                    while waiting and self._is_cited_by(waiting[0], reason.children[-1]):
                        waiting.popleft()
                elif fitted is not None:
                    bindings = fitted
                    reason.children.append(take())
                elif premise.negated and premise.predicate != EQUAL:
                    absent = show(self._vocabulary, affirmed(filled(premise, bindings)))
                    reason.children.append(
                        Reason("absence", f"nothing shows {absent}", term=absent)
                    )
        if len(links) > MOST_LINKS:
            proof.append(Reason("more", f"and {len(links) - MOST_LINKS:,} more links"))
        return proof

    def _term_of(self, link: Record) -> Term:
        return self._vocabulary.unpack(link["literal"])

    def _fit(self, literal: NestedLiteral, link: Record, bindings: Bindings) -> Bindings | None:
        if link["literal"] == NO_FACT:
            concluded = self.mind.assembly.rules.clauses[link["rule"]].head.predicate
            return bindings if literal.predicate == concluded and not literal.negated else None
        term = self._vocabulary.unpack(link["literal"])
        if literal.negated:
            return unify(subject(filled(literal, {})), subject(term), bindings)
        return None if term.negated else unify(literal, term, bindings)

    def _is_cited_by(self, link: Record, reason: Reason) -> bool:
        shown = link["literal"] != NO_FACT and self._vocabulary.show(self._term_of(link))
        return any(each["term"] == shown for each in reason.children)

    def _premise(self, link: Record, ground: Reason) -> Reason:
        if link["literal"] == NO_FACT:
            return ground
        term = self._vocabulary.unpack(link["literal"])
        shown, really = self._vocabulary.show(term), self.reality.is_so(term)
        text = f"believes {shown} [{self.reality.verdict(term)}]"
        return Reason("belief", text, [ground], term=shown, believed=True, really=really)

    def _source(self, link: Record) -> Reason:
        own = self.convictions.said.get(subject(self._vocabulary.unpack(link["literal"])))
        if own and self.convictions.is_held(own):
            return self._testimony(own)
        if link["literal"] >> PREDICATE_SHIFT in self.mind.assembly.repertoire.board_predicates:
            return Reason("source", "it is on the job board", source="board")
        return Reason("source", "it is common knowledge", source="common")

    def _testimony(self, assertion: Record) -> Reason:
        origin = self.convictions.origin(assertion, strength(assertion))
        source, age = origin["source"], self.mind.tick - origin["tick"]
        when = f"tick {origin['tick']}" + f", {ticks(age)} ago" * (age > 0)
        if assertion["source"] >= FIRST_AGENT:
            text = f"told by {source}; the news dates from {when}"
        elif assertion["source"] == SELF:
            text = f"its own conclusion of {when}"
        else:
            text = f"sensed by {source}, " + ("now" if origin["in_view"] else f"last at {when}")
        text += f" (confidence {origin['confidence']:g})" * (origin["confidence"] < 1)
        term = self._vocabulary.show(assertion["term"])
        chain = hearsay(self.mind, assertion["term"], assertion["source"], assertion["tick"])
        return Reason("source", text, [chain], term=term, age=age, **origin)

    def rule(self, index: int) -> Reason:
        name, lore = self.mind.assembly.rule_names[index], self.mind.rules[index]
        text = f"by the rule {name}: {self.clause(index)} ({standing(lore)})"
        if self.mind.assembly.rules.clauses[index].head.predicate in self._vocabulary.conditions:
            text = "by one of its branches"
        return Reason("rule", text, rule=name, **lore)

    def clause(self, index: int) -> str:
        head, body = self.mind.assembly.rules.clauses[index]
        premises = " and ".join(show(self._vocabulary, premise) for premise in body)
        return show(self._vocabulary, head) + f" if {premises}" * bool(body)

    def doubts(self, fact: Term, depth: int = 0) -> Iterator[Reason]:
        """Why no instance of a fact is believed."""
        said = [
            assertion
            for about, assertion in self.convictions.said.items()
            if unify(subject(fact), about, {}) is not None
        ]
        said.sort(key=lambda assertion: -assertion["tick"])
        yield from map(self._objection, said[:MOST_SHOWN])
        if not said:
            yield self._silence(fact)
        for index, clause, bindings in self.convictions.rules_for(fact):
            yield self._failed_rule(index, clause, bindings, depth)

    def _objection(self, assertion: Record) -> Reason:
        shown = self._vocabulary.show(assertion["term"])
        if self.convictions.is_held(assertion):
            kind, text = "denial", f"it holds instead that {shown}"
        elif self.convictions.is_too_old(assertion):
            memory = ticks(self.convictions.memory_for(assertion))
            kind, text = "forgotten", f"it has forgotten {shown}, since its memory is {memory}"
        else:
            kind, text = "distrust", f"it has too little trust in the claim that {shown}"
        return Reason(kind, text, [self._testimony(assertion)], term=shown)

    def _silence(self, fact: Term) -> Reason:
        mind, traits = self.mind, self.mind.minds.traits
        installed = mind.substrate.state.senses.installed[mind.kind].tolist()
        senses = [sense for sense in installed if mind.assembly.carries[sense, fact.predicate]]
        places = [a for a in fact.arguments if isinstance(a, int) and a & ~INDEX == PLACE]
        views = mind.minds.views[mind.slot].tolist()
        names = " or ".join(self._vocabulary.name(int(traits.sense_names[s])) for s in senses)
        if traits.is_event[fact.predicate]:
            text = "it remembers neither witnessing it nor being told of it"
        elif SELF in fact.arguments[:1]:
            text = "its body does not report it"
        elif not senses:
            text = "none of its senses shows such facts, and it remembers no word of it"
        elif places and not any((places[0] & INDEX) << SENSE_BITS | s in views for s in senses):
            place = self._vocabulary.name(places[0])
            text = f"{place} is not in view by {names}, and it remembers no word of it"
        else:
            text = f"it senses no such thing by {names}, and remembers no word of it"
        return Reason("silence", text)

    def _failed_rule(self, index: int, clause: Clause, bindings: Bindings, depth: int) -> Reason:
        name, lore = self.mind.assembly.rule_names[index], self.mind.rules[index]
        if not lore["held"]:
            text = f"it has given up the rule {name} ({standing(lore)})"
            return Reason("doubted-rule", text, rule=name, **lore)
        rows = [bindings]
        for premise in (filled(each, {}) for each in clause.body) if is_flat(clause) else ():
            term = filled(premise, rows[0])
            rows = self.convictions.extend(premise, rows)[:MOST_ROWS]
            if not rows:
                shown, goes_on = show(self._vocabulary, term), depth < DEEPEST
                grounds = (
                    [self.belief(term, depth + 1)] if goes_on and term.predicate != EQUAL else []
                )
                text = f"the rule {name} lacks {shown}"
                return Reason("failed-rule", text, grounds, rule=name, term=shown)
        cause = "is overruled by what it holds directly" if is_flat(clause) else "does not yield it"
        return Reason("failed-rule", f"the rule {name} {cause}", rule=name, term=None)


def standing(lore: Record) -> str:
    """Where a rule or a schema came from, and how far it is trusted."""
    words = lore["provenance"]
    words += f" by {lore['source']}" if "source" in lore else ""
    words += f" at tick {lore['tick']}" if "tick" in lore else ""
    return words + f", confidence {lore['confidence']:g}" * (lore["confidence"] < 1)
