"""Lets any option that takes a whole number be given as arithmetic: `:every (* 24 $hour)`."""

from fractions import Fraction

from tickwork.core import limits
from tickwork.core.notation.syntax import Form, Node, Number, Word
from tickwork.language.functions import ARITIES, call, exactly
from tickwork.language.tree import Constant, Expression

_EXACT = ("+", "-", "*", "/", "floor", "ceil", "round")


def with_options_worked_out(form: Form) -> Form:
    """Anything else is left as it is written, for whoever reads the option to take or refuse."""
    items = list(form.items)
    for at, item in enumerate(items):
        if (
            isinstance(item, Form)
            and isinstance(key := items[at - 1], Word)
            and key.value[0] == ":"
        ):
            number = _constant(item, 1)
            if isinstance(number, Constant) and number.value % 1 == 0:
                items[at] = Number(item.source, item.offset, Fraction(number.value))
    return form if tuple(items) == form.items else Form(form.source, form.offset, tuple(items))


def _constant(node: Node, depth: int) -> Expression | None:
    if isinstance(node, Number):
        return exactly(node, node.value)
    if not (isinstance(node, Form) and node.is_form(*_EXACT) and depth <= limits.CONDITION_DEPTH):
        return None
    operands = [each for item in node.items[1:] if (each := _constant(item, depth + 1))]
    least, most = ARITIES[node.head]
    is_sound = least <= len(operands) == len(node.items) - 1 <= most
    return call(node, node.head, operands) if is_sound else None
