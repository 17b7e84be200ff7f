import contextlib
import io

import pytest

from rparity import DataError, datasets
from rparity._core.model.probe import labels, numbers, text
from rparity.randomforest import na_roughfix, rfcv, rfImpute, tuneRF
from tests.samples import sample_data

CARS, IRIS = datasets.mtcars(), datasets.iris()
GAPS = sample_data(464, 40, 0.15)[["two", "smooth", "rounded", "few", "rank"]]
PACKAGES = ["randomForest"]
PROBLEMS = pytest.mark.parametrize(("data", "place"), [(IRIS, 4), (CARS, 0)], ids=["iris", "cars"])


def quietly(function, *arguments, **options):
    with contextlib.redirect_stdout(io.StringIO()):
        return function(*arguments, **options)


@PROBLEMS
def test_tuneRF(golden, data, place):
    x, y = data.drop(columns=data.columns[place]), data.iloc[:, place]
    code = f"tuneRF(d[-{place + 1}], d[[{place + 1}]], ntreeTry = 10, plot = FALSE)"
    golden(
        None,
        text("trace", f"invisible({code})", lambda: [tuneRF(x, y, ntreeTry=10), None][1]),
        numbers("errors", code, lambda: quietly(tuneRF, x, y, ntreeTry=10, plot=False)),
        packages=PACKAGES,
        d=data,
    )


@PROBLEMS
@pytest.mark.parametrize("recursive", [False, True])
def test_rfcv(golden, data, place, recursive):
    x, y = data.drop(columns=data.columns[place]), data.iloc[:, place]
    options = f"3, step = 0.7, ntree = 7, recursive = {str(recursive).upper()}"
    golden(
        None,
        numbers(
            "errors",
            f"rfcv(d[-{place + 1}], d[[{place + 1}]], {options})$error.cv",
            lambda: rfcv(x, y, 3, step=0.7, ntree=7, recursive=recursive).error_cv,
        ),
        packages=PACKAGES,
        d=data,
    )


def test_filling_missing_values(golden):
    def imputed():
        return quietly(rfImpute, "two ~ .", GAPS, iter=2, ntree=30)

    code = "rfImpute(two ~ ., d, iter = 2, ntree = 30)"
    golden(
        None,
        numbers("rough numbers", "na.roughfix(d)[2:3]", lambda: na_roughfix(GAPS).iloc[:, 1:3]),
        labels("rough levels", "na.roughfix(d)$few", lambda: na_roughfix(GAPS)["few"]),
        numbers("numbers", f"{code}[2:3]", lambda: imputed().iloc[:, 1:3]),
        labels("levels", f"{code}$rank", lambda: imputed()["rank"]),
        packages=PACKAGES,
        d=GAPS,
    )


def test_there_must_be_something_to_fill_and_to_fill_it_with():
    with pytest.raises(DataError, match="No NAs"):
        rfImpute("Species ~ .", IRIS)
    with pytest.raises(DataError, match="missing in every row"):
        na_roughfix(GAPS.assign(smooth=float("nan")))
