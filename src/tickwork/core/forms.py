"""What the readers of forms share, whichever substrate they serve."""

import contextlib
import itertools
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from tickwork.core.errors import BadInput, Mistake, Mistakes
from tickwork.core.notation.syntax import Form, Node, Word


def number(options: Mapping[str, Node], name: str, default: int, low: int, high: int) -> int:
    return options[name].integer(low, high) if name in options else default


def flag(options: Mapping[str, Node], name: str, default: bool = False) -> bool:
    return options[name].flag() if name in options else default


def pairs(node: Node | None) -> list[tuple[Node, Node]]:
    """Read `(name value name value …)`. An option that was left out has none."""
    items = node.form().items if node else ()
    if len(items) % 2:
        raise items[-1].mistake(f"{items[-1]} needs a value after it")
    return list(zip(items[::2], items[1::2], strict=True))


def items_of(node: Node | None) -> Sequence[Node]:
    """The terms of a list, or of an `(and …)`. One term may also stand alone."""
    if node is None:
        return ()
    items = node.form().items
    if node.is_form("and") or not items or isinstance(items[0], Form):
        inner = items[1:] if node.is_form("and") else items
        return [
            term for item in inner for term in (items_of(item) if item.is_form("and") else [item])
        ]
    return [node]


def without_nots(node: Node) -> tuple[Form, bool]:
    """What stands inside any `not`s, and whether they deny it."""
    negated = False
    while node.is_form("not"):
        node, negated = node.form().parts(1)[0][0], not negated
    return node.form(), negated


def require_bound(node: Node, variables: Iterable[str], bound: Container[str]) -> None:
    for name in variables:
        if name not in bound:
            raise node.mistake(f"nothing gives {name} a value here")


def values_of(forms: Iterable[Form], *options: str) -> Iterator[Node]:
    """What follows any of these options, in forms that have not been checked."""
    listed = (pair for form in forms for pair in itertools.pairwise(form.items))
    return (value for option, value in listed if option.is_word(*options))


def words_in(nodes: Iterable[Node]) -> list[Word]:
    words = []
    for node in nodes:
        if isinstance(node, Word):
            words.append(node)
        elif isinstance(node, Form):
            words += words_in(node.items)
    return words


@contextlib.contextmanager
def blaming(node: Node) -> Iterator[None]:
    """Turn a complaint of the Python API into a mistake at a node."""
    try:
        yield
    except (Mistake, Mistakes):
        raise
    except BadInput as error:
        raise node.mistake(str(error)) from None
