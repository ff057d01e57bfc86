"""Links all of a model's code into one function that Python can call, and caches it on disk."""

import functools
import types
from collections.abc import Callable
from typing import Any

from numba.core import errors, runtime
from numba.core import types as numba_types
from numba.core.registry import CPUDispatcher, cpu_target

from tickwork.classes import tasks
from tickwork.classes.compiler import lowering
from tickwork.classes.compiler.calls import link_kernel
from tickwork.classes.compiler.frontend import Frontend
from tickwork.classes.compiler.operations import held
from tickwork.classes.compiler.primitives import model_of
from tickwork.classes.compiler.translation import Pipeline, Translator
from tickwork.classes.compiler.types import RUN, cause_in
from tickwork.classes.errors import ClassError, refusal
from tickwork.classes.runtime.state import ClassRun
from tickwork.core.jit.cache import Cache
from tickwork.core.jit.compiler import Whole, without_collection

_OPTIONS = {"nopython": True, "nogil": True, "_nrt": False, "no_cfunc_wrapper": True}

MODEL: Any = None
"""Each model compiles a copy of `_enter` in which this is its class."""


def _enter(run: ClassRun, task: int, ticks: int) -> None:
    tasks.enter(model_of(run, MODEL), task, ticks)


def compile_entry(classes: Any) -> Callable[[ClassRun, int, int], None]:
    cache = Cache(_enter, *classes.adoption.parts, *classes.adoption.lines)

    class EntryPipeline(Pipeline):
        def compile_extra(self, function: Any) -> Any:
            own = types.FunctionType(function.__code__, {**globals(), "MODEL": classes.model})
            own.__qualname__, own.__module__ = function.__qualname__, function.__module__
            return _compile(self, own, Translator(classes.adoption.files))

    dispatcher = CPUDispatcher(cache.function, targetoptions=_OPTIONS, pipeline_class=EntryPipeline)
    dispatcher._cache = cache
    try:
        with without_collection():
            return dispatcher.compile((RUN, numba_types.int64, numba_types.int64))
    except errors.TypingError as error:
        cause, *where = (cause_in(error) or "the code cannot be compiled").split("\1")
        if where:
            raise ClassError(cause, where[0], int(where[1])) from None
        raise refusal(classes.layout.model, cause) from None


def _compile(pipeline: Pipeline, function: Any, translator: Translator) -> Any:
    state = pipeline.state
    state.library = _Linked(state.targetctx.codegen(), function.__qualname__)
    state.library.widens_loops = True
    state.library.enable_object_caching()
    translator.equip(pipeline, lowering.EntryLowering)
    result = pipeline.compile_ir(Frontend(function, held).rewritten())
    # Printing finds Python's objects through the environment of the function that prints.
    for each in translator.results:
        if each.fndesc.env_name in state.library.globals:
            state.library.codegen.set_env(each.fndesc.env_name, each.environment)
    return result._replace(reload_init=state.library.before_loading)


class _Linked(Whole):
    """Notes what must be in a process before this code is loaded into it from the cache."""

    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()
        self.globals = {each.name for each in self._final_module.global_variables}
        called = [each.name for each in self._final_module.functions if each.is_declaration]
        self.before_loading: list[Callable[[], object]] = [
            functools.partial(link_kernel, *name.rsplit(".", 1))
            for name in called
            if name.startswith("tickwork.")
        ]
        if any(name.startswith("NRT_") for name in called):
            self.before_loading.append(_start_allocator)


def _start_allocator() -> None:
    runtime.rtsys.initialize(cpu_target.target_context)
