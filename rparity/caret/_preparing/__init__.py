"""Predictors, made ready for a model: filtered, transformed and coded."""
