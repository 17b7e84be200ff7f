"""Permutation statistics and response scores, shared by the two conditional inference trees.

The theory is that of Strasser and Weber (1999) and of Hothorn, Hornik and Zeileis (2006).
"""
