"""Quinlan's C5.0, as in R's package C50: trees, rule sets and boosting."""

from rparity.c50._classes import C50Model
from rparity.c50._controls import C5_0Control, C50Control
from rparity.c50._fit import C5_0

__all__ = ["C5_0", "C5_0Control", "C50Control", "C50Model"]
