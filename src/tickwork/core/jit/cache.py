"""Machine code on disk: a file for each function, signature and kind of CPU, with a checksum.

Numba's index file numbers the entries, so two machines that share a folder can each take the
other's code. Here a file's name says all that it depends on, and there is no index.
"""

import contextlib
import pickle
import secrets
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
import xxhash
from numba.core import caching, compiler, config, serialize
from numba.core.registry import cpu_target

from tickwork.core.jit.fingerprint import fingerprint

_CHECKSUM_BYTES = 16


def is_cached(dispatcher: Any) -> bool:
    return bool(dispatcher.overloads) or dispatcher._cache.has_any()


def copy_into(module: str, function: Callable[..., Any]) -> types.FunctionType:
    """A copy of a function that claims to belong to another module.

    Numba imports a function's module by name when it loads cached code that prints or raises, and
    the next process may know the user's file by another name, or by none.
    """
    copy = types.FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__module__ = module
    return copy


class Cache(caching.NullCache):
    """What a Numba dispatcher asks for compiled code. A file that is damaged is compiled again."""

    def __init__(self, function: Callable[..., Any], *reached: object) -> None:
        """`reached` is whatever else the code depends on, which the function does not name."""
        machine = cpu_target.target_context.codegen().magic_tuple()
        settings = numba.__version__, config.BOUNDSCHECK, machine
        root = config.CACHE_DIR or platformdirs.user_cache_dir("tickwork")
        self._folder = Path(root, fingerprint(Cache, settings))
        identity = fingerprint(function, function.__code__.co_firstlineno, *reached)
        self._stem = f"{function.__name__.strip('<>')}_{identity}"
        self.function = copy_into(__name__, function)
        """The copy to compile. Its symbols are its own, though two versions of one function are
        loaded into one process."""
        self.function.__qualname__ = self._stem

    def has_any(self) -> bool:
        return any(self._folder.glob(f"{self._stem}-*.code"))

    def load_overload(self, signature: Any, target: Any) -> Any:
        try:
            whole = self._path(signature).read_bytes()
        except OSError:
            return None
        checksum, data = whole[:_CHECKSUM_BYTES], whole[_CHECKSUM_BYTES:]
        if checksum != xxhash.xxh3_128_digest(data):
            return None
        return compiler.CompileResult._rebuild(target, *pickle.loads(data))

    def save_overload(self, signature: Any, result: Any) -> None:
        """A read-only or full folder costs a compilation next time, and never the run."""
        if result.library.has_dynamic_globals:
            return  # The code holds an address in this process, such as a large global array's.
        data, path = serialize.dumps(result._reduce()), self._path(signature)
        draft = path.with_suffix(f".{secrets.token_hex(8)}")
        with contextlib.suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(xxhash.xxh3_128_digest(data) + data)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def _path(self, signature: Any) -> Path:
        """The name of a type of `Tables` or of a row holds its layout."""
        layouts = xxhash.xxh3_64_hexdigest(repr(tuple(signature)).encode())
        return self._folder / f"{self._stem}-{layouts}.code"
