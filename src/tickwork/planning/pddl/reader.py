"""A domain and a problem, from text. What lies beyond ADL with action costs is refused."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction

from tickwork.core.errors import Mistake, Source
from tickwork.core.notation.reader import read
from tickwork.core.notation.syntax import Form, Node, Number
from tickwork.planning.pddl.formulas import (
    FEATURE_OF,
    TOTAL_COST,
    Scope,
    cost,
    is_total_cost,
    label,
    parts_of,
    typed_list,
    unsupported,
)
from tickwork.planning.pddl.problem import Atom, Conjunction, LiftedAction, Problem

_SECTIONS = {
    "domain": (":requirements", ":types", ":constants", ":predicates", ":functions", ":action"),
    "problem": (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length"),
}
_GARBLED = re.compile("^[^;\n\ufffd\0]*+[\ufffd\0]", re.MULTILINE)


class _File:
    """`(define (KIND name) section …)`. Requirements are skipped: what a file uses decides."""

    def __init__(self, source: Source, kind: str) -> None:
        self.form = _definition(source)
        title = self.form.items[1]
        if not title.is_form(kind):
            raise title.expected(
                f"({kind} NAME), since the domain comes first and the problem next"
            )
        self.name = label(title.form().arguments(1, 1)[0])
        self.sections: dict[str, list[Form]] = defaultdict(list)
        for section in map(Node.form, self.form.items[2:]):
            if not section.items:
                raise section.expected("a section")
            if section.items[0].word() in FEATURE_OF:
                raise unsupported(section, section.items[0].word())
            self.sections[section.items[0].one_of("section", _SECTIONS[kind])].append(section)

    def items(self, keyword: str) -> list[Node]:
        return [item for section in self.sections[keyword] for item in parts_of(section)[1:]]

    def typed(self, keyword: str) -> list[tuple[Node, list[Node]]]:
        return [each for form in self.sections[keyword] for each in typed_list(parts_of(form)[1:])]


def _definition(source: Source) -> Form:
    if garbled := _GARBLED.search(source.text):
        raise Mistake("this is not UTF-8; save the file as UTF-8", source, garbled.end() - 1)
    nodes = [node for node in read(source) if not node.is_form("in-package")]
    if not nodes:
        raise Mistake("expected (define …), but the file is empty", source, 0)
    if not nodes[0].is_form("define") or len(nodes[0].form().items) < 2:
        raise nodes[0].expected("(define …)")
    if len(nodes) > 1:
        raise nodes[1].mistake("this comes after the end of (define …)")
    return nodes[0].form()


class _Types:
    """The objects of each type. A type may have several parents."""

    def __init__(self, declared: Sequence[tuple[Node, list[Node]]]) -> None:
        self._parents: dict[str, list[str]] = {"object": []}
        for kind, parents in declared:
            self._parents.setdefault(label(kind), []).extend(map(label, parents))
            for parent in parents:
                self._parents.setdefault(label(parent), [])
        self._members: dict[str, dict[str, None]] = {kind: {} for kind in self._parents}
        self.objects = self._members["object"]

    def add(self, name: str, kinds: Sequence[Node]) -> None:
        pending = ["object", *self.names(kinds)]
        while pending:
            kind = pending.pop()
            if name not in self._members[kind]:
                self._members[kind][name] = None
                pending += self._parents[kind]

    def names(self, kinds: Sequence[Node]) -> list[str]:
        return [kind.one_of("type", self._parents) for kind in kinds] or ["object"]

    def members(self, kinds: Sequence[Node]) -> dict[str, None]:
        first, *others = (self._members[kind] for kind in self.names(kinds))
        return {name: None for each in (first, *others) for name in each} if others else first


def read_problem(domain_source: Source, problem_source: Source) -> Problem:
    domain, problem = _File(domain_source, "domain"), _File(problem_source, "problem")
    for name in problem.items(":domain"):
        if label(name) != domain.name:
            raise name.mistake(f"this is for the domain '{name}', not for '{domain.name}'")
    types = _Types(domain.typed(":types"))
    _declare_objects(types, domain.typed(":constants"), problem.typed(":objects"))
    scope = Scope(
        _arities(domain.items(":predicates")), _functions(domain), types.objects, types.members
    )
    schemas: dict[str, LiftedAction] = {}
    for action in domain.sections[":action"]:
        schema = _schema(action, scope)
        if schemas.setdefault(schema.name, schema) is not schema:
            raise action.items[1].mistake(f"the action '{schema.name}' is declared twice")
    goals = problem.items(":goal")
    if len(goals) != 1:
        raise (goals[1] if goals else problem.form).mistake("a problem needs exactly one :goal")
    start, values = _start(problem.items(":init"), scope)
    first_cost = values.pop((TOTAL_COST,), Fraction(0))
    goal = scope.condition(goals[0])
    return Problem(
        [*schemas.values()], start, values, goal, first_cost if _has_costs(problem) else None
    )


def _declare_objects(types: _Types, *lists: Sequence[tuple[Node, list[Node]]]) -> None:
    """A problem may list a constant again, as some competition files do, but only as it was."""
    earlier: dict[str, list[str]] = {}
    for declared in lists:
        own: dict[str, list[str]] = {}
        for node, kinds in declared:
            name, names = label(node), types.names(kinds)
            if name in own or earlier.get(name, names) != names:
                raise node.mistake(f"the object '{name}' is declared twice")
            own[name] = names
            types.add(name, kinds)
        earlier |= own


def _arities(declarations: Collection[Node]) -> dict[str, int]:
    arities: dict[str, int] = {}
    for declaration in declarations:
        name, *parameters = parts_of(declaration) or [declaration]
        arity = len(list(typed_list(parameters)))
        if arities.setdefault(name.name(), arity) != arity:
            raise name.mistake(f"'{name}' is already declared, with another number of arguments")
    return arities


def _functions(domain: _File) -> dict[str, int]:
    declared = domain.typed(":functions")
    for _, kinds in declared:
        if kinds and not kinds[0].is_word("number"):
            raise unsupported(kinds[0], str(kinds[0]), "functions of objects (:object-fluents)")
    return _arities([function for function, _ in declared])


def _schema(action: Form, scope: Scope) -> LiftedAction:
    if len(action.items) < 2:
        raise action.mistake("an action needs a name")
    body = Form(action.source, action.offset, action.items[1:])
    _, parts = body.parts(0, "parameters", "precondition", "effect")
    nothing = Form(action.source, action.offset, ())
    scope, parameters = scope.binding(parts.get("parameters", nothing))
    schema = LiftedAction(body.head, parameters, len(parameters), Conjunction())
    _require(schema, scope.condition(parts.get("precondition", nothing)))
    scope.add_effect(parts.get("effect", nothing), schema)
    return schema


def _require(schema: LiftedAction, formula: Conjunction) -> None:
    """The variables of an `exists` become parameters, so that joins find their values."""
    schema.pre += replace(formula, compounds=[])
    for compound in formula.compounds:
        if compound.is_or and len(compound.parts) == 1:
            schema.parameters |= compound.variables
            _require(schema, compound.parts[0])
        else:
            schema.pre.compounds.append(compound)


def _start(items: Sequence[Node], scope: Scope) -> tuple[list[Atom], dict[Atom, Fraction]]:
    facts: dict[Atom, None] = {}
    values: dict[Atom, Fraction] = {}
    denied: dict[Atom, Form] = {}
    for form in map(Node.form, items):
        if form.is_form("="):
            function, amount = form.arguments(2, 2)
            key = (TOTAL_COST,) if is_total_cost(function) else scope.function(function)
            if values.setdefault(key, cost(amount)) != cost(amount):
                raise form.mistake(f"{function} already has another value")
        elif form.is_form("not"):
            denied[scope.fact(form.arguments(1, 1)[0])] = form
        elif form.is_form("at") and [*map(type, form.items[1:])] == [Number, Form]:
            raise unsupported(form, "at TIME", "timed literals (:timed-initial-literals)")
        else:
            facts[scope.fact(form)] = None
    for fact, form in denied.items():
        if fact in facts:
            raise form.mistake("this is also said to be true at the start")
    return list(facts), values


def _has_costs(problem: _File) -> bool:
    match problem.items(":metric"):
        case []:
            return False
        case [aim, measure] if aim.is_word("minimize") and is_total_cost(measure):
            return True
        case metric:
            shown = " ".join(map(str, metric))[:60]
            raise unsupported(metric[0], shown, "metric but (minimize (total-cost))")
