"""Tuning, and a ROC curve with its interval."""

import pandas as pd

from rparity.caret import train, trainControl
from rparity.e1071 import naiveBayes
from rparity.proc import roc
from workloads import Workload, classes, dummies


def tuned_tree(data: pd.DataFrame) -> object:
    return train("y ~ .", data, method="rpart", tuneLength=10, trControl=trainControl("cv"))


def grid_search(data: pd.DataFrame) -> object:
    from sklearn.model_selection import GridSearchCV
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(min_samples_split=20, min_samples_leaf=7)
    grid = {"ccp_alpha": [0.05 / 2**step for step in range(10)]}
    return GridSearchCV(tree, grid, cv=10, n_jobs=-1).fit(dummies(data), data["y"])


def scores(rows: int) -> pd.DataFrame:
    data = classes(rows)
    return data[["y"]].assign(score=data["fine0"] + data["fine1"] / 7)


def area(data: pd.DataFrame) -> object:
    from sklearn.metrics import roc_auc_score

    return roc_auc_score(data["y"].cat.codes, data["score"])


WORKLOADS = [
    Workload(
        "train, rpart, 10 values of cp on 10 folds",
        10_000,
        classes,
        tuned_tree,
        'train(y ~ ., d, method = "rpart", tuneLength = 10, trControl = trainControl("cv"))',
        ("caret",),
        grid_search,
        "scikit-learn",
    ),
    Workload(
        "roc, with DeLong's interval",
        1_000_000,
        scores,
        lambda d: roc(d["y"], d["score"], ci=True, quiet=True),
        "roc(d$y, d$score, ci = TRUE, quiet = TRUE)",
        ("pROC",),
        area,
        "scikit-learn, the area alone",
    ),
    Workload(
        "naiveBayes, fit and predict",
        20_000,
        classes,
        lambda d: naiveBayes("y ~ .", d).predict(d),
        "predict(naiveBayes(y ~ ., d), d)",
        ("e1071",),
    ),
]
