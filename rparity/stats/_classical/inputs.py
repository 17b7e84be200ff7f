"""The ways in which a test is given its data: vectors, groups, or a formula with a data frame."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, number
from rparity._core.classical.htest import ALTERNATIVES
from rparity._core.classical.samples import check_paired, numbers_of, without_missing
from rparity._core.errors import ArgumentError, DataError, FormulaError, listing
from rparity._core.formula.deparse import deparse
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.parser import parse_formula
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Formula, FunctionCall
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector


class Source(NamedTuple):
    """The arguments that go with a formula."""

    data: Any = None
    subset: Any = None
    na_action: str | None = None
    env: Mapping[str, Any] | None = None

    def frame(self, formula: str | Formula, data: Any = None) -> ModelFrame:
        """The formula's variables; `data` is the test's second argument."""
        if (data is None) == (self.data is None):
            raise ArgumentError("A formula needs one data frame, as the second argument or data=.")
        given = self.data if data is None else data
        request = Request.of(
            formula, given, subset=self.subset, na_action=self.na_action, env=self.env
        )
        return build_frame(request, needs_response=False)

    def refuse_without_formula(self) -> None:
        """Refuse these arguments where no formula would use them."""
        for name, value in self._asdict().items():
            if value is not None:
                raise ArgumentError(f"{name} goes with a formula, such as 'y ~ group', as x.")


class Samples(NamedTuple):
    """One or two samples, or the differences of pairs, without missing values."""

    x: Floats
    y: Floats | None
    data_name: str
    paired: bool = False
    levels: tuple[str, ...] = ()  # of a formula's two groups


class Groups(NamedTuple):
    """Numbers, and the factor that groups them."""

    values: Floats
    factor: Vector
    data_name: str

    def complete(self) -> "Groups":
        """Without missing values, and without the levels that are then empty."""
        kept = ~(np.isnan(self.values) | self.factor.missing())
        factor = self.factor.take(kept).without_unused_levels()
        return Groups(self.values[kept], factor, self.data_name)

    def split(self) -> list[Floats]:
        """The values of each level, in their order."""
        codes, count = self.factor.values, len(self.factor.levels)
        order = np.argsort(codes.astype(np.min_scalar_type(-count - 1)), kind="stable")
        ends = np.cumsum(np.bincount(codes + 1, minlength=count + 1))
        return np.split(self.values[order], ends[:-1])[1:]


def name_of(values: Any, argument: str) -> str:
    """What stands for R's echo of the script: a Series' name, or else the argument's."""
    name = values.name if isinstance(values, pd.Series) else None
    return argument if name is None else str(name)


def alternative_of(alternative: str) -> str:
    """The alternative hypothesis, which may be abbreviated or spelt as SciPy does."""
    is_scipys = isinstance(alternative, str) and alternative in ("two-sided", "two_sided")
    return choice("alternative", "two.sided" if is_scipys else alternative, ALTERNATIVES)


def level_of(conf_level: float) -> float:
    """A confidence level, strictly between 0 and 1."""
    if not 0 < number("conf_level", conf_level) < 1:
        raise ArgumentError(f"conf_level must be between 0 and 1, such as 0.95, not {conf_level}.")
    return float(conf_level)


def sided(alternative: str, less: float, greater: float) -> float:
    """The p-value, from those of the two one-sided tests."""
    if alternative == "two.sided":
        return float(np.minimum(2 * np.minimum(less, greater), 1))
    return float(less if alternative == "less" else greater)


def samples_of(x: Any, y: Any, source: Source, paired: bool = False) -> Samples:
    """From `x` and perhaps `y`, or from `"y ~ group"`, `"y ~ 1"` or `"Pair(a, b) ~ 1"`."""
    if isinstance(x, str):
        if paired:
            raise ArgumentError("cannot use paired with a formula; write 'Pair(a, b) ~ 1'.")
        return _samples_of_formula(parse_formula(x), y, source)
    source.refuse_without_formula()
    first, name = numbers_of(x, "x"), name_of(x, "x")
    if y is None:
        if paired:
            raise ArgumentError("y is missing for the paired test.")
        return Samples(without_missing(first), None, name)
    second, name = numbers_of(y, "y"), f"{name} and {name_of(y, 'y')}"
    if paired:
        return _differences(first, second, name)
    return Samples(without_missing(first), without_missing(second), name)


def _differences(first: Floats, second: Floats, data_name: str) -> Samples:
    check_paired(first, second)
    with np.errstate(invalid="ignore"):
        return Samples(without_missing(first - second), None, data_name, paired=True)


def _samples_of_formula(formula: Formula, data: Any, source: Source) -> Samples:
    left = formula.response
    if isinstance(left, FunctionCall) and left.function == "Pair":
        frame = source.frame(replace(formula, response=replace(left, function="cbind")), data)
        if frame.variables or frame.response.values.shape[1] != 2:
            raise FormulaError("A paired test is written as 'Pair(a, b) ~ 1'.")
        first, second = frame.response.values.T
        return _differences(first, second, deparse(left))
    frame = source.frame(formula, data)
    if left is not None and not frame.variables:
        name = frame.name(frame.response_label)
        return Samples(without_missing(numbers_of(frame.response, name)), None, name)
    groups = _groups_of_frame(frame).complete()
    levels = groups.factor.levels
    if len(levels) != 2:
        raise DataError(
            f"grouping factor must have exactly 2 levels, but {next(iter(frame.variables))} has "
            f"{len(levels)} with data: {listing(levels)}."
        )
    first, second = (groups.values[groups.factor.values == code] for code in (0, 1))
    return Samples(first, second, groups.data_name, levels=levels)


def groups_of(x: Any, g: Any, source: Source) -> Groups:
    """From values and their groups, from a list or dict of samples, or from `"y ~ group"`."""
    if isinstance(x, str):
        return _groups_of_frame(source.frame(x, g)).complete()
    source.refuse_without_formula()
    return _groups_of_samples(x) if g is None else grouped_by(x, g).complete()


def grouped_by(x: Any, g: Any) -> Groups:
    """From values and their groups, with the missing ones."""
    values, factor = numbers_of(x, "x"), as_vector(g, "g").as_factor().without_unused_levels()
    check_paired(values, factor, "x and g")
    return Groups(values, factor, f"{name_of(x, 'x')} and {name_of(g, 'g')}")


def _groups_of_samples(x: Any) -> Groups:
    items = [values for _, values in x.items()] if isinstance(x, Mapping | pd.DataFrame) else x
    if not isinstance(items, list | tuple) or not all(map(pd.api.types.is_list_like, items)):
        raise ArgumentError("Give the groups as g, or give x as a list of samples or a formula.")
    samples = [without_missing(numbers_of(values, "x")) for values in items]
    sizes = [len(sample) for sample in samples]
    if 0 in sizes:
        raise DataError(f"all groups must contain data, but group {sizes.index(0) + 1} is empty.")
    codes = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    factor = Vector("factor", codes, tuple(str(k + 1) for k in range(len(sizes))))
    return Groups(np.concatenate([np.empty(0), *samples]), factor, "x")


def _groups_of_frame(frame: ModelFrame) -> Groups:
    if not frame.responses or len(frame.variables) != 1:
        raise FormulaError(
            "The formula must be of the form 'y ~ group'; combine factors with interaction(a, b)."
        )
    ((label, groups),) = frame.variables.items()
    if groups.is_matrix:
        raise FormulaError(f"{label} has several columns, so it cannot group the rows.")
    name = frame.name(frame.response_label)
    values = numbers_of(frame.response, name)
    return Groups(values, groups.as_factor(), f"{name} by {frame.name(label)}")
