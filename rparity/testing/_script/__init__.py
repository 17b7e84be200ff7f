"""Holding Python's values to those that the user's own R script leaves."""
