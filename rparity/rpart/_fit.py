"""The function `rpart`."""

import copy
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rparity._core.arguments import choice, flag, strict
from rparity._core.errors import ArgumentError, RQuirkWarning, listing, warn
from rparity._core.formula.frame import build_frame
from rparity._core.formula.request import Request
from rparity._core.model.call import Call
from rparity._core.model.control import resolve_control
from rparity._core.random.stream import held_stream
from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._classes import Rpart
from rparity.rpart._controls import RpartControl, rpart_control
from rparity.rpart._cptable import CpTable, distinct_complexities
from rparity.rpart._grower import Grower
from rparity.rpart._predictors import Predictor, predictors_of
from rparity.rpart._target import METHODS, finite_numbers, target_of
from rparity.rpart._training import Training
from rparity.rpart._tree import Tree
from rparity.rpart._validation import Folds, Validation, draw_folds

_R_ORDER = (
    *("formula", "data", "weights", "subset", "na.action", "method"),
    *("model", "x", "y", "parms", "control", "cost"),
)


@strict
def rpart(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    method: str | None = None,
    model: bool = False,
    x: bool = False,
    y: bool = True,
    parms: Mapping[str, Any] | None = None,
    control: RpartControl | Mapping[str, Any] | None = None,
    cost: Sequence[float] | None = None,
    env: Mapping[str, Any] | None = None,
    **controls: Any,
) -> Rpart:
    """Fit a tree by recursive partitioning, as R's `rpart` does.

    Args:
        formula: Such as `"Survived ~ ."`, without interactions.
        data: A data frame.
        weights: Case weights: an R expression such as a column's name, or an array.
        subset: The rows to use: an R expression, or an array.
        na_action: By default a row is dropped if it lacks the response or all predictors.
        method: "class", "anova", "poisson" or "exp". By default the response decides: a factor,
            a number, `cbind(time, events)` or `Surv(time, status)`.
        model: Accepted for R's sake, like `x` and `y`. The components of these names are always
            there, and cost nothing until they are used.
        parms: For "class", any of `prior`, `loss` (a row for each true class) and `split` ("gini"
            or "information"). For rates, `shrink` and `method` ("deviance" or "sqrt").
        control: The result of `rpart_control`, whose arguments can also be given directly.
        cost: For each predictor, a number by which its improvements are divided.
        env: Values of names that the formula uses and the data lack.
    """
    settings = resolve_control(rpart, rpart_control, RpartControl, control, controls)
    for name, value in {"model": model, "x": x, "y": y}.items():
        flag(name, value)
    method = None if method is None else choice("method", method, METHODS)
    request = Request.of(
        formula, data, weights=weights, subset=subset, na_action=na_action, env=env
    )
    frame = build_frame(request, "na.rpart")
    predictors = predictors_of(frame)
    target = target_of(frame, method, parms)
    costs = None if cost is None else _costs(cost, predictors)
    training = Training(frame, predictors, target, settings, costs)

    arguments: dict[str, Any] = {"method": method, "parms": copy.deepcopy(parms), "cost": costs}
    arguments |= settings._r_arguments() if control is None else {"control": settings}
    with held_stream() as draws:
        folds = draw_folds(settings.xval, frame.omitted)
    call = Call("rpart", "rpart", request, arguments, _R_ORDER, draws, frame.made_factors)
    tree, table, reached = _fitted(training, folds if folds.size > 1 else folds._replace(size=0))
    if folds.size > 1:
        _warn_of_odd_errors(training)
    return Rpart(call, training, tree, table, reached)


def _fitted(training: Training, folds: Folds) -> tuple[Tree, CpTable, Ints]:
    with Job("rpart", len(training.frame) * max(1, folds.size)) as job:
        grower = Grower(training, 1 + folds.size, job)
        validation = Validation(grower, folds)
        results: list[Any] = grower.map(
            lambda plan: validation.grow(plan) if plan else grower.grow_whole(),
            [None, *validation.plans],
        )
        (whole, reached), *grown_folds = results
        tree = Tree(whole.store, training.predictors)
        complexities = distinct_complexities(tree, grower.alpha)
        errors = np.zeros((2 if folds.size else 0, len(complexities)))
        if folds.size and tree.inner:
            score = functools.partial(validation.errors, grown_folds, whole.largest)
            [errors] = grower.map(score, [complexities])
    return tree, CpTable.of(tree, complexities, errors), reached


def _costs(cost: Any, predictors: list[Predictor]) -> Floats:
    costs = finite_numbers("cost", cost)
    if costs.shape != (len(predictors),) or (costs <= 0).any():
        raise ArgumentError(
            f"cost must have a positive number for each of the {len(predictors)} predictors: "
            f"{listing(predictor.name for predictor in predictors)}."
        )
    return costs


def _warn_of_odd_errors(training: Training) -> None:
    loss = training.target.response.loss
    if (loss != loss.T).any():
        warn(
            "As in R, xerror and xstd use the transposed loss matrix, unlike the tree and its "
            "rel error. For the losses as given, score the predictions of xpred().",
            RQuirkWarning,
        )
    variables = training.frame.variables
    if training.control.usesurrogate < 2 and any(
        variables[predictor.label].missing().any() for predictor in training.predictors
    ):
        warn(
            "As in R, with usesurrogate below 2, xerror and xstd charge a row that gets stuck at "
            "a split with the error of an earlier row.",
            RQuirkWarning,
        )
