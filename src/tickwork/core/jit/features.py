"""A second compilation of a kernel, for the worlds that use no optional feature.

A **feature test** is a kernel that is false throughout such a *plain* world. In the plain version
of a kernel each call of one is the constant False. What it guards is dropped before types are
inferred, so that is never compiled, and the rest runs without the tests.
"""

import dis
import functools
from collections.abc import Callable
from typing import Any, Self

from numba.core import compiler_machinery, ir, ir_utils

FEATURES: set[str] = set()
"""Those that the tests name. Whoever calls a world plain must know of each whether it is used."""


class Specialisable:
    """What this module needs of a kernel."""

    function: Callable[..., Any]
    is_feature_test: bool

    @property
    def plain(self) -> Self:
        raise NotImplementedError


@functools.cache
def tests_features(kernel: Specialisable) -> bool:
    """Whether it or any kernel that it calls does. If none does, both versions are the same."""
    loads = (each for each in dis.get_instructions(kernel.function) if each.opname == "LOAD_GLOBAL")
    named = (kernel.function.__globals__.get(load.argval) for load in loads)
    callees = (each for each in named if isinstance(each, Specialisable))
    return kernel.is_feature_test or any(map(tests_features, callees))


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class DropFeatures(compiler_machinery.FunctionPass):
    """Answers the feature tests, and redirects the other calls. Numba then prunes the branches."""

    _name = "tickwork_drop_features"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks, tests = state.func_ir.blocks.values(), set()
        assignments = [each for block in blocks for each in block.find_insts(ir.Assign)]
        for each in assignments:
            if isinstance(each.value, ir.Global) and isinstance(each.value.value, Specialisable):
                if each.value.value.is_feature_test:
                    tests.add(each.target.name)
                elif tests_features(each.value.value):
                    each.value.value = each.value.value.plain
        for each in assignments:
            is_call = isinstance(each.value, ir.Expr) and each.value.op == "call"
            if is_call and each.value.func.name in tests:
                each.value = ir.Const(False, each.loc)
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True
