"""caret's `varImp`: how much each predictor matters to a model."""

import functools
import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rparity._core.arguments import argument_names, flag, refuse_unknown, strict, whole_number
from rparity._core.errors import ArgumentError, RQuirkWarning, listing, warn
from rparity._core.formula.terms import expand_terms
from rparity._core.metrics.confusion import ratio
from rparity._core.metrics.roc import Tally
from rparity._core.model.model import Model
from rparity._core.random.distributions import runif
from rparity._core.random.strata import rows_by_level
from rparity._core.random.stream import forget_unsaved_draws
from rparity._core.results import Components, Printout, Text
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import format_numbers
from rparity._core.values.frames import column
from rparity._core.values.layout import matrix_lines
from rparity._core.values.names import collated
from rparity._core.values.vector import Vector
from rparity.caret._smoothing import smooth_r_squared

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_OVERALL = "Overall"


@dataclass(frozen=True, eq=False, repr=False)
class VarImp(Printout, Components):
    """The importances in a trained model.

    Attributes:
        importance: A row for each predictor; one column, or one for each class.
        model: The method, or the name of the measure.
    """

    importance: pd.DataFrame
    model: str

    @functools.cached_property
    def _order(self) -> Ints:
        """The rows by their greatest value, falling. R orders ties at random."""
        sizes = self.importance.max(axis="columns", skipna=False).fillna(-np.inf)
        ranks = sizes.rank(ascending=False).to_numpy(copy=True)
        for rank in np.unique(ranks):
            if (tied := ranks == rank).sum() > 1:
                ranks[tied] += runif(int(tied.sum()), 0.001, 0.999)
        return np.argsort(ranks, kind="stable")

    @strict
    def format(self, top: int = 20) -> Text:
        """What R's `print(x, top)` shows.

        Args:
            top: The most predictors to list.

        Returns:
            The text.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.caret import train
            >>> cars = datasets.mtcars()
            >>> line = train("mpg ~ wt + hp", cars, method="lm", trControl={"method": "none"})
            >>> str(line.varImp().format(top=1)).splitlines()[-1]
            'wt     100'
        """
        table = self.importance.iloc[self._order[: whole_number("top", top, 1)]]
        lines = [f"{self.model} variable importance", ""]
        if table.shape[1] > 2:
            lines.append("  variables are sorted by maximum importance across the classes")
        if len(table) < (count := len(self.importance)):
            lines += [f"  only {top} most important variables shown (out of {count})", ""]
        table = table.iloc[:, :1].set_axis(["Importance"], axis=1) if table.shape[1] == 2 else table
        columns = [format_numbers(values, 4, missing="NaN") for _, values in table.items()]
        return Text("\n".join(lines + matrix_lines([*table.index], [*table.columns], columns)))

    def _text(self) -> str:
        return str(self.format())

    @strict
    def plot(
        self, ax: "Axes | None" = None, *, top: int | None = None, main: str | None = None
    ) -> "Axes":
        """Draw the importances, the greatest at the top.

        Args:
            ax: The axes to draw on; by default those of a new figure.
            top: The most predictors to show; by default all.
            main: A title.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.caret import train
            >>> cars = datasets.mtcars()
            >>> line = train("mpg ~ wt + hp", cars, method="lm", trControl={"method": "none"})
            >>> line.varImp().plot().get_xlabel()
            'Importance'
        """
        from rparity.caret._pictures import draw_importance

        order = (
            self.importance.max(axis="columns").sort_values(ascending=False, kind="stable").index
        )
        shown = order if top is None else order[: whole_number("top", top, 1)]
        return draw_importance(self.importance.loc[shown], ax, main)


@strict
def varImp(object: Model, **options: Any) -> Any:
    """How much each predictor matters to a model.

    Args:
        object: A result of `train`, or a model of rpart, C5.0, lm, glm or randomForest.
        options: For a trained model, the arguments of its method of this name, such as `scale`.
            For rpart, whether `surrogates` (no) and `competes` (yes) count beside its splits.

    Returns:
        A data frame with a row for each predictor. Of a trained model, a `VarImp` that holds one.

    Examples:
        >>> from rparity import datasets, fit
        >>> varImp(fit("mpg ~ wt + hp", datasets.mtcars(), engine="lm")).round(2)
            Overall
        wt     6.13
        hp     3.52
    """
    if isinstance(object, Model) and object.engine == "train":
        return object.varImp(**options)
    if not isinstance(object, Model) or not has_own_measure(object):
        kind = object.engine if isinstance(object, Model) else type(object).__name__
        raise ArgumentError(f"varImp() takes models of train or {listing(_MEASURES)}, not {kind}.")
    return of_model(object, **options)


def has_own_measure(model: Model) -> bool:
    """Whether caret has one for the engine."""
    return model.engine in _MEASURES


def of_model(model: Model, **options: Any) -> pd.DataFrame:
    """The engine's measure, as caret takes it."""
    measure = _MEASURES[model.engine]
    refuse_unknown("varImp", options, argument_names(measure)[1:])
    return measure(model, **options)


def _of_rpart(tree: Model, surrogates: bool = False, competes: bool = True) -> pd.DataFrame:
    """The improvements of a variable's splits, summed."""
    nodes = tree.frame[tree.frame["var"] != "<leaf>"]
    counted = [True, flag("competes", competes), flag("surrogates", surrogates)]
    sizes = np.column_stack([np.ones(len(nodes)), nodes["ncompete"], nodes["nsurrogate"]])
    totals: dict[str, float] = {}
    if len(nodes):
        kept = np.repeat(np.tile(counted, len(nodes)), sizes.astype(int).ravel())
        gains = tree.splits["improve"][kept]
        totals = {name: long_sum(gains[gains.index == name]) for name in collated(set(gains.index))}
    request = tree._call.request
    labels = expand_terms(request.formula, list(request.data.columns)).labels
    if twice := [name for name in totals if name not in labels]:
        warn(f"As in R, {listing(twice)} is also listed in back-ticks, with 0.", RQuirkWarning)
    unused = {label: 0.0 for label in labels if label not in totals}
    return pd.Series(totals | unused, dtype=float).to_frame(_OVERALL)


def _of_regression(model: Model) -> pd.DataFrame:
    """The size of each t or z value. Of a glm's R leaves out the first, whatever it is."""
    values = model.summary().coefficients.iloc[:, 2].abs()
    kept = values.iloc[1:] if model.engine == "glm" else values.drop("(Intercept)", errors="ignore")
    return kept.to_frame(_OVERALL)


def _of_c50(model: Model, metric: str = "usage", pct: bool = True) -> pd.DataFrame:
    return model.C5imp(metric=metric, pct=pct)


def _of_forest(forest: Model, type: int | None = None, scale: bool = True) -> pd.DataFrame:
    table = forest.importance(type=type, scale=scale)
    classes = list(forest._classes().levels) if forest._task() == "classification" else []
    if not classes or not set(classes) <= set(table.columns):
        return table.iloc[:, 0].to_frame(_OVERALL)
    table = table[classes]
    return pd.DataFrame(dict.fromkeys(classes, table.mean(axis=1))) if len(classes) == 2 else table


_MEASURES: dict[str, Any] = {
    "rpart": _of_rpart,
    "c50": _of_c50,
    "lm": _of_regression,
    "glm": _of_regression,
    "randomForest": _of_forest,
}


def of_single_inputs(x: pd.DataFrame, y: Vector) -> tuple[str, pd.DataFrame]:
    """R's `filterVarImp`, with its title: each variable alone, a factor by its codes."""
    vectors = [column(x, name) for name in x]
    inputs = [(each.as_factor() if each.is_coded else each).numbers() for each in vectors]
    is_regression = y.kind in ("integer", "double")
    if gaps := [name for name, each in zip(x, vectors, strict=True) if each.missing().any()]:
        effect = "as explained" if is_regression else "as the highest"
        warn(f"As in R, the missing values of {listing(gaps)} count {effect}.", RQuirkWarning)
    if is_regression:
        # R turns factors into their codes only if there are several; else all columns are text.
        as_text = sum(v.is_factor for v in vectors) == 1 or "character" in [v.kind for v in vectors]
        fits = [smooth_r_squared(numbers, y.values, as_text=as_text) for numbers in inputs]
        return "loess r-squared", pd.DataFrame({_OVERALL: fits}, x.columns)
    classes = y.as_factor()
    if len(classes.levels) > 3:
        warn(
            "As in R, with more than three classes the areas stand under the wrong classes, and "
            "most pairs of classes are never compared.",
            RQuirkWarning,
        )
    forget_unsaved_draws()
    areas = [_best_areas(numbers, rows_by_level(classes)) for numbers in inputs]
    return "ROC curve", pd.DataFrame(areas, x.columns, list(classes.levels))


def _best_areas(numbers: Floats, classes: list[Ints]) -> Floats:
    """For each class, the greatest area under a ROC curve against another, if there are up to 3.

    R takes the members of the class's own entry in the list of pairs for places in that list.
    """
    sides = [np.where(np.isnan(numbers[rows]), np.inf, numbers[rows]) for rows in classes]
    pairs = list(itertools.islice(itertools.combinations(range(len(sides)), 2), len(sides)))
    areas = np.full(len(pairs), np.nan)
    for place, (one, other) in enumerate(pairs):
        if len(sides[one]) and len(sides[other]):
            area = Tally.of(sides[one], sides[other]).exact_area()
            areas[place] = max(area, 1 - area)
    return np.repeat(areas, 2) if len(pairs) == 1 else areas[pairs].max(axis=1)


def stretched(table: pd.DataFrame) -> pd.DataFrame:
    """From 0 to 100."""
    above = table - table.min(axis=None)
    return pd.DataFrame(ratio(above.to_numpy(), above.max(axis=None)) * 100, *table.axes)
