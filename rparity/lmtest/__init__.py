"""Tests of a regression's coefficients and assumptions, as in R's package lmtest."""

from rparity.lmtest._coefficients import CoefTest, coefci, coeftest
from rparity.lmtest._nested import lrtest, waldtest
from rparity.lmtest._variance import bptest

__all__ = ["CoefTest", "bptest", "coefci", "coeftest", "lrtest", "waldtest"]
