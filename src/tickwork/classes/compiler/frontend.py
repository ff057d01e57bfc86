"""From bytecode to Numba's IR, rewritten where Numba would refuse Python or depart from it.

- A lambda, an inner function or a comprehension becomes a function that takes what it encloses.
- A generator expression becomes a loop that does the work of the `sum`, `any` or `all` around it.
- A variable that may not have been set yet gets a flag, which is tested where it is read.
- A comprehension that only filters appends every item and takes back the unwanted, with no branch.
"""

import dis
import inspect
import itertools
import operator
import types as python_types
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from numba.core import analysis, bytecode, interpreter, ir, ir_utils

from tickwork.classes import library
from tickwork.classes.compiler.types import Refusal

_FOLDS = {library.total: "sum", any: "any", all: "all", next: "next"}
_TAKE_ALL = (min, max, sorted, list, library.total)


class Inner(NamedTuple):
    """A function that is defined inside another. Its first operands are what it encloses."""

    code: python_types.CodeType
    outer: Any
    fold: str = ""
    """For a generator expression: `sum`, `any`, `all`, `next`, `next or None`, or `list`."""

    def as_function(self) -> Any:
        cells = tuple(python_types.CellType(None) for _ in self.code.co_freevars)
        return python_types.FunctionType(self.code, self.outer.__globals__, None, None, cells)


class Super(NamedTuple):
    after: type


def require_set(is_set: bool, name: str) -> None:
    """Stands for the test of a variable's flag."""


def keep_last(values: list[Any], test: bool, wanted: bool) -> None:
    """Stands for `if test != wanted: values.pop()`."""


class _Interpreter(interpreter.Interpreter):
    def _remove_unused_temporaries(self) -> None:
        """Numba's tidying loses the value of `(x := …)`, which is stored and also used."""
        names = [each.opname for each in dis.get_instructions(self.func_id.code)]
        if not any(a == "COPY" and b.startswith("STORE") for a, b in itertools.pairwise(names)):
            super()._remove_unused_temporaries()


class _Writer:
    """Appends statements to a list."""

    def __init__(self, block: Any, loc: Any, held: Callable[[Any], Any]) -> None:
        self.body: list[Any] = []
        self._scope, self._loc, self._held = block.scope, loc, held

    def put(self, value: Any, name: str = "") -> Any:
        target = self.named(name) if name else self._scope.make_temp(self._loc)
        self.body.append(ir.Assign(value, target, self._loc))
        return target

    def named(self, name: str) -> Any:
        if name not in self._scope.localvars:
            self._scope.define(name, self._loc)
        return self._scope.get_exact(name)

    def constant(self, value: Any, name: str = "") -> Any:
        return self.put(ir.Const(value, self._loc), name)

    def call(self, function: Any, *args: Any) -> Any:
        callee = self.put(ir.Global("function", self._held(function), self._loc))
        return ir.Expr.call(callee, args, (), self._loc)


class Frontend:
    def __init__(self, callee: Any, held: Callable[[Any], Any]) -> None:
        """`held` gives what should stand for a global value, so that it gets the right type."""
        self._inner = callee if isinstance(callee, Inner) else None
        self.function = callee.as_function() if self._inner else callee
        self._held = held
        identity = bytecode.FunctionIdentity.from_function(self.function)
        identity.is_generator = False
        self.ir = _Interpreter(identity).interpret(bytecode.ByteCode(identity))
        self._blocks = self.ir.blocks

    def rewritten(self) -> Any:
        if self._inner:
            self._take_enclosed(self._inner.code.co_freevars)
        if self._inner and self._inner.fold:
            self._fold(self._inner.fold)
        self._define()
        folds = dict(self._folds())
        for block in self._blocks.values():
            block.body = [new for old in block.body for new in self._rewrite(block, old, folds)]
        self._straighten_filters()
        self._test_flags()
        for statement in self._assignments():
            if isinstance(statement.value, ir.Global | ir.FreeVar):
                old = statement.value
                statement.value = ir.Global(old.name, self._held(old.value), old.loc)
        self._define()
        return self.ir

    def _define(self) -> None:
        self.ir._definitions = ir_utils.build_definitions(self._blocks)

    def _assignments(self) -> Iterator[Any]:
        return (each for block in self._blocks.values() for each in block.find_insts(ir.Assign))

    def _definition(self, variable: Any) -> Any:
        return ir_utils.guard(ir_utils.get_definition, self.ir, variable)

    def _global(self, variable: Any) -> Any:
        found = self._definition(variable)
        is_function = isinstance(found, ir.Global) and callable(found.value)
        return found.value if is_function else None

    def _prepend(self, write: Callable[[_Writer], object]) -> None:
        first = self._blocks[min(self._blocks)]
        writer = _Writer(first, first.loc, self._held)
        write(writer)
        first.body[:0] = writer.body

    def _take_enclosed(self, names: tuple[str, ...]) -> None:
        """They follow the function's own arguments."""
        taken = {}

        def write(writer: _Writer) -> None:
            for at, name in enumerate(names, self.ir.arg_count):
                taken[name] = writer.put(ir.Arg(f"enclosed_{name}", at, self.ir.loc))

        self._prepend(write)
        self.ir.arg_names = (*self.ir.arg_names, *(f"enclosed_{name}" for name in names))
        self.ir.arg_count += len(names)
        for statement in self._assignments():
            if isinstance(statement.value, ir.FreeVar):
                statement.value = taken[statement.value.name]

    def _folds(self) -> Iterator[tuple[int, str]]:
        """What each generator expression is to do, by the id of the IR that makes its function."""
        for statement in self._assignments():
            call = statement.value
            if not (
                _is(call, "call")
                and call.args
                and _is(started := self._definition(call.args[0]), "call")
            ):
                continue
            made, consumer = self._definition(started.func), self._global(call.func)
            if not _is_generator(made):
                continue
            default = self._definition(call.args[-1])
            is_or_none = (
                consumer is next and isinstance(default, ir.Const) and default.value is None
            )
            if consumer in _FOLDS and not call.kws and (len(call.args) == 1 or is_or_none):
                statement.value = call.args[0]
                yield id(made), "next or None" if is_or_none else _FOLDS[consumer]
            elif (
                consumer in _TAKE_ALL
                or getattr(self._definition(call.func), "_kws", {}).get("attr") == "best"
            ):
                yield id(made), "list"

    def _rewrite(self, block: Any, statement: Any, folds: dict[int, str]) -> list[Any]:
        if not isinstance(statement, ir.Assign):
            return [statement]
        value, writer = statement.value, _Writer(block, statement.loc, self._held)
        if _is(value, "make_function"):
            enclosed = self._definition(value.closure).items if value.closure else ()
            statement.value = writer.call(self._inner_of(statement, folds), *enclosed)
        elif _is(value, "call") and self._global(value.func) is super and not value.args:
            outer = inspect.getclosurevars(self.function).nonlocals.get("__class__")
            if outer is None:
                raise _refusal("super() works only directly inside a method", statement)
            first = block.scope.get_exact(self.ir.arg_names[0])
            statement.value = writer.call(Super(outer), first)
        return [*writer.body, statement]

    def _inner_of(self, statement: Any, folds: dict[int, str]) -> Inner:
        made = statement.value
        if _is_generator(made) and id(made) not in folds:
            cause = (
                "a generator expression works only directly inside sum, any, all, min, max, "
                "sorted, list, best, next(…) or next(…, None); put it in [ ] to make a list"
            )
            raise _refusal(cause, statement)
        if made.defaults:
            raise _refusal("an inner function cannot have default arguments", statement)
        is_kept = any(
            each.value is statement.target or each is statement
            for each in self._assignments()
            if not each.target.is_temp
        )
        code = self.function.__code__
        stores = [
            each.argval for each in dis.get_instructions(code) if each.opname == "STORE_DEREF"
        ]
        for name in made.code.co_freevars if is_kept else ():
            if [*stores, *self.ir.arg_names].count(name) > 1:
                cause = f"'{name}' changes after a function encloses it; pass it as an argument"
                raise _refusal(cause, statement)
        return Inner(made.code, self.function, folds.get(id(made), ""))

    def _fold(self, fold: str) -> None:
        def start(writer: _Writer) -> None:
            first = ir.Expr.build_list([], self.ir.loc)
            plain = {"sum": 0, "any": False, "all": True}.get(fold)
            writer.put(first if fold == "list" else ir.Const(plain, self.ir.loc), "folded")

        self._prepend(start)
        for block in list(self._blocks.values()):
            if isinstance(end := block.terminator, ir.Return):
                writer = _Writer(block, end.loc, self._held)
                result = writer.put(ir.Expr.cast(writer.named("folded"), end.loc))
                failure = ir.StaticRaise(StopIteration, ("nothing matches",), end.loc)
                block.body[-1:] = (
                    [failure] if fold == "next" else [*writer.body, ir.Return(result, end.loc)]
                )
        for block in list(self._blocks.values()):
            for at, each in enumerate(block.body):
                if isinstance(getattr(each, "value", None), ir.Yield):
                    self._fold_in(block, at, fold)
                    break
        self._drop_dead_blocks()

    def _drop_dead_blocks(self) -> None:
        for label in analysis.compute_cfg_from_blocks(self._blocks).dead_nodes():
            del self._blocks[label]

    def _fold_in(self, block: Any, at: int, fold: str) -> None:
        value, loc, rest = block.body[at].value.value, block.body[at].loc, block.body[at + 1 :]
        writer = _Writer(block, loc, self._held)
        folded = writer.named("folded")
        if fold == "sum":
            writer.put(ir.Expr.binop(operator.add, folded, value, loc), "folded")
        elif fold == "list":
            append = writer.put(ir.Expr.getattr(folded, "append", loc))
            writer.put(ir.Expr.call(append, (value,), (), loc))
        elif fold in ("any", "all"):
            ending = _Writer(block, loc, self._held)
            result = ending.put(ir.Expr.cast(ending.constant(fold == "any"), loc))
            done = self._new_block(block, [*ending.body, ir.Return(result, loc)])
            ways = done, self._new_block(block, rest)
            test = writer.put(writer.call(bool, value))
            rest = [ir.Branch(test, *(ways if fold == "any" else ways[::-1]), loc)]
        else:
            rest = [ir.Return(writer.put(ir.Expr.cast(value, loc)), loc)]
        block.body[at:] = [*writer.body, *rest]

    def _new_block(self, like: Any, body: list[Any]) -> int:
        label = max(self._blocks) + 1
        self._blocks[label] = ir.Block(like.scope, like.loc)
        self._blocks[label].body = body
        return label

    def _straighten_filters(self) -> None:
        self._define()
        for block in self._blocks.values():
            if not isinstance(end := block.terminator, ir.Branch):
                continue
            ways = (True, end.truebr, end.falsebr), (False, end.falsebr, end.truebr)
            for wanted, taken, other in ways:
                body = self._blocks[taken].body
                listed = self._only_appends(body, block)
                if listed and self._past_jumps(body[-1].target) == self._past_jumps(other):
                    writer = _Writer(block, end.loc, self._held)
                    writer.put(writer.call(keep_last, listed, end.cond, writer.constant(wanted)))
                    block.body[-1:] = [*body[:-1], *writer.body, body[-1]]
                    self._blocks[taken].body = body[-1:]
                    break
        self._drop_dead_blocks()

    def _only_appends(self, body: list[Any], before: Any) -> Any:
        """The comprehension's list, if a block only adds a variable that was set just before."""
        if len(body) != 3 or not isinstance(body[2], ir.Jump):
            return None
        method: Any = getattr(body[0], "value", None)
        call: Any = getattr(body[1], "value", None)
        if not (_is(method, "getattr") and _is(call, "call") and method.attr == "append"):
            return None
        is_own = method.value.is_temp and _is(self._definition(method.value), "build_list")
        is_set = len(call.args) == 1 and before.find_variable_assignment(call.args[0].name)
        entrances = [each for each in self._blocks.values() if self._leads_to(each, body)]
        return method.value if is_own and is_set and len(entrances) == 1 else None

    def _leads_to(self, block: Any, body: list[Any]) -> bool:
        return any(self._blocks[label].body is body for label in block.terminator.get_targets())

    def _past_jumps(self, label: int) -> int:
        first = self._blocks[label].body[0]
        return int(first.target if isinstance(first, ir.Jump) else label)

    def _test_flags(self) -> None:
        doubtful = self._doubtful_reads()
        flags = {name: f"{name}_is_set" for names in doubtful.values() for name in names}
        for block in self._blocks.values() if flags else ():
            old, block.body = block.body, []
            for statement in old:
                writer = _Writer(block, statement.loc, self._held)
                for name in doubtful.get(id(statement), ()):
                    spelt = writer.constant(name.partition(".")[0])
                    writer.put(writer.call(require_set, writer.named(flags[name]), spelt))
                writer.body.append(statement)
                if isinstance(statement, ir.Assign) and statement.target.name in flags:
                    writer.constant(True, flags[statement.target.name])
                block.body += writer.body
        self._prepend(lambda writer: [writer.constant(False, flag) for flag in flags.values()])

    def _doubtful_reads(self) -> dict[int, list[str]]:
        """By the id of a statement, the variables that it reads and that some path has not set."""
        code = self.function.__code__
        # From Python 3.12, a comprehension puts its variable aside, whether or not that is set.
        aside = {
            each.argval
            for each in dis.get_instructions(code)
            if each.opname == "LOAD_FAST_AND_CLEAR"
        }
        own = {*code.co_varnames, *code.co_cellvars} - aside
        every = {each.target.name for each in self._assignments()}
        unset = {label: set[str]() for label in self._blocks}
        unset[min(self._blocks)] = {name for name in every if name.partition(".")[0] in own}
        doubtful, waiting = dict[int, list[str]](), [min(self._blocks)]
        while waiting:
            block = self._blocks[label := waiting.pop()]
            names = set(unset[label])
            for statement in block.body:
                doubtful[id(statement)] = sorted(names & _reads(statement))
                names.discard(statement.target.name if isinstance(statement, ir.Assign) else "")
            for after in block.terminator.get_targets():
                waiting += [after] * (not names <= unset[after])
                unset[after] |= names
        return doubtful


def _reads(statement: Any) -> set[str]:
    source = statement.value if isinstance(statement, ir.Assign) else statement
    read = [source] if isinstance(source, ir.Var) else getattr(source, "list_vars", list)()
    return {each.name for each in read}


def _is(value: Any, operation: str) -> bool:
    return isinstance(value, ir.Expr) and value.op == operation


def _is_generator(value: Any) -> bool:
    return _is(value, "make_function") and value.code.co_name == "<genexpr>"


def _refusal(cause: str, statement: Any) -> Refusal:
    refusal = Refusal(cause)
    refusal.loc = statement.loc
    return refusal
