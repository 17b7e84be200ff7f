"""R's `drop1` and `add1` for any regression: each changed formula is fitted anew."""

from collections.abc import Mapping, Sequence

import numpy as np

from rparity._core.errors import DataError
from rparity._core.formula.update import change_of_terms, updated_terms
from rparity._core.regression.protocol import Criterion, RegressionProtocol
from rparity._core.regression.scope import Candidate
from rparity._core.regression.significance import chi_squared_column
from rparity._core.regression.tables import Anova, Column
from rparity._core.runtime.job import Job
from rparity._core.values.format import format_number

_MASS_NAMES = {"Pr(>Chi)": "Pr(Chi)", "F value": "F Value", "Pr(>F)": "Pr(F)"}


def changed_model(model: RegressionProtocol, sign: str, term: Candidate) -> RegressionProtocol:
    """The model with ("+") or without ("-") a term, which must leave its rows as they are."""
    change = change_of_terms(sign, [term.expression])
    changed = model._refitted(updated_terms(model._terms.formula, change).formula)
    require_same_count(model, changed, f"{sign} {term.label}")
    return changed


def require_same_count(model: RegressionProtocol, changed: RegressionProtocol, step: str) -> None:
    """A term whose variable has missing values takes rows with it, or gives them back."""
    if changed._count() != model._count():
        raise DataError(
            f"number of rows in use has changed from {model._count():,.10g} to "
            f"{changed._count():,.10g} at the step {step!r}: "
            "drop the rows with missing values first."
        )


def by_refitting(
    model: RegressionProtocol, sign: str, candidates: Sequence[Candidate], criterion: Criterion
) -> Anova:
    """The table of each candidate's `extractAIC`, with a likelihood-ratio test if asked."""
    found = [model._step_criterion(criterion.scale, criterion.k)]
    with Job(criterion.function, len(candidates)) as job:
        for term in candidates:
            changed = changed_model(model, sign, term)
            found.append(changed._step_criterion(criterion.scale, criterion.k))
            job.advance()
    used, values = np.array(found, dtype=float).T
    direction = 1 if sign == "+" else -1
    dfs = [None, *(direction * (used[1:] - used[0]) + 0.0).tolist()]
    columns: dict[str, Column] = {"Df": dfs, "AIC": values.tolist()}
    if criterion.test:
        misfits = values - criterion.k * used
        statistics = [None, *(direction * (misfits[0] - misfits[1:]) + 0.0).tolist()]
        tested = [df and max(df, 0) for df in dfs]  # strata that go may free aliased columns
        columns |= {"LRT": statistics, "Pr(>Chi)": chi_squared_column(statistics, tested)}
    return term_table(model._formula_lines(), sign, candidates, columns, criterion)


def term_table(
    formula_lines: Sequence[str],
    sign: str,
    candidates: Sequence[Candidate],
    columns: Mapping[str, Column],
    criterion: Criterion,
) -> Anova:
    """The columns under R's heading, with a row for the present model and for each candidate."""
    title = "additions" if sign == "+" else "deletions"
    heading = [f"Single term {title}", "", "Model:", *formula_lines]
    if criterion.scale:
        heading += ["", f"scale:  {format_number(criterion.scale)} ", ""]
    if criterion.is_from_mass:
        columns = {_MASS_NAMES.get(name, name): column for name, column in columns.items()}
    return Anova("\n".join(heading), ["<none>", *(one.label for one in candidates)], columns)
