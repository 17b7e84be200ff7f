"""rpart's controls."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from rparity._core.arguments import number, truncated
from rparity._core.errors import ArgumentError, warn
from rparity._core.model.control import Control, control_function, setting
from rparity._core.values.frames import as_vector

_LARGEST_COUNT = 2**31 - 1
_DEFAULT_MINSPLIT = 20
_UNSET: Any = None  # a size follows from the other one, unless it is given

Xval = int | Sequence[int]


def _or_default(name: str, value: Any, highest: int, default: int) -> int:
    if 0 <= number(name, value) <= highest:
        return int(value)
    warn(f"The value {value} of {name!r} is out of range; the value {default} was used instead.")
    return default


def checked_xval(name: str, xval: Any) -> Xval:
    """A number of folds, or a fold for each row."""
    if isinstance(xval, int) or np.ndim(xval) == 0:
        return _or_default(name, xval, _LARGEST_COUNT, 0)
    folds = as_vector(xval, name)
    labels = folds.numbers()
    if folds.kind == "character" or not (np.isfinite(labels) & (labels == np.rint(labels))).all():
        raise ArgumentError("xval must be a number of folds, or a whole number for each row.")
    return checked_xval(name, labels[0]) if len(labels) == 1 else tuple(map(int, labels.tolist()))


@dataclass(frozen=True, kw_only=True)
class RpartControl(Control):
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

    Returns:
        An object to pass as `control=`.

    Examples:
        >>> from rparity.rpart import rpart_control
        >>> rpart_control(minsplit=9).minbucket
        3
    """

    engine: ClassVar[str] = "rpart"
    _r_function: ClassVar[str] = "rpart.control"

    minsplit: int = setting(_UNSET, number, 0, _LARGEST_COUNT)
    minbucket: int = setting(_UNSET, number, 0, _LARGEST_COUNT)
    cp: float = setting(0.01, number)
    maxcompete: int = setting(4, _or_default, _LARGEST_COUNT, 0)
    maxsurrogate: int = setting(5, truncated, 0, _LARGEST_COUNT)
    usesurrogate: int = setting(2, _or_default, 2, 2)
    xval: int | Sequence[int] = setting(10, checked_xval)
    surrogatestyle: int = setting(0, _or_default, 1, 0)
    maxdepth: int = setting(30, truncated, 1, 30)
    # The sizes that were not given, and so follow the other one in an `update`.
    _derived: tuple[str, ...] = field(default=(), init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        split, bucket = self.minsplit, self.minbucket
        derived = ("minsplit",) * (split is None) + ("minbucket",) * (bucket is None)
        if split is None:
            split = _DEFAULT_MINSPLIT if bucket is None else min(3 * bucket, _LARGEST_COUNT)
        bucket = round(split / 3) if bucket is None else bucket
        is_exact = split == int(split) and bucket == int(bucket)
        self._settle(minsplit=int(split), minbucket=int(bucket), _derived=derived * is_exact)

    def for_saving(self, with_rows: bool) -> Self:
        """The controls as a saved model keeps them.

        Args:
            with_rows: If False, the number of folds takes the place of each row's fold.

        Returns:
            The controls.

        Examples:
            >>> from rparity.rpart import rpart_control
            >>> rpart_control(xval=[1, 2, 1, 2]).for_saving(False).xval
            2
        """
        if with_rows or isinstance(self.xval, int):
            return self
        counted = copy.copy(self)
        counted._settle(xval=len(set(self.xval)))
        return counted

    def _given(self) -> dict[str, Any]:
        return {name: v for name, v in super()._given().items() if name not in self._derived}

    def _changed(self) -> dict[str, Any]:
        """The arguments that were given, other than at their defaults."""
        return {name: v for name, v in self._given().items() if v != getattr(RpartControl, name)}

    def _r_arguments(self) -> dict[str, Any]:
        # Either size, given alone, would change the other.
        arguments = {"minsplit": self.minsplit, "minbucket": self.minbucket} | self._changed()
        if self.minbucket == round(self.minsplit / 3):
            del arguments["minbucket"]
            if self.minsplit == _DEFAULT_MINSPLIT:
                del arguments["minsplit"]
        return arguments


rpart_control = control_function(RpartControl, "rpart_control")
