"""caret's `dummyVars`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, strict
from rparity._core.errors import ArgumentError, DataError, listing
from rparity._core.formula.deparse import deparse_lines
from rparity._core.formula.design import plan_design
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.request import Request
from rparity._core.formula.rows import checked_na_action
from rparity._core.formula.syntax import Name
from rparity._core.results import Components, Printout
from rparity._core.values.frames import column
from rparity._core.values.vector import Vector
from rparity.caret._preparing.coding import Coding


@dataclass(frozen=True, eq=False, repr=False)
class DummyVars(Printout, Components):
    """A coding of factors as columns of 0 and 1.

    Attributes:
        form: The formula.
        vars: The columns that it names.
        facVars: Those that are factors.
        sep: What stands between a factor's name and its level.
        levelsOnly: Whether the level stands alone.
        fullRank: Whether the first levels are left out.
    """

    form: str
    vars: list[str]
    facVars: list[str]
    sep: str | None
    levelsOnly: bool
    fullRank: bool
    _coding: Coding
    _names: list[str]

    @strict
    def predict(self, newdata: Any, *, na_action: str = "na.pass") -> pd.DataFrame:
        """The columns of numbers for these rows.

        Args:
            newdata: A data frame.
            na_action: "na.pass" keeps incomplete rows; "na.omit" drops and "na.fail" refuses them.

        Returns:
            A data frame on the index of `newdata`.

        Examples:
            >>> from rparity.caret import dummyVars
            >>> dummyVars("~ g", {"g": ["a", "b"]}).predict({"g": ["b"]})
                ga   gb
            0  0.0  1.0
        """
        variables, index = self._coding.variables(newdata, checked_na_action(na_action))
        coded = variables if self.fullRank else _with_all_levels(variables)
        return self._coding.matrix(coded, index).set_axis(self._names, axis="columns")

    def _text(self) -> str:
        lines = ["Dummy Variable Object", "", f"Formula: {self.form}"]
        lines.append(f"{len(self.vars)} variables, {len(self.facVars)} factors")
        if self.levelsOnly:
            lines.append("Factor variable names will be removed")
        elif self.sep is not None:
            lines.append(f"Variables and levels will be separated by '{self.sep}'")
        return "\n".join(
            [*lines, f"A {'less than ' * (not self.fullRank)}full rank encoding is used"]
        )


@strict
def dummyVars(
    formula: str, data: Any, sep: str | None = ".", levelsOnly: bool = False, fullRank: bool = False
) -> DummyVars:
    """Set up a column of 0 and 1 for every level of the factors in a formula.

    Args:
        formula: Such as "~ ."; a response is left out of the result.
        data: A data frame, which gives the levels.
        sep: What stands between a factor's name and its level in a column's name.
        levelsOnly: Name such a column by the level alone.
        fullRank: Leave out each first level, as a model does.

    Returns:
        The coding, with `predict`.

    Examples:
        >>> from rparity import datasets
        >>> iris = datasets.iris()
        >>> list(dummyVars("~ Species", iris).predict(iris))
        ['Species.setosa', 'Species.versicolor', 'Species.virginica']
    """
    if not isinstance(sep, str | None):
        raise ArgumentError(f"sep must be text or None, not {sep!r}.")
    bare, full_rank = flag("levelsOnly", levelsOnly), flag("fullRank", fullRank)
    request = Request.of(formula, data)
    frame = build_frame(request, "na.pass", needs_response=False)
    variables = {label: frame.variables[label] for label in frame.terms.inputs}
    if not full_rank:
        plan_design(frame, {})  # refuses identifiers, before each value gets a column
        variables = _with_all_levels({n: v.take(np.arange(1)) for n, v in variables.items()})
    coding = Coding.of(replace(frame, variables=variables), {})
    columns = request.used_columns
    factors = [name for name in columns if column(request.data, name).is_factor]
    names = _renamed(coding.names, frame, factors, "" if sep is None else sep, bare)
    form = "\n".join(deparse_lines(request.formula, 70))
    return DummyVars(form, columns, factors, sep, bare, full_rank, coding, names)


def _with_all_levels(variables: Mapping[str, Vector]) -> dict[str, Vector]:
    """Each unordered factor as a matrix with a column for every level."""
    made = dict(variables)
    for label, values in variables.items():
        if values.kind in ("factor", "character", "logical"):
            levels = values.levels or ("FALSE", "TRUE")
            cells = (values.values[:, None] == np.arange(len(levels))).astype(float)
            cells[values.missing()] = np.nan
            made[label] = Vector("matrix", cells, columns=levels)
    return made


def _renamed(
    names: list[str], frame: ModelFrame, factors: list[str], sep: str, bare: bool
) -> list[str]:
    """Only the main effects of true factors get the separator."""
    pairs = [
        (label, level)
        for label, part in frame.terms.variables.items()
        if isinstance(part, Name) and part.name in factors
        for level in frame.variables[label].levels
    ]
    levels = pd.Index([level for _, level in pairs])
    if bare and not levels.is_unique:
        shared = listing(levels[levels.duplicated()])
        raise DataError(f"levelsOnly needs levels that differ between factors, unlike {shared}.")
    spelt = {label + level: level if bare else label + sep + level for label, level in pairs}
    return [spelt.get(name, name) for name in names]
