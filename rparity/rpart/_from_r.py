"""The tree that R saved, from its frame and its tables of splits."""

from typing import Any

import numpy as np

from rparity._core.errors import DataError
from rparity._core.formula.predictors import Predictor
from rparity._core.formula.replay import Replay
from rparity._core.model.call import Call
from rparity._core.model.from_r import (
    call_from_r,
    frame_from_r,
    index_from_r,
    omitted_from_r,
    replay_from_r,
    terms_from_r,
)
from rparity._core.regression.records import UsedRows
from rparity._core.rfile.objects import RObject
from rparity._core.values.arrays import Floats
from rparity._core.values.decimals import read_numbers
from rparity._core.values.vector import Vector, factor_of
from rparity.rpart._complexities import CpTable
from rparity.rpart._components import LEAF
from rparity.rpart._controls import RpartControl
from rparity.rpart._inputs import used_predictors
from rparity.rpart._kernels.layout import LEFT, NODE, NOWHERE, RIGHT, SPLIT, Records, Store
from rparity.rpart._methods import METHODS, target_of
from rparity.rpart._nodes import Tree
from rparity.rpart._parts import Observed, Parameters, Training

_SIDE_OF_CODE = np.array([NOWHERE, LEFT, NOWHERE, RIGHT], dtype=np.int8)  # by `csplit`'s codes
_FRAME = {
    "rows": "n",
    "weight": "wt",
    "risk": "dev",
    "complexity": "complexity",
    "competitors": "ncompete",
    "surrogates": "nsurrogate",
}
_CHOICES = {"split": ("gini", "information"), "method": ("deviance", "sqrt")}


def parts_from_r(item: RObject) -> tuple[Call, Parameters, Observed | None, Training | None]:
    """The call and the three parts. Only a fit with `model = TRUE` has kept its inputs."""
    method = item["method"].item()
    if method not in METHODS:
        raise DataError("its split functions were written by the user, and are R code")
    terms = terms_from_r(item["terms"])
    replay = replay_from_r(item["terms"], terms, item.get("model"), item.attr("xlevels"))
    call = call_from_r(item["call"], "rpart", "rpart", terms, replay)
    predictors = used_predictors(terms, replay)
    classes = _classes(item, replay) if method == "class" else None
    tree = _tree(item, predictors, method, classes)
    parms = {} if method == "anova" else _named_numbers(item["parms"])
    spelt = parms | {n: _CHOICES[n][int(parms[n]) - 1] for n in parms if n in _CHOICES} or None
    given = {"method": method, "parms": spelt, "cost": call.arguments.get("cost")}
    importance = item.get("variable.importance")
    table = item["cptable"]
    parameters = Parameters(
        tree=tree,
        table=CpTable(table.numbers().T.copy(), np.array(table.dimnames[0], dtype=int)),
        replay=replay,
        control=RpartControl(**_named_numbers(item["control"])),
        parms=parms,
        given={name: value for name, value in given.items() if name in call.arguments},
        omitted=len(item.get("na.action")),
        importance=dict(zip(importance.names, importance.numbers().tolist(), strict=True)),
    )
    if not item.get("where"):
        return call, parameters, None, None
    observed = _observed(item, tree, has_plain_response=not terms.offsets)
    if not item.get("model"):
        is_weighted = "weights" in call.request.by_row
        return call, parameters, observed._replace(response=None) if is_weighted else observed, None
    frame = frame_from_r(item["model"], terms, replay)
    training = Training(frame.variables, target_of(frame, method, spelt).response)
    observed = observed._replace(response=frame.response, weights=frame.weights)
    return call, parameters, observed, training


def _named_numbers(item: RObject) -> dict[str, Any]:
    """A list or a named vector, of which each part is one number or an array."""
    parts = [part.numbers() for part in item] if item.type == "list" else item.numbers()
    pairs = zip(item.names, parts, strict=True)
    return {name: part.item() if part.size == 1 else part for name, part in pairs}


def _classes(item: RObject, replay: Replay) -> Vector:
    """The levels, which are the column's own numbers or booleans if it had no others."""
    levels, response = item.attr("ylevels").labels(), next(iter(replay.recipes))
    made, kind = factor_of(np.empty(0, np.int32), levels), replay.recipes[response].template.kind
    if kind not in ("logical", "double") or response in replay.untyped:
        return made
    values = np.equal(levels, "TRUE") * 1.0 if kind == "logical" else read_numbers(levels)
    whole = kind == "double" and (values == np.trunc(values)).all()
    own = Vector("integer" if whole else kind, values).as_factor().take(np.empty(0, int))
    return own if own.levels == made.levels else made


def _tree(
    item: RObject, predictors: tuple[Predictor, ...], method: str, classes: Vector | None
) -> Tree:
    frame = item["frame"]
    numbers = np.array(frame.row_index(), dtype=np.int64) + (frame.row_index().dtype.kind == "i")
    nodes, places = np.zeros(len(numbers), NODE), {n: p for p, n in enumerate(numbers.tolist())}
    for field, name in _FRAME.items():
        nodes[field] = frame[name].numbers()
    is_inner = np.array([name != LEAF for name in frame["var"].vector().texts()])
    sizes = (1 + nodes["competitors"] + nodes["surrogates"]) * is_inner
    nodes["number"], nodes["first_split"] = numbers, np.cumsum(sizes) - sizes
    nodes["parent"] = [places[max(1, number // 2)] for number in places]
    nodes["right"][is_inner] = [places[2 * number + 1] for number in numbers[is_inner].tolist()]
    values = frame["yval" if method == "anova" else "yval2"].numbers().reshape(len(nodes), -1)
    codes = item.get("csplit").numbers()
    splits, sides = _splits(item.get("splits"), codes, predictors)
    store = Store(nodes, np.ascontiguousarray(values), splits, sides)
    on_factors = [predictors[column].levels is not None for column in splits["column"]]
    # Unless R has removed splits, those on ordered factors come last in `csplit`.
    in_order = not any(on_factors) or (np.diff(item["splits"].numbers()[on_factors, 3]) > 0).all()
    return Tree(store, predictors, method, classes, codes.shape[-1] if in_order else None)


def _splits(item: RObject, codes: Floats, predictors: tuple[Predictor, ...]) -> tuple[Records, Any]:
    table = item.numbers().reshape(-1, 5)
    splits, sides = np.zeros(len(table), SPLIT), list[int]()
    splits["rows"], ncat, splits["merit"], splits["cut"], splits["adjusted"] = table.T
    splits["low_side"] = np.where(ncat < 0, LEFT, RIGHT)
    columns = {predictor.name: column for column, predictor in enumerate(predictors)}
    for split, name in zip(splits, item.dimnames[0] if len(table) else (), strict=True):
        split["column"], split["first_level"] = columns[name], len(sides)
        predictor = predictors[columns[name]]
        if predictor.levels is not None:
            own = _SIDE_OF_CODE[codes[int(split["cut"]) - 1, : len(predictor.levels)].astype(int)]
            split["low_side"], split["cut"] = own[0], np.count_nonzero(own == own[0]) + 0.5
            sides += own.tolist() * predictor.is_unordered
    return splits, np.array(sides, dtype=np.int8)


def _observed(item: RObject, tree: Tree, has_plain_response: bool) -> Observed:
    where, action = item["where"], item.get("na.action")
    names = where.names or item.get("y").names or range(len(where))
    omitted, chosen = omitted_from_r(action, index_from_r(names))
    rows = UsedRows(chosen, omitted, "exclude" in action.classes)
    reached = tree.numbers[where.integers() - 1]
    if not item.get("y"):
        return Observed(rows, reached, None)
    y = item["y"].numbers()
    if tree.has_rates:
        return Observed(rows, reached, y[:, 1], y[:, 0])
    if tree.classes is not None:
        codes = y.astype(np.int32) - 1
        classes = Vector("factor", codes, tree.levels, categories=tree.classes.categories)
        return Observed(rows, reached, y - 1, response=classes)
    return Observed(
        rows,
        reached,
        y.ravel(),
        response=Vector("double", y.ravel()) if has_plain_response else None,
    )
