"""Generalised linear models: R's `glm`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rparity._core.arguments import choice, flag, strict
from rparity._core.formula.contrasts import checked_contrasts
from rparity._core.formula.design import check_contrasts
from rparity._core.formula.request import Request
from rparity._core.model.control import resolve_control
from rparity._core.regression.checks import check_kept_parts
from rparity._core.regression.fitting.control import GlmControl, glm_control
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.linear.glm_fit import starting_values
from rparity._core.regression.linear.records import Options
from rparity.stats._generalised.classes import Glm
from rparity.stats._generalised.families import as_family


@strict
def glm(
    formula: str,
    data: Any,
    *,
    family: str | Family | Callable[[], Family] = "gaussian",
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    start: Sequence[float] | None = None,
    etastart: Any = None,
    mustart: Any = None,
    offset: Any = None,
    control: GlmControl | Mapping[str, Any] | None = None,
    method: str = "glm.fit",
    singular_ok: bool = True,
    contrasts: Mapping[str, Any] | None = None,
    model: bool = True,
    x: bool = False,
    y: bool = True,
    env: Mapping[str, Any] | None = None,
    **controls: Any,
) -> Glm:
    """Fit a generalised linear model, such as a logistic regression, as R's `glm` does.

    See Nelder and Wedderburn (1972), "Generalized linear models", *JRSS A* 135.

    Args:
        formula: R's formula. A binomial response is 0/1, boolean, a factor whose first level is
            failure, a proportion with the trials as `weights`, or `cbind(successes, failures)`.
        data: A data frame.
        family: A name such as "binomial", a function, or a family: `binomial(link="probit")`.
        weights: An R expression as text, or an array.
        subset: The rows to use: an R condition as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        start: Coefficients to start from, one for each column of the model matrix.
        etastart: A linear predictor to start from, for each row of the data.
        mustart: Means to start from, for each row of the data.
        offset: A known part of the linear predictor: an R expression as text, or an array.
        control: The result of `glm_control`.
        method: "glm.fit" for R's iteration, or "gradient" for gradient descent.
        singular_ok: If False, an aliased column is an error rather than a NaN coefficient.
        contrasts: For some factors, a name such as "contr.sum", a `contr_` function or a matrix.
        model: R's choice to keep the model frame. `m.model` is made on demand either way.
        x: The same for the model matrix, `m.x`.
        y: The same for the response, `m.y`.
        env: Values for the formula's names that are not columns.
        controls: The arguments of `glm_control`, in place of `control`.

    Returns:
        The fitted model.

    Examples:
        >>> from rparity import datasets
        >>> glm("am ~ wt", datasets.mtcars(), family="binomial").coef().round(3).to_dict()
        {'(Intercept)': 12.04, 'wt': -4.024}
    """
    check_kept_parts(model=model, x=x, y=y)
    control = resolve_control(glm, glm_control, GlmControl, control, controls)
    request = Request.of(
        formula, data, subset=subset, weights=weights, offset=offset, na_action=na_action, env=env
    )
    spelling = method.replace("_", ".") if isinstance(method, str) else method
    options = Options(
        contrasts=checked_contrasts(contrasts),
        singular_ok=flag("singular_ok", singular_ok),
        control=control,
        method=choice("method", spelling, ("glm.fit", "gradient")),
    )
    starts = starting_values(request, env, start=start, etastart=etastart, mustart=mustart)
    fitted = Glm._fitted(request, as_family(family), options, starts)
    check_contrasts(fitted._fit.frame, options.contrasts)
    return fitted
