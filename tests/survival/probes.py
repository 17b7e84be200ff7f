"""Probes whose name is their R code."""

import numpy as np

from rparity._core.model import probe


def close(r, ours):
    return probe.numbers(r, r, ours, tolerance=1e-8, floor=1e-10, absolute=1e-12)


def printed(r, ours):
    return probe.text(r, f"print({r})", ours)


def first_rows(r, ours):
    return close(f"head({r}, 8)", lambda: ours().head(8))


def parts(r, ours, *names):
    """Some components, one after another."""
    listed = ", ".join(f't(v[["{name}"]])' for name in names)
    code = f"local({{v <- {r}; c({listed})}})"
    return close(code, lambda: np.concatenate([np.ravel(ours()[name]) for name in names]))
