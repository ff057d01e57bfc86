"""Translates a model's functions one by one, as the types of their arguments become known."""

import contextlib
import operator
import re
from typing import Any

from numba.core import compiler, compiler_machinery, errors, typed_passes, types, untyped_passes
from numba.core.registry import cpu_target
from numba.core.typeconv import Conversion
from numba.core.typing import signature
from numba.core.utils import OPERATORS_TO_BUILTINS

from tickwork.classes import api, tasks
from tickwork.classes.compiler import lowering
from tickwork.classes.compiler.calls import call
from tickwork.classes.compiler.frontend import Frontend, Inner
from tickwork.classes.compiler.operations import Operations, held, widened
from tickwork.classes.compiler.types import Binding, Known, Refusal, bare, cause_in, describe
from tickwork.core.jit.cache import copy_into
from tickwork.core.jit.compiler import Typing, Unoptimised

_TRUSTED = (api.__name__, tasks.__name__)
_HARMLESS = (Conversion.exact, Conversion.promote, Conversion.safe)

_EXPLANATIONS = {
    r"Cannot unify .* for '([A-Za-z_]\w*)": "'{}' is given values of different types",
    r"Cannot unify": "this has values of different types",
    r"Can't unify return type": "this function returns values of different types",
    r"Cannot infer the type of variable '(\w+)": "nothing shows what '{}' is to hold",
    r"Cannot infer the type": "nothing shows what this list or dict is to hold",
    r"compiler failed to analyze the bytecode. Variable '(\w+)'": "'{}' is read before it is set",
    r"Type of variable '([A-Za-z_]\w*)\S*' cannot be determined": "the type of '{}' is not clear",
    r"(?:wrong tuple length|failed to unpack)": "this cannot be unpacked into so many variables",
}
_VERBS = {
    operator.getitem: "{} cannot be indexed by {}",
    "getiter": "{} cannot be looped over",
    "exhaust_iter": "{} cannot be unpacked",
}


class _Typing(Typing):
    """Numba's typing context, with the bindings of `Operations` and errors in Python's words."""

    def __init__(self, operations: Operations) -> None:
        super().__init__()
        self._operations = operations

    def resolve_function_type(self, function: Any, args: Any, keywords: Any) -> Any:
        keywords = dict(keywords)
        given = (*args, *keywords.values())
        found = None
        with contextlib.suppress(TypeError):
            if binding := self._operations.call(function, given, tuple(keywords)):
                return signature(binding.result, *given)
            with contextlib.suppress(errors.TypingError):
                found = super().resolve_function_type(function, args, keywords)
        if found is None:
            raise Refusal(_misuse(function, list(map(describe, given))))
        return found

    def resolve_getattr(self, owner: Any, name: str) -> Any:
        binding = self._operations.get(owner, name)
        try:
            found = (
                binding.result
                if binding
                else cpu_target.typing_context.resolve_getattr(owner, name)
            )
        except (errors.TypingError, KeyError):
            found = None
        if found is None:
            raise Refusal(f"{describe(owner)} has no '{name}'")
        return found

    def resolve_setattr(self, owner: Any, name: str, value: Any) -> Any:
        if self._operations.set(owner, name, value):
            return signature(types.none, owner, value)
        if found := cpu_target.typing_context.resolve_setattr(owner, name, value):
            return found
        raise Refusal(f"'{name}' of {describe(owner)} cannot be set")

    def resolve_static_getitem(self, value: Any, index: Any) -> Any:
        is_tuple = isinstance(value, types.BaseTuple)
        if is_tuple and isinstance(index, int) and not -len(value) <= index < len(value):
            raise Refusal(f"{describe(value)} has no item {index}")
        return cpu_target.typing_context.resolve_static_getitem(value, index) if is_tuple else None

    def resolve_static_setitem(self, target: Any, index: Any, value: Any) -> None:
        return None

    def resolve_setitem(self, target: Any, index: Any, value: Any) -> Any:
        if not getattr(target, "mutable", True) and isinstance(
            target, types.Array | types.BaseTuple
        ):
            raise Refusal("a tuple, or data from outside the model, cannot be changed")
        # Numba would cut a float down to fit in a list of ints, where Python keeps it.
        item = getattr(target, "value_type", None) or getattr(target, "dtype", None)
        is_of_ints = isinstance(item, types.Integer | types.Boolean)
        is_cut = is_of_ints and self.can_convert(bare(value), item) not in _HARMLESS
        if is_cut and not isinstance(target, types.Array):
            cause = f"this {describe(target)} cannot hold {describe(value)}; start it with those"
            raise Refusal(cause)
        return self.resolve_function_type(
            self.resolve_value_type(operator.setitem), (target, index, value), {}
        )


def _misuse(function: Any, names: list[str]) -> str:
    key = getattr(function, "typing_key", function)
    if key in _VERBS:
        return _VERBS[key].format(*names)
    if sign := OPERATORS_TO_BUILTINS.get(key):
        return f"`{sign}` does not work on {' and '.join(names)}"
    if not isinstance(function, types.Callable | Known | str) and not callable(key):
        return f"{describe(function)} cannot be called"
    name = key[-1] if isinstance(key, tuple) else getattr(key, "__name__", key)
    return f"{str(name).rpartition('.')[2]}() cannot take ({', '.join(names)})"


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "tickwork_class_lowering"
    lowering_class = staticmethod(
        lambda *args, metadata: metadata["lowering"](*args, metadata=metadata)
    )


# They serve closures, `with`, `literally` and whole-array expressions, which do not get this far.
_NEEDLESS_PASSES = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.NopythonRewrites,
)


class Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        steps = [each for each in manager.passes if each[0] not in _NEEDLESS_PASSES]
        swap = {typed_passes.NativeLowering: _Lowering}
        manager.passes = [(swap.get(step, step), label) for step, label in steps]
        manager.finalize()
        return [manager]


class Translator:
    def __init__(self, files: list[str]) -> None:
        self._files = files
        self.operations = Operations(self._translate)
        self.results: list[Any] = []
        self._done: dict[Any, Any] = {}
        self._busy: list[Any] = []

    def equip(self, pipeline: Pipeline, base: type, file: str = "") -> None:
        first_spot = (self._files.index(file) + 1) << tasks.LINE_BITS if file in self._files else 0
        settings = {"operations": self.operations, "first_spot": first_spot}
        pipeline.state.metadata["lowering"] = type(base.__name__, (base,), settings)
        pipeline.state.typingctx = _Typing(self.operations)

    def _translate(self, callee: Any, args: tuple[Any, ...]) -> Binding:
        key, code = (callee, tuple(map(widened, args))), _code_of(callee)
        if key not in self._done:
            is_users = code.co_filename in self._files
            if key in self._busy or (
                is_users and any(_code_of(each) is code for each, _ in self._busy)
            ):
                raise Refusal(
                    f"{code.co_name}() calls itself, which cannot be compiled; use a loop"
                )
            self._busy.append(key)
            try:
                self._done[key] = self._compile(*key)
                self.results.append(self._done[key])
            except Exception as error:  # Numba reports what it cannot do in many ways.
                self._done[key] = self._explain(error, code, args)
            finally:
                self._busy.pop()
        if isinstance(result := self._done[key], str):
            raise Refusal(result)
        return call(result.fndesc.mangled_name, result.signature, args, [result.library])

    def _compile(self, callee: Any, args: tuple[Any, ...]) -> Any:
        frontend = Frontend(callee, held)
        is_trusted = frontend.function.__module__ in _TRUSTED
        is_users = _code_of(callee).co_filename in self._files
        options = {
            "nopython": True,
            "no_cpython_wrapper": True,
            "no_cfunc_wrapper": True,
            "_nrt": not is_trusted,
            "boundscheck": not is_trusted,
            "error_model": "numpy" if is_trusted else "python",
            "forceinline": not is_users or _is_a_comprehension(callee),
        }
        flags, target = compiler.Flags(), cpu_target.target_context
        cpu_target.options.parse_as_flags(flags, options)
        flags.no_compile = True
        library = Unoptimised(target.codegen(), frontend.function.__qualname__)
        pipeline = Pipeline(cpu_target.typing_context, target, library, args, None, flags, {})
        self.equip(
            pipeline,
            lowering.Trusted if is_trusted else lowering.Checked,
            _code_of(callee).co_filename,
        )
        code = frontend.rewritten()
        code.func_id.func = copy_into(__name__, frontend.function)
        return pipeline.compile_ir(code)

    def _explain(self, error: Exception, code: Any, args: tuple[Any, ...]) -> str:
        """A cause, to which the innermost of the user's functions adds its file and line."""
        cause = cause_in(error)
        if code.co_filename not in self._files:
            given = ", ".join(map(describe, args[code.co_varnames[0] == "self" :]))
            return cause or f"{code.co_name.strip('_')}() cannot take ({given})"
        for pattern, words in _EXPLANATIONS.items():
            if not cause and (found := re.search(pattern, str(error))):
                cause = words.format(*found.groups())
        cause = cause or "this line uses Python that cannot be compiled"
        loc = getattr(error, "loc", None)
        line = loc.line if loc and loc.filename == code.co_filename else code.co_firstlineno
        return cause if "\1" in cause else f"{cause}\1{code.co_filename}\1{line}"


def _is_a_comprehension(callee: Any) -> bool:
    """It has one caller, and only once inlined there can it keep its place in a register."""
    return isinstance(callee, Inner) and callee.code.co_name in ("<listcomp>", "<genexpr>")


def _code_of(callee: Any) -> Any:
    return callee.code if isinstance(callee, Inner) else callee.__code__
