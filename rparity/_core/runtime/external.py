"""SciPy's compiled functions inside kernels."""

from typing import Any

import llvmlite.binding
from numba import types
from numba.extending import get_cython_function_address


def scipy_function(module: str, name: str, signature: Any) -> Any:
    """One of SciPy's compiled functions, as kernels can call it."""
    # Linking by name, unlike a pointer from ctypes, lets Numba cache the callers.
    address = get_cython_function_address(f"scipy.{module}", name)
    llvmlite.binding.add_symbol(f"rparity_{name}", address)
    return types.ExternalFunction(f"rparity_{name}", signature)
