"""A `Tile` holds the registers of sixteen nodes, each register as a row of sixteen cells.

    class Pond(Tile):
        depth: Annotated[Lanes, np.uint8]
        fish: Annotated[Bank, np.int16, range(3, 9)]

In a kernel, `pond = lanes_of(ponds[i])` makes `pond.depth` and `pond.fish[3]` read and write as
`Lanes`: widened on load, and cut to the cell's width on store. A rule that few nodes need says
`for node in each(pond, mask)`, and there the same names are the plain integers of one lane.
"""

import operator
import typing
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.core.typing import templates
from numba.extending import models, register_model

from tickwork.core.kernel import primitive
from tickwork.lattice.storage.lanes import LANES, MASK, NARROW, Mask, as_lanes

Bank: TypeAlias = Any
"""Several rows of lanes, indexed by a range such as the edge channels."""

if TYPE_CHECKING:
    _Base: TypeAlias = Any
else:
    _Base = object

_CACHE_LINE = 64


class _Register(NamedTuple):
    offset: int
    cell: Any
    rows: range | None


_Registers: TypeAlias = tuple[tuple[str, _Register], ...]
_REGISTERS: dict[Any, _Registers] = {}
"""Of every kind of tile, by its NumPy dtype and by its Numba type."""


class Tile(_Base):
    """The class serves as its own dtype."""

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        fields, registers = list[Any](), []
        for name, hint in cls.__annotations__.items():
            _, cell, *rows = typing.get_args(hint)
            offset = np.dtype(fields).itemsize
            registers.append((name, _Register(offset, np.dtype(cell), rows[0] if rows else None)))
            fields.append((name, cell, (*map(len, rows), LANES)))
        cls.dtype = np.dtype(fields)
        _REGISTERS[cls.dtype] = _REGISTERS[numba.from_dtype(cls.dtype)] = tuple(registers)


T = TypeVar("T", bound=Tile)


def blank(kind: type[Tile], count: int) -> Any:
    """Zeroed tiles on a cache line's edge, with the margins that a shifted view may read."""
    size = count * kind.dtype.itemsize
    memory = np.zeros(size + 3 * _CACHE_LINE, np.uint8)
    start = _CACHE_LINE + -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(kind.dtype)


class _View(types.Type):
    """A tile's address and a first lane. It spans all the lanes, or one."""

    def __init__(self, record: Any, single: bool) -> None:
        self.record, self.single = record, single
        self.registers = dict(_REGISTERS[record])
        super().__init__(f"{'Node' if single else 'Tile'}{record._code}")


class _Rows(types.Type):
    """The address of a bank's first cell in a view."""

    def __init__(self, register: _Register, single: bool) -> None:
        self.cell, self.single = register.cell, single
        self.first = register.rows.start if register.rows else 0
        self.value = types.int64 if single else NARROW
        super().__init__(f"Rows({self.cell}, {self.first}, {single})")


class _Each(types.SimpleIteratorType):
    """Runs through the set bits of a word, as integers or as the nodes of a tile."""

    def __init__(self, item: Any) -> None:
        super().__init__(f"each({item})", item)


def _struct(kind: type, **members: Any) -> None:
    @register_model(kind)
    class Model(models.StructModel):
        def __init__(self, manager: Any, instance: Any) -> None:
            super().__init__(manager, instance, list(members.items()))


_struct(_View, tile=types.voidptr, lane=types.int64)
_struct(_Each, tile=types.voidptr, left=types.EphemeralPointer(types.int64))
register_model(_Rows)(models.OpaqueModel)


def _cells(builder: Any, rows: _Rows, address: Any, row: Any = None) -> Any:
    cell = ir.IntType(8 * rows.cell.itemsize)
    form = cell if rows.single else ir.VectorType(cell, LANES)
    if row is not None:
        skipped = builder.mul(builder.sub(row, row.type(rows.first)), row.type(LANES))
        address = builder.gep(builder.bitcast(address, cell.as_pointer()), [skipped], inbounds=True)
    return builder.bitcast(address, form.as_pointer())


def _load(context: Any, builder: Any, rows: _Rows, cells: Any) -> Any:
    widen = builder.sext if rows.cell.kind == "i" else builder.zext
    return widen(builder.load(cells, align=rows.cell.itemsize), context.get_value_type(rows.value))


def _store(builder: Any, rows: _Rows, cells: Any, value: Any) -> None:
    builder.store(builder.trunc(value, cells.type.pointee), cells, align=rows.cell.itemsize)


def _locate(builder: Any, view: _View, value: Any, name: str) -> tuple[_Rows, Any]:
    register = view.registers[name]
    tile, lane = (builder.extract_value(value, member) for member in range(2))
    skipped = builder.mul(lane, lane.type(register.cell.itemsize))
    offset = builder.add(skipped, lane.type(register.offset))
    return _Rows(register, view.single), builder.gep(tile, [offset], inbounds=True)


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = _View

    def generic_resolve(self, view: _View, name: str) -> Any:
        rows = _Rows(view.registers[name], view.single)
        return rows if view.registers[name].rows else rows.value


@imputils.lower_getattr_generic(_View)
def _get(context: Any, builder: Any, view: _View, value: Any, name: str) -> Any:
    rows, address = _locate(builder, view, value, name)
    if view.registers[name].rows:
        return address
    return _load(context, builder, rows, _cells(builder, rows, address))


@imputils.lower_setattr_generic(_View)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    rows, address = _locate(builder, signature.args[0], args[0], name)
    _store(builder, rows, _cells(builder, rows, address), args[1])


@templates.infer_global(operator.getitem)
class _GetRow(templates.AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        rows = args[0]
        return rows.value(rows, types.int64) if isinstance(rows, _Rows) else None


@templates.infer_global(operator.setitem)
class _SetRow(templates.AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        rows = args[0]
        return types.void(rows, types.int64, rows.value) if isinstance(rows, _Rows) else None


@imputils.lower_builtin(operator.getitem, _Rows, types.int64)
def _get_row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    rows = signature.args[0]
    return _load(context, builder, rows, _cells(builder, rows, *args))


@imputils.lower_builtin(operator.setitem, _Rows, types.int64, types.Any)
def _set_row(context: Any, builder: Any, signature: Any, args: Any) -> None:
    rows = signature.args[0]
    _store(builder, rows, _cells(builder, rows, *args[:2]), args[2])


@imputils.lower_builtin("iternext", _Each)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next_bit(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    tile, pointer = (builder.extract_value(args[0], member) for member in range(2))
    left = builder.load(pointer)
    builder.store(builder.and_(left, builder.sub(left, left.type(1))), pointer)
    result.set_valid(cgutils.is_not_null(builder, left))
    bit = builder.cttz(left, cgutils.false_bit)
    is_node = signature.args[0].yield_type != types.int64
    result.yield_(cgutils.pack_struct(builder, [tile, bit]) if is_node else bit)


class _InterpretedBank:
    def __init__(self, cells: Any, first: int, lanes: Any) -> None:
        self._cells, self._first, self._lanes = cells, first, lanes

    def __getitem__(self, row: int) -> Any:
        return as_lanes(self._cells[row - self._first, self._lanes])

    def __setitem__(self, row: int, value: Any) -> None:
        self._cells[row - self._first, self._lanes] = np.asarray(value).astype(self._cells.dtype)


class _InterpretedView:
    """A view with the JIT off."""

    def __init__(self, record: np.void, lanes: Any) -> None:
        vars(self).update(_record=record, _lanes=lanes, _registers=dict(_REGISTERS[record.dtype]))

    def _bank(self, name: str) -> _InterpretedBank:
        rows = self._registers[name].rows or range(1)
        return _InterpretedBank(self._record[name].reshape(-1, LANES), rows.start, self._lanes)

    def __getattr__(self, name: str) -> Any:
        return self._bank(name) if self._registers[name].rows else self._bank(name)[0]

    def __setattr__(self, name: str, value: Any) -> None:
        self._bank(name)[0] = value


def _view_of(record: Any, *shift: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lane = args[1] if shift else context.get_constant(types.int64, 0)
        return cgutils.pack_struct(builder, [builder.bitcast(args[0], cgutils.voidptr_t), lane])

    return _View(record, False)(record, *shift), emit


@primitive(lambda _, tile: _view_of(tile))
def lanes_of(tile: T) -> T:
    """A view of an element of an array of tiles."""
    return typing.cast("T", _InterpretedView(tile._cells, slice(None)))


@primitive(lambda _, tile, shift: _view_of(tile, types.int64))
def shifted(tile: T, shift: int) -> T:
    """A view whose lane `i` reads the tile's lane `i + shift`, and rubbish if there is none."""
    return typing.cast("T", _InterpretedView(tile._cells, (np.arange(LANES) + shift) % LANES))


def _emit_each(_: Any, view: Any, mask: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.zext(builder.bitcast(args[1], ir.IntType(LANES)), ir.IntType(64))
        left = cgutils.alloca_once_value(builder, bits)
        return cgutils.pack_struct(builder, [builder.extract_value(args[0], 0), left])

    return _Each(_View(view.record, True))(view, MASK), emit


@primitive(_emit_each)
def each(view: T, mask: Mask) -> Iterator[T]:
    """The nodes of a view that are in a mask, one at a time."""
    for lane in np.flatnonzero(mask):
        yield typing.cast("T", _InterpretedView(view._record, lane))


def _emit_members(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left = cgutils.alloca_once_value(builder, args[0])
        return cgutils.pack_struct(builder, [cgutils.voidptr_t(None), left])

    return _Each(types.int64)(types.int64), emit


@primitive(_emit_members)
def members(bits: int) -> Iterator[int]:
    """The positions of the set bits, lowest first."""
    return (position for position in range(bits.bit_length()) if bits >> position & 1)


def _emit_prefetch(_: Any, tile: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        word, start = cgutils.int32_t, builder.bitcast(args[0], cgutils.voidptr_t)
        form = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, form, "llvm.prefetch.p0")
        for offset in range(0, tile.size, _CACHE_LINE):
            builder.call(hint, [builder.gep(start, [word(offset)]), word(0), word(2), word(1)])

    return types.void(tile), emit


@primitive(_emit_prefetch)
def prefetch_tile(tile: Tile) -> None:
    """Start loading an element of an array of tiles."""
