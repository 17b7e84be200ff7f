"""pROC's functions, which take a curve or the data for one."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import argument_names, choice, flag, refuse_unknown, strict
from rparity._core.errors import ArgumentError, FormulaError
from rparity._core.formula.deparse import deparse
from rparity._core.formula.frame import build_frame
from rparity._core.formula.request import Request
from rparity._core.metrics.roc import Tally
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector
from rparity.proc._areas import Extent
from rparity.proc._classes import OF_AREA, Auc, AucInterval, Roc
from rparity.proc._picture import Style
from rparity.proc._rows import Rows, checked_scores

_OF_INTERVAL, _OF_PLOT = argument_names(Roc.ci_auc)[1:], ("ax", *argument_names(Style))


@strict
def roc(
    response: Any = None,
    predictor: Any = None,
    *,
    data: Any = None,
    controls: Any = None,
    cases: Any = None,
    levels: Any = None,
    direction: str = "auto",
    percent: bool = False,
    na_rm: bool = True,
    subset: Any = None,
    quiet: bool = False,
    smooth: bool = False,
    ci: bool = False,
    plot: bool = False,
    **more: Any,
) -> Any:
    """The ROC curve of a score.

    Args:
        response: The true classes, or a formula such as "y ~ score".
        predictor: The scores, paired with the classes by position; after a formula, the data.
        data: The data of a formula.
        controls: The scores of the controls, in place of `response` and `predictor`.
        cases: The scores of the cases, with `controls`.
        levels: The response of the controls, then that of the cases. By default the first two.
        direction: "<" if cases have the higher scores, ">" if the lower. "auto" goes by the
            medians, so it turns a score that is worse than chance round.
        percent: Give rates and areas as percentages.
        na_rm: Leave out incomplete rows; otherwise they are an error.
        subset: The rows to use, with a formula.
        quiet: Do not tell on the error stream which levels and direction were chosen.
        smooth: Give the binormal curve; see `smooth`.
        ci: Add the interval of the area.
        plot: Draw the curve.
        more: Arguments of the curve's methods `auc`, `ci_auc` and `plot`.

    Returns:
        A `Roc`; for a formula with several terms, a dict with one for each.

    Examples:
        >>> from rparity import datasets
        >>> roc("am ~ wt", datasets.mtcars(), quiet=True).auc()
        Area under the curve: 0.9332
    """
    refuse_unknown("roc", more, [*argument_names(roc), *OF_AREA, *_OF_INTERVAL, *_OF_PLOT])
    direction = choice("direction", direction, ("auto", "<", ">"))
    scale, na_rm = 100 if flag("percent", percent) else 1, flag("na_rm", na_rm)
    if isinstance(response, str):
        found = _of_formula(response, predictor if data is None else data, subset, levels, na_rm)
    elif data is not None or subset is not None:
        raise ArgumentError("data and subset need a formula, such as 'y ~ score'.")
    elif response is None and predictor is None:
        found = [_of_sides(controls, cases, na_rm)]
    else:
        found = [_of_columns(response, predictor, levels, na_rm)]
    curves = []
    for rows, call, names in found:
        tally = Tally.of(rows.scores[rows.is_control], rows.scores[rows.is_case])
        side = direction if direction != "auto" else "<>"[bool(np.greater(*tally.medians()))]
        curve = Roc(
            side, rows, tally if side == "<" else tally.negated(), Extent(scale), call, names
        )
        if not flag("quiet", quiet):
            _tell(curve, of_levels=levels is None and bool(names), of_direction=direction == "auto")
        curve = replace(curve.smooth(), _call=call) if flag("smooth", smooth) else curve
        curves.append(_completed(curve, flag("ci", ci), flag("plot", plot), more))
    return curves[0] if len(curves) == 1 else {c._names[1]: c for c in curves if c._names}


Found = tuple[Rows, str, tuple[str, str] | None]


def _of_formula(formula: str, data: Any, subset: Any, levels: Any, na_rm: bool) -> list[Found]:
    request = Request.of(formula, data, subset=subset)
    frame = build_frame(request, "na.pass")
    if not frame.terms.terms or any(len(term) > 1 for term in frame.terms.terms):
        raise FormulaError("Each term of the formula must be one score, as in 'y ~ a + b'.")
    call = f"roc.formula(formula = {deparse(request.formula)}, data = data)"
    return [
        (
            replace(
                Rows.of(frame.response, frame.variables[label], levels, na_rm), labels=frame.index
            ),
            call,
            (frame.name(frame.response_label), frame.name(label)),
        )
        for (label,) in frame.terms.terms
    ]


def _of_columns(response: Any, predictor: Any, levels: Any, na_rm: bool) -> Found:
    if response is None or predictor is None:
        raise ArgumentError("roc() needs both the response and the predictor.")
    if np.ndim(predictor) == 2:
        raise ArgumentError("predictor must be one column: the probabilities of one class.")
    vectors = as_vector(response, "response"), as_vector(predictor, "predictor")
    names = _name(response, "response"), _name(predictor, "predictor")
    call = f"roc.default(response = {names[0]}, predictor = {names[1]})"
    return Rows.of(*vectors, levels, na_rm), call, names


def _name(values: Any, otherwise: str) -> str:
    is_named = isinstance(values, pd.Series) and values.name is not None
    return str(values.name) if is_named else otherwise


def _of_sides(controls: Any, cases: Any, na_rm: bool) -> Found:
    if controls is None or cases is None:
        raise ArgumentError("roc() needs a response and a predictor, or controls and cases.")
    given = {"controls": controls, "cases": cases}
    sides = [checked_scores(as_vector(values, name), name) for name, values in given.items()]
    response = Vector("factor", np.repeat([0, 1], [*map(len, sides)]), ("0", "1"))
    rows = Rows.of(response, Vector("double", np.concatenate(sides)), None, na_rm)
    return rows, "roc.default(controls = controls, cases = cases)", None


def _tell(curve: Roc, *, of_levels: bool, of_direction: bool) -> None:
    if of_levels:
        print("Setting levels: control = {}, case = {}".format(*curve.levels), file=sys.stderr)
    if of_direction:
        print(f"Setting direction: controls {curve.direction} cases", file=sys.stderr)


def _completed(curve: Roc, with_interval: bool, drawn: bool, more: dict[str, Any]) -> Roc:
    curve = curve.auc(**_among(more, OF_AREA)).roc
    if with_interval:
        curve = replace(curve, _interval=curve.ci_auc(**_among(more, _OF_INTERVAL)))
    if drawn:
        curve.plot(**_among(more, _OF_PLOT))
    return curve


def _among(arguments: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name in names}


def curve_of(function: str, response: Any, predictor: Any, arguments: dict[str, Any]) -> Roc:
    """The curve that is given, or that of an area, or else that of the data."""
    curve = response.roc if isinstance(response, Auc) else response
    if not isinstance(curve, Roc):
        refuse_unknown(function, arguments, [*argument_names(roc), *OF_AREA])
        curve = roc(response, predictor, **arguments)
        if isinstance(curve, dict):
            raise FormulaError(f"{function}() takes a formula with one term.")
        return curve
    if predictor is not None:
        raise ArgumentError(f"After a curve, {function}() takes its arguments by name.")
    return curve._with_area(function, arguments)


@strict
def auc(response: Any = None, predictor: Any = None, **more: Any) -> Auc:
    """The area under a ROC curve.

    Args:
        response: A curve, or what `roc` takes first.
        predictor: What `roc` takes second.
        more: Arguments of `roc`, and of the curve's method `auc` for a partial area.

    Returns:
        A float that prints as R's.

    Examples:
        >>> float(auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], quiet=True))
        0.75
    """
    more = more | {"reuse_auc": False} if isinstance(response, Roc | Auc) else more
    return curve_of("auc", response, predictor, more).auc(**_among(more, OF_AREA))


@strict
def ci_auc(response: Any = None, predictor: Any = None, **more: Any) -> AucInterval:
    """A confidence interval of the area under a ROC curve.

    Args:
        response: A curve or its area, or what `roc` takes first.
        predictor: What `roc` takes second.
        more: Arguments of `roc`, and those of the curve's method `ci_auc`: `conf_level`, `method`,
            `boot_n` and `boot_stratified`. As in R, a curve keeps its own area unless
            `reuse_auc=False`.

    Returns:
        The lower limit, the area and the upper limit.

    Examples:
        >>> from rparity import datasets
        >>> ci_auc("am ~ mpg", datasets.mtcars(), conf_level=0.9, quiet=True)
        90% CI: 0.7027-0.9572 (DeLong)
    """
    refuse_unknown("ci_auc", more, [*_OF_INTERVAL, *argument_names(roc), *OF_AREA, "reuse_auc"])
    own = _among(more, _OF_INTERVAL)
    others = {name: value for name, value in more.items() if name not in own}
    return curve_of("ci_auc", response, predictor, others).ci_auc(**own)


@strict
def smooth(roc: Roc, method: str = "binormal", n: int = 512) -> Roc:
    """The smooth curve of scores that are normal in both classes, after some transformation.

    Args:
        roc: A curve.
        method: It can only be "binormal".
        n: The number of points.

    Returns:
        A curve without thresholds.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.proc import roc
        >>> smooth(roc("am ~ mpg", datasets.mtcars(), quiet=True)).specificities.shape
        (514,)
    """
    return checked_curve("smooth", roc).smooth(method, n)


def checked_curve(function: str, given: object) -> Roc:
    """The curve that is given, or that of an area."""
    if not isinstance(given, Roc | Auc):
        raise ArgumentError(f"{function}() needs the result of roc(), not {type(given).__name__}.")
    return given.roc if isinstance(given, Auc) else given


@strict
def coords(roc: Roc | Auc, *where: Any, **more: Any) -> pd.DataFrame:
    """Measures at some points of a curve.

    Args:
        roc: A curve, or its area.
        where: `x`, `input` and `ret`, as in the curve's method `coords`.
        more: The arguments of that method, by name.

    Returns:
        A row for each point; "best" can give several.

    Examples:
        >>> from rparity.proc import roc
        >>> coords(roc([0, 0, 1, 1], [1, 2, 3, 4], quiet=True), "best")
           threshold  specificity  sensitivity
        0        2.5          1.0          1.0
    """
    return checked_curve("coords", roc).coords(*where, **more)
