"""Flattens a tree into instructions for the `ExpressionMachine`.

Conditions become nested loops. Each is given the label to jump to when it fails, and returns the
label at which the next can ask it for another solution. Nothing recurses, so every loop and every
number has a register of its own.
"""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.notation.symbols import Scope, Term, Vocabulary
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import AGENT, INDEX, NUMBER, BuiltIn
from tickwork.language import tree
from tickwork.language.columns import as_real, constant
from tickwork.language.machine import ExpressionMachine, Gathering, Instruction, Op, Programs
from tickwork.language.ordering import Ordering, unbound
from tickwork.language.scalars import REAL, SIGNS, Function
from tickwork.language.tree import Argument, Condition, Expression

SLOTS = 16 * limits.VARIABLES
"""For the variables of a program, those inside its aggregates, and the places that it looks up."""


class Program(NamedTuple):
    entry: int
    variables: list[str]
    """In order of slot: those that were given, then those that it binds."""


def programs_for(vocabulary: Vocabulary) -> Programs:
    width, height = vocabulary.grid
    return Programs(layouts=vocabulary.layouts, width=width, cells=width * height)


def machine_for(programs: Programs) -> ExpressionMachine:
    return ExpressionMachine(programs=programs, bindings=np.zeros(SLOTS, np.int32))


def flatten(
    programs: Programs,
    vocabulary: Vocabulary,
    scope: Scope,
    given: Sequence[str],
    conditions: Sequence[Condition] = (),
    number: Expression | None = None,
) -> Program:
    """Add a program that solves some conditions, and then works out a number if there is one.

    `scope` has the sort of every variable, as the reader left it.
    """
    variables = tree.variables_in(*given, *tree.bound_by(conditions))
    flattener = _Flattener(programs, vocabulary, scope, variables)
    for name in given:
        flattener.give(name)
    failure = _Label()
    again = flattener.all(conditions, failure)
    flattener.emit(
        Op.HOLDS, first=flattener.number(number) if number else 0, detail=len(variables), jump=again
    )
    flattener.mark(failure)
    flattener.emit(Op.FAILS, jump=failure)
    if len(variables) > limits.VARIABLES or flattener.slots_used > SLOTS:
        node = (conditions[0] if conditions or not number else number).node
        raise node.mistake(f"this may have {limits.VARIABLES} variables at most")
    return Program(flattener.finish(), variables)


class _Label:
    at = 0


class _Assembler:
    def __init__(self, programs: Programs) -> None:
        self.programs, self._entry, self._registers = programs, programs.code.count, 0
        self._code: list[tuple[int | _Label, ...]] = []

    def register(self) -> int:
        self._registers += 1
        return self._registers - 1

    def mark(self, label: _Label) -> _Label:
        label.at = self._entry + len(self._code)
        return label

    def emit(
        self,
        op: Op,
        first: int = 0,
        second: int = 0,
        detail: int = 0,
        *,
        out: int | None = None,
        jump: _Label | int = 0,
        top: _Label | int = 0,
        bottom: int = 1,
    ) -> int:
        """Returns the register of its result, which is a new one unless it is given."""
        out = self.register() if out is None else out
        self._code.append((top, bottom, op, out, first, second, detail, jump))
        return out

    def constant(self, value: Fraction | float) -> int:
        if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) < 2**63:
            return self.emit(Op.CONSTANT, top=value.numerator, bottom=value.denominator)
        bits = np.array(as_real(constant(value))).view(np.int64)
        return self.emit(Op.CONSTANT, top=int(bits), bottom=REAL)

    def require(self, sign: str, left: int, right: int, failure: _Label) -> None:
        self.emit(Op.COMPARE, left, right, SIGNS[sign], jump=failure)

    def finish(self) -> int:
        rows = [tuple(x.at if isinstance(x, _Label) else x for x in row) for row in self._code]
        self.programs.code.extend(np.array(rows, Instruction))
        self.programs.registers = max(self.programs.registers, self._registers)
        return self._entry


class _Flattener(_Assembler):
    def __init__(
        self, programs: Programs, vocabulary: Vocabulary, scope: Scope, variables: Sequence[str]
    ) -> None:
        super().__init__(programs)
        self._vocabulary, self._scope = vocabulary, dict(scope)
        self._slots = {name: slot for slot, name in enumerate(variables)}
        self.slots_used = len(variables)
        self._bound: dict[object, int] = {}
        """What has a value here: a number or a `Local` with its register, and a name with 0."""
        self._order = Ordering(vocabulary.layouts, self._bound)

    def give(self, name: str) -> None:
        is_number = self._scope[name] == "count"
        self._bound[name] = self.emit(Op.ATOM, self._argument(name), NUMBER) if is_number else 0

    def _slot(self, name: str) -> int:
        if name not in self._slots:
            self._slots[name], self.slots_used = self.slots_used, self.slots_used + 1
        return self._slots[name]

    def _argument(self, argument: Argument) -> int:
        return ~self._slot(argument) if isinstance(argument, str) else argument

    def _temporary(self) -> str:
        name = f"?place {self.slots_used}"
        self._scope[name] = "place"
        self._slot(name)
        return name

    def _pattern(self, term: Term) -> int:
        arguments = [self._argument(each) for each in term.arguments]
        arguments += [0] * (limits.ARITY - len(arguments))
        self.programs.patterns.extend([(arguments, term.predicate, term.negated)])
        return self.programs.patterns.count - 1

    def _is_agent(self, argument: Argument) -> bool:
        if isinstance(argument, str):
            return self._scope[argument] == "agent"
        return argument & ~INDEX == AGENT

    @contextlib.contextmanager
    def _inner(self, own: str | None = None) -> Iterator[None]:
        """What is bound in the block stays there. `own` hides any variable of that name."""
        bound, hidden = dict(self._bound), self._slots.pop(own or "", None)
        self._bound.pop(own, None)
        yield
        self._bound.clear()
        self._bound.update(bound)
        if own and hidden is not None:
            self._slots[own] = hidden

    def all(self, conditions: Sequence[Condition], failure: _Label) -> _Label:
        for condition in self._order.each(conditions):
            failure = self._one(condition, failure)
        return failure

    def _one(self, condition: Condition, failure: _Label) -> _Label:
        match condition:
            case tree.Literal():
                return self._literal(condition, failure)
            case tree.Ranges(argument=argument):
                return self._range_over(argument, failure)
            case tree.Same(one=one, other=other):
                known, other = (one, other) if self._order.has(one) else (other, one)
                failure = self._range_over(known, failure)
                self._unify(other, self._atom(known), failure)
            case tree.NameOrder(sign=sign, one=one, other=other):
                self.require(sign, self._atom(one), self._atom(other), failure)
            case tree.Compare():
                return self._compare(condition, failure)
            case tree.Near():
                return self._near(condition, failure)
            case tree.Path(origin=origin, target=target):
                inwards = not self._order.has(origin)
                known, other = (target, origin) if inwards else (origin, target)
                failure = self._range_over(known, failure)
                ends = self.emit(Op.PATHS, self._argument(known), int(inwards))
                return self._each_place(ends, other, failure)
            case tree.Visible():
                return self._visible(condition, failure)
            case tree.Not(conditions=conditions):
                with self._inner():
                    self.all(conditions, none := _Label())
                self.emit(Op.JUMP, jump=failure)
                self.mark(none)
            case tree.Or():
                return self._or(condition, failure)
            case tree.Pick():
                self._pick(condition, failure)
            case _:
                raise condition.node.mistake("only a metric, a query or :until can ask this")
        return failure

    def _atom(self, argument: Argument) -> int:
        return self.emit(Op.ATOM, self._argument(argument))

    def _require_some(self, register: int, failure: _Label) -> None:
        self.require(">", register, self.constant(Fraction(0)), failure)

    def _unify(self, argument: Argument, register: int, failure: _Label) -> None:
        """Give a name the atom in a register, or if it has one, require it to be that."""
        if self._order.has(argument):
            self.require("=", self._atom(argument), register, failure)
        else:
            self.emit(Op.BIND, register, out=self._slot(str(argument)), jump=failure)
            self._bound[argument] = 0

    def _each_atom(self, items: int, name: str, failure: _Label) -> _Label:
        again = self.mark(_Label())
        self.emit(Op.NEXT_ATOM, items, out=self._slot(name), jump=failure)
        self._bound[name] = 0
        return again

    def _each_place(self, items: int, place: Argument, failure: _Label) -> _Label:
        failure = self._each_atom(items, each := self._temporary(), failure)
        self._unify(place, self._atom(each), failure)
        return failure

    def _range_over(self, argument: Argument, failure: _Label) -> _Label:
        if self._order.has(argument):
            return failure
        sort, words = self._scope[str(argument)], self.programs.words
        if sort == "agent":
            items = self.emit(Op.AGENTS)
        elif sort == "place":
            items = self.emit(Op.LIST_SORT, 0, self._vocabulary.place_count)
        else:
            start = words.count
            words.extend(list(self._vocabulary.sorts[sort].values()))
            items = self.emit(Op.LIST_SORT, start, words.count, True)
        return self._each_atom(items, str(argument), failure)

    def _place(self, argument: Argument, failure: _Label) -> Argument:
        """A place, or a variable for that where an agent stands."""
        if not self._is_agent(argument):
            return argument
        place = self._temporary()
        self._unify(place, self.emit(Op.PLACE, self._argument(argument)), failure)
        return place

    def _literal(self, literal: tree.Literal, failure: _Label) -> _Label:
        term, count = literal.term, literal.number
        sought = [at for at, name in enumerate(literal.names) if not self._order.has(name)]
        if term.predicate == BuiltIn.AT_AGENT and sought == [1]:
            agent, place = term.arguments
            self._unify(place, self.emit(Op.PLACE, self._argument(agent)), failure)
            return failure
        is_counted = len(literal.names) < len(term.arguments)
        if sought:
            listed = (*literal.names, self._temporary()) if is_counted else literal.names
            pattern = self._pattern(term._replace(arguments=listed))
            mask = sum(1 << at for at in sought) | is_counted << len(literal.names)
            items = self.emit(Op.FACTS, detail=pattern, top=mask)
            again = self.mark(_Label())
            self.emit(Op.NEXT_FACT, items, detail=pattern, top=mask, jump=failure)
            self._bound.update(dict.fromkeys((literal.names[at] for at in sought), 0))
            failure = again
        if not count:
            if is_counted or not sought:
                self._require_some(self.emit(Op.FACT, detail=self._pattern(term)), failure)
            return failure
        some = term._replace(arguments=(*literal.names, NUMBER + 1))
        amount = self.emit(Op.AMOUNT, detail=self._pattern(some))
        if count in self._bound:
            least = self._operate(Function.FLOOR, [self._bound[count]])
            self.require(">=", amount, least, failure)
        else:
            self._require_some(amount, failure)
            self._bind_number(count, amount)
        return failure

    def _bind_number(self, name: str, register: int) -> None:
        self._bound[name] = register
        self.emit(Op.BIND_COUNT, register, out=self._slot(name))

    def _compare(self, compare: tree.Compare, failure: _Label) -> _Label:
        for name in compare.holders:
            failure = self._range_over(name, failure)
        right = self.number(compare.right)
        if compare.number and compare.number not in self._bound:
            self._bind_number(compare.number, right)
        self.require(compare.sign, self.number(compare.left), right, failure)
        return failure

    def _near(self, near: tree.Near, failure: _Label) -> _Label:
        has = self._order.has
        centre, other = (near.one, near.other) if has(near.one) else (near.other, near.one)
        failure = self._range_over(centre, failure)
        places = self.emit(Op.NEAR, self._argument(self._place(centre, failure)), near.hops)
        if not self._is_agent(other):
            return self._each_place(places, other, failure)
        failure = self._each_atom(places, place := self._temporary(), failure)
        stands = tree.Literal(near.node, Term(int(BuiltIn.AT_AGENT), (other, place)))
        failure = self._literal(stands, failure)
        if self._is_agent(centre):
            self.require("!=", self._atom(centre), self._atom(other), failure)
        return failure

    def _visible(self, visible: tree.Visible, failure: _Label) -> _Label:
        ends = visible.one, visible.other
        for end in ends:
            failure = self._range_over(end, failure)
        one, other = (self._argument(self._place(end, failure)) for end in ends)
        self._require_some(self.emit(Op.VISIBLE, one, other, top=visible.radius), failure)
        if all(map(self._is_agent, ends)):
            self.require("!=", self._atom(visible.one), self._atom(visible.other), failure)
        return failure

    def _or(self, either: tree.Or, failure: _Label) -> _Label:
        """One that binds nothing holds once. Otherwise each branch notes how to get back in."""
        chooses, back, done = self._order.chooses(either), self.register(), _Label()
        for branch in either.branches:
            with self._inner():
                again = self.all(branch, exhausted := _Label())
            self.emit(Op.CONSTANT, out=back, top=again)
            self.emit(Op.JUMP, jump=done)
            self.mark(exhausted)
        self.emit(Op.JUMP, jump=failure)
        if chooses:
            failure = self.mark(_Label())
            self.emit(Op.JUMP_BACK, back)
            self._bound.update({name: 0 for name in either.binds if name not in self._bound})
        self.mark(done)
        return failure

    def _mixed(self, register: int, names: Sequence[str]) -> int:
        for name in names:
            register = self.emit(Op.MIX, register, self._argument(name))
        return register

    def _lots(self, use: int) -> int:
        """A random number that depends on the names bound so far."""
        names = [name for name in tree.variables_in(*self._bound) if " " not in name]
        stream = self.emit(Op.STREAM, top=use)
        return self._mixed(stream, sorted(name for name in names if self._scope[name] != "count"))

    def _pick(self, pick: tree.Pick, failure: _Label) -> None:
        start, done = self.emit(Op.OPEN), _Label()
        with self._inner():
            again = self.all(pick.conditions, done)
            score = self.number(pick.score) if pick.score else start
            self.emit(Op.GATHER, self._atom(pick.variable), score)
            self.emit(Op.JUMP, jump=again)
        self.mark(done)
        chosen = self.emit(Op.CLOSE, start, self._lots(pick.use), Gathering.PICK)
        self._unify(pick.variable, chosen, failure)

    def _aggregate(self, aggregate: tree.Aggregate) -> int:
        start, done = self.emit(Op.OPEN), _Label()
        with self._inner(aggregate.variable):
            again = self.all(aggregate.conditions, done)
            numbers = [name for name in aggregate.keys if self._scope[name] == "count"]
            is_own = aggregate.variable in numbers
            names = [name for name in aggregate.keys if name not in numbers]
            key = self._bound[aggregate.variable] if is_own else start
            key = self._mixed(self._operate(Function.REAL, [key]) if is_own else key, names)
            self.emit(Op.GATHER, key, self.number(aggregate.operand))
            self.emit(Op.JUMP, jump=again)
        self.mark(done)
        total = self.emit(Op.CLOSE, start, start, Gathering[aggregate.fold.name])
        return self._operate(Function.REAL, [total]) if aggregate.type == tree.Type.REAL else total

    def _operate(self, function: int, operands: Sequence[int]) -> int:
        step = functools.partial(self.emit, Op.OPERATE, detail=function)
        return functools.reduce(step, operands[1:] or operands, operands[0])

    def _check_bound(self, node: Node, names: Sequence[str]) -> None:
        for name in names:
            if name not in self._bound:
                raise unbound(node, name)

    def number(self, number: Expression) -> int:
        """Returns the register that will hold it."""
        self._check_bound(number.node, number.needs)
        match number:
            case tree.Constant(value=value):
                return self.constant(value)
            case tree.Variable(name=name):
                return self._bound[name]
            case tree.Local():
                return self._bound[number]
            case tree.Let(local=local, value=given, body=body):
                self._bound[local] = self.number(given)
                return self.number(body)
            case tree.Operation(function=function, operands=operands):
                return self._operate(function, [self.number(each) for each in operands])
            case tree.If():
                return self._if(number)
            case tree.Draw(is_normal=is_normal, use=use):
                return self.emit(Op.DRAW, self._lots(use), detail=is_normal)
            case tree.Amount(term=term) | tree.Value(term=term) | tree.Age(term=term):
                questions = {tree.Amount: Op.AMOUNT, tree.Value: Op.VALUE, tree.Age: Op.AGE}
                return self.emit(questions[type(number)], detail=self._pattern(term))
            case tree.Total(thing=thing):
                return self.emit(Op.TOTAL, thing)
            case tree.Coordinate(is_x=is_x, of=of):
                place = self.emit(Op.PLACE if self._is_agent(of) else Op.ATOM, self._argument(of))
                return self.emit(Op.COORDINATE, place, detail=is_x)
            case tree.Aggregate():
                return self._aggregate(number)
        return self.emit(Op.TICK)

    def _if(self, choice: tree.If) -> int:
        otherwise, done = _Label(), _Label()
        with self._inner():
            self.all(choice.conditions, otherwise)
        out = self.emit(Op.COPY, self.number(choice.then))
        self.emit(Op.JUMP, jump=done)
        self.mark(otherwise)
        self.emit(Op.COPY, self.number(choice.otherwise), out=out)
        self.mark(done)
        return out
