"""Least squares, IRLS, families, and the tables and searches of any regression."""
