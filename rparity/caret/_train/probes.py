"""What a comparison of a trained model with R covers."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rparity._core.model import probe
from rparity._core.model.probe import Probe

if TYPE_CHECKING:
    from rparity.caret._train.classes import Train

_DEVIATION_NOISE = 1e-12  # that of equal scores, which is 0 but for rounding


def probes_of(model: "Train") -> list[Probe]:
    """The print, the tables of scores, the resamples, the predictions and the stream."""
    numeric = "Filter(function(column) is.numeric(column) || is.logical(column), {})".format
    public = [
        probe.numbers("bestTune", numeric("m$bestTune"), lambda: _numbers(model.bestTune)),
        probe.labels("columns of results", "names(m$results)", lambda: model.results.columns),
        probe.numbers(
            "results",
            numeric("m$results"),
            lambda: _numbers(model.results),
            absolute=_DEVIATION_NOISE,
        ),
    ]
    if model.resample is not None:
        scores = model.resample
        public += [
            probe.labels("resamples", "m$resample$Resample", lambda: scores["Resample"]),
            probe.numbers("scores", numeric("m$resample"), lambda: _numbers(scores)),
        ]
    predicted = "predict(m, data{})".format
    kind = probe.labels if model.levels else probe.numbers
    data = model._call.request.data
    by_row = [kind("predictions", predicted(""), lambda: model.predict(data))]
    if model.levels:
        chances = predicted(', type = "prob"')
        by_row.append(probe.numbers("probabilities", chances, lambda: model.predict(data, "prob")))
    shown = probe.text("print", "m", lambda: model)
    return [shown, *probe.public(*public), *by_row, probe.next_draw(model._call)]


def _numbers(table: pd.DataFrame) -> np.ndarray:
    return table.select_dtypes(["number", "bool"]).to_numpy(dtype=float)
