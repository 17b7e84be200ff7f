"""Robust covariances."""

import numpy as np
import pytest

from rparity import ArgumentError, DataError, RQuirkWarning, RWarning, datasets, load_model
from rparity.nnet import multinom
from rparity.sandwich import bread, estfun, meat, meatHC, sandwich, vcovCL, vcovHC
from rparity.stats import glm, lm
from rparity.survival import coxph, survreg
from tests.companions.models import FITS, fitted, rows
from tests.stats.samples import close

CARS = datasets.mtcars()


@pytest.mark.parametrize("name", [name for name in FITS if name != "clogit"])
def test_every_regression(golden, name):
    m, clusters = fitted(name), np.arange(90) % 11
    golden(
        m,
        close("estfun(m)[1:3, ]", lambda: estfun(m).head(3), 1e-5),
        close("diag(bread(m))", lambda: np.diag(bread(m)), 1e-5),
        close("sandwich(m, adjust = TRUE)", lambda: sandwich(m, adjust=True), 1e-5),
        close("vcovCL(m, 0:89 %% 11)", lambda: vcovCL(m, clusters), 1e-5),
        packages=["sandwich"],
    )


@pytest.mark.parametrize("name", ["lm", "quasipoisson"])
def test_every_type(golden, name):
    m, two = fitted(name), {"a": np.arange(90) % 11, "b": np.arange(90) % 7}
    kinds = ["HC", "HC1", "HC2", "HC3", "HC4", "HC4m", "HC5", "const"]
    golden(
        m,
        *(close(f'diag(vcovHC(m, "{k}"))', lambda k=k: np.diag(vcovHC(m, k))) for k in kinds),
        *(
            close(
                f'diag(vcovCL(m, two, "{k}", multi0 = {str(plain).upper()}))',
                lambda k=k, plain=plain: np.diag(vcovCL(m, two, k, multi0=plain)),
            )
            for k in kinds[:4]
            for plain in (False, True)
        ),
        close("vcovCL(m, two, fix = TRUE)", lambda: vcovCL(m, two, fix=True)),
        close("vcovCL(m, cadjust = FALSE)", lambda: vcovCL(m, cadjust=False)),
        close("meat(m)", lambda: meat(m)),
        close("sandwich(m, meat. = meatHC)", lambda: sandwich(m, meat=meatHC)),
        close(
            "vcovHC(m, omega = function(r, h, df) r^2 / (1 - h) + 1 / df)",
            lambda: vcovHC(m, omega=lambda r, h, df: r**2 / (1 - h) + 1 / df),
        ),
        code="two <- data.frame(a = 0:89 %% 11, b = 0:89 %% 7)",
        packages=["sandwich"],
    )


def test_clusters_follow_the_rows_used(golden):
    data = rows(missing=True).assign(g=np.arange(90) % 9)
    m = lm("number ~ smooth + rounded + I(2 * smooth) + whole", data)
    assert m.nobs() < 90
    golden(
        m,
        close("vcovCL(m, ~ g)", lambda: vcovCL(m, "~ g")),
        close("vcovCL(m, whole$g)", lambda: vcovCL(m, data["g"])),
        code="m <- update(m, data = whole)",
        packages=["sandwich"],
        whole=data,
    )
    assert vcovCL(m, "g").equals(vcovCL(m, data.loc[m.fitted().index, "g"]))


def test_weights_that_r_miscounts(golden):
    with_zeros = lm("number ~ smooth", rows(), weights="zero_weight")
    classes = multinom("grade ~ smooth", rows(), weights="whole_weight", trace=False)
    golden(with_zeros, close("vcovHC(m)", lambda: vcovHC(with_zeros)), packages=["sandwich"])
    golden(classes, close("sandwich(m)", lambda: sandwich(classes)), packages=["sandwich"])
    times = survreg("Surv(time, status) ~ smooth", rows(), weights="whole_weight")
    hazards = coxph("Surv(time, status) ~ smooth + binary", rows(), weights="real_weight")
    for m in (times, hazards):
        golden(m, close("sandwich(m)", lambda m=m: sandwich(m)), packages=["sandwich"])
    for model in (with_zeros, classes, times):
        with pytest.warns(RQuirkWarning, match="make this robust covariance wrong"):
            sandwich(model)


def test_statsmodels_gets_the_errors_of_each_type(golden):
    m = glm("am ~ wt", CARS, family="binomial")
    golden(
        m,
        *(
            close(f'sqrt(diag(vcovHC(m, "{k}")))', lambda k=k: m.to_statsmodels(cov_type=k).bse)
            for k in ("HC0", "HC1", "HC2", "HC3")
        ),
        packages=["sandwich"],
    )


def test_a_row_that_fits_itself_is_named():
    with pytest.warns(RWarning, match="Ferrari Dino"):
        assert vcovHC(lm("mpg ~ factor(carb)", CARS)).isna().all(axis=None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cluster": [1, 2, 3]}, "3 values, but the model used 32 rows"),
        ({"cluster": [1] * 32}, "two or more clusters"),
        ({"cluster": CARS["gear"].mask(CARS["hp"] > 300)}, "Maserati Bora"),
        ({"cluster": CARS["gear"].sort_values()}, "another order"),
        ({"cluster": "~ cyl", "type": "HC2"}, "A cluster alone determines"),
    ],
)
def test_bad_clusters(arguments, message):
    with pytest.raises(DataError, match=message):
        vcovCL(lm("mpg ~ factor(cyl)", CARS), **arguments)


def test_what_has_no_such_covariance(tmp_path):
    with pytest.raises(ArgumentError, match=r"Use sandwich\(x\)"):
        vcovHC(fitted("coxph"))
    with pytest.raises(ArgumentError, match="must be a fitted regression"):
        sandwich(CARS)
    fitted("lm").save(tmp_path / "m.json")
    with pytest.raises(DataError, match="needs training rows"):
        vcovHC(load_model(tmp_path / "m.json"))
