"""rpart's trees, as the first release pickled them."""

from dataclasses import replace
from typing import Any

import numpy as np

from rparity.rpart import Rpart, RpartControl
from rparity.rpart._complexities import CpTable
from rparity.rpart._components import importance
from rparity.rpart._fit import model_of
from rparity.rpart._grower import Problem
from rparity.rpart._inputs import used_predictors
from rparity.rpart._kernels.layout import Response, Store
from rparity.rpart._methods import Target


def migrated(old: Any) -> Rpart:
    """The model of an old one's attributes."""
    frame, _, target, control, cost = old._training
    control, call = RpartControl(**vars(control)), old._call
    if "control" in call.arguments:
        call = replace(call, arguments=call.arguments | {"control": control})
    response = Response._make(getattr(target.response, name) for name in Response._fields)
    target = Target(**vars(target) | {"response": response})
    problem = Problem(
        frame.variables, used_predictors(frame.terms, frame.replay), target, control, cost
    )
    model, credited = (
        model_of(call, frame, problem, _own_splits(tree.store), CpTable(*old._table), old._reached)
        for tree in (old._tree, old._credited)
    )
    fit = model._parameters
    # A pruned tree still held the splits that it had lost, and they set the width of `csplit`.
    width = replace(fit.tree, store=Store(*old._tree.store)).csplit_width()
    tree = replace(fit.tree, snipped_width=width if old._tree.snipped else None)
    model._parameters = replace(fit, tree=tree, importance=importance(credited._parameters.tree))
    return model


def _own_splits(old: Any) -> Store:
    nodes = old.nodes.copy()
    sizes = (1 + nodes["competitors"] + nodes["surrogates"]) * (nodes["right"] > 0)
    starts = np.cumsum(sizes) - sizes
    places = np.arange(sizes.sum()) + np.repeat(nodes["first_split"] - starts, sizes)
    nodes["first_split"] = starts
    return Store(nodes, old.values, old.splits[places], old.level_sides)
