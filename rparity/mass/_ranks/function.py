"""MASS's `polr`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from rparity._core.arguments import choice, flag, number, refuse_unknown, strict, truncated
from rparity._core.errors import ArgumentError
from rparity._core.formula.contrasts import checked_contrasts
from rparity._core.formula.design import check_contrasts
from rparity._core.formula.request import Request
from rparity._core.regression.checks import check_kept_parts, finite_numbers
from rparity.mass._ranks.classes import Polr
from rparity.mass._ranks.fit import Options
from rparity.mass._ranks.likelihood import METHODS

_CONTROLS: dict[str, Callable[[str, Any], float]] = {
    "maxit": partial(truncated, low=0),
    "reltol": partial(number, low=0, high=1e300),
    "trace": flag,
}


@strict
def polr(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    start: Sequence[float] | None = None,
    control: Mapping[str, Any] | None = None,
    subset: Any = None,
    na_action: str | None = None,
    contrasts: Mapping[str, Any] | None = None,
    Hess: bool = False,
    model: bool = True,
    method: str = "logistic",
    env: Mapping[str, Any] | None = None,
) -> Polr:
    """Fit an ordered logistic or probit regression, along the path of R's optimiser.

    The model is P(Y <= k) = F(zeta_k - x * beta). See McCullagh (1980), "Regression models for
    ordinal data", *JRSS B* 42.

    Args:
        formula: R's formula. The response is a factor of 3 or more levels, in their order.
        data: A data frame.
        weights: An R expression as text, or an array.
        start: A slope for each column but the intercept, and then the thresholds.
        control: The optimiser's `maxit` (100), `reltol` and `trace`, as a dict.
        subset: The rows to use: an R condition as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        contrasts: For some factors, a name such as "contr.sum", a `contr_` function or a matrix.
        Hess: Take the standard errors from where the optimiser stopped. Otherwise, as in R, it
            runs again from there, which moves their last digits.
        model: R's choice to keep the model frame, which is always kept here.
        method: F: "logistic", "probit", "loglog", "cloglog" or "cauchit".
        env: Values for the formula's names that are not columns.

    Returns:
        The fitted model.

    Examples:
        >>> from rparity import datasets
        >>> polr("factor(gear) ~ mpg", datasets.mtcars()).zeta.round(2).to_dict()
        {'3|4': 3.71, '4|5': 6.01}
    """
    check_kept_parts(model=model)
    request = Request.of(
        formula, data, weights=weights, subset=subset, na_action=na_action, env=env
    )
    if not isinstance(control or {}, Mapping):
        raise ArgumentError(f"control must be a dict such as {{'maxit': 500}}, not {control!r}.")
    refuse_unknown("control", control or {}, _CONTROLS)
    options = Options(
        method=choice("method", method, METHODS),
        Hess=flag("Hess", Hess),
        contrasts=checked_contrasts(contrasts),
        control={name: _CONTROLS[name](name, value) for name, value in (control or {}).items()},
        start=None if start is None else finite_numbers("start", start),
    )
    fitted = Polr._fitted(request, options)
    check_contrasts(fitted._model_frame(), options.contrasts)
    return fitted
