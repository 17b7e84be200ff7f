"""Helpers of plain loops and arithmetic, on which most of Numba's passes would only lose time."""

from typing import Any

from numba.core import typed_passes, untyped_passes

from rparity._core.runtime import kernel
from rparity._core.runtime.kernel import Function
from rparity._core.runtime.linking import HelperCompiler

# They serve closures, literals, `with`, `raise`, None and expressions of arrays.
_NEEDLESS = (
    untyped_passes.DeadBranchPrune,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.InlineClosureLikes,
    untyped_passes.InlineInlinables,
    untyped_passes.LiteralPropagationSubPipelinePass,
    untyped_passes.LiteralUnroll,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.RewriteDynamicRaises,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.WithLifting,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
)


class _PlainCompiler(HelperCompiler):
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0] not in _NEEDLESS]
        return [pipeline]


def helper(function: Function) -> Function:
    """As the core's `helper`, for a function that has none of those."""
    compiled: Any = kernel.helper(function)
    compiled._compiler.pipeline_class = _PlainCompiler
    return compiled
