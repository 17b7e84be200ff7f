"""rpart's controls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from rparity._core.arguments import number, strict, truncated
from rparity._core.errors import ArgumentError, warn
from rparity._core.model.control import Control
from rparity._core.values.frames import as_vector

_LARGEST_COUNT = 2**31 - 1
_DEFAULT_MINSPLIT = 20

Xval = int | tuple[int, ...]


@dataclass(frozen=True)
class RpartControl(Control):
    """The result of `rpart_control`."""

    engine: ClassVar[str] = "rpart"
    _r_function: ClassVar[str] = "rpart.control"

    minsplit: int = _DEFAULT_MINSPLIT
    minbucket: int = 7
    cp: float = 0.01
    maxcompete: int = 4
    maxsurrogate: int = 5
    usesurrogate: int = 2
    xval: Xval = 10
    surrogatestyle: int = 0
    maxdepth: int = 30

    def _r_arguments(self) -> dict[str, Any]:
        # Either size, given alone, would change the other.
        sizes = {"minsplit": self.minsplit, "minbucket": self.minbucket}
        arguments = sizes | super()._r_arguments()
        if self.minbucket == round(self.minsplit / 3):
            del arguments["minbucket"]
            if self.minsplit == _DEFAULT_MINSPLIT:
                del arguments["minsplit"]
        return arguments


@strict
def rpart_control(
    *,
    minsplit: int | None = None,
    minbucket: int | None = None,
    cp: float = 0.01,
    maxcompete: int = 4,
    maxsurrogate: int = 5,
    usesurrogate: int = 2,
    xval: int | Sequence[int] = 10,
    surrogatestyle: int = 0,
    maxdepth: int = 30,
) -> RpartControl:
    """The controls of `rpart`, as R's `rpart.control`.

    Args:
        minsplit: The fewest rows in a node that is split: 20, or 3 * `minbucket` if that is given.
        minbucket: The fewest rows on each side of a split: `minsplit` / 3, rounded.
        cp: A split must lower the risk by this share of the root's.
        maxcompete: How many competing splits are kept for `summary`.
        maxsurrogate: How many surrogate splits are kept.
        usesurrogate: A row that lacks a split's predictor stays in the node (0), tries the
            surrogates (1), or tries them and then follows the majority (2).
        xval: The number of folds of the cross-validation, or each row's fold, from 1.
        surrogatestyle: Agreement is a share of all rows (0), or of those that have the
            surrogate's predictor (1).
        maxdepth: The most splits above a leaf, up to 30.
    """
    bucket = None if minbucket is None else number("minbucket", minbucket, 0, _LARGEST_COUNT)
    if minsplit is None:
        split = _DEFAULT_MINSPLIT if bucket is None else min(3 * bucket, _LARGEST_COUNT)
    else:
        split = number("minsplit", minsplit, 0, _LARGEST_COUNT)
    return RpartControl(
        minsplit=int(split),
        minbucket=round(split / 3) if bucket is None else int(bucket),
        cp=number("cp", cp),
        maxcompete=_or_default("maxcompete", maxcompete, _LARGEST_COUNT, 0),
        maxsurrogate=truncated("maxsurrogate", maxsurrogate, 0, _LARGEST_COUNT),
        usesurrogate=_or_default("usesurrogate", usesurrogate, 2, 2),
        xval=checked_xval(xval),
        surrogatestyle=_or_default("surrogatestyle", surrogatestyle, 1, 0),
        maxdepth=truncated("maxdepth", maxdepth, 1, 30),
    )


def checked_xval(xval: Any) -> Xval:
    """A number of folds, or a fold for each row."""
    if np.ndim(xval) == 0:
        return _or_default("xval", xval, _LARGEST_COUNT, 0)
    folds = as_vector(xval, "xval")
    labels = folds.numbers()
    if folds.kind == "character" or not (np.isfinite(labels) & (labels == np.rint(labels))).all():
        raise ArgumentError("xval must be a number of folds, or a whole number for each row.")
    return checked_xval(labels[0]) if len(labels) == 1 else tuple(map(int, labels.tolist()))


def _or_default(name: str, value: Any, highest: int, default: int) -> int:
    if 0 <= number(name, value) <= highest:
        return int(value)
    warn(f"The value {value} of {name!r} is out of range; the value {default} was used instead.")
    return default
