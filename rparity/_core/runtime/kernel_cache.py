"""Machine code on disk, named by a digest of everything that was compiled into it.

Numba's own cache goes by the date of one source file, and so misses a changed helper or constant.
"""

import contextlib
import enum
import functools
import hashlib
import pickle
import sys
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

from rparity._core.runtime.files import replace_file

_CHECKSUM_BYTES = 32


class KernelCache(NullCache):
    """One file for each signature of a kernel. A file that cannot be used is compiled again."""

    def __init__(self, kernel: Dispatcher) -> None:
        self._kernel = kernel

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled kernel, if some folder has it whole."""
        rtsys.initialize(context)  # all that machine code needs; a refresh imports the compiler
        for path in self._paths(signature, context.codegen()):
            with contextlib.suppress(OSError):
                stored = path.read_bytes()
                checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
                if hashlib.sha256(content).digest() == checksum:
                    return CompileResult._rebuild(context, *pickle.loads(content))
        _explain_the_wait()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Write to the first folder that takes it, or to none."""
        if compiled.library.has_dynamic_globals:
            return
        content = serialize.dumps(compiled._reduce())
        for path in self._paths(signature, compiled.codegen):
            with contextlib.suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                replace_file(path, hashlib.sha256(content).digest() + content)
                return

    def _paths(self, signature: Any, codegen: Any) -> list[Path]:
        versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        machine = codegen.magic_tuple(), numba.config.BOUNDSCHECK  # type: ignore[attr-defined]
        facts = [repr((versions, machine)), *_facts((self._kernel, signature), set())]
        digest = hashlib.sha256("\0".join(facts).encode()).hexdigest()[:32]
        name = self._kernel.py_func.__name__
        return [folder / f"{name}-{digest}.kernel" for folder in _folders()]


def _folders() -> list[Path]:
    if chosen := numba.config.CACHE_DIR:  # type: ignore[attr-defined]
        return [Path(chosen, "rparity")]
    return [Path(__file__).parent / "__pycache__", Path(user_cache_dir("rparity", False))]


@functools.cache
def _explain_the_wait() -> None:
    print("rparity: compiling for this machine; later runs skip this.", file=sys.stderr)


def _facts(value: Any, seen: set[int]) -> Iterator[str]:
    """All about a value that can reach the machine code."""
    match value:
        case Dispatcher():
            yield repr(sorted(value.targetoptions.items()))
            yield from _facts(value.py_func, seen)
        case _Intrinsic():
            yield from _facts(value._defn, seen)
        case types.FunctionType():
            yield f"{value.__module__}.{value.__qualname__}"
            if id(value) not in seen and not _is_library(value.__module__):
                seen.add(id(value))
                cells = [cell.cell_contents for cell in value.__closure__ or ()]
                used = _named(vars(sys.modules[value.__module__]), _names_in(value.__code__))
                yield from _facts((value.__code__, value.__defaults__, cells, used), seen)
        case types.CodeType():
            yield repr((value.co_code, value.co_names, value.co_argcount))
            yield from _facts(value.co_consts, seen)
        case enum.EnumType():
            members: Mapping[str, enum.Enum] = value.__members__
            yield repr([(name, member.value) for name, member in members.items()])
        case type():
            yield repr((value.__module__, value.__qualname__, getattr(value, "_fields", ())))
        case numba.types.Type():
            yield str(value)
            yield from _facts([getattr(value, n, None) for n in ("instance_class", "types")], seen)
        case tuple() | list():
            yield repr((len(value), getattr(value, "_fields", ())))
            for item in value:
                yield from _facts(item, seen)
        case np.ndarray():
            yield repr((value.dtype, value.shape, value.tobytes()))
        case frozenset():
            yield repr(sorted(map(repr, value)))
        case str() | bytes() | int() | float() | enum.Enum() | np.generic() | np.dtype() | None:
            yield repr(value)
        case _:
            yield getattr(value, "__name__", type(value).__name__)


def _names_in(code: types.CodeType) -> list[str]:
    inner = [part for part in code.co_consts if isinstance(part, types.CodeType)]
    return [*code.co_names, *(name for part in inner for name in _names_in(part))]


def _named(namespace: dict[str, Any], names: list[str]) -> list[Any]:
    """The values of these names, also where they are reached through a module of ours."""
    values = [namespace[name] for name in names if name in namespace]
    modules = [m for m in values if isinstance(m, types.ModuleType) and not _is_library(m.__name__)]
    return values + [vars(m)[name] for m in modules for name in names if name in vars(m)]


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in {"numpy", "numba", "llvmlite", *sys.stdlib_module_names}
