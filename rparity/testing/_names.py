"""R's functions and their spellings here, read from the package itself."""

import functools
import importlib
import inspect
import re
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NamedTuple

import rparity
from rparity._core.formula.evaluate import FUNCTION_NAMES, packages_for
from rparity._core.formula.syntax import FunctionCall
from rparity._core.model.model import Model
from rparity._core.results import Components, Printout

IN_A_FORMULA = "in a formula"

_NOT_OF_R = ("cli", "datasets", "formula", "testing")
_OUR_FUNCTIONS = ("seeded", "Id3")
# Methods that R does not have, or that Python's own `print` and `format` stand for.
_OUR_METHODS = re.compile(
    r"to_\w+|plot_\w+|save|format|print|rules|boundary|cost|dev_resids|link\w+|mu_eta|variance"
)
# R's names have dots for Python's underscores, except in these.
_SNAKE_CASE = re.compile(r"\w+_(control|split|cv|unbiased|classical|meas|node|party)|node_\w+")
_R_NAMES = {
    "C5_0Control": "C5.0Control",
    "as_party": "as.party",
    "sample_split": "sample.split",
    "evaluate": "evaluate_Weka_classifier",
    **{f"{name}_control": f"{name}.control" for name in ("rpart", "glm", "coxph", "survreg")},
    **{name: f"{name}.rpart" for name in ("snip", "path", "xpred", "rsq")},
}
_HOMES = {
    **dict.fromkeys(["rpart.plot", "prp", "rpart.rules", "rpart.predict"], "rpart.plot"),
    "fancyRpartPlot": "rattle",
    **dict.fromkeys(["bwplot", "dotplot"], "lattice"),
    "sctest": "strucchange",
    "depth": "grid",
    "stepAIC": "MASS",
}


class Spelling(NamedTuple):
    """How one of R's functions is written in Python."""

    r_name: str
    package: str  # R's; "base" also stands for utils and stats
    python: str  # `name()`, `m.name()` for a method, or IN_A_FORMULA
    import_line: str  # empty for a method and in a formula


def r_functions() -> list[Spelling]:
    """Every function, method and function of formulas, sorted by R's name."""
    found = {spelling for spelling, _ in _all()}
    return sorted(found, key=lambda spelling: (spelling.r_name.lower(), spelling))


def python_object(spelling: Spelling) -> Callable[..., Any] | None:
    """The function itself, unless it exists only in formulas."""
    return dict(_all())[spelling]


@functools.cache
def _all() -> list[tuple[Spelling, Callable[..., Any] | None]]:
    modules = [name for name in rparity._modules() if name not in _NOT_OF_R]
    found: list[tuple[Spelling, Callable[..., Any] | None]] = [
        entry for name in modules for entry in _of(importlib.import_module(f"rparity.{name}"))
    ]
    for name in filter(lambda name: name[0].isalpha(), FUNCTION_NAMES):
        package = next(iter(packages_for(FunctionCall(name, ()))), "base")
        found.append((Spelling(name, package, IN_A_FORMULA, ""), None))
    return found


def _of(module: ModuleType) -> Iterator[tuple[Spelling, Callable[..., Any]]]:
    package = _package_of(module)

    def spelt(name: str, python: str, import_line: str = "") -> Spelling:
        r_name = _R_NAMES.get(name, name if _SNAKE_CASE.fullmatch(name) else name.replace("_", "."))
        return Spelling(r_name, _HOMES.get(r_name, package), python, import_line)

    for name in module.__all__:
        item = getattr(module, name)
        is_function = not inspect.isclass(item) or name in FUNCTION_NAMES
        if is_function and callable(item) and name not in _OUR_FUNCTIONS:
            yield spelt(name, f"{name}()", f"from {module.__name__} import {name}"), item
        if inspect.isclass(item) and issubclass(item, Model | Printout | Components):
            for method, function in inspect.getmembers(item, inspect.isfunction):
                is_ours = function.__module__.startswith("rparity.") and method[0] != "_"
                if is_ours and not _OUR_METHODS.fullmatch(method):
                    yield spelt(method, f"m.{method}()"), function


def _package_of(module: ModuleType) -> str:
    """A module has the package's name in lower case, and its docstring has R's spelling."""
    name = module.__name__.rpartition(".")[2]
    written = re.search(rf"packages? ({name})\b", module.__doc__ or "", re.IGNORECASE)
    return written[1] if written else name
