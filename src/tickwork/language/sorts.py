"""The sort of each variable of a form, from its uses.

A sort that some use demands is certain, and passes between the two sides of a comparison. Only
what that leaves open is guessed, as in `(near ?a ?x 1)`, which would suit an agent or a place.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from tickwork.core.notation.symbols import Scope, Vocabulary
from tickwork.core.notation.syntax import Form, Node, Word
from tickwork.core.substrate import Stage
from tickwork.language.formulas import forms_in
from tickwork.language.scalars import SIGNS

SORTS = ("agent", "place", "thing", "symbol", "kind")
FOLDS = ("sum", "mean", "least", "most")
ARITHMETIC = (
    "+", "-", "*", "/", "mod", "min", "max", "abs", "floor", "ceil", "round", "sqrt", "exp", "log",
    "pow", "sin", "cos", "atan2", "curve", "uniform", "normal",
)  # fmt: skip

_ANY: tuple[str, ...] = ()
_AGENT, _PLACE, _THING, _NUMBER = ("agent",), ("place",), ("thing",), ("count",)
_HOLDER = ("agent", "place")

_USES: dict[str, Sequence[tuple[str, ...]]] = {
    **dict.fromkeys(("put", "take", "amount"), (_THING, _HOLDER, _NUMBER)),
    **dict.fromkeys(("near", "visible", "distance", "x", "y"), (_HOLDER, _HOLDER)),
    **dict.fromkeys(("wander", "remove", "believes", "knows"), (_AGENT,)),
    **dict.fromkeys(("set", "add", *FOLDS), (_ANY, _NUMBER)),
    "move": (_AGENT, _PLACE),
    "spawn": (("kind",), _PLACE),
    **dict.fromkeys(("path", "connect", "disconnect"), (_PLACE, _PLACE)),
    "if": (_ANY, _NUMBER, _NUMBER),
}
"""For each argument of a built-in form, the sorts that would do."""


def ranges_over(vocabulary: Vocabulary, form: Form) -> str | None:
    """The sort in `(is ?x sort)`. A kind of that name comes first."""
    last = form.items[-1]
    names_a_sort = last.is_word(*SORTS) and str(last) not in vocabulary.sorts["kind"]
    return str(last) if form.is_form("is") and names_a_sort else None


def _uses(vocabulary: Vocabulary, form: Form) -> Sequence[tuple[str, ...]]:
    head = form.items[0].word()
    if sort := ranges_over(vocabulary, form):
        return [(sort,)]
    if head == "at":
        return [_THING if len(form.items) > 3 else ("agent", "thing"), _PLACE, _NUMBER]
    if head in vocabulary.predicate_ids:
        return [(sort,) for sort in vocabulary.predicates[vocabulary.predicate_ids[head]].sorts]
    attribute = vocabulary.attributes.get(head)
    if attribute and len(attribute.sorts) == len(form.items) - 1:
        return [(sort,) for sort in attribute.sorts]
    return [_NUMBER] * len(form.items) if head in ARITHMETIC else _USES.get(head, ())


class _Inference:
    def __init__(self, vocabulary: Vocabulary, scope: Scope, forms: Sequence[Form]) -> None:
        self._vocabulary, self.sorts = vocabulary, dict(scope)
        self.open: list[tuple[Form, Node, tuple[str, ...]]] = []
        """The uses of variables that several sorts would suit."""
        self._compared = [f.items[1:] for f in forms if f.is_form(*SIGNS) and len(f.items) == 3]
        for form in forms:
            for node, sorts in zip(form.items[1:], _uses(vocabulary, form), strict=False):
                if node.is_variable() and len(sorts) == 1:
                    self.sorts.setdefault(str(node), sorts[0])
                elif node.is_variable() and sorts:
                    self.open.append((form, node, sorts))
        first: dict[str, tuple[str, ...]] = {}
        for _, node, sorts in self.open:
            if first.setdefault(str(node), sorts) != sorts:
                self.sorts.setdefault(str(node), "agent")
        self._spread()

    def guess(self, name: str, sort: str) -> None:
        if name not in self.sorts:
            self.sorts[name] = sort
            self._spread()

    def _spread(self) -> None:
        known = None
        while known != len(self.sorts):
            known = len(self.sorts)
            for left, right in self._compared:
                for one, other in (left, right), (right, left):
                    if one.is_variable() and (sort := self._sort_of(other, str(one))):
                        self.sorts.setdefault(str(one), sort)

    def _sort_of(self, node: Node, variable: str) -> str | None:
        """That of what a variable is compared with. A name may belong to several sorts."""
        if not isinstance(node, Word):
            return "count"
        if node.is_variable() or node.is_word("self"):
            return self.sorts.get(node.value)
        suited = next((sorts for _, each, sorts in self.open if str(each) == variable), SORTS)
        named = (sort for sort in suited if self._vocabulary.find(node.value, sort) is not None)
        return next(named, None)


def infer(stage: Stage, scope: Scope, nodes: Iterable[Node]) -> Scope:
    """The scope, followed by the other variables in the order in which they are written."""
    forms = list(forms_in(nodes))
    inference = _Inference(stage.vocabulary, scope, forms)
    guessed = [use for use in inference.open if str(use[1]) not in inference.sorts]
    for _, node, sorts in guessed:
        if cause := _why_no_agent_matches(stage, [f for f, n, _ in guessed if str(n) == str(node)]):
            either = " or ".join(f"(is {node} {sort})" for sort in reversed(sorts))
            raise node.mistake(f"nothing says what {node} is, and {cause}; add {either}")
        inference.guess(str(node), "agent")
    for form in forms:
        if form.is_form("count", "pick", *FOLDS) and form.items[1:] and form.items[1].is_variable():
            inference.guess(str(form.items[1]), "agent")
    for form in forms:
        if form.is_form("=") and form.items[1:] and form.items[1].is_variable():
            inference.guess(str(form.items[1]), "count")
    written = (str(node) for form in forms for node in form if node.is_variable())
    return scope | {name: inference.sorts[name] for name in written if name in inference.sorts}


def _why_no_agent_matches(stage: Stage, uses: Sequence[Form]) -> str | None:
    if not stage.vocabulary.sorts["kind"]:
        return "this world has no agents"
    things = {str(form.items[1]) for form in uses if form.is_form("amount", "take")}
    are_named = things and things <= stage.vocabulary.sorts["thing"].keys()
    if are_named and not any(each is None or each in things for each in _things_given(stage)):
        return f"nothing in this world gives an agent any {min(things)}"
    return None


def _things_given(stage: Stage) -> Iterator[str | None]:
    """Those that the world's forms may put in an agent's hands, with None for a variable."""
    for top in stage.forms:
        forms = list(forms_in([top]))
        for form in forms:
            items = form.items
            things = list(items[2:3]) if form.is_form("holds") else []
            if form.is_form("put") and items[2:]:
                holder = str(items[2])
                sort = _Inference(stage.vocabulary, {}, forms).sorts.get(holder)
                is_place = sort == "place" or stage.vocabulary.find(holder, "place") is not None
                things = [] if is_place else [items[1]]
            for keyword, value in itertools.pairwise(items):
                if keyword.is_word(":holds") and isinstance(value, Form):
                    things += value.items[::2]
            yield from (None if each.is_variable() else str(each) for each in things)
