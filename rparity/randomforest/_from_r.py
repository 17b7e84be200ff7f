"""A forest that R saved."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd

from rparity._core.errors import RQuirkWarning, warn
from rparity._core.formula.quote import call_of
from rparity._core.formula.replay import Replay
from rparity._core.formula.terms import Terms
from rparity._core.formula.x_and_y import terms_of_columns
from rparity._core.model.call import Call
from rparity._core.model.from_r import (
    call_from_r,
    index_from_r,
    omitted_from_r,
    replay_from_r,
    terms_from_r,
)
from rparity._core.rfile.objects import RObject
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector
from rparity.randomforest._data import Reader
from rparity.randomforest._kernels.records import LEAF, NODE, Trees
from rparity.randomforest._parts import (
    Errors,
    Estimates,
    ForestCall,
    Observed,
    Parameters,
    Training,
)


def parts_from_r(item: RObject) -> tuple[ForestCall, Parameters, Observed | None, Training | None]:
    """The call and the three parts."""
    forest, importance = item.get("forest"), item["importance"]
    terms, reader = _reader(item)
    call = call_from_r(item["call"], "randomForest", "randomForest", terms, reader.replay)
    is_regression = item["type"].item() == "regression"
    classes = None if is_regression else Vector("factor", np.zeros(0, np.int32), _classes(item))
    cutoff = forest.get("cutoff").numbers() if forest else np.ones(len(_classes(item)))
    errors = _optional(item, "importanceSD")
    parameters = Parameters(
        type=item["type"].item(),
        reader=reader,
        classes=classes,
        ntree=int(item["ntree"].item()),
        mtry=int(item["mtry"].item()),
        cutoff=cutoff.ravel(),
        trees=_trees(forest, is_regression) if forest else None,
        importance=importance.numbers(),
        importance_sd=None if errors is None else errors.reshape(len(reader.names), -1),
        errors=_errors(item),
        test_errors=_errors(item.get("test")),
        bias_line=_optional(item, "coefs"),
        arguments={},
    )
    own = ForestCall(**{field.name: getattr(call, field.name) for field in fields(Call)})
    if "oob.times" not in item or not ("predicted" in item or "votes" in item):
        return own, parameters, None, None
    observed = _observed(item)
    inbag = item["inbag"].integers() if "inbag" in item else None
    test = _estimates(item["test"]) if "test" in item else None
    local, proximity = _optional(item, "localImportance"), _optional(item, "proximity")
    return own, parameters, observed, Training(inbag, local, proximity, test)


def _classes(item: RObject) -> tuple[str, ...]:
    return tuple(item.get("classes").labels())


def _optional(item: RObject, name: str) -> Floats | None:
    return item[name].numbers() if name in item else None


def _reader(item: RObject) -> tuple[Terms, Reader]:
    forest, names = item.get("forest"), item["importance"].dimnames[0]
    stored = zip(names, forest.get("xlevels"), strict=False)
    levels = {name: part.labels() for name, part in stored if part.type == "character"}
    if "terms" in item:
        terms = terms_from_r(item["terms"])
        replay = _with_strings_coded(replay_from_r(item["terms"], terms, levels), item["terms"])
    else:
        terms, replay = terms_of_columns({name: levels.get(name) for name in names})
    labels = tuple(dict.fromkeys(label for term in terms.terms for label in term))
    counts = forest["ncat"].integers() if forest else np.ones(len(names), np.int64)
    return terms, Reader(labels, tuple(names), counts, replay, "terms" in item)


def _with_strings_coded(replay: Replay, terms: RObject) -> Replay:
    """R keeps no record of a column of strings, and numbers those of the new data afresh."""
    classes = terms.attr("dataClasses")
    kinds = dict(zip(classes.names, classes.labels(), strict=True))
    recipes = {}
    for label in replay.untyped:
        if kinds.get(replay.name(label)) == "character" and label not in replay.removed:
            warn(
                f"As in R, this forest numbers the values of {label} afresh in each set of new "
                "data, so it predicts rightly only if that has the same values as the fit's.",
                RQuirkWarning,
            )
            codes = call_of("as.numeric", call_of("factor", replay.recipes[label].expression))
            recipes[label] = replay.recipes[label]._replace(expression=codes)
    untyped = tuple(label for label in replay.untyped if label not in recipes)
    return replace(replay, recipes=replay.recipes | recipes, untyped=untyped)


def _trees(forest: RObject, is_regression: bool) -> Trees:
    sizes = forest["ndbigtree"].integers()

    def by_node(values: np.ndarray) -> np.ndarray:
        by_tree = values.reshape(-1, len(sizes), order="F").T
        return by_tree[np.arange(by_tree.shape[1]) < sizes[:, None]]

    left = forest["leftDaughter"].numbers() if is_regression else forest["treemap"].numbers()[:, 0]
    is_inner = by_node(forest["nodestatus"].numbers()) != -1
    nodes, values = np.zeros(len(is_inner), NODE), by_node(forest["nodepred"].numbers())
    nodes["input"] = np.where(is_inner, by_node(forest["bestvar"].numbers()) - 1, LEAF)
    nodes["left"] = np.where(is_inner, by_node(left) - 1, 0)
    nodes["point"] = by_node(forest["xbestsplit"].numbers())
    return Trees(nodes, values if is_regression else values - 1, np.append(0, sizes.cumsum()))


def _errors(item: RObject) -> Errors | None:
    if "mse" in item:
        return Errors(item["mse"].numbers(), rsq=item["rsq"].numbers())
    if "err.rate" in item:
        return Errors(item["err.rate"].numbers(), item["confusion"].numbers()[:, :-1].astype(int))
    return None


def _estimates(item: RObject) -> Estimates:
    predicted, votes = item.get("predicted"), _optional(item, "votes")
    count = len(predicted) if votes is None else len(votes)
    index = index_from_r(predicted.names) if predicted.names else pd.RangeIndex(count)
    values = predicted.numbers().ravel() - (votes is not None) if predicted else np.zeros(count)
    return Estimates(index, values, votes, _optional(item, "proximity"))


def _observed(item: RObject) -> Observed:
    rows, action = _estimates(item)._replace(proximity=None), item.get("na.action")
    y = item["y"].numbers().ravel() - (rows.votes is not None) if "y" in item else None
    omitted, chosen_index = omitted_from_r(action, rows.index)
    excluded = omitted if "exclude" in action.classes else None
    return Observed(y, rows, item["oob.times"].numbers(), excluded, chosen_index)
