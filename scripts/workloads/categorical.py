"""multinom, polr and glm_nb, beside statsmodels."""

import numpy as np
import pandas as pd

from rparity.mass import glm_nb, polr
from rparity.nnet import multinom
from workloads import Workload, design, numbers


def ranks(rows: int) -> pd.DataFrame:
    data = numbers(rows)
    return data.assign(y=pd.cut(data["y"], [-np.inf, -0.5, 0.5, 1.5, np.inf], labels=list("ABCD")))


def counts(rows: int) -> pd.DataFrame:
    data = numbers(rows)
    return data.assign(y=np.floor(3 * np.exp(data["y"] / 2)))


def multinomial(data: pd.DataFrame) -> object:
    from statsmodels.api import MNLogit

    return MNLogit(data["y"].cat.codes, design(data)).fit(disp=False)


def ordinal(data: pd.DataFrame) -> object:
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    model = OrderedModel(data["y"], design(data).iloc[:, :-1], distr="logit")
    return model.fit(method="bfgs", disp=False, skip_hessian=True)


def negative_binomial(data: pd.DataFrame) -> object:
    from statsmodels.api import NegativeBinomial

    return NegativeBinomial(data["y"], design(data)).fit(disp=False)


WORKLOADS = [
    Workload(label, 50_000, data, ours, r, (package,), peer, "statsmodels")
    for label, data, ours, r, package, peer in [
        (
            "multinom",
            ranks,
            lambda d: multinom("y ~ .", d, trace=False),
            "multinom(y ~ ., d, trace = FALSE)",
            "nnet",
            multinomial,
        ),
        ("polr", ranks, lambda d: polr("y ~ .", d), "polr(y ~ ., d)", "MASS", ordinal),
        (
            "glm_nb",
            counts,
            lambda d: glm_nb("y ~ .", d),
            "glm.nb(y ~ ., d)",
            "MASS",
            negative_binomial,
        ),
    ]
]
