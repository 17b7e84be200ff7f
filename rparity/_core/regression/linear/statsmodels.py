"""The same model as a result of statsmodels."""

from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm

from rparity._core.formula.model_matrix import labelled_matrix
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.protocol import RegressionProtocol
from rparity._core.regression.robust import heteroskedastic_meat, sandwiched

_FAMILIES = {
    "binomial": sm.families.Binomial,
    "poisson": sm.families.Poisson,
    "gaussian": sm.families.Gaussian,
    "Gamma": sm.families.Gamma,
    "inverse.gaussian": sm.families.InverseGaussian,
    "constant": sm.families.Gaussian,
    "mu(1-mu)": sm.families.Binomial,
    "mu": sm.families.Poisson,
    "mu^2": sm.families.Gamma,
    "mu^3": sm.families.InverseGaussian,
}
_LINKS = {
    "logit": sm.families.links.Logit,
    "probit": sm.families.links.Probit,
    "cauchit": sm.families.links.Cauchy,
    "cloglog": sm.families.links.CLogLog,
    "identity": sm.families.links.Identity,
    "log": sm.families.links.Log,
    "sqrt": sm.families.links.Sqrt,
    "1/mu^2": sm.families.links.InverseSquared,
    "inverse": sm.families.links.InversePower,
}


def as_statsmodels(source: RegressionProtocol, fit: Fit, options: dict[str, Any]) -> Any:
    """Fit the same columns again in statsmodels, starting from this estimate."""
    used, frame = fit.has_weight, fit.frame
    x = labelled_matrix(frame, fit.design).iloc[used, ~fit.aliased]
    y = pd.Series(fit.response.y[used], x.index, name=frame.name(frame.response_label))
    weights, offset = fit.response.weights[used], fit.observed.offset[used]
    is_weighted = bool((weights != 1).any())
    if fit.is_linear:
        model = sm.WLS(y - offset, x, weights) if is_weighted else sm.OLS(y - offset, x)
        return model.fit(**{"method": "qr", **options})
    model = sm.GLM(
        y,
        x,
        _family(fit.family),
        offset=None if frame.offset is None else offset,
        var_weights=weights if is_weighted else None,
    )
    as_in_r = {
        "start_params": fit.parameters.coefficients[~fit.aliased],
        "scale": float(fit.dispersion) if np.isfinite(fit.dispersion) else None,
        "use_t": not fit.fixes_dispersion,
        "wls_method": "qr",
    }
    result = model.fit(**as_in_r | options)
    # statsmodels gives a glm HC0 under all four names, and from another information matrix.
    if (kind := str(options.get("cov_type")).upper()) in ("HC0", "HC1", "HC2", "HC3"):
        meat = heteroskedastic_meat(source, source._scores()[used], kind)
        result._results.cov_params_default = sandwiched(source, meat, fit.count)
    return result


def _family(family: Family) -> Any:
    link = _LINKS[family.link]() if family.power is None else sm.families.links.Power(family.power)
    if family.theta is not None:
        return sm.families.NegativeBinomial(link, alpha=1 / family.theta, check_link=False)
    return _FAMILIES[family.varfun or family._parent](link, check_link=False)
