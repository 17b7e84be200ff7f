"""Predictions as SQL, built as syntax trees so that names and levels stay text."""
