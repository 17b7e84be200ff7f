"""What `train` needs to know of each method: its grid, how it is fitted, and how it predicts."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rparity._core.arguments import argument_names, refuse_unknown
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, listing, warn
from rparity._core.model.control import Control
from rparity._core.model.engines import ENGINES
from rparity._core.model.model import Model
from rparity._core.random.distributions import runif
from rparity._core.random.sampling import sample
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector
from rparity.caret._train.rows import OUTCOME, Rows

Candidate = dict[str, Any]
Grid = Mapping[str, Any]

_SET_BY_TRAIN = ("x", "y", "subset", "na_action", "env")
_MOST_BOOSTING_STEPS = 11
_LEAST_COLUMNS_FOR_LOG_GRID = 500


@dataclass(frozen=True, eq=False)
class Predictor:
    """What a fitted model, as one candidate uses it, predicts for the rows `x`."""

    model: Model
    x: pd.DataFrame
    response: Vector  # which gives the levels

    def predicted(self) -> Vector:
        """Classes with the response's levels, or numbers."""
        if not self.response.is_factor:
            return Vector("double", self.model._value(self.x).to_numpy(dtype=float))
        return self._with_levels(self.model._predicted_class(self.x))

    def probabilities(self) -> Floats:
        """A column for each level of the response."""
        return self._by_level(self.model._probabilities(self.x))

    def _with_levels(self, classes: pd.Series) -> Vector:
        return as_vector(classes, "the prediction").as_factor().with_levels(self.response.levels)

    def _by_level(self, shares: pd.DataFrame) -> Floats:
        return shares.reindex(columns=[*self.response.levels], fill_value=0).to_numpy(dtype=float)


class Method:
    """One of `train`'s methods, with the arguments that go to its engine.

    A job is one fit, which scores one or more candidates; the first is the one that is fitted.
    """

    title: ClassVar[str]
    engine: ClassVar[str]
    parameters: ClassVar[tuple[str, ...]] = ("parameter",)
    control_argument: ClassVar[str | None] = None
    takes_weights: ClassVar[bool] = True
    predictor: ClassVar[type[Predictor]] = Predictor

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        self.arguments = dict(arguments)

    @classmethod
    def of(cls, given: Mapping[str, Any], own_names: tuple[str, ...]) -> "Method":
        """Check the arguments that `train` passes on, and gather loose controls in one object."""
        engine = ENGINES[cls.engine]
        valid = [name for name in engine.arguments() if name not in _SET_BY_TRAIN]
        refuse_unknown("train", given, [*own_names, *valid])
        if tuned := [name for name in given if name in cls.parameters]:
            name = tuned[0]
            raise ArgumentError(
                f"{name} is tuned. Give it as tuneGrid={{{name!r}: {given[name]!r}}}."
            )
        if not (cls.control_argument and engine.control_function):
            return cls(given)
        make_control, arguments = engine.load(engine.control_function), dict(given)
        control = arguments.pop(cls.control_argument, None) or arguments.pop("control", None)
        settings = [name for name in argument_names(make_control) if name in arguments]
        loose = cls._loose({name: arguments.pop(name) for name in settings})
        if loose and control is not None:
            warn(f"As in R, {listing(loose)} is ignored beside a control object.", RQuirkWarning)
        control = loose or None if control is None else control
        if isinstance(control, Mapping):
            control = make_control(**control)
        if control is not None and not (
            isinstance(control, Control) and control.engine == cls.engine
        ):
            wanted = f"{engine.control_function}() from rparity.{engine.module}"
            raise ArgumentError(
                f"{cls.control_argument} must come from {wanted}. See also trControl."
            )
        return cls(arguments | ({} if control is None else {cls.control_argument: control}))

    @classmethod
    def _loose(cls, controls: dict[str, Any]) -> dict[str, Any]:
        return controls

    def check(self, rows: Rows) -> None:
        """Refuse a response that the method cannot fit."""

    def grid(self, rows: Rows, length: int) -> Grid:
        """The default candidates, as a column for each parameter."""
        return {"parameter": ["none"]}

    def random_grid(self, rows: Rows, length: int) -> Grid:
        """Candidates drawn at random."""
        return self.grid(rows, length)

    def jobs(self, candidates: list[Candidate]) -> list[list[Candidate]]:
        """The candidates that each fit scores."""
        return [[candidate] for candidate in candidates]

    def simplicity(self, candidate: Candidate) -> Any:
        """A key that sorts the simplest candidate first."""
        return tuple(candidate.values())

    def fit(self, rows: Rows, candidate: Candidate) -> Model:
        """The model of a job."""
        return self._fitted(rows)

    def final_fit(self, rows: Rows, candidate: Candidate) -> Model:
        """The model of the winner."""
        return self.fit(rows, candidate)

    def predictors(self, whole: Predictor, job: list[Candidate]) -> list[Predictor]:
        """One for each candidate of a job, from that of its model."""
        return [whole]

    def _fitted(self, rows: Rows, right: str = ".", **changes: Any) -> Model:
        arguments = self._with_weights(rows) | self.arguments | changes
        return ENGINES[self.engine].fit(f"{OUTCOME} ~ {right}", rows.with_outcome(), **arguments)

    def _with_weights(self, rows: Rows) -> dict[str, Any]:
        return {"weights": rows.weights} if self.takes_weights and rows.weights is not None else {}

    def _control(self, **changes: Any) -> dict[str, Any]:
        """The argument for the engine's controls, with these changed."""
        name = str(self.control_argument)
        given = self.arguments[name]._given() if name in self.arguments else {}
        return {name: given | changes}


def _crossed(**columns: Any) -> Grid:
    """All combinations, the first column varying fastest."""
    rows = [row[::-1] for row in itertools.product(*reversed(columns.values()))]
    return dict(zip(columns, map(list, zip(*rows, strict=True)), strict=True))


class Ctree(Method):
    """party's tree, by the criterion for a split."""

    title = "Conditional Inference Tree"
    engine = "ctree"
    parameters: ClassVar[tuple[str, ...]] = ("mincriterion",)
    control_argument = "controls"

    def grid(self, rows: Rows, length: int) -> Grid:
        """From 0.99 down to 0.01."""
        return {"mincriterion": np.linspace(0.99, 0.01, length)}

    def random_grid(self, rows: Rows, length: int) -> Grid:
        """Uniform."""
        return {"mincriterion": runif(length)}

    def simplicity(self, candidate: Candidate) -> Any:
        """The strictest criterion."""
        return -candidate["mincriterion"]

    def fit(self, rows: Rows, candidate: Candidate) -> Model:
        """The tuned values replace those of the controls."""
        return self._fitted(rows, **self._control(**candidate))


class CtreeByDepth(Ctree):
    """party's tree, by its depth and the criterion."""

    parameters = ("maxdepth", "mincriterion")

    def grid(self, rows: Rows, length: int) -> Grid:
        """The first depths, at each criterion."""
        return _crossed(maxdepth=range(1, length + 1), **super().grid(rows, length))

    def random_grid(self, rows: Rows, length: int) -> Grid:
        """Depths up to 15."""
        return {"maxdepth": sample(15, length, replace=True), **super().random_grid(rows, length)}

    def simplicity(self, candidate: Candidate) -> Any:
        """The least values, in the order of the grid's columns."""
        return tuple(candidate.values())


@dataclass(frozen=True, eq=False)
class _FewerTrials(Predictor):
    trials: int

    def predicted(self) -> Vector:
        return self._with_levels(self.model.predict(self.x, trials=self.trials))

    def probabilities(self) -> Floats:
        return self._by_level(self.model.predict(self.x, "prob", trials=self.trials))


class C50(Method):
    """Quinlan's trees and rules, with boosting and winnowing."""

    title = "C5.0"
    engine = "c50"
    parameters = ("trials", "model", "winnow")
    control_argument = "control"

    def check(self, rows: Rows) -> None:
        """It needs classes."""
        if not rows.y.is_factor:
            raise DataError(
                "C5.0 cannot do regression. If the response is a class, make it a factor."
            )

    def grid(self, rows: Rows, length: int) -> Grid:
        """Trials in tens, for each kind of model."""
        trials = [1, *range(10, 10 * min(length, _MOST_BOOSTING_STEPS), 10)]
        return _with_models(_crossed(trials=trials, model=["tree", "rules"], winnow=[True, False]))

    def random_grid(self, rows: Rows, length: int) -> Grid:
        """Up to 100 trials."""
        choices = {"trials": 100, "model": ["tree", "rules"], "winnow": [True, False]}
        return {name: sample(among, length, replace=True) for name, among in choices.items()}

    def jobs(self, candidates: list[Candidate]) -> list[list[Candidate]]:
        """Fewer trials are the first ones of a longer run."""
        jobs = []
        for _, alike in itertools.groupby(sorted(candidates, key=_kind_of_c50), _kind_of_c50):
            job = [{name: each[name] for name in ("model", "winnow", "trials")} for each in alike]
            longest = max(job, key=lambda each: each["trials"])
            jobs.append([longest, *(each for each in job if each is not longest)])
        return jobs if len(candidates) > 1 else [candidates]

    def simplicity(self, candidate: Candidate) -> Any:
        """The fewest trials, then rules, then winnowing."""
        return candidate["trials"], candidate["model"] != "rules", not candidate["winnow"]

    def fit(self, rows: Rows, candidate: Candidate) -> Model:
        """Without a control, each fit draws its own seed."""
        if candidate["model"] not in ("tree", "rules"):
            raise ArgumentError(f"model must be 'tree' or 'rules', not {candidate['model']!r}.")
        chosen = {"trials": candidate["trials"], "rules": candidate["model"] == "rules"}
        chosen |= self._with_weights(rows) | self._control(winnow=candidate["winnow"])
        return ENGINES[self.engine].fit(rows.x, rows.response, **self.arguments | chosen)

    def predictors(self, whole: Predictor, job: list[Candidate]) -> list[Predictor]:
        """Each uses its own number of trials, if boosting got so far."""
        counts = [int(min(each["trials"], whole.model.trials["Actual"])) for each in job]
        return [_FewerTrials(whole.model, whole.x, whole.response, count) for count in counts]


class Level(str):
    """A value of a factor in a grid. R orders jobs and numbers results by its `place`."""

    place = 0


def level_key(value: Any) -> Any:
    """What sorts the values of a parameter as R does."""
    return (value.place, value) if isinstance(value, Level) else value


def _with_models(grid: Grid) -> Grid:
    return {**grid, "model": pd.Categorical(grid["model"], ["tree", "rules"])}


def _kind_of_c50(candidate: Candidate) -> Any:
    return level_key(candidate["model"]), candidate["winnow"]


class _ByThreshold(Predictor):
    """The second class from a probability of one half up."""

    def predicted(self) -> Vector:
        values, levels = self._values(), self.response.levels
        if not levels:
            return Vector("double", values)
        return Vector("factor", np.where(np.isnan(values), -1, values >= 0.5), levels)

    def probabilities(self) -> Floats:
        chances = self._values()
        return np.column_stack([1 - chances, chances])

    def _values(self) -> Floats:
        return self.model.predict(self.x, type="response").to_numpy(dtype=float)


class Glm(Method):
    """A generalized linear model: by default logistic for classes."""

    title = "Generalized Linear Model"
    engine = "glm"
    predictor = _ByThreshold

    def check(self, rows: Rows) -> None:
        """It has at most two classes."""
        if len(rows.y.levels) > 2:
            raise DataError(f"glm can fit only two classes, not {listing(rows.y.levels)}.")

    def fit(self, rows: Rows, candidate: Candidate) -> Model:
        """The family follows from the response, unless it is given."""
        usual = "binomial" if rows.y.is_factor else "gaussian"
        return self._fitted(rows, family=self.arguments.get("family", usual))


class Lm(Method):
    """A linear model, with or without its intercept."""

    title = "Linear Regression"
    engine = "lm"
    parameters = ("intercept",)

    def check(self, rows: Rows) -> None:
        """It needs numbers."""
        if rows.y.is_factor:
            raise DataError("lm cannot do classification. For two classes, use method='glm'.")

    def grid(self, rows: Rows, length: int) -> Grid:
        """With the intercept."""
        return {"intercept": [True]}

    def fit(self, rows: Rows, candidate: Candidate) -> Model:
        """On all predictors."""
        return self._fitted(rows, "." if candidate["intercept"] else "0 + .")


class Forest(Method):
    """Breiman's forest, by the inputs that a split may try."""

    title = "Random Forest"
    engine = "randomForest"
    parameters = ("mtry",)
    takes_weights = False

    def grid(self, rows: Rows, length: int) -> Grid:
        """From 2 to all columns, or the forest's own default."""
        count = rows.x.shape[1]
        if length == 1:
            return {"mtry": [math.isqrt(count) if rows.y.is_factor else max(count // 3, 1)]}
        if count < _LEAST_COLUMNS_FOR_LOG_GRID:
            tried = np.floor(np.linspace(2, count, min(length, count)))
        else:
            tried = np.floor(2 ** np.linspace(1, math.log2(count), min(length, count)))
        if (distinct := len(set(tried))) < length:
            warn(f"The default grid has only {distinct} different values of mtry.")
        return {"mtry": tried.astype(int)}

    def random_grid(self, rows: Rows, length: int) -> Grid:
        """Up to all columns."""
        return {"mtry": sample(rows.x.shape[1], length, replace=True)}

    def fit(self, rows: Rows, candidate: Candidate) -> Model:
        """On x and y."""
        return ENGINES[self.engine].fit(rows.x, rows.response, **self.arguments | candidate)
