"""What is compared for partykit's cforest."""

import pandas as pd

from rparity._core.model.probe import Probe, exact, labels, next_draw, numbers, public, text
from rparity.partykit._forest.model import Cforest


def probes(model: Cforest) -> list[Probe]:
    """Every tree's rows and leaves, the last tree's text, the predictions and the importance."""
    last = model.ntree
    found = [
        exact("samples", "do.call(cbind, m$weights)", lambda: model.weights),
        exact(
            "nodes", 'do.call(cbind, predict(m, type = "node"))', lambda: model.predict(type="node")
        ),
        text("print", f"print(gettree(m, {last}))", lambda: model.gettree(last)),
        *_predictions(model, out_of_bag=False),
    ]
    if not model._observed.counts.all(axis=0).any() and model._observed.honest_counts is None:
        found += _predictions(model, out_of_bag=True)
    if model._task() in ("classification", "regression") and len(model._parameters.tree.variable):
        found += public(numbers("importance", "varimp(m)", model.varimp, absolute=1e-12))
    return [*found, next_draw(model._call)]


def _predictions(model: Cforest, *, out_of_bag: bool) -> list[Probe]:
    when, given = (" out of bag", "m, OOB = TRUE") if out_of_bag else ("", "m")
    name, r = f"predictions{when}", f"predict({given})"

    def predicted(kind: str = "response") -> pd.DataFrame:
        return pd.DataFrame(model.predict(type=kind, OOB=out_of_bag))

    if model._task() == "classification":
        shares = f'predict({given}, type = "prob")'
        return [
            labels(name, r, lambda: predicted().iloc[:, 0]),
            numbers(f"probabilities{when}", shares, lambda: predicted("prob")),
        ]
    return [numbers(name, f"data.matrix({r})", lambda: predicted().apply(_as_numbers))]


def _as_numbers(column: pd.Series) -> pd.Series:
    return column.cat.codes + 1 if column.dtype == "category" else column
