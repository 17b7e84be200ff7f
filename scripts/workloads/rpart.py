"""rpart. scikit-learn's tree neither cross-validates, nor seeks surrogates, nor groups levels."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from rparity.rpart import rpart
from workloads import FITTED_ROWS, Workload, classes, dummies, numbers

CP = 0.001


def cart(data: pd.DataFrame) -> Any:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    kind = DecisionTreeClassifier if data["y"].dtype == "category" else DecisionTreeRegressor
    return kind(min_samples_split=20, min_samples_leaf=7, ccp_alpha=CP / 2)


def one_tree(data: pd.DataFrame) -> Any:
    return cart(data).fit(dummies(data), data["y"])


def tree_and_folds(data: pd.DataFrame) -> object:
    from joblib import parallel_config
    from sklearn.model_selection import cross_val_score

    with parallel_config("threading"):
        return one_tree(data), cross_val_score(
            cart(data), dummies(data), data["y"], cv=10, n_jobs=-1
        )


def fit(
    label: str, rows: int, data: Callable[[int], pd.DataFrame], cp: float, xval: int
) -> Workload:
    return Workload(
        f"rpart, {label}",
        rows,
        data,
        lambda d: rpart("y ~ .", d, cp=cp, xval=xval),
        f"rpart(y ~ ., d, cp = {cp}, xval = {xval})",
        ("rpart",),
        tree_and_folds if xval else one_tree,
        "scikit-learn",
    )


def both_trees(data: pd.DataFrame) -> tuple[Any, Any]:
    return rpart("y ~ .", data.head(FITTED_ROWS), cp=CP, xval=0), one_tree(data.head(FITTED_ROWS))


WORKLOADS = [
    fit("classes, 10 folds", 50_000, classes, CP, 10),
    fit("numbers, 10 folds", 50_000, numbers, CP, 10),
    fit("classes, no folds", 100_000, classes, CP, 0),
    fit("classes, 10 folds, small", 500, classes, 0.01, 10),
    Workload(
        "rpart, predict",
        1_000_000,
        classes,
        lambda d, trees: trees[0].predict(d),
        "predict(m, d)",
        ("rpart",),
        lambda d, trees: trees[1].predict_proba(dummies(d)),
        "scikit-learn",
        both_trees,
        f"m <- rpart(y ~ ., head(d, {FITTED_ROWS}), cp = {CP}, xval = 0)",
    ),
]
