"""caret's functions that split and resample rows. They give labels where R gives row numbers."""

from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, number, strict, whole_number
from rparity._core.errors import ArgumentError, DataError, warn
from rparity._core.random.strata import drawn
from rparity._core.random.stream import held_stream
from rparity._core.values.frames import as_data_frame, as_vector
from rparity._core.values.vector import Vector
from rparity.caret import _strata
from rparity.caret._strata import Parts

Labels = dict[str, pd.Index]


@strict
def createDataPartition(
    y: pd.Series, times: int = 1, p: float = 0.5, list: bool = True, groups: int | None = None
) -> Any:
    """Draw a share of the rows from each class, or from each bin of a numeric response.

    Args:
        y: The response, whose index labels the rows.
        times: The number of such draws.
        p: The share of rows.
        list: Whether to return a dict.
        groups: The number of quantiles at which numbers are cut; by default 5.

    Returns:
        A dict of an Index of labels for each draw. With `list=False`, the Index itself, or
        for several draws a data frame with a column for each.

    Examples:
        >>> from rparity import datasets
        >>> iris = datasets.iris()
        >>> rows = createDataPartition(iris["Species"], p=0.8, list=False)
        >>> len(iris.loc[rows]), len(iris.drop(rows))
        (120, 30)
    """
    response, times, p = _labelled(y), whole_number("times", times, 1), number("p", p, 0, 1)
    breaks = None if groups is None else whole_number("groups", groups, 0, 100_000)
    with held_stream():
        return _as_labels(_strata.partitions(response, times, p, breaks), y, flag("list", list))


@strict
def createFolds(y: pd.Series, k: int = 10, list: bool = True, returnTrain: bool = False) -> Any:
    """Deal the rows into folds, spreading each class, or each bin of numbers, evenly.

    Args:
        y: The response, whose index labels the rows.
        k: The number of folds.
        list: Whether to return a dict.
        returnTrain: List the rows outside each fold, which `trainControl(index=)` needs.

    Returns:
        A dict of an Index of labels for each fold. With `list=False`, each row's fold, from 1.

    Examples:
        >>> from rparity import datasets
        >>> folds = createFolds(datasets.iris()["Species"], k=2)
        >>> {name: len(rows) for name, rows in folds.items()}
        {'Fold1': 75, 'Fold2': 75}
    """
    response, k, training = _labelled(y), whole_number("k", k, 1), flag("returnTrain", returnTrain)
    with held_stream():
        if flag("list", list):
            return _as_labels(_strata.folds(response, k, training=training), y)
        return pd.Series(_strata.fold_numbers(response, k), y.index)


@strict
def createMultiFolds(y: pd.Series, k: int = 10, times: int = 5) -> Labels:
    """The training rows of repeated cross-validation.

    Args:
        y: The response, whose index labels the rows.
        k: The number of folds.
        times: The number of repeats.

    Returns:
        A dict of an Index of labels for each fold of each repeat.

    Examples:
        >>> from rparity import datasets
        >>> list(createMultiFolds(datasets.iris()["Species"], k=2, times=2))
        ['Fold1.Rep1', 'Fold2.Rep1', 'Fold1.Rep2', 'Fold2.Rep2']
    """
    response, k, times = _labelled(y), whole_number("k", k, 1), whole_number("times", times, 1)
    with held_stream():
        return _as_labels(_strata.repeated_folds(response, k, times), y)


@strict
def createResample(y: pd.Series, times: int = 10, list: bool = True) -> Any:
    """Draw bootstrap samples of the rows.

    Args:
        y: Any column, whose index labels the rows.
        times: The number of samples.
        list: Whether to return a dict.

    Returns:
        Labels in the forms of `createDataPartition`.

    Examples:
        >>> from rparity import datasets
        >>> createResample(datasets.iris()["Species"], times=3, list=False).shape
        (150, 3)
    """
    count, times = len(_labelled(y)), whole_number("times", times, 1)
    with held_stream():
        return _as_labels(_strata.bootstraps(count, times), y, flag("list", list))


@strict
def createTimeSlices(
    y: pd.Series, initialWindow: int, horizon: int = 1, fixedWindow: bool = True, skip: int = 0
) -> dict[str, Labels]:
    """Move a window for training down the rows, and test on the rows that follow it.

    Args:
        y: Any column, in the order of time, whose index labels the rows.
        initialWindow: The rows in the first window.
        horizon: The rows to test on.
        fixedWindow: If False, every window starts at the first row.
        skip: The windows to leave out after each.

    Returns:
        Under "train" and under "test", a dict of an Index of labels for each window.

    Examples:
        >>> import pandas as pd
        >>> createTimeSlices(pd.Series(range(6)), 5)["test"]["Testing5"].tolist()
        [5]
    """
    train, test = _strata.time_slices(
        len(_labelled(y)),
        whole_number("initialWindow", initialWindow, 1),
        whole_number("horizon", horizon, 1),
        flag("fixedWindow", fixedWindow),
        whole_number("skip", skip, 0),
    )
    return {"train": _as_labels(train, y), "test": _as_labels(test, y)}


@strict
def groupKFold(group: pd.Series, k: int | None = None) -> Labels:
    """The training rows of folds that never part a group.

    Args:
        group: Each row's group; its index labels the rows.
        k: The folds from which each group draws one; by default as many as there are groups.

    Returns:
        A dict of an Index of labels for each fold that some group drew.

    Examples:
        >>> from rparity import datasets, set_seed
        >>> set_seed(1)
        >>> [len(rows) for rows in groupKFold(datasets.iris()["Species"]).values()]
        [50, 100]
    """
    codes, groups = pd.factorize(_labelled(group, "group").numbers(), use_na_sentinel=False)
    k = len(groups) if k is None else whole_number("k", k, 1, len(groups))
    numbers = drawn(np.arange(k), len(groups), replace=True)[codes]
    parts = [np.flatnonzero(numbers != fold) for fold in np.unique(numbers)]
    return _as_labels(_strata.named("Fold", parts), group)


def _labelled(y: object, name: str = "y") -> Vector:
    if not isinstance(y, pd.Series):
        raise ArgumentError(
            f"{name} must be a pandas Series, since the result holds its index's labels, not a "
            f"{type(y).__name__}. Pass a column, or pd.Series({name}, index=d.index)."
        )
    if not len(y):
        raise DataError(f"{name} has no rows.")
    if not y.index.is_unique:
        raise DataError(f"The index of {name} repeats labels; use reset_index(drop=True) first.")
    return as_vector(y, name)


def _as_labels(parts: Parts, y: pd.Series, as_dict: bool = True) -> Any:
    labels = {name: y.index[rows] for name, rows in parts.items()}
    if as_dict:
        return labels
    return pd.DataFrame(labels) if len(labels) > 1 else labels.popitem()[1]


@strict
def downSample(x: Any, y: Any, list: bool = False, yname: str = "Class") -> Any:
    """Draw from each class as many rows as the smallest has.

    Args:
        x: A data frame of predictors.
        y: The class of each row.
        list: Return a dict of "x" and "y".
        yname: The name of the column for the classes.

    Returns:
        The rows, class by class and labelled afresh from 0, with the classes as the last column.

    Examples:
        >>> from rparity import datasets
        >>> titanic = datasets.titanic()
        >>> downSample(titanic[["Age"]], titanic["Survived"])["Class"].value_counts().tolist()
        [342, 342]
    """
    return _balanced(x, y, "down", flag("list", list), yname)


@strict
def upSample(x: Any, y: Any, list: bool = False, yname: str = "Class") -> Any:
    """Repeat rows at random until each class is as large as the largest.

    Args:
        x: A data frame of predictors.
        y: The class of each row.
        list: Return a dict of "x" and "y".
        yname: The name of the column for the classes.

    Returns:
        The rows, class by class and labelled afresh from 0, with the classes as the last column.

    Examples:
        >>> from rparity import datasets
        >>> titanic = datasets.titanic()
        >>> upSample(titanic[["Age"]], titanic["Survived"])["Class"].value_counts().tolist()
        [549, 549]
    """
    return _balanced(x, y, "up", flag("list", list), yname)


def _balanced(x: Any, y: Any, direction: str, as_dict: bool, yname: str) -> Any:
    frame = as_data_frame(x.to_frame() if isinstance(x, pd.Series) else x, "x")
    classes = as_vector(y, "y")
    if len(classes) != len(frame):
        raise DataError(f"x has {len(frame)} rows, but y has {len(classes)} values.")
    if _strata.is_numeric(classes):
        warn(f"{direction}Sample() needs a factor as the response; the data are left as they are.")
        return {"x": x, "y": y}
    if classes.missing().any() or not len(classes):
        raise DataError("y must give every row a class. Drop the rows without one first.")
    with held_stream():
        rows = _strata.balanced(classes.as_factor(), direction)
    chosen = frame.take(rows).reset_index(drop=True)
    labels = pd.Series(classes.as_factor().take(rows).categorical(), name=yname)
    return {"x": chosen, "y": labels} if as_dict else pd.concat([chosen, labels], axis="columns")
