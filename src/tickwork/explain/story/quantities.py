"""Numbers and comparisons as English."""

from collections.abc import Callable

from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.syntax import Form, Node

RELATIONS = {"=": "", "!=": "other than", "<": "under", "<=": "at most"}
RELATIONS |= {">": "over", ">=": "at least"}


def quantity(node: Node, vocabulary: Vocabulary, noun: Callable[[object], str]) -> str:
    """A noun phrase for a cell or an amount. Any other formula stays as it is written."""
    if not isinstance(node, Form) or not node.items:
        return noun(node)
    head, *arguments = node.items
    if head.is_word("amount") and len(arguments) == 2:
        is_place = vocabulary.find(str(arguments[1]), "place") is not None
        return f"the {arguments[0]} {'at' if is_place else 'held by'} {noun(arguments[1])}"
    attribute = vocabulary.attributes.get(str(head))
    if attribute is None or len(attribute.sorts) != len(arguments):
        return str(node)
    name, pairs = (
        attribute.name.replace("-", " "),
        list(zip(attribute.sorts, arguments, strict=True)),
    )
    owner = next((each for sort, each in pairs if sort == "agent"), None)
    objects = [f"of {noun(each)}" for sort, each in pairs if sort != "place" and each is not owner]
    places = [f"at {noun(each)}" for sort, each in pairs if sort == "place"]
    return " ".join([f"{noun(owner)}'s" if owner else "the", name, *objects, *places])
