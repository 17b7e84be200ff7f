"""Linear models: R's `lm`."""

from collections.abc import Mapping
from typing import Any

from rparity._core.arguments import flag, number, strict
from rparity._core.formula.contrasts import checked_contrasts
from rparity._core.formula.design import check_contrasts
from rparity._core.formula.request import Request
from rparity._core.regression.checks import check_kept_parts
from rparity._core.regression.linear.records import LM_TOLERANCE, Options
from rparity.stats._linear.classes import Lm


@strict
def lm(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    singular_ok: bool = True,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    tol: float = LM_TOLERANCE,
    model: bool = True,
    x: bool = False,
    y: bool = False,
    env: Mapping[str, Any] | None = None,
) -> Lm:
    """Fit a linear model by least squares, as R's `lm` does.

    See Chambers (1992), "Linear models", chapter 4 of *Statistical Models in S*.

    Args:
        formula: R's formula, such as "mpg ~ wt + factor(cyl)".
        data: A data frame.
        subset: The rows to use: an R condition as text, or an array.
        weights: An R expression as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        singular_ok: If False, an aliased column is an error rather than a NaN coefficient.
        contrasts: For some factors, a name such as "contr.sum", a `contr_` function or a matrix.
        offset: A known part of the prediction: an R expression as text, or an array.
        tol: How short, relative to its length, the new part of an aliased column is.
        model: R's choice to keep the model frame. `m.model` is made on demand either way.
        x: The same for the model matrix, `m.x`.
        y: The same for the response, `m.y`.
        env: Values for the formula's names that are not columns.

    Returns:
        The fitted model.

    Examples:
        >>> from rparity import datasets
        >>> lm("mpg ~ wt", datasets.mtcars()).coef().round(3).to_dict()
        {'(Intercept)': 37.285, 'wt': -5.344}
    """
    check_kept_parts(model=model, x=x, y=y)
    request = Request.of(
        formula, data, subset=subset, weights=weights, offset=offset, na_action=na_action, env=env
    )
    options = Options(
        checked_contrasts(contrasts), flag("singular_ok", singular_ok), number("tol", tol, 0, 1)
    )
    fitted = Lm._fitted(request, options)
    check_contrasts(fitted._fit.frame, options.contrasts)
    return fitted
