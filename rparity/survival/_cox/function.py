"""survival's `coxph` and `clogit`."""

from collections.abc import Mapping, Sequence
from typing import Any

from rparity._core.arguments import choice, flag, strict
from rparity._core.errors import warn
from rparity._core.model.control import resolve_control
from rparity._core.regression.checks import check_kept_parts, finite_numbers
from rparity.survival._controls import CoxphControl, coxph_control
from rparity.survival._cox.classes import Clogit, Coxph
from rparity.survival._cox.fit import Options
from rparity.survival._rows import request_of, with_cluster_as_argument

_TIES = ("efron", "breslow", "exact")


@strict
def coxph(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    init: Sequence[float] | None = None,
    control: CoxphControl | Mapping[str, Any] | None = None,
    ties: str = "efron",
    singular_ok: bool = True,
    robust: bool | None = None,
    model: bool = False,
    x: bool = False,
    y: bool = True,
    method: str | None = None,
    id: Any = None,
    cluster: Any = None,
    nocenter: Sequence[float] | None = (-1, 0, 1),
    env: Mapping[str, Any] | None = None,
    **controls: Any,
) -> Coxph:
    """Fit a proportional hazards model by its partial likelihood.

    See Cox (1972), "Regression models and life-tables", *JRSS B* 34, and for start and stop times
    Andersen and Gill (1982), "Cox's regression model for counting processes".

    Args:
        formula: Such as "Surv(time, status) ~ age + strata(sex)". The response may also be
            `Surv(start, stop, event)`, and terms may be `cluster()` and `offset()`.
        data: A data frame.
        weights: An R expression as text, or an array. They must be positive.
        subset: The rows to use: an R condition as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        init: The coefficients to start from; by default zeros.
        control: The result of `coxph_control`.
        ties: "efron", "breslow" or "exact".
        singular_ok: Give an aliased column NaN as its coefficient, in place of an error.
        robust: Use the sandwich variance; by default with a cluster, a fractional weight, or a
            subject with several events.
        model: R's choice to keep the model frame, which is always kept here.
        x: R's choice to keep the model matrix, which is made on demand here.
        y: R's choice to keep the response, which is always kept here.
        method: Another name for `ties`.
        id: The subject of each row: an R expression as text, or an array.
        cluster: Groups of rows that are not independent, likewise.
        nocenter: A column with only these values is not centred.
        env: Values for the formula's names that are not columns.
        controls: The arguments of `coxph_control`, passed loose.

    Returns:
        The fitted model.

    Examples:
        >>> from rparity import datasets
        >>> coxph("Surv(time, cens) ~ horTh + pnodes", datasets.GBSG2()).coef().round(4).to_dict()
        {'horThyes': -0.357, 'pnodes': 0.0577}
    """
    check_kept_parts(x=x, y=y)
    by_row = {"weights": weights, "subset": subset, "cluster": cluster, "id": id}
    request = request_of(formula, data, na_action=na_action, env=env, **by_row)
    plain = finite_numbers("nocenter", () if nocenter is None else nocenter).values
    options = Options(
        ties=choice("ties", ties if method is None else method, _TIES),
        robust=None if robust is None else flag("robust", robust),
        init=None if init is None else finite_numbers("init", init),
        singular_ok=flag("singular_ok", singular_ok),
        nocenter=tuple(plain.tolist()),
        control=resolve_control(coxph, coxph_control, CoxphControl, control, controls),
        model=flag("model", model),
    )
    return Coxph._fitted(with_cluster_as_argument(request), options)


@strict
def clogit(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    method: str = "exact",
    init: Sequence[float] | None = None,
    control: CoxphControl | Mapping[str, Any] | None = None,
    robust: bool | None = None,
    model: bool = False,
    cluster: Any = None,
    env: Mapping[str, Any] | None = None,
    **controls: Any,
) -> Clogit:
    """Fit a logistic regression to matched sets, conditional on each set's number of cases.

    See Gail, Lubin and Rubinstein (1981), "Likelihood calculations for matched case-control
    studies and survival studies with tied death times", *Biometrika* 68.

    Args:
        formula: Such as "case ~ exposure + strata(set)". The response is logical or 0/1.
        data: A data frame.
        weights: An R expression as text, or an array. The exact method ignores them.
        subset: The rows to use: an R condition as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        method: "exact", "efron", or "breslow" (also "approximate").
        init: The coefficients to start from; by default zeros.
        control: The result of `coxph_control`.
        robust: Use the sandwich variance, which the exact method lacks.
        model: R's choice to keep the model frame, which is always kept here.
        cluster: Groups of rows that are not independent, for that variance.
        env: Values for the formula's names that are not columns.
        controls: The arguments of `coxph_control`, passed loose.

    Returns:
        The fitted model, which has the methods of a Cox model.

    Examples:
        >>> from rparity import datasets
        >>> clogit("am ~ wt + strata(cyl)", datasets.mtcars()).coef().round(2).to_dict()
        {'wt': -6.07}
    """
    ties = choice("method", method, (*_TIES, "approximate")).replace("approximate", "breslow")
    if ties == "exact" and weights is not None:
        warn("weights ignored: not possible for the exact method")
        weights = None
    by_row = {"weights": weights, "subset": subset, "cluster": cluster}
    request = request_of(formula, data, na_action=na_action, env=env, **by_row)
    options = Options(
        ties=ties,
        robust=None if robust is None else flag("robust", robust),
        init=None if init is None else finite_numbers("init", init),
        control=resolve_control(clogit, coxph_control, CoxphControl, control, controls),
        model=flag("model", model),
    )
    return Clogit._fitted(with_cluster_as_argument(request), options)
