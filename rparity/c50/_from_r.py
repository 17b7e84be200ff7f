"""A model that R saved, which holds C5.0's own files."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from rparity._core.errors import DataError
from rparity._core.formula.x_and_y import terms_of_columns
from rparity._core.model.call import Call
from rparity._core.model.from_r import call_from_r, deparsed, replay_from_r, terms_from_r
from rparity._core.rfile.objects import RObject
from rparity._core.values.vector import Kind, Vector
from rparity.c50._controls import C50Control
from rparity.c50._data import Reader
from rparity.c50._parts import Parameters, Report
from rparity.c50._training.cases import Attribute, Schema

_LEVEL = re.compile(r"(?:[^,\\]|\\.)+")
_ORDERED = "[ordered]"
_WIDEST_CALL = 500


def parts_from_r(item: RObject) -> tuple[Call, Parameters]:
    """The call and the parameters. R keeps no rows."""
    model_file = item["tree"].item() or item["rules"].item()
    if not model_file:
        raise DataError("it is empty, since its fit failed; R's summary has the reason")
    declared = _declarations(item)
    levels = {name: attribute.levels for name, attribute in declared.items()}
    if "Terms" in item:
        terms = terms_from_r(item["Terms"])
        known = {name: texts for name, texts in levels.items() if texts is not None}
        replay = replay_from_r(item["Terms"], terms, item.get("xlevels"), known)
    else:
        terms, replay = terms_of_columns(levels)
    labels = {replay.name(label): label for label in terms.variables}
    attributes = tuple(own._replace(label=labels[name]) for name, own in declared.items())
    classes = tuple(item["levels"].labels())
    response = Vector("factor", np.zeros(0, np.int32), classes)
    call = call_from_r(item["call"], "C50", "C5.0", terms, replay)
    parameters = Parameters(
        reader=Reader(Schema(attributes, classes), frozenset(terms.inputs), response, replay),
        control=C50Control(**{name: value.item() for name, value in item["control"].items()}),
        trials=int(item["trials"].numbers()[0]),
        makes_rules=item["rbm"].item(),
        cost_matrix=_costs(item.get("costMatrix")),
        rows=int(item["dims"].numbers()[0]),
        is_weighted=item["caseWeights"].item(),
        model_file=model_file,
        report=Report(item["output"].item(), item["size"].numbers(), _boost_results(item)),
    )
    return replace(call, echoed=deparsed(item["call"], _WIDEST_CALL)), parameters


def _declarations(item: RObject) -> dict[str, Attribute]:
    """The predictors as the names file has them, whose lines follow the outcome's."""
    lines = [line for line in item["names"].item().split("\n") if line and line[0] != "|"]
    declared = {}
    for name, line in zip(item["predictors"].labels(), lines[2:], strict=False):
        values = re.split(r"(?<!\\): ", line, maxsplit=1)[1].removesuffix(".")
        texts = _LEVEL.findall(values.removeprefix(_ORDERED))
        levels = tuple(re.sub(r"\\(.)", r"\1", text) for text in texts)
        if values == "continuous":
            declared[name] = Attribute(name, name, "double")
        else:
            kind: Kind = "ordered" if values.startswith(_ORDERED) else "factor"
            declared[name] = Attribute(name, name, kind, levels)
    return declared


def _costs(matrix: RObject) -> pd.DataFrame | None:
    return pd.DataFrame(matrix.numbers(), *matrix.dimnames) if matrix else None


def _boost_results(item: RObject) -> pd.DataFrame | None:
    columns = {
        name: column.labels() if name == "Data" else column.numbers()
        for name, column in item.get("boostResults").items()
    }
    counts = dict.fromkeys(columns.keys() & {"Trial", "Size", "Errors"}, int)
    return pd.DataFrame(columns).astype(counts) if columns else None
