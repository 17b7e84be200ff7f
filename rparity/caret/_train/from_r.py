"""A trained model that R saved."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, listing
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import DOT, Formula, Name
from rparity._core.model import from_r
from rparity._core.rfile.convert import to_python
from rparity._core.rfile.objects import RObject
from rparity._core.values.vector import Vector, factor_of
from rparity.caret._preparing.coding import Coding
from rparity.caret._preparing.estimates import FILTERS, TRANSFORMS, Estimates, Options
from rparity.caret._train.controls import SCHEMES, TrainControl
from rparity.caret._train.grids import METHODS
from rparity.caret._train.records import Nested, Observed, Overview, Parameters, TrainCall
from rparity.caret._train.rows import OUTCOME, Split, scheme_title

_SETTINGS = ("method", "number", "repeats", "p", "horizon", "fixedWindow")
_FIGURES = {"center": "mean", "scale": "std", "medianImpute": "median", "YeoJohnson": "yj"}


def parts_from_r(item: RObject) -> tuple[TrainCall, Parameters, Observed | None]:
    """The parts of a `Train`."""
    method = item["method"].item()
    if method not in METHODS:
        raise DataError(
            f"its method is {method!r}, and rparity has {listing(METHODS, len(METHODS))}"
        )
    response, best = _response(item), _table(item["bestTune"])
    request, coding = _request_and_coding(item)
    parameters = Parameters(
        method=method,
        response=response,
        coding=coding,
        preprocessing=_estimates(item["preProcess"]) if "preProcess" in item else None,
        final=Nested(from_r.model_from_r(item["finalModel"])),
        metric=item["metric"].item(),
        maximize=bool(item["maximize"].item()),
        measures=item["perfNames"].labels(),
        results=_table(item["results"]),
        best=best,
        resample=_table(item["resample"]) if "resample" in item else None,
        confusion=_confusion(item.get("resampledCM"), best, len(response.levels)),
        overview=_overview(item),
        recipe=None,
    )
    echo = from_r.deparsed(item["call"])
    call = TrainCall("caret", "train", request, echoed=echo, has_formula=coding is not None)
    return call, parameters, _observed(item, request, response)


def _response(item: RObject) -> Vector:
    if item["modelType"].item() == "Regression":
        return Vector("double", np.empty(0))
    levels = item["levels"]
    is_ordered = bool(levels.attr("ordered").item())
    return factor_of(np.empty(0, np.int32), levels.strings(), ordered=is_ordered)


def _table(item: RObject) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for name, column in item.items():
        values = column.vector()
        is_flag = values.kind == "logical" and not values.missing().any()
        columns[name] = (
            values.texts() if values.is_coded else values.values.astype(bool if is_flag else float)
        )
    return pd.DataFrame(columns, from_r.index_from_r(item.row_index()))


def _request_and_coding(item: RObject) -> tuple[Request, Coding | None]:
    """The request holds R's copy of the training data, if it kept one."""
    stored = item.get("trainingData")
    data = to_python(stored).drop(columns=".weights", errors="ignore") if stored else pd.DataFrame()
    if "terms" not in item:
        return Request(Formula(Name(OUTCOME), DOT), data, {}, None, {}), None
    terms = from_r.terms_from_r(item["terms"])
    classes = {from_r.deparsed(item["terms"][1]): item["levels"]} if _response(item).levels else {}
    replay = from_r.replay_from_r(item["terms"], terms, item.get("xlevels"), classes)
    templates = {label: replay.recipes[label].template for label in terms.variables}
    none, no_labels = np.arange(0), pd.RangeIndex(0)
    frame = ModelFrame(
        terms,
        {},
        templates,
        None,
        None,
        no_labels,
        none,
        "na.pass",
        none > 0,
        no_labels,
        (),
        replay,
    )
    coding = Coding.of(frame, from_r.contrasts_from_r(item.get("contrasts")))
    if coding.names != item["coefnames"].labels():
        raise DataError("the columns of its formula are not those that R recorded")
    if isinstance(terms.formula.response, Name):
        data = data.rename(columns={OUTCOME: terms.formula.response.name})
    return Request(terms.formula, data, {}, None, replay.env), coding


def _estimates(item: RObject) -> Estimates:
    columns = {step: names.labels() for step, names in item["method"].items()}
    if lacking := [
        step for step in columns if step not in (*FILTERS, *TRANSFORMS, "ignore", "remove")
    ]:
        raise DataError(f"rparity lacks its pre-processing by {listing(lacking)}")
    figures: dict[str, dict[str, list[float]]] = {}
    for step, component in _FIGURES.items():
        if columns.get(step):
            found = item[component]
            figures[step] = dict(zip(found.names, found.numbers()[:, None].tolist(), strict=True))
    if columns.get("range"):
        ranges = item["ranges"]
        figures["range"] = dict(zip(ranges.dimnames[1], ranges.numbers().T.tolist(), strict=True))
    if columns.get("pca"):
        loadings = item["rotation"].numbers()[:, : item["numComp"].integers()[0]].tolist()
        figures["pca"] = dict(zip(item["rotation"].dimnames[0], loadings, strict=True))
    options = Options(thresh=item["thresh"].item(), pcaComp=item.get("pcaComp").item())
    if "rangeBounds" in item:
        options = replace(options, rangeBounds=tuple(item["rangeBounds"].numbers()))
    if columns.get("BoxCox"):
        figures["BoxCox"] = {name: [each["lambda"].item()] for name, each in item["bc"].items()}
        options = replace(options, fudge=item["bc"][0]["fudge"].item())
    return Estimates(options, int(item["dim"].integers()[0]), columns, figures)


def _confusion(item: RObject, best: pd.DataFrame, classes: int) -> np.ndarray | None:
    if not item or not classes:
        return None
    cells = _table(item).rename(columns=lambda name: name.removeprefix(".")).merge(best)
    totals = cells[[f"cell{place + 1}" for place in range(classes**2)]].sum().to_numpy()
    return totals.reshape(classes, classes).T.astype(np.int64)


def _overview(item: RObject) -> Overview:
    stored, data = item["control"], item.get("trainingData")
    settings = {name: stored.get(name).item() for name in _SETTINGS}
    settings = {
        n: int(v) if isinstance(v, float) and v.is_integer() else v for n, v in settings.items()
    }
    control = TrainControl()
    control._settle(**settings)
    sizes = [len(rows) for rows in stored.get("index")]
    sampling, selection = stored.get("sampling"), stored["selectionFunction"]
    selection_name = selection.item() if selection.type == "character" else "best"
    return Overview(
        scheme=control.method,
        title=scheme_title(control, len(sizes)) if control.scheme in SCHEMES else control.method,
        resamples=len(sizes),
        first_sizes=sizes[:6],
        sampling=sampling["name"].item() if sampling else None,
        selection="manual" if "update" in item else selection_name,
        samples=len(data.row_index()) if data else None,
        predictors=len(data) - 1,
    )


def _observed(item: RObject, request: Request, response: Vector) -> Observed | None:
    """R's row numbers count the rows in use, whose labels it does not keep."""
    control = item["control"]
    inside, outside = control.get("index").items(), list(control.get("indexOut"))
    if len(inside) != len(outside):
        return None
    splits = [
        Split(name, rows.integers() - 1, others.integers() - 1)
        for (name, rows), others in zip(inside, outside, strict=True)
    ]
    count = 1 + max((side.max(initial=0) for split in splits for side in split[1:]), default=0)  # type: ignore[union-attr]
    labels = request.data.index if request.row_count == count else pd.RangeIndex(count)
    predictions = _table(item["pred"]).reset_index(drop=True) if "pred" in item else None
    if predictions is not None:
        predictions["rowIndex"] = predictions["rowIndex"].astype(int) - 1
        for name in ("pred", "obs") if response.levels else ():
            predictions[name] = pd.Index(response.levels).get_indexer(predictions[name])
    return Observed(labels, splits, None, None, predictions)
