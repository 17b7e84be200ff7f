"""Survival curves: Kaplan and Meier's, and what all curves can do."""
