"""Generalised linear models: R's `glm`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rparity._core.arguments import choice, flag, strict
from rparity._core.formula.contrasts import checked_contrasts
from rparity._core.formula.design import check_contrasts
from rparity._core.formula.request import Request
from rparity._core.model.control import resolve_control
from rparity._core.regression.fitting.control import GlmControl, glm_control
from rparity._core.regression.fitting.families import Family, as_family
from rparity.stats._generalised.classes import Glm
from rparity.stats._generalised.fit import GlmOptions, starting_values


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
    env: Mapping[str, Any] | None = None,
    **controls: Any,
) -> Glm:
    """Fit a generalised linear model, such as a logistic regression, as R's `glm` does.

    Args:
        formula: R's formula. A binomial response is 0/1, boolean, a factor whose first level is
            failure, a proportion with the trials as `weights`, or `cbind(successes, failures)`.
        data: a data frame.
        family: a name such as "binomial", a function, or a family: `binomial(link="probit")`.
        weights: an R expression as text, or an array.
        subset: the rows to use: an R condition as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        start: coefficients to start from, one for each column of the model matrix.
        etastart: a linear predictor to start from, for each row of the data.
        mustart: means to start from, for each row of the data.
        offset: a known part of the linear predictor: an R expression as text, or an array.
        control: the result of `glm_control`.
        method: "glm.fit" for R's iteration, or "gradient" for gradient descent.
        singular_ok: if False, an aliased column is an error rather than a NaN coefficient.
        contrasts: for some factors, a name such as "contr.sum", a `contr_` function or a matrix.
        env: values for the formula's names that are not columns.
        controls: the arguments of `glm_control`, in place of `control`.
    """
    control = resolve_control(glm, glm_control, GlmControl, control, controls)
    request = Request.of(
        formula, data, subset=subset, weights=weights, offset=offset, na_action=na_action, env=env
    )
    spelling = method.replace("_", ".") if isinstance(method, str) else method
    options = GlmOptions(
        family=as_family(family),
        control=control,
        method=choice("method", spelling, ("glm.fit", "gradient")),
        singular_ok=flag("singular_ok", singular_ok),
        contrasts=checked_contrasts(contrasts),
        **starting_values(request, env, start=start, etastart=etastart, mustart=mustart),
    )
    model = Glm._fitted(request, **options._asdict())
    check_contrasts(model._fit.frame, options.contrasts)
    return model
