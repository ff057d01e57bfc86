"""Warns of a job or a reaction that waits for a fact which its mind has no way to learn.

Such a mind does nothing and says nothing, so the author gets no other hint.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from tickwork.core.forms import words_in
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import PREDICATE_SHIFT, SELF, BuiltIn
from tickwork.embodiment.load.build import Assembly
from tickwork.language.reader import VERBS
from tickwork.minds.load.own_name import as_self
from tickwork.minds.load.variable_sorts import forms_within
from tickwork.minds.traits import NONE

_POSITIONS = {BuiltIn.AT_AGENT, BuiltIn.AT_THING}


def warn_of_the_unperceived(assembly: Assembly) -> None:
    sources = _Sources(assembly)
    for kind in sorted({*assembly.profiles.of_cohort, *sources.born_later()} - {NONE}):
        sources.warn(kind)


class _Sources:
    """It errs on the side of silence: any mention in a form that can inform a mind will do."""

    def __init__(self, assembly: Assembly) -> None:
        self._assembly, self._stage = assembly, (stage := assembly.stage)
        self._parts = list(forms_within(stage.forms))
        declared = self._named_in(form.items[1] for form in stage.each("predicate", "event"))
        self._checked = (declared | _POSITIONS) - assembly.repertoire.board_predicates
        # A verb of another substrate may carry a claim, as a forged message does.
        verbs = {"tell", "ask", *stage.verbs} - {*VERBS, "do", "emit"}
        spoken = [part for part in self._parts if part.is_form(*verbs)]
        self._checked -= self._named_in([*spoken, *stage.each("filter", "path", "paths", "grid")])
        self._given = self._named_in(stage.each("belief"))
        self._given |= {*np.unique(assembly.common["literal"] >> PREDICATE_SHIFT).tolist()}

    def _named_in(self, nodes: Iterable[Node]) -> set[int]:
        names = {word.value for word in words_in(nodes)}
        predicates = enumerate(self._stage.vocabulary.predicates)
        return {at for at, predicate in predicates if predicate.name in names}

    def born_later(self) -> Iterator[int]:
        spawned = {str(part.items[1]) for part in self._parts if part.is_form("spawn")}
        pairs = zip(self._assembly.truth.kinds, self._assembly.profiles.of_kind, strict=True)
        return (temperament for kind, temperament in pairs if kind.name in spawned)

    def warn(self, kind: int) -> None:
        assembly, profile = self._assembly, self._assembly.profiles.profiles[kind]
        if any(word.is_word("ask") for word in words_in(profile.options.values())):
            return
        schemas, rules = assembly.schemas_of(kind), np.flatnonzero(assembly.rules.innate[kind])
        done = {term.predicate for schema in schemas for term in schema.changes}
        concluded = {assembly.rules.clauses[at].head.predicate for at in rules}
        believed = self._given | done | concluded
        for need in assembly.needs[kind].values():
            for term in need.condition.literals if need.condition else ():
                if not term.negated and term.predicate not in believed:
                    self._check(kind, term, profile.options["needs"], f"{need.name} never opens")
        for name in profile.options["reactions"].form() if "reactions" in profile.options else ():
            term = as_self(assembly.repertoire.reactions[name.name()].trigger, profile.name)
            if term.predicate not in done:
                rule = " (a rule's conclusion is no percept)" * (term.predicate in concluded)
                self._check(kind, term, name, f"{name} never fires{rule}")

    def _check(self, kind: int, term: Term, where: Node, result: str) -> None:
        assembly, vocabulary = self._assembly, self._stage.vocabulary
        if term.predicate not in self._checked:
            return
        agent = int(vocabulary.layouts[term.predicate]["first_agent"])
        is_felt = agent >= 0 and term.arguments[agent] == SELF
        senses = [sense for sense in assembly.installed[kind] if sense]
        if not is_felt and not assembly.carries[senses, term.predicate].any():
            hint = " with :agents true" * (term.predicate == BuiltIn.AT_AGENT)
            cause = f"it has no sense{hint} that shows {vocabulary.show(term)}"
            self._stage.mistakes.warn(where.mistake(f"{cause}, so unless it is told, {result}"))
