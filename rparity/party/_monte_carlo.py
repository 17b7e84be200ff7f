"""party's Monte Carlo criterion: one permutation for all inputs, adjusted by their maximum."""

import numpy as np

from rparity._core.conditional.data import Training
from rparity._core.conditional.moments import Moments
from rparity._core.conditional.p_values import MaximumDistribution, chi_squared_tail
from rparity._core.conditional.permutations import (
    cases_of,
    permutations,
    permuted_sums,
    quadratic_forms,
)
from rparity._core.conditional.statistics import PARTY_TOLERANCE, Inverse, party_inverse, z_scores
from rparity._core.values.arrays import Floats, Ints
from rparity.party._controls import TreeControl


class _Quadratic:
    """The null distribution of an input's quadratic statistic."""

    def __init__(self, moments: Moments, earlier: "_Quadratic | None") -> None:
        size, inverse = len(moments.expected), party_inverse(moments.covariance)
        # R writes the inverse for the components that vary over the start of the one before,
        # and then reads the whole as if it were for all components.
        matrix = (
            earlier._inverse.matrix if earlier and inverse.kept.size else np.zeros((size, size))
        )
        matrix.ravel()[: inverse.matrix.size] = inverse.matrix.ravel()
        self._inverse: Inverse = Inverse(matrix, np.arange(size), inverse.rank)
        self._expected = moments.expected
        self.is_garbled = 0 < len(inverse.kept) < size

    def statistics(self, sums: Floats) -> Floats:
        return quadratic_forms(sums - self._expected, self._inverse)

    def level(self, statistics: Floats) -> Floats:
        return 1 - chi_squared_tail(statistics, np.full(len(statistics), self._inverse.rank))


class _Maximum:
    """The null distribution of an input's maximum statistic."""

    is_garbled = False

    def __init__(self, moments: Moments) -> None:
        self._moments = moments
        self.level = MaximumDistribution(moments.covariance, PARTY_TOLERANCE).level

    def statistics(self, sums: Floats) -> Floats:
        return np.abs(z_scores(sums, self._moments, PARTY_TOLERANCE)).max(axis=1)


class MonteCarlo:
    """Resamples the nodes of one tree, in order."""

    def __init__(self, training: Training, control: TreeControl) -> None:
        self._training, self._control = training, control
        self._latest: dict[int, _Quadratic | _Maximum] = {}
        self.garbled = False  # whether R's replicates used moments that were not the node's

    def criteria(self, rows: Ints, tested: Ints, statistic: Floats) -> Floats:
        """For each input, the share of permutations in which no input does better."""
        training, observed = self._training, np.zeros(len(statistic))
        for variable in tested.tolist():
            null = self._latest[variable] = self._null(variable, rows)
            observed[variable] = null.level(statistic[[variable]])[0]
            self.garbled |= null.is_garbled
        self.garbled |= len(self._latest) > len(tested)
        cases, beaten = cases_of(rows, training.response.weights), np.zeros(len(statistic))
        for drawn in permutations(cases, self._control.nresample):
            best = np.zeros(len(drawn))
            # As in R, an input that mtry left out takes part with the moments of its last test.
            for variable, null in self._latest.items():
                sums = permuted_sums(
                    training.design, variable, training.response.scores, cases, drawn
                )
                best = np.maximum(best, null.level(null.statistics(sums)))
            beaten += (best[:, None] > observed).sum(axis=0)
        return 1 - beaten / self._control.nresample

    def _null(self, variable: int, rows: Ints) -> _Quadratic | _Maximum:
        _, moments = self._training.moments(variable, self._training.response, rows)
        if self._control.teststat == "max":
            return _Maximum(moments)
        earlier = self._latest.get(variable)
        return _Quadratic(moments, earlier if isinstance(earlier, _Quadratic) else None)
