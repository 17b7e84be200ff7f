"""caret's `train`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import argument_names, flag, strict, whole_number
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, listing, warn
from rparity._core.formula.contrasts import checked_contrasts
from rparity._core.formula.design import check_contrasts
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Formula, Name, names_in
from rparity._core.formula.x_and_y import formula_and_data
from rparity._core.random.stream import held_stream
from rparity._core.values.frames import row_label
from rparity._core.values.names import is_syntactic
from rparity._core.values.vector import Vector
from rparity.caret._preparing.coding import Coding
from rparity.caret._preparing.estimates import Options, checked_steps
from rparity.caret._train import calls
from rparity.caret._train.classes import Train
from rparity.caret._train.controls import TrainControl, trainControl
from rparity.caret._train.grids import candidates_in, method_named
from rparity.caret._train.records import Nested, Observed, Overview, Parameters, TrainCall
from rparity.caret._train.resampling import Experiment
from rparity.caret._train.rows import OUTCOME, Rows, scheme_title
from rparity.caret._train.tuning import Goal, tuned

_OF_CLASSES, _OF_NUMBERS = ("Accuracy", "Kappa", "ROC"), ("RMSE", "Rsquared")
_SIZES_SHOWN = 6


@strict
def train(
    form: Any = None,
    data: Any = None,
    *,
    x: Any = None,
    y: Any = None,
    method: str = "rf",
    preProcess: str | Sequence[str] | None = None,
    metric: str | None = None,
    maximize: bool | None = None,
    trControl: TrainControl | Mapping[str, Any] | None = None,
    tuneGrid: Any = None,
    tuneLength: int | None = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
    **arguments: Any,
) -> Train:
    """Score candidate settings of a model on resamples, and fit the best to all rows.

    The method is that of Kuhn (2008), Journal of Statistical Software 28(5).
    As in R, it reseeds the random stream. The fits run on threads, or on the backend that
    `joblib.parallel_config` sets, such as a Dask cluster; the answer is the same.

    Args:
        form: A formula, whose factors become dummy columns for every method; or a data frame of
            predictors, which the engine gets as they are.
        data: The data of the formula; or after predictors, the response.
        x: The predictors, in place of a formula.
        y: The response, with `x`. Numbers mean regression.
        method: "rpart", "rpart2", "rpart1SE", "ctree", "ctree2", "C5.0", "glm", "lm" or "rf".
        preProcess: Steps of `preProcess`, which are estimated afresh in each fit.
        metric: The measure that decides; by default "Accuracy" or "RMSE".
        maximize: Whether more is better. By default it is, but for RMSE, MAE and logLoss.
        trControl: The result of `trainControl`. By default there are 25 bootstrap samples.
        tuneGrid: The candidates: a dict or data frame with a column for each parameter.
        tuneLength: The values of each parameter in the default grid: 3, or 1 without resampling.
        weights: Case weights for the fits. The built-in measures do not use them.
        subset: The rows to use, with a formula.
        na_action: With a formula: "na.fail" (the default), "na.omit" or "na.pass".
        contrasts: Those of some factors in the formula.
        env: Values that the formula uses and the data lack.
        arguments: Further arguments of the engine, such as `family` or `control`.

    Returns:
        The trained model.

    Examples:
        >>> from rparity import datasets, set_seed
        >>> set_seed(1)
        >>> tree = train("Species ~ .", datasets.iris(), method="rpart", tuneLength=2)
        >>> tree.bestTune["cp"].tolist()
        [0.44]
    """
    control = _control(trControl)
    learner = method_named(method).of(arguments, argument_names(train))
    has_formula = isinstance(form, str | Formula)
    formula, table = formula_and_data("train", form, data, x, y)
    if not has_formula and (subset is not None or contrasts or na_action not in (None, "na.pass")):
        raise ArgumentError("subset, na_action and contrasts need a formula.")
    request = Request.of(
        formula, table, weights=weights, subset=subset, na_action=na_action, env=env
    )
    frame = _model_frame(request, has_formula)
    chosen_contrasts = checked_contrasts(contrasts)
    check_contrasts(frame, chosen_contrasts)
    coding = Coding.of(frame, chosen_contrasts) if has_formula else None
    rows = Rows(_predictors(request, frame, coding), _response(frame), frame.weights)
    steps = [] if preProcess is None else checked_steps("preProcess", preProcess)
    experiment = Experiment(
        name=method,
        method=learner,
        rows=rows,
        sampling=control.sampling,
        steps=steps,
        options=Options(**control.preProcOptions or {}),
        summary=control.summaryFunction,  # type: ignore[arg-type]
        with_probabilities=control.classProbs and rows.y.is_factor,
        keeps_predictions=control.pools or control.savePredictions != "none",
        scores_each=not control.pools,
    )
    _check(experiment, control, metric)
    goal = Goal.of(metric, None if maximize is None else flag("maximize", maximize), rows.y)
    length = None if tuneLength is None else whole_number("tuneLength", tuneLength, 1, 100_000)
    grid = None if tuneGrid is None else candidates_in(tuneGrid, learner)
    with held_stream() as draws:
        found = tuned(experiment, control, goal, grid, length)

    own: dict[str, Any] = {
        "method": method,
        "preProcess": steps or None,
        "metric": metric,
        "maximize": maximize,
        "tuneLength": length,
        "tuneGrid": grid and calls.grid_columns(grid),
        "contrasts": contrasts,
    }
    makes_factor = frame.response.kind == "logical" and isinstance(request.formula.response, Name)
    call = TrainCall(
        "caret",
        "train",
        request,
        calls.in_r(own, learner, control, rows.x.index),
        draws=draws,
        made_factors=(frame.name(frame.response_label),) * makes_factor,
        has_formula=has_formula,
    )
    named = set(names_in(frame.terms.formula)).intersection(request.data.columns)
    overview = Overview(
        scheme=control.method,
        title=scheme_title(control, len(found.splits)),
        resamples=len(found.splits),
        first_sizes=[len(split.training(len(rows))) for split in found.splits[:_SIZES_SHOWN]],
        sampling=control.sampling,
        selection=control.selectionFunction,
        samples=request.row_count if control.returnData else None,
        predictors=len(named) - 1 + (not has_formula and weights is not None),
    )
    parameters = Parameters(
        method=method,
        response=rows.y.take(np.arange(0)),
        coding=coding,
        preprocessing=found.preprocessing,
        final=Nested(found.model),
        metric=found.goal.metric,
        maximize=found.goal.maximize,
        measures=found.measures,
        results=found.results,
        best=found.best,
        resample=found.resample,
        confusion=found.confusion,
        overview=overview,
        recipe=calls.recipe(own, learner, control),
    )
    observed = Observed(
        rows.x.index, found.splits, found.final_rows, found.seeds, found.predictions
    )
    trained = Train(call, parameters, observed)
    trained._summary_function = control.summaryFunction
    return trained


def _control(given: object) -> TrainControl:
    if given is None or isinstance(given, Mapping):
        return trainControl(**given or {})
    if not isinstance(given, TrainControl):
        raise ArgumentError(f"trControl must be the result of trainControl(), not {given!r:.60}.")
    return given


def _model_frame(request: Request, has_formula: bool) -> ModelFrame:
    frame = build_frame(request, "na.fail" if has_formula else "na.pass")
    frame.warn_if_response_is_a_term()
    if not frame.terms.terms:
        raise DataError("train() needs at least one predictor.")
    if frame.terms.offsets:
        warn("As in R, train() leaves the formula's offset out.", RQuirkWarning)
    return frame


def _predictors(request: Request, frame: ModelFrame, coding: Coding | None) -> pd.DataFrame:
    if coding is None:
        x = request.data.drop(columns=frame.name(frame.response_label))
    else:
        x = coding.matrix(frame.variables, frame.index)
    if OUTCOME in x or not x.columns.is_unique:
        taken = x.columns[x.columns.duplicated() | (x.columns == OUTCOME)]
        raise DataError(f"The predictor {listing(taken)} shares its name with another column.")
    return x


def _response(frame: ModelFrame) -> Vector:
    y, name = frame.response, frame.response_label
    if y.is_matrix and y.values.shape[1] == 1:
        y = Vector("double", y.values[:, 0])
    if y.missing().any():
        where = row_label(frame.index, y.missing())
        raise DataError(f"The response {name} is missing in {where}. Drop such rows first.")
    if y.kind in ("integer", "double"):
        if len(np.unique(y.values)) == 2:
            warn(
                f"{name} has only two values, but they are numbers, so this is regression. "
                "For classes, make it a factor."
            )
        return replace(y, kind="double")
    if not y.is_coded and y.kind != "logical":
        raise DataError(f"The response {name} must be a factor or numbers, not {y.kind} values.")
    y = y.as_factor()
    if unused := [level for level, used in zip(y.levels, y.used_levels(), strict=True) if not used]:
        raise DataError(
            f"The response {name} has no rows at {listing(unused)}. Drop unused levels."
        )
    if len(y.levels) < 2:
        raise DataError(f"The response {name} has only one class, {listing(y.levels)}.")
    return y


def _check(experiment: Experiment, control: TrainControl, metric: object) -> None:
    rows, method = experiment.rows, experiment.method
    method.check(rows)
    if metric in (_OF_NUMBERS if rows.y.is_factor else _OF_CLASSES):
        task = "classification" if rows.y.is_factor else "regression"
        raise ArgumentError(f"Metric {metric} is not applicable for {task} models.")
    if metric == "ROC" and not control.classProbs:
        raise ArgumentError("The ROC metric needs trainControl(classProbs=True).")
    if control.scheme == "oob" and experiment.name != "rf":
        raise ArgumentError("Out-of-bag estimates exist only for method='rf'.")
    if control.sampling and not rows.y.is_factor:
        raise ArgumentError("sampling balances classes, so it does not apply to regression.")
    if control.classProbs and not rows.y.is_factor:
        warn("Class probabilities cannot be computed for regression.")
    if control.classProbs and (odd := [name for name in rows.y.levels if not is_syntactic(name)]):
        raise DataError(
            f"With classProbs, each class names a column, so it must be a valid name in R, unlike "
            f"{listing(odd)}. Rename the classes, as in factor(y, labels=['no', 'yes'])."
        )
    taken = {"pred", "obs", "weights", "rowIndex", "Resample", *method.parameters}
    if control.classProbs and (odd := [name for name in rows.y.levels if name in taken]):
        raise DataError(f"With classProbs, the class {listing(odd)} would name two columns.")
    if rows.weights is not None and not method.takes_weights:
        warn(f"As in R, method {experiment.name!r} ignores the weights.", RQuirkWarning)
    elif rows.weights is not None and control.sampling:
        raise ArgumentError("weights cannot go with sampling, which changes the rows.")
