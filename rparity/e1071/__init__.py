"""R's package e1071: the naive Bayes classifier."""

from rparity.e1071._classes import NaiveBayes
from rparity.e1071._fit import naiveBayes

__all__ = ["NaiveBayes", "naiveBayes"]
