"""What is compared for party's cforest."""

from rparity._core.model.probe import Probe, exact, labels, next_draw, numbers, public, text
from rparity.party._forest.model import RandomForest


def probes(model: RandomForest) -> list[Probe]:
    """The text, every tree's rows and leaves, the predictions and the importance."""
    counts = model._observed.counts
    found = [
        text("print", "print(m)", lambda: model),
        exact("samples", "do.call(rbind, m@weights)", lambda: counts),
        exact("where", "do.call(cbind, where(m))", model.where),
        *_predictions(model, out_of_bag=False),
        *([] if counts.all(axis=0).any() else _predictions(model, out_of_bag=True)),
    ]
    if model._task() != "other" and not counts.all(axis=1).any():
        quietly = "local({capture.output(x <- varimp(m)); x})"
        found += public(numbers("importance", quietly, model.varimp, absolute=1e-12))
    return [*found, next_draw(model._call)]


def _predictions(model: RandomForest, *, out_of_bag: bool) -> list[Probe]:
    when, given = (" out of bag", "m, OOB = TRUE") if out_of_bag else ("", "m")
    rows = f"do.call(rbind, treeresponse({given}))"
    shares = numbers(f"probabilities{when}", rows, lambda: model.treeresponse(OOB=out_of_bag))
    if model._task() == "other":
        return [shares]
    name, r = f"predictions{when}", f"predict({given})"
    if model._task() == "classification":
        return [labels(name, r, lambda: model.predict(OOB=out_of_bag)), shares]
    return [numbers(name, r, lambda: model.predict(OOB=out_of_bag))]
