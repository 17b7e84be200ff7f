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
from rparity._core.errors import DataError, FitError, FormulaError, RParityError
from rparity._core.model.engines import ENGINES, FIT_ENGINES
from rparity._core.model.model import Model
from rparity._core.random.sampling import sample
from rparity._core.random.stream import seeded

_CLASSES = ("Survived", "Pclass")
_ANY = (*_CLASSES, "Fare", "Surv(Fare, Event)")
_INPUTS = "Sex + Age + Port + Size"
_ROWS = 150
_MANY_ROWS = 12_000  # above which some engines take another way
_ROWS_OF_A_SET = 5
_FOREST = {"ntree": 3}
# For each engine its responses, its usual arguments, and others that reach other kernels. One that
# is not here is tried on any response.
_REHEARSALS: dict[str, tuple[tuple[str, ...], list[dict[str, Any]]]] = {
    "rpart": (_ANY, [{}]),
    "ctree": (_ANY, [{}, {"testtype": "MonteCarlo", "nresample": 100}, {"teststat": "max"}]),
    "partykit": (_ANY, [{}, {"maxsurrogate": 1}, {"teststat": "maximum"}]),
    "cforest": (_ANY, [_FOREST, {"replace": True}]),
    "partykit_cforest": (_ANY, [_FOREST, {"perturb": {"replace": True}}]),
    "c50": (_CLASSES, [{}, {"rules": True}, {"trials": 2}]),
    "j48": (_CLASSES, [{}, {"R": True}]),
    "randomForest": (_ANY[:3], [_FOREST, {"importance": True, "proximity": True}]),
    "lm": (("Fare",), [{}]),
    "glm": (("Event",), [{"family": "binomial"}, {"family": "poisson"}]),
    "glm_nb": (("round(Fare)",), [{}]),
    "polr": (("Pclass",), [{"Hess": True}]),
    "multinom": (_CLASSES, [{"maxit": 3}]),
    "coxph": (_ANY[3:], [{}, {"ties": "exact"}]),
    "clogit": (("Event",), [{}]),
    "survreg": (_ANY[3:], [{}]),
}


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
    with seeded(1):
        sample(_MANY_ROWS)  # as for a split into training and test rows
        for replace in (False, True):
            sample(_MANY_ROWS, 1, replace=replace, prob=np.ones(_MANY_ROWS))
    return 0


def rehearse(name: str) -> None:
    """Fit and use the engine's models. It is an error only if none can be fitted."""
    refusal, has_fitted = None, False
    with warnings.catch_warnings(), seeded(1), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        for formula, data, arguments in _calls(name):
            try:
                model = ENGINES[name].fit(formula, data, **arguments)
            except (DataError, FitError, FormulaError) as error:  # not all take missing values
                refusal = error
                continue
            has_fitted = True
            _use(model, data)
    if refusal and not has_fitted:
        raise refusal


def _calls(name: str) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    responses, (usual, *others) = _REHEARSALS.get(name, (_ANY, [{}]))
    data = _passengers()
    complete = data.dropna()
    many = complete.iloc[np.arange(_MANY_ROWS) % len(complete)].reset_index(drop=True)
    many["Set"] = np.arange(_MANY_ROWS) // _ROWS_OF_A_SET
    tail = " + strata(Set)" * (name == "clogit")
    weights = {"weights": "Weight"} if "weights" in ENGINES[name].arguments() else {}
    for response in responses:
        yield f"{response} ~ {_INPUTS}{tail}", data, usual
        yield f"{response} ~ {_INPUTS}{tail}", complete, usual | weights
    left = responses[0]
    yield f"{left} ~ Size{tail}", complete, usual
    yield f"{left} ~ Sex + Port{tail}", complete, usual
    yield f"{left} ~ Sex + Size + I(Size + Age / 1e4){tail}", many, usual  # nearly collinear
    for response, arguments in itertools.product(responses[:2], others):
        yield f"{response} ~ {_INPUTS}{tail}", complete, usual | arguments


def _passengers() -> pd.DataFrame:
    """Rows with every type of input, ties and missing values."""
    data = datasets.titanic().head(_ROWS)
    return data.assign(
        Event=data["Survived"].cat.codes.astype(float),
        Port=data["Embarked"].cat.remove_categories(""),
        Size=np.log(data["Fare"]) + np.arange(_ROWS) % 7,
        Set=np.arange(_ROWS) // _ROWS_OF_A_SET,
        Weight=1.0 + (np.arange(_ROWS) % 5 == 0),
    )


def _use(model: Model, data: pd.DataFrame) -> None:
    str(model)
    for rows in (None, data.head(_ROWS), data.head(1)):
        for method in (model.predict, model._predicted_class, model._probabilities, model._value):
            with contextlib.suppress(RParityError):
                method(rows)
    for method in (model._importance, getattr(model, "summary", str)):
        with contextlib.suppress(RParityError):
            str(method())
