"""J48 and Id3 trees that were pickled at fe3a07b."""

from dataclasses import replace
from typing import Any

from rparity._core.formula.predictors import Predictor
from rparity.rweka._classes import Id3Tree, J48Tree
from rparity.rweka._controls import WekaControl
from rparity.rweka._data import Reader
from rparity.rweka._kernels.tree import Cases, Tree
from rparity.rweka._parts import Parameters, Training


def migrated_j48(old: Any) -> J48Tree:
    """The same tree, with its options."""
    control = WekaControl(**vars(old._control))
    arguments = {"control": old._call.arguments["control"] and control}
    return J48Tree(replace(old._call, arguments=arguments), *_parts(old, control))


def migrated_id3(old: Any) -> Id3Tree:
    """The same tree."""
    return Id3Tree(old._call, *_parts(old, WekaControl()))


def _parts(old: Any, control: WekaControl) -> tuple[Parameters, None, Training]:
    inputs = old._inputs
    columns = tuple(
        Predictor(c.label, c.name, "double", column=0) if c.kind == "matrix" else Predictor(*c)
        for c in inputs.columns
    )
    reader = Reader(
        columns, inputs.response_label, inputs.response, inputs.replay, inputs.na_action
    )
    return (
        Parameters(reader, control, Tree(*old._tree)),
        None,
        Training(Cases(*old._cases), old._index),
    )
