"""What is compared for C5.0."""

import re

from rparity._core.formula.deparse import r_code
from rparity._core.formula.quote import quote
from rparity._core.model.probe import (
    CALL_ECHO,
    Probe,
    exact,
    labels,
    next_draw,
    numbers,
    public,
    text,
)
from rparity._core.values.arrays import Ints
from rparity.c50._classes import C50Model

CLOCK = r"(?<=Edition\]  \t)[^\n]*|^Time: [^\n]*"
_DATE = r'^id="[^\n]*\n'


def probes(model: C50Model) -> list[Probe]:
    """The model's file holds its whole structure, and the summary its errors."""
    data = model._call.request.data
    # Rows that the fit left out may have levels that it never saw.
    rows, r_rows = _rows(model), "data"
    if len(rows) < len(data):
        data, r_rows = data.iloc[rows], _rows_of_fit(model)
    found = [
        text(
            "model",
            "cat(m$tree, m$rules, sep = '')",
            lambda: (model.tree + model.rules)[:-1],
            ignored=_DATE,
        ),
        text("print", "print(m)", lambda: model),
        text("summary", "summary(m)", model.summary, ignored=f"{CALL_ECHO}|{CLOCK}"),
        *public(exact("size", "m$size", lambda: model.size)),
        labels("classes", f"predict(m, {r_rows})", lambda: model.predict(data)),
    ]
    if model._costs is None:
        asked = f'predict(m, {r_rows}, type = "prob")'
        found.append(numbers("probabilities", asked, lambda: model.predict(data, type="prob")))
    return [*found, *_importance(model), next_draw(model._call)]


def _rows(model: C50Model) -> Ints:
    return model._required(model._training, "A comparison").rows


def _rows_of_fit(model: C50Model) -> str:
    return f"data[{r_code(quote(_rows(model) + 1))}, , drop = FALSE]"


def _importance(model: C50Model) -> list[Probe]:
    """R mangles other names in `C5imp`, and fails on the usage of a model without tests."""
    is_plain = all(re.fullmatch(r"(?!sample)[\w.()]+", name) for name in model.predictors)
    if not is_plain or not model.C5imp()["Overall"].any():
        return []
    return public(
        labels("importance order", "rownames(C5imp(m))", lambda: model.C5imp().index),
        numbers("usage", "C5imp(m)", model.C5imp),
        numbers("splits", 'C5imp(m, metric = "splits")', lambda: model.C5imp("splits")),
    )
