"""The steps by which Numba translates a kernel, less the work that no kernel needs.

After most of its passes Numba works out afresh where each variable dies. That serves reference
counts, generators and `with`, of which kernels have none.
"""

from collections.abc import Callable
from typing import Any

from numba.core import compiler_machinery, interpreter, rewrites, ssa, typed_passes, untyped_passes
from numba.core.ir_utils import build_definitions

from tickwork.core.jit.lowering import Lean


def _registered(kind: type) -> type:
    kind._name = f"tickwork{kind.__name__}"  # type: ignore[attr-defined]
    register: Callable[[type], type] = compiler_machinery.register_pass(
        mutates_CFG=True, analysis_only=False
    )
    return register(kind)


class _Interpreter(interpreter.Interpreter):
    def post_process(self, peepholes: Any, translated: Any) -> Any:
        """Numba would go through the code five times, for `with`, dicts and calls with stars."""
        return translated


@_registered
class _Translate(untyped_passes.TranslateByteCode):
    def run_pass(self, state: Any) -> bool:
        state.func_ir = _Interpreter(state.func_id).interpret(state.bc)
        return True


@_registered
class _FoldConstants(untyped_passes.GenericRewrites):
    """Marks constant indices, powers and exceptions, for typing to see."""

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        for kind in rewrites.rewrite_registry.rewrites["before-inference"]:
            rewrite = kind(state)
            for label in blocks:
                while rewrite.match(state.func_ir, blocks[label], None, None):
                    blocks[label] = rewrite.apply()
        return True


@_registered
class _AssignOnce(untyped_passes.ReconstructSSA):
    def run_pass(self, state: Any) -> bool:
        state.func_ir = ssa.reconstruct_ssa(state.func_ir)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


@_registered
class _InferViews(typed_passes.NopythonTypeInference):
    """Lets a callee return a view, which Numba forbids when it is not counting references."""

    def run_pass(self, state: Any) -> Any:
        bare = state.targetctx
        state.targetctx = bare.subtarget(enable_nrt=True)
        changed = super().run_pass(state)
        state.targetctx = bare
        return changed


@_registered
class _StripPhis(typed_passes.PreLowerStripPhis):
    def run_pass(self, state: Any) -> bool:
        state.func_ir = self._strip_phi_nodes(state.func_ir)
        return True


@_registered
class _LowerLeanly(typed_passes.NativeLowering):
    lowering_class = Lean


PASSES = (
    _Translate,
    untyped_passes.FixupArgs,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    _FoldConstants,
    untyped_passes.RewriteDynamicRaises,
    _AssignOnce,
    _InferViews,
    _StripPhis,
    _LowerLeanly,
    typed_passes.NoPythonBackend,
)
