"""Survival models and curves, beside lifelines."""

import numpy as np
import pandas as pd

from rparity.survival import coxph, survdiff, survfit, survreg
from workloads import Workload, numbers


def lives(rows: int) -> pd.DataFrame:
    """The usual inputs, with a time in whole days, and so with many ties."""
    data, rng = numbers(rows), np.random.default_rng(15)
    time = np.ceil(300 * np.exp(-data.pop("y") / 3) * rng.weibull(1.5, rows))
    return data.assign(time=time, status=(rng.random(rows) < 0.7).astype(int))


def late_entries(rows: int) -> pd.DataFrame:
    """The same, with a start for each row."""
    data = lives(rows)
    return data.assign(start=np.floor(data["time"] * np.random.default_rng(16).random(rows)))


def cox_in_lifelines(data: pd.DataFrame) -> object:
    from lifelines import CoxPHFitter

    return CoxPHFitter().fit(pd.get_dummies(data, drop_first=True, dtype=float), "time", "status")


def weibull_in_lifelines(data: pd.DataFrame) -> object:
    from lifelines import WeibullAFTFitter

    return WeibullAFTFitter().fit(
        pd.get_dummies(data, drop_first=True, dtype=float), "time", "status"
    )


def curves_in_lifelines(data: pd.DataFrame) -> object:
    from lifelines import KaplanMeierFitter

    groups = data.groupby("group5", observed=True)
    return [KaplanMeierFitter().fit(rows["time"], rows["status"]) for _, rows in groups]


def log_rank_in_lifelines(data: pd.DataFrame) -> object:
    from lifelines.statistics import multivariate_logrank_test

    return multivariate_logrank_test(data["time"], data["group5"], data["status"])


WORKLOADS = [
    Workload(
        label,
        rows,
        data,
        lambda d, function=function, formula=formula: function(formula, d),
        f"{function.__name__}({formula}, d)",
        ("survival",),
        peer,
        "lifelines" if peer else "",
    )
    for label, rows, data, function, formula, peer in [
        ("coxph", 200_000, lives, coxph, "Surv(time, status) ~ .", cox_in_lifelines),
        # lifelines takes too long over these.
        (
            "coxph, start and stop",
            200_000,
            late_entries,
            coxph,
            "Surv(start, time, status) ~ .",
            None,
        ),
        ("survreg", 200_000, lives, survreg, "Surv(time, status) ~ .", weibull_in_lifelines),
        ("survfit", 1_000_000, lives, survfit, "Surv(time, status) ~ group5", curves_in_lifelines),
        (
            "survdiff",
            1_000_000,
            lives,
            survdiff,
            "Surv(time, status) ~ group5",
            log_rank_in_lifelines,
        ),
    ]
]
# R's coxph always counts the pairs for its concordance, which here waits for a summary.
WORKLOADS.insert(
    1,
    WORKLOADS[0]._replace(
        label="coxph and its summary",
        ours=lambda d: coxph("Surv(time, status) ~ .", d).summary(),
        r="summary(coxph(Surv(time, status) ~ ., d))",
        peer=None,
        peer_name="",
    ),
)
