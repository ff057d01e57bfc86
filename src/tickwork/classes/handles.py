"""Handles: the values that stand for an agent, a place, the model or a group of them.

A handle holds no state, only the run and an index. These are the few operations on which all their
methods are built, as they work with the JIT off. `compiler/primitives.py` has their compiled twins.
"""

import operator
from typing import Any, ClassVar

from tickwork.classes.runtime.state import ClassRun


class Handle:
    _role: ClassVar[str]
    """`agent`, `place`, `model`, `group` or `vector`."""
    _slots: ClassVar[tuple[str, ...]] = ()
    """The names of its indices. No two roles share one, so none can pass for another."""
    _classes: ClassVar[Any]
    """The `Classes` of its model."""
    _run: ClassRun

    def __setattr__(self, name: str, value: object) -> None:
        if getattr(getattr(type(self), name, None), "fset", None) is None:
            raise AttributeError(no_field(type(self), name))
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {getattr(self, 'id', '')}".rstrip() + ">"


def no_field(cls: type, name: str) -> str:
    if hasattr(cls, name):
        value = getattr(cls, name)
        hint = f"; give it a type, as `{name}: {type(value).__name__} = {value!r}`"
        is_number = isinstance(value, int | float)
        return f"{cls.__name__}.{name} is not a field, so it cannot be set{hint * is_number}"
    return (
        f"{cls.__name__} has no field '{name}'; declare it in the class, as `{name}: float = 0.0`"
    )


def made(cls: Any, run: ClassRun, *indices: int, **more: Any) -> Any:
    new = object.__new__(cls)
    vars(new).update(zip(cls._slots, indices, strict=False), _run=run, **more)
    return new


def handle(owner: Any, kind: Any, index: int) -> Any:
    """The agent in a row, the place or the model. `kind` says what it is known to be."""
    run, classes = owner._run, owner._classes
    cls, *_ = classes.matching(kind)
    if cls._role == "agent":
        cls = classes.agents[min(run.kinds[index], len(classes.agents) - 1)]
    if (cls, index) not in run._handles:
        run._handles[cls, index] = made(cls, run, index)
    return run._handles[cls, index]


def group(owner: Any, kind: Any, start: int, count: int) -> Any:
    """A part of the stack. With a negative start, it is the first so many places."""
    return made(owner._classes.group, owner._run, start, count, _kind=kind)


def item(sequence: Any, at: int) -> Any:
    """The caller has checked the index."""
    if sequence._role == "vector":
        field = sequence._field
        return field.cell(sequence._run._views[field.column + at][sequence._holder])
    index = at if sequence._start < 0 else sequence._run.found.cells[sequence._start + at]
    return handle(sequence, sequence._kind, index)


def set_item(vector: Any, at: int, value: Any) -> None:
    vector._classes.store(vector._run, vector._field, at, vector._holder, vector._field.word(value))


def mask_of(owner: Any, kind: Any) -> int:
    return owner._classes.mask_of(kind)


def number_of(owner: Any, kind: Any) -> int:
    return owner._classes.number_of(kind)


def call_method(agent: Any, name: str) -> None:
    getattr(agent, name)()


def poll() -> None:
    """Let Ctrl-C in, as Python does by itself."""


whole = operator.index
