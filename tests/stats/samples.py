"""Data and probes that the tests of regressions share."""

import functools

import numpy as np
import pandas as pd

from rparity import seeded
from rparity._core.model.probe import numbers, text
from rparity.base import runif
from tests.samples import sample_data


def sample(rows=50, missing=0.0):
    return sample_data(7, rows, missing)


@functools.cache
def many_rows(rows):
    """Too many for a file, so they are made from R's stream, which never changes."""
    with seeded(1):
        u = np.asarray(runif(12 * rows)).reshape(12, rows)

    def factor(values, levels):
        return pd.Categorical.from_codes((values * len(levels)).astype(int), levels)

    smooth = (2 * (u[0] + u[1] - u[2] - u[3])).round(4)
    number = smooth / 2 + (u[4] > 0.5) + 4 * (u[9] - u[10])
    return pd.DataFrame(
        {
            "smooth": smooth,
            "rounded": (6 + 8 * u[5]).round(1),
            "year": 2000 + (21 * u[5]).astype(int),
            "few": factor(u[4], ["north", "east", "south", "west"]),
            "many": factor(u[6], list("abcdefgh")),
            "binary": factor(u[7], ["no", "yes"]),
            "flag": u[8] < 0.4,
            "number": number.round(3),
            "two": (number > 0.5).astype(int),
            "grade": pd.cut(number, [-np.inf, -0.5, 1, np.inf], labels=["C", "B", "A"]),
            "count": (u[11] * (4 + smooth + 3 * u[5]) ** 2 / 4).astype(int),
        }
    )


def shown(code, ours):
    return text(code, code, ours, noise=1e-10)


def close(code, ours, tolerance=1e-7):
    return numbers(code, code, ours, tolerance=tolerance, floor=1e-9)
