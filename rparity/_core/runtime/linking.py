"""Helpers that are only ever linked into kernels.

Numba optimises each function and makes machine code of it, and does both again within every
caller. A helper is optimised once, as a part of its kernel, which about halves a first fit's wait.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _WithoutEnvironment:
    """A code generator, less the step that needs the address of finished machine code."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: Any) -> None:
        pass


class _LinkedOnly(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class HelperCompiler(Compiler):
    """Numba's `pipeline_class` for a function that only kernels call."""

    def compile_extra(self, func: Any) -> Any:
        """Compile the function as far as LLVM's code."""
        codegen = _WithoutEnvironment(self.state.targetctx.codegen())
        self.state.library = _LinkedOnly(codegen, func.__qualname__)
        return super().compile_extra(func)
