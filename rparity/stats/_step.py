"""R's `step`: add and drop single terms while the AIC falls."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

import pandas as pd

from rparity._core.arguments import choice, refuse_unknown
from rparity._core.errors import DataError, FitError, RQuirkWarning, warn
from rparity._core.formula.syntax import Formula
from rparity._core.formula.terms import Terms
from rparity._core.formula.update import change_of_terms, updated_terms
from rparity._core.values.arithmetic import round_to
from rparity._core.values.format import format_number
from rparity.stats._anova import formula_lines
from rparity.stats._fit import Fit
from rparity.stats._scope import Candidate, addable, candidates_of, droppable, in_scope
from rparity.stats._single_terms import Criterion, additions, deletions
from rparity.stats._tables import Anova


class Range(NamedTuple):
    """The smallest and the largest model; None bars the way to it."""

    lower: list[Candidate] | None
    upper: list[Candidate] | None

    @classmethod
    def of(cls, terms: Terms, scope: Any, direction: str | None) -> Self:
        """From the arguments `scope` and `direction`."""
        way = direction if direction is not None else "backward" if scope is None else "both"
        way = choice("direction", way, ("both", "backward", "forward"))
        ends = dict(scope) if isinstance(scope, Mapping) else {"upper": scope}
        refuse_unknown("scope", ends, ("lower", "upper"))
        found = {end: in_scope(terms, given) for end, given in ends.items() if given is not None}
        lower, upper = found.get("lower", []), found.get("upper")
        if scope is None:
            upper = candidates_of(terms)
        return cls(None if way == "forward" else lower, None if way == "backward" else upper)


class _Move(NamedTuple):
    sign: str
    term: Candidate | None
    cells: dict[str, float | None]

    @property
    def label(self) -> str:
        return f"{self.sign} {self.term.label}" if self.term else "<none>"


def stepwise(
    fit: Fit,
    refit: Callable[[Formula], Fit],
    limits: Range,
    criterion: Criterion,
    steps: int,
    trace: bool,
) -> tuple[Fit, pd.DataFrame]:
    """The last model, and R's table of the way to it."""
    used, value = fit.step_criterion(criterion.scale, criterion.k)
    if math.isnan(value) or value == -math.inf:
        state = "not defined" if math.isnan(value) else "-infinity"
        raise FitError(f"AIC is {state} for this model, so 'step' cannot proceed. Use drop1().")
    path = [("", fit.estimate.deviance, fit.count - used, value)]
    if trace:
        print(f"Start:  {_state(fit, value)}")
    while len(path) <= steps and (move := _best_move(fit, limits, criterion, trace)):
        assert move.term is not None
        change = change_of_terms(move.sign, [move.term.expression])
        before, fit = fit, refit(updated_terms(fit.frame.terms.formula, change).formula)
        if fit.count != before.count:
            raise DataError(
                f"number of rows in use has changed from {before.count:,} to {fit.count:,} at the "
                f"step '{move.label}': drop the rows with missing values first."
            )
        used, value = fit.step_criterion(criterion.scale, criterion.k)
        if trace:
            print(f"\nStep:  {_state(fit, value)}")
        if value >= path[-1][-1] + 1e-7:
            warn(
                f"The step '{move.label}' raised the AIC, yet as in R its model is the result.",
                RQuirkWarning,
            )
            break
        path.append((move.label, fit.estimate.deviance, fit.count - used, value))
    return fit, _path_table(path, "Cp" if criterion.scale and fit.is_linear else "AIC")


def _state(fit: Fit, value: float) -> str:
    return "\n".join([f"AIC={format_number(float(round_to(value, 2)))}", *formula_lines(fit), ""])


def _best_move(fit: Fit, limits: Range, criterion: Criterion, trace: bool) -> _Move | None:
    terms = fit.frame.terms
    leaving = [] if limits.lower is None else droppable(terms, limits.lower)
    joining = [] if limits.upper is None else addable(terms, limits.upper)
    moves = _moves("-", leaving, deletions(fit, leaving, criterion)) if leaving else []
    if free := [move for move in moves if move.cells["Df"] == 0]:
        return free[-1]
    if joining:
        moves += _moves("+", joining, additions(fit, joining, criterion))[bool(moves) :]
    if not moves:
        return None
    moves = [move for move in moves if move.cells["Df"] != 0]
    moves.sort(key=_criterion_of)
    if trace:
        columns = {name: [move.cells.get(name) for move in moves] for name in moves[0].cells}
        print(Anova("", [move.label for move in moves], columns))
    return moves[0] if moves[0].term else None


def _criterion_of(move: _Move) -> float:
    value = move.cells.get("AIC", move.cells.get("Cp"))
    if value is None:
        raise FitError("AIC is infinite for this model, so 'step' cannot proceed. Use drop1().")
    return math.inf if math.isnan(value) else value


def _moves(sign: str, candidates: list[Candidate], table: Anova) -> list[_Move]:
    return [
        _Move(sign, term, {name: column[row] for name, column in table._columns.items()})
        for row, term in enumerate([None, *candidates])
    ]


def _path_table(path: list[tuple[str, float, int, float]], criterion: str) -> pd.DataFrame:
    table = pd.DataFrame(path, columns=["Step", "Resid. Dev", "Resid. Df", criterion])
    table = table.assign(Df=table["Resid. Df"].diff(), Deviance=table["Resid. Dev"].diff().abs())
    return table[["Step", "Df", "Deviance", "Resid. Df", "Resid. Dev", criterion]]
