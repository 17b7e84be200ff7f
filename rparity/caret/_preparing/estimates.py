"""The steps of `preProcess`: what each learns from the data, and how it is applied."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, number, whole_number
from rparity._core.errors import ArgumentError, DataError, listing, warn
from rparity._core.model.control import Control, setting
from rparity._core.values.arithmetic import mean, variance
from rparity._core.values.arrays import Bools, Floats
from rparity._core.values.frames import as_vector, column
from rparity.caret._preparing import filters, powers
from rparity.caret._strata import is_numeric

FILTERS = ("zv", "nzv", "corr")
# The transformations, in the order in which they apply.
TRANSFORMS = ("BoxCox", "YeoJohnson", "center", "scale", "range", "medianImpute", "pca")

Columns = dict[str, Floats]


def checked_steps(name: str, given: Any) -> list[str]:
    """The names of the steps that an argument asks for."""
    options = (*FILTERS, *TRANSFORMS)
    steps = [
        choice(name, step, options, abbreviated=False) for step in as_vector(given, name).texts()
    ]
    if "range" in steps and {"center", "scale", "BoxCox", "pca"} & set(steps):
        raise ArgumentError(f"{name} cannot have 'range' beside centring, scaling or Box-Cox.")
    return list(dict.fromkeys(steps))


def _bounds(name: str, given: Any) -> tuple[float, float]:
    if np.shape(given) != (2,) or not number(name, given[0]) < number(name, given[1]):
        raise ArgumentError(f"{name} must be a lower and an upper limit, not {given!r}.")
    return float(given[0]), float(given[1])


@dataclass(frozen=True, kw_only=True)
class Options(Control):
    """The arguments of `preProcess` that tune its steps."""

    thresh: float = setting(0.95, number, 0, 1)
    pcaComp: int | None = setting(None, whole_number, 1)
    fudge: float = setting(0.2, number, 0)
    numUnique: int = setting(3, whole_number, 0)
    freqCut: float = setting(95 / 5, number)
    uniqueCut: float = setting(10, number)
    cutoff: float = setting(0.9, number, 0)
    rangeBounds: tuple[float, float] = setting((0, 1), _bounds)


@dataclass(frozen=True, eq=False)
class Estimates:
    """All that pre-processing has learnt."""

    options: Options
    complete_rows: int
    # The columns of each step, of "ignore" and of "remove", in the order of R's `method`.
    columns: dict[str, list[str]]
    # For each step and each of its columns: an exponent, a mean, the extremes, loadings, ...
    figures: dict[str, dict[str, list[float]]] = field(default_factory=dict)

    def applied(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A new frame: the columns that are not transformed or removed stay as they are."""
        names = dict.fromkeys(name for step in self.figures.values() for name in step)
        if absent := [name for name in names if name not in frame]:
            raise DataError(f"newdata lacks {listing(absent)}, which pre-processing needs.")
        values = {name: _numbers(frame, name) for name in names}
        for step in filter(self.figures.__contains__, TRANSFORMS):
            values = _transformed(step, values, self.figures[step], self.options)
        gone = {*self.columns.get("remove", ()), *self.columns.get("pca", ())}
        kept = {name: frame[name].array for name in frame.columns if name not in gone}
        return pd.DataFrame(kept | values, frame.index)


def _numbers(frame: pd.DataFrame, name: str) -> Floats:
    values = column(frame, name)
    if not is_numeric(values) and not values.missing().all():
        raise DataError(f"{name} was numeric when pre-processing was set up, not {values.kind}.")
    return values.numbers()


def estimated(frame: pd.DataFrame, steps: Sequence[str], options: Options) -> Estimates:
    """Learn each step from the result of those before it."""
    vectors = {name: column(frame, name) for name in frame.columns}
    values = {name: vector.values for name, vector in vectors.items() if is_numeric(vector)}
    ignored, removed = [name for name in vectors if name not in values], []
    for step in filter(steps.__contains__, FILTERS):
        removed += _filtered(step, values, options)
        values = {name: numbers for name, numbers in values.items() if name not in removed}
    incomplete = np.zeros(len(frame), dtype=bool)
    for name in [*values, *ignored]:
        incomplete |= vectors[name].missing()
    implied = ["center", "scale"] if "pca" in steps and len(values) > 1 else []
    figures = {}
    for step in filter([*steps, *implied].__contains__, TRANSFORMS):
        learnt = (
            _loadings(values, ~incomplete, options)
            if step == "pca"
            else _learnt(step, values, options)
        )
        if learnt:
            figures[step], values = learnt, _transformed(step, values, learnt, options)
    columns = {step: list(learnt) for step, learnt in figures.items()} | {"ignore": ignored}
    columns |= {"remove": removed} if removed else {}
    order = [step for step in (*steps, "ignore", *implied, "remove") if step in columns]
    return Estimates(options, int((~incomplete).sum()), {s: columns[s] for s in order}, figures)


def _filtered(step: str, values: Columns, options: Options) -> list[str]:
    if step != "corr":
        cuts, verdict = (options.freqCut, options.uniqueCut), 2 if step == "zv" else 3
        return [name for name, x in values.items() if filters.variation(x, *cuts)[verdict]]
    correlations = pd.DataFrame(values).corr()
    if correlations.isna().any(axis=None):
        raise DataError("A column is constant, so it has no correlations. Put 'zv' beside 'corr'.")
    return correlations.columns[filters.redundant(correlations.to_numpy(), options.cutoff)].tolist()


_LEARNERS: dict[str, Callable[[Floats, Options], Any]] = {
    "BoxCox": lambda x, options: powers.box_cox_exponent(x, options.numUnique),
    "YeoJohnson": lambda x, _: powers.yeo_johnson_exponent(x),
    "center": lambda x, _: mean(x),
    "scale": lambda x, _: math.sqrt(variance(x)),
    "range": lambda x, _: [x.min(), x.max()] if len(x) and x.min() < x.max() else None,
    "medianImpute": lambda x, _: np.median(x) if len(x) else 0.0,
}
APPLIERS: dict[str, Callable[[Floats, list[float], Options], Floats]] = {
    "BoxCox": lambda x, learnt, options: powers.box_cox(x, learnt[0], options.fudge),
    "YeoJohnson": lambda x, learnt, _: powers.yeo_johnson(x, learnt[0]),
    "center": lambda x, learnt, _: x - learnt[0],
    "scale": lambda x, learnt, _: x / learnt[0],
    "range": lambda x, learnt, options: _rescaled(x, *learnt, *options.rangeBounds),
    "medianImpute": lambda x, learnt, _: np.where(np.isnan(x), learnt[0], x),
}


def _rescaled(x: Floats, *limits: float) -> Floats:
    least, greatest, low, high = limits
    return (x - least) / ((greatest - least) / (high - low)) + low


def _learnt(step: str, values: Columns, options: Options) -> dict[str, list[float]]:
    with np.errstate(invalid="ignore"):
        found = {name: _LEARNERS[step](x[~np.isnan(x)], options) for name, x in values.items()}
    if step == "scale" and (flat := [name for name, spread in found.items() if not spread > 0]):
        warn(f"These variables have zero variances: {listing(flat)}.")
        found |= dict.fromkeys(flat, 1.0)
    if step == "range" and (flat := [name for name, limits in found.items() if limits is None]):
        warn(f"No variation for {listing(flat)}, which is not rescaled.")
    return {name: np.ravel(each).tolist() for name, each in found.items() if each is not None}


def _loadings(values: Columns, complete: Bools, options: Options) -> dict[str, list[float]]:
    """The principal components of the complete rows, with LAPACK's signs."""
    if len(values) < 2:
        warn("PCA needs two numeric columns or more, so it is left out.")
        return {}
    matrix = np.column_stack(list(values.values()))[complete]
    if len(matrix) < 2 or not np.isfinite(matrix).all() or not np.ptp(matrix, axis=0).all():
        raise DataError("PCA needs finite columns that vary. Put 'zv' beside 'pca'.")
    standard = (matrix - matrix.mean(axis=0)) / matrix.std(axis=0, ddof=1)
    _, sizes, directions = np.linalg.svd(standard, full_matrices=False)
    needed = np.argmax(np.cumsum(sizes**2 / (sizes**2).sum()) > options.thresh) + 1
    return dict(
        zip(values, directions[: options.pcaComp or max(2, needed)].T.tolist(), strict=True)
    )


def _transformed(
    step: str, values: Columns, learnt: dict[str, list[float]], options: Options
) -> Columns:
    if step != "pca":
        with np.errstate(invalid="ignore"):
            return values | {n: APPLIERS[step](values[n], f, options) for n, f in learnt.items()}
    scores = np.column_stack([values[name] for name in learnt]) @ np.array(list(learnt.values()))
    others = {name: numbers for name, numbers in values.items() if name not in learnt}
    return others | {f"PC{place}": score for place, score in enumerate(scores.T, start=1)}
