"""The one way in which rparity compiles a function with Numba."""

import contextlib
import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER_OPTIONS: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, for calls from Python; the machine code is cached on disk.

    It releases the GIL, divides as C does, and is never reordered by fast-math.
    """
    return _cached(function, _OPTIONS)


def lean_kernel(function: Function) -> Function:
    """Like `kernel`, for code that allocates and returns no arrays.

    Without reference counts it compiles faster, and calls its helpers faster.
    """
    return _cached(function, {**_OPTIONS, "_nrt": False})


def _cached(function: Function, options: dict[str, Any]) -> Function:
    compiled = numba.njit(**options)(function)
    # With no writable folder at all Numba cannot cache, and compiles in each process instead.
    with contextlib.suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Like `kernel`, for a function that only kernels call. It compiles much faster.

    Calling it from Python crashes the interpreter.
    """
    return cast(Function, numba.njit(**_HELPER_OPTIONS)(function))


class _Cache(FunctionCache):
    """Numba's cache, which by itself would miss a change in a helper from another file."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return (*super()._index_key(signature, codegen), _source_digest(self._py_func.__module__))


@functools.cache
def _source_digest(module_name: str) -> str:
    """A digest of the module and of all modules whose compiled functions or tuples it uses."""
    found, waiting = {module_name}, [module_name]
    while waiting:
        for value in list(vars(sys.modules[waiting.pop()]).values()):
            name = _home_module(value)
            if name.startswith("rparity.") and name not in found:
                found.add(name)
                waiting.append(name)
    sources = (Path(str(sys.modules[name].__file__)).read_bytes() for name in sorted(found))
    return hashlib.sha256(b"".join(sources)).hexdigest()


def _home_module(value: object) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, Dispatcher) or (isinstance(value, type) and issubclass(value, tuple)):
        return value.__module__
    return ""


class _CompileNotice(event.Listener):
    """Says once why the first fit is slow."""

    shown = False

    def on_start(self, started: event.Event) -> None:
        if not self.shown and started.data["dispatcher"].__module__.startswith("rparity."):
            self.shown = True
            print("rparity: compiling for this machine; later runs skip this.", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
