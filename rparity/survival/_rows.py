"""From a survival formula to its rows: the response, strata, clusters and model matrix."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rparity._core.errors import DataError, FormulaError, RQuirkWarning, listing, warn
from rparity._core.formula.contrasts import Contrast
from rparity._core.formula.deparse import deparse
from rparity._core.formula.design import Design, plan_design
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.quote import call_of
from rparity._core.formula.request import Request, row_values
from rparity._core.formula.responses import INTERVALS, crossed_groups
from rparity._core.formula.syntax import Chain, Expression, Formula, FunctionCall, Group, Name
from rparity._core.formula.terms import Terms, expand_terms
from rparity._core.formula.update import change_of_terms, updated_terms
from rparity._core.regression.checks import checked_rows, refuse_values
from rparity._core.regression.records import Inputs
from rparity._core.survival.kaplan_meier import are_fractional
from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.frames import row_label
from rparity._core.values.vector import Vector, recoded
from rparity.survival._response import Surv

GROUPINGS = ("cluster", "id")
_PADDING = re.compile(r" +(?=,|$)")


def request_of(
    formula: Any, data: Any, *, cluster: Any = None, id: Any = None, env: Any = None, **given: Any
) -> Request:
    """A request whose `by_row` may also have the `GROUPINGS`."""
    if isinstance(env, Mapping):
        env = {name: v._vector if isinstance(v, Surv) else v for name, v in env.items()}
    request = Request.of(formula, data, env=env, **given)
    for name, value in zip(GROUPINGS, (cluster, id), strict=True):
        if value is not None:
            values, known = row_values(name, value, request.data), request.env
            if env and isinstance(values, Expression):
                known = known | Request.of(Formula(None, values), data, env=env).env
            request = replace(request, by_row=request.by_row | {name: values}, env=known)
    return request


def calls_of(function: str, terms: Terms) -> dict[str, FunctionCall]:
    """The inputs that are calls of a special function, such as "strata", by label."""
    found = {label: terms.variables[label] for label in terms.inputs}
    return {
        n: e for n, e in found.items() if isinstance(e, FunctionCall) and e.function == function
    }


def with_cluster_as_argument(request: Request) -> Request:
    """As in R, a term `cluster(x)` leaves the formula and becomes the argument."""
    terms = expand_terms(request.formula, request.data.columns.tolist())
    if not (found := calls_of("cluster", terms)):
        return request
    (label, call), *others = found.items()
    if others or len(call.arguments) != 1 or any(label in t and t != (label,) for t in terms.terms):
        raise FormulaError("A formula can have one cluster() of one variable, in no interaction.")
    if "cluster" in request.by_row:
        warn("cluster appears both in a formula and as an argument, formula term ignored")
    formula = updated_terms(terms.formula, change_of_terms("-", [call])).formula
    by_row = {"cluster": call.arguments[0].value, **request.by_row}
    return replace(request, formula=formula, by_row=by_row)


@dataclass(frozen=True, eq=False)
class Rows:
    """A model frame, with each row's cluster and subject numbered from 0."""

    frame: ModelFrame
    cluster: Ints | None = None
    id: Ints | None = None

    @classmethod
    def of(cls, request: Request) -> Self:
        """A row without its cluster or subject is incomplete."""
        given = {name: request.by_row[name] for name in GROUPINGS if name in request.by_row}
        if not given:
            return cls(build_frame(request))
        calls, computed = {}, {}
        for name, values in given.items():
            is_array = isinstance(values, Vector)
            calls[name] = call_of("cluster", Name(f".{name}") if is_array else Group(values))  # type: ignore[arg-type]
            if isinstance(values, Vector):
                if len(values) != request.row_count or values.is_matrix:
                    raise DataError(f"{name} must have one value for each row of the data.")
                computed[deparse(calls[name])] = values
        # A variable that the formula removes is still evaluated, and still drops rows.
        right = Chain(Group(request.formula.right), tuple(("-", call) for call in calls.values()))
        longer = replace(request, formula=replace(request.formula, right=right))
        frame = build_frame(longer, computed=computed)
        codes = {name: _numbered(frame, deparse(call)) for name, call in calls.items()}
        terms = expand_terms(request.formula, request.data.columns.tolist())
        return cls(_with_terms(frame, terms), **codes)

    def robustness(self, robust: bool | None) -> tuple[bool, Ints | None]:
        """Whether errors are robust, by R's default if `robust` is None, and their clusters."""
        if robust is None:
            events = self.frame.response.values[:, -1]
            repeats = self.id is not None and np.bincount(self.id, events).max() > 1
            robust = self.cluster is not None or repeats or are_fractional(self.frame.weights)
        elif not robust and self.cluster is not None:
            warn("cluster specified with robust=FALSE, cluster ignored")
        clusters = self.id if self.cluster is None else self.cluster
        return bool(robust), clusters if robust else None


@dataclass(frozen=True, eq=False)
class Training:
    """The inputs of a model's fit."""

    frame: ModelFrame


def _numbered(frame: ModelFrame, label: str) -> Ints:
    vector = frame.variables[label]
    refuse_values(frame, label, vector.numbers(), vector.missing(), "Each row needs its group")
    values = vector.values if vector.integers is None else vector.integers
    return np.unique(values, return_inverse=True)[1]


def _with_terms(frame: ModelFrame, terms: Terms) -> ModelFrame:
    kept = [*frame.responses, *terms.variables]
    replay = replace(
        frame.replay,
        recipes={label: frame.replay.recipes[label] for label in kept},
        removed=tuple(label for label in frame.replay.removed if label in kept),
    )
    variables = {label: frame.variables[label] for label in terms.variables}
    return replace(frame, terms=terms, variables=variables, replay=replay)


def checked_response(frame: ModelFrame, function: str) -> Vector:
    """The response, which must be a `Surv` without missing values."""
    response, label = frame.response, frame.response_label
    if response.kind != "surv":
        raise FormulaError(
            f"The response of {function}() must be a survival object, as in "
            f"'Surv(time, status) ~ x', but it is {label}."
        )
    missing = np.isnan(response.values)
    refuse_values(frame, label, response.values, missing, "missing values cannot be fitted")
    return response


def follow_up(frame: ModelFrame, function: str, timefix: bool) -> FollowUp:
    """A right-censored or start-stop response, with near ties merged if `timefix`."""
    response, label = checked_response(frame, function), frame.response_label
    if response.columns == INTERVALS:
        raise DataError(
            f"{function}() takes right-censored or start-stop times, but {label} is left- or "
            "interval-censored. survreg() takes those."
        )
    rows = FollowUp.of(response.values)
    if (negative := rows.stop < 0).any():
        warn(
            f"{label} has a negative time in {row_label(frame.index, negative)}. As in R it is "
            "used as it stands; see whether two dates were swapped.",
            RQuirkWarning,
        )
    rows = rows.with_near_ties_merged() if timefix else rows
    if rows.start is not None and (empty := rows.start >= rows.stop).any():
        raise DataError(
            f"In {row_label(frame.index, empty)}, the interval of {label} has effective length 0: "
            "its start and stop differ only by rounding. Drop the row, or pass timefix=False."
        )
    return rows


def warn_if_no_events(frame: ModelFrame, rows: FollowUp, consequence: str) -> None:
    """R answers without a word."""
    if not rows.event.any():
        warn(f"{frame.response_label} has no events, so {consequence}.", RQuirkWarning)


def weights_and_offset(frame: ModelFrame) -> tuple[Floats, Floats]:
    """Those of a regression, whose inputs must be finite and whose weights positive."""
    status = Vector("double", frame.response.values[:, -1])
    weights, offset = checked_rows(replace(frame, responses={frame.response_label: status}))
    refuse_values(frame, "the weight", weights, weights <= 0, "Invalid weights, must be >0")
    return weights, offset


def groups_of(frame: ModelFrame, labels: list[str], *, short: bool = False) -> Vector | None:
    """The combinations of these variables that occur, if there are any variables."""
    if not labels:
        return None
    variables = [(frame.name(label), frame.variables[label]) for label in labels]
    groups = crossed_groups(variables, short=short)
    if (missing := groups.missing()).any():
        raise DataError(
            f"One of {listing(labels)} is missing in {row_label(frame.index, missing)}."
        )
    return groups


def strata_of(frame: ModelFrame) -> Vector | None:
    """Each row's stratum, if the formula has any."""
    return groups_of(frame, list(calls_of("strata", frame.terms)), short=True)


def new_strata(terms: Terms, levels: tuple[str, ...], scope: Scope) -> Ints:
    """For new rows, the position of the stratum among the fit's `levels`, or -1 for NA."""
    variables = [(label, scope.column(call)) for label, call in calls_of("strata", terms).items()]
    found = crossed_groups(variables, short=True)
    # Labels are padded to the widest level at hand, which other rows need not have.
    places = {_PADDING.sub("", level): place for place, level in enumerate(levels)}
    labels = [_PADDING.sub("", level) for level in found.levels]
    if unseen := [label for label in labels if label not in places]:
        raise DataError(
            f"newdata has the new level {listing(unseen)} of the strata; the fit knows "
            f"{listing(levels, 10)}."
        )
    return recoded(found.values, [places[label] for label in labels])


def design_without_strata(
    frame: ModelFrame, contrasts: Mapping[str, Contrast], *, absorbs_intercept: bool
) -> Design:
    """Strata give columns only in interactions. A Cox model codes factors as if with intercept."""
    terms, strata = frame.terms, calls_of("strata", frame.terms)
    crossed = {label for term in terms.terms if len(term) > 1 for label in term}
    planned = tuple(term for term in terms.terms if term[0] not in strata or term[0] in crossed)
    if planned != terms.terms:  # R writes the formula anew, which may turn an interaction round
        order = list(dict.fromkeys(label for term in planned for label in term))
        planned = tuple(tuple(sorted(term, key=order.index)) for term in planned)
    reduced = replace(terms, terms=planned, intercept=terms.intercept or absorbs_intercept)
    design = plan_design(replace(frame, terms=reduced), contrasts)
    is_kept = [design.intercept and not absorbs_intercept]
    is_kept += [len(term) > 1 or term[0] not in strata for term in planned]
    columns = np.flatnonzero(np.array(is_kept)[design.assign])
    return replace(
        design,
        intercept=is_kept[0],
        parts=tuple(parts for parts, kept in zip(design.parts, is_kept[1:], strict=True) if kept),
        names=[design.names[column] for column in columns],
        assign=np.cumsum([0, *is_kept[1:]])[design.assign[columns]],
    )


def columns_by_term(inputs: Inputs) -> dict[str, Ints]:
    """The places of each term's columns, by its label."""
    design, labels = inputs.design, {frozenset(term): ":".join(term) for term in inputs.terms.terms}
    return {
        labels[frozenset(part.label for part in parts)]: np.flatnonzero(design.assign == number)
        for number, parts in enumerate(design.parts, start=1)
    }


def rows_by_group(codes: Ints | None, rows: int) -> list[Ints]:
    """The positions of each group's rows, in order. Without codes there is one group."""
    if codes is None:
        return [np.arange(rows)]
    sizes = np.bincount(codes)
    narrow = codes.astype(np.min_scalar_type(len(sizes)))  # which NumPy sorts by counting
    return np.split(np.argsort(narrow, kind="stable"), np.cumsum(sizes)[:-1])


def summed_by_group(values: Floats, codes: Ints | None) -> Floats:
    """R's `rowsum` of a matrix. Without codes, each row is a group."""
    if codes is None:
        return values
    sums = np.zeros((codes.max() + 1, values.shape[1]))
    for place, column in enumerate(values.T):
        sums[:, place] = np.bincount(codes, column)
    return sums
