"""What `rparity compile` does: small fits of every usual kind, which leave their kernels cached."""

import argparse
import contextlib
import io
import itertools
import time
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rparity import datasets
from rparity._core.arguments import choice
from rparity._core.errors import RParityError
from rparity._core.model.engines import ENGINES, FIT_ENGINES
from rparity._core.model.model import Model
from rparity._core.random.stream import seeded

_CLASSES = ("Survived", "Pclass")
_ANY = (*_CLASSES, "Fare", "Surv(Fare, Event)")
_INPUTS = ("Sex + Age + Port + Size", "Size")
_ROWS = 150
_MANY_ROWS = 12_000  # above which some engines take another way
_FOREST = {"ntree": 3}
# For each engine its responses, and arguments that reach other kernels. One that is not here is
# tried on any response.
_REHEARSALS: dict[str, tuple[tuple[str, ...], list[dict[str, Any]]]] = {
    "rpart": (_ANY, [{}]),
    "ctree": (_ANY, [{}, {"testtype": "MonteCarlo", "nresample": 9}, {"teststat": "max"}]),
    "partykit": (_ANY, [{}, {"maxsurrogate": 1}, {"teststat": "maximum"}]),
    "cforest": (_ANY, [_FOREST]),
    "partykit_cforest": (_ANY, [_FOREST]),
    "c50": (_CLASSES, [{}, {"rules": True}, {"trials": 2}]),
    "j48": (_CLASSES, [{}, {"R": True}]),
    "randomForest": (_ANY[:3], [_FOREST, {**_FOREST, "importance": True, "proximity": True}]),
    "lm": (("Fare",), [{}]),
    "glm": (("Event",), [{"family": "binomial"}, {"family": "poisson"}]),
    "glm_nb": (("round(Fare)",), [{}]),
    "polr": (("Pclass",), [{"Hess": True}]),
    "multinom": (_CLASSES, [{}]),
    "coxph": (_ANY[3:], [{}, {"ties": "exact"}]),
    "clogit": (("Event",), [{}]),
    "survreg": (_ANY[3:], [{}]),
}
_WITH_MANY_ROWS = ("lm", "glm")


def run(options: argparse.Namespace) -> int:
    """Compile the engines that are named, or else all, and the sampling of rows."""
    names = [
        choice("ENGINE", "ctree" if name == "party" else name, FIT_ENGINES, abbreviated=False)
        for name in options.engines or FIT_ENGINES
    ]
    for name in dict.fromkeys(names):
        start = time.perf_counter()
        rehearse(name)
        print(f"{name}: ready after {time.perf_counter() - start:.1f} s", flush=True)
    return 0


def rehearse(name: str) -> None:
    """Fit and use the engine's models. It is an error only if none can be fitted."""
    refusal, has_fitted = None, False
    with warnings.catch_warnings(), seeded(1), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        for formula, data, arguments in _calls(name):
            try:
                model = ENGINES[name].fit(formula, data, **arguments)
            except RParityError as error:  # such as for missing values, which not all take
                refusal = error
                continue
            has_fitted = True
            _use(model, data)
    if refusal and not has_fitted:
        raise refusal


def _calls(name: str) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    responses, variants = _REHEARSALS.get(name, (_ANY, [{}]))
    data = _passengers()
    complete = data.dropna()
    tail = " + strata(Pclass)" * (name == "clogit")
    for response, arguments in itertools.product(responses, variants):
        for inputs, rows in zip((*_INPUTS, _INPUTS[0], "Sex + Port"), (data, data, complete, data), strict=True):
            yield f"{response} ~ {inputs}{tail}", rows, arguments
        if "weights" in ENGINES[name].arguments():
            yield f"{response} ~ {_INPUTS[0]}{tail}", complete, {**arguments, "weights": "Weight"}
        if name in _WITH_MANY_ROWS:
            many = complete.iloc[np.arange(_MANY_ROWS) % len(complete)].reset_index(drop=True)
            yield f"{response} ~ {_INPUTS[0]}", many, arguments


def _passengers() -> pd.DataFrame:
    """Rows with every type of input, ties and missing values."""
    data = datasets.titanic().head(_ROWS)
    return data.assign(
        Event=data["Survived"].cat.codes.astype(float),
        Port=data["Embarked"].replace("", None).cat.remove_unused_categories(),
        Size=np.log(data["Fare"]) + np.arange(_ROWS) % 7,
        Weight=1.0 + np.arange(_ROWS) % 3,
    )


def _use(model: Model, data: pd.DataFrame) -> None:
    str(model)
    for rows in (None, data, data.head(1)):
        for method in (model.predict, model._predicted_class, model._probabilities, model._value):
            with contextlib.suppress(RParityError):
                method(rows)
    for method in (model._importance, getattr(model, "summary", str)):
        with contextlib.suppress(RParityError):
            str(method())
