"""What the machine computes without the host. Each leaves its result in `machine.value`."""

from tickwork.core.kernel import kernel
from tickwork.logic.lisp.expressions import Fault, Primitive
from tickwork.logic.lisp.memory import Machine, cell_of, cons, fail, first, rest
from tickwork.logic.lisp.values import MOST_INTEGER, NIL, Tag, integer, payload, tag_of, truth


@kernel(inline=True)
def compute(machine: Machine, primitive: int, operands: int, count: int) -> None:
    """Apply a primitive to operands that are listed last first."""
    left, right = first(machine, rest(machine, operands)), first(machine, operands)
    if primitive < Primitive.SAME:
        _arithmetic(machine, primitive, left, right)
    elif primitive == Primitive.SAME:
        machine.value = truth(_same(machine, left, right))
    elif primitive == Primitive.CONS:
        machine.value = cons(machine, left, right)
    elif primitive == Primitive.LIST:
        machine.value = NIL
        for _ in range(count):
            machine.value = cons(machine, first(machine, operands), machine.value)
            operands = rest(machine, operands)
    else:
        _unary(machine, primitive, right)


@kernel(inline=True)
def _unary(machine: Machine, primitive: int, value: int) -> None:
    if primitive == Primitive.NOT:
        machine.value = truth(value == NIL)
    elif primitive == Primitive.IS_PAIR:
        machine.value = truth(tag_of(value) == Tag.PAIR)
    elif primitive == Primitive.IS_NUMBER:
        machine.value = truth(tag_of(value) == Tag.INTEGER)
    elif primitive == Primitive.IS_SYMBOL:
        machine.value = truth(tag_of(value) == Tag.SYMBOL)
    elif primitive == Primitive.ERROR:
        fail(machine, Fault.RAISED, value)
    elif tag_of(value) != Tag.PAIR:
        fail(machine, Fault.NOT_A_PAIR, value)
    else:
        cell = cell_of(machine, value)
        machine.value = cell.first if primitive == Primitive.CAR else cell.rest


@kernel(inline=True)
def _same(machine: Machine, left: int, right: int) -> bool:
    if tag_of(left) != Tag.BOX or tag_of(right) != Tag.BOX:
        return left == right
    one, other = cell_of(machine, left), cell_of(machine, right)
    return one.first == other.first and one.rest == other.rest


@kernel(inline=True)
def _arithmetic(machine: Machine, primitive: int, left: int, right: int) -> None:
    if tag_of(left) != Tag.INTEGER or tag_of(right) != Tag.INTEGER:
        fail(machine, Fault.NOT_A_NUMBER, left if tag_of(left) != Tag.INTEGER else right)
    elif primitive >= Primitive.LESS:
        machine.value = truth(_compare(primitive, left, right))
    elif primitive >= Primitive.QUOTIENT and payload(right) == 0:
        fail(machine, Fault.DIVISION_BY_ZERO, NIL)
    else:
        result = _calculate(primitive, payload(left), payload(right))
        if abs(result) > MOST_INTEGER:
            fail(machine, Fault.OVERFLOW, NIL)
        else:
            machine.value = integer(result)


@kernel(inline=True)
def _compare(primitive: int, left: int, right: int) -> bool:
    if primitive == Primitive.LESS:
        return left < right
    if primitive == Primitive.GREATER:
        return left > right
    return left <= right if primitive == Primitive.AT_MOST else left >= right


@kernel(inline=True)
def _calculate(primitive: int, left: int, right: int) -> int:
    """Exact, unless the result is beyond MOST_INTEGER. Division rounds towards zero."""
    if primitive == Primitive.ADD:
        return left + right
    if primitive == Primitive.SUBTRACT:
        return left - right
    if primitive == Primitive.MULTIPLY:
        fits = right == 0 or abs(left) <= MOST_INTEGER // abs(right)
        return left * right if fits else MOST_INTEGER + 1
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return quotient if primitive == Primitive.QUOTIENT else left - quotient * right
