"""The steps of a draw, compiled into the loop that takes them: a call costs as much as a step."""

from rparity._core.random import samplers
from rparity._core.runtime.kernel import Function, helper


def inlined(function: Function) -> Function:
    """Like `helper`, but written out wherever it is called."""
    compiled = helper(function)
    getattr(compiled, "targetoptions", {})["forceinline"] = True  # there are none without the JIT
    return compiled


uniform = inlined(getattr(samplers.uniform, "py_func", samplers.uniform))
