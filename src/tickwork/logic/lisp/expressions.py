"""Lisp as the machine sees it: a few kinds of expression, in one array."""

from tickwork.core.kernel import Code
from tickwork.core.rows import I2, I4, I8, Row

NONE = -1
ANY = -1
"""The arity of a function that takes any number of arguments."""


class ExpressionKind(Code):
    """The comments say what `LispExpression.detail` holds, and what the children are."""

    CONSTANT = 0  # a value
    VARIABLE = 1  # how far down the environment it lies
    CALL = 2  # the operator, then the operands
    IF = 3  # the test and the two branches
    OR = 4  # two alternatives
    LETREC = 5  # how many lambdas there are; those, then the body
    LAMBDA = 6  # the body. This kind and the rest are functions
    BUILT_IN = 7  # a Primitive
    HOST = 8  # the number of one of the host's primitives


class Role(Code):
    """What the parent does with an expression's value, and so the kind of its continuation."""

    TAIL = 0
    TEST = 1
    ALTERNATIVE = 2
    OPERATOR = 3
    OPERAND = 4


class LispExpression(Row):
    detail: I8
    child: I4
    sibling: I4
    arity: I4
    """How many arguments a function takes, or a call gives."""
    parent: I4
    kind: I2
    role: I2


class Primitive(Code):
    ADD = 0
    SUBTRACT = 1
    MULTIPLY = 2
    QUOTIENT = 3
    REMAINDER = 4
    LESS = 5
    GREATER = 6
    AT_MOST = 7
    AT_LEAST = 8
    SAME = 9  # this and the rest take more than numbers
    CONS = 10
    CAR = 11
    CDR = 12
    LIST = 13
    NOT = 14
    IS_PAIR = 15
    IS_NUMBER = 16
    IS_SYMBOL = 17
    ERROR = 18


class Fault(Code):
    NOT_A_FUNCTION = 0
    WRONG_ARITY = 1
    NOT_A_NUMBER = 2
    NOT_A_PAIR = 3
    DIVISION_BY_ZERO = 4
    OVERFLOW = 5
    OUT_OF_MEMORY = 6
    REFUSED = 7
    RAISED = 8
