"""How a kernel becomes machine code.

Numba would optimise and assemble every function in a call tree, each time with all of its callees.
Here a kernel that another kernel calls is only translated. The whole tree is linked and optimised
once, when Python enters it, and only that entry is cached on disk.
"""

import contextlib
import functools
import gc
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import (
    cgutils,
    codegen,
    compiler,
    compiler_machinery,
    types,
    untyped_passes,
)
from numba.core.registry import CPUDispatcher, cpu_target

from tickwork.core.jit.cache import Cache
from tickwork.core.jit.features import DropFeatures
from tickwork.core.jit.lowering import call_of
from tickwork.core.jit.passes import PASSES

# Reference counting costs a hundred times the work of a small kernel, so kernels cannot allocate.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_MOST_BLOCKS = 16


def entry_point(function: Callable[..., Any], short_loops: bool, is_plain: bool) -> Any:
    """A dispatcher that Python can call, which releases the GIL and is cached on disk."""
    options = {**_OPTIONS, "nogil": True}
    settings = {"widens_loops": not short_loops, "is_plain": is_plain}
    pipeline = type("Pipeline", (_EntryPipeline,), settings)
    cache = Cache(function, entry_point, short_loops, is_plain)
    dispatcher = CPUDispatcher(cache.function, targetoptions=options, pipeline_class=pipeline)
    dispatcher._cache = cache
    return dispatcher


class Callee(types.Callable, types.Dummy):
    """A kernel as other kernels see it: every integer argument is widened to int64."""

    def __init__(self, function: Callable[..., Any], inline: bool, is_plain: bool) -> None:
        self._function, self._is_plain = function, is_plain
        self.inline = inline
        self._signatures: dict[tuple[Any, ...], Any] = {}
        super().__init__(f"kernel({function.__module__}.{function.__qualname__}@{id(self)})")

    def get_call_type(self, context: Any, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        python_signature = inspect.signature(self._function)
        widened = tuple(map(_widen, python_signature.bind(*args, **kws).args))
        if widened not in self._signatures:
            self._signatures[widened] = self._translate(widened)
        return self._signatures[widened].replace(pysig=python_signature)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return list(self._signatures.values()), True

    def get_impl_key(self, signature: Any) -> Any:
        return self, signature.args

    def _translate(self, args: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": self.inline}
        cpu_target.options.parse_as_flags(flags, options)
        flags.no_compile = True
        target = cpu_target.target_context
        library = Unoptimised(target.codegen(), self._function.__qualname__)
        pipeline = _Pipeline(Typing(), _Settled(target), library, args, None, flags, {})
        pipeline.is_plain = self._is_plain
        result = pipeline.compile_extra(self._function)
        target.insert_func_defn([(call_of(result.fndesc, library), (self, args), args)])
        return result.signature


numba.extending.register_model(Callee)(numba.extending.models.OpaqueModel)


@numba.core.imputils.lower_constant(Callee)
def _callee_has_no_value(context: Any, builder: Any, kind: Callee, value: object) -> Any:
    return context.get_dummy_value()


def _widen(kind: Any) -> Any:
    kind = types.unliteral(kind)
    narrow = isinstance(kind, types.Integer | types.IntEnumMember) and kind != types.uint64
    return types.int64 if narrow else kind


class _Settled:
    """One of Numba's contexts, which the pipeline of the entry has just brought up to date."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def refresh(self) -> None:
        pass


class Typing(_Settled):
    """Numba's typing context, but it works out each operator on each pair of types only once."""

    def __init__(self) -> None:
        super().__init__(cpu_target.typing_context)

    def resolve_function_type(self, function: Any, args: Any, kws: Any) -> Any:
        if kws:
            return cpu_target.typing_context.resolve_function_type(function, args, kws)
        return _signature_of(function, tuple(args))


@functools.cache
def _signature_of(function: Any, args: tuple[Any, ...]) -> Any:
    return cpu_target.typing_context.resolve_function_type(function, args, {})


class _Pipeline(compiler.CompilerBase):
    is_plain: bool

    def define_pipelines(self) -> list[Any]:
        manager = compiler_machinery.PassManager("kernel")
        for each in PASSES:
            manager.add_pass(each)
        if self.is_plain:
            manager.add_pass_after(DropFeatures, untyped_passes.FixupArgs)
        manager.finalize()
        return [manager]


class _EntryPipeline(_Pipeline):
    widens_loops: bool

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = Whole(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.widens_loops = self.widens_loops
        self.state.library.enable_object_caching()
        with without_collection():
            return super().compile_extra(function)


@contextlib.contextmanager
def without_collection() -> Iterator[None]:
    """For work that makes many lasting objects, which the collector would keep rescanning."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Unoptimised(codegen.JITCodeLibrary):
    """The LLVM code of one kernel. It exists only to be linked into an entry point."""

    def add_ir_module(self, module: Any) -> None:
        self._final_module = llvm.parse_assembly(cgutils.normalize_ir_text(str(module)))
        self._final_module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class Whole(codegen.JITCodeLibrary):
    """An entry point, with every kernel that it can reach."""

    widens_loops: bool

    def finalize(self) -> None:
        reached = self._reached()
        kernels = [each._final_module.clone() for each in reached if isinstance(each, Unoptimised)]
        self._linking_libraries = [each for each in reached if not isinstance(each, Unoptimised)]
        if kernels:
            callees = _linked(kernels)
            names = [each.name for each in callees.functions if not each.is_declaration]
            self._final_module.link_in(callees)
            for name in names:
                callee = self._final_module.get_function(name)
                callee.linkage = "internal"
                if not self.widens_loops and _is_long(callee):
                    callee.add_function_attribute("noinline")
        super().finalize()

    def _reached(self) -> list[Any]:
        reached, frontier = {}, [self]
        while frontier:
            for library in frontier.pop()._linking_libraries:
                if library not in reached and isinstance(library, Unoptimised):
                    frontier.append(library)
                reached[library] = True
        return list(reached)

    def _optimize_final_module(self) -> None:
        """Numba makes a further pass first, to remove reference counts. Kernels have none."""
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_unrolling = tuning.loop_vectorization = self.widens_loops
        tuning.loop_interleaving, tuning.slp_vectorization = self.widens_loops, False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


def _is_long(function: Any) -> bool:
    """LLVM would inline it wherever it has one caller, and then optimise it again at each level."""
    is_inlined = any(b"alwaysinline" in each for each in function.attributes)
    return not is_inlined and sum(1 for _ in function.blocks) > _MOST_BLOCKS


def _linked(modules: list[Any]) -> Any:
    """Link by halves, since each link scans the whole of the module that it adds to."""
    if len(modules) == 1:
        return modules[0]
    whole = _linked(modules[::2])
    whole.link_in(_linked(modules[1::2]))
    return whole
