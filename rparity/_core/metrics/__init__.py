"""Measures of predictions: confusion, kappa and ROC."""
