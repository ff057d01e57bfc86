"""A hash of everything that could end up in a function's machine code.

Numba's own key misses an edit to a helper in another file, and needs the function to have a file.
The engine's functions are hashed by the sources that they import, which is quick. A user's are
hashed by what they reach: bytecode, constants, closures and globals, and the same of every helper.
"""

import enum
import functools
import inspect
import re
import sys
import types
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

_PACKAGE = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from tickwork([\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_PLAIN = (type(None), int, float, complex, str, bytes, range, np.generic, np.dtype)


def fingerprint(*code: object) -> str:
    """Of functions, classes, or any values that compiled code would hold as constants."""
    return xxhash.xxh3_64_hexdigest(repr(list(_Walk().each(code, ()))).encode())


class _Walk:
    def __init__(self) -> None:
        self._seen: dict[object, tuple[int, object]] = {}
        """Holding each value keeps its id from being reused."""

    def each(self, values: Iterable[object], names: tuple[str, ...]) -> Iterator[object]:
        """`names` are those that the code in hand mentions: all that it can ask of a module."""
        for value in values:
            yield from self._one(value, names)

    def _one(self, value: Any, names: tuple[str, ...]) -> Iterator[object]:
        if isinstance(value, enum.Enum):
            yield from self.each((value.name, value.value, type(value)), names)
        elif isinstance(value, _PLAIN):
            yield repr(value)
        elif isinstance(value, np.ndarray):
            yield value.dtype, value.shape, xxhash.xxh3_64_hexdigest(value.tobytes())
        elif isinstance(value, frozenset | set):
            yield sorted(map(fingerprint, value))
        elif isinstance(value, tuple):
            yield type(value).__name__, len(value)
            yield from self.each(value, names)
        elif (key := (id(value), names) if inspect.ismodule(value) else id(value)) in self._seen:
            yield self._seen[key][0]
        else:
            self._seen[key] = len(self._seen), value
            yield from self._inside(value, names)

    def _inside(self, value: Any, names: tuple[str, ...]) -> Iterator[object]:
        module = value if inspect.ismodule(value) else sys.modules.get(_module_name(value))
        label = getattr(value, "__qualname__", None) or getattr(value, "__name__", "")
        yield type(value).__name__, label
        if (known := _version_of(module)) and label:
            yield known
            yield from self.each(_closure_of(value), names)
        elif isinstance(value, types.FunctionType):
            yield from self._function(value)
        elif inspect.ismodule(value):
            yield from self._named(vars(value), names)
        elif isinstance(value, type):
            own = {name: each for name, each in vars(value).items() if not _is_bookkeeping(name)}
            yield repr(inspect.get_annotations(value))
            yield from self.each((*own.items(), *value.__bases__), names)
        elif isinstance(value, property):
            yield from self.each((value.fget, value.fset), names)
        elif isinstance(value, Mapping | list):
            yield from self.each(value.items() if isinstance(value, Mapping) else value, names)
        elif wrapped := getattr(value, "__wrapped__", None):
            yield from self._one(wrapped, names)
        else:
            yield from self._named(getattr(value, "__dict__", {}), names)

    def _function(self, function: types.FunctionType) -> Iterator[object]:
        codes = list(_codes_in(function.__code__))
        names = tuple(dict.fromkeys(name for code in codes for name in code.co_names))
        for code in codes:
            yield code.co_code, code.co_names, code.co_varnames
            yield from self.each((c for c in code.co_consts if not inspect.iscode(c)), names)
        yield from self.each((function.__defaults__, *_closure_of(function)), names)
        yield from self._named(function.__globals__, names)

    def _named(self, values: Mapping[str, object], names: tuple[str, ...]) -> Iterator[object]:
        return self.each(((name, values[name]) for name in names if name in values), names)


def _module_name(value: object) -> str:
    return str(getattr(value, "__module__", ""))


def _is_bookkeeping(name: str) -> bool:
    return name in ("__dict__", "__weakref__", "__doc__", "__module__", "__annotations__")


def _closure_of(value: object) -> list[object]:
    cells = value.__closure__ if inspect.isfunction(value) else None
    return [cell.cell_contents for cell in cells or ()]


def _codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _codes_in(inner)


def _version_of(module: types.ModuleType | None) -> str | None:
    """What stands for all the code of the engine's modules, and of those that Numba implements."""
    package = module.__name__.partition(".")[0] if module else ""
    if package == "tickwork":
        return _sources_of(Path(str(module and module.__file__)))
    if package in ("numpy", "numba"):
        return str(sys.modules[package].__version__)
    is_standard = package in sys.stdlib_module_names and _is_pythons_own(module)
    return sys.version if is_standard else None


def _is_pythons_own(module: object) -> bool:
    """A user's `queue.py` or `code.py` has the name of a module of Python's."""
    file = getattr(module, "__file__", None)
    return file is None or Path(file).is_relative_to(Path(inspect.__file__).parent)


@functools.cache
def _sources_of(path: Path) -> str:
    """A hash of a file of the engine, and of all that it imports, however indirectly."""
    reached, frontier = {path}, [path]
    while frontier:
        fresh = set(_read(frontier.pop())[1]) - reached
        reached |= fresh
        frontier += fresh
    return xxhash.xxh3_64_hexdigest(b"".join(sorted(_read(each)[0] for each in reached)))


@functools.cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """The hash of a source file, and the files of this package that it imports."""
    text = path.read_bytes()
    imported: list[Path] = []
    for module, names in _IMPORT.findall(text):
        stem = _PACKAGE.joinpath(*module.decode().split("."))
        if stem.is_dir():
            files = (stem / f"{name.decode()}.py" for name in re.findall(rb"\w+", names))
            imported += [stem / "__init__.py", *filter(Path.exists, files)]
        else:
            imported.append(stem.with_suffix(".py"))
    return xxhash.xxh3_64_digest(text), imported
