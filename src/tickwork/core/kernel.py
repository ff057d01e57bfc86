"""`@kernel`: the one way that this package compiles a function.

A kernel releases the GIL, cannot allocate or recurse, and takes no function. It is handed integers,
arrays, rows and `Tables`. It widens to int64 on load, and saturates or masks on store; uint64 is
never mixed with signed values. With `NUMBA_DISABLE_JIT=1` it runs as Python, to the same result.
"""

import contextlib
import enum
import functools
import operator
import subprocess
import sys
import typing
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast, overload

import numba

from tickwork.core.jit.cache import is_cached
from tickwork.core.jit.compiler import Callee, entry_point
from tickwork.core.jit.fallback import interpreted
from tickwork.core.jit.features import FEATURES, Specialisable
from tickwork.core.rows import numba_type
from tickwork.core.threads import allowed_cores

F = TypeVar("F", bound=Callable[..., Any])

COMPILED = not numba.config.DISABLE_JIT


class _CodeType(enum.EnumType):
    pass


class Code(enum.IntEnum, metaclass=_CodeType):
    """An enumeration whose members are plain integers to a kernel."""


numba.extending.typeof_impl.register(_CodeType)(lambda codes, _: numba.types.Module(codes))
numba.extending.typeof_impl.register(Code)(lambda code, _: numba.types.int64)


class _Kernel(Specialisable):
    is_feature_test = False

    def __init__(
        self, function: Callable[..., Any], inline: bool, short_loops: bool, is_plain: bool = False
    ) -> None:
        functools.update_wrapper(self, function)
        self.function, self._short_loops, self.is_plain = function, short_loops, is_plain
        self._numba_type_ = Callee(function, inline, is_plain)

    @functools.cached_property
    def plain(self) -> "_Kernel":
        return _Kernel(self.function, self._numba_type_.inline, self._short_loops, is_plain=True)

    @functools.cached_property
    def entry(self) -> Any:
        return entry_point(self.function, self._short_loops, self.is_plain)

    __call__ = property(operator.attrgetter("entry"))
    """Unlike a method, this adds no Python frame to the call."""


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(*, inline: bool = False, short_loops: bool = False) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, *, inline: bool = False, short_loops: bool = False) -> Any:
    """Compile a function. LLVM inlines small kernels by itself; `inline=True` insists.

    With `short_loops`, a call from Python runs no unrolled or vectorised code, whose set-up costs
    more than a loop of three turns.
    """
    if function is None:
        return functools.partial(kernel, inline=inline, short_loops=short_loops)
    return _Kernel(function, inline, short_loops) if COMPILED else interpreted(function)


def expression(function: F) -> F:
    """A function that kernels inline, and that Python runs as it is written, on arrays too."""
    if not COMPILED:
        return function
    inlined = _Kernel(function, inline=True, short_loops=False)
    inlined.entry = function
    return cast("F", inlined)


def feature_test(*features: str) -> Callable[[F], F]:
    """An inlined kernel with no effect, which is false in a world that has none of these features.

    See `jit/features.py`.
    """
    FEATURES.update(features)

    def decorate(function: F) -> F:
        test = kernel(inline=True)(function)
        if isinstance(test, _Kernel):
            test.is_feature_test = True
        return test

    return decorate


def version_of(entry: F, is_plain: bool) -> F:
    """The kernel to call from Python. In a plain world both versions give the same result."""
    return cast("F", entry.plain) if is_plain and isinstance(entry, _Kernel) else entry


def prepare(*kernels: Callable[..., Any]) -> None:
    """Compile kernels for their annotated types now, so that no tick waits for the compiler."""
    for each in kernels:
        if isinstance(each, _Kernel) and not each.entry.overloads:
            hints = typing.get_type_hints(each.function)
            hints.pop("return")
            each.entry.compile(tuple(map(numba_type, hints.values())))


@contextlib.contextmanager
def preparing_meanwhile(*large: Callable[..., Any]) -> Iterator[None]:
    """Have other processes compile these kernels into the cache while the block runs.

    Numba compiles on one thread, and never gives back the memory. Put the largest first: those for
    which there is no spare core are compiled here, and so is one whose process fails.
    """
    missing = [each for each in large if isinstance(each, _Kernel) and not is_cached(each.entry)]
    can_start = missing and sys.executable and not hasattr(sys, "frozen")
    spare = max(len(allowed_cores()) - 1, 1) if can_start else 0
    with contextlib.ExitStack() as processes:
        for each in missing[:spare]:
            processes.enter_context(_compiling(each.function, each.is_plain))
        yield
        prepare(*missing[spare:])
    prepare(*large)


def _compiling(function: Callable[..., Any], is_plain: bool) -> "subprocess.Popen[bytes]":
    program = (
        f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import prepare, version_of;"
        f"from {function.__module__} import {function.__name__} as it;"
        f"prepare(version_of(it, {is_plain}))"
    )
    command, quiet = [sys.executable, "-c", program], subprocess.DEVNULL
    return subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)


def primitive(emit: Callable[..., Any]) -> Callable[[F], F]:
    """Give a Python function an LLVM body, written as a Numba intrinsic, for kernels to call."""

    def decorate(function: F) -> F:
        return cast("F", numba.extending.intrinsic(emit)) if COMPILED else interpreted(function)

    return decorate
