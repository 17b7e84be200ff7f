"""MASS's `glm.nb` and its family."""

from collections.abc import Mapping, Sequence
from typing import Any

from rparity._core.arguments import choice, number, strict
from rparity._core.formula.contrasts import checked_contrasts
from rparity._core.formula.design import check_contrasts
from rparity._core.formula.request import Request
from rparity._core.model.control import resolve_control
from rparity._core.regression.checks import check_kept_parts
from rparity._core.regression.fitting.control import GlmControl, glm_control
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.fitting.links import Power
from rparity._core.regression.linear.glm_fit import starting_values
from rparity._core.regression.linear.records import Options
from rparity.mass._counts.classes import NegBin

_THETAS = 1e-300, 1e300


@strict
def glm_nb(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    start: Sequence[float] | None = None,
    etastart: Any = None,
    mustart: Any = None,
    control: GlmControl | Mapping[str, Any] | None = None,
    model: bool = True,
    x: bool = False,
    y: bool = True,
    contrasts: Mapping[str, Any] | None = None,
    init_theta: float | None = None,
    link: str = "log",
    env: Mapping[str, Any] | None = None,
    **controls: Any,
) -> NegBin:
    """Fit a negative binomial regression: counts with the variance mu + mu^2 / theta.

    See Venables and Ripley (2002), *Modern Applied Statistics with S*, 4th edition, section 7.4.

    Args:
        formula: R's formula. An exposure goes in as `offset(log(exposure))`.
        data: A data frame.
        weights: An R expression as text, or an array.
        subset: The rows to use: an R condition as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        start: Coefficients to start from, one for each column of the model matrix.
        etastart: A linear predictor to start from, for each row of the data.
        mustart: Means to start from, for each row of the data.
        control: The result of `rparity.stats.glm_control`. Its limits hold for each glm, for each
            estimate of theta, and for the alternation between them.
        model: R's choice to keep the model frame. `m.model` is made on demand either way.
        x: The same for the model matrix, `m.x`.
        y: The same for the response, `m.y`.
        contrasts: For some factors, a name such as "contr.sum", a `contr_` function or a matrix.
        init_theta: The theta of the first glm, which by default is Poisson.
        link: "log", "sqrt" or "identity".
        env: Values for the formula's names that are not columns.
        controls: `epsilon`, `maxit` and `trace`, in place of `control`.

    Returns:
        A glm that also has `theta`, `SE_theta` and `twologlik`.

    Examples:
        >>> from rparity import datasets
        >>> round(glm_nb("hp ~ wt", datasets.mtcars()).theta, 2)
        9.56
    """
    check_kept_parts(model=model, x=x, y=y)
    control = resolve_control(glm_nb, glm_control, GlmControl, control, controls)
    request = Request.of(
        formula, data, weights=weights, subset=subset, na_action=na_action, env=env
    )
    first = Family("poisson", choice("link", link, ("log", "sqrt", "identity"), abbreviated=False))
    if init_theta is not None:
        first = first._with_theta(number("init_theta", init_theta, *_THETAS))
    options = Options(checked_contrasts(contrasts), control=control)
    starts = starting_values(request, env, start=start, etastart=etastart, mustart=mustart)
    fitted = NegBin._fitted(request, first, options, starts)
    check_contrasts(fitted._model_frame(), options.contrasts)
    return fitted


@strict
def negative_binomial(theta: float, link: str | Power = "log") -> Family:
    """The family of a glm whose theta is known.

    Args:
        theta: The variance is mu + mu^2 / theta.
        link: Other usual links are "sqrt" and "identity".

    Returns:
        The family, for `glm(family=...)`. As in R, that estimates a dispersion too.

    Examples:
        >>> negative_binomial(2).variance([4]).tolist()
        [12.0]
    """
    return Family._of("poisson", link)._with_theta(number("theta", theta, *_THETAS))
