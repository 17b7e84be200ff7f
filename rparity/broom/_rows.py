"""`augment` of regressions, and the times of survival curves."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag
from rparity._core.errors import DataError, RParityError, RWarning
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.model_frame import model_frame
from rparity._core.regression.linear.influence import Influence
from rparity._core.regression.significance import ratio
from rparity._core.values.frames import as_data_frame

Columns = dict[str, Any]


def augment_lm(
    x: Any,
    data: Any = None,
    newdata: Any = None,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float = 0.95,
) -> pd.DataFrame:
    """New rows have residuals if they have the response."""
    interval = choice("interval", interval, ("none", "confidence", "prediction"))
    options: Columns = {"interval": interval, "level": conf_level, "se_fit": flag("se_fit", se_fit)}
    if interval == "prediction" and newdata is None:
        options["weights"] = 1  # R takes the fit's own rows for new ones
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "predictions on current data", RWarning)
        found = x.predict(newdata, **options)
    fitted = found.fit if se_fit else found
    columns = {".fitted": fitted}
    if interval != "none":
        columns = dict(zip([".fitted", ".lower", ".upper"], fitted.to_numpy().T, strict=True))
    columns |= {".se.fit": found.se_fit} if se_fit else {}
    if newdata is None:
        columns |= {".resid": x.residuals(), **_influence(x, "sd.1")}
    elif (response := _response_in(x, newdata)) is not None:
        columns[".resid"] = response - np.asarray(columns[".fitted"])
    return _joined(x, data, newdata, columns)


def _response_in(model: Any, newdata: Any) -> np.ndarray | None:
    scope = Scope(as_data_frame(newdata, "newdata"), {}, "newdata")
    try:
        response = scope.column(model._terms.formula.response, {})
    except RParityError:
        return None
    return None if response.is_coded else response.values.ravel()


def augment_glm(
    x: Any,
    data: Any = None,
    newdata: Any = None,
    type_predict: str = "link",
    type_residuals: str = "deviance",
    se_fit: bool = False,
) -> pd.DataFrame:
    """New rows have no residuals."""
    kind = choice("type_residuals", type_residuals, ("deviance", "pearson"))
    scale = choice("type_predict", type_predict, ("link", "response"))
    found = x.predict(newdata, scale, se_fit=se_fit)
    columns = {".fitted": found.fit, ".se.fit": found.se_fit} if se_fit else {".fitted": found}
    if newdata is None:
        columns |= {".resid": x.residuals(kind), **_influence(x, kind)}
    return _joined(x, data, newdata, columns)


def _influence(model: Any, kind: str) -> Columns:
    """A row without weight has no influence; one that na.exclude removed leaves sigma as it is."""
    fit = model._fit
    influence, overall = Influence(fit), np.sqrt(ratio(fit.deviance, fit.df_residual))

    def column(values: np.ndarray, without_weight: float, excluded: float) -> np.ndarray:
        padded = fit.padded(np.where(fit.has_weight, values, without_weight)).to_numpy(copy=True)
        if fit.observed.rows.pads:
            padded[fit.observed.rows.omitted] = excluded
        return padded

    return {
        ".hat": column(influence.hat, 0, 0),
        ".sigma": column(influence.spreads(), 0, overall),
        ".cooksd": column(influence.cooks_distances(), 0, np.nan),
        ".std.resid": column(influence.standardised(kind), np.nan, np.nan),
    }


def augment_polr(
    x: Any, data: Any = None, newdata: Any = None, type_predict: str = "class"
) -> pd.DataFrame:
    """The predicted class, which may draw from the random stream."""
    predicted = x.predict(newdata, choice("type_predict", type_predict, ("class",)))
    return _joined(x, data, newdata, {".fitted": predicted})


def augment_coxph(
    x: Any,
    data: Any = None,
    newdata: Any = None,
    type_predict: str = "lp",
    type_residuals: str = "martingale",
) -> pd.DataFrame:
    """With the errors of the predictions."""
    found = x.predict(newdata, type=type_predict, se_fit=True)
    columns = {".fitted": found.fit, ".se.fit": found.se_fit}
    if newdata is None:
        columns[".resid"] = x.residuals(type=type_residuals)
    if any(np.ndim(values) > 1 for values in columns.values()):
        raise DataError("augment needs types of predictions and residuals with one value a row.")
    return _joined(x, data, newdata, columns)


def augment_survreg(
    x: Any,
    data: Any = None,
    newdata: Any = None,
    type_predict: str = "response",
    type_residuals: str = "response",
) -> pd.DataFrame:
    """As for a Cox model, on the scale of the times."""
    return augment_coxph(x, data, newdata, type_predict, type_residuals)


def _joined(model: Any, data: Any, newdata: Any, columns: Columns) -> pd.DataFrame:
    """The columns beside the rows that they belong to."""
    arrays = {n: v.array if isinstance(v, pd.Series) else v for n, v in columns.items()}
    if newdata is not None:
        return as_data_frame(newdata, "newdata").assign(**arrays)
    rows, used = (
        _own_rows(model) if data is None else as_data_frame(data, "data"),
        model._used_rows(),
    )
    if used.pads and len(rows) == len(used.index):
        arrays = {name: values[~used.omitted] for name, values in arrays.items()}
    labels = used.chosen if used.pads and len(rows) != len(used.index) else used.index
    if len(rows) != len(labels):
        raise DataError(
            f"data has {len(rows):,} rows, but the model has results for {len(labels):,}. Fit with "
            "na_action='na.exclude', pass only the rows used, or pass them as newdata=."
        )
    if not rows.index.equals(labels) and rows.index.sort_values().equals(labels.sort_values()):
        raise DataError("data has the rows of the fit in another order; pass them as newdata=.")
    return rows.assign(**arrays)


def _own_rows(model: Any) -> pd.DataFrame:
    rows, frame = model_frame(model), model._model_frame()
    if frame.offset is not None and (
        model._parameters.inputs.offset is not None or model._parameters.inputs.offset_was_array
    ):
        in_formula = sum(frame.variables[label].values for label in frame.terms.offsets)
        rows["(offset)"] = frame.offset - in_formula
    return rows


def tidy_survfit(x: Any) -> pd.DataFrame:
    """A row for each time of each curve. As in R, `std.error` is that of the cumulative hazard."""
    counts = {"time": x.time, "n.risk": x.n_risk, "n.event": x.n_event, "n.censor": x.n_censor}
    curve = {"estimate": x.surv, "std.error": x.std_err, "conf.high": x.upper, "conf.low": x.lower}
    columns = {name: np.asarray(values) for name, values in counts.items()}
    for name, values in curve.items():
        if np.ndim(values) == 2:
            columns |= {f"{name}.{j + 1}": own for j, own in enumerate(np.asarray(values).T)}
        elif values is not None:
            columns[name] = np.asarray(values)
    if x.strata is not None:
        columns["strata"] = np.repeat(x.strata.index, x.strata.to_numpy())
    return pd.DataFrame(columns)
