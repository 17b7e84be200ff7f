"""A model fitted again to some of its columns, with the arguments that car passes on."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.errors import RQuirkWarning, listing, warn
from rparity._core.model.engines import ENGINES
from rparity._core.regression.linear.model import LinearModel
from rparity._core.regression.model import Regression
from rparity._core.values.arrays import Bools
from rparity._core.values.vector import Vector

_PASSED_ON = {"coxph": ("ties",), "survreg": ("dist",), "multinom": (), "polr": ()}
# The defaults of those that are not passed on, and that change what the likelihood is.
_LOST: dict[str, dict[str, Any]] = {
    "multinom": {"decay": 0},
    "polr": {"method": "logistic"},
    "survreg": {"scale": 0},
}


class Refit(NamedTuple):
    """The number of parameters, and minus twice the log-likelihood up to a constant."""

    df: int
    deviance: float


class Refits:
    """Each set of columns is fitted once."""

    def __init__(self, model: Regression) -> None:
        self._model, self._x = model, model._model_matrix()
        self.assign = model._assign()[: self._x.shape[1]]
        if model.engine == "polr":
            self.assign = model._parameters.inputs.design.assign
        self._found = {np.ones(len(self.assign), dtype=bool).tobytes(): _measured(model)}
        if not isinstance(model, LinearModel):
            _warn_of_lost_arguments(model)

    def of(self, columns: Bools) -> Refit:
        """The fit to these columns."""
        if (key := columns.tobytes()) not in self._found:
            self._found[key] = self._fitted(columns)
        return self._found[key]

    def _fitted(self, columns: Bools) -> Refit:
        model = self._model
        if isinstance(model, LinearModel):
            estimate = model._fit.refitted(self._x[:, columns])
            return Refit(estimate.rank, estimate.deviance)
        frame, x = model._model_frame(), self._x[:, columns & (self.assign > 0)]
        given: dict[str, Any] = {"trace": False} if model.engine == "multinom" else {}
        own = model._arguments()
        given |= {name: own[name] for name in _PASSED_ON[model.engine] if own.get(name)}
        right = ("x" if x.size else "1") + ("" if model._terms.intercept else " - 1")
        env = {"y": frame.response, "x": Vector("matrix", x)}
        rows = pd.DataFrame(
            {"weights": np.ones(len(x)) if frame.weights is None else frame.weights}
        )
        if frame.weights is not None:
            given["weights"] = "weights"
        return _measured(ENGINES[model.engine].fit(f"y ~ {right}", rows, env=env, **given))


def _measured(model: Regression) -> Refit:
    if isinstance(model, LinearModel):
        return Refit(model.rank, model.deviance())
    found = model._log_likelihood()
    return Refit(int(found.df), -2 * found)


def _warn_of_lost_arguments(model: Regression) -> None:
    own, defaults = model._arguments(), _LOST.get(model.engine, {})
    lost = [name for name, default in defaults.items() if (own.get(name) or default) != default]
    if lost := [*lost, *["offset"] * model._parameters.inputs.has_offset]:
        warn(
            f"As in R, Anova fits the smaller models without the {listing(lost)}, so its tests are "
            "wrong. Use drop1(test='Chisq').",
            RQuirkWarning,
        )


def why_not_by_likelihood(model: Regression) -> str | None:
    """R's reason for giving Wald tests in place of likelihood ratios, if it has one."""
    if model._task() != "survival":
        return None
    if any(label.startswith(("strata(", "cluster(")) for label in model._terms.variables):
        return "LR tests not supported for models with clusters or strata"
    return None if model.naive_var is None else "LR tests unavailable with robust variances"
