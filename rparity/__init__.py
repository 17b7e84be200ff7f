"""R's answer without R: the same tree, numbers, printed text and random draws."""

import importlib
from typing import TYPE_CHECKING, Any

from rparity._errors import (
    ArgumentError,
    DataError,
    FitError,
    FormulaError,
    RParityError,
    RQuirkWarning,
    RWarning,
)
from rparity._runtime.threads import set_threads

if TYPE_CHECKING:
    from rparity import datasets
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
    "read_csv",
    "seeded",
    "set_seed",
    "set_threads",
]

# Loaded on first use, since pytest imports this package at every start for its plug-in.
_FUNCTIONS = {"fit": "_fit", "read_csv": "base", "seeded": "base", "set_seed": "base"}
_MODULES = {
    *("base", "datasets", "formula", "testing"),
    *("c50", "party", "partykit", "rpart", "rweka", "stats"),
}


def __getattr__(name: str) -> Any:
    if name in _FUNCTIONS:
        return getattr(importlib.import_module(f"{__name__}.{_FUNCTIONS[name]}"), name)
    if name in _MODULES:
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *_MODULES})
