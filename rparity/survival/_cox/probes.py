"""What a comparison of a Cox model with R covers."""

from functools import partial
from typing import Any

import numpy as np

from rparity._core.model.probe import Probe, exact, labels, next_draw, numbers, public, text
from rparity._core.regression.probes import predictable_rows

close = partial(numbers, tolerance=1e-7, floor=1e-9, absolute=1e-11)
printed = partial(text, noise=1e-9)


def cox_probes(model: Any) -> list[Probe]:
    """The estimates, tests, predictions, residuals and printed text."""
    # For new rows, R fails on a model of strata alone.
    rows, newdata = predictable_rows(model) if len(model.coefficients) else ("", None)
    of_columns = [
        labels("coefficient names", "names(coef(m))", lambda: model.coefficients.index),
        close("coefficients", "coef(m)", model.coef),
        close("standard errors", "sqrt(diag(vcov(m)))", lambda: np.sqrt(np.diag(model.var))),
        exact("iterations", "m$iter", lambda: model.iter),
        close("tests", "c(m$score, m$wald.test)", lambda: [model.score, model.wald_test]),
    ]
    probes = [
        *public(
            *(of_columns if len(model.coefficients) else []),
            close("log-likelihood", "m$loglik", lambda: model.loglik),
            close("concordance", "m$concordance[1:7]", lambda: model["concordance"]),
        ),
        close(
            "predictions",
            f'predict(m, {rows}reference = "sample")',
            partial(model.predict, newdata, reference="sample"),
        ),
        close("residuals", "residuals(m)", model.residuals),
        printed("print", "print(m)", lambda: model),
        printed("summary", "summary(m)", model.summary),
        next_draw(model._call),
    ]
    if model.engine == "clogit" and not len(model.coefficients):
        return [one for one in probes if one.kind != "text"]  # R cannot print it
    # Where every column is aliased, R has no number at all for Wald's test.
    lacks_test = model.nevent and len(model.coefficients) and not model.coefficients.count()
    return [one for one in probes if not (lacks_test and one.name in ("tests", "summary"))]
