"""What all regressions read alike from a model that R saved."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rparity._core.errors import DataError
from rparity._core.formula.contrasts import Contrast
from rparity._core.formula.deparse import deparse
from rparity._core.formula.design import Design, plan_design
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.replay import Replay
from rparity._core.formula.terms import Terms
from rparity._core.model.call import Call
from rparity._core.model.from_r import (
    call_from_r,
    contrasts_from_r,
    frame_from_r,
    index_from_r,
    omitted_from_r,
    replay_from_r,
    terms_from_r,
)
from rparity._core.regression.records import Inputs, UsedRows
from rparity._core.rfile.objects import RObject


class SavedRegression(NamedTuple):
    """The parts that need no knowledge of the kind of model."""

    call: Call
    inputs: Inputs
    contrasts: dict[str, Contrast]
    rows: UsedRows
    frame: ModelFrame | None  # if R kept it

    def named(self, names: Sequence[str]) -> Inputs:
        """The inputs with R's names for the columns, which the formula alone may not tell."""
        design = self.inputs.design
        if len(names) != len(design.names):
            raise DataError(f"it has {len(names)} coefficients for {len(design.names)} columns")
        return replace(self.inputs, design=replace(design, names=list(names)))


def saved_regression(
    item: RObject,
    package: str,
    function: str,
    levels: Sequence[str] | None = None,
    *,
    by_row: str = "fitted.values",
    plan: Callable[[ModelFrame, dict[str, Contrast]], Design] = plan_design,
) -> SavedRegression:
    """Read `terms`, `call`, `xlevels` and their like.

    `levels` are those of the response, and `by_row` is a component that has the rows' labels.
    """
    terms = terms_from_r(item["terms"])
    assert terms.formula.response is not None
    classes = {deparse(terms.formula.response).strip("`"): levels} if levels else {}
    replay = replay_from_r(item["terms"], terms, item.get("model"), item.get("xlevels"), classes)
    call = call_from_r(item.get("call"), package, function, terms, replay)
    stored = frame_from_r(item["model"], terms, replay) if "model" in item else None
    frame = stored or _frame_of_types(item.get(by_row), item.get("na.action"), terms, replay)
    contrasts = contrasts_from_r(item.get("contrasts"))
    inputs = Inputs.of(call.request, frame, plan(frame, contrasts))
    given = contrasts if "contrasts" in call.arguments else {}
    return SavedRegression(call, inputs, given, UsedRows.of(frame), stored)


def _frame_of_types(fitted: RObject, action: RObject, terms: Terms, replay: Replay) -> ModelFrame:
    """A frame with the labels of the rows, and with the variables' types but not their values."""
    names = fitted.names or fitted.dimnames[0]
    index = index_from_r(names) if names else pd.RangeIndex(fitted.shape[0])
    omitted, chosen = (
        omitted_from_r(action, index) if fitted else (np.ones(len(action), bool), index)
    )
    types = {label: recipe.template for label, recipe in replay.recipes.items()}
    return ModelFrame(
        terms=terms,
        responses=dict(list(types.items())[:1]),
        variables={label: types[label] for label in terms.variables},
        weights=None,
        offset=None,
        index=index,
        rows=np.flatnonzero(~omitted),
        na_action="na.exclude" if "exclude" in action.classes else "na.omit",
        omitted=omitted,
        chosen_index=chosen,
        made_factors=(),
        replay=replay,
    )
