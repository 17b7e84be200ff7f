"""The profile likelihood of a glm."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import FitError
from rparity._core.regression.fitting.scoring import Likelihood, first_point, fisher_scoring
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.profile import profile_limits
from rparity._core.regression.significance import chosen_places, ratio
from rparity._core.values.arrays import Floats


def profile_intervals(fit: Fit, errors: Floats, parm: Any, level: float) -> pd.DataFrame:
    """R's `confint`."""
    places = chosen_places(fit.design.names, parm)
    df = math.inf if fit.family._fixes_dispersion else fit.inputs.rows - len(fit.aliased)
    losses = partial(_losses, fit, fit.cases.matrix())
    return profile_limits(fit.coefficients(), errors, places, losses, level, df)


def _losses(fit: Fit, x: Floats, place: int, values: Sequence[float]) -> Iterator[float]:
    """Each refit holds one coefficient at a value, and starts where the one before ended."""
    kept, predictor = fit.solution.kept, fit.observed.predictor
    others = np.asfortranarray(x[:, kept[kept != place]])
    for value in values:
        offset = fit.observed.offset + x[:, place] * value
        likelihood = Likelihood(others, fit.response, offset, fit.family)
        try:
            held = fisher_scoring(likelihood, first_point(likelihood, None, predictor), fit.control)
        except FitError:
            raise FitError(
                f"The likelihood cannot be profiled: no fit was found with "
                f"{fit.design.names[place]} held at {value:.4g}. Use confint_default()."
            ) from None
        predictor = held.predictor
        yield ratio(held.deviance - fit.deviance, fit.dispersion)
