"""Descriptions, tests, distributions and draws, on a million values."""

import numpy as np
import pandas as pd

from rparity import base, stats
from workloads import Workload

ROWS = 1_000_000


def measurements(rows: int) -> pd.DataFrame:
    """Two normal columns, a rounded one, a uniform, a positive, a count, and three factors."""
    rng = np.random.default_rng(2026)
    x, noise, u = rng.normal(size=rows), rng.normal(size=rows), rng.uniform(size=rows)
    sizes = {"two": 2, "other": 2, "five": 5}
    factors = {name: pd.Categorical(rng.integers(k, size=rows)) for name, k in sizes.items()}
    columns = {"x": x, "y": x + noise, "tied": x.round(1), "u": u, "size": 4 * u + x * x}
    return pd.DataFrame({**columns, "k": rng.poisson(4, rows).astype(float), **factors})


JOBS = {
    "summary(d)": base.summary,
    "summary(d$x)": lambda d: base.summary(d["x"]),
    "table(d$two, d$other, d$five)": lambda d: base.table(d["two"], d["other"], d["five"]),
    "table(d$tied)": lambda d: base.table(d["tied"]),
    "xtabs(x ~ two + five, d)": lambda d: stats.xtabs("x ~ two + five", d),
    "scale(d[1:3])": lambda d: base.scale(d.iloc[:, :3]),
    "mean(d$x)": lambda d: base.mean(d["x"]),
    "sd(d$x)": lambda d: stats.sd(d["x"]),
    "median(d$x)": lambda d: stats.median(d["x"]),
    "quantile(d$x)": lambda d: stats.quantile(d["x"]),
    "IQR(d$x)": lambda d: stats.IQR(d["x"]),
    "mad(d$x)": lambda d: stats.mad(d["x"]),
    "cor(d$x, d$y)": lambda d: stats.cor(d["x"], d["y"]),
    "cor(d[1:5])": lambda d: stats.cor(d.iloc[:, :5]),
    "cor(d[1:5], use = 'pairwise')": lambda d: stats.cor(d.iloc[:, :5], use="pairwise"),
    "cor(d$x, d$y, method = 's')": lambda d: stats.cor(d["x"], d["y"], method="s"),
    "t.test(d$x, d$y)": lambda d: stats.t_test(d["x"], d["y"]),
    "t.test(x ~ two, d)": lambda d: stats.t_test("x ~ two", d),
    "var.test(d$x, d$y)": lambda d: stats.var_test(d["x"], d["y"]),
    "wilcox.test(tied ~ two, d)": lambda d: stats.wilcox_test("tied ~ two", d),
    "kruskal.test(tied ~ five, d)": lambda d: stats.kruskal_test("tied ~ five", d),
    "bartlett.test(x ~ five, d)": lambda d: stats.bartlett_test("x ~ five", d),
    "cor.test(d$x, d$y)": lambda d: stats.cor_test(d["x"], d["y"]),
    "ks.test(d$x, d$y)": lambda d: stats.ks_test(d["x"], d["y"]),
    "ks.test(d$x, 'pnorm')": lambda d: stats.ks_test(d["x"], "pnorm"),
    "chisq.test(d$two, d$five)": lambda d: stats.chisq_test(d["two"], d["five"]),
    "chisq.test(d$two, d$five, simulate.p.value = TRUE)": lambda d: stats.chisq_test(
        d["two"], d["five"], simulate_p_value=True
    ),
    "fisher.test(d$two, d$other)": lambda d: stats.fisher_test(d["two"], d["other"]),
    "mcnemar.test(d$two, d$other)": lambda d: stats.mcnemar_test(d["two"], d["other"]),
    "binom.test(sum(d$x > 0), nrow(d))": lambda d: stats.binom_test((d["x"] > 0).sum(), len(d)),
    "p.adjust(d$u, 'BH')": lambda d: stats.p_adjust(d["u"], "BH"),
    "pairwise.t.test(d$x, d$five)": lambda d: stats.pairwise_t_test(d["x"], d["five"]),
    "TukeyHSD(aov(x ~ five, d))": lambda d: stats.aov("x ~ five", d).TukeyHSD(),
    "sample.int(nrow(d))": lambda d: base.sample_int(len(d)),
    "sample.int(nrow(d), replace = TRUE)": lambda d: base.sample_int(len(d), replace=True),
    "sample.int(nrow(d), replace = TRUE, prob = d$u)": lambda d: base.sample_int(
        len(d), replace=True, prob=d["u"]
    ),
    "sample.int(nrow(d), 100, prob = d$u)": lambda d: base.sample_int(len(d), 100, prob=d["u"]),
    "sample.int(3, nrow(d), TRUE, 1:3)": lambda d: base.sample_int(3, len(d), True, [1, 2, 3]),
}
# The column of values, and the parameters.
FAMILIES = {
    "norm": ("x", 1, 2),
    "t": ("x", 7),
    "chisq": ("size", 1),
    "f": ("size", 3, 19),
    "logis": ("x", 1, 2),
    "exp": ("size", 2),
    "gamma": ("size", 2.5),
    "beta": ("u", 2.5, 5),
    "unif": ("x", -1, 3),
    "lnorm": ("size", 1, 2),
    "weibull": ("size", 1.5, 10),
    "binom": ("k", 12, 0.3),
    "pois": ("k", 4),
    "nbinom": ("k", 3, 0.4),
}


def of_distribution(letter: str, family: str, column: str, *parameters: float) -> Workload:
    function, column = getattr(stats, letter + family), "u" if letter == "q" else column
    first = "nrow(d)" if letter == "r" else f"d${column}"
    r = f"{letter}{family}({', '.join([first, *map(str, parameters)])})"
    return Workload(
        r,
        ROWS,
        measurements,
        lambda d: function(len(d) if letter == "r" else d[column], *parameters),
        r,
    )


WORKLOADS = [
    *(Workload(r, ROWS, measurements, ours, r) for r, ours in JOBS.items()),
    *(of_distribution(k, family, *given) for family, given in FAMILIES.items() for k in "dpqr"),
    of_distribution("r", "binom", "k", 400, 0.6),
    of_distribution("r", "pois", "k", 37),
]
