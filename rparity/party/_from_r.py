"""The `BinaryTree` that R saved."""

from dataclasses import replace
from typing import Any

import numpy as np

from rparity._core.conditional.nodes import Cut, Node, Partition, Split, Tests, attach, packed
from rparity._core.conditional.parts import (
    Inputs,
    Observed,
    as_column,
    described,
    without_constants,
)
from rparity._core.formula.replay import Replay
from rparity._core.formula.syntax import Formula, Name
from rparity._core.formula.terms import expand_terms
from rparity._core.model.from_r import call_from_r, replay_from_r, terms_from_r
from rparity._core.rfile.objects import NULL, RObject
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector
from rparity.party._calls import PartyCall
from rparity.party._classes import PartyParameters
from rparity.party._controls import TreeControl

_WEIGHT = 9  # the place of a node's unnamed sum of weights


def parts_from_r(item: RObject) -> tuple[PartyCall, PartyParameters, Observed, Inputs]:
    """The call and the three parts. R's object always holds the training rows."""
    frames, fit = item.slot("data").slot("env"), item.slot("update").parent or NULL
    left, left_replay, responses = _side(frames["response"])
    right, right_replay, inputs = _side(frames["input"])
    replay = replace(
        right_replay,
        recipes=left_replay.recipes | right_replay.recipes,
        env=left_replay.env | right_replay.env,
    )
    control, weights = _control(fit["controls"]), item.slot("weights").numbers()
    fields = described(without_constants(replay), inputs, responses, weights)
    scores = _scores(fit["object"].slot("inputs")) | _scores(item.slot("responses"))
    tree = packed(_nodes(item.slot("tree"), control.testtype != "Teststatistic"), len(inputs))

    call = call_from_r(NULL, "party", "ctree", expand_terms(Formula(left, right), ()), replay)
    # R keeps no call. These names make a refit ask for what it cannot know.
    has_subset = (item.slot("data").slot("get").parent or NULL).get("use.subset").item()
    given = {"weights": (weights != 1).any(), "subset": has_subset}
    by_row: dict[str, Any] = {name: Name(f".{name}") for name in given if given[name]}
    arguments = {"controls": control if control._r_arguments() else None, "scores": scores or None}
    fitted, labels = item.slot("where").integers() - 1, frames["input"].row_index()
    return (
        PartyCall("party", "ctree", replace(call.request, by_row=by_row), arguments),
        PartyParameters(tree=tree, control=control, scores=scores, **fields),
        Observed(tuple(responses.values()), weights, fitted, labels),
        Inputs(tuple(inputs.values()), np.arange(len(labels))),
    )


def _side(frame: RObject) -> tuple[Any, Replay, dict[str, Vector]]:
    """One side of the formula, for which R made a model frame of its own."""
    terms = terms_from_r(frame.attr("terms"))
    replay = replay_from_r(frame.attr("terms"), terms, frame)
    vectors = {label: part.vector() for label, part in zip(terms.variables, frame, strict=True)}
    return terms.formula.right, replay, {label: as_column(v) for label, v in vectors.items()}


def _control(item: RObject) -> TreeControl:
    slots = {
        "varctrl": ("teststat",),
        "splitctrl": ("minsplit", "minbucket", "maxsurrogate"),
        "gtctrl": ("nresample", "mincriterion"),
        "tgctrl": ("stump", "maxdepth", "savesplitstats"),
    }
    given = {name: item.slot(part).slot(name) for part, names in slots.items() for name in names}
    settings = {name: value.item() for name, value in given.items()}
    mtry = item.slot("gtctrl").slot("mtry").integers().tolist()
    has_p_values = item.slot("varctrl").slot("pvalue").item()
    testtype = item.slot("gtctrl").slot("testtype").labels()[0] if has_p_values else "Teststatistic"
    settings |= {"teststat": given["teststat"].labels()[0], "testtype": testtype}
    return TreeControl(**settings, mtry=mtry[0] if len(mtry) == 1 else tuple(mtry))


def _scores(variables: RObject) -> dict[str, Floats]:
    """Those that are not the default ones."""
    found = {name: scores.numbers() for name, scores in variables.slot("scores").items()}
    return {
        name: scores
        for name, scores in found.items()
        if len(scores) > 1 and (scores != np.arange(len(scores)) + (len(scores) > 2)).any()
    }


def _nodes(root: RObject, has_p_values: bool) -> list[Node]:
    nodes: list[Node] = []
    waiting: list[tuple[RObject, int | None]] = [(root, None)]
    while waiting:
        item, parent = waiting.pop()
        statistic, criterion, best = (part.numbers() for part in item["criterion"])
        p_value = 1 - criterion if has_p_values else np.full(len(criterion), np.nan)
        node = Node(Tests(statistic, p_value, criterion, float(best[0])))
        if not item["terminal"].item():
            children = [item["left"], item["right"]]
            node.splits = tuple(_split(split) for split in [item["psplit"], *item["ssplits"]])
            node.shares = tuple(child[_WEIGHT].item() for child in children)
            waiting += [(child, len(nodes)) for child in reversed(children)]
        attach(nodes, node, parent)
    return nodes


def _split(item: RObject) -> Split:
    variable, is_ordered, point, _, goes_left, table = list(item)[:6]
    if is_ordered.item():
        return Cut(variable.item() - 1, float(point.item()), 1 - goes_left.item())
    return Partition(variable.item() - 1, 1 - point.integers(), table.numbers() > 0)
