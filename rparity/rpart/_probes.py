"""What is compared for an rpart tree."""

from typing import Any

import numpy as np

from rparity._core.model.probe import Probe, labels, next_draw, numbers, public, text

_FRAME = ["n", "wt", "dev", "yval", "complexity", "ncompete", "nsurrogate"]
# R reads too many columns for "prob" if the last levels of the response do not occur.
_PROBABILITIES = "{{k <- (ncol(m$frame$yval2) - 2) / 2; {}[, 1 + k + 1:k, drop = FALSE]}}"


def probes(model: Any) -> list[Probe]:
    """The tree's structure, numbers, predictions, texts and random draws."""
    frame = model.frame
    found = [
        labels(
            "nodes",
            "paste(rownames(m$frame), m$frame$var)",
            lambda: [f"{number} {name}" for number, name in frame["var"].items()],
        ),
        text("print", "print(m)", lambda: model),
        numbers(
            "frame",
            f"cbind(as.matrix(m$frame[c{tuple(_FRAME)}]), m$frame$yval2)",
            lambda: frame.drop(columns="var"),
        ),
        labels("split variables", "c(rownames(m$splits), character())", lambda: model.splits.index),
        numbers("splits", "if (length(m$splits)) m$splits else numeric()", lambda: model.splits),
        numbers("csplit", "if (length(m$csplit)) m$csplit else numeric()", lambda: model.csplit),
        numbers("where", "m$where", lambda: model.where),
        numbers("cptable", "m$cptable", lambda: model.cptable),
        labels(
            "important variables",
            "c(names(m$variable.importance), character())",
            lambda: model.variable_importance.index,
        ),
        numbers(
            "importance", "c(m$variable.importance, numeric())", lambda: model.variable_importance
        ),
        numbers("residuals", "residuals(m)", model.residuals),
        *_predictions(model),
        text("printcp", "printcp(m)", model.printcp),
    ]
    # R cannot summarise a root without risk.
    if not np.isnan(frame["complexity"].iloc[0]):
        found.append(text("summary", "summary(m)", model.summary))
    by_row = ("where", "residuals", "predictions", "classes", "probabilities")
    found = [probe if probe.name in by_row else public(probe)[0] for probe in found]
    return [*found, next_draw(model._call)]


def _predictions(model: Any) -> list[Probe]:
    # Rows that the fit left out may have levels that it does not know.
    _, *inputs = model._parameters.replay.recipes.values()
    data = model._call.request.data
    has_strings = any(recipe.template.kind == "character" for recipe in inputs)
    if has_strings and len(model.where) < len(data):
        return _predicted(model, "predict(m{})", None)
    return _predicted(model, "predict(m, data{})", data)


def _predicted(model: Any, r: str, data: Any) -> list[Probe]:
    vector = r.format(', type = "vector"')
    found = [numbers("predictions", vector, lambda: model.predict(data, "vector"))]
    if model.method == "class":
        classes = model._tree.class_count
        found += [
            labels("classes", r.format(', type = "class"'), lambda: model.predict(data, "class")),
            numbers(
                "probabilities",
                _PROBABILITIES.format(r.format(', type = "matrix"')),
                lambda: model.predict(data).iloc[:, :classes],
            ),
        ]
    return found
