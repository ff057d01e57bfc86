"""The built-in functions of numbers, as trees. What can be worked out at load is."""

import functools
import itertools
import math
from collections.abc import Sequence
from fractions import Fraction

from tickwork.core import limits
from tickwork.core.notation.syntax import Node
from tickwork.language import columns
from tickwork.language.scalars import FIRST_REAL_FUNCTION, Function
from tickwork.language.tree import Compare, Constant, Expression, If, Let, Local, Operation, Type

_OF_MANY = {"+": Function.ADD, "-": Function.SUBTRACT, "*": Function.MULTIPLY}
_OF_MANY |= {"/": Function.DIVIDE, "mod": Function.MODULO, "min": Function.MIN, "max": Function.MAX}
_OF_ONE = {name: Function[name.upper()] for name in ("abs", "floor", "sqrt", "exp", "log")}
_OF_ONE |= {"sin": Function.SIN, "cos": Function.COS}

ARITIES = {
    **dict.fromkeys(_OF_MANY, (2, limits.CLAUSES)),
    **dict.fromkeys((*_OF_ONE, "ceil", "round"), (1, 1)),
    **dict.fromkeys(("pow", "atan2"), (2, 2)),
    "-": (1, limits.CLAUSES),
    "curve": (5, 1 + 2 * limits.CURVE_POINTS),
}

_EXACT_POWERS = range(2, 9)


def exactly(node: Node, value: Fraction | int) -> Constant:
    return Constant(node, Type.WHOLE if value.denominator == 1 else Type.EXACT, Fraction(value))


def operation(node: Node, function: Function, *operands: Expression) -> Expression:
    kind = max(each.type for each in operands)
    if function >= FIRST_REAL_FUNCTION:
        kind = Type.REAL
    elif function in (Function.FLOOR, Function.DIVIDE):
        kind = Type.WHOLE if function == Function.FLOOR else max(kind, Type.EXACT)
    values = [columns.constant(each.value) for each in operands if isinstance(each, Constant)]
    if len(values) == len(operands):
        operate = functools.partial(columns.operate, function)
        value = functools.reduce(operate, values[1:] or values, values[0])
        if columns.has_value(value):
            return Constant(node, kind, value if kind == Type.REAL else Fraction(*value))
    return Operation(node, kind, int(function), operands)


def as_type(kind: Type, number: Expression) -> Expression:
    is_converted = kind == Type.REAL and number.type != Type.REAL
    return operation(number.node, Function.REAL, number) if is_converted else number


def negation(node: Node, number: Expression) -> Expression:
    return operation(node, Function.SUBTRACT, exactly(node, 0), number)


def call(node: Node, name: str, operands: Sequence[Expression]) -> Expression:
    """One of `ARITIES`."""
    first = operands[0]
    if name == "-" and len(operands) == 1:
        return negation(node, first)
    if name == "ceil":
        return negation(node, operation(node, Function.FLOOR, negation(node, first)))
    if name == "round":
        raised = operation(node, Function.ADD, first, exactly(node, Fraction(1, 2)))
        return operation(node, Function.FLOOR, raised)
    if name == "curve":
        return _curve(node, first, operands[1:])
    if name == "pow":
        return _power(node, *operands)
    return operation(node, {**_OF_MANY, **_OF_ONE, "atan2": Function.ATAN2}[name], *operands)


def _let(local: Expression, value: Expression, body: Expression) -> Expression:
    return Let(body.node, body.type, local, value, body) if isinstance(local, Local) else body


def _local_for(value: Expression) -> Expression:
    """What to write in several places, so that `_let` has the value worked out once."""
    return value if isinstance(value, Constant) else Local(value.node, value.type)


def _power(node: Node, base: Expression, exponent: Expression) -> Expression:
    """A small whole power is a product, so that the square of a fraction is exact."""
    if not (isinstance(exponent, Constant) and exponent.value in _EXACT_POWERS):
        return operation(node, Function.POW, base, exponent)
    factor = _local_for(base)
    product = operation(node, Function.MULTIPLY, *[factor] * math.floor(exponent.value))
    return _let(factor, base, product)


def _curve(node: Node, where: Expression, numbers: Sequence[Expression]) -> Expression:
    if len(numbers) % 2:
        raise numbers[-1].node.mistake("each point of a curve needs an x and then a y")
    given = [each for each in numbers[::2] if isinstance(each, Constant)]
    for earlier, later in itertools.pairwise(given):
        if later.value < earlier.value:
            raise later.node.mistake("the points of a curve must go from the least x to the most")
    x, points = _local_for(where), list(zip(numbers[::2], numbers[1::2], strict=True))
    kind = max(Type.EXACT, *(each.type for each in (where, *numbers)))

    def unless(sign: str, bound: Expression, then: Expression, rest: Expression) -> Expression:
        branches = (as_type(kind, each) for each in (then, rest))
        return If(node, kind, (Compare(node, sign, x, bound),), *branches)

    # An x with no value fails every test, and is then itself the result.
    result = unless(">=", *points[-1], x)
    for (x0, y0), (x1, y1) in reversed(list(itertools.pairwise(points))):
        slope = call(node, "/", [call(node, "-", [y1, y0]), call(node, "-", [x1, x0])])
        line = call(node, "+", [y0, call(node, "*", [slope, call(node, "-", [x, x0])])])
        result = unless("<", x1, line, result)
    return _let(x, where, unless("<", *points[0], result))


def uniform(unit: Expression, low: Expression, high: Expression, is_whole: bool) -> Expression:
    """`unit` is a draw from 0 up to 1. A whole number is drawn with both ends included."""
    node, least = unit.node, _local_for(low)
    span = call(node, "-", [high, least])
    if is_whole:
        span = call(node, "+", [span, exactly(node, 1)])
    step = call(node, "*", [span, unit])
    drawn = call(node, "+", [least, call(node, "floor", [step]) if is_whole else step])
    return _let(least, low, drawn)


def gap(node: Node, one: Expression, other: Expression, wraps_at: int | Fraction) -> Expression:
    """From one coordinate to another. On an axis that wraps, that is the shorter way round."""
    direct = call(node, "-", [one, other])
    if not wraps_at:
        return direct
    half = exactly(node, Fraction(wraps_at, 2) if direct.type == Type.REAL else wraps_at // 2)
    around = call(node, "mod", [call(node, "+", [direct, half]), exactly(node, wraps_at)])
    return call(node, "-", [around, half])


def has_one_denominator(number: Expression) -> bool:
    """Whether its values are all multiples of one fraction, so that a sum of many stays short."""
    if isinstance(number, Operation) and number.type == Type.EXACT:
        divisors = number.operands[1:] if number.function == Function.DIVIDE else ()
        are_constant = all(isinstance(each, Constant) for each in divisors)
        return are_constant and all(map(has_one_denominator, number.operands))
    if isinstance(number, If):
        return has_one_denominator(number.then) and has_one_denominator(number.otherwise)
    return isinstance(number, Constant) or number.type == Type.WHOLE
