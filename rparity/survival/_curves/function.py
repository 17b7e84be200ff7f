"""survival's `survfit`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number, strict, whole_number
from rparity._core.errors import ArgumentError, DataError, FormulaError, RQuirkWarning, warn
from rparity._core.formula.deparse import deparse_lines
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.request import Request
from rparity._core.model.call import Call
from rparity._core.model.model import Model
from rparity._core.regression.checks import require_weight
from rparity._core.survival.curve import CONF_LOWER, CONF_TYPES, Confidence
from rparity._core.survival.kaplan_meier import kaplan_meier
from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arrays import Ints
from rparity._core.values.vector import Vector
from rparity.survival._curves.classes import Survfit
from rparity.survival._rows import (
    Rows,
    calls_of,
    follow_up,
    groups_of,
    request_of,
    rows_by_group,
    warn_if_no_events,
)

# R's older argument `type`, as `stype` and `ctype`.
_TYPES = {"kaplan-meier": (1, 1), "fleming-harrington": (2, 1), "fh2": (2, 2)}
_DEFAULTS = {"stype": 1, "ctype": 1, "conf.type": "log", "conf.int": 0.95, "conf.lower": "usual"}
_DEFAULTS |= {"se.fit": True, "timefix": True}
_ECHO_WIDTH = 70


@strict
def survfit(
    formula: str,
    data: Any = None,
    *,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    stype: int = 1,
    ctype: int = 1,
    id: Any = None,
    cluster: Any = None,
    robust: bool | None = None,
    timefix: bool = True,
    se_fit: bool = True,
    conf_int: float = 0.95,
    conf_type: str = "log",
    conf_lower: str = "usual",
    start_time: float | None = None,
    type: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> Survfit:
    """Estimate a survival curve for each group.

    See Kaplan and Meier (1958), "Nonparametric estimation from incomplete observations", *JASA*
    53. The curves of a Cox model are `m.survfit()`.

    Args:
        formula: Such as "Surv(time, status) ~ sex". Each combination of values is a group.
        data: A data frame.
        weights: An R expression as text, or an array.
        subset: The rows to use: an R condition as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        stype: 1 for the product-limit estimate, or 2 for exp(-cumhaz).
        ctype: 1 for Nelson and Aalen's hazard, or 2 for Fleming and Harrington's, with ties split.
        id: The subject of each row.
        cluster: Groups of rows that are not independent, for robust errors.
        robust: Use the infinitesimal jackknife; by default with a cluster, a fractional weight,
            or a subject with several events.
        timefix: Merge times that differ only by rounding.
        se_fit: Give standard errors and limits.
        conf_int: The coverage of the limits.
        conf_type: Their scale: "log", "log-log", "plain", "logit", "arcsin" or "none".
        conf_lower: "usual", or the wider lower limit "peto" or "modified".
        start_time: Condition on surviving to this time.
        type: "kaplan-meier", "fleming-harrington" or "fh2", in place of `stype` and `ctype`.
        env: Values for the formula's names that are not columns.

    Returns:
        The curves.

    Examples:
        >>> from rparity import datasets
        >>> survfit("Surv(time, cens) ~ horTh", datasets.GBSG2()).median()["50"].to_dict()
        {'horTh=no': 1528.0, 'horTh=yes': 2018.0}
    """
    if isinstance(formula, Model):
        raise ArgumentError("The curves of a Cox model are a method: write m.survfit(newdata).")
    by_row = {"weights": weights, "subset": subset, "cluster": cluster, "id": id}
    request = request_of(formula, data, na_action=na_action, env=env, **by_row)
    if type is not None:
        stype, ctype = _TYPES[choice("type", type, _TYPES)]
    stype, ctype = whole_number("stype", stype, 1, 2), whole_number("ctype", ctype, 1, 2)
    confidence, has_errors = confidence_of(conf_int, conf_type, conf_lower), flag("se_fit", se_fit)
    start = None if start_time is None else number("start_time", start_time)
    rows = Rows.of(request)
    frame, groups = rows.frame, _groups(rows.frame)
    times = follow_up(frame, "survfit", flag("timefix", timefix))
    warn_if_no_events(frame, times, "the curves stay at 1")
    if frame.weights is not None:
        require_weight(frame.weights)
    is_robust, clusters = rows.robustness(None if robust is None else flag("robust", robust))
    if is_robust and stype != ctype:
        warn(
            "As in R, robust limits and a summary's errors are on the wrong scale where stype and "
            "ctype differ. Set both to 1, or both to 2.",
            RQuirkWarning,
        )
    members = _members(groups, times, start)
    weighted = [
        (times.take(own), None if frame.weights is None else frame.weights[own])
        for own in members.values()
    ]
    curves = [
        kaplan_meier(
            *group,
            robust=is_robust,
            clusters=None if clusters is None else clusters[own],
            from_hazard=stype == 2,
            split_ties=ctype == 2,
        )
        for group, own in zip(weighted, members.values(), strict=True)
    ]
    in_r: dict[str, Any] = {"stype": stype, "ctype": ctype, "robust": robust, "timefix": timefix}
    in_r |= {"se.fit": has_errors, "start.time": start, "conf.int": confidence.level}
    in_r |= {"conf.type": confidence.scale, "conf.lower": confidence.lower}
    ids = rows.id
    return Survfit(
        _curves=[[replace(curve, confidence=confidence) for curve in curves]],
        _labels=pd.Index(list(members)) if len(members) > 1 else None,
        _echo=echo_of("survfit", request, {n: v for n, v in in_r.items() if v != _DEFAULTS.get(n)}),
        _note=frame.missingness_note(),
        _has_errors=has_errors,
        _start_time=start,
        _rows=weighted,
        n=np.array([len(own) for own in members.values()]),
        n_id=None if ids is None else np.array([len(set(ids[own])) for own in members.values()]),
        conf_int=confidence.level,
        conf_type=confidence.scale,
        t0=origin_of(times) if start is None else start,
    )


def confidence_of(level: float, scale: str, lower: str = "usual") -> Confidence:
    """From the arguments `conf_int`, `conf_type` and `conf_lower`."""
    if not 0 < number("conf_int", level) < 1:
        raise ArgumentError(f"conf_int must lie between 0 and 1, as in 0.95, not {level}.")
    scale, lower = choice("conf_type", scale, CONF_TYPES), choice("conf_lower", lower, CONF_LOWER)
    return Confidence(float(level), scale, lower)


def origin_of(times: FollowUp) -> float:
    """Where curves start: at 0, unless some time is negative."""
    return float((times.stop if times.start is None else times.start).min(initial=0))


def echo_of(function: str, request: Request, arguments: dict[str, Any]) -> str:
    """The call of a function that fits no model, as R prints it."""
    call = Call("survival", function, request, arguments)
    return "\n".join(deparse_lines(call.expression(), _ECHO_WIDTH))


def group_labels(frame: ModelFrame, function: str) -> list[str]:
    """The terms of a formula that only lists variables."""
    if crossed := [":".join(term) for term in frame.terms.terms if len(term) > 1]:
        raise FormulaError(
            f"Interaction terms such as {crossed[0]} are not valid for {function}(). "
            "Join the variables with +, which gives every combination."
        )
    if calls_of("cluster", frame.terms):
        warn(f"As in R, {function}() takes a cluster() term for one more group.", RQuirkWarning)
    return frame.terms.labels


def _groups(frame: ModelFrame) -> Vector | None:
    if frame.offset is not None:
        warn("Offset term ignored")
    return groups_of(frame, group_labels(frame, "survfit"))


def _members(groups: Vector | None, times: FollowUp, start: float | None) -> dict[str, Ints]:
    """The rows of each curve, by label."""
    labels = ("",) if groups is None else groups.levels
    members = rows_by_group(None if groups is None else groups.values, len(times.stop))
    if start is not None:
        members = [own[times.stop[own] >= start] for own in members]
    if not (kept := {label: own for label, own in zip(labels, members, strict=True) if len(own)}):
        raise DataError(f"No rows are left: every time is before start_time, {start:g}.")
    return kept
