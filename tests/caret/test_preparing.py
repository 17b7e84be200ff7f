"""Pre-processing, dummy columns and the two filters, against R."""

import pytest

from rparity import ArgumentError, DataError, datasets
from rparity._core.model.probe import labels, numbers, text
from rparity.caret import dummyVars, findCorrelation, nearZeroVar, preProcess
from scripts.problems._calls import in_r
from tests.samples import sample_data

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

D = sample_data(464, 40, 0.15)[["smooth", "rounded", "twin", "positive", "few", "rank", "flag"]]
D = D.assign(same=2.5, rare=(D.index == 4) * 1.0, word=["b", "A"] * 20)


@pytest.mark.parametrize(
    "options",
    [
        {"method": ["scale", "center"]},
        {"method": ["medianImpute", "range", "zv"], "rangeBounds": [-1, 2.5]},
        {"method": ["nzv", "corr", "BoxCox"], "cutoff": 0.5},
        {"method": ["YeoJohnson"]},
        {"method": ["zv", "pca"], "thresh": 0.7},
    ],
    ids=lambda options: "-".join(options["method"]),
)
def test_preprocess(golden, options):
    data = D.drop(columns="flag")
    before, steps = data.copy(), preProcess(data, **options)
    new = steps.predict(data.head(6))
    golden(
        None,
        text("print", "p", lambda: steps),
        labels("columns", "names(new)", lambda: new.columns),
        numbers("new", "Filter(is.numeric, new)", lambda: new.select_dtypes(float), tolerance=1e-6),
        code=f"p <- {in_r('preProcess', 'd', **options)}; new <- predict(p, head(d))",
        packages=["caret"],
        d=data,
    )
    assert data.equals(before)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("smooth ~ few + rank + flag + word", {}),
        ("~ few * word + log(positive)", {"fullRank": True, "sep": "_"}),
        ("~ few + few:rounded", {"levelsOnly": True}),
    ],
    ids=["all", "full rank", "levels"],
)
def test_dummies(golden, formula, options):
    coding = dummyVars(formula, D, **options)
    golden(
        None,
        text("print", "v", lambda: coding, ignored=r"^<environment.*?\n"),
        labels("columns", "colnames(predict(v, d))", lambda: coding.predict(D).columns),
        numbers("values", "head(predict(v, d))", lambda: coding.predict(D).head(6)),
        code=f"v <- {in_r('dummyVars', formula, 'd', **options)}",
        packages=["caret"],
        d=D,
    )


def test_filters(golden):
    cars = datasets.mtcars()
    correlated = [
        labels(
            f"exact {exact}",
            in_r("findCorrelation", "cor(cars), .7", exact=exact, names=True),
            lambda exact=exact: findCorrelation(cars.corr(), 0.7, exact=exact),
        )
        for exact in (True, False)
    ]
    golden(
        None,
        numbers(
            "all", "nearZeroVar(d, saveMetrics = TRUE)", lambda: nearZeroVar(D, saveMetrics=True)
        ),
        labels("flagged", "nearZeroVar(d, names = TRUE)", lambda: nearZeroVar(D)),
        *correlated,
        packages=["caret"],
        d=D,
        cars=cars,
    )


def test_bad_input():
    with pytest.raises(ArgumentError, match="'range' beside centring"):
        preProcess(D, ["range", "center"])
    with pytest.raises(DataError, match="lacks 'smooth'"):
        preProcess(D).predict(D.drop(columns="smooth"))
    with pytest.raises(DataError, match="must be a correlation matrix"):
        findCorrelation(datasets.mtcars())
    with pytest.raises(DataError, match="new level 'up'"):
        dummyVars("~ few", D).predict({"few": ["up"]})
