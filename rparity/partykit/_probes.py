"""What is compared for partykit's ctree."""

import numpy as np
import pandas as pd

from rparity._core.conditional.nodes import Cut, Split
from rparity._core.conditional.probes import criteria, joined, statistics
from rparity._core.model.probe import Probe, exact, labels, next_draw, numbers, text
from rparity.partykit._classes import ConstParty

_SPLITS = "c(list(n$split), n$surrogates)"
_INDEX = "if (is.null(s$index)) 1:2 else s$index"
_TESTS = "x <- n$info$criterion; x[{row}, order(match(colnames(x), names(m$data)))]"


def probes(model: ConstParty) -> list[Probe]:
    """The splits and tests of every node, the predictions and the printed tree."""
    rows = model._call.request.data.take(model._required(model._training, "A comparison").rows)
    splits = [split for node in model._nodes for split in node.splits]
    return [
        text("print", "print(m)", lambda: model),
        labels(
            "split variables",
            _of_nodes(f"lapply({_SPLITS}, function(s) names(m$data)[s$varid])"),
            lambda: [model._parameters.inputs[split.variable].name for split in splits],
        ),
        exact(
            "splits",
            _of_nodes(f"lapply({_SPLITS}, function(s) c(s$breaks, if (length(s)) {_INDEX}))"),
            lambda: joined([_numbers(model, split) for split in splits]),
        ),
        numbers(
            "shares", _of_nodes("n$split$prob"), lambda: joined([n.shares for n in model._nodes])
        ),
        statistics(_of_nodes(_TESTS.format(row='"statistic"')), lambda: _tests(model, "statistic")),
        criteria(
            "p-values",
            _of_nodes(_TESTS.format(row='"p.value"')),
            lambda: _tests(model, "p.value"),
        ),
        exact("fitted nodes", 'predict(m, type = "node")', model.where),
        exact("nodes of the data", 'predict(m, m$data, type = "node")', lambda: model.where(rows)),
        *_predictions(model),
        next_draw(model._call),
    ]


def _predictions(model: ConstParty) -> list[Probe]:
    if len(model._outcomes) > 1:
        return [numbers("predictions", "data.matrix(predict(m))", lambda: _as_numbers(model))]
    if not model._outcomes[0].type.is_factor:
        return [numbers("predictions", "predict(m)", model.predict)]
    return [
        labels("predictions", "predict(m)", model.predict),
        numbers("probabilities", 'predict(m, type = "prob")', model.treeresponse),
    ]


def _as_numbers(model: ConstParty) -> pd.DataFrame:
    table = pd.DataFrame(model.predict())
    return table.apply(lambda c: c.cat.codes + 1 if c.dtype == "category" else c)


def _of_nodes(value: str) -> str:
    """R code that joins `value` for each node `n`, in preorder."""
    return f"unlist(nodeapply(m, nodeids(m), function(n) {{ {value} }}))"


def _tests(model: ConstParty, row: str) -> np.ndarray:
    tables = [model.sctest(node) for node in model.nodeids()]
    return joined([table.loc[row] for table in tables if table is not None])


def _numbers(model: ConstParty, split: Split) -> np.ndarray:
    """The cut and the children of its two sides, or the child of each level."""
    if isinstance(split, Cut):
        return np.array([model._written_cut(split), 1 + split.low_child, 2 - split.low_child])
    return np.where(split.present, split.child_of_level + 1, np.nan)
