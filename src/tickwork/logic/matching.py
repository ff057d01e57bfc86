"""Terms with variables, as an observer matches and shows them: in Python."""

from collections.abc import Iterable, Mapping
from typing import Any

from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.terms import COUNTED, NUMBER
from tickwork.logic.clauses import EQUAL, Clause, Nested, NestedLiteral

Bindings = Mapping[str, int]


def filled(term: Term | NestedLiteral, bindings: Mapping[Any, Any]) -> Term:
    """Replace variables, or atoms."""
    arguments = tuple(bindings.get(argument, argument) for argument in term.arguments)
    return Term(term.predicate, arguments, term.negated)


def affirmed(term: Term) -> Term:
    return term._replace(negated=False)


def subject(term: Term) -> Term:
    """What a term is about, whatever its sign and its count."""
    count = (NUMBER + 1,) * (term.predicate in COUNTED)
    return Term(term.predicate, term.arguments[: len(term.arguments) - len(count)] + count)


def unify(pattern: Term | NestedLiteral, term: Term, bindings: Bindings) -> Bindings | None:
    """The bindings with which `term` supplies the pattern, signs aside. Its own variables fit all.

    A count is supplied by any that is at least as great.
    """
    if pattern.predicate != term.predicate:
        return None
    found = dict(bindings)
    for wanted, given in zip(pattern.arguments, term.arguments, strict=True):
        if isinstance(wanted, Nested) or not isinstance(given, int):
            continue
        atom = found.setdefault(wanted, given) if isinstance(wanted, str) else wanted
        if atom != given and not NUMBER <= atom <= given:
            return None
    return found


def atoms_in(vocabulary: Vocabulary, literals: Any, predicate: int, position: int) -> Any:
    """One argument of each in an array of a predicate's literals."""
    layout = vocabulary.layouts[predicate]
    tag, mask, shift = (int(layout[name][position]) for name in ("tags", "masks", "shifts"))
    return tag + (literals >> shift & mask)


def is_flat(clause: Clause) -> bool:
    literals = (clause.head, *clause.body)
    return not any(isinstance(a, Nested) for literal in literals for a in literal.arguments)


def show(vocabulary: Vocabulary, term: Term | NestedLiteral) -> str:
    """As `Vocabulary.show`, but also for `=` and nested terms."""

    def word(argument: Any) -> str:
        if not isinstance(argument, Nested):
            return vocabulary.name(argument)
        return f"({' '.join(map(word, (argument.functor, *argument.arguments)))})"

    if term.predicate != EQUAL:
        arguments = tuple(word(a) if isinstance(a, Nested) else a for a in term.arguments)
        return vocabulary.show(Term(term.predicate, arguments, term.negated))
    text = f"(= {' '.join(map(word, term.arguments))})"
    return f"(not {text})" if term.negated else text


def show_all(vocabulary: Vocabulary, terms: Iterable[Term | NestedLiteral]) -> str:
    shown = [show(vocabulary, term) for term in terms]
    return shown[0] if len(shown) == 1 else f"({' '.join(['and', *shown])})"
