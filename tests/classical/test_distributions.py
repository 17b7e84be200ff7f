"""Densities, tails, quantiles and draws."""

import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, RWarning, set_seed, stats
from rparity.base import runif, sample_int
from tests.classical.asking import values

# The parameters of each distribution, in every regime of its generator.
LAWS = {
    "norm": [{}, {"mean": 2, "sd": 3}],
    "t": [{"df": 1.5}, {"df": 41.5}, {"df": math.inf}],
    "chisq": [{"df": 1}, {"df": 300}],
    "f": [{"df1": 2, "df2": 19}, {"df1": 3, "df2": 1e6}],
    "logis": [{"location": 1, "scale": 2}],
    "exp": [{"rate": 0.2}],
    "gamma": [{"shape": 0.4}, {"shape": 1}, {"shape": 9, "rate": 3}, {"shape": 400, "scale": 2}],
    "beta": [{"shape1": 0.8, "shape2": 0.5}, {"shape1": 2, "shape2": 500}],
    "unif": [{"min": -1, "max": 3}],
    "lnorm": [{"meanlog": 1, "sdlog": 0.5}],
    "weibull": [{"shape": 1.5, "scale": 10}],
    "binom": [{"size": 12, "prob": 0.3}, {"size": 400, "prob": 0.6}, {"size": 5, "prob": 1}],
    "pois": [{"lambda_": 2.5}, {"lambda_": 11}, {"lambda_": 0}],
    "nbinom": [{"size": 3, "prob": 0.4}, {"size": 1.5, "mu": 60}],
}
NONCENTRAL = {
    "t": [{"df": 5, "ncp": 1.5}],
    "chisq": [{"df": 3, "ncp": 2.5}],
    "f": [{"df1": 3, "df2": 9, "ncp": 2}],
    "beta": [{"shape1": 2, "shape2": 3, "ncp": 4}],
}


def in_r(value):
    text = f"c{tuple(value)}" if isinstance(value, list) else str(value)
    return (
        text.replace("inf", "Inf").replace("nan", "NA").replace("True", "T").replace("False", "F")
    )


def calls(letter, first, laws=LAWS, then=("{}", lambda found: found), **options):
    asked = {}
    for family, regimes in laws.items():
        for given in (regime | options for regime in regimes):
            names = [name.rstrip("_").replace("_", ".") for name in given]
            written = [f"{n} = {in_r(v)}" for n, v in zip(names, given.values(), strict=True)]
            r = then[0].format(f"{letter}{family}({', '.join([in_r(first), *written])})")
            function = getattr(stats, letter + family)
            asked[r] = lambda f=function, given=given: then[1](f(first, **given))
    return asked


def test_densities_tails_and_quantiles(golden):
    points = [-1, 0, 0.3, 1, 3, 240, 5000, math.nan]
    asked = {
        **calls("d", points, log=True),
        **calls("d", points[:5]),
        **calls("p", [*points[:5], -math.inf, math.inf]),
        **calls("p", points, lower_tail=False, log_p=True),
        **calls("q", [0, 0.001, 0.5, 0.975, 1, 2]),
        **calls("q", [-0.01, -30], lower_tail=False, log_p=True),
        **calls(
            "q",
            [-900, -2000],
            {"chisq": LAWS["chisq"], "pois": LAWS["pois"]},
            lower_tail=False,
            log_p=True,
        ),
    }
    noncentral = {
        k: v for letter in "dpq" for k, v in calls(letter, [0.3, 0.9], NONCENTRAL).items()
    }
    golden(None, *values(asked, 1e-9, 1e-15), *values(noncentral, 1e-7))


def test_draws_and_the_streams_position_are_rs_to_the_bit(golden):
    ends = ("c(tail({}, 3), runif(1))", lambda drawn: [*drawn[-3:], *runif(1)])
    odd = [0, -1, math.nan, math.inf, 2.5, 12]
    edges = {
        "norm": [{"sd": odd}],
        "unif": [{"max": odd}],
        "gamma": [{"shape": odd}],
        "pois": [{"lambda_": odd}],
        "binom": [{"size": odd, "prob": 0.4}],
    }
    asked = {
        **calls("r", 50_000, then=ends),
        **calls("r", 2_000, NONCENTRAL, then=ends),
        **calls("r", 2_000, {"binom": [{"size": 2e9, "prob": 0.3}]}, then=ends),
        **calls("r", 12, edges),
        "sample.int(9, 4)": lambda: sample_int(9, 4),
    }
    golden(None, *values(asked, 0))


@pytest.mark.parametrize("upper", [False, True])
@pytest.mark.parametrize("family", ["t", "chisq", "f", "gamma", "beta", "binom", "pois", "nbinom"])
def test_a_long_vector_gets_what_short_ones_do(family, upper):
    given, p = LAWS[family][0] | {"lower_tail": not upper}, runif(60_000)
    for letter, x in (
        ("q", p),
        ("p", np.resize(getattr(stats, f"q{family}")(p[:99], **given), 60_000)),
    ):
        function = getattr(stats, letter + family)
        if letter == "p" or family in ("binom", "pois", "nbinom"):
            short = [function(value, **given) for value in x[:30]]
            np.testing.assert_allclose(function(x, **given)[:30], short, rtol=1e-11)


def test_a_counts_probability_leads_back_to_it():
    sizes = np.arange(1, 40)
    assert (stats.qbinom(stats.pbinom(sizes // 2, sizes, 0.37), sizes, 0.37) == sizes // 2).all()


def test_the_result_is_like_the_longest_argument():
    series = pd.Series([0.0, 1.0], ["a", "b"], name="z")
    assert stats.punif(series).equals(series)
    assert stats.pnorm(0, series).index.equals(series.index)
    assert stats.punif(series.to_frame()).equals(series.to_frame())
    assert stats.punif([1, 1, 1], 0, [2, 4]).tolist() == [0.5, 0.25, 0.5]
    assert stats.pnorm(0) == 0.5
    assert stats.qpois([], 2).shape == (0,)
    assert len(stats.rexp(series)) == 2


def test_illegal_parameters_are_warned_of():
    with pytest.warns(RWarning, match="NaNs produced"):
        assert math.isnan(stats.dnorm(0, sd=-1))
    with pytest.warns(RWarning, match="NAs produced"):
        assert np.isnan(stats.rpois(2, -1)).all()
    with pytest.warns(RWarning, match="non-integer x = 1.5"):
        assert stats.dpois(1.5, 2) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: stats.pgamma(1, 2, rate=2, scale=2), "rate or scale"),
        (lambda: stats.rnbinom(1, 2), "prob or mu"),
        (lambda: stats.pnorm("1"), "q must hold numbers"),
        (lambda: stats.rexp(-1), "n must be at least 0"),
        (lambda: stats.pt(1, 2, lowertail=False), "Did you mean 'lower_tail'"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()


def test_importing_stats_leaves_the_slow_libraries_alone():
    code = "import sys, rparity.stats; print(*{'numba', 'scipy.stats'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("rbinom", 12, 0.3),
        ("rbinom", 50, 0.9),
        ("rbinom", 60, 0.5),
        ("rbinom", 400, 0.6),
        ("rbinom", 100_000, 0.3),
        ("rbeta", 2.5, 5),
        ("rbeta", 40, 1.01),
    ],
)
def test_single_parameters_draw_what_repeated_ones_do(name, first, second):
    found = []
    for parameter in (first, [first, first]):
        set_seed(1)
        found.append([*getattr(stats, name)(40_000, parameter, second), *stats.runif(1)])
    assert found[0] == found[1]
