"""party's tests in a node, and the criterion by which it ranks the inputs."""

import numpy as np

from rparity._core.conditional.data import Training
from rparity._core.conditional.nodes import Tests
from rparity._core.conditional.p_values import MaximumDistribution, chi_squared_tail
from rparity._core.conditional.permutations import pool_draws
from rparity._core.conditional.statistics import PARTY_TOLERANCE, Statistics, statistics_of
from rparity._core.errors import warn
from rparity._core.random.stream import current_stream
from rparity._core.values.arrays import Floats, Ints
from rparity.party._controls import TreeControl
from rparity.party._monte_carlo import MonteCarlo

# R's integration takes this many uniforms in a round, for each dimension but one.
_UNIFORMS_PER_DIMENSION = 8


class Tester:
    """Tests the nodes of one tree, in order: as in R, some results outlive their node."""

    def __init__(self, training: Training, control: TreeControl) -> None:
        self._training, self._control = training, control
        self._all = np.arange(len(training.inputs))
        self._mtry = np.atleast_1d(control.mtry).tolist()
        self._monte_carlo = MonteCarlo(training, control)
        self.estimated = False
        self.latest_rows: dict[int, Ints] = {}  # of the node in which each input was last tested
        if max(self._mtry) > len(self._all):
            warn("mtry is larger than ninputs, using mtry = ninputs")

    @property
    def garbled(self) -> bool:
        """Whether R's Monte Carlo replicates used moments that were not their node's."""
        return self._monte_carlo.garbled

    def untested(self) -> Tests:
        """What R stores for a node below `minsplit`."""
        zeros = np.zeros(len(self._all))
        return self._tests(zeros, zeros)

    def test(self, rows: Ints, depth: int) -> Tests:
        """Test the inputs in a node."""
        training, control = self._training, self._control
        drawn, quadratic = self._draw(depth), control.teststat == "quad"
        found = statistics_of(training.design, drawn, training.response, rows, quadratic)
        tested = drawn[found.weight[drawn] >= control.minsplit]
        self.latest_rows.update(dict.fromkeys(tested.tolist(), rows))
        statistic, criterion = np.zeros((2, len(self._all)))
        statistic[tested] = found.value[tested]
        if control.testtype == "Teststatistic":
            return self._tests(statistic, statistic.copy())
        criterion[tested] = self._levels(found, tested, rows)
        if control.testtype == "MonteCarlo":
            criterion = self._monte_carlo.criteria(rows, tested, statistic)
        elif control.testtype == "Bonferroni":
            criterion = _power(criterion, len(tested))
        return self._tests(statistic, criterion)

    def _tests(self, statistic: Floats, criterion: Floats) -> Tests:
        has_p_values = self._control.testtype != "Teststatistic"
        p_value = 1 - criterion if has_p_values else np.full(len(criterion), np.nan)
        return Tests(statistic, p_value, criterion, float(criterion.max()))

    def _draw(self, depth: int) -> Ints:
        count = self._mtry[min(depth, len(self._mtry) - 1)]
        if not 0 < count <= len(self._all):
            return self._all
        return np.sort(pool_draws(self._all, current_stream().uniforms(count)[None])[0])

    def _levels(self, found: Statistics, tested: Ints, rows: Ints) -> Floats:
        """1 - p for each input by itself."""
        if self._control.teststat == "quad":
            return 1 - chi_squared_tail(found.value[tested], found.rank[tested])
        levels = np.zeros(len(tested))
        for place, variable in enumerate(tested):
            if found.weight[variable] > 1:
                _, moments = self._training.moments(variable, self._training.response, rows)
                distribution = MaximumDistribution(moments.covariance, PARTY_TOLERANCE)
                levels[place] = distribution.level(found.value[[variable]])[0]
                if distribution.is_estimated:
                    # One round, which keeps R's place in the stream unless R needed more.
                    current_stream().skip(_UNIFORMS_PER_DIMENSION * (distribution.dimension - 1))
                    self.estimated = True
        return levels


def _power(bases: Floats, exponent: int) -> Floats:
    """By repeated squaring, as R does; so 0 to the power 0 is 1."""
    power = np.ones(len(bases))
    while exponent:
        if exponent & 1:
            power *= bases
        exponent, bases = exponent >> 1, bases * bases
    return power
