"""The parts of PDDL below a section: typed lists, atoms, conditions and effects."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from tickwork.core import limits
from tickwork.core.errors import Mistake, unknown
from tickwork.core.forms import without_nots
from tickwork.core.notation.reader import spelling
from tickwork.core.notation.syntax import Form, Node, Number, Word
from tickwork.core.text import counted
from tickwork.planning.pddl.problem import Atom, Literals

TOTAL_COST = "total-cost"

_FEATURES = {
    "disjunctive preconditions (:disjunctive-preconditions)": ("or", "imply"),
    "existential preconditions (:existential-preconditions)": ("exists",),
    "universal quantifiers (:universal-preconditions, :conditional-effects)": ("forall",),
    "conditional effects (:conditional-effects)": ("when",),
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
    variables: Mapping[str, object] = field(default_factory=dict)

    def condition(self, node: Node) -> Literals:
        literals = Literals()
        for form in conjuncts(node):
            form, holds = _unwrap(form)
            atom = self._equality(form) if form.is_form("=") else self.fact(form)
            (literals.true if holds else literals.false).append(atom)
        return literals

    def effect(self, node: Node) -> tuple[Literals, list[Fraction | Atom]]:
        literals, costs = Literals(), []
        for form in conjuncts(node):
            if form.is_form("increase") and "increase" not in self.predicates:
                costs.append(self._charge(form))
            else:
                form, holds = _unwrap(form)
                (literals.true if holds else literals.false).append(self.fact(form))
        return literals, costs

    def fact(self, node: Node) -> Atom:
        return self._atom(node, "predicate", self.predicates)

    def function(self, node: Node) -> Atom:
        return self._atom(node, "function", self.functions)

    def _atom(self, node: Node, what: str, arities: Mapping[str, int]) -> Atom:
        items = parts_of(node)
        if not items:
            raise node.expected(f"a {what}")
        head = items[0].word()
        if head in FEATURE_OF and head not in arities:
            raise unsupported(node, head)
        if items[0].lookup(what, arities) != len(items) - 1:
            wanted = counted(arities[head], "argument")
            raise node.mistake(f"'{head}' takes {wanted}, not {len(items) - 1}")
        return head, *map(self._term, items[1:])

    def _term(self, node: Node) -> str:
        if isinstance(node, Word) and (node.value in self.variables or node.value in self.objects):
            return node.value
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


def _unwrap(form: Form) -> tuple[Form, bool]:
    """What lies inside any `not`s, and whether it is to hold."""
    form, negated = without_nots(form)
    if form.is_form("and"):
        raise unsupported(form, "not (and …)", FEATURE_OF["or"])
    return form, not negated
