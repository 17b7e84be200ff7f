"""Negative binomial regression."""
