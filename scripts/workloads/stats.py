"""lm and glm, and what is asked of them afterwards, beside statsmodels."""

import pandas as pd

from rparity.car import leveneTest
from rparity.sandwich import vcovCL, vcovHC
from rparity.stats import glm, lm
from workloads import Workload, classes, design, numbers

SMALL_FITS = 100


def linear(data: pd.DataFrame, **options: object) -> object:
    from statsmodels.api import OLS

    return OLS(data["y"], design(data)).fit(**options)


def logistic(data: pd.DataFrame) -> object:
    from statsmodels.api import Logit

    return Logit(data["y"].cat.codes, design(data)).fit(disp=False)


WORKLOADS = [
    Workload(
        "lm", 300_000, numbers, lambda d: lm("y ~ .", d), "lm(y ~ ., d)", (), linear, "statsmodels"
    ),
    Workload(
        "glm, binomial",
        300_000,
        classes,
        lambda d: glm("y ~ .", d, family="binomial"),
        "glm(y ~ ., binomial, d)",
        (),
        logistic,
        "statsmodels",
    ),
    Workload(
        f"lm, {SMALL_FITS} small fits",
        200,
        numbers,
        lambda d: [lm("y ~ .", d) for _ in range(SMALL_FITS)],
        f"for (fit in 1:{SMALL_FITS}) lm(y ~ ., d)",
        (),
        lambda d: [linear(d) for _ in range(SMALL_FITS)],
        "statsmodels",
    ),
    Workload(
        "lm and vcovHC",
        300_000,
        numbers,
        lambda d: vcovHC(lm("y ~ .", d)),
        "vcovHC(lm(y ~ ., d))",
        ("sandwich",),
        lambda d: linear(d, cov_type="HC3"),
        "statsmodels",
    ),
    Workload(
        "lm and vcovCL",
        300_000,
        numbers,
        lambda d: vcovCL(lm("y ~ .", d), "~ coarse0"),
        "vcovCL(lm(y ~ ., d), d$coarse0)",
        ("sandwich",),
        lambda d: linear(d, cov_type="cluster", cov_kwds={"groups": d["coarse0"].factorize()[0]}),
        "statsmodels",
    ),
    Workload(
        "leveneTest",
        1_000_000,
        numbers,
        lambda d: leveneTest("y ~ group9", d),
        "leveneTest(y ~ group9, d)",
        ("car",),
    ),
]
