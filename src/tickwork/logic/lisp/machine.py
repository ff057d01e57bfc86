"""The CEK machine. A step evaluates the control, or hands a value to the continuation.

An expression in tail position pushes no frame, so tail calls take no space. A step costs one fuel.

    start(machine, entry); give(machine, value)        # once for each parameter
    while run(machine, fuel) == Status.CALL:
        answer(machine, ...)                           # from pending() and argument()
"""

from tickwork.core.containers.vector import push
from tickwork.core.kernel import kernel
from tickwork.core.limits import LISP_CELLS
from tickwork.logic.lisp.expressions import ANY, NONE, ExpressionKind, Fault, LispExpression, Role
from tickwork.logic.lisp.memory import (
    Continuation,
    Machine,
    Status,
    allocate,
    cell_of,
    collect,
    cons,
    expression_at,
    fail,
    nth,
    size,
)
from tickwork.logic.lisp.primitives import compute
from tickwork.logic.lisp.values import NIL, Tag, payload, tag_of, tagged

_NURSERY = 1024


@kernel(inline=True)
def start(machine: Machine, entry: int) -> None:
    """Forget everything, and get ready to run a function of `machine.programs`."""
    machine.heap.count = machine.continuation.count = 0
    machine.control, machine.environment = expression_at(machine, entry).child, NIL
    machine.status, machine.fault, machine.site = Status.OUT_OF_FUEL, NONE, entry
    machine.crowded = _NURSERY


@kernel(inline=True)
def give(machine: Machine, value: int) -> None:
    """Supply the next argument of the function that was started."""
    machine.environment = cons(machine, value, machine.environment)


@kernel
def run(machine: Machine, fuel: int) -> int:
    """Step until the program is done, faults, calls the host or has burnt the fuel."""
    used = 0
    while machine.status == Status.OUT_OF_FUEL:
        if machine.control == NONE and machine.continuation.count == 0:
            machine.status = Status.DONE
        elif used >= fuel:
            break
        elif size(machine) > machine.crowded:
            _make_room(machine)
        else:
            used += 1
            _evaluate(machine) if machine.control != NONE else _continue(machine)
    machine.fuel_used = used
    return machine.status


@kernel(inline=True)
def pending(machine: Machine) -> int:
    """During a CALL, the number of the host's primitive."""
    return expression_at(machine, payload(machine.value)).detail


@kernel(inline=True)
def argument(machine: Machine, position: int) -> int:
    arity = expression_at(machine, payload(machine.value)).arity
    return nth(machine, machine.environment, arity - 1 - position)


@kernel(inline=True)
def answer(machine: Machine, value: int) -> None:
    """End a CALL. Until then, `run` reports it again, also after a freeze."""
    machine.status, machine.value = Status.OUT_OF_FUEL, value


@kernel(inline=True)
def refuse(machine: Machine, culprit: int) -> None:
    """End a CALL with a fault, because an argument is of the wrong kind."""
    fail(machine, Fault.REFUSED, culprit)


@kernel
def _make_room(machine: Machine) -> None:
    collect(machine)
    machine.crowded = 2 * size(machine) + _NURSERY
    if size(machine) > LISP_CELLS:
        fail(machine, Fault.OUT_OF_MEMORY, NIL)


@kernel(inline=True)
def _evaluate(machine: Machine) -> None:
    expression = expression_at(machine, machine.control)
    if _is_trivial(expression):
        machine.control, machine.value = NONE, _value(machine, expression)
    elif expression.kind == ExpressionKind.LAMBDA:
        machine.control, machine.value = NONE, _close(machine, machine.control)
    elif expression.kind == ExpressionKind.LETREC:
        _tie_knot(machine, expression)
    elif expression.kind == ExpressionKind.CALL and _is_trivial(
        expression_at(machine, expression.child)
    ):
        operator = expression_at(machine, expression.child)
        _begin_call(machine, operator, _value(machine, operator))
    else:
        _await(machine, expression.child, NIL, NIL)


@kernel(inline=True)
def _continue(machine: Machine) -> None:
    machine.continuation.count -= 1
    frame = machine.continuation.cells[machine.continuation.count]
    awaited, machine.environment = expression_at(machine, frame.awaited), frame.environment
    if awaited.role == Role.TEST:
        _after_test(machine, awaited)
    elif awaited.role == Role.ALTERNATIVE:
        _after_alternative(machine, awaited)
    elif awaited.role == Role.OPERATOR:
        _begin_call(machine, awaited, machine.value)
    else:
        _after_operand(machine, awaited, frame)


@kernel(inline=True)
def _after_test(machine: Machine, test: LispExpression) -> None:
    otherwise = expression_at(machine, test.sibling).sibling
    machine.control = test.sibling if machine.value != NIL else otherwise


@kernel(inline=True)
def _after_alternative(machine: Machine, alternative: LispExpression) -> None:
    machine.control = NONE if machine.value != NIL else alternative.sibling


@kernel(inline=True)
def _after_operand(machine: Machine, operand: LispExpression, frame: Continuation) -> None:
    _gather(machine, operand, frame.function, cons(machine, machine.value, frame.operands))


@kernel
def _begin_call(machine: Machine, operator: LispExpression, function: int) -> None:
    _visit(machine, operator.parent)
    scope = NIL
    if tag_of(function) == Tag.CLOSURE:
        function, scope = cell_of(machine, function).first, cell_of(machine, function).rest
    if tag_of(function) != Tag.FUNCTION:
        fail(machine, Fault.NOT_A_FUNCTION, function)
        return
    arity = expression_at(machine, payload(function)).arity
    if arity != ANY and arity != expression_at(machine, operator.parent).arity:
        fail(machine, Fault.WRONG_ARITY, NIL)
    else:
        _gather(machine, operator, function, scope)


@kernel
def _gather(machine: Machine, done: LispExpression, function: int, operands: int) -> None:
    """Take the operands that follow, as far as they are trivial. After the last, apply."""
    following = done.sibling
    while following != NONE:
        operand = expression_at(machine, following)
        if not _is_trivial(operand):
            _await(machine, following, function, operands)
            return
        operands, following = cons(machine, _value(machine, operand), operands), operand.sibling
    _apply(machine, done.parent, function, operands)


@kernel(inline=True)
def _apply(machine: Machine, call: int, function: int, operands: int) -> None:
    _visit(machine, call)
    callee = expression_at(machine, payload(function))
    machine.control, machine.environment = NONE, operands
    if callee.kind == ExpressionKind.LAMBDA:
        machine.control = callee.child
    elif callee.kind == ExpressionKind.HOST:
        machine.status, machine.value = Status.CALL, function
    else:
        compute(machine, callee.detail, operands, expression_at(machine, call).arity)


@kernel(inline=True)
def _visit(machine: Machine, call: int) -> None:
    if call >= machine.programs.prelude_size:
        machine.site = call


@kernel(inline=True)
def _await(machine: Machine, expression: int, function: int, operands: int) -> None:
    frame = push(machine.continuation)
    frame.awaited, frame.environment = expression, machine.environment
    frame.function, frame.operands = function, operands
    machine.control = expression


@kernel(inline=True)
def _is_trivial(expression: LispExpression) -> bool:
    return expression.kind <= ExpressionKind.VARIABLE


@kernel(inline=True)
def _value(machine: Machine, trivial: LispExpression) -> int:
    if trivial.kind == ExpressionKind.CONSTANT:
        return trivial.detail
    return nth(machine, machine.environment, trivial.detail)


@kernel(inline=True)
def _close(machine: Machine, function: int) -> int:
    return allocate(machine, Tag.CLOSURE, tagged(Tag.FUNCTION, function), machine.environment)


@kernel(inline=True)
def _tie_knot(machine: Machine, letrec: LispExpression) -> None:
    """Bind lambdas in an environment that already holds them all."""
    variables = machine.heap.count
    for _ in range(letrec.detail):
        give(machine, NIL)
    for at in range(letrec.detail):
        closure = _close(machine, letrec.child + at)
        machine.heap.cells[variables + at].first = closure
    machine.control = letrec.child + letrec.detail
