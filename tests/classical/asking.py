"""Probes from tables of R's calls and ours."""

import numpy as np

from rparity import datasets
from rparity._core.model.probe import numbers, text
from rparity.base import runif

CARS = datasets.mtcars().reset_index(drop=True)
PEOPLE = datasets.titanic().head(150)[["Survived", "Pclass", "Sex", "Age", "Fare", "Embarked"]]
# R echoes the names of its variables, as rparity does those of Series.
ATTACHED = "invisible(list2env(c(cars, people), environment()))"
FRAMES = {"cars": CARS, "people": PEOPLE, "code": ATTACHED}
_COMPONENTS = ("statistic", "parameter", "p.value", "conf.int", "estimate", "stderr")


def texts(calls):
    return [text(r, f"print({r})", ours, ignored="") for r, ours in calls.items()]


def values(calls, tolerance=1e-10, absolute=0):
    return [
        numbers(r, r, ours, tolerance=tolerance, floor=0, absolute=absolute)
        for r, ours in calls.items()
    ]


def whole_tests(calls):
    """The text of each test, its numbers, and where it leaves the stream."""

    def found(ours):
        result = ours()
        parts = [np.ravel(result[name]) for name in _COMPONENTS if result[name] is not None]
        return np.concatenate([*parts, runif(1)])

    asked = {
        f"c(unlist(unclass({r})[c{_COMPONENTS}]), runif(1))": lambda ours=ours: found(ours)
        for r, ours in calls.items()
    }
    return [*texts(calls), *values(asked, 1e-9)]
