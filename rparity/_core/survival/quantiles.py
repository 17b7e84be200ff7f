"""R's `quantile` of survival curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError
from rparity._core.results import Components, Printout
from rparity._core.survival.curve import Curve
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_numbers
from rparity._core.values.frames import as_vector, row_name
from rparity._core.values.layout import matrix_lines, named_vector_lines


@dataclass(frozen=True, eq=False, repr=False)
class SurvfitQuantiles(Printout, Components):
    """Quantiles and their limits: a Series for one curve, and otherwise a row for each."""

    quantile: Any
    lower: Any = None
    upper: Any = None

    def _text(self) -> str:
        if self.lower is None:
            return "\n".join(_lines(self.quantile))
        parts = {"quantile": self.quantile, "lower": self.lower, "upper": self.upper}
        return "\n".join(line for k, v in parts.items() for line in [f"${k}", *_lines(v), ""])


def _lines(values: Any) -> list[str]:
    if values.ndim == 1:
        return named_vector_lines(list(values.index), format_numbers(values))
    cells = [format_numbers(column) for column in values.to_numpy().T]
    return matrix_lines(list(map(row_name, values.index)), list(values.columns), cells)


def quantiles_of(
    curves: Sequence[Curve],
    probs: Any,
    index: pd.Index | None = None,
    *,
    with_limits: bool = True,
    origin: float = 0.0,
    scale: float = 1.0,
) -> SurvfitQuantiles:
    """Those of one curve, or of several that `index` names. `probs` is the user's argument."""
    shares = finite_numbers("probs", probs)
    if ((shares < 0) | (shares > 1)).any():
        raise ArgumentError("probs must lie between 0 and 1.")
    names = [text.strip() for text in format_numbers(100 * shares)]
    bands = np.stack([curve.quantiles(shares, origin) / scale for curve in curves], axis=1)
    parts = [
        pd.Series(band[0], names) if len(curves) == 1 else pd.DataFrame(band, index, names)
        for band in bands
    ]
    return SurvfitQuantiles(*parts[: 3 if with_limits else 1])


def finite_numbers(name: str, given: Any) -> Floats:
    """An argument that is one number or several."""
    vector = as_vector(given, name)
    is_numeric = vector.kind in ("integer", "double") and len(vector)
    if not is_numeric or not np.isfinite(vector.values).all():
        raise ArgumentError(f"{name} must be finite numbers, not {given!r:.60}.")
    return np.array(vector.values)
