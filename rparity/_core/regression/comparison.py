"""The table in which nnet and MASS compare models by their likelihoods."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import special

from rparity._core.errors import DataError
from rparity._core.formula.deparse import deparse_lines
from rparity._core.regression.protocol import RegressionProtocol
from rparity._core.regression.records import Inputs
from rparity._core.regression.tables import FrameTable

Compared = TypeVar("Compared", bound=RegressionProtocol)

_WIDEST_LINE = 500


def likelihood_ratios(
    title: str,
    models: Sequence[Compared],
    columns_of: Callable[[Compared], Mapping[str, float]],
    df_name: str,
    has_test: bool,
) -> FrameTable:
    """From the smallest model to the largest, each against the one before.

    `columns_of` gives a model's own numbers, among which is "Resid. df".
    """
    ordered = sorted(models, key=lambda model: -columns_of(model)["Resid. df"])
    table = pd.DataFrame([columns_of(model) for model in ordered], dtype=float)
    table.insert(0, "Model", [_right_side(model) for model in ordered])
    table["Test"] = ["", *(f"{a} vs {b}" for a, b in itertools.pairwise(range(1, len(table) + 1)))]
    table[df_name] = -table["Resid. df"].diff() + 0.0
    table["LR stat."] = np.diff([2 * model._log_likelihood() for model in ordered], prepend=np.nan)
    if has_test:
        table["Pr(Chi)"] = list(map(_coarse_tail, table["LR stat."], table[df_name]))
    responses = dict.fromkeys(model._parameters.inputs.response for model in ordered)
    heading = [f"Likelihood ratio tests of {title}", "", *(f"Response: {r}" for r in responses)]
    return FrameTable("\n".join(heading), table)


def require_same_rows(inputs: Sequence[Inputs]) -> None:
    """Likelihoods of other rows cannot be compared."""
    sizes = [one.rows for one in inputs]
    if len(set(sizes)) > 1:
        raise DataError(
            "models were not all fitted to the same size of dataset: they have "
            f"{', '.join(f'{size:,}' for size in sizes)} rows. "
            "Drop the rows with missing values first."
        )


def _right_side(model: RegressionProtocol) -> str:
    return "\n".join(deparse_lines(model._terms.formula.right, _WIDEST_LINE))


def _coarse_tail(statistic: float, df: float) -> float:
    """One less the distribution function, as R has it here, which is 0 below about 1e-16."""
    if math.isnan(statistic) or statistic <= 0:
        return statistic if math.isnan(statistic) else 1.0
    return 1 - (1 - float(special.chdtrc(df, statistic))) if df else 0.0
