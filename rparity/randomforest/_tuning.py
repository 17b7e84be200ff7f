"""Choosing `mtry` by the error out of bag, and the number of inputs by cross-validation."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number, strict, whole_number
from rparity._core.errors import ArgumentError, FitError
from rparity._core.formula.x_and_y import formula_and_data
from rparity._core.random.sampling import sample
from rparity._core.values.arithmetic import mean
from rparity._core.values.arrays import Ints
from rparity._core.values.format import format_number
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector
from rparity.randomforest._classes import RandomForest
from rparity.randomforest._controls import default_mtry
from rparity.randomforest._fit import randomForest
from rparity.randomforest._results import SelectionErrors
from rparity.randomforest._text import tuning_error

_GROUPS_OF_A_REGRESSION = 5


def _inputs_and_response(function: str, x: Any, y: Any) -> tuple[pd.DataFrame, pd.Series, Vector]:
    if isinstance(x, str):
        raise ArgumentError(f"{function}() takes the inputs and the response, not a formula.")
    _, table = formula_and_data(function, x, y, None, None)
    return table.iloc[:, :-1], table.iloc[:, -1], as_vector(table.iloc[:, -1], "y")


@strict
def tuneRF(
    x: Any,
    y: Any,
    mtryStart: float | None = None,
    *,
    ntreeTry: int = 50,
    stepFactor: float = 2,
    improve: float = 0.05,
    trace: bool = True,
    plot: bool = True,
    doBest: bool = False,
    **arguments: Any,
) -> pd.DataFrame | RandomForest:
    """Search to the left and to the right of a value of `mtry`, while the error falls.

    Args:
        x: The inputs.
        y: The response.
        mtryStart: The first value; by default `randomForest`'s.
        ntreeTry: The trees of each forest that is tried.
        stepFactor: By which `mtry` is divided or multiplied at each step.
        improve: The share by which the error must fall for the search to go on.
        trace: Print each error.
        plot: Draw the errors.
        doBest: Return a forest with the best value.
        arguments: Further arguments of `randomForest`.

    Returns:
        The columns `mtry` and `OOBError`; with `doBest`, the forest.

    Examples:
        >>> from rparity import datasets, set_seed
        >>> cars = datasets.mtcars()
        >>> set_seed(1)
        >>> tuneRF(cars.drop(columns="mpg"), cars["mpg"], plot=False).columns.tolist()
        mtry = 3  OOB error = ...
        ['mtry', 'OOBError']
    """
    x, y, response = _inputs_and_response("tuneRF", x, y)
    step, least, traces = (
        number("stepFactor", stepFactor, 1),
        number("improve", improve, 0),
        flag("trace", trace),
    )
    start = default_mtry(x.shape[1], response.is_coded) if mtryStart is None else mtryStart

    def error_at(mtry: float, gap: str) -> float:
        options = {**arguments, "mtry": mtry, "ntree": ntreeTry, "keep_forest": False}
        errors = randomForest(x, y, **options)._parameters.errors
        assert errors is not None
        error = float(np.ravel(errors.by_tree[-1])[0])
        if traces:
            print(f"mtry = {format_number(mtry)} {gap}OOB error = ", end="")
            print(tuning_error(error, response.is_coded), "")
        return error

    errors = {start: (reference := error_at(number("mtryStart", start), " "))}
    for side in ("left", "right"):
        if traces:
            print(f"Searching {side} ...")
        mtry, gain = start, math.inf
        while gain >= least:
            moved = max(1, math.ceil(mtry / step)) if side == "left" else math.floor(mtry * step)
            if (moved := min(moved, x.shape[1])) == mtry:
                break
            if not reference:
                raise FitError("The error out of bag is 0 already, so nothing can improve it.")
            mtry, errors[moved] = moved, error_at(moved, "\t")
            gain = 1 - errors[mtry] / reference
            print(format_number(gain), format_number(least), "")
            reference = errors[mtry] if gain > least else reference
    table = pd.DataFrame(
        {"mtry": [*errors], "OOBError": [*errors.values()]}, [*errors]
    ).sort_index()
    if flag("plot", plot):
        from rparity.randomforest._plots import draw_tuning

        draw_tuning(table)
    if flag("doBest", doBest):
        return randomForest(x, y, **{**arguments, "mtry": table["OOBError"].idxmin()})
    return table


@strict
def rfcv(
    trainx: Any,
    trainy: Any,
    cv_fold: int = 5,
    *,
    scale: str = "log",
    step: float = 0.5,
    mtry: Callable[[int], float] = math.isqrt,
    recursive: bool = False,
    **arguments: Any,
) -> SelectionErrors:
    """Cross-validate forests on fewer and fewer of the most important inputs.

    The method is that of Svetnik, Liaw, Tong and Wang (2004), LNCS 3077, 334-343.

    Args:
        trainx: The inputs.
        trainy: The response.
        cv_fold: The number of folds.
        scale: With "log" each step keeps the share `step` of the inputs; with "linear" it adds
            `step`, which is negative.
        step: That share or number.
        mtry: A function that gives `mtry` for a number of inputs.
        recursive: Rank the inputs again at each step.
        arguments: Further arguments of `randomForest`.

    Returns:
        The numbers of inputs, and the error and the predictions for each.

    Examples:
        >>> from rparity import datasets
        >>> iris = datasets.iris()
        >>> rfcv(iris.drop(columns="Species"), iris["Species"], ntree=10).n_var
        [4, 2, 1]
    """
    x, y, response = _inputs_and_response("rfcv", trainx, trainy)
    sizes = _sizes(x.shape[1], choice("scale", scale, ("log", "linear")), number("step", step))
    folds = _folds(response, whole_number("cv_fold", cv_fold, 2, len(x)))
    predicted = {size: np.empty(len(x)) for size in sizes}
    for fold in np.unique(folds):
        held, ranking = folds == fold, np.arange(x.shape[1])
        for size in sizes:
            ranks = size == sizes[0] or flag("recursive", recursive)
            inputs, tested = x.iloc[~held, ranking[:size]], x.iloc[held, ranking[:size]]
            options = {"mtry": mtry(size), "importance": ranks, **arguments}
            forest = randomForest(inputs, y[~held], xtest=tested, ytest=y[held], **options)
            assert forest.test is not None
            predicted[size][held] = as_vector(forest.test.predicted, "predicted").numbers()
            if ranks:  # R takes positions among the inputs left for positions among all
                ranking = np.argsort(-forest.importance(type=1).to_numpy().ravel(), kind="stable")
    truth = response.as_factor() if response.is_coded else response
    misses = {size: values - truth.numbers() for size, values in predicted.items()}
    errors = {n: mean((m != 0) * 1.0 if response.is_coded else m**2) for n, m in misses.items()}
    if response.is_coded:
        predicted = {n: truth.categorical(codes.astype(int) - 1) for n, codes in predicted.items()}
    return SelectionErrors(sizes, pd.Series(errors), pd.DataFrame(predicted, x.index))


def _sizes(count: int, scale: str, step: float) -> list[int]:
    if scale == "log" and 0 < step < 1:
        steps = max(1, math.floor(math.log(count) / math.log(1 / step)))
        return list(dict.fromkeys([*(round(count * step**power) for power in range(steps)), 1]))
    if scale == "linear" and step <= -1:
        return list(range(count, 0, int(step)))
    raise ArgumentError("step must lie between 0 and 1 for scale='log', and else be negative.")


def _folds(response: Vector, count: int) -> Ints:
    """Each class, or each fifth of the rows by rank, is dealt out among the folds."""
    groups = response.as_factor().values if response.is_coded else np.empty(len(response), int)
    if not response.is_coded:
        order = np.argsort(response.values, kind="stable")
        groups[order] = np.arange(len(order)) % _GROUPS_OF_A_REGRESSION
    folds = np.empty(len(response), int)
    for group in np.unique(groups):
        folds[groups == group] = sample(np.arange((groups == group).sum()) % count)
    return folds
