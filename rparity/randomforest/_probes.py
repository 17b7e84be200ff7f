"""What is compared for a random forest."""

import numpy as np

from rparity._core.formula.deparse import r_code
from rparity._core.formula.quote import quote
from rparity._core.model.probe import (
    Probe,
    exact,
    failing_in_r,
    labels,
    next_draw,
    numbers,
    public,
    text,
)
from rparity.randomforest._classes import RandomForest

_CALL = r"^Call:\n[^\n]*\n"
_COMPONENTS = ("importanceSD", "err_rate", "confusion", "mse", "rsq", "coefs")
_BY_ROW = ("oob_times", "votes", "localImportance", "proximity", "inbag")
_OF_THE_TEST_SET = ("votes", "err_rate", "confusion", "mse", "rsq", "proximity")


def probes(model: RandomForest) -> list[Probe]:
    """The text, every component that the forest has, its last tree and its predictions."""
    found = [
        text("print", "print(m)", lambda: model, ignored=_CALL),
        *public(numbers("importance", "m$importance", lambda: model["importance"])),
        *public(*_components(model, "m", _COMPONENTS)),
        *_components(model, "m", _BY_ROW),
    ]
    answers = numbers if model.classes is None else labels
    if model.type != "unsupervised":
        found.append(answers("predicted", "m$predicted", lambda: model.predicted))
    if test := model.test:
        found.append(answers("test predicted", "m$test$predicted", lambda: test.predicted))
        found += _components(test, "m$test", _OF_THE_TEST_SET)
    if model._parameters.trees is not None:
        found += public(exact("sizes", "treesize(m)", model.treesize))
        last = numbers("last tree", "getTree(m, m$ntree)", lambda: model.getTree(model.ntree))
        found.append(failing_in_r(last, "length 0") if model.treesize().iloc[-1] == 1 else last)
        found += [] if model.type == "unsupervised" else _predictions(model)
    return [*found, next_draw(model._call)]


def _components(owner: object, in_r: str, names: tuple[str, ...]) -> list[Probe]:
    values = {name.replace("_", "."): getattr(owner, name) for name in names}
    return [
        numbers(f"{in_r}${name}"[2:].replace("$", " "), f"{in_r}${name}", value.copy)
        for name, value in values.items()
        if value is not None
    ]


def _predictions(model: RandomForest) -> list[Probe]:
    # Rows that the fit left out may have strings that it never saw.
    data, in_r = model._call.request.data, "data"
    if len(model.oob_times) < len(data) and data.index.is_unique:
        rows = np.unique(data.index.get_indexer(model.oob_times.index))
        data, in_r = data.iloc[rows], f"data[{r_code(quote(rows + 1))}, , drop = FALSE]"
    if model.classes is None:
        return [numbers("predictions", f"predict(m, {in_r})", lambda: model.predict(data))]
    shares = f'predict(m, {in_r}, type = "prob")'
    return [
        labels("classes", f"predict(m, {in_r})", lambda: model.predict(data)),
        numbers("probabilities", shares, lambda: model.predict(data, type="prob")),
    ]
