"""What benchmark.py times: a module for each package, with a list `WORKLOADS`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

FITTED_ROWS = 20_000  # of the trees whose predictions are timed


class Workload(NamedTuple):
    """One job, in rparity, in R and in the fastest Python peer.

    `ours` and `peer` get the data frame, and what `prepare` made of it outside the clock. In `r`
    the frame is `d`, and `r_prepare` has run.
    """

    label: str
    rows: int
    data: Callable[[int], pd.DataFrame]
    ours: Callable[..., object]
    r: str
    packages: tuple[str, ...] = ()
    peer: Callable[..., object] | None = None
    peer_name: str = ""
    prepare: Callable[[pd.DataFrame], Any] | None = None
    r_prepare: str = ""


def prediction(label: str, function: Callable[..., Any], r_name: str, package: str) -> Workload:
    """A million rows through a classification tree with the default controls."""
    return Workload(
        f"{label}, predict",
        1_000_000,
        classes,
        lambda d, model: model.predict(d),
        "predict(m, newdata = d)",
        (package,),
        prepare=lambda d: function("y ~ .", d.head(FITTED_ROWS)),
        r_prepare=f"m <- {r_name}(y ~ ., head(d, {FITTED_ROWS}))",
    )


def numbers(rows: int) -> pd.DataFrame:
    """16 numeric inputs, of which 8 have few distinct values, 4 factors, and a noisy `y`."""
    rng = np.random.default_rng(2026)
    fine, coarse = rng.normal(size=(2, 8, rows))
    groups = {size: rng.integers(size, size=rows) for size in (2, 3, 5, 9)}
    signal = fine[0] + np.abs(coarse[0]) * (groups[2] - 0.5) + np.cos(2 * fine[1]) + groups[5] % 2
    response = signal - 0.5 * coarse[1] * (fine[2] > 0) + rng.normal(size=rows)
    return pd.DataFrame(
        {
            **{f"fine{j}": values.round(5) for j, values in enumerate(fine)},
            **{f"coarse{j}": values.round(1) for j, values in enumerate(coarse)},
            **{f"group{size}": pd.Categorical(codes) for size, codes in groups.items()},
            "y": response.round(3),
        }
    )


def classes(rows: int) -> pd.DataFrame:
    """The same inputs, with a `y` of the classes "no" and "yes"."""
    data = numbers(rows)
    return data.assign(y=pd.Categorical.from_codes((data["y"] > 0.5).astype(int), ["no", "yes"]))


def dummies(data: pd.DataFrame) -> pd.DataFrame:
    """The inputs as scikit-learn needs them."""
    return pd.get_dummies(data.drop(columns="y"))


def design(data: pd.DataFrame) -> pd.DataFrame:
    """The model matrix as statsmodels needs it, with the intercept last."""
    return pd.get_dummies(data.drop(columns="y"), drop_first=True, dtype=float).assign(one=1.0)
