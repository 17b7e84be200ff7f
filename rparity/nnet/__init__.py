"""Multinomial logistic regression, as in R's package nnet."""

from rparity.nnet._classes import Multinom
from rparity.nnet._function import multinom
from rparity.nnet._summary import MultinomSummary

__all__ = ["Multinom", "MultinomSummary", "multinom"]
