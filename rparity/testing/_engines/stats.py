"""What is compared for lm and glm.

The last bits of a regression depend on the BLAS kernel, in R too. So numbers have tolerances, and
a printed number may differ where those bits decide it: on a rounding tie, or where it is noise.
"""

import re
import warnings
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from rparity._errors import RParityError
from rparity.stats._regression import Regression
from rparity.testing._probe import Probe, labels, numbers, text
from rparity.testing._question import next_draw

_NUMBER = re.compile(r"(?<![\w.])(-?\d+\.?\d*(?:e[-+]\d+)?)(?![\w.])")
_NOISE = 1e-10  # relative to the response
_DESCENT_TOLERANCE = 1e-3  # R stops this near to the optimum that gradient descent reaches


def probes(model: Any) -> list[Probe]:
    """Names, estimates, predictions, influence and printed text."""
    is_descent = getattr(model, "method", "") == "gradient"
    tolerance = _DESCENT_TOLERANCE if is_descent else 1e-7
    close = partial(numbers, tolerance=tolerance, floor=tolerance / 10, absolute=noise_of(model))
    on_scale = {"type": "response"} if model.engine == "glm" else {}
    rows, newdata = ("data, ", model._call.request.data) if _knows_data(model) else ("", None)
    estimates = [
        labels("coefficient names", "names(coef(m))", lambda: model.coefficients.index),
        close("coefficients", "coef(m)", model.coef),
        close("standard errors", "sqrt(diag(vcov(m)))", lambda: np.sqrt(np.diag(model.vcov()))),
        close("deviance", "deviance(m)", model.deviance),
        close("sizes", "c(nobs(m), m$rank, df.residual(m))", partial(_sizes, model), floor=0),
        close("residuals", 'residuals(m, "response")', lambda: model.residuals("response")),
        close("leverages", "hatvalues(m)", model.hatvalues),
        close(
            "predictions",
            f'predict(m, {rows}type = "response")',
            lambda: model.predict(newdata, **on_scale),
        ),
    ]
    printed = partial(text, same_line=same_but_for_last_bits(noise_of(model)))
    texts = [
        printed("print", "print(m)", lambda: model),
        printed("summary", "summary(m)", model.summary),
        printed("anova", "anova(m)", model.anova),
    ]
    return [*estimates, *([] if is_descent else texts), next_draw(model)]


def noise_of(model: Regression) -> float:
    """The size below which a number is rounding noise."""
    return _NOISE * float(np.abs(model._fit.cases.response.y).max())


def same_but_for_last_bits(noise: float) -> Callable[[str, str], bool]:
    """A test of two lines: the same words, and numbers within a unit of their last digits."""

    def same_number(theirs: Decimal, ours: Decimal) -> bool:
        exponents = [int(value.as_tuple().exponent) for value in (theirs, ours)]
        # A count has no decimals, and is never rounded.
        unit = 0 if exponents == [0, 0] else Decimal(10) ** max(exponents)
        return abs(theirs - ours) <= unit or max(abs(theirs), abs(ours)) <= noise

    def same_line(theirs: str, ours: str) -> bool:
        left, right = _NUMBER.split(theirs), _NUMBER.split(ours)
        words = [[part.split() for part in side[::2]] for side in (left, right)]
        pairs = zip(map(Decimal, left[1::2]), map(Decimal, right[1::2]), strict=False)
        return words[0] == words[1] and all(same_number(*pair) for pair in pairs)

    return same_line


def _sizes(model: Regression) -> list[int]:
    return [model.nobs(), model.rank, model.df_residual()]


def _knows_data(model: Regression) -> bool:
    """Whether all rows can be predicted: those left out of the fit may hold other levels."""
    frame = model._fit.frame
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            frame.replay.on(model._call.request.data, frame.variables)
    except RParityError:
        return False
    return True
