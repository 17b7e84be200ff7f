"""What the probes of the two ctrees have in common."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rparity._core.conditional.model import ConditionalTree
from rparity._core.model.probe import Probe, numbers
from rparity._core.values.arrays import Floats

# A decomposition's last bits belong to the machine, and a covariance can be badly conditioned.
_TOLERANCE = 1e-6
# Several times the error to which partykit integrates, times a Bonferroni factor.
_ESTIMATION_ERROR = 0.02


def statistics(r: str, ours: Callable[[], Any]) -> Probe:
    """The test statistics of all nodes."""
    return numbers("statistics", r, ours, tolerance=_TOLERANCE, absolute=1e-8)


def criteria(name: str, r: str, ours: Callable[[], Any], model: ConditionalTree) -> Probe:
    """What the statistics are turned into, which R itself may only estimate."""
    absolute = _ESTIMATION_ERROR if model._estimated else 1e-6
    return numbers(name, r, ours, tolerance=_TOLERANCE, absolute=absolute)


def joined(parts: Sequence[Any]) -> Floats:
    """R's `unlist`."""
    return np.hstack([[], *parts])
