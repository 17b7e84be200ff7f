"""R's `drop1` and `add1`: the model with one term less, or one more."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rparity._core.errors import RQuirkWarning, listing, warn
from rparity._core.formula.update import change_of_terms, updated_terms
from rparity._core.regression.checks import finite_products
from rparity._core.regression.fitting.scoring import rao_score
from rparity._core.regression.linear.anova import formula_lines
from rparity._core.regression.linear.cases import Cases
from rparity._core.regression.linear.fit import Fit, gaussian_misfit
from rparity._core.regression.protocol import Criterion
from rparity._core.regression.scope import Candidate
from rparity._core.regression.significance import chi_squared_column, f_column
from rparity._core.regression.single_terms import term_table
from rparity._core.regression.tables import Anova, Column
from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Floats


@dataclass(frozen=True)
class _Trials:
    """The present model, followed by each changed one."""

    sign: int  # 1 where terms are added, and -1 where they are dropped
    rows: int
    ranks: Floats
    deviances: Floats
    scores: Floats

    def gains(self, values: Floats) -> Floats:
        """How much lower the values are in the larger model of each pair."""
        return self.sign * (values[0] - values[1:]) + 0.0


def deletions(fit: Fit, candidates: Sequence[Candidate], criterion: Criterion) -> Anova:
    """Each term is dropped by deleting its columns; the others are not coded anew."""
    x, present = fit.cases.matrix(), fit.estimate
    found = [(present.rank, present.deviance, np.nan)]
    with Job("drop1", len(candidates)) as job:
        for candidate in candidates:
            smaller = fit.refitted(x[:, ~_columns_of(fit.cases, [candidate.variables])])
            rao = rao_score(smaller, x, True) if criterion.test == "Rao" else np.nan
            found.append((smaller.rank, smaller.deviance, rao))
            job.advance()
    trials = _Trials(-1, len(x), *np.array(found).T)
    return _table(fit, candidates, trials, criterion)


def additions(fit: Fit, candidates: Sequence[Candidate], criterion: Criterion) -> Anova:
    """All candidates are coded together, on the rows that are complete in all of them."""
    change = change_of_terms("+", [candidate.expression for candidate in candidates])
    formula = updated_terms(fit.terms.formula, change).formula
    cases = fit.other_cases(replace(fit.request, formula=formula))
    if len(cases.frame) < fit.inputs.rows:
        warn(f"using the {len(cases.frame)}/{fit.inputs.rows} rows from a combined fit")
    is_rao = criterion.test == "Rao"
    if is_rao and cases.offset.any():
        warn("As in R, the offset distorts add1's score test. Use test='LRT'.", RQuirkWarning)
    x = finite_products(cases.frame, cases.design, cases.matrix())
    own = _columns_of(cases, _recognised_terms(fit, cases)) | (cases.design.assign == 0)
    present = fit.refitted(x[:, own], cases)
    found = [(present.rank, present.deviance, np.nan)]
    with Job("add1", len(candidates)) as job:
        for candidate in candidates:
            wider = x[:, own | _columns_of(cases, [candidate.variables])]
            larger = fit.refitted(wider, cases)
            rao = rao_score(present, wider, True, cases.offset) if is_rao else np.nan
            found.append((larger.rank, larger.deviance, rao))
            job.advance()
    trials = _Trials(1, len(x), *np.array(found).T)
    return _table(fit, candidates, trials, criterion)


def _recognised_terms(fit: Fit, combined: Cases) -> list[frozenset[str]]:
    """The model's terms among the combined ones. R goes by label, and so misses some."""
    terms, among = fit.terms.terms, set(combined.frame.terms.terms)
    if turned := [":".join(term) for term in terms if term not in among]:
        warn(
            f"As in R, terms are added to a model that lacks {listing(turned)}, whose label turns "
            "round when the formula is written out. Put main effects before their interactions.",
            RQuirkWarning,
        )
    return [frozenset(term) for term in terms if term in among]


def _columns_of(cases: Cases, wanted: list[frozenset[str]]) -> np.ndarray:
    is_wanted = [frozenset(term) in wanted for term in cases.frame.terms.terms]
    return np.array([False, *is_wanted])[cases.design.assign]


def _table(
    fit: Fit, candidates: Sequence[Candidate], trials: _Trials, criterion: Criterion
) -> Anova:
    dfs = _below_none(-trials.gains(trials.ranks) + 0.0)
    with np.errstate(all="ignore"):
        columns = {
            "Df": dfs,
            **(_lm_columns if fit.is_linear else _glm_columns)(fit, trials, criterion),
        }
        if criterion.test == "F":
            columns |= _f_columns(fit, trials, dfs)
        elif criterion.test:
            columns |= _chi_squared_columns(fit, trials, dfs, criterion)
    sign = "+" if trials.sign > 0 else "-"
    return term_table(formula_lines(fit), sign, candidates, columns, criterion)


def _below_none(values: Floats) -> Column:
    return [None, *values.tolist()]


def _misfits(fit: Fit, trials: _Trials, scale: float) -> Floats:
    """Minus twice the log-likelihoods, up to a constant that they share."""
    if fit.family.family == "gaussian":
        return gaussian_misfit(trials.deviances, trials.rows, scale)
    return trials.deviances / (scale or fit.dispersion)


def _lm_columns(fit: Fit, trials: _Trials, criterion: Criterion) -> dict[str, Column]:
    values = _misfits(fit, trials, criterion.scale) + criterion.k * trials.ranks
    return {
        "Sum of Sq": _below_none(trials.gains(trials.deviances)),
        "RSS": trials.deviances.tolist(),
        "Cp" if criterion.scale else "AIC": values.tolist(),
    }


def _glm_columns(fit: Fit, trials: _Trials, criterion: Criterion) -> dict[str, Column]:
    values = _misfits(fit, trials, criterion.scale) + criterion.k * trials.ranks
    values += fit.step_criterion(0, criterion.k)[1] - values[0]
    aic = {} if np.isnan(values).all() else {"AIC": values.tolist()}
    return {"Deviance": trials.deviances.tolist(), **aic}


def _chi_squared_columns(
    fit: Fit, trials: _Trials, dfs: Column, criterion: Criterion
) -> dict[str, Column]:
    dispersion = criterion.scale or fit.dispersion
    if criterion.test == "Rao":
        name = "Rao score" if dispersion == 1 else "scaled Rao sc."
        gains = trials.scores[1:] / dispersion
    else:
        name = "LRT" if dispersion == 1 else "scaled dev."
        gains = trials.gains(_misfits(fit, trials, criterion.scale))
    statistics = _below_none(np.maximum(gains, 0))
    p_values = {"Pr(>Chi)": chi_squared_column(statistics, dfs)}
    return p_values if fit.is_linear else {name: statistics, **p_values}


def _f_columns(fit: Fit, trials: _Trials, dfs: Column) -> dict[str, Column]:
    if fit.family._fixes_dispersion:
        warn(f"F test assumes 'quasi{fit.family.family}' family")
    gains, counts = trials.gains(trials.deviances), np.array(dfs[1:], dtype=float)
    if not fit.is_linear:
        gains = np.maximum(gains, 0)
    is_adding = trials.sign > 0
    dfs_residual = fit.df_residual - counts * is_adding
    values = gains / counts / ((trials.deviances[0] - gains * is_adding) / dfs_residual)
    statistics = [None, *(f if df else None for f, df in zip(values.tolist(), counts, strict=True))]
    return {"F value": statistics, "Pr(>F)": f_column(statistics, dfs, [0, *dfs_residual])}
