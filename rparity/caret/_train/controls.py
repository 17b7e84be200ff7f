"""caret's `trainControl`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rparity._core.arguments import (
    argument_names,
    choice,
    flag,
    number,
    refuse_unknown,
    whole_number,
)
from rparity._core.errors import ArgumentError, RQuirkWarning, suggestion, warn
from rparity._core.model.control import Control, control_function, setting
from rparity.caret._preparing.estimates import Options
from rparity.caret._summaries import defaultSummary, mnLogLoss, twoClassSummary

SCHEMES = ("boot", "cv", "repeatedcv", "lgocv", "loocv", "timeslice", "oob", "none")
SUMMARIES = {each.__name__: each for each in (defaultSummary, twoClassSummary, mnLogLoss)}
ROW_LISTS = ("index", "indexOut", "indexFinal")
# R's default list of options has these too, for steps that rparity lacks.
_IDLE_OPTIONS = ("ICAcomp", "k")


def _scheme(name: str, value: Any) -> str:
    if not isinstance(value, str) or value.lower() not in SCHEMES:
        spelt = [each.upper() if each in ("lgocv", "loocv") else each for each in SCHEMES]
        raise ArgumentError(f"{name} cannot be {value!r}.{suggestion(value, spelt)}")
    return value


def _share(name: str, value: Any) -> float:
    return number(name, value, 1e-9, 1)


def _kept(name: str, value: Any) -> str:
    if isinstance(value, str):
        return choice(name, value, ("all", "final", "none"))
    return "all" if flag(name, value) else "none"


def _summary(name: str, value: Any) -> Callable[..., Any]:
    if not callable(value):
        return SUMMARIES[choice(name, value, SUMMARIES)]
    try:
        inspect.signature(value).bind("data", "lev", "model")
    except TypeError:
        raise ArgumentError(f"{name} must take three arguments: data, lev and model.") from None
    return value


def _options(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise ArgumentError(f"{name} must be a dict of arguments of preProcess(), not {value!r}.")
    given = {key: item for key, item in value.items() if key not in _IDLE_OPTIONS}
    refuse_unknown("preProcess", given, argument_names(Options))
    return {key: getattr(Options(**given), key) for key in given}


def _row_lists(name: str, value: Any) -> Any:
    parts = list(value.values()) if isinstance(value, Mapping) else value
    if not isinstance(parts, list | tuple) or not parts or any(np.ndim(p) != 1 for p in parts):
        raise ArgumentError(
            f"{name} must be a dict or list with the labels of each resample's rows."
        )
    return value


def _seeds(name: str, value: Any) -> list[list[int]]:
    if not isinstance(value, list | tuple) or not value:
        raise ArgumentError(f"{name} must be a list with a list of numbers for each resample.")
    limit = 2**31 - 1
    return [[whole_number(name, seed, -limit, limit) for seed in np.ravel(each)] for each in value]


@dataclass(frozen=True, eq=False)
class TrainControl(Control):
    """How `train` resamples, scores and chooses.

    Args:
        method: "boot", "cv", "repeatedcv", "LGOCV", "LOOCV", "timeslice", "none", or for a
            forest "oob".
        number: The folds (10), or the resamples (25).
        repeats: The sets of folds, for "repeatedcv".
        p: The share of rows for training, for "LGOCV".
        search: "grid", or "random" for `tuneLength` random candidates.
        initialWindow: The rows in the first window, for "timeslice".
        horizon: The rows that are held out after a window.
        fixedWindow: If False, every window starts at the first row.
        skip: The windows to leave out after each.
        verboseIter: Print a line for each fit.
        returnData: As in R, False leaves the counts of rows and predictors out of the print.
        returnResamp: Whose scores `resample` keeps: "final", "all" or "none".
        savePredictions: Whose held-out predictions `pred` keeps: "final", "all" or "none".
        classProbs: Give the summary function the probability of each class.
        summaryFunction: Any `f(data, lev, model)` that returns measures by name.
        selectionFunction: "best"; or the simplest candidate within one standard error of it,
            "oneSE", or within 1.5 percent, "tolerance".
        preProcOptions: A dict of further arguments of `preProcess`.
        sampling: "down" or "up", to balance the classes of the rows of each fit.
        index: The labels of each resample's training rows, in a dict or list.
        indexOut: The labels of its held-out rows; by default all others.
        indexFinal: The labels of the rows for the final model; by default all.
        seeds: For each resample a list of a seed for each fit, and then one for the final model.
        allowParallel: False runs the fits one after another.

    Returns:
        The settings, for `train(trControl=)`.

    Examples:
        >>> from rparity.caret import trainControl
        >>> trainControl(method="repeatedcv", repeats=3).number
        10
    """

    engine = "train"
    _r_function = "trainControl"

    method: str = setting("boot", _scheme)
    number: int | None = setting(None, whole_number, 1)
    repeats: int | None = setting(None, whole_number, 1)
    p: float = setting(0.75, _share)
    search: str = setting("grid", choice, ("grid", "random"))
    initialWindow: int | None = setting(None, whole_number, 1)
    horizon: int = setting(1, whole_number, 1)
    fixedWindow: bool = setting(True, flag)
    skip: int = setting(0, whole_number, 0)
    verboseIter: bool = setting(False, flag)
    returnData: bool = setting(True, flag)
    returnResamp: str = setting("final", choice, ("all", "final", "none"))
    savePredictions: bool | str = setting("none", _kept)
    classProbs: bool = setting(False, flag)
    summaryFunction: Callable[..., Any] | str = setting("defaultSummary", _summary)
    selectionFunction: str = setting("best", choice, ("best", "oneSE", "tolerance"))
    preProcOptions: Mapping[str, Any] | None = setting(None, _options)
    sampling: str | None = setting(None, choice, ("down", "up"))
    index: Any = setting(None, _row_lists)
    indexOut: Any = setting(None, _row_lists)
    indexFinal: Any = None
    seeds: Sequence[Sequence[int]] | None = setting(None, _seeds)
    allowParallel: bool = setting(True, flag)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.number is None:
            self._settle(number=10 if "cv" in self.method else 25)
            if self.scheme in ("cv", "repeatedcv") and self.number != 10:
                warn(f"As in R, {self.method!r} with capitals makes 25 folds.", RQuirkWarning)
        if self.scheme == "repeatedcv":
            self._settle(repeats=self.repeats or 1)
        elif self.repeats is not None:
            warn("repeats has no meaning for this resampling method; use method='repeatedcv'.")
        if self.scheme == "loocv" and not self.pools:
            warn(
                f"As in R, {self.method!r} averages the scores of single rows. "
                "'LOOCV' scores all predictions together.",
                RQuirkWarning,
            )
        if self.scheme == "timeslice" and self.initialWindow is None and self.index is None:
            raise ArgumentError("method='timeslice' needs initialWindow.")

    @property
    def scheme(self) -> str:
        """The method in lower case."""
        return self.method.lower()

    @property
    def pools(self) -> bool:
        """Whether all held-out predictions are scored together."""
        return self.method == "LOOCV"

    def _plain(self) -> dict[str, Any]:
        """The settings that differ from the defaults, less those that list rows or hold code.

        A summary function goes by its name, which starts with a dot if it is the user's own.
        """
        defaults = TrainControl()._given() | {"number": None}
        given = {name: value for name, value in self._given().items() if name not in ROW_LISTS}
        plain = {name: value for name, value in given.items() if value != defaults[name]}
        if function := plain.get("summaryFunction"):
            is_known = function in SUMMARIES.values()
            plain["summaryFunction"] = function.__name__ if is_known else ".summaryFunction"
        return plain


trainControl = control_function(TrainControl, "trainControl")
