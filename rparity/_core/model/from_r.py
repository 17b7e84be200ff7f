"""What every engine needs to load a model that R saved: its call, its terms and its frame."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, FormulaError, RParityError
from rparity._core.formula.contrasts import Contrast
from rparity._core.formula.deparse import deparse, deparse_lines, r_code, variable_name
from rparity._core.formula.evaluate import check_supported
from rparity._core.formula.frame import ModelFrame, total_offset
from rparity._core.formula.language import expression_of, fitted_in_r
from rparity._core.formula.parser import parse_expression
from rparity._core.formula.replay import ANY_TEXT, Recipe, Replay
from rparity._core.formula.request import ROW_ARGUMENTS, Request, RowValues
from rparity._core.formula.rows import NA_ACTIONS
from rparity._core.formula.syntax import Expression, Formula, FunctionCall, Name, names_in, walk
from rparity._core.formula.terms import Terms, expand_terms
from rparity._core.model.call import Call
from rparity._core.model.engines import ENGINES
from rparity._core.rfile.convert import MALFORMED
from rparity._core.rfile.objects import NULL, NUMBERS, RObject
from rparity._core.values.arrays import Bools
from rparity._core.values.vector import Vector, factor_of

# For each variable, by R's name for it: its levels, or values of its type.
Known = Mapping[str, Sequence[str | None] | Vector | RObject]

_LONGEST_ECHOED_VECTOR = 30
_LAST_DAY = 3_000_000  # in the year 10,000
_MOST_ENVIRONMENTS = 100
_WIDEST_VARIABLE = 50_000
_OF_COLUMNS = ("cbind", "Surv", "ifelse", "pmin", "pmax", "interaction", "strata", "difftime")
_ROW_NUMBER = re.compile(r"[1-9][0-9]{0,9}")


def model_from_r(item: RObject) -> Any:
    """The model, if an engine reads the object's own class, and otherwise None.

    A class that only inherits from one, as `rlm` does from `lm`, predicts and prints otherwise.
    """
    own = [name for name in item.classes if not name.endswith(".formula")][:1]
    for engine in ENGINES.values():
        if set(own) & set(engine.r_classes):
            try:
                model = engine.load(engine.model_class)._from_r(item)
                model._check_restored()
            except RParityError as error:
                raise DataError(f"R's {own[0]} model cannot be loaded: {error}") from None
            except (*MALFORMED, StopIteration, AssertionError) as error:
                raise DataError(f"R's {own[0]} model is malformed ({error!r})") from None
            return model
    for engine in ENGINES.values():
        for inherited in set(item.classes) & set(engine.r_classes):
            raise DataError(f"rparity loads R's {inherited} models, but not those of {own[0]}")
    return None


def deparsed(item: RObject, cutoff: float = 60) -> str:
    """R's `deparse` of any call or value, its lines joined by line breaks."""
    return "\n".join(deparse_lines(expression_of(item), cutoff))


def formula_from_r(item: RObject) -> Formula:
    """A formula or terms object. One that calls a function that rparity lacks is an error."""
    formula = expression_of(item)
    if not isinstance(formula, Formula):
        raise DataError(f"{item!r} stands where a formula should be")
    check_supported(formula)
    return formula


def terms_from_r(item: RObject, columns: Sequence[str] = ()) -> Terms:
    """A terms object, or a formula whose dot stands for `columns`."""
    terms = expand_terms(formula_from_r(item), columns)
    by_label = dict(zip(terms.labels, terms.terms, strict=True))
    labels = item.attr("term.labels").labels()
    if sorted(labels) == sorted(by_label):  # the order differs under `keep.order`
        return replace(terms, terms=tuple(by_label[label] for label in labels))
    return terms


def call_from_r(item: RObject, package: str, function: str, terms: Terms, replay: Replay) -> Call:
    """A call, which may be NULL, that echoes R's own words and whose request has no rows."""
    item = _without_data(item, function) if item else item
    given = {name: expression_of(part) for name, part in item.items()[1:] if name}
    # What cannot be evaluated gets a name that no data have, so a refit cannot leave it out.
    usable = {name: _usable(value) or Name(f".{name}") for name, value in given.items()}
    by_row: dict[str, RowValues] = {name: usable[name] for name in ROW_ARGUMENTS if name in usable}
    action = deparse(given["na.action"]).strip('"').split("::")[-1] if "na.action" in given else ""
    used = names_in(terms.formula) + [n for name in by_row for n in names_in(usable[name])]
    columns = [name for name in dict.fromkeys(used) if name not in replay.env]
    request = Request(
        terms.formula,
        pd.DataFrame(columns=columns),
        by_row,
        action if action in NA_ACTIONS else None,
        replay.env,
    )
    shared = ("formula", "data", "na.action", *ROW_ARGUMENTS)
    arguments = {name: value for name, value in usable.items() if name not in shared}
    return Call(package, function, request, arguments, echoed=deparsed(item) if item else None)


def _without_data(call: RObject, function: str) -> RObject:
    """`do.call` writes the function itself and the data into a call. They get names instead."""
    parts = [RObject("symbol", function) if call[0].type == "closure" else call[0]]
    for name, part in call.items()[1:]:
        if "data.frame" in part.classes:
            parts.append(RObject("symbol", name or "data"))
        elif part.type != "language" and len(part) > _LONGEST_ECHOED_VECTOR:
            parts.append(RObject("symbol", f".{name}"))
        else:
            parts.append(part)
    return RObject("language", parts, call.attributes)


def _usable(expression: Expression) -> Expression | None:
    try:
        return parse_expression(r_code(expression))
    except FormulaError:
        return None


def replay_from_r(item: RObject, terms: Terms, *known: Known | RObject) -> Replay:
    """How new data are read, by the `predvars` and `dataClasses` of R's terms object.

    Each of `known` is such as `xlevels` or a model frame, or a dict like them. The first that has
    a variable settles its levels, or its whole type.
    """
    found: dict[str, Any] = {}
    for source in reversed(known):
        if isinstance(source, RObject) and "data.frame" in source.classes:
            found.update((name, part.vector()) for name, part in source.items())
        else:
            found.update(source.items())
    classes = item.attr("dataClasses")
    data_classes = dict(zip(classes.names, classes.labels(), strict=True))
    written, predicting = (list(item.attr(name))[1:] for name in ("variables", "predvars"))
    predvars = {deparse(expression_of(v)): p for v, p in zip(written, predicting, strict=False)}
    left = terms.formula.response
    env = _constants_in(item.attr(".Environment"), terms)
    recipes, untyped = {}, []
    for label, part in {**({deparse(left): left} if left else {}), **terms.variables}.items():
        name = variable_name(part)
        template = _template(data_classes.get(name, ""), found.get(name))
        if template is None:
            template = Vector("double", np.empty(0))
            untyped.append(label)
        recipes[label] = Recipe(*fitted_in_r(part, predvars.get(label, NULL), env), template)
    wanted = {*terms.inputs, *terms.offsets}
    removed = tuple(label for label in terms.variables if label not in wanted)
    columns = {
        part.name: ANY_TEXT if t.kind == "character" else t
        for label, (part, _, t) in recipes.items()
        if isinstance(part, Name) and label not in untyped
    }
    large = [r.expression for label, r in recipes.items() if _is_large(r, found.get(label))]
    in_seconds = tuple(dict.fromkeys(name for part in large for name in names_in(part)))
    return Replay(recipes, env, (), removed, tuple(untyped), columns, in_seconds=in_seconds)


def _is_large(recipe: Recipe, stored: Any) -> bool:
    """Whether a call such as `ns(t, 3)` or `as.numeric(t)` met numbers too large for days."""
    if not isinstance(recipe.expression, FunctionCall):
        return False
    met = [recipe.constants.get(name, 0) for name in ("centres", "center", "knots")]
    if recipe.expression.function == "as.numeric" and isinstance(stored, Vector):
        met.append(stored.values)
    return any((np.abs(numbers) > _LAST_DAY).any() for numbers in met)


def _template(data_class: str, known: Any) -> Vector | None:
    """Values of the variable's type, without rows, or None if R kept no record of the type."""
    if isinstance(known, RObject):
        known = known.strings() if known.type == "character" else known.vector() if known else None
    if isinstance(known, Vector):
        is_text = known.kind == "character" and len(known)
        made = replace(known.as_factor(), kind="character") if is_text else known
        return made.without_rows()
    if known is not None:
        made = factor_of(np.empty(0, np.int32), known, ordered=data_class == "ordered")
        return replace(made, kind="character") if data_class == "character" else made
    if data_class.startswith("nmatrix."):
        width = min(int(data_class.removeprefix("nmatrix.")), _WIDEST_VARIABLE)
        return Vector("matrix", np.empty((0, width)))
    if data_class in ("numeric", "logical"):
        return Vector("double" if data_class == "numeric" else "logical", np.empty(0))
    return None


def _constants_in(environment: RObject, terms: Terms) -> dict[str, Vector]:
    """The script's values that the formula uses, such as breaks, if R saved them with it."""
    calls = [part for part in walk(terms.formula) if isinstance(part, FunctionCall)]
    options = {n for call in calls for _, part in call.arguments[1:] for n in names_in(part)}
    pooled = {n for call in calls if call.function in _OF_COLUMNS for n in names_in(call)}
    constants = {}
    for name in names_in(terms.formula):
        value = _looked_up(environment, name)
        is_vector = value.type in NUMBERS or value.type == "character"
        if is_vector and (len(value) == 1 or name in options - pooled):
            constants[name] = value.vector()
    return constants


def _looked_up(environment: RObject | None, name: str) -> RObject:
    for _ in range(_MOST_ENVIRONMENTS):
        if not environment or name in environment:
            break
        environment = environment.parent
    return environment.get(name) if environment else NULL


def contrasts_from_r(item: RObject) -> dict[str, Contrast]:
    """A model's `contrasts` component, as `plan_design` takes it."""
    return {name: Contrast.stored(name, part.contrast()) for name, part in item.items()}


def frame_from_r(item: RObject, terms: Terms, replay: Replay) -> ModelFrame:
    """A stored model frame, such as the `model` of an lm."""
    index = index_from_r(item.row_index())
    columns = {name: part.vector() for name, part in item.items()}
    if any(len(vector) != len(index) for vector in columns.values()):
        raise DataError("the columns of its model frame differ in length")
    # R puts the variables first, in the order of the formula.
    variables = dict(zip(replay.recipes, columns.values(), strict=False))
    for label, vector in variables.items():
        if vector.kind == "character":
            variables[label] = vector.with_levels(replay.recipes[label].template.levels)
    offsets = [variables[label] for label in terms.offsets]
    offsets += [columns["(offset)"]] if "(offset)" in columns else []
    action = item.attr("na.action")
    omitted, chosen_index = omitted_from_r(action, index)
    left = terms.formula.response
    return ModelFrame(
        terms=terms,
        responses={deparse(left): variables[deparse(left)]} if left else {},
        variables={label: variables[label] for label in terms.variables},
        weights=columns["(weights)"].values.ravel() if "(weights)" in columns else None,
        offset=total_offset(offsets),
        index=index,
        rows=np.flatnonzero(~omitted),
        na_action="na.exclude" if "exclude" in action.classes else "na.omit",
        omitted=omitted,
        chosen_index=chosen_index,
        made_factors=(),
        replay=replay,
    )


def index_from_r(names: Iterable[Any]) -> pd.Index:
    """R's row names, such as those of `residuals`, as labels: "1" is 0, and other text stays."""
    index = names if isinstance(names, pd.Index) else pd.Index(list(names))
    if index.dtype.kind not in "iu" and all(map(_ROW_NUMBER.fullmatch, index)):
        return index.astype(np.int64) - 1
    return index


def omitted_from_r(action: RObject, index: pd.Index) -> tuple[Bools, pd.Index]:
    """From `na.action` and the labels of the rows kept: which rows were removed, and all labels."""
    places = action.integers() - 1
    omitted = np.zeros(len(index) + len(places), dtype=bool)
    omitted[places] = True
    if not len(places):
        return omitted, index
    labels = index.append(index_from_r(action.names) if action.names else pd.Index(places))
    return omitted, labels[np.argsort(np.concatenate([np.flatnonzero(~omitted), places]))]
