"""Named expressions. A use of one is replaced by its body before anything else reads the form."""

from collections.abc import Iterable, Iterator, Mapping

from tickwork.core import limits
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.syntax import Form, Node, Word
from tickwork.language.attributes import RESERVED

_TAKEN = (
    *RESERVED, "near", "believes", "knows", "put", "take", "assert", "retract", "spawn", "remove",
    "move", "wander",
)  # fmt: skip
"""A formula is replaced wherever it stands, so it would hide these conditions and effects."""


def declare_formula(vocabulary: Vocabulary, form: Form) -> None:
    heading = form.parts(2)[0][0].form()
    name, parameters = heading.head, heading.items[1:]
    for at, parameter in enumerate(parameters):
        if not parameter.is_variable() or str(parameter) in map(str, parameters[:at]):
            raise parameter.expected("a new ?variable")
    if name in _TAKEN or name in vocabulary.predicate_ids or name in vocabulary.formulas:
        raise heading.items[0].mistake(f"the name '{name}' is declared twice, or is built in")
    vocabulary.formulas[name] = form


def _is_list(form: Form, at: int) -> bool:
    """Whether an item is a list of names and numbers, which only looks like a form."""
    return at > 0 and form.items[at - 1].is_word(":holds", ":values")


def forms_in(nodes: Iterable[Node]) -> Iterator[Form]:
    """Every list, at any depth, that starts with a word."""
    for node in nodes:
        if isinstance(node, Form):
            if node.items and isinstance(node.items[0], Word):
                yield node
            for at, item in enumerate(node.items):
                if isinstance(item, Form):
                    yield from forms_in(item if _is_list(node, at) else [item])


def expand(formulas: Mapping[str, Form], node: Node) -> Node:
    """A variable of a body that is no parameter gets a name that no other use shares."""
    expansion = _Expansion(formulas, node)
    expanded = expansion.of(node, None, (), 1)
    if expanded is not node:
        expansion.measure(expanded, 1)
    return expanded


class _Expansion:
    def __init__(self, formulas: Mapping[str, Form], root: Node) -> None:
        self._formulas, self._root, self._size = formulas, root, 0

    def of(
        self,
        node: Node,
        arguments: Mapping[str, Node] | None,
        within: tuple[Form, ...],
        depth: int,
        is_list: bool = False,
    ) -> Node:
        """`within` holds the uses that are being replaced, and `arguments` those of the last."""
        if arguments is not None and node.is_variable():
            own = "".join(f"'{use.offset}" for use in within)
            return arguments.get(str(node)) or Word(node.source, node.offset, f"{node}{own}")
        if not isinstance(node, Form):
            return node
        if depth > limits.CONDITION_DEPTH:
            raise node.mistake(f"conditions may nest {limits.CONDITION_DEPTH} deep at most")
        self._count(len(within) > 0, len(within))
        items = tuple(
            self.of(item, arguments, within, depth + 1, _is_list(node, at))
            for at, item in enumerate(node.items)
        )
        form = node if items == node.items and not within else Form(node.source, node.offset, items)
        if is_list or not form.is_form(*self._formulas):
            return form
        heading, body = self._formulas[form.head].items[1:]
        if form.head in (use.head for use in within):
            raise form.mistake(f"the formula '{form.head}' is defined in terms of itself")
        parameters = [str(each) for each in heading.form().items[1:]]
        given = dict(zip(parameters, form.parts(len(parameters))[0], strict=True))
        return self.of(body, given, (*within, form), 1)

    def measure(self, node: Node, depth: int) -> None:
        """An argument is shared by all the places where its parameter stood, but counts in each."""
        if isinstance(node, Form):
            self._count(1, depth)
            for item in node:
                self.measure(item, depth + 1)

    def _count(self, forms: int, depth: int) -> None:
        self._size += forms
        if self._size > 2 * limits.FORMULA_SIZE or depth > 2 * limits.CONDITION_DEPTH:
            most = f"{limits.FORMULA_SIZE:,} lists, {2 * limits.CONDITION_DEPTH} deep"
            raise self._root.mistake(f"with its formulas written out, this is over {most}")
