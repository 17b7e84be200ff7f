"""The arguments of `train`, as R's code and as plain values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.formula.contrasts import checked_contrasts
from rparity._core.formula.quote import call_of, quote
from rparity._core.formula.syntax import Expression, Name
from rparity._core.model.control import Control
from rparity._core.values.vector import Vector
from rparity.caret._train.controls import ROW_LISTS, TrainControl
from rparity.caret._train.methods import Candidate, Level, Method, level_key
from rparity.caret._train.records import Recipe
from rparity.caret._train.rows import positions


def grid_columns(grid: list[Candidate]) -> dict[str, Any]:
    """A column for each parameter; a `Vector` keeps the order of a factor's levels."""
    columns: dict[str, Any] = {name: [candidate[name] for candidate in grid] for name in grid[0]}
    for name, values in columns.items():
        if isinstance(values[0], Level):
            levels = map(str, sorted(set(values), key=level_key))
            columns[name] = Vector.of_texts([*map(str, values)]).with_levels([*levels], "factor")
    return columns


def in_r(
    own: Mapping[str, Any], method: Method, control: TrainControl, labels: pd.Index
) -> dict[str, Any]:
    """The arguments under R's names."""
    arguments = {**own, "trControl": _control_in_r(control, labels)}
    if own["tuneGrid"]:
        arguments["tuneGrid"] = call_of("data.frame", **own["tuneGrid"])
    if own["contrasts"]:
        arguments["contrasts"] = checked_contrasts(own["contrasts"])
    for name, value in method.arguments.items():
        is_family_function = name == "family" and callable(value) and not hasattr(value, "link")
        arguments[name.replace("_", ".")] = value() if is_family_function else value
    return arguments


def _control_in_r(control: TrainControl, labels: pd.Index) -> Expression:
    def numbers(rows: Any) -> Expression:
        return quote(Vector("integer", positions("index", rows, labels) + 1.0))

    settings = control._plain()
    if "summaryFunction" in settings:
        settings["summaryFunction"] = Name(settings["summaryFunction"])
    if control.seeds:
        settings["seeds"] = call_of("list", *control.seeds)
    for name in ("index", "indexOut"):
        if isinstance(parts := getattr(control, name), Mapping):
            settings[name] = {str(key): numbers(rows) for key, rows in parts.items()}
        elif parts is not None:
            settings[name] = call_of("list", *map(numbers, parts))
    if control.indexFinal is not None:
        settings["indexFinal"] = numbers(control.indexFinal)
    return call_of("trainControl", **settings)


def recipe(own: Mapping[str, Any], method: Method, control: TrainControl) -> Recipe:
    """What `update` needs, in a form that can be saved."""
    given = {
        name: value._given() if isinstance(value, Control) else value
        for name, value in {**own, **method.arguments}.items()
    }
    plain = {name: value for name, value in given.items() if _is_plain(value)}
    listed = [name for name in ROW_LISTS if getattr(control, name) is not None]
    return Recipe(control._plain(), plain, [name for name in given if name not in plain], listed)


def _is_plain(value: Any) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, Mapping) else value))
    return value is None or np.isscalar(value) or isinstance(value, Vector)
