"""R's `step` and MASS's `stepAIC`: add and drop single terms while the AIC falls."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import pandas as pd

from rparity._core.arguments import choice, refuse_unknown
from rparity._core.errors import FitError, RQuirkWarning, warn
from rparity._core.formula.syntax import FunctionCall
from rparity._core.formula.terms import Terms
from rparity._core.regression.protocol import Criterion, RegressionProtocol
from rparity._core.regression.records import Selection
from rparity._core.regression.scope import Candidate, addable, candidates_of, droppable, in_scope
from rparity._core.regression.single_terms import changed_model
from rparity._core.regression.tables import Anova
from rparity._core.values.arithmetic import round_to
from rparity._core.values.format import format_number

_SAME_AIC = 0.01


class Search(NamedTuple):
    """The smallest and the largest model, where None bars the way to it, and the limits."""

    lower: list[Candidate] | None
    upper: list[Candidate] | None
    steps: int
    trace: bool

    @classmethod
    def of(cls, terms: Terms, scope: Any, direction: str | None, steps: int, trace: bool) -> Self:
        """From R's arguments."""
        way = direction if direction is not None else "backward" if scope is None else "both"
        way = choice("direction", way, ("both", "backward", "forward"))
        ends = dict(scope) if isinstance(scope, Mapping) else {"upper": scope}
        refuse_unknown("scope", ends, ("lower", "upper"))
        found = {end: in_scope(terms, given) for end, given in ends.items() if given is not None}
        lower, upper = found.get("lower", []), found.get("upper")
        if scope is None:
            upper = candidates_of(terms)
        return cls(
            None if way == "forward" else lower, None if way == "backward" else upper, steps, trace
        )


class _Move(NamedTuple):
    sign: str
    term: Candidate | None
    label: str
    cells: dict[str, float | None]


class _Stage(NamedTuple):
    """A row of the path."""

    label: str
    deviance: float
    df: float
    value: float

    @classmethod
    def of(cls, model: RegressionProtocol, label: str, criterion: Criterion) -> Self:
        used, value = model._step_criterion(criterion.scale, criterion.k)
        return cls(label, model._step_deviance(), model._step_count(criterion) - used, value)


def stepwise(
    first: RegressionProtocol, search: Search, criterion: Criterion
) -> tuple[RegressionProtocol, Selection]:
    """The last model, and R's table of the way to it."""
    model, path = first, [_Stage.of(first, "", criterion)]
    if math.isnan(path[0].value) or path[0].value == -math.inf:
        state = "not defined" if math.isnan(path[0].value) else "-infinity"
        raise FitError(
            f"AIC is {state} for this model, so {criterion.function!r} cannot proceed. Use drop1()."
        )
    if search.trace:
        print(f"Start:  {_state(model, path[0].value)}")
    while len(path) <= search.steps and (move := _best_move(model, search, criterion)):
        assert move.term is not None
        model = changed_model(model, move.sign, move.term)
        stage = _Stage.of(model, move.label, criterion)
        if search.trace:
            print(f"\nStep:  {_state(model, stage.value)}")
        if stage.value >= path[-1].value + 1e-7:
            warn(
                f"The step '{move.label}' raised the AIC, yet as in R its model is the result.",
                RQuirkWarning,
            )
            break
        path.append(stage)
    return model, _selection(first, model, path, criterion)


def _state(model: RegressionProtocol, value: float) -> str:
    rounded = format_number(float(round_to(value, 2)))
    return "\n".join([f"AIC={rounded}", *model._formula_lines(), ""])


def _best_move(model: RegressionProtocol, search: Search, criterion: Criterion) -> _Move | None:
    leaving = [] if search.lower is None else droppable(model._terms, search.lower)
    joining = [] if search.upper is None else addable(model._terms, search.upper)
    if criterion.is_from_mass:
        leaving = [term for term in leaving if not _is_strata(term)]
    moves: list[_Move] = []
    for sign, candidates in (("-", leaving), ("+", joining)):
        if candidates:
            table = model._changed_terms(sign, candidates, criterion)
            moves += _moves(sign, candidates, table)[bool(moves) :]
            if sign == "-" and (free := _free_moves(moves, criterion)):
                return free[-1]
    if not moves:
        return None
    moves = [move for move in moves if move.cells["Df"] != 0]
    moves.sort(key=_criterion_of)
    if search.trace:
        columns = {name: [move.cells.get(name) for move in moves] for name in moves[0].cells}
        print(type(table)("", [move.label for move in moves], columns))
    return moves[0] if moves[0].term else None


def _free_moves(moves: list[_Move], criterion: Criterion) -> list[_Move]:
    """Those that cost no degree of freedom; for stepAIC, only if they leave the AIC as it is."""
    free = [move for move in moves if move.cells["Df"] == 0]
    if not free or not criterion.is_from_mass:
        return free
    present = _criterion_of(moves[0])
    harmless = [move for move in free if not abs(_criterion_of(move) - present) > _SAME_AIC]
    if len(harmless) < len(free):
        warn("0 df terms are changing AIC")
    return harmless


def _is_strata(term: Candidate) -> bool:
    return isinstance(term.expression, FunctionCall) and term.expression.function == "strata"


def _criterion_of(move: _Move) -> float:
    if not move.cells.keys() & {"AIC", "Cp"}:
        raise FitError("AIC is infinite for this model, so 'step' cannot proceed. Use drop1().")
    value = move.cells.get("AIC", move.cells.get("Cp"))
    return math.inf if value is None or math.isnan(value) else value


def _moves(sign: str, candidates: list[Candidate], table: Anova) -> list[_Move]:
    labels = [table._rows[0], *(f"{sign} {label}" for label in table._rows[1:])]
    return [
        _Move(sign, term, labels[row], {name: cells[row] for name, cells in table._columns.items()})
        for row, term in enumerate([None, *candidates])
    ]


def _selection(
    first: RegressionProtocol, last: RegressionProtocol, path: list[_Stage], criterion: Criterion
) -> Selection:
    is_mallows = criterion.scale and first.engine in ("lm", "aov") and not criterion.is_from_mass
    name = "Cp" if is_mallows else "AIC"
    table = pd.DataFrame(path, columns=["Step", "Resid. Dev", "Resid. Df", name])
    table = table.assign(Df=table["Resid. Df"].diff(), Deviance=table["Resid. Dev"].diff().abs())
    table = table[["Step", "Df", "Deviance", "Resid. Df", "Resid. Dev", name]]
    if not criterion.is_from_mass:
        return Selection(table)
    heading = [
        *("Stepwise Model Path ", "Analysis of Deviance Table", ""),
        *("Initial Model:", *first._formula_lines(), ""),
        *("Final Model:", *last._formula_lines(), "", ""),
    ]
    return Selection(table.assign(Df=table["Df"].abs()), "\n".join(heading))
