"""The random calls of differential_classical.py: ties, missing values and tiny groups abound."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Any, Self

import numpy as np
import pandas as pd

SIZES = (1, 2, 2, 3, 3, 4, 5, 6, 8, 9, 10, 12, 17, 25, 40, 49, 50, 70, 130)
SIDES = {"alternative": ("two.sided", "less", "greater")}
LEVELS = {"conf_level": (0.5, 0.8, 0.9, 0.99, 0.999)}
EITHER = (False, True)
ADJUSTMENTS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "none")
METHODS = ("pearson", "kendall", "spearman")
UNDECIDED = ("missing value where TRUE/FALSE needed",)


@dataclass(frozen=True)
class Call:
    """`then(function(formula, *variables, *plain, **options))`."""

    function: str
    variables: dict[str, Any]
    options: dict[str, Any] = field(default_factory=dict)
    formula: str = ""
    plain: tuple[Any, ...] = ()  # R echoes their values
    then: str = ""
    prints: bool = True
    tolerance: float = 1e-8
    noise: float = 1e-13  # an absolute tolerance
    accidents: tuple[str, ...] = UNDECIDED  # R's errors, where rparity has an answer

    @classmethod
    def of_draws(cls, function: str, count: int, parameters: dict[str, Any]) -> Self:
        """Draws must agree to the bit."""
        if function == "sample_int":
            return cls(
                function, {}, {"size": count} | parameters, prints=False, tolerance=0, noise=0
            )
        return cls(function, {}, parameters, plain=(count,), prints=False, tolerance=0, noise=0)


def some(rng: Random, **choices: tuple[Any, ...]) -> dict[str, Any]:
    """Each argument in half of the calls."""
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.5}


def values(rng: Random, n: int | None = None) -> np.ndarray:
    n, decimals, shift = (
        n or rng.choice(SIZES),
        rng.choice((0, 1, 1, 4, 4, 4)),
        rng.choice((0, 0.5, 2)),
    )
    drawn = np.array([round(rng.gauss(shift, 1), decimals) + 0.0 for _ in range(n)])
    if rng.random() < 0.03:
        drawn[:] = drawn[0]
    if rng.random() < 0.3:
        drawn[[rng.random() < 0.15 for _ in range(n)]] = np.nan
    return drawn


def groups(rng: Random, n: int, count: int | None = None) -> pd.Categorical:
    levels = ["low", "B", "mid high", "a", "z"][: count or rng.randint(2, 5)]
    weights = [*(rng.choice((0.1, 1, 1, 1)) for _ in levels), rng.choice((0, 0, 0.2))]
    return pd.Categorical(rng.choices([*levels, None], weights, k=n), levels)


def counts(rng: Random, rows: int, columns: int, sizes: tuple[int, ...]) -> np.ndarray:
    most = rng.choice(sizes)
    return np.array([[rng.randint(0, most) for _ in range(columns)] for _ in range(rows)], float)


def frame(rng: Random) -> pd.DataFrame:
    n = rng.choice(SIZES[7:])
    factors = {"a": groups(rng, n), "b": groups(rng, n, 2), "c": groups(rng, n, 3)}
    return pd.DataFrame({"y": values(rng, n), "x": values(rng, n), **factors})


def of_samples(function: str, forms: str, rng: Random, **choices: Any) -> Call:
    """`forms` has a letter for each form: one sample, two, pairs and formula."""
    form, x, options = rng.choice(forms), values(rng), some(rng, **SIDES, **choices)
    if form == "f":
        return Call(function, {"data": frame(rng)}, options, "y ~ b")
    if form == "p":
        return Call(function, {"x": x, "y": values(rng, len(x))}, options | {"paired": True})
    return Call(function, {"x": x} if form == "1" else {"x": x, "y": values(rng)}, options)


def wilcox_test(rng: Random) -> Call:
    choices = {"mu": (0.3, -1), "exact": EITHER, "correct": EITHER, **LEVELS}
    call = of_samples("wilcox_test", "122pf", rng, **choices)
    if max(map(len, call.variables.values())) > 70:
        call.options.pop("exact", None)
    return replace(call, options=call.options | {"conf_int": rng.random() < 0.6})


def ks_test(rng: Random) -> Call:
    call = of_samples("ks_test", "1122f", rng, exact=EITHER, simulate_p_value=(True,), B=(200,))
    if list(call.variables) == ["x"]:
        return replace(call, plain=rng.choice((("pnorm",), ("pnorm", 0.5, 2), ("plogis", 1))))
    return call


def of_groups(function: str, rng: Random) -> Call:
    data = frame(rng)
    if rng.random() < 0.5:
        return Call(function, {"data": data}, formula="y ~ a")
    return Call(function, {"x": data["y"].to_numpy(), "g": data["a"].array})


def pairwise(function: str, rng: Random, **choices: Any) -> Call:
    options = some(rng, p_adjust_method=ADJUSTMENTS, **SIDES, **choices)
    n, count = rng.choice(SIZES[4:]), rng.randint(2, 4)
    if rng.random() < 0.2 and not options.get("pool_sd"):
        g, options = pd.Categorical(list("abcd")[:count] * n), options | {"paired": True}
    else:
        g = groups(rng, n * count, count)
        g[:2] = ["low", "B"]  # of one group R prints an empty table, which rparity refuses
    return Call(function, {"x": values(rng, len(g)), "g": g}, options)


def cor_test(rng: Random) -> Call:
    x = values(rng)
    y = (values(rng, len(x)) * rng.choice((0, 0.1, 1, 1, 1)) + x * rng.choice((0, 1, -1))).round(4)
    options = some(rng, exact=EITHER, continuity=EITHER, **SIDES, **LEVELS)
    return Call("cor_test", {"x": x, "y": y + 0.0}, options | {"method": rng.choice(METHODS)})


def chisq_test(rng: Random) -> Call:
    options = some(rng, correct=EITHER, simulate_p_value=EITHER, B=(99, 300))
    form, data = rng.choice("ttvf"), frame(rng)
    if form == "f":
        return Call("chisq_test", {"x": data["a"].array, "y": data["b"].array}, options)
    x = counts(rng, 1 if form == "v" else rng.randint(2, 3), rng.randint(2, 4), (2, 8, 40, 500))
    if form == "v":
        x, options = x[0], options | some(rng, p=([rng.randint(1, 5) for _ in x[0]],))
    return Call("chisq_test", {"x": x}, options | {"rescale_p": True})


def fisher_2_by_2(rng: Random) -> Call:
    options = some(rng, or_=(0.4, 2.5), conf_int=EITHER, **SIDES, **LEVELS)
    return Call("fisher_test", {"x": counts(rng, 2, 2, (2, 5, 9, 9, 40, 500))}, options)


def fisher_test(rng: Random) -> Call:
    x = counts(rng, rng.randint(2, 4), rng.randint(3, 5), (1, 2, 4, 7))
    options = some(rng, simulate_p_value=EITHER, B=(99, 300))
    return Call("fisher_test", {"x": x}, options, accidents=("FEXACT",))


def mcnemar_test(rng: Random) -> Call:
    size, options = rng.choice((2, 2, 3, 4)), some(rng, correct=EITHER)
    if rng.random() < 0.3:
        return Call(
            "mcnemar_test", {"x": groups(rng, 40, size), "y": groups(rng, 40, size)}, options
        )
    return Call("mcnemar_test", {"x": counts(rng, size, size, (2, 9, 200))}, options)


def prop_test(rng: Random) -> Call:
    n = [rng.choice((*SIZES, 1000)) for _ in range(rng.choice((1, 1, 2, 2, 4)))]
    x, p = [rng.randint(0, trials) for trials in n], [rng.randint(1, 19) / 20 for _ in n]
    if len(n) > 2 and rng.random() < 0.3:
        x[1] = math.nan
    return Call("prop_test", {}, some(rng, p=(p,), correct=EITHER, **SIDES, **LEVELS), plain=(x, n))


def binom_test(rng: Random) -> Call:
    n = rng.choice((*SIZES, 1000, 100_000))
    p = rng.choice((0, 0.01, 0.25, 0.3, 0.5, 0.5, 0.9, 1))
    x = min(n, max(0, round(rng.gauss(n * p, math.sqrt(n)))))
    plain = (x, n) if rng.random() < 0.8 else ([x, n - x],)
    return Call("binom_test", {}, some(rng, **SIDES, **LEVELS) | {"p": p}, plain=plain)


def p_adjust(rng: Random) -> Call:
    p = np.minimum(values(rng) ** 2 / rng.choice((4, 400)), 1)
    options = some(rng, n=(len(p), len(p) + 7)) | {"method": rng.choice(ADJUSTMENTS)}
    return Call("p_adjust", {"p": p}, options, prints=False, tolerance=1e-15, noise=0)


def aov(then: str, rng: Random) -> Call:
    right = rng.choice(("a", "a", "a + b", "b * c", "c + a * b", "c - 1", "b / c"))
    right = right if then == "TukeyHSD" else rng.choice((right, f"x + {right}"))
    options = some(rng, na_action=("na.exclude",))
    data = frame(rng).assign(y=lambda d: d["y"] + [round(rng.random(), 5) for _ in d.index])
    call = Call("aov", {"data": data}, formula=f"y ~ {right}", then=then, noise=1e-10)
    return replace(call, options=options) if then == "summary" else call


def of_vector(function: str, rng: Random, **choices: Any) -> Call:
    x, options = values(rng) * rng.choice((1, 1, 1e-5, 12345)), some(rng, **choices)
    prints = function in ("quantile", "summary")
    if function == "summary" and np.isnan(x).all():
        x[0] = 0  # R would take a vector of plain NA for logical
    return Call(
        function,
        {"x": x},
        options,
        prints=prints,
        tolerance=0,
        noise=0,
        accidents=("outside bounds",),
    )


def summary_of_frame(rng: Random) -> Call:
    data = frame(rng)
    data = data.assign(big=data["x"] * 10.0 ** rng.randint(-6, 9), flag=data["y"] > 0)
    data = data.assign(words=list(map(str, data["c"])), n=(data["x"].fillna(0) * 1e5).astype(int))
    return Call("summary", {"x": data}, some(rng, digits=(2, 3, 7), maxsum=(3, 4)))


def table(rng: Random) -> Call:
    data = frame(rng).assign(x=lambda d: d["x"].round() + 0.0)
    names = rng.sample(["a", "b", "c", "x"], rng.randint(1, 4))
    if rng.random() < 0.5:
        options = some(rng, useNA=("no", "ifany", "always"), exclude=(None, "B", ["low", "1"]))
        return Call("table", {"data": data[names]}, options)
    options = some(rng, addNA=EITHER, na_rm=EITHER, drop_unused_levels=EITHER)
    return Call("xtabs", {"data": data}, options, f"{rng.choice(('', 'y'))} ~ {' + '.join(names)}")


def cor(rng: Random) -> Call:
    n, uses = rng.choice(SIZES[1:]), ("complete.obs", "pairwise", "na.or.complete", "all.obs")
    x, y = (pd.DataFrame({name: values(rng, n) for name in names}) for names in ("abc", "de"))
    options, function = some(rng, use=uses, method=METHODS), rng.choice(("cor", "cor", "cov"))
    if function == "cov" and options.get("use") == "pairwise":
        del options["use"]
    return Call(function, rng.choice(({"x": x}, {"x": x, "y": y})), options, tolerance=0, noise=0)


POSITIVE = (0.05, 0.5, 1, 2, 3, 7.5, 30, 400, 1e5)
SCALES, PROBABILITIES = (0.01, 1, 2.5, 300), (0, 1e-6, 0.05, 0.3, 0.5, 0.97, 1)
FAMILIES: dict[str, dict[str, tuple[float, ...]]] = {
    "norm": {"mean": (0, -3.5), "sd": (*SCALES, 0)},
    "t": {"df": (*POSITIVE[1:], 1e7, math.inf)},
    "chisq": {"df": (0, *POSITIVE)},
    "f": {"df1": (*POSITIVE[2:], 1e6), "df2": (*POSITIVE[2:], 1e6, math.inf)},
    "logis": {"location": (0, -3.5), "scale": SCALES},
    "exp": {"rate": (*SCALES, -1)},
    "gamma": {"shape": POSITIVE, "rate": SCALES},
    "beta": {"shape1": POSITIVE[1:], "shape2": POSITIVE[1:]},
    "unif": {"min": (0, -3.5, 1), "max": (1, 9)},
    "lnorm": {"meanlog": (0, -3.5), "sdlog": (0.01, 1, 2.5)},
    "weibull": {"shape": POSITIVE[1:7], "scale": SCALES},
    "binom": {"size": (0, 1, 2, 12, 400, 1e7), "prob": PROBABILITIES},
    "pois": {"lambda_": (0, *POSITIVE)},
    "nbinom": {"size": POSITIVE, "mu": (0, *POSITIVE[:-1])},
}


def distribution(letter: str, rng: Random) -> Call:
    family = rng.choice(list(FAMILIES))
    options = {name: rng.choice(choices) for name, choices in FAMILIES[family].items()}
    options |= (
        some(rng, log=EITHER) if letter == "d" else some(rng, lower_tail=EITHER, log_p=EITHER)
    )
    points = np.array([0, 1, math.nan, 1e-8, *(rng.random() for _ in range(5))])
    if letter != "q":
        edges = [-math.inf, -2, 3, 12, 1e9 if family == "f" else math.inf]
        points = np.concatenate([points, edges, (10 ** (4 * points[4:])).round()])
    elif options.get("log_p"):
        points = np.append(-1e3 * points[4:] ** 6, [0, -math.inf])
    noise = 1e-13 if letter == "q" or options.get("log") else 1e-300
    return Call(letter + family, {"x": points}, options, prints=False, noise=noise)


TYPES = tuple(range(1, 10))
MAKERS: dict[str, Callable[[Random], Call]] = {
    "t_test": partial(of_samples, "t_test", "122pf", mu=(0.3, -1), var_equal=EITHER, **LEVELS),
    "var_test": partial(of_samples, "var_test", "22f", ratio=(0.5, 3), **LEVELS),
    **{make.__name__: make for make in (wilcox_test, ks_test, cor_test, chisq_test, fisher_test)},
    **{make.__name__: make for make in (fisher_2_by_2, mcnemar_test, prop_test, binom_test)},
    **{name: partial(of_groups, name) for name in ("kruskal_test", "bartlett_test")},
    "shapiro_test": lambda rng: Call("shapiro_test", {"x": values(rng)}),
    "pairwise_t_test": partial(pairwise, "pairwise_t_test", pool_sd=EITHER),
    "pairwise_wilcox_test": partial(pairwise, "pairwise_wilcox_test", correct=EITHER),
    **{name: partial(aov, then) for name, then in [("aov", ""), ("aov_summary", "summary")]},
    "TukeyHSD": partial(aov, "TukeyHSD"),
    **{make.__name__: make for make in (p_adjust, summary_of_frame, table, cor)},
    "summary": partial(of_vector, "summary", digits=(2, 6), quantile_type=TYPES),
    "quantile": partial(
        of_vector, "quantile", probs=([0.07, 0.29, 1 / 3, 0.9],), type=TYPES, na_rm=(True,)
    ),
    "mad": partial(of_vector, "mad", na_rm=(True,), low=EITHER, center=(0.2,)),
    **{name: partial(of_vector, name, na_rm=(True,)) for name in ("IQR", "median", "sd", "mean")},
    **{f"{letter}_functions": partial(distribution, letter) for letter in "dpq"},
}


def regimes(names: str, *rows: Any) -> list[dict[str, Any]]:
    rows = tuple(row if isinstance(row, tuple) else (row,) for row in rows)
    return [dict(zip(names.split(), row, strict=False)) for row in rows]


ODD = [0, -1, math.nan, math.inf, 2.5]  # recycled, so that each kind of edge meets the stream
WEIGHTS = [(7 * k) % 11 + 1 for k in range(3000)]
REGIMES = {
    "runif": regimes("min max", (0, 1), (-2, 7.5), (ODD, [2.5, 3])),
    "rnorm": regimes("mean sd", (0, 1), (2, 3.3), (ODD, ODD[1:])),
    "rlnorm": regimes("meanlog sdlog", (0, 1), (1, 0.3), (ODD, ODD[1:])),
    "rexp": regimes("rate", 1, 0.3, ODD),
    "rgamma": regimes(
        "shape rate", 0.02, (0.7, 3), 1, (2.5, 3), 3.686, (9, 0.7), 14, 5e4, (ODD, ODD[1:])
    ),
    "rchisq": regimes("df ncp", 0.5, 1, 2, 7, 300, ODD, (3, 2.5), (0, 40), (ODD, [1, 0])),
    "rt": regimes("df ncp", 0.7, 3, 41.5, ODD, (5, 1.5)),
    "rf": regimes("df1 df2 ncp", (1, 1), (2, 19), (40, 7), (ODD, ODD[1:]), (3, 9, 2)),
    "rbeta": regimes(
        "shape1 shape2 ncp",
        *((0.5, 0.8), (0.8, 0.5), (1, 1), (0.3, 40), (7, 1), (0.001, 0.002)),
        *((2, 5), (5, 2), (900, 1.01), (ODD, [*ODD, 0]), (2, 3, 4)),
    ),
    "rlogis": regimes("location scale", (0, 1), (1, 2.3), (ODD, [*ODD, 0])),
    "rweibull": regimes("shape scale", (0.5, 1), (1, 2), (1.5, 10), (ODD, [*ODD, 0])),
    "rbinom": regimes(
        "size prob",
        *((1, 0.3), (12, 0.8), (1e6, 1e-5), (60, 0.5), (400, 0.6), (1e5, 0.01), (2e9, 0.3)),
        ([*ODD, 70, 900], [0, 0.4, 1, 2]),
    ),
    "rpois": regimes("lambda_", 0.01, 2.5, 9.99, 10, 14.2, 37, 1e4, 3e9, [*ODD, 12, 50]),
    "rnbinom": [
        *regimes("size prob", (3, 0.4), (0.3, 0.01), (200, 0.9), ([*ODD, 4], [0, 0.4, 1, 2, 0.7])),
        *regimes("size mu", (1.5, 6), (40, 300), ([*ODD, 4], ODD)),
    ],
    "sample_int": [
        *regimes("n replace", (10**6, False), (10**8, False), (7, True), (2**31 - 1, True)),
        *regimes("n replace prob", (40, True, WEIGHTS[:40]), (3000, True, WEIGHTS)),
        *regimes("n size prob", (3000, 3000, WEIGHTS)),
    ],
}
