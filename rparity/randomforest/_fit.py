"""The function `randomForest`."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, strict
from rparity._core.errors import ArgumentError, DataError, listing
from rparity._core.formula.deparse import deparse_lines
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.quote import call_of
from rparity._core.formula.request import Request, row_values
from rparity._core.formula.syntax import Argument, Expression, Formula, FunctionCall, Name
from rparity._core.formula.x_and_y import as_table, formula_and_data
from rparity._core.random.stream import Draws, held_stream
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector, snapshot
from rparity._core.values.vector import Vector
from rparity.randomforest import _predictions
from rparity.randomforest._classes import RandomForest
from rparity.randomforest._controls import settings_for
from rparity.randomforest._data import Reader, checked_response, roughly_filled
from rparity.randomforest._growth import Cases, Growth, Outcome
from rparity.randomforest._parts import (
    Estimates,
    ForestCall,
    ForestType,
    Observed,
    Parameters,
    Training,
)

_SHARED = ("formula", "data", "x", "y", "xtest", "ytest", "weights", "strata", "subset", "env")


@strict
def randomForest(
    formula: Any = None,
    data: Any = None,
    *,
    x: Any = None,
    y: Any = None,
    xtest: Any = None,
    ytest: Any = None,
    ntree: int = 500,
    mtry: float | None = None,
    weights: Any = None,
    replace: bool = True,
    classwt: Any = None,
    cutoff: Any = None,
    strata: Any = None,
    sampsize: Any = None,
    nodesize: int | None = None,
    maxnodes: int | None = None,
    importance: bool = False,
    localImp: bool = False,
    nPerm: int = 1,
    proximity: bool | None = None,
    oob_prox: bool | None = None,
    norm_votes: bool = True,
    do_trace: bool | int = False,
    keep_forest: bool | None = None,
    corr_bias: bool = False,
    keep_inbag: bool = False,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> RandomForest:
    """Grow a random forest (Breiman 2001, Machine Learning 45, 5-32), as R does for the same seed.

    A factor response gives a classification, numbers a regression, and no response an unsupervised
    forest. A number for each class or stratum is a list in the order of the levels, or a dict.

    Args:
        formula: Such as `"Species ~ ."`; or else the inputs, as `x`.
        data: A data frame; or else the response, as `y`.
        x: The inputs, as a data frame or a matrix.
        y: The response.
        xtest: The inputs of a test set, which is predicted after each tree.
        ytest: Its response.
        ntree: The number of trees.
        mtry: The inputs tried at each split: the root of their number, or a third in a regression.
        weights: Each row's chance of being sampled: an R expression, or an array.
        replace: Whether rows are sampled with replacement.
        classwt: A prior weight for each class.
        cutoff: For each class, the share against which its votes are measured.
        strata: The groups that are sampled apart if `sampsize` has several values; by default the
            classes.
        sampsize: The rows of each sample, or of each stratum: all, or 63.2% without replacement.
        nodesize: A node with at most so many rows is a leaf: 1, or 5 in a regression.
        maxnodes: The most leaves of a tree.
        importance: Also measure each input by permuting it.
        localImp: Do so for each row too.
        nPerm: The permutations of each input in each tree of a regression.
        proximity: Measure how often two rows share a leaf. It is on for an unsupervised forest.
        oob_prox: Count only the trees in which both are out of bag; by default, as `proximity`.
        norm_votes: Give the votes as shares.
        do_trace: Print the errors after so many trees.
        keep_forest: Keep the trees; by default they are, unless there is `xtest` or no response.
        corr_bias: Correct a regression's predictions by a line.
        keep_inbag: Keep how often each row was sampled for each tree.
        subset: The rows to use: an R expression, or an array.
        na_action: "na.fail" (the default), "na.omit", "na.exclude" or "na.roughfix".
        env: Values of names that the formula uses and the data lack.

    Returns:
        The forest, which prints as in R.

    Examples:
        >>> from rparity import datasets, set_seed
        >>> set_seed(1)
        >>> randomForest("Species ~ .", datasets.iris(), ntree=50).confusion.iloc[1, :3].tolist()
        [0.0, 47.0, 3.0]
    """
    given = {name: value for name, value in locals().items() if name not in _SHARED}
    has_formula = isinstance(formula, str | Formula)
    formula, data = formula_and_data("randomForest", formula, data, x, y, needs_y=False)
    fills = na_action in ("na.roughfix", "na_roughfix")
    request = Request.of(
        formula, data, subset=subset, na_action="na.pass" if fills else na_action, env=env
    )
    frame = build_frame(request, "na.pass", needs_response=False)
    by_row = {"weights": weights, "strata": strata}
    problem = _Problem.of(request, _filled(frame) if fills else frame, has_formula, by_row)
    return _fitted(problem, given, _TestSet.of(problem, xtest, ytest))


def _filled(frame: ModelFrame) -> ModelFrame:
    responses, variables = (
        {label: roughly_filled(vector, label) for label, vector in part.items()}
        for part in (frame.responses, frame.variables)
    )
    return replace(frame, responses=responses, variables=variables)


@dataclass(frozen=True, eq=False)
class _Problem:
    """The training rows, checked."""

    request: Request
    frame: ModelFrame
    reader: Reader
    x: Floats
    response: Vector | None
    by_row: dict[str, Vector]  # weights and strata, on the rows of the frame

    @classmethod
    def of(
        cls, request: Request, frame: ModelFrame, has_formula: bool, by_row: dict[str, Any]
    ) -> "_Problem":
        reader = Reader.of(frame, has_formula)
        x = reader.matrix(frame.variables)
        reader.refuse_missing(x, frame.index, "the data")
        if np.isinf(x).any():
            raise DataError(
                f"{reader.names[np.isinf(x).any(axis=0).argmax()]} has infinite values."
            )
        given = {n: row_values(n, v, request.data) for n, v in by_row.items() if v is not None}
        vectors = {name: _on_rows(name, value, request, frame) for name, value in given.items()}
        response = checked_response(frame) if frame.responses else None
        request = replace(request, by_row=request.by_row | given)
        return cls(request, frame, reader, x, response, vectors)

    @property
    def type(self) -> ForestType:
        if self.response is None:
            return "unsupervised"
        return "classification" if self.response.is_coded else "regression"


def _on_rows(name: str, value: Expression | Vector, request: Request, frame: ModelFrame) -> Vector:
    scope = Scope(request.data, request.env, request.data_name)
    vector = value if isinstance(value, Vector) else scope.evaluate(value)
    if len(vector) not in (request.row_count, len(frame)):
        raise DataError(f"{name} has {len(vector):,} values, but there are {len(frame):,} rows.")
    return vector.take(frame.rows) if len(vector) == request.row_count else vector


@dataclass(frozen=True, eq=False)
class _TestSet:
    """`xtest` and `ytest`, checked. It has no rows if there is none."""

    cases: Cases
    index: pd.Index
    table: pd.DataFrame | None = None
    variables: dict[str, Vector] | None = None  # by name
    response: Vector | None = None

    @classmethod
    def of(cls, problem: _Problem, xtest: Any, ytest: Any) -> "_TestSet":
        reader, known = problem.reader, problem.response
        if xtest is None and ytest is None:
            return cls(Cases(problem.x[:0], np.zeros(0)), pd.RangeIndex(0))
        if xtest is None or known is None:
            raise ArgumentError("A test set needs xtest, and a forest with a response.")
        variables, index = reader.variables(xtest, "xtest")
        x, response = reader.matrix(variables), None
        reader.refuse_missing(x, index, "xtest")
        y = np.full(len(x), np.nan)
        if ytest is not None:
            response = _test_response(as_vector(ytest, "ytest"), known, len(x))
            y = np.array(response.values, dtype=float)
        named = dict(zip(reader.names, map(variables.__getitem__, reader.labels), strict=True))
        table = snapshot(as_table(xtest, "xtest"))
        if not reader.has_formula:
            is_named = not isinstance(xtest, np.ndarray | list)
            table = table[[*named]] if is_named else table.set_axis([*named], axis="columns")
        return cls(Cases(x, y), index, table, named, response)

    def _r_expression(self) -> Expression:
        return call_of("data.frame", **(self.variables or {}), **{"check.names": False})


def _test_response(given: Vector, known: Vector, rows: int) -> Vector:
    if len(given) != rows or given.missing().any():
        raise DataError(f"ytest must have a known value for each of the {rows:,} rows of xtest.")
    if not known.is_coded:
        if given.is_coded:
            raise DataError("ytest has classes, but the forest is a regression.")
        return Vector("double", given.values)
    matched = given.as_factor().with_levels(known.levels, "factor")
    if foreign := given.as_factor().take(matched.missing()).without_unused_levels().levels:
        raise DataError(f"y and ytest must have the same levels, but y lacks {listing(foreign)}.")
    return matched


def _fitted(problem: _Problem, given: dict[str, Any], test: _TestSet) -> RandomForest:
    frame, response, rows = problem.frame, problem.response, len(problem.x)
    wants = _wishes(given, problem.type, has_test=test.table is not None)
    if wants["proximity"]:
        _predictions.check_proximity_size(rows + len(test.index), rows + len(test.index))
    x = problem.x
    if response is None:
        x, codes = np.vstack([x, x]), np.repeat(np.array([0, 1], np.int32), rows)
        response = Vector("factor", codes, ("1", "2"))
        if problem.by_row:
            raise ArgumentError("An unsupervised forest takes neither weights nor strata.")
    keeps_samples = wants["keep_inbag"] or (wants["proximity"] and wants["oob_prox"])
    settings = settings_for(given, response, x.shape[1], problem.by_row, keeps_samples)
    growth = Growth(x, problem.reader.levels, settings, problem.response is None)
    y = np.array(response.values, dtype=float)
    with held_stream() as draws:
        out_of_bag, tested = (growth.classify if response.is_coded else growth.regress)(
            y, test.cases
        )
    importance, importance_sd = growth.importances()
    parameters = Parameters(
        type=problem.type,
        reader=problem.reader,
        classes=response.take(frame.rows[:0]) if response.is_coded else None,
        ntree=settings.ntree,
        mtry=settings.limits.mtry,
        cutoff=settings.cutoff,
        trees=growth.trees if wants["keep_forest"] else None,
        importance=importance,
        importance_sd=importance_sd,
        errors=None if problem.response is None else out_of_bag.errors,
        test_errors=tested.errors,
        bias_line=growth.bias_line,
        arguments=_stated(given),
    )
    observed = Observed(
        y=None if problem.response is None else y,
        out_of_bag=_estimates(out_of_bag, frame.index, wants["norm_votes"]),
        oob_times=out_of_bag.times[:rows].astype(float),
        excluded=frame.omitted if frame.na_action == "na.exclude" else None,
        chosen_index=frame.chosen_index,
    )
    training = _training(problem, growth, wants, out_of_bag, tested, test)
    call = _call(problem, parameters.arguments, test, draws)
    return RandomForest(call, parameters, observed, training)


def _wishes(given: dict[str, Any], type: ForestType, has_test: bool) -> dict[str, bool]:
    """What is to be kept, with R's defaults."""
    proximity = type == "unsupervised" if given["proximity"] is None else given["proximity"]
    defaults = {
        "proximity": proximity,
        "oob_prox": proximity,
        "keep_forest": type != "unsupervised" and not has_test,
        "keep_inbag": False,
        "norm_votes": True,
    }
    return {n: flag(n, value if given[n] is None else given[n]) for n, value in defaults.items()}


def _estimates(outcome: Outcome, index: pd.Index, norm_votes: bool) -> Estimates:
    votes = None if outcome.votes is None else outcome.votes[: len(index)]
    if votes is not None and norm_votes:
        with np.errstate(invalid="ignore"):
            votes = votes / votes.sum(axis=1, keepdims=True)
    return Estimates(index, outcome.predicted[: len(index)], votes)


def _training(
    problem: _Problem,
    growth: Growth,
    wants: dict[str, bool],
    out_of_bag: Outcome,
    tested: Outcome,
    test: _TestSet,
) -> Training:
    rows, local, proximity = len(problem.x), None, None
    estimates = _estimates(tested, test.index, wants["norm_votes"])
    if len(growth.importance.local):
        with np.errstate(invalid="ignore"):
            local = (growth.importance.local / out_of_bag.times)[:, :rows]
    if wants["proximity"]:
        both = np.vstack([test.cases.x, problem.x])
        leaves, count = (
            _predictions.leaves(growth.trees, problem.reader.levels, both),
            len(test.index),
        )
        counted = growth.inbag[:, :rows] == 0 if wants["oob_prox"] else None
        proximity = _predictions.proximity(leaves[count:], counted)
        shares = _predictions.meetings(leaves, count) / growth.trees.size
        if problem.type == "regression":  # R divides twice, and leaves the diagonal out
            shares /= growth.trees.size
            np.fill_diagonal(shares, 0)
        estimates = estimates._replace(proximity=shares)
    inbag = growth.inbag[:, :rows].T if wants["keep_inbag"] else None
    has_test = test.table is not None
    return Training(
        inbag, local, proximity, estimates if has_test else None, test.table, test.response
    )


def _stated(given: dict[str, Any]) -> dict[str, Any]:
    """The arguments that are not the defaults, as plain values."""
    stated = {}
    for name, value in given.items():
        if isinstance(value, Mapping | pd.Series):
            value = {as_vector(key, name).texts()[0]: float(item) for key, item in value.items()}
        elif value is not None:
            value = np.asarray(value).tolist()
        if value != _DEFAULTS[name]:
            stated[name] = value
    return stated


_DEFAULTS = {name: p.default for name, p in inspect.signature(randomForest).parameters.items()}


def _call(problem: _Problem, stated: dict[str, Any], test: _TestSet, draws: Draws) -> ForestCall:
    # R looks for weights and strata outside the data, and does not shorten them with the rows.
    by_row: dict[str, Any] = {"xtest": test if test.variables else None, "ytest": test.response}
    by_row = {name: value for name, value in (by_row | problem.by_row).items() if value is not None}
    options: dict[str, Any] = {
        name.replace("_", "."): call_of("c", **value) if isinstance(value, dict) else value
        for name, value in stated.items()
    }
    if "na.action" in options:
        options["na.action"] = Name(options["na.action"].replace("_", "."))
    response = problem.request.formula.response
    made: tuple[str, ...] = ()
    if isinstance(response, Name) and problem.frame.response.kind == "character":
        made = (response.name,)
    order = ("formula", "data", *by_row, *(name for name in options if name != "na.action"))
    call = ForestCall("randomForest", "randomForest", problem.request, options, order, draws, made)
    shown = replace(call, arguments=options | {name: Name(name) for name in by_row})
    arguments = shown.expression().arguments
    if not problem.reader.has_formula:
        first = ["x"] if response is None else ["x", "y"]
        arguments = (*(Argument(name, Name(name)) for name in first), *arguments[2:])
    echoed = "\n".join(deparse_lines(FunctionCall("randomForest", arguments)))
    return replace(call, arguments=options | by_row, echoed=echoed)
