"""A fitted tree's components, and its place among the engines."""

import copy
import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.formula.rows import incomplete_rows
from rparity._core.model.model import Task
from rparity._core.model.probe import Probe
from rparity._core.trees.model import TreeModel
from rparity._core.trees.spec import TreeSpec
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector
from rparity.rpart import _components
from rparity.rpart._controls import RpartControl
from rparity.rpart._inputs import Columns
from rparity.rpart._nodes import Tree, positions_among
from rparity.rpart._parts import Observed, Parameters, Scale, Training
from rparity.rpart._predictions import predictions, required_classes
from rparity.rpart._spec import tree_spec

if TYPE_CHECKING:
    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query
    from rparity._core.trees.sql import Output


class Responses(NamedTuple):
    """The training rows, as `as_party` needs them."""

    label: str
    response: Vector
    weights: Floats | None
    positions: Ints  # of the rows' nodes, in the spec
    row_labels: pd.Index


class FittedTree(TreeModel):
    """What an rpart tree has, apart from R's functions of it."""

    engine = "rpart"
    _parameters: Parameters
    _observed: Observed | None
    _training: Training | None

    @property
    def method(self) -> str:
        """One of "anova", "class", "poisson" and "exp"."""
        return self._tree.method

    @property
    def control(self) -> RpartControl:
        """The controls of the fit."""
        return self._parameters.control

    @property
    def parms(self) -> dict[str, Any] | None:
        """The method's parameters. As in R, `split` and `method` are 1 or 2."""
        return copy.deepcopy(self._parameters.parms) or None

    @functools.cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each node, by its number."""
        return _components.node_table(self._tree)

    @functools.cached_property
    def splits(self) -> pd.DataFrame:
        """The primary split, competitors and surrogates of each inner node in turn."""
        return _components.split_tables(self._tree)[0]

    @functools.cached_property
    def csplit(self) -> pd.DataFrame:
        """For each split on a factor, where its levels go: 1 left, 3 right, 2 nowhere."""
        return _components.split_tables(self._tree)[1]

    @functools.cached_property
    def cptable(self) -> pd.DataFrame:
        """The nested subtrees, with their complexities and errors."""
        return self._parameters.table.to_frame()

    @functools.cached_property
    def variable_importance(self) -> pd.Series:
        """The improvement that each predictor earns, as a primary split or a surrogate."""
        return self._importance()

    @functools.cached_property
    def where(self) -> pd.Series:
        """For each training row, its node's line of `frame`, counted from 1 as in R."""
        return self._rows("where").rows.series(self._ends + 1)

    @property
    def na_action(self) -> pd.Series | None:
        """The rows removed for missing values, if any, numbered from 1 and indexed by label."""
        return self._rows("na_action").rows.omitted_rows() if self._parameters.omitted else None

    @functools.cached_property
    def x(self) -> pd.DataFrame:
        """The predictors as numbers, in which a factor has its codes."""
        variables = self._required(self._training, "x").variables
        columns = {p.name: p.vector(variables).numbers() for p in self._tree.predictors}
        return pd.DataFrame(columns, index=self._rows("x").rows.index)

    @functools.cached_property
    def y(self) -> pd.Series | pd.DataFrame:
        """The response as it was fitted: class codes, less an offset, or times and events."""
        rows, _, y, time, *_ = self._rows("y")
        y = self._required(y, "y")
        if time is not None:
            return pd.DataFrame({"time": time, "events": y}, index=rows.index)
        return rows.series(y.astype(int) + 1 if self.method == "class" else y)

    @property
    def numresp(self) -> int:
        """The number of values that growth keeps for a node."""
        return self._tree.store.values.shape[1] - self._tree.class_count

    @property
    def ordered(self) -> pd.Series:
        """For each predictor, whether it is an ordered factor."""
        return pd.Series({p.name: p.kind == "ordered" for p in self._tree.predictors})

    @property
    def _tree(self) -> Tree:
        return self._parameters.tree

    @property
    def _response_name(self) -> str:
        """As rpart.plot writes it."""
        replay = self._parameters.replay
        name = replay.name(next(iter(replay.recipes)))
        return "Surv" if name.startswith("Surv(") else name

    @functools.cached_property
    def _ends(self) -> Ints:
        return positions_among(self._tree.numbers, self._rows("This").reached)

    @functools.cached_property
    def _scales(self) -> tuple[Scale, ...]:
        """R's own models do not say what values their predictors took."""
        if self._parameters.scales is not None:
            return self._parameters.scales
        if self._training is None:
            return ()
        variables = self._training.variables
        return tuple(_scale(p.split_values(variables)) for p in self._tree.predictors)

    def _rows(self, wanted: str) -> Observed:
        return self._required(self._observed, wanted)

    def _routed(self, newdata: Any, na_action: str = "na.pass") -> tuple[Ints, pd.Index]:
        """The position of each row's node, and the rows' labels."""
        if newdata is None:
            index = self._rows("predict() without newdata").rows.index
            return self._ends, index
        tree = self._tree
        new = self._parameters.replay.on(newdata, dict.fromkeys(p.label for p in tree.predictors))
        columns = Columns(tree.predictors, new.variables)
        ends = tree.ends_of(columns, len(new.index), self.control.usesurrogate)
        removed = incomplete_rows(na_action, {}, new.variables, new.index)
        return (ends[~removed], new.index[~removed]) if removed.any() else (ends, new.index)

    def _warn_once(self, message: str) -> None:
        given = vars(self).setdefault("_warnings", set())
        if message not in given:
            given.add(message)
            warn(message, RQuirkWarning)

    def _responses(self) -> Responses:
        """Each training row's response, as it was given, and its node."""
        rows, *_, response, weights = self._rows("as_party()")
        label, given = (
            next(iter(self._parameters.replay.recipes)),
            self._required(response, "as_party()"),
        )
        return Responses(label, given, weights, self._ends, rows.index)

    def _task(self) -> Task:
        return {"class": "classification", "exp": "survival"}.get(self.method, "regression")  # type: ignore[return-value]

    def _classes(self) -> Vector:
        if self._tree.classes is None:
            raise self._lacks("classes")
        return self._tree.classes

    def _predicted_class(self, newdata: Any) -> Any:
        return predictions(self._tree, *self._routed(newdata), "class")

    def _probabilities(self, newdata: Any) -> Any:
        return predictions(self._tree, *self._routed(newdata), "prob")

    def _value(self, newdata: Any) -> Any:
        return predictions(self._tree, *self._routed(newdata), "vector")

    def _leaf(self, newdata: Any) -> pd.Series:
        ends, index = self._routed(newdata)
        return pd.Series(self._tree.numbers[ends], index)

    def _importance(self) -> pd.Series:
        kept = self._parameters.importance
        return pd.Series(_components.importance(self._tree) if kept is None else kept, dtype=float)

    def _arguments(self) -> dict[str, Any]:
        is_loose = "control" not in self._call.arguments
        controls = self.control._changed() if is_loose else {"control": self.control}
        return self._parameters.given | controls

    def _spec(self) -> TreeSpec:
        return tree_spec(self._tree, self._parameters.replay, self.control.usesurrogate)

    def _spec_with_surrogates(self) -> TreeSpec:
        return tree_spec(self._tree, self._parameters.replay, usesurrogate=2)

    def _sql_types(self) -> Mapping[str, "Output"]:
        classes: dict[str, Output] = {"prob": "prob", "class": "class"}
        return classes | {"vector": "value"} if self.method == "class" else {"vector": "value"}

    def _sql_columns(self, query: "Query", type: str | None) -> Mapping[str, "Term"]:
        if type in ("prob", "class"):
            required_classes(self._tree, type)
        return super()._sql_columns(query, type)

    def _probes(self) -> list[Probe]:
        from rparity.rpart._probes import probes

        return probes(self)

    def _before_saving(self) -> None:
        self._parameters = replace(self._parameters, scales=self._scales)

    @classmethod
    def _from_r(cls, item: Any) -> Self:
        from rparity.rpart._from_r import parts_from_r

        return cls(*parts_from_r(item))

    def _check_restored(self) -> None:
        tree, recipes = self._tree, self._parameters.replay.recipes
        tree.check()
        for predictor in tree.predictors:
            template = recipes[predictor.label].template
            if predictor.levels != (template.levels if template.is_coded else None):
                raise ValueError(f"the levels of {predictor.name} differ between its parts")
        if self._observed is not None and (self._observed.reached < 1).any():
            raise ValueError("a row belongs to no node")


def _scale(values: np.ndarray) -> Scale:
    known = values[~np.isnan(values)]
    if not len(known) or (known != np.floor(known)).any():
        return "any"
    return "binary" if known.min() == 0 and known.max() == 1 else "whole"


def checked_tree(function: str, model: Any) -> FittedTree:
    """The first argument of one of rpart.plot's functions."""
    if not isinstance(model, FittedTree):
        hint = " Its own plot() draws it." if isinstance(model, TreeModel) else ""
        raise ArgumentError(
            f"{function}() needs a tree of rpart, not {type(model).__name__}.{hint}"
        )
    return model
