"""randomForest, beside scikit-learn's forests with the same sizes, on all cores."""

import pandas as pd

from rparity.randomforest import randomForest
from workloads import Workload, classes, dummies, numbers


def forest_of_classes(data: pd.DataFrame) -> object:
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(100, oob_score=True, n_jobs=-1).fit(dummies(data), data["y"])


def forest_of_numbers(data: pd.DataFrame) -> object:
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(30, min_samples_split=6, max_features=1 / 3, oob_score=True)
    return forest.set_params(n_jobs=-1).fit(dummies(data), data["y"])


WORKLOADS = [
    Workload(
        f"randomForest, {label}, {ntree} trees",
        20_000,
        data,
        lambda d, ntree=ntree: randomForest("y ~ .", d, ntree=ntree),
        f"randomForest(y ~ ., d, ntree = {ntree})",
        ("randomForest",),
        peer,
        "scikit-learn",
    )
    for label, data, ntree, peer in [
        ("classes", classes, 100, forest_of_classes),
        ("numbers", numbers, 30, forest_of_numbers),
    ]
]
