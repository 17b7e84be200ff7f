"""R's answer without R: the same tree, numbers, printed text and random draws."""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from rparity._core.errors import (
    ArgumentError,
    DataError,
    FitError,
    FormulaError,
    RParityError,
    RQuirkWarning,
    RWarning,
)
from rparity._core.runtime.threads import set_threads
from rparity._released import OldModules

if TYPE_CHECKING:
    from rparity import datasets
    from rparity._core.model.saving import load_model
    from rparity._fit import fit
    from rparity.base import read_csv, seeded, set_seed

__version__ = "0.1.0"

__all__ = [
    "ArgumentError",
    "DataError",
    "FitError",
    "FormulaError",
    "RParityError",
    "RQuirkWarning",
    "RWarning",
    "datasets",
    "fit",
    "load_model",
    "read_csv",
    "seeded",
    "set_seed",
    "set_threads",
]

# Loaded on first use, since pytest imports this package at every start for its plug-in.
_FUNCTIONS = {
    "fit": "_fit",
    "load_model": "_core.model.saving",
    "read_csv": "base",
    "seeded": "_core.random.stream",
    "set_seed": "_core.random.stream",
}

sys.meta_path.append(OldModules())


def __getattr__(name: str) -> Any:
    if name in _FUNCTIONS:
        return getattr(importlib.import_module(f"{__name__}.{_FUNCTIONS[name]}"), name)
    if name in _modules():
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *_modules()})


def _modules() -> list[str]:
    """The public ones. Not `sklearn`, whose library may be missing."""
    import pkgutil

    names = (module.name for module in pkgutil.iter_modules(__path__))
    return [name for name in names if not name.startswith("_") and name != "sklearn"]
