"""One survival curve, with its confidence limits, quantiles and restricted mean.

Limits of quantiles are those of Brookmeyer and Crowley (1982), "A confidence interval for the
median survival time": the times at which the limits of the curve cross the level.
"""

import functools
import math
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.survival.risk_sets import TOLERANCE
from rparity._core.values.arithmetic import long_cumsum, long_sum
from rparity._core.values.arrays import Bools, Floats

CONF_TYPES = ("log", "log-log", "plain", "logit", "arcsin", "none")
CONF_LOWER = ("usual", "peto", "modified")


class Confidence(NamedTuple):
    """R's `conf.int`, `conf.type` and `conf.lower`."""

    level: float = 0.95
    scale: str = "log"
    lower: str = "usual"


@dataclass(frozen=True, eq=False)
class Curve:
    """The components of R's `survfit`, at each distinct stop time. It can be saved as it is."""

    time: Floats
    n_risk: Floats
    n_event: Floats
    n_censor: Floats
    surv: Floats
    std_err: Floats  # of log(surv) if `logse`, and otherwise of surv
    cumhaz: Floats
    std_chaz: Floats
    logse: bool = True
    confidence: Confidence = Confidence()  # noqa: RUF009, as it is a tuple

    @property
    def surv_error(self) -> Floats:
        """The standard error of `surv` itself."""
        with np.errstate(invalid="ignore"):
            return self.std_err * self.surv if self.logse else self.std_err

    @functools.cached_property
    def lower(self) -> Floats:
        """The lower confidence limit at each time."""
        error = self._log_error()
        with np.errstate(all="ignore"):
            if self.confidence.lower == "peto":
                peto = np.sqrt((1 - self.surv) / self.n_risk) / (1 if self.logse else self.surv)
                error = np.select([error == 0, np.isfinite(error)], [0, peto], np.nan)
            elif self.confidence.lower == "modified":
                last_event = np.maximum.accumulate(np.arange(len(error)) * (self.n_event > 0))
                error = error * np.sqrt(self.n_risk[last_event] / self.n_risk)
        return confidence_limit(self.surv, -error, self.confidence)

    @functools.cached_property
    def upper(self) -> Floats:
        """The upper confidence limit at each time."""
        return confidence_limit(self.surv, self._log_error(), self.confidence)

    def at(self, times: ArrayLike) -> Floats:
        """The probability of surviving beyond these times."""
        return np.append(1.0, self.surv)[np.searchsorted(self.time, times, side="right")]

    def take(self, points: Bools) -> Self:
        """The curve at some of its times."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        taken: dict[str, Any] = {n: v[points] for n, v in values.items() if type(v) is np.ndarray}
        return replace(self, **taken)

    def medians(self) -> tuple[float, float, float]:
        """The median and its limits, as R prints them; NaN for one that is not reached."""
        time = self.time
        return _median(time, self.surv), _median(time, self.lower), _median(time, self.upper)

    def quantiles(self, probabilities: Floats, origin: float = 0.0) -> Floats:
        """R's `quantile`: a row of quantiles, a row of lower limits and a row of upper ones."""
        bands = (self.surv, self.lower, self.upper)
        return np.array([_quantiles(self.time, band, probabilities, origin) for band in bands])

    @np.errstate(all="ignore")
    def restricted_mean(self, origin: float, limit: float) -> tuple[float, float]:
        """The area under the curve between two times, and its standard error."""
        count = int(np.searchsorted(self.time, limit, side="right"))
        n, d = self.n_risk[:count], self.n_event[:count]
        widths = np.diff(np.concatenate([[origin], self.time[:count], [limit]]))
        areas = widths * np.append(1.0, self.surv[:count])
        greenwood = np.where(n == d, 0, d / (n * (n - d)))
        variance = long_sum(long_cumsum(areas[:0:-1]) ** 2 * greenwood[::-1])
        return long_sum(areas), float(np.sqrt(variance))

    def _log_error(self) -> Floats:
        if self.logse:
            return self.std_err
        with np.errstate(all="ignore"):
            return np.where(self.std_err == 0, 0, self.std_err / self.surv)


def confidence_limit(surv: Floats, log_error: Floats, confidence: Confidence) -> Floats:
    """The upper limit of `surv`, or the lower one if the error of its logarithm is negated."""
    from scipy.special import ndtri

    shift = -ndtri((1 - confidence.level) / 2) * log_error
    positive = np.where(surv == 0, np.nan, surv)
    with np.errstate(all="ignore"):
        match confidence.scale:
            case "plain":
                return np.clip(surv + shift * surv, 0, 1)
            case "arcsin":
                turn = 0.5 * shift * np.sqrt(positive / (1 - positive))
                return np.sin(np.clip(np.arcsin(np.sqrt(positive)) + turn, 0, math.pi / 2)) ** 2
            case "log":
                limit = np.minimum(np.exp(np.log(positive) + shift), 1)
            case "log-log":
                log = np.log(np.where(surv == 1, np.nan, positive))
                limit = np.exp(-np.exp(np.log(-log) + shift / log))
            case "logit":
                odds = np.exp(np.log(positive / (1 - positive)) + shift / (1 - positive))
                limit = 1 - 1 / (1 + odds)
            case _:
                return np.full(surv.shape, np.nan)
    return np.where(log_error == 0, surv, limit)


def _median(time: Floats, band: Floats) -> float:
    reached = band < 0.5 + TOLERANCE
    if not reached.any():
        return math.nan
    time, band = time[reached], band[reached]
    if abs(band[0] - 0.5) < TOLERANCE and (band < band[0]).any():
        return float(time[0] + time[band < band[0]][0]) / 2
    return float(time[0])


def _quantiles(time: Floats, band: Floats, probabilities: Floats, origin: float) -> Floats:
    failed, time = np.append(0.0, 1 - band), np.append(origin, time)
    known = ~np.isnan(failed)
    levels, first = np.unique(failed[known], return_index=True)
    reached = np.append(time[known][first], np.nan)
    early = reached[np.searchsorted(levels + TOLERANCE, probabilities)]
    late = reached[np.searchsorted(levels - TOLERANCE, probabilities)]
    late[np.abs(probabilities - failed[-1]) < TOLERANCE] = time[-1]
    return np.where(probabilities == 0, origin, (early + late) / 2)
