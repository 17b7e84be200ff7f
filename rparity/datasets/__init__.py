"""Small example data sets, with R's column types and levels. Each call gives a fresh copy."""

from importlib import resources
from typing import Any

import pandas as pd

from rparity.base import factor, read_csv

__all__ = ["GBSG2", "iris", "mtcars", "students", "titanic"]


def iris() -> pd.DataFrame:
    """Sepal and petal sizes of 150 irises of three species.

    Source: E. Anderson (1935) and R. A. Fisher (1936), as in R's package datasets.
    Licence: published measurements; the UCI Machine Learning Repository offers them as CC BY 4.0.

    Returns:
        A fresh copy.

    Examples:
        >>> iris().shape
        (150, 5)
    """
    return _read("iris")


def mtcars() -> pd.DataFrame:
    """Fuel use and design of 32 cars, indexed by model.

    Source: Motor Trend (1974), by way of Henderson and Velleman (1981), as in R's package datasets.
    Licence: published measurements, which R distributes under the GPL.

    Returns:
        A fresh copy.

    Examples:
        >>> mtcars().shape
        (32, 11)
    """
    return _read("mtcars", row_names=1).astype(float)


def titanic() -> pd.DataFrame:
    """Survival, class, sex, age, fare and port of 891 passengers of the Titanic.

    `Survived` and `Pclass` are factors, and the empty `Embarked` is a level, as in R.
    Source: Kaggle's training data, from Paul Hendricks' R package titanic 0.1.0. Licence: CC0.

    Returns:
        A fresh copy.

    Examples:
        >>> titanic().shape
        (891, 6)
    """
    data = _read("titanic")
    return data.assign(**{name: factor(data[name].astype(str)) for name in ("Survived", "Pclass")})


def GBSG2() -> pd.DataFrame:
    """Recurrence-free survival (`time`, `cens`) of 686 women with breast cancer.

    Source: the German Breast Cancer Study Group 2 (Schumacher and others, 1994), read from the
    copy that lifelines installs (MIT licence), with the types of R's `TH.data::GBSG2`.

    Returns:
        A fresh copy.

    Examples:
        >>> GBSG2().shape
        (686, 10)
    """
    from lifelines.datasets import load_gbsg2

    data = load_gbsg2()
    return data.assign(
        horTh=factor(data["horTh"]),
        menostat=factor(data["menostat"], ["Pre", "Post"]),
        tgrade=factor(data["tgrade"], ordered=True),
    )


def students() -> pd.DataFrame:
    """Ten students' hours of study, and whether they passed (1) or failed (0).

    A teaching example for logistic regression, under rparity's own licence.

    Returns:
        A fresh copy.

    Examples:
        >>> students().shape
        (10, 2)
    """
    return pd.DataFrame({"hours": range(1, 11), "passed": [0, 0, 0, 1, 0, 1, 0, 1, 1, 1]})


def _read(name: str, **options: Any) -> pd.DataFrame:
    with resources.files(__name__).joinpath(f"{name}.csv").open(encoding="utf-8") as file:
        return read_csv(file, stringsAsFactors=True, **options)
