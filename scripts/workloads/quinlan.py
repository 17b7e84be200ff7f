"""C5.0 and J48."""

import pandas as pd

from rparity.c50 import C5_0
from rparity.rweka import J48
from workloads import Workload, classes, dummies, prediction


def entropy_tree(data: pd.DataFrame) -> object:
    """It neither prunes nor groups levels."""
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2).fit(
        dummies(data), data["y"]
    )


def workloads(label: str, function: object, package: str) -> list[Workload]:
    return [
        Workload(
            label,
            50_000,
            classes,
            lambda d: function("y ~ .", d),
            f"{label}(y ~ ., d)",
            (package,),
            entropy_tree,
            "scikit-learn",
        ),
        prediction(label, function, label, package),
    ]


WORKLOADS = [*workloads("C5.0", C5_0, "C50"), *workloads("J48", J48, "RWeka")]
