"""R's serialization, as in .rds and .RData files: bytes to inert objects, and those to pandas.

The format is described in "R Internals", section 1.8. Nothing in a file is ever run.
"""
