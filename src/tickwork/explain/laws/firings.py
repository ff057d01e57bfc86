"""What a production's effects write, and its firings in words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.forms import without_nots
from tickwork.core.notation.symbols import Scope, Term, Vocabulary
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import COUNTED, FIRST_AGENT, INDEX, NUMBER, BuiltIn
from tickwork.explain.tree import Reason
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.rules.effects import Production
from tickwork.truth.rules.trace import template

ANY = "?"
"""In a subject, the argument whose value is in question, such as where an agent stands."""

Fixed = dict[str, int]
"""The atoms that some variables must have."""


class WrittenEffect(NamedTuple):
    node: Node
    term: Term
    """Negated if the effect can only make it false, or lower its count."""


def holding(vocabulary: Vocabulary, thing: Node, holder: Node, scope: Scope) -> Term:
    is_agent = holder.is_word("self") or scope.get(holder.word()) == "agent"
    what = vocabulary.argument(thing, "thing", scope)
    if is_agent or vocabulary.find(holder.word(), "agent") is not None:
        return Term(BuiltIn.HOLDS, (vocabulary.argument(holder, "agent", scope), what, NUMBER + 1))
    return Term(BuiltIn.AT_THING, (what, vocabulary.argument(holder, "place", scope), NUMBER + 1))


def writes_of(production: Production) -> Iterator[WrittenEffect]:
    """A birth or a death is a write of `is`. Effects of other substrates are left out."""
    vocabulary, scope = production.context.vocabulary, dict(production.plan.scope)
    for node in production.effects:
        for term in _written(vocabulary, node.form(), scope):
            yield WrittenEffect(node, term.with_self_named())
        if node.is_form("spawn"):
            newborn = [
                name for name in production.plan.variables if name not in production.variables
            ]
            yield from (WrittenEffect(node, Term(BuiltIn.IS, (name, ANY))) for name in newborn)


def _written(vocabulary: Vocabulary, form: Form, scope: Scope) -> list[Term]:
    first, *rest = form.items[1:] or [form]
    if without_nots(form)[0].is_form(*vocabulary.predicate_ids):
        # An action's `:add` or `:del`. Which of the two it is, the change itself will show.
        term = vocabulary.term(form, scope)
        return [term._replace(negated=False), term._replace(negated=True)]
    match form.head:
        case "put" | "take":
            return [
                holding(vocabulary, first, rest[0], scope)._replace(negated=form.head == "take")
            ]
        case "assert" | "retract":
            term = vocabulary.term(first, scope)
            return [term._replace(negated=term.negated != (form.head == "retract"))]
        case "set" | "add":
            return [vocabulary.cell(first, scope)]
        case "move" | "wander":
            is_named = rest and not rest[0].is_word("random")
            place = vocabulary.argument(rest[0], "place", scope) if is_named else ANY
            return [Term(BuiltIn.AT_AGENT, (vocabulary.argument(first, "agent", scope), place))]
        case "remove":
            return [Term(BuiltIn.IS, (vocabulary.argument(first, "agent", scope), ANY), True)]
    return []


def fixing(written: Term, subject: Term) -> Fixed | None:
    """What an effect's variables must be for it to write the subject, or None if it cannot."""
    if written.predicate != subject.predicate:
        return None
    fixed: Fixed = {}
    names = written.arguments[: -1 if written.predicate in COUNTED else None]
    for argument, atom in zip(names, subject.arguments, strict=False):
        if isinstance(atom, str) or argument == ANY:
            continue
        if (fixed.setdefault(argument, atom) if isinstance(argument, str) else argument) != atom:
            return None
    return fixed


class Firings:
    """The rows of a production's table. `ids` has the agent in each row of truth, even if dead."""

    def __init__(self, production: Production, table: Bindings, ids: Any) -> None:
        self.production, self.table, self._ids = production, table, ids
        self._vocabulary = production.context.vocabulary

    def having(self, fixed: Mapping[str, int]) -> Any:
        fits = np.ones(self.table.rows, bool)
        for name, atom in fixed.items():
            cells = self.table.column(self.production.plan.slots[name])
            is_agent = self.production.plan.is_agent(name)
            fits &= self._ids[cells] == atom - FIRST_AGENT if is_agent else cells == atom & INDEX
        return fits.nonzero()[0]

    def bindings(self, row: int, names: Iterable[str]) -> dict[str, Any]:
        plan, values = self.production.plan, {}
        for name in names:
            if plan.is_agent(name):
                agent = int(self._ids[self.table.cells[plan.slots[name], row]])
                values[name] = self._vocabulary.name(FIRST_AGENT + agent)
            else:
                (values[name],) = plan.names(self.table, name, [row])
        return values

    def reason(self, row: int, effects: Sequence[Node] = ()) -> Reason:
        """Who or what fired, with which bindings, and what it did."""
        values = self.bindings(row, self.production.variables)
        does = [template(each, [*values]).format(*values.values()) for each in effects]
        kind, name, title = self._origin(values)
        unsaid = {n: value for n, value in values.items() if n not in self.production.given}
        text = title + (having(values if kind == "system" else unsaid))
        text += f": {' '.join(does)}" if does and kind != "command" else ""
        return Reason(kind, text, name=name, bindings=values, does=does)

    def _origin(self, values: Mapping[str, Any]) -> tuple[str, str, str]:
        production = self.production
        if not production.effects:
            return "action", "go", f"the walk of {values['self']}"
        node = production.effects[0]
        form = next(
            (each for each in production.context.stage.forms if _contains(each, node)), None
        )
        if form is None and node.source.name == "<command>":
            return "command", production.name, f"the command {node.source.text}"
        if form is None:
            return "system", production.name, "a system in Python"
        name, line = str(form.items[1]), form.mistake("").line
        if form.head == "action":
            step = " ".join([name, *(str(values[each]) for each in production.given[1:])])
            return "action", name, f"the action ({step}) of {values['self']}"
        if form.head == "law":
            return "law", name, f"the law {name} (line {line})"
        return form.head, production.name, f"the {form.head} on line {line}"


def _contains(tree: Node, node: Node) -> bool:
    is_it = tree.offset == node.offset and tree.source is node.source
    return is_it or (isinstance(tree, Form) and any(_contains(each, node) for each in tree))


def having(values: Mapping[str, Any]) -> str:
    pairs = ", ".join(f"{name} = {value}" for name, value in values.items())
    return f", with {pairs}" if values else ""
