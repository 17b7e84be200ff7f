"""Formulas: text, terms, model frame and model matrix. The text is never run as Python."""
