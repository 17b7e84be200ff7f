"""Ordinal and negative binomial regression and stepwise selection, as in R's package MASS."""

from rparity._core.regression.tables import FrameTable
from rparity.mass._counts.classes import NegBin, NegBinSummary
from rparity.mass._counts.function import glm_nb, negative_binomial
from rparity.mass._ranks.classes import Polr
from rparity.mass._ranks.function import polr
from rparity.mass._ranks.summary import PolrSummary
from rparity.mass._selection import addterm, dropterm, stepAIC

__all__ = [
    "FrameTable",
    "NegBin",
    "NegBinSummary",
    "Polr",
    "PolrSummary",
    "addterm",
    "dropterm",
    "glm_nb",
    "negative_binomial",
    "polr",
    "stepAIC",
]
