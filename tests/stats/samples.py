"""Data and probes that the tests of lm and glm share."""

import numpy as np

from rparity._core.model.probe import numbers, text
from scripts.problems.data import random_data


def sample(rows=50, missing=0.0):
    return random_data(np.random.default_rng(7), rows, missing)


def shown(code, ours):
    return text(code, code, ours, noise=1e-10)


def close(code, ours, tolerance=1e-7):
    return numbers(code, code, ours, tolerance=tolerance, floor=1e-9)
