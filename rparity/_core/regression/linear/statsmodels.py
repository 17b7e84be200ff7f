"""The same model as a result of statsmodels."""

from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm

from rparity._core.formula.model_matrix import labelled_matrix
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.linear.fit import Fit

_FAMILIES = {
    "binomial": sm.families.Binomial,
    "poisson": sm.families.Poisson,
    "gaussian": sm.families.Gaussian,
    "Gamma": sm.families.Gamma,
    "inverse.gaussian": sm.families.InverseGaussian,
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


def as_statsmodels(fit: Fit, options: dict[str, Any]) -> Any:
    """Fit the same columns again in statsmodels, starting from this estimate."""
    used, frame = fit.has_weight, fit.frame
    x = labelled_matrix(frame, fit.cases.design).iloc[used, ~fit.aliased]
    y = pd.Series(fit.cases.response.y[used], x.index, name=frame.name(frame.response_label))
    weights, offset = fit.cases.response.weights[used], fit.cases.offset[used]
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
        "start_params": fit.estimate.coefficients[~fit.aliased],
        "scale": float(fit.dispersion) if np.isfinite(fit.dispersion) else None,
        "use_t": not fit.family._fixes_dispersion,
        "wls_method": "qr",
    }
    return model.fit(**as_in_r | options)


def _family(family: Family) -> Any:
    return _FAMILIES[family._parent](_LINKS[family.link](), check_link=False)
