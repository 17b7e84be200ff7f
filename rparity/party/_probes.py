"""What is compared for party's ctree."""

import numpy as np

from rparity._core.conditional.nodes import Cut, Split
from rparity._core.conditional.probes import criteria, joined, statistics
from rparity._core.model.probe import Probe, exact, labels, next_draw, numbers, text
from rparity.party._classes import BinaryTree

_SPLIT = "c(s[[1]], s[[3]], if (s[[2]]) s[[5]])"


def probes(model: BinaryTree) -> list[Probe]:
    """The splits and tests of every node, the predictions and the printed tree."""
    data, nodes = model._call.request.data, model._nodes
    tests = [model._tests(position) for position in range(len(nodes))]
    return [
        text("print", "print(m)", lambda: model),
        exact(
            "splits",
            _of_nodes(f"if (!n$terminal) {{ s <- n$psplit; {_SPLIT} }}"),
            lambda: joined([_numbers(node.splits[0]) for node in nodes if node.splits]),
        ),
        # For a surrogate without a cut R reads unset memory, which is next to 0.
        numbers(
            "surrogates",
            _of_nodes(f"if (!n$terminal) lapply(n$ssplits, function(s) {_SPLIT})"),
            lambda: joined([_numbers(split) for node in nodes for split in node.splits[1:]]),
            tolerance=0,
            floor=0,
            absolute=1e-300,
        ),
        statistics(
            _of_nodes("n$criterion$statistic"), lambda: joined([t.statistic for t in tests])
        ),
        criteria(
            "criteria",
            _of_nodes("n$criterion$criterion"),
            lambda: joined([t.criterion for t in tests]),
        ),
        exact("where", "where(m)", model.where),
        exact("nodes of the data", "where(m, newdata = data)", lambda: model.where(data)),
        *_predictions(model),
        next_draw(model._call),
    ]


def _predictions(model: BinaryTree) -> list[Probe]:
    response = model._parameters.responses[0].type
    if len(model._outcomes) > 1:
        return [numbers("predictions", "do.call(rbind, predict(m))", model.predict)]
    if not response.is_factor:
        return [numbers("predictions", "predict(m)", model.predict)]
    return [
        labels("predictions", "predict(m)", model.predict),
        numbers("probabilities", "do.call(rbind, treeresponse(m))", model.treeresponse),
    ]


def _of_nodes(value: str) -> str:
    """R code that joins `value` for each node `n`, in preorder."""
    below = "if (!n$terminal) c(Recall(n$left), Recall(n$right))"
    return f"(function(n) unlist(c({value}, {below})))(m@tree)"


def _numbers(split: Split) -> np.ndarray:
    """The input's number, then the cut and whether low values go left, or the levels that do."""
    if isinstance(split, Cut):
        return np.array([split.variable + 1, split.value, split.low_child == 0])
    return np.append(split.variable + 1, split.child_of_level == 0)
