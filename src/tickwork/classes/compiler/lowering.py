"""From typed IR to LLVM, with the checks that make a user's code do what its Python says."""

import operator
from typing import Any

from numba.core import analysis, cgutils, ir, lowering, types
from numba.core.callconv import RETCODE_EXC, RETCODE_OK, RETCODE_USEREXC

from tickwork.classes.compiler import lists, primitives, storage
from tickwork.classes.compiler.operations import Operations
from tickwork.classes.compiler.types import Binding, Closure, Cursor, HandleType, raise_if
from tickwork.core.jit.lowering import WORD, Lean

_TURNS_BETWEEN_POLLS = 2**20
_OVERFLOW = "a whole number has passed 64 bits"
_CHECKED = {
    **dict.fromkeys((operator.add, operator.iadd), "sadd_with_overflow"),
    **dict.fromkeys((operator.sub, operator.isub), "ssub_with_overflow"),
    **dict.fromkeys((operator.mul, operator.imul), "smul_with_overflow"),
}


class _WithHandles(lowering.Lower):
    """Uses the bindings of `Operations`. Each translation has a subclass that sets the next two."""

    operations: Operations
    first_spot: int
    """That of line 0 of the function's file, or 0 for a function of the engine's."""

    def lower_inst(self, inst: Any) -> None:
        self.builder.spot = self.first_spot and self.first_spot + inst.loc.line
        binding, variables = None, []
        if isinstance(inst, ir.SetAttr):
            variables = [inst.target, inst.value]
            binding = self.operations.set(
                self.typeof(inst.target.name), inst.attr, self.typeof(inst.value.name)
            )
        elif isinstance(inst, ir.SetItem | ir.StaticSetItem):
            index = inst.index if isinstance(inst, ir.SetItem) else inst.index_var
            variables = [inst.target, index, inst.value]
            binding = self.operations.call(operator.setitem, self._types(variables))
        if binding:
            binding.emit(self.context, self.builder, self._values(variables))
        else:
            super().lower_inst(inst)

    def lower_expr(self, result: Any, expr: Any) -> Any:
        binding, values = self._binding(expr)
        if binding is None:
            return super().lower_expr(result, expr)
        value = binding.emit(self.context, self.builder, values())
        return self.context.cast(self.builder, value, binding.result, result)

    def _binding(self, expr: Any) -> tuple[Binding | None, Any]:
        if expr.op == "call":
            return self._call(expr)
        if expr.op == "getattr":
            return self.operations.get(
                self.typeof(expr.value.name), expr.attr
            ), lambda: self._values([expr.value])
        if expr.op in ("binop", "inplace_binop"):
            operation, variables = expr.fn, [expr.lhs, expr.rhs]
        elif expr.op == "unary":
            operation, variables = expr.fn, [expr.value]
        elif expr.op == "getitem" or (expr.op == "static_getitem" and expr.index_var):
            operation = operator.getitem
            variables = [expr.value, expr.index if expr.op == "getitem" else expr.index_var]
        else:
            return None, None
        return self.operations.call(operation, self._types(variables)), lambda: self._values(
            variables
        )

    def _call(self, expr: Any) -> tuple[Binding | None, Any]:
        callee, keywords = self.typeof(expr.func.name), dict(expr.kws)
        starred = tuple(self.typeof(expr.vararg.name)) if expr.vararg else ()
        args = (*self._types(expr.args), *starred, *self._types(keywords.values()))

        def values() -> list[Any]:
            spread = (
                cgutils.unpack_tuple(self.builder, self.loadvar(expr.vararg.name))
                if starred
                else ()
            )
            first = [expr.func] * isinstance(callee, Closure)
            return [*self._values([*first, *expr.args]), *spread, *self._values(keywords.values())]

        return self.operations.call(callee, args, tuple(keywords)), values

    def _types(self, variables: Any) -> tuple[Any, ...]:
        return tuple(self.typeof(each.name) for each in variables)

    def _values(self, variables: Any) -> list[Any]:
        return [self.loadvar(each.name) for each in variables]

    def _each_return(self, start: Any, count: int) -> Any:
        """The `ret`s written since the builder was at a block, and there were so many blocks."""
        here = self.builder.block
        for block in (start, *self.function.blocks[count:]):
            end = block.terminator
            if end is not None and end.opname == "ret" and end.operands[0] is not RETCODE_OK:
                self.builder.position_before(end)
                yield end
        self.builder.position_at_end(here)


class Trusted(_WithHandles, Lean):
    """For the methods of the engine's classes."""


class EntryLowering(Trusted):
    """Takes the spot back out of a failure's status, and leaves it in the run."""

    def lower_inst(self, inst: Any) -> None:
        builder, start, count = self.builder, self.builder.block, len(self.function.blocks)
        super().lower_inst(inst)
        for end in self._each_return(start, count) if not isinstance(inst, ir.Return) else ():
            status = end.operands[0]
            is_pythons = builder.icmp_signed("<", status, RETCODE_OK)
            spot = builder.sext(builder.select(is_pythons, builder.neg(status), status), WORD)
            setter = self.context.get_setattr(
                "spot", types.void(self.fndesc.argtypes[0], types.int64)
            )
            setter(builder, (self.fnargs[0], spot))
            end.replace_usage(status, builder.select(is_pythons, RETCODE_EXC, RETCODE_USEREXC))


class Checked(_WithHandles):
    """For the user's functions, and for those of the library."""

    def lower_inst(self, inst: Any) -> None:
        """A failure's status becomes the spot of the innermost of the user's lines.

        So a line costs nothing until it fails. The sign says who holds the exception, as before.
        """
        named = inst.target.name if isinstance(inst, ir.Assign) else getattr(inst, "value", None)
        if isinstance(inst, ir.Assign | ir.Del) and named in self._appenders:
            return
        builder, start, count = self.builder, self.builder.block, len(self.function.blocks)
        if isinstance(inst, ir.Return) and self._mark:
            self._pop_to(self._mark)
        for header in inst.get_targets() if isinstance(inst, ir.Terminator) else ():
            if header in self._marks and self._label not in self._loops[header].body:
                self._save_top(self._marks[header])
        super().lower_inst(inst)
        for end in self._each_return(start, count) if builder.spot else ():
            status = spotted = end.operands[0]
            for plain, spot in (RETCODE_USEREXC, builder.spot), (RETCODE_EXC, -builder.spot):
                spotted = builder.select(
                    builder.icmp_signed("==", status, plain), status.type(spot), spotted
                )
            end.replace_usage(status, spotted)

    def pre_lower(self) -> None:
        """Plan where groups are taken off the stack: at the end, and round each loop that can."""
        super().pre_lower()
        graph, uses = (
            analysis.compute_cfg_from_blocks(self.blocks),
            analysis.compute_use_defs(self.blocks),
        )
        self._loops, self._labels = (
            graph.loops(),
            {id(b): label for label, b in self.blocks.items()},
        )
        self._turns = cgutils.alloca_once_value(self.builder, WORD(0))
        self._mark, self._marks = None, {}
        given = zip(self.fnargs, self.fndesc.argtypes, strict=True)
        self._owner = next((value for value, kind in given if isinstance(kind, HandleType)), None)
        groups = {name for name, kind in self.fndesc.typemap.items() if _holds_group(kind)}
        is_kept = any(_is_mutable(self.typeof(name)) for name in groups)
        if self._owner is None or not groups or is_kept:
            return
        live = analysis.compute_live_map(graph, self.blocks, uses.usemap, uses.defmap)
        for header, loop in self._loops.items():
            made = groups & set().union(*(uses.defmap[label] for label in loop.body))
            if made and not made & live[header]:
                self._marks[header] = cgutils.alloca_once(self.builder, WORD)
        if not _holds_group(self.fndesc.restype):
            self._mark = cgutils.alloca_once(self.builder, WORD)
            self._save_top(self._mark)

    def _save_top(self, mark: Any) -> None:
        self.builder.store(
            storage.reach(self.context, self.builder, self._owner, "found", "count"), mark
        )

    def _pop_to(self, mark: Any) -> None:
        storage.assign(
            self.context, self.builder, self._owner, self.builder.load(mark), "found", "count"
        )

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        builder, self._label = self.builder, self._labels[id(block)]
        self._appenders = lists.appenders_in(block, self.typeof)
        if self._label in self._marks:
            self._pop_to(self._marks[self._label])
        if self._label in self._loops and not self._is_short(self._loops[self._label]):
            turns = builder.add(builder.load(self._turns), WORD(1))
            builder.store(turns, self._turns)
            is_due = cgutils.is_null(builder, builder.and_(turns, WORD(_TURNS_BETWEEN_POLLS - 1)))
            with cgutils.if_unlikely(builder, is_due):
                primitives.poll(self.context, builder)

    def _is_short(self, loop: Any) -> bool:
        """Whether it is an innermost loop over something that is already in memory."""
        over = [
            self.typeof(each.value.name) for each in self.blocks[loop.header].find_exprs("iternext")
        ]
        is_innermost = len(loop.body & self._loops.keys()) == 1
        return is_innermost and bool(over) and not isinstance(over[0], types.RangeIteratorType)

    def lower_binop(self, result: Any, expr: Any, operation: Any) -> Any:
        builder, variables = self.builder, [expr.lhs, expr.rhs]
        if self.fndesc.calltypes[expr].return_type != types.int64 or operation not in _WHOLE:
            return super().lower_binop(result, expr, operation)
        given = zip(self._values(variables), self._types(variables), strict=True)
        left, right = (self.context.cast(builder, *each, types.int64) for each in given)
        value = self._whole(operation, left, right)
        if value is None:
            return super().lower_binop(result, expr, operation)
        return self.context.cast(builder, value, types.int64, result)

    def _whole(self, operation: Any, left: Any, right: Any) -> Any:
        builder = self.builder
        if operation in _CHECKED:
            pair = getattr(builder, _CHECKED[operation])(left, right)
            self._overflow_if(builder.extract_value(pair, 1))
            return builder.extract_value(pair, 0)
        if operation in (operator.floordiv, operator.ifloordiv):
            is_least = builder.icmp_signed("==", left, WORD(-(2**63)))
            self._overflow_if(builder.and_(is_least, builder.icmp_signed("==", right, WORD(-1))))
            return None
        raise_if(
            self.context,
            builder,
            builder.icmp_signed("<", right, WORD(0)),
            ValueError,
            "negative shift count",
        )
        is_far = builder.icmp_signed(">", right, WORD(63))
        bits = builder.select(is_far, WORD(63), right)
        if operation in (operator.rshift, operator.irshift):
            return builder.ashr(left, bits)
        value = builder.shl(left, bits)
        self._overflow_if(builder.icmp_signed("!=", builder.ashr(value, bits), left))
        self._overflow_if(builder.and_(is_far, cgutils.is_not_null(builder, left)))
        return value

    def lower_expr(self, result: Any, expr: Any) -> Any:
        if expr.op == "call" and expr.func.name in self._appenders:
            return self._append(expr)
        if expr.op == "build_list" and self._starts_a_comprehension():
            length = self.builder.extract_value(self.fnargs[0], [0, 2])
            return lists.with_room_for(self.context, self.builder, result, length)
        value = super().lower_expr(result, expr)
        if expr.op == "unary" and expr.fn is operator.neg and result == types.int64:
            self._overflow_if(self.builder.icmp_signed("==", value, WORD(-(2**63))))
        return value

    def _starts_a_comprehension(self) -> bool:
        """Whether this is the first block of one that goes over a group, whose length is known."""
        is_over_a_group = any(isinstance(kind, Cursor) for kind in self.fndesc.argtypes[:1])
        return is_over_a_group and self._label == min(self.blocks)

    def incref(self, kind: Any, value: Any) -> None:
        lists.count_references(self.context, self.builder, kind, value, 1)

    def decref(self, kind: Any, value: Any) -> None:
        lists.count_references(self.context, self.builder, kind, value, -1)

    def _append(self, call: Any) -> Any:
        name = self._appenders[call.func.name]
        kind = self.typeof(name)
        item = self._cast_var(call.args[0], kind.dtype)
        lists.append(self.context, self.builder, kind, self.loadvar(name), item)
        return self.context.get_dummy_value()

    def _overflow_if(self, condition: Any) -> None:
        raise_if(self.context, self.builder, condition, OverflowError, _OVERFLOW)


_WHOLE = (
    *_CHECKED,
    *(operator.floordiv, operator.ifloordiv),
    *(operator.lshift, operator.ilshift, operator.rshift, operator.irshift),
)


def _holds_group(kind: Any) -> bool:
    """The name of a tuple, a list or an iterator includes the names of the types inside it."""
    return "group of " in str(kind) or any(map(_holds_group, getattr(kind, "captured", ())))


def _is_mutable(kind: Any) -> bool:
    return any(name in str(kind) for name in ("list(", "DictType"))
