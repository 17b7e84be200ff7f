"""Probes of any model's predictions for new rows."""

import functools
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import RParityError
from rparity._core.model.probe import PROBE_SEED, Probe, failing_in_r, labels, numbers
from rparity._core.random.stream import Position, private_stream

# R refuses new rows whose types or levels are not those of the fit, where rparity converts them.
TYPES_OF_THE_DATA = """
newdata[] <- Map(function(new, old) {
  if (is.factor(old)) return(factor(as.character(new), levels(old), ordered = is.ordered(old)))
  if (is.character(old)) return(as.character(new))
  is_whole <- is.numeric(new) && all(new == round(new), na.rm = TRUE)
  if (is.integer(old) && is_whole) return(as.integer(new))
  if (identical(class(old), "numeric")) as.double(new) else new
}, newdata, data[names(newdata)])
"""

# What R's `predict` methods call their types; each model has some of them.
_TYPES = ("class", "prob", "raw", "response")
_NO_SUCH_TYPE = "should be one of"  # as for the classes of a glm, which only rparity predicts
_LEAST_TOLERANCE = 1e-9


def prediction_probes(model: Any, newdata: pd.DataFrame, standard: Sequence[Probe]) -> list[Probe]:
    """One for the default type of `predict`, and one for each type that gives something else."""
    own = [probe.tolerance for probe in standard if probe.name in ("predictions", "probabilities")]
    tolerance = max([_LEAST_TOLERANCE, *own])
    probes, seen = [], []
    for kind in (None, *_TYPES):
        options = {"type": kind} if kind else {}
        ours = functools.partial(model.predict, newdata, **options)
        name = f"predictions for newdata{f' ({kind})' if kind else ''}"
        given = "m, newdata = newdata"  # by name: for party's forest, the second argument is OOB
        code = f'predict({given}, type = "{kind}")' if kind else f"predict({given})"
        try:
            probe = _probe(name, code, ours, tolerance)
        except RParityError:
            if kind is None:
                raise
            continue
        if probe and (answer := repr(probe.our_answer().values)) not in seen:
            probes.append(failing_in_r(probe, _NO_SUCH_TYPE) if kind else probe)
            seen.append(answer)
    return probes


def _probe(name: str, code: str, ours: Any, tolerance: float) -> Probe | None:
    """None for predictions that are neither classes nor numbers, such as curves."""
    with private_stream(Position(PROBE_SEED)), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = ours()
    if isinstance(found, pd.Series) and isinstance(found.dtype, pd.CategoricalDtype):
        return labels(name, code, ours)
    if isinstance(found, pd.Series | pd.DataFrame) and np.asarray(found).dtype.kind in "fiub":
        return numbers(name, code, ours, tolerance=tolerance, floor=tolerance / 10)
    return None
