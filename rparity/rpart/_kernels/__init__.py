"""The compiled part of rpart. It allocates nothing: Python hands it every array.

Scores are compared without a tolerance, so rounding decides ties. Every sum therefore runs in
R's order, and formulas are bracketed as R evaluates them. Since that is slow, `screening` first
rules out nearly all splits by a bound.
"""
