"""What is allowed in a world's minds, but is unlikely to do what its author meant."""

from collections.abc import Iterable, Iterator

import numpy as np

from tickwork.core.forms import values_of, words_in
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import SELF, BuiltIn
from tickwork.embodiment.load.build import Assembly
from tickwork.embodiment.load.unperceived import warn_of_the_unperceived
from tickwork.minds.load.formulas import CLOCK
from tickwork.minds.load.guards import may_be
from tickwork.minds.load.parse import NeedForm
from tickwork.minds.load.variable_sorts import forms_within
from tickwork.planning.schemas import Schema


def warn(assembly: Assembly, has_daemons: bool) -> None:
    """Daemons and filters written in Python can show a mind anything."""
    for kind, own in enumerate(assembly.needs):
        for need in own.values():
            _warn_if_hopeless(assembly, kind, need)
    if not has_daemons:
        warn_of_the_unperceived(assembly)
    _warn_of_unreal_conditions(assembly)


def _warn_if_hopeless(assembly: Assembly, kind: int, need: NeedForm) -> None:
    clauses = assembly.rules.clauses
    changes = [change for schema in assembly.schemas_of(kind) for change in _changes(schema)]
    derived = {clauses[at].head.predicate for at in np.flatnonzero(assembly.rules.innate[kind])}
    formulas, changing = assembly.repertoire.formulas, derived | {t.predicate for t in changes}
    derived |= {
        term.predicate
        for term in need.goal
        if term.predicate in formulas.tests
        and formulas.read_by(term) & {*changing, CLOCK.predicate}
    }
    for term in need.goal:
        if term.predicate not in derived and not any(may_be(term, each) for each in changes):
            goal = assembly.stage.vocabulary.show(term)
            listed = assembly.profiles.profiles[kind].options["needs"]
            cause = f"none of its actions can bring about {goal}, for {need.name.name()}"
            if assembly.stage.vocabulary.predicates[term.predicate].name in _unforeseen(assembly):
                cause += "; minds plan with :add and :del, and not with an assert or a retract"
            assembly.stage.mistakes.warn(listed.mistake(cause))


def _unforeseen(assembly: Assembly) -> set[str]:
    """The names in the facts that actions change only in their `:does`."""
    effects = forms_within(values_of(assembly.stage.each("action"), ":does"))
    return {w.value for w in words_in(e for e in effects if e.is_form("assert", "retract"))}


def _changes(schema: Schema) -> list[Term]:
    moves = [Term(BuiltIn.AT_AGENT, (SELF,), negated) for negated in (False, True)]
    return moves if schema.name == "go" else list(schema.changes)


def _warn_of_unreal_conditions(assembly: Assembly) -> None:
    """Rules have no force in the world, where laws are tested, and a `:pre` with no `:really`."""
    stage = assembly.stage
    unreal = {str(form.items[1]) for form in stage.each("predicate")}
    unreal &= {form.items[2].form().head for form in stage.each("rule")}
    if not unreal:
        return
    parts = list(forms_within(stage.forms))
    sources = [part for part in parts if part.is_form("fact", "assert")]
    unreal -= {word.value for word in words_in([*sources, *values_of(parts, ":add", ":facts")])}
    for action in assembly.repertoire.actions.values():
        for condition in action.really:
            if condition.is_form(*unreal):
                cause = f"only a rule concludes {condition}, so the world never finds it true"
                stage.mistakes.warn(condition.mistake(f"{cause}: write what it takes in :really"))
    of_truth = [*values_of(stage.each("law", "sense", "filter"), ":if"), *stage.each("metric")]
    for condition in _outside_minds([*of_truth, *filter(None, [stage.settings.get("until")])]):
        if condition.is_form(*unreal):
            cause = f"only a rule concludes {condition}, and rules hold only inside minds"
            stage.mistakes.warn(condition.mistake(f"{cause}: write the rule's conditions here"))


def _outside_minds(nodes: Iterable[Node]) -> Iterator[Form]:
    for node in nodes:
        if isinstance(node, Form) and not node.is_form("believes"):
            yield node
            yield from _outside_minds(node.items)
