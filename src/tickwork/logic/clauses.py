"""Horn clauses as they are written, and as Python holds them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from tickwork.core import limits
from tickwork.core.forms import without_nots
from tickwork.core.notation.symbols import Scope, Vocabulary
from tickwork.core.notation.syntax import Form, Node, Number, Word
from tickwork.core.notation.terms import SELF

EQUAL = -1
"""The predicate of `=`."""


class Nested(NamedTuple):
    """A term inside a literal, such as `(cons ?head ?tail)`. The functor is a word's atom."""

    functor: int
    arguments: tuple["Argument", ...]


Argument: TypeAlias = int | str | Nested


class NestedLiteral(NamedTuple):
    """A `Term` whose arguments may be nested."""

    predicate: int
    arguments: tuple[Argument, ...]
    negated: bool = False

    @property
    def variables(self) -> list[str]:
        return [part for part in _parts(self.arguments) if isinstance(part, str)]


class Clause(NamedTuple):
    head: NestedLiteral
    body: tuple[NestedLiteral, ...]


def read_rule(
    head: Node, body: Sequence[Node], vocabulary: Vocabulary, scope: Scope | None = None
) -> Clause:
    """The scope has the sorts of any variables that are known already."""
    if head.is_form("not", "="):
        raise head.mistake("a rule concludes a fact; 'not' and '=' belong among its conditions")
    conclusion, *conditions = read_literals([head, *body], vocabulary, scope)
    return simplified(Clause(conclusion, tuple(conditions)), head)


def read_literals(
    nodes: Sequence[Node], vocabulary: Vocabulary, scope: Scope | None = None
) -> list[NestedLiteral]:
    scope = {"self": "agent", **(scope or {})}
    # The other literals go first, since they tell whether `(at ?x ?p)` is about an agent.
    order = sorted(nodes, key=lambda node: without_nots(node)[0].is_form("at"))
    literals = {node: _literal(node, vocabulary, scope) for node in order}
    return [literals[node] for node in nodes]


def variables_of(literals: Iterable[NestedLiteral]) -> list[str]:
    """Each once, in the order in which they are written."""
    return list(dict.fromkeys(name for literal in literals for name in literal.variables))


def simplified(clause: Clause, where: Node) -> Clause:
    """The same clause with every `=` solved, and each `not` after whatever binds its variables."""
    equations = [each for each in clause.body if each.predicate == EQUAL and not each.negated]
    literals = [clause.head, *(each for each in clause.body if each not in equations)]
    while True:
        if sum(1 for e in literals + equations for _ in _parts(e.arguments)) > limits.RULE_SIZE:
            raise where.mistake(f"this is over the limit of {limits.RULE_SIZE} terms in a rule")
        if not equations:
            return Clause(literals[0], _negations_last(literals[1:]))
        left, right = sorted(equations.pop().arguments, key=lambda side: not isinstance(side, str))
        if left == right:
            continue
        if isinstance(left, str) and left not in _parts([right]):
            literals, equations = _put(literals, left, right), _put(equations, left, right)
        elif isinstance(left, Nested) and isinstance(right, Nested) and _alike(left, right):
            pairs = zip(left.arguments, right.arguments, strict=True)
            equations += [NestedLiteral(EQUAL, pair) for pair in pairs]
        else:
            raise where.mistake("this can never hold, since the two sides of an '=' differ")


def _literal(node: Node, vocabulary: Vocabulary, scope: Scope) -> NestedLiteral:
    form, negated = without_nots(node)
    if form.head == "=":
        return NestedLiteral(
            EQUAL, tuple(_any(side, vocabulary) for side in form.parts(2)[0]), negated
        )
    # A variable stands in for each nested term, while the vocabulary checks the rest.
    items = [Word(e.source, e.offset, f"? {id(e)}") if isinstance(e, Form) else e for e in form]
    nested = {new.word(): old for new, old in zip(items, form, strict=True) if new is not old}
    term = vocabulary.term(Form(form.source, form.offset, tuple(items)), scope)
    for name, item in nested.items():
        if scope[name] == "count":
            raise item.expected("a count")
    arguments = (
        _any(nested[each], vocabulary) if isinstance(each, str) and each in nested else each
        for each in term.arguments
    )
    return NestedLiteral(term.predicate, tuple(arguments), negated)


def _any(node: Node, vocabulary: Vocabulary) -> Argument:
    """An argument that no predicate gives a sort."""
    if isinstance(node, Form):
        node.options()
        inner = tuple(_any(each, vocabulary) for each in node.arguments(0, limits.ARITY))
        return Nested(vocabulary.add_word(node.head), inner)
    if isinstance(node, Number):
        return vocabulary.atom(node, "count")
    if node.is_variable():
        return node.word()
    if node.is_word("self") and vocabulary.most_agents:
        return SELF
    known = (sort for sort in ("place", "agent") if vocabulary.find(node.name(), sort) is not None)
    return vocabulary.atom(node, next(known, "symbol"))


def _parts(arguments: Iterable[Argument]) -> Iterator[Argument]:
    pending = list(arguments)[::-1]
    while pending:
        yield (part := pending.pop())
        if isinstance(part, Nested):
            pending += reversed(part.arguments)


def _alike(left: Nested, right: Nested) -> bool:
    return left.functor == right.functor and len(left.arguments) == len(right.arguments)


def _put(literals: list[NestedLiteral], variable: str, value: Argument) -> list[NestedLiteral]:
    def put(argument: Argument) -> Argument:
        if isinstance(argument, Nested):
            return Nested(argument.functor, tuple(map(put, argument.arguments)))
        return value if argument == variable else argument

    return [each._replace(arguments=tuple(map(put, each.arguments))) for each in literals]


def _negations_last(body: list[NestedLiteral]) -> tuple[NestedLiteral, ...]:
    binder: dict[str, int] = {}
    for position, literal in enumerate(body):
        for variable in () if literal.negated else literal.variables:
            binder.setdefault(variable, position)

    def turn(position: int) -> tuple[int, bool]:
        bound = (binder.get(variable, 0) for variable in body[position].variables)
        return max([position, *bound]), body[position].negated

    return tuple(body[position] for position in sorted(range(len(body)), key=turn))
