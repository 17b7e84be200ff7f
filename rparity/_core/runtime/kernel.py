"""The one way in which rparity compiles a function with Numba.

Do not use Numba's `overload`, whose implementations the cache's key cannot see.
"""

import _signal as signal  # the public module spends 10 times as long on its enums
import functools
import gc
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.targetconfig import ConfigStack

from rparity._core.runtime.kernel_cache import KernelCache
from rparity._core.runtime.linking import HelperCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, for calls from Python; the machine code is cached on disk.

    It releases the GIL, divides as C does, and is never reordered by fast-math.
    """
    return _compiled(function, _OPTIONS)


def lean_kernel(function: Function) -> Function:
    """Like `kernel`, for code that allocates and returns no arrays.

    Without reference counts it compiles faster, and calls its helpers faster.
    """
    return _compiled(function, {**_OPTIONS, "_nrt": False})


def helper(function: Function) -> Function:
    """Like `kernel`, for a function that only kernels call. It compiles much faster.

    Calling it from Python crashes the interpreter.
    """
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    options = {**_OPTIONS, "no_cpython_wrapper": True, "nopython": True}
    return cast(Function, _Helper(function, targetoptions=options, pipeline_class=HelperCompiler))


def _compiled(function: Function, options: dict[str, Any]) -> Function:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    compiled = _Kernel(function, targetoptions={**options, "nopython": True})
    compiled._cache = KernelCache(compiled)
    return cast(Function, compiled)


class _Helper(CPUDispatcher):
    _compiler: Any

    @property
    def _numba_type_(self) -> Any:
        # Code that counts references frees memory twice if it calls code that does not.
        caller = ConfigStack.top_or_none()
        return numba.types.Dispatcher(self._lean if caller and not caller.nrt else self)

    @functools.cached_property
    def _lean(self) -> "_Helper":
        options = {**self.targetoptions, "_nrt": False}
        return _Helper(
            self.py_func, targetoptions=options, pipeline_class=self._compiler.pipeline_class
        )

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile it once more for each constant that it is called with.
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)


class _Kernel(CPUDispatcher):
    """Holds back Ctrl-C until it has returned.

    Numba runs Python code to hand over an array or a named tuple, and crashes if that raises.
    """

    _cache: KernelCache

    def compile(self, sig: Any) -> Any:
        # The compiler makes millions of objects, which the collector would search again and again.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(sig)
        finally:
            if was_collecting:
                gc.enable()

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        on_main_thread = threading.get_ident() == threading.main_thread().ident
        handler = signal.getsignal(signal.SIGINT) if on_main_thread else None
        if not callable(handler):
            return super().__call__(*arguments, **named)
        held = []

        def hold(number: int, frame: Any) -> None:
            if global_compiler_lock.is_locked():
                handler(number, frame)
            else:
                held.append((number, frame))

        signal.signal(signal.SIGINT, hold)
        try:
            return super().__call__(*arguments, **named)
        finally:
            signal.signal(signal.SIGINT, handler)
            if held:
                handler(*held[0])
