"""The parts of PDDL below a section: typed lists, atoms, conditions and effects."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from tickwork.core import limits
from tickwork.core.errors import Mistake, unknown
from tickwork.core.forms import without_nots
from tickwork.core.notation.reader import spelling
from tickwork.core.notation.syntax import Form, Node, Number, Word
from tickwork.core.text import counted
from tickwork.planning.pddl.problem import (
    Atom,
    CompoundFormula,
    Conjunction,
    LiftedAction,
    Variables,
    When,
)

TOTAL_COST = "total-cost"

_CONNECTIVES = ("and", "or", "imply", "exists", "forall", "when")

_FEATURES = {
    "numeric fluents (:numeric-fluents)": (
        *("<", "<=", ">", ">=", "=", "+", "-", "*", "/"),
        *("increase", "decrease", "assign", "scale-up", "scale-down"),
    ),
    "preferences (:preferences)": ("preference",),
    "probabilistic effects (:probabilistic-effects)": ("probabilistic",),
    "uncertain outcomes (:non-deterministic)": ("oneof", "unknown"),
    "derived predicates (:derived-predicates)": (":derived", ":axiom"),
    "durative actions (:durative-actions)": (":durative-action",),
    "processes and events (:time)": (":process", ":event"),
    "trajectory constraints (:constraints)": (":constraints",),
    "task hierarchies (:hierarchy)": (":task", ":method", ":htn"),
}
FEATURE_OF = {head: feature for feature, heads in _FEATURES.items() for head in heads}

# Competition files have `(aircraft?a)` and `?x -type`, and every planner takes them.
_RUN_TOGETHER = re.compile(r"^-(?=[^\W\d])|\?[^?]*|[^?]+")


def unsupported(node: Node, head: str, feature: str = "") -> Mistake:
    return node.mistake(f"'{head}' is not supported: no {feature or FEATURE_OF[head]}")


def parts_of(node: Node) -> list[Node]:
    """What a list holds, with words that ran together taken apart."""
    items: list[Node] = []
    for item in node.form().items:
        if isinstance(item, Word) and (item.value[0] == "-" or "?" in item.value[1:]):
            pieces = _RUN_TOGETHER.finditer(item.value)
            items += (Word(item.source, item.offset + at.start(), at.group()) for at in pieces)
        else:
            items.append(item)
    return items


def label(node: Node) -> str:
    """A name. Some generators name their objects with bare numbers, and `07` is not `7`."""
    return spelling(node) if isinstance(node, Number) else node.name()


def typed_list(items: Sequence[Node]) -> Iterator[tuple[Node, list[Node]]]:
    """Each entry of `a b - t c - (either u v) d`, with its types. The last has none."""
    waiting: list[Node] = []
    rest = iter(items)
    for item in rest:
        if not item.is_word("-"):
            waiting.append(item)
            continue
        kind = next(rest, None)
        if kind is None:
            raise item.mistake("expected a type after this dash")
        kinds = list(kind.form().arguments(1)) if kind.is_form("either") else [kind]
        yield from ((entry, kinds) for entry in waiting)
        waiting = []
    yield from ((entry, []) for entry in waiting)


def conjuncts(node: Node) -> Iterator[Form]:
    form = node.form()
    if form.is_form("and"):
        for item in form.items[1:]:
            yield from conjuncts(item)
    elif form.items:
        yield form


def cost(node: Node) -> Fraction:
    return node.number(0, limits.PDDL_COST)


@dataclass
class Scope:
    """The names that a formula may use. Predicates and functions come with their arities."""

    predicates: Mapping[str, int]
    functions: Mapping[str, int]
    objects: Mapping[str, object]
    members: Callable[[Sequence[Node]], dict[str, None]]
    """The objects of some types."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """A name for each that no other variable of the file has, though quantifiers may reuse one."""

    def binding(self, node: Node) -> "tuple[Scope, Variables]":
        """The scope inside a list of typed variables, and the objects of each."""
        names, objects = dict[str, str](), {}
        for variable, kinds in typed_list(parts_of(node)):
            if not variable.is_variable() or variable.word() in names:
                raise variable.expected("a new ?variable")
            name = names[variable.word()] = f"{variable.word()} {variable.offset}"
            objects[name] = self.members(kinds)
        return replace(self, variables={**self.variables, **names}), objects

    def condition(self, node: Node, holds: bool = True) -> Conjunction:
        """With `holds` false, its negation."""
        form, negated = without_nots(node)
        holds, head = holds != negated, self._connective(form)
        if head in ("exists", "forall"):
            variables, body = form.arguments(2, 2)
            inner, objects = self.binding(variables)
            compound = CompoundFormula(
                (head == "exists") == holds, objects, [inner.condition(body, holds)]
            )
            return Conjunction(compounds=[compound])
        if head in (None, "when"):
            atom = self._equality(form) if form.is_form("=") else self.fact(form)
            return Conjunction(true=[atom]) if holds else Conjunction(false=[atom])
        if head == "imply":
            premise, conclusion = form.arguments(2, 2)
            parts = [self.condition(premise, not holds), self.condition(conclusion, holds)]
        else:
            parts = [self.condition(item, holds) for item in form.items[1:]]
        if (head == "and") != holds and len(parts) != 1:
            return Conjunction(compounds=[CompoundFormula(True, {}, parts)])
        return Conjunction.all_of(parts)

    def add_effect(self, node: Node, schema: LiftedAction, within: When | None = None) -> None:
        """`within` is what the `forall` and `when` around this effect come to."""
        for form in conjuncts(node):
            head = self._connective(form)
            if head in ("forall", "when"):
                first, body = form.arguments(2, 2)
                inner, variables = self.binding(first) if head == "forall" else (self, {})
                condition = self.condition(first) if head == "when" else Conjunction()
                if within:
                    variables, condition = (
                        within.variables | variables,
                        within.condition + condition,
                    )
                inner.add_effect(body, schema, when := When(variables, condition, Conjunction()))
                schema.conditional += [when] * (when.effect != Conjunction())
            elif form.is_form("increase") and "increase" not in self.predicates:
                if within:
                    raise unsupported(form, "increase", "costs inside 'when' or 'forall'")
                schema.costs.append(self._charge(form))
            else:
                form, negated = without_nots(form)
                effect = within.effect if within else schema.effect
                (effect.false if negated else effect.true).append(self.fact(form))

    def _connective(self, form: Form) -> str | None:
        if not form.items:
            return "and"
        head = form.items[0]
        return (
            head.word()
            if head.is_word(*_CONNECTIVES) and head.word() not in self.predicates
            else None
        )

    def fact(self, node: Node) -> Atom:
        return self._atom(node, "predicate", self.predicates)

    def function(self, node: Node) -> Atom:
        return self._atom(node, "function", self.functions)

    def _atom(self, node: Node, what: str, arities: Mapping[str, int]) -> Atom:
        if atom := self._plain_atom(node.form(), arities):
            return atom
        items = parts_of(node)
        if not items:
            raise node.expected(f"a {what}")
        head = items[0].word()
        if head in _CONNECTIVES and head not in arities:
            raise node.mistake(f"expected a {what}, since '{head}' cannot stand here")
        if head in FEATURE_OF and head not in arities:
            raise unsupported(node, head)
        if items[0].lookup(what, arities) != len(items) - 1:
            wanted = counted(arities[head], "argument")
            raise node.mistake(f"'{head}' takes {wanted}, not {len(items) - 1}")
        return head, *map(self._term, items[1:])

    def _plain_atom(self, form: Form, arities: Mapping[str, int]) -> Atom | None:
        """Nearly every atom is a declared name and known terms, each a word by itself."""
        words = [item.value if isinstance(item, Word) else "" for item in form.items]
        if not words or arities.get(words[0]) != len(words) - 1:
            return None
        for at in range(1, len(words)):
            if words[at] in self.variables:
                words[at] = self.variables[words[at]]
            elif words[at] not in self.objects:
                return None
        return tuple(words)

    def _term(self, node: Node) -> str:
        if isinstance(node, Word) and (node.value in self.variables or node.value in self.objects):
            return self.variables.get(node.value, node.value)
        if isinstance(node, Form):
            raise unsupported(node, str(node)[:40], "functions as arguments (:object-fluents)")
        if node.is_variable():
            raise node.mistake(unknown("variable", node.word(), self.variables))
        if label(node) not in self.objects:
            raise node.mistake(unknown("object", label(node), self.objects))
        return label(node)

    def _equality(self, form: Form) -> Atom:
        if any(isinstance(item, Form) for item in form.items):
            raise unsupported(form, "=")
        return self._atom(form, "predicate", {"=": 2})

    def _charge(self, form: Form) -> Fraction | Atom:
        target, amount = form.arguments(2, 2)
        if not is_total_cost(target):
            raise unsupported(form, "increase", f"{FEATURE_OF['increase']} but total-cost")
        if is_total_cost(amount):
            raise unsupported(amount, TOTAL_COST, FEATURE_OF["increase"])
        return self.function(amount) if isinstance(amount, Form) else cost(amount)


def is_total_cost(node: Node) -> bool:
    return node.is_word(TOTAL_COST) or node.is_form(TOTAL_COST)
