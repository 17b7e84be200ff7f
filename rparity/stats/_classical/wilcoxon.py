"""The rank tests of Wilcoxon (1945), with the intervals of Bauer (1972), JASA 67, 687-690."""

import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rparity._core.arguments import flag, number, strict
from rparity._core.classical.htest import HTest
from rparity._core.classical.quantiles import middle_value
from rparity._core.errors import ArgumentError, DataError, warn
from rparity._core.values.arithmetic import signif_to
from rparity._core.values.arrays import Floats
from rparity.stats._classical import tails
from rparity.stats._classical.inputs import Source, alternative_of, level_of, samples_of, sided
from rparity.stats._classical.ranks import rank_sum_masses, ranked, signed_rank_masses, tie_term
from rparity.stats._classical.roots import root_between

_LARGEST_EXACT_BY_DEFAULT = 49
_SLACK = 10 * 2.0**-52
_UNREACHABLE = "requested conf.level not achievable"


class _Score(NamedTuple):
    """The statistic, with its mean and standard deviation under the null hypothesis."""

    value: float
    mean: float
    sd: float
    has_ties: bool

    def z(self, correction: str | None) -> float:
        """Standardised, with the correction for continuity that suits this alternative."""
        gap = self.value - self.mean
        shift = {None: 0, "two.sided": np.sign(gap), "greater": 1, "less": -1}[correction] / 2
        with np.errstate(invalid="ignore", divide="ignore"):
            return float(np.float64(gap - shift) / self.sd)


class _Interval(NamedTuple):
    limits: tuple[float, float]
    level: float
    estimate: float
    name: str | None = None  # of the estimate, if it is not the usual one


@dataclass(frozen=True)
class _RankTest:
    """One sample, or two, and how to test them."""

    x: Floats
    y: Floats | None
    alternative: str
    correction: str | None
    digits: float

    def score(self, shift: float) -> _Score:
        """Of x less `shift`."""
        x = self.x - shift
        if self.y is None:
            x = x[x != 0]
            n, ranks = len(x), ranked(self._rounded(np.abs(x)))
            variance = n * (n + 1) * (2 * n + 1) / 24 - tie_term(ranks.counts) / 48
            value, centre = ranks.ranks[x > 0].sum(), n * (n + 1) / 4
        else:
            m, n = len(x), len(self.y)
            ranks = ranked(self._rounded(np.concatenate([x, self.y])))
            variance = m * n / 12 * (m + n + 1 - tie_term(ranks.counts) / ((m + n) * (m + n - 1)))
            value, centre = ranks.ranks[:m].sum() - m * (m + 1) / 2, m * n / 2
        return _Score(float(value), centre, math.sqrt(max(variance, 0)), ranks.has_ties)

    def _rounded(self, values: Floats) -> Floats:
        return signif_to(values, self.digits) if math.isfinite(self.digits) else values

    def levels(self) -> Floats:
        """The exact probabilities of a statistic of at most 0, 1, ..."""
        if self.y is None:
            return np.cumsum(signed_rank_masses(len(self.x)))
        return np.cumsum(rank_sum_masses(len(self.x), len(self.y)))

    def exact_p_value(self, statistic: float) -> float:
        """The distribution is symmetric."""
        levels = np.minimum(self.levels(), 1)
        return sided(self.alternative, levels[int(statistic)], levels[-1 - int(statistic)])

    def exact_interval(self, level: float) -> _Interval:
        """Order statistics of the differences, or of the Walsh averages."""
        if self.y is None:
            shifts = np.sort(np.add.outer(self.x, self.x)[np.triu_indices(len(self.x))]) / 2
        else:
            shifts = np.sort(np.subtract.outer(self.x, self.y), axis=None)
        alpha, sides, levels = 1 - level, 1 + (self.alternative == "two.sided"), self.levels()
        rank = max(1, int(np.searchsorted(levels, alpha / sides - _SLACK)))
        attained = sides * float(levels[rank - 1])
        if attained - alpha > alpha / 2:
            warn(_UNREACHABLE)
            level = 1 - (float(signif_to(attained, 2)) if self.y is None else attained)
        limits = self._limits(lambda: shifts[rank - 1], lambda: shifts[-rank])
        return _Interval(limits, level, middle_value(shifts))

    def _limits(
        self, lower: Callable[[], float], upper: Callable[[], float]
    ) -> tuple[float, float]:
        return (
            -math.inf if self.alternative == "less" else lower(),
            math.inf if self.alternative == "greater" else upper(),
        )

    def approximate_interval(self, level: float, tolerance: float) -> _Interval:
        """The shifts at which the standardised statistic meets the normal quantiles."""
        other = np.zeros(1) if self.y is None else self.y
        ends = float(self.x.min() - other.max()), float(self.x.max() - other.min())
        if not all(map(math.isfinite, ends)):
            raise DataError("An approximate confidence interval needs finite values.")
        score = functools.cache(self.score)
        if any(score(end).sd == 0 for end in ends):
            warn("cannot compute confidence interval when all observations are zero or tied")
            limits = self._limits(lambda: math.nan, lambda: math.nan)
            return _Interval(limits, 0, (ends[0] + ends[1]) / 2, "midrange")

        def root(z: float, correction: str | None = self.correction) -> float:
            if score(ends[0]).z(correction) <= z:
                return ends[0]
            if score(ends[1]).z(correction) >= z:
                return ends[1]
            return root_between(lambda shift: score(shift).z(correction) - z, ends, tolerance)

        alpha = 1 - level
        if self.y is None:
            alpha = self._reachable(alpha, *(score(end).z(self.correction) for end in ends))
            if alpha >= 1 or 1 - level < alpha * 0.75:
                warn(_UNREACHABLE)
                level = 1 - min(1, alpha)
        if alpha >= 1:
            limits = self._limits(*[lambda: middle_value(self.x)] * 2)
        else:
            share = alpha / (1 + (self.alternative == "two.sided"))
            high, low = (tails.normal_quantile(share, upper) for upper in (True, False))
            limits = self._limits(lambda: root(high), lambda: root(low))
        return _Interval(limits, level, root(0, None))

    def _reachable(self, alpha: float, highest: float, lowest: float) -> float:
        """Double the error rate until the signed ranks can reach its quantiles."""
        while alpha < 1:
            z = tails.normal_quantile(alpha if self.alternative == "greater" else alpha / 2)
            misses_lower = self.alternative != "less" and highest < -z
            if not (misses_lower or (self.alternative != "greater" and lowest > z)):
                break
            alpha *= 2
        return alpha


@strict
def wilcox_test(
    x: Any,
    y: Any = None,
    *,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
    conf_int: bool = False,
    conf_level: float = 0.95,
    tol_root: float = 1e-4,
    digits_rank: float = math.inf,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> HTest:
    """Wilcoxon's signed-rank test of one sample or of pairs, or his rank-sum (Mann-Whitney) test.

    Args:
        x: Numbers, or a formula: `"y ~ group"`, `"y ~ 1"` or `"Pair(a, b) ~ 1"`.
        y: The second sample, or the formula's data frame.
        alternative: "two.sided", "less" or "greater".
        mu: The centre, or the shift of `x` against `y`, under the null hypothesis.
        paired: Whether `x` and `y` are pairs, by position.
        exact: Whether to compute the exact p-value; by default, below 50 values in each sample.
            With ties or zeros R warns, and uses the normal approximation.
        correct: Whether the approximation corrects for continuity.
        conf_int: Whether to estimate the centre or shift, with a confidence interval.
        conf_level: The level of that interval.
        tol_root: How closely an approximate interval's limits are searched for.
        digits_rank: The significant digits to which values are rounded before they are ranked.
        data: The formula's data frame, by name.
        subset: Its rows to use, as an R expression or an array.
        na_action: What to do with its incomplete rows; they are dropped by default.
        env: Values of the script that the formula names.

    Returns:
        The test. Missing values are left out.

    Examples:
        >>> round(wilcox_test([5.1, 4.9, 6.2, 5.8], [4.1, 4.5, 3.9]).p_value, 5)
        0.05714
    """
    alternative, level = alternative_of(alternative), level_of(conf_level)
    if math.isinf(mu := number("mu", mu)):
        raise ArgumentError("mu must be finite.")
    samples = samples_of(x, y, Source(data, subset, na_action, env), flag("paired", paired))
    for name, values in zip("xy", samples[:2], strict=True):
        if values is not None and not len(values):
            raise DataError(f"not enough (non-missing) {name!r} observations.")
    is_signed = samples.y is None
    first = samples.x[samples.x != mu] if is_signed else samples.x
    correction = alternative if flag("correct", correct) else None
    digits, conf_int = number("digits_rank", digits_rank), flag("conf_int", conf_int)
    test = _RankTest(first, samples.y, alternative, correction, digits)
    score = test.score(mu)
    is_exact = _is_exact(test, exact, score.has_ties, len(first) < len(samples.x), conf_int)
    estimation: dict[str, Any] = {}
    if conf_int and len(first):
        # R takes mu off a single sample and puts it back, which can move the last bit.
        whole = replace(test, x=first - mu + mu) if is_signed else test
        estimation = _estimation(whole, is_exact, level, number("tol_root", tol_root, 0))
    if is_exact:
        kind, p_value = "exact test", test.exact_p_value(score.value)
    else:
        kind = "test with continuity correction" if correction else "test"
        p_value = sided(alternative, *tails.of_normal(score.z(correction)))
    return HTest(
        f"Wilcoxon {'signed rank' if is_signed else 'rank sum'} {kind}",
        samples.data_name,
        p_value,
        statistic=("V" if is_signed else "W", score.value),
        null_value={"location" if is_signed and not samples.paired else "location shift": mu},
        alternative=alternative,
        **estimation,
    )


def _estimation(test: _RankTest, is_exact: bool, level: float, tolerance: float) -> dict[str, Any]:
    found = test.exact_interval(level) if is_exact else test.approximate_interval(level, tolerance)
    name = found.name or ("(pseudo)median" if test.y is None else "difference in location")
    return {"conf_int": found.limits, "conf_level": found.level, "estimate": {name: found.estimate}}


def _is_exact(
    test: _RankTest, exact: bool | None, has_ties: bool, has_zeros: bool, conf_int: bool
) -> bool:
    largest = max(len(values) for values in (test.x, test.y) if values is not None)
    if not (largest <= _LARGEST_EXACT_BY_DEFAULT if exact is None else flag("exact", exact)):
        return False
    for cause in ["ties"] * has_ties + ["zeroes"] * has_zeros:
        for result in ["p-value", "confidence interval"][: 1 + conf_int]:
            warn(f"cannot compute exact {result} with {cause}")
    return not (has_ties or has_zeros)
