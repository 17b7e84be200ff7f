"""The test of Breusch and Pagan."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from rparity._core.arguments import flag, strict
from rparity._core.classical.htest import HTest
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.formula.design import plan_design
from rparity._core.formula.frame import build_frame
from rparity._core.formula.request import Request
from rparity._core.model.engines import ENGINES
from rparity._core.regression.fitting.distributions import Response
from rparity._core.regression.fitting.estimate import Estimate, least_squares
from rparity._core.regression.linear.model import LinearModel
from rparity._core.regression.linear.records import LM_TOLERANCE
from rparity._core.regression.significance import ratio
from rparity._core.values.arrays import Floats


@strict
def bptest(
    formula: Any,
    varformula: str | None = None,
    *,
    studentize: bool = True,
    data: Any = None,
    weights: Any = None,
    env: Mapping[str, Any] | None = None,
) -> HTest:
    """Test whether the variance of a linear model's errors depends on the inputs.

    See Breusch and Pagan (1979), *Econometrica* 47, and Koenker (1981), *Journal of
    Econometrics* 17.

    Args:
        formula: An lm, or its formula. As in R, a glm is fitted anew by least squares.
        varformula: What the variance may depend on, as in "~ x + I(x^2)"; by default the inputs.
        studentize: Koenker's form, which does not assume normal errors.
        data: The data of a formula. For `varformula` the default is the model's.
        weights: Those of a formula: an R expression as text, or an array.
        env: Values for the formulas' names that are not columns.

    Returns:
        The test, which prints as R's.

    Examples:
        >>> from rparity import datasets, stats
        >>> round(bptest(stats.lm("mpg ~ wt + hp", datasets.mtcars())).p_value, 4)
        0.6438
    """
    model = _linear_model(formula, data, weights, env)
    frame, x = model._model_frame(), model._model_matrix()
    if frame.response.values.size != len(frame) or frame.response.is_coded:
        raise DataError(f"bptest needs a numeric response, which {frame.response_label} is not.")
    z = x if varformula is None else _variance_inputs(model, varformula, data, env)
    if z.shape[1] < 2:
        raise DataError(
            "the auxiliary variance regression requires at least an intercept and a regressor."
        )
    if frame.offset is not None:
        warn("As in R, bptest ignores the offset.", RQuirkWarning)
    weights = model._fit.response.weights
    rows = int(np.count_nonzero(weights))
    squares = _fitted(x, frame.response.values.ravel(), weights).residuals ** 2
    variance = weights @ squares / rows
    auxiliary = _fitted(z, squares - variance, weights)
    explained = weights @ auxiliary.means**2
    if flag("studentize", studentize):
        statistic = rows * ratio(explained, np.sum((squares - variance) ** 2))
    else:
        statistic = ratio(explained, 2 * variance**2)
    if (weights != 1).any():
        warn("As in R, the statistic of bptest depends on the scale of the weights.", RQuirkWarning)
    df = auxiliary.rank - 1
    return HTest(
        "studentized " * bool(studentize) + "Breusch-Pagan test",
        model.formula(),
        special.chdtrc(df, statistic) if df else float(statistic == 0),
        statistic=("BP", statistic),
        parameter={"df": df},
    )


def _linear_model(formula: Any, data: Any, weights: Any, env: Any) -> LinearModel:
    if isinstance(formula, str) and data is not None:
        return ENGINES["lm"].fit(formula, data, weights=weights, env=env)
    if not isinstance(formula, LinearModel):
        raise ArgumentError("bptest needs an lm, or a formula and data=.")
    if weights is not None:
        raise ArgumentError("A fitted model has its own weights; weights= goes with a formula.")
    return formula


def _variance_inputs(model: LinearModel, varformula: str, data: Any, env: Any) -> Floats:
    """The model matrix of `varformula` on the model's rows."""
    if data is None:
        model._require_data("varformula without data=")
    own = model._call.request
    env = {**own.env, **(env or {})}
    request = Request.of(varformula, own.data if data is None else data, env=env)
    if not (labels := model._used_rows().index).equals(request.data.index):
        subset = (
            model._model_frame().rows + 1 if request.data.index.equals(own.data.index) else None
        )
        request = Request.of(
            varformula, request.data, subset=labels if subset is None else subset, env=env
        )
    right = replace(request.formula, response=None)
    frame = build_frame(replace(request, formula=right), "na.fail", needs_response=False)
    return plan_design(frame, {}).matrix(frame.variables, len(frame))


def _fitted(x: Floats, y: Floats, weights: Floats) -> Estimate:
    if not np.isfinite(x).all():
        raise DataError("varformula gives infinite values.")
    return least_squares(x, Response(y, weights), np.zeros(len(y)), LM_TOLERANCE)
