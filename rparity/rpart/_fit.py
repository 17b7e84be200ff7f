"""The function `rpart`."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rparity._core.arguments import choice, flag, strict
from rparity._core.errors import ArgumentError, RQuirkWarning, listing, warn
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.predictors import Predictor
from rparity._core.formula.request import Request
from rparity._core.model.call import Call
from rparity._core.model.control import resolve_control
from rparity._core.random.stream import held_stream
from rparity._core.regression.records import UsedRows
from rparity._core.runtime.threads import thread_count
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._classes import Rpart
from rparity.rpart._complexities import CpTable, distinct_complexities, relative
from rparity.rpart._controls import RpartControl, rpart_control
from rparity.rpart._grower import WORK_FOR_THREADS, Folds, Grower, Problem
from rparity.rpart._inputs import used_predictors
from rparity.rpart._kernels.layout import Store
from rparity.rpart._methods import METHODS, finite_numbers, target_of
from rparity.rpart._nodes import Tree
from rparity.rpart._parts import Observed, Parameters, Training
from rparity.rpart._subtrees import grown_in_parts
from rparity.rpart._validation import Validation, draw_folds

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

    The method is that of Breiman, Friedman, Olshen and Stone (1984), *Classification and
    Regression Trees*, as described by Therneau and Atkinson (1997), *An introduction to recursive
    partitioning using the RPART routines*.

    Args:
        formula: Such as `"Survived ~ ."`, without interactions.
        data: A data frame.
        weights: Case weights: an R expression such as a column's name, or an array.
        subset: The rows to use: an R expression, or an array.
        na_action: By default a row is dropped if it lacks the response or all predictors.
        method: "class", "anova", "poisson" or "exp". By default the response decides: a factor,
            a number, `cbind(time, events)` or `Surv(time, status)`.
        model: Accepted for R's sake. It changes nothing.
        x: Likewise; a fitted tree always has its `x`.
        y: Likewise; a fitted tree always has its `y`.
        parms: For "class", any of `prior`, `loss` (a row for each true class) and `split` ("gini"
            or "information"). For rates, `shrink` and `method` ("deviance" or "sqrt").
        control: The result of `rpart_control`, whose arguments can also be given directly.
        cost: For each predictor, a number by which its improvements are divided.
        env: Values of names that the formula uses and the data lack.
        controls: The arguments of `rpart_control`.

    Returns:
        The tree. Its cross-validation has drawn R's folds from the random stream.

    Examples:
        >>> from rparity import datasets
        >>> rpart("Species ~ .", datasets.iris()).frame["var"].tolist()
        ['Petal.Length', '<leaf>', 'Petal.Width', '<leaf>', '<leaf>']
    """
    settings = resolve_control(rpart, rpart_control, RpartControl, control, controls)
    for name, value in {"model": model, "x": x, "y": y}.items():
        flag(name, value)
    method = None if method is None else choice("method", method, METHODS)
    request = Request.of(
        formula, data, weights=weights, subset=subset, na_action=na_action, env=env
    )
    frame = build_frame(request, "na.rpart")
    frame.warn_if_response_is_a_term()
    predictors = used_predictors(frame.terms, frame.replay)
    if not frame.terms.intercept:
        first = frame.name(frame.terms.labels[0])
        warn(f"As in R, `- 1` in the formula drops the first predictor, {first}.", RQuirkWarning)
    target = target_of(frame, method, parms)
    costs = None if cost is None else _costs(cost, predictors)
    problem = Problem(frame.variables, predictors, target, settings, costs)

    arguments: dict[str, Any] = {"method": method, "parms": copy.deepcopy(parms), "cost": costs}
    arguments |= settings._r_arguments() if control is None else {"control": settings}
    with held_stream() as draws:
        folds = draw_folds(settings.xval, frame.omitted)
    call = Call("rpart", "rpart", request, arguments, _R_ORDER, draws, frame.made_factors)
    grown = _grown(problem, folds if folds.size > 1 else folds._replace(size=0))
    if folds.size > 1:
        _warn_of_odd_errors(problem)
    return model_of(call, frame, problem, *grown)


def model_of(
    call: Call, frame: ModelFrame, problem: Problem, store: Store, table: CpTable, reached: Ints
) -> Rpart:
    """The model of a tree as growth leaves it."""
    target, nodes = problem.target, store.nodes.copy()
    nodes["complexity"] = relative(nodes["complexity"], nodes)
    store = store._replace(nodes=nodes, values=target.in_full(store.values))
    parameters = Parameters(
        tree=Tree(store, problem.predictors, target.method, target.classes),
        table=table,
        replay=frame.replay,
        control=problem.control,
        parms=target.parms,
        given={name: call.arguments.get(name) for name in ("method", "parms", "cost")},
        omitted=len(frame.omitted) - len(frame),
    )
    y, time = target.response.y, target.response.time if target.has_rates else None
    observed = Observed(UsedRows.of(frame), reached, y, time, frame.response, frame.weights)
    inputs = {p.label: frame.variables[p.label] for p in problem.predictors}
    return Rpart(call, parameters, observed, Training(inputs, target.response))


def _grown(problem: Problem, folds: Folds) -> tuple[Store, CpTable, Ints]:
    with problem.job("rpart", folds.size) as job:
        grower, is_large = (
            Grower(problem, folds, job),
            problem.work(folds.size or 1) >= WORK_FOR_THREADS,
        )
        if folds.size:
            whole, errors = Validation(grower).whole_tree_and_errors(is_large)
        else:
            parts = grown_in_parts(grower) if is_large and thread_count() > 1 else None
            whole, errors = parts or job.run(lambda: grower.grow([grower.whole])), np.empty((0, 0))
    complexities = distinct_complexities(whole.store.nodes, grower.whole.alpha)
    return whole.store, CpTable.of(whole.store.nodes, complexities, errors), grower.reached


def _costs(cost: Any, predictors: tuple[Predictor, ...]) -> Floats:
    costs = finite_numbers("cost", cost)
    if costs.shape != (len(predictors),) or (costs <= 0).any():
        raise ArgumentError(
            f"cost must have a positive number for each of the {len(predictors)} predictors: "
            f"{listing(predictor.name for predictor in predictors)}."
        )
    return costs


def _warn_of_odd_errors(problem: Problem) -> None:
    loss = problem.target.response.loss
    if (loss != loss.T).any():
        warn(
            "As in R, xerror and xstd use the transposed loss matrix, unlike the tree and its "
            "rel error. For the losses as given, score the predictions of xpred().",
            RQuirkWarning,
        )
    if problem.control.usesurrogate < 2 and any(
        problem.variables[predictor.label].missing().any() for predictor in problem.predictors
    ):
        warn(
            "As in R, with usesurrogate below 2, xerror and xstd charge a row that gets stuck at "
            "a split with the error of an earlier row.",
            RQuirkWarning,
        )
