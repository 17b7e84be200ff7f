"""Variance inflation, type II and III tests and Levene's test, as in R's package car."""

from rparity.car._anova import Anova
from rparity.car._inflation import hccm, vif
from rparity.car._levene import leveneTest

__all__ = ["Anova", "hccm", "leveneTest", "vif"]
