"""What is allowed in a world's minds, but is unlikely to do what its author meant."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from tickwork.core.forms import words_in
from tickwork.core.syntax import Form, Node
from tickwork.core.terms import SELF, BuiltIn
from tickwork.core.vocabulary import Term, Vocabulary
from tickwork.minds.traits import NONE
from tickwork.minds.usage import BELIEVED
from tickwork.planning.schemas import Schema

if TYPE_CHECKING:
    from tickwork.agents.assembly import Assembly


def warn(assembly: "Assembly", needs: Sequence[Sequence[str]]) -> None:
    """`needs` names those of each temperament."""
    for kind, names in enumerate(needs):
        for at, name in enumerate(names):
            _warn_if_hopeless(assembly, kind, name, assembly.traits.needs["outlook"][kind, at])
    _warn_of_own_names(assembly)


def _warn_if_hopeless(assembly: "Assembly", kind: int, need: str, outlook: int) -> None:
    schemas, clauses = assembly.library.schemas, assembly.rules.clauses
    held = np.flatnonzero(assembly.library.innate[outlook])
    changes = [change for at in held for change in _changes(schemas[at])]
    derived = {clauses[at].head.predicate for at in np.flatnonzero(assembly.rules.innate[kind])}
    for term in assembly.repertoire.needs[need].goal:
        if term.predicate not in derived and not any(_may_be(term, each) for each in changes):
            goal = assembly.stage.vocabulary.show(term)
            listed = assembly.casting.profiles[kind].options["needs"]
            cause = f"none of its actions can bring about {goal}, for {need}"
            assembly.stage.mistakes.warn(listed.mistake(cause))


def _changes(schema: Schema) -> list[Term]:
    moves = [Term(BuiltIn.AT_AGENT, (SELF,), negated) for negated in (False, True)]
    return moves if schema.name == "go" else list(schema.changes)


def _may_be(term: Term, change: Term) -> bool:
    is_counted = term.predicate in (BuiltIn.HOLDS, BuiltIn.AT_THING)
    pairs = zip(term.arguments[: 2 if is_counted else None], change.arguments, strict=False)
    is_alike = (term.predicate, term.negated) == (change.predicate, change.negated)
    return is_alike and all(a == b or isinstance(a, str) or isinstance(b, str) for a, b in pairs)


def _warn_of_own_names(assembly: "Assembly") -> None:
    """A mind knows itself only as `self`, so what it is to believe of its name, it never does."""
    stage, mentions = assembly.stage, dict[str, list[tuple[Form, Node]]]()
    for form in stage.each("action", "need", "reaction", "rule", "path"):
        for word in _agents_named(form, stage.vocabulary):
            mentions.setdefault(word.word(), []).append((form, word))
    for cohort, kind in zip(assembly.truth.cohorts, assembly.casting.of_cohort, strict=True):
        name = str(cohort.form.items[1])
        for form, word in mentions.get(name, ()) if kind != NONE else ():
            listed = assembly.casting.profiles[kind].options.get(f"{form.head}s")
            if form.is_form("path") or (listed and str(form.items[1]) in map(str, listed.form())):
                cause = f"{name} knows itself only as self, and takes this for somebody else"
                stage.mistakes.warn(word.mistake(cause))


def _agents_named(form: Form, vocabulary: Vocabulary) -> Iterator[Node]:
    pairs = zip(form.items, form.items[1:], strict=False)
    for word in words_in(value for option, value in pairs if option.is_word(*BELIEVED)):
        if word.value in vocabulary.sorts["agent"]:
            yield word
