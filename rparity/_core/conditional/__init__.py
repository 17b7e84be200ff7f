"""Permutation statistics, and the growth and model of a conditional inference tree."""
