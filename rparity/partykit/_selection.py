"""partykit's tests of the inputs, whose criterion is log(1 - p) or log(statistic)."""

import math

import numpy as np

from rparity._core.conditional.data import Training
from rparity._core.conditional.moments import Response, influence_of
from rparity._core.conditional.p_values import MaximumDistribution, chi_squared_log_level
from rparity._core.conditional.permutations import (
    cases_of,
    permutations,
    permuted_sums,
    quadratic_forms,
)
from rparity._core.conditional.statistics import (
    PARTYKIT_TOLERANCE,
    Statistics,
    partykit_inverse,
    statistics_of,
    z_scores,
)
from rparity._core.values.arrays import Floats, Ints
from rparity.partykit._controls import CtreeControl
from rparity.partykit._kernels import Search, as_stored, group_sums
from rparity.partykit._splits import Grouping, best_of, largest_group_variance


class Tester:
    """Tests inputs against the tree's response, or against a split that they are to mimic."""

    def __init__(self, training: Training, control: CtreeControl) -> None:
        self._training, self._control = training, control
        self._quadratic = control.teststat == "quadratic"
        self._resamples = control._has_testtype("MonteCarlo")
        self.estimated = False

    def test(
        self, variables: Ints, response: Response, rows: Ints, least: float
    ) -> tuple[Floats, Floats]:
        """The statistic and unadjusted criterion of each input; NaN for one that is not tested."""
        control = self._control
        found = statistics_of(self._training.design, variables, response, rows, self._quadratic)
        usable, values = variables[found.weight[variables] > 1], found.value
        variances, levels = found.largest_variance, np.full(len(values), np.nan)
        # R draws for an input before it finds that the input cannot vary.
        if control.splittest:
            for j in usable:
                values[j], variances[j], levels[j] = self._split_test(j, response, rows, least)
        elif self._resamples:
            levels[usable] = [self._resampled(j, response, rows, values[j]) for j in usable]
        tested = usable[variances[usable] >= control.tol]
        if control.testtype in ("Bonferroni", "Univariate"):
            levels[tested] = self._asymptotic(found, tested, response, rows)
        return as_stored(values, levels, tested, control.testtype == "Teststatistic")

    def _asymptotic(
        self, found: Statistics, tested: Ints, response: Response, rows: Ints
    ) -> Floats:
        if self._quadratic:
            return chi_squared_log_level(found.value[tested], found.rank[tested])
        levels = np.empty(len(tested))
        for place, variable in enumerate(tested):
            _, moments = self._training.moments(variable, response, rows)
            distribution = MaximumDistribution(moments.covariance, PARTYKIT_TOLERANCE)
            levels[place] = distribution.log_level(found.value[variable])
            self.estimated |= distribution.is_estimated
        return levels

    def _resampled(self, variable: int, response: Response, rows: Ints, statistic: float) -> float:
        training = self._training
        _, moments = training.moments(variable, response, rows)
        cases = cases_of(training.observed(variable, rows), response.weights)
        inverse, extreme = partykit_inverse(np.nan_to_num(moments.covariance)), 0
        for drawn in permutations(cases, self._control.nresample):
            sums = permuted_sums(training.design, variable, response.scores, cases, drawn)
            if self._quadratic:
                replicates = quadratic_forms(sums - moments.expected, inverse)
            else:
                replicates = np.abs(z_scores(sums, moments, PARTYKIT_TOLERANCE)).max(axis=1)
            extreme += int((replicates > statistic - PARTYKIT_TOLERANCE).sum())
        return self._log_level(extreme)

    def _split_test(
        self, variable: int, response: Response, rows: Ints, least: float
    ) -> tuple[float, float, float]:
        """The statistic of the best split, the largest variance, and any resampled criterion."""
        training, control = self._training, self._control
        described, observed = training.inputs[variable], training.observed(variable, rows)
        grouping = Grouping.of(training.columns[variable], observed, response.weights)
        search = Search(
            influence_of(response, observed), float(int(least)), control.splitstat == "quadratic"
        )
        groups = grouping.sums(response)
        statistic, _ = best_of(described, groups, search)
        variance = largest_group_variance(groups, search.influence)
        if not self._resamples:
            return statistic, variance, math.nan
        cases, ones = cases_of(grouping.rows, response.weights), np.ones(len(response.weights))
        places, extreme = grouping.places[np.searchsorted(grouping.rows, cases)], 0
        for drawn in permutations(cases, control.nresample):
            for partners in drawn:
                groups = group_sums(places, len(grouping.values), response.scores, ones, partners)
                extreme += best_of(described, groups, search)[0] > statistic
        return statistic, variance, self._log_level(extreme)

    def _log_level(self, extreme: int) -> float:
        share = extreme / self._control.nresample
        return math.log1p(-share) if share < 1 else -math.inf
