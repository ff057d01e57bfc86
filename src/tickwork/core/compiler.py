"""How a kernel becomes machine code. This is the only module that leans on Numba's internals.

Numba would optimise and assemble every function in a call tree, each time with all of its callees.
Here a kernel that another kernel calls is only translated. The whole tree is optimised once, when
Python enters it, and only that entry is cached on disk.
"""

import contextlib
import functools
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
import xxhash
from numba.core import caching, codegen, compiler, compiler_machinery, config, typed_passes, types
from numba.core.registry import CPUDispatcher, cpu_target

_SOURCES = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (tickwork[\w.]*) import", re.MULTILINE)

# Reference counting costs a hundred times the work of a small kernel, so kernels cannot allocate.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def entry_point(function: Callable[..., Any]) -> Any:
    """A dispatcher that Python can call, which releases the GIL and is cached on disk."""
    dispatcher = CPUDispatcher(function, targetoptions={**_OPTIONS, "nogil": True})
    dispatcher._cache = _Cache(function)
    return dispatcher


class Callee(types.Callable, types.Dummy):
    """A kernel as other kernels see it: every integer argument is widened to int64."""

    def __init__(self, function: Callable[..., Any], inline: bool) -> None:
        self._function = function
        self._inline = inline
        self._translations: dict[tuple[Any, ...], Any] = {}
        super().__init__(f"kernel({function.__module__}.{function.__qualname__}@{id(function)})")

    def get_call_type(self, context: Any, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        python_signature = inspect.signature(self._function)
        widened = tuple(map(_widen, python_signature.bind(*args, **kws).args))
        if widened not in self._translations:
            self._translations[widened] = self._translate(widened)
        return self._translations[widened].signature.replace(pysig=python_signature)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [result.signature for result in self._translations.values()], True

    def get_impl_key(self, signature: Any) -> Any:
        return self, signature.args

    def _translate(self, args: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": self._inline}
        cpu_target.options.parse_as_flags(flags, options)
        flags.no_compile = True
        target = cpu_target.target_context
        library = _Unoptimised(target.codegen(), self._function.__qualname__)
        pipeline = _Pipeline(cpu_target.typing_context, target, library, args, None, flags, {})
        result = pipeline.compile_extra(self._function)
        target.insert_user_function((self, args), result.fndesc, [library])
        return result


numba.extending.register_model(Callee)(numba.extending.models.OpaqueModel)


@numba.core.imputils.lower_constant(Callee)
def _callee_has_no_value(context: Any, builder: Any, kind: Callee, value: object) -> Any:
    return context.get_dummy_value()


def _widen(kind: Any) -> Any:
    kind = types.unliteral(kind)
    narrow = isinstance(kind, types.Integer | types.IntEnumMember) and kind != types.uint64
    return types.int64 if narrow else kind


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _InferViews(typed_passes.NopythonTypeInference):
    """Lets a callee return a view, which Numba forbids when it is not counting references."""

    _name = "tickwork_type_inference"

    def run_pass(self, state: Any) -> Any:
        bare = state.targetctx
        state.targetctx = bare.subtarget(enable_nrt=True)
        changed = super().run_pass(state)
        state.targetctx = bare
        return changed


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        swap = {typed_passes.NopythonTypeInference: _InferViews}
        manager.passes = [(swap.get(step, step), label) for step, label in manager.passes]
        manager.finalize()
        return [manager]


class _Unoptimised(codegen.JITCodeLibrary):
    """LLVM code that exists only to be linked into an entry point."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@functools.cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """The hash of a source file, and the files of this package that it imports."""
    text = path.read_bytes()
    imported: list[Path] = []
    for module in _IMPORT.findall(text):
        stem = _SOURCES.joinpath(*module.decode().split("."))
        imported += stem.glob("*.py") if stem.is_dir() else [stem.with_suffix(".py")]
    return xxhash.xxh3_64_digest(text), imported


@functools.cache
def _fingerprint(path: Path) -> str:
    """A hash of every source that could end up in a kernel of this file.

    Numba's own key misses an edit to a callee in another file.
    """
    reached, frontier = {path}, [path]
    while frontier:
        fresh = set(_read(frontier.pop())[1]) - reached
        reached |= fresh
        frontier += fresh
    settings = f"{numba.__version__} {config.BOUNDSCHECK}".encode()
    return xxhash.xxh3_64_hexdigest(settings + b"".join(sorted(_read(p)[0] for p in reached)))


class _Locator(caching._CacheLocator):
    def __init__(self, function: Any, path: str) -> None:
        self._py_file = path
        self._line = function.__code__.co_firstlineno

    @classmethod
    def from_function(cls, function: Any, path: str) -> "_Locator":
        return cls(function, path)

    def get_cache_path(self) -> str:
        root = config.CACHE_DIR or platformdirs.user_cache_dir("tickwork")
        return str(Path(root, self.get_source_stamp()))

    def get_source_stamp(self) -> str:
        return _fingerprint(Path(self._py_file))

    def get_disambiguator(self) -> str:
        return str(self._line)


class _Cache(caching.FunctionCache):
    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = (_Locator,)

    def _guard_against_spurious_io_errors(self) -> Any:
        """A read-only or full cache folder costs a compilation, and never the run."""
        return contextlib.suppress(OSError)
