"""What the probes of the two ctrees have in common."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rparity._core.model.probe import Probe, numbers
from rparity._core.values.arrays import Floats

# A decomposition's last bits belong to the machine, and a covariance can be badly conditioned.
_TOLERANCE = 1e-6


def statistics(r: str, ours: Callable[[], Any]) -> Probe:
    """The test statistics of all nodes."""
    return numbers("statistics", r, ours, tolerance=_TOLERANCE, absolute=1e-8)


def criteria(name: str, r: str, ours: Callable[[], Any]) -> Probe:
    """What the statistics are turned into."""
    return numbers(name, r, ours, tolerance=_TOLERANCE, absolute=1e-6)


def joined(parts: Sequence[Any]) -> Floats:
    """R's `unlist`."""
    return np.hstack([[], *parts])
