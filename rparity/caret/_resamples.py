"""The scores of trained models: the winner's means, and several compared resample by resample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, number, strict
from rparity._core.classical.summary import MISSING, STATISTICS, number_summary
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, listing, warn
from rparity._core.random.strata import numbered
from rparity._core.results import Components, Printout
from rparity._core.values.format import format_numbers
from rparity._core.values.frames import as_vector
from rparity._core.values.layout import matrix_lines
from rparity._core.values.names import collated
from rparity.caret._train.classes import Train

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class ResamplesSummary(Printout, Components):
    """`statistics` has a table for each measure: a row for each model, with its quartiles."""

    statistics: dict[str, pd.DataFrame]
    _heading: list[str]

    def _text(self) -> str:
        lines = ["", "Call:", "summary.resamples(object = object)", "", *self._heading, ""]
        for metric, table in self.statistics.items():
            columns = [
                format_numbers(values, missing="NaN" if name == "Mean" else "NA")
                for name, values in table.items()
            ]
            lines += [f"{metric} ", *matrix_lines([*table.index], [*table.columns], columns), ""]
        return "\n".join(lines)


@dataclass(frozen=True, eq=False, repr=False)
class Resamples(Printout, Components):
    """The winners' scores on each resample.

    Attributes:
        values: `Resample`, and a column `model~metric` for each pair.
        models: The names of the models.
        metrics: The measures that all of them have.
    """

    values: pd.DataFrame
    models: list[str]
    metrics: list[str]

    def _heading(self) -> list[str]:
        return [f"Models: {', '.join(self.models)} ", f"Number of resamples: {len(self.values)} "]

    def _text(self) -> str:
        lines = ["", "Call:", "resamples.default(x = x)", "", *self._heading()]
        lines.append(f"Performance metrics: {', '.join(self.metrics)} ")
        return "\n".join([*lines, "Time estimates for: everything, final model fit "])

    def _scores(self, metric: str | None) -> pd.DataFrame:
        name = self.metrics[0] if metric is None else choice("metric", metric, self.metrics)
        scores = {model: self.values[f"{model}~{name}"] for model in self.models}
        return pd.DataFrame(scores).rename_axis(columns=name)

    @strict
    def summary(self, metric: str | Sequence[str] | None = None) -> ResamplesSummary:
        """The spread of each model's scores.

        Args:
            metric: The measures; by default all.

        Returns:
            The tables, which print as R's.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.caret import resamples, train
            >>> cars = datasets.mtcars()
            >>> rows = {"index": [cars.index[:20], cars.index[12:]]}
            >>> one = train("mpg ~ wt", cars, method="lm", trControl=rows)
            >>> both = resamples([one, one.update(". ~ hp")])
            >>> both.summary("MAE").statistics["MAE"]["Mean"].round(2).tolist()
            [2.34, 3.58]
        """
        statistics = {}
        for name in self.metrics if metric is None else as_vector(metric, "metric").texts():
            scores = self._scores(name)
            rows = {model: number_summary(values.to_numpy()) for model, values in scores.items()}
            table = pd.DataFrame({model: pd.Series(row) for model, row in rows.items()}).T
            statistics[scores.columns.name] = table[[*STATISTICS]].assign(
                **{MISSING: scores.isna().sum()}
            )
        return ResamplesSummary(statistics, self._heading())

    @strict
    def bwplot(self, ax: "Axes | None" = None, *, metric: str | None = None) -> "Axes":
        """Draw a box of each model's scores.

        Args:
            ax: The axes to draw on; by default those of a new figure.
            metric: The measure; by default the first.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.caret import resamples, train
            >>> cars = datasets.mtcars()
            >>> rows = {"index": [cars.index[:20], cars.index[12:]]}
            >>> one = train("mpg ~ wt", cars, method="lm", trControl=rows)
            >>> both = resamples([one, one.update(". ~ hp")])
            >>> both.bwplot(metric="RMSE").get_xlabel()
            'RMSE'
        """
        from rparity.caret._pictures import draw_boxes

        return draw_boxes(self._scores(metric), ax)

    @strict
    def dotplot(
        self, ax: "Axes | None" = None, *, metric: str | None = None, conf_level: float = 0.95
    ) -> "Axes":
        """Draw each model's mean score, with its t interval.

        Args:
            ax: The axes to draw on; by default those of a new figure.
            metric: The measure; by default the first.
            conf_level: The level of the intervals.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.caret import resamples, train
            >>> cars = datasets.mtcars()
            >>> rows = {"index": [cars.index[:20], cars.index[12:]]}
            >>> one = train("mpg ~ wt", cars, method="lm", trControl=rows)
            >>> both = resamples([one, one.update(". ~ hp")])
            >>> both.dotplot(conf_level=0.9).get_xlabel()
            'MAE (confidence level 0.9)'
        """
        from rparity.caret._pictures import draw_intervals

        return draw_intervals(self._scores(metric), number("conf_level", conf_level, 0, 1), ax)


@strict
def resamples(x: Mapping[str, Train] | Sequence[Train], modelNames: Any = None) -> Resamples:
    """Gather the resampled scores of models that were trained on the same resamples.

    Args:
        x: The trained models, in a dict by name or in a list.
        modelNames: Other names for them.

    Returns:
        The scores, with `summary`, `bwplot` and `dotplot`.

    Examples:
        >>> from rparity import datasets, seeded
        >>> from rparity.caret import train
        >>> def trained(method):
        ...     with seeded(1):
        ...         return train("mpg ~ wt", datasets.mtcars(), method=method)
        >>> resamples({name: trained(name) for name in ("lm", "rpart")}).values.shape
        (25, 7)
    """
    models = list(x.values()) if isinstance(x, Mapping) else x
    if not isinstance(models, list | tuple) or len(models) < 2:
        raise ArgumentError("x must be a dict or list of at least two trained models.")
    names = list(x) if isinstance(x, Mapping) else numbered("Model", len(models))
    names = [str(name) for name in (names if modelNames is None else modelNames)]
    if len(set(names)) != len(models):
        raise ArgumentError(f"modelNames must be {len(models)} different names.")
    tables = {name: _winners_scores(name, model) for name, model in zip(names, models, strict=True)}
    first = tables[names[0]]
    if any(set(table.index) != set(first.index) for table in tables.values()):
        counts = ", ".join(f"{name} has {len(table)}" for name, table in tables.items())
        raise DataError(f"The models' resamples differ in number or in name: {counts}.")
    metrics = [m for m in collated(first.columns) if all(m in table for table in tables.values())]
    if not metrics:
        raise DataError("The models have no measure in common.")
    if any(table.shape[1] > len(metrics) for table in tables.values()):
        warn(f"Only the measures that all models have are kept: {listing(metrics)}.")
    _check_same_rows(models)
    order = collated(first.index)
    values = {
        f"{name}~{metric}": table.loc[order, metric].to_numpy()
        for name, table in tables.items()
        for metric in metrics
    }
    return Resamples(pd.DataFrame({"Resample": order} | values), names, metrics)


def _winners_scores(name: str, model: object) -> pd.DataFrame:
    if not isinstance(model, Train):
        raise ArgumentError(f"{name} must be the result of train(), not a {type(model).__name__}.")
    scores = model.resample
    if scores is None:
        raise DataError(f"{name} has no scores by resample, as after LOOCV or returnResamp='none'.")
    if set(model.bestTune.columns) <= set(scores.columns):
        scores = scores.merge(model.bestTune)
    return scores.set_index("Resample")[model.perfNames]


def _check_same_rows(models: Sequence[Train]) -> None:
    known = [model._observed for model in models if model._observed]
    rows = [[split.training(len(each.labels)) for split in each.splits] for each in known]
    if not all(all(map(np.array_equal, rows[0], others)) for others in rows[1:]):
        warn(
            "The models were scored on different rows, which R does not check. Call set_seed "
            "with the same number before each train(), or give each the same index.",
            RQuirkWarning,
        )


@strict
def getTrainPerf(x: Train) -> pd.DataFrame:
    """The resampled scores of the winner.

    Args:
        x: A trained model.

    Returns:
        One row: each measure with "Train" before its name, and `method`.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.caret import train
        >>> list(getTrainPerf(train("mpg ~ wt", datasets.mtcars(), method="lm")))
        ['TrainRMSE', 'TrainRsquared', 'TrainMAE', 'method']
    """
    if not isinstance(x, Train):
        raise ArgumentError(f"x must be the result of train(), not a {type(x).__name__}.")
    scores = x.results.filter(x.bestTune.index, axis="index")[x.perfNames].add_prefix("Train")
    return scores.assign(method=x.method).reset_index(drop=True)
