"""Tests on counts."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rparity import ArgumentError, DataError, RQuirkWarning, RWarning
from rparity.base import table
from rparity.stats import binom_test, chisq_test, fisher_test, mcnemar_test, prop_test
from tests.classical.asking import CARS, FRAMES, PEOPLE, texts, whole_tests

cyl, gear, am, vs, carb = (CARS[name] for name in ("cyl", "gear", "am", "vs", "carb"))
Sex, Survived = PEOPLE["Sex"], PEOPLE["Survived"]


def of_matrix(function, rows, r="", **options):
    cells = f"matrix(c{tuple(itertools.chain(*rows))}, {len(rows)}, byrow = TRUE)"
    call = f"local({{x <- {cells}; {function.__name__.replace('_', '.')}(x{r})}})"
    return {call: lambda: function(rows, **options)}


def test_chi_squared(golden):
    calls = {
        "chisq.test(Sex, Survived)": lambda: chisq_test(Sex, Survived),
        "chisq.test(cyl, gear, simulate.p.value = TRUE, B = 500)": lambda: chisq_test(
            cyl, gear, simulate_p_value=True, B=500
        ),
        "local({x <- table(cyl); chisq.test(x)})": lambda: chisq_test(table(cyl)),
        "local({x <- c(9, 4, 5); chisq.test(x, p = 3:1, rescale.p = TRUE, sim = TRUE)})": lambda: (
            chisq_test([9, 4, 5], p=[3, 2, 1], rescale_p=True, simulate_p_value=True)
        ),
        **of_matrix(chisq_test, [[10, 13], [21, 26]]),
        **of_matrix(chisq_test, [[3, 4, 1], [0, 0, 0]]),
        "mcnemar.test(am, vs)": lambda: mcnemar_test(am, vs),
        **of_matrix(mcnemar_test, [[2, 5, 7], [3, 1, 9], [2, 3, 5]]),
    }
    parts = {
        f"chisq.test(cyl, gear)${name}": lambda name=name: chisq_test(cyl, gear)[name]
        for name in ("observed", "expected", "residuals", "stdres")
    }
    parts["chisq.test(table(cyl))$expected"] = lambda: chisq_test(table(cyl)).expected
    parts["chisq.test(diag(2) + 6)$stdres"] = lambda: chisq_test(np.eye(2) + 6).stdres
    golden(None, *whole_tests(calls), *texts(parts), **FRAMES)


def test_fisher(golden):
    calls = {
        "fisher.test(Sex, Survived)": lambda: fisher_test(Sex, Survived),
        "fisher.test(cyl, carb)": lambda: fisher_test(cyl, carb),
        "fisher.test(Embarked, Pclass)": lambda: fisher_test(PEOPLE["Embarked"], PEOPLE["Pclass"]),
        "fisher.test(gear, carb, simulate.p.value = TRUE)": lambda: fisher_test(
            gear, carb, simulate_p_value=True
        ),
        # In these two the last bit of a probability picks the path of the search.
        **of_matrix(fisher_test, [[2, 7], [6, 3]]),
        **of_matrix(fisher_test, [[2, 9], [6, 5]]),
        **of_matrix(fisher_test, [[10, 0], [4, 3]], ", alternative = 'g'", alternative="g"),
        **of_matrix(fisher_test, [[1360, 540], [1950, 650]], ", or = 0.8", or_=0.8),
        **of_matrix(fisher_test, [[0, 0], [1, 2]]),
        **of_matrix(fisher_test, [[1, 3, 10, 6], [2, 3, 10, 7], [1, 6, 14, 12], [0, 1, 9, 11]]),
    }
    golden(None, *whole_tests(calls), **FRAMES)


def test_proportions(golden):
    calls = {
        "prop.test(10, 39)": lambda: prop_test(10, 39),
        "prop.test(0, 10, 0.05, 'l', 0.9)": lambda: prop_test(
            0, 10, 0.05, alternative="l", conf_level=0.9
        ),
        "prop.test(c(61, 20), c(195, 43))": lambda: prop_test([61, 20], [195, 43]),
        "prop.test(c(3, NA, 9, 4), c(40, 6, 13, 6))": lambda: prop_test(
            [3, None, 9, 4], [40, 6, 13, 6]
        ),
        "prop.test(c(9, 20), c(30, 40), c(0.2, 0.4))": lambda: prop_test(
            [9, 20], [30, 40], [0.2, 0.4]
        ),
        "local({x <- table(am, vs); prop.test(x)})": lambda: prop_test(table(am, vs)),
        "binom.test(7, 20, 0.2)": lambda: binom_test(7, 20, 0.2),
        "binom.test(c(49700, 50300))": lambda: binom_test([49700, 50300]),
        "binom.test(10, 10, 0.8, 'g')": lambda: binom_test(10, 10, 0.8, alternative="g"),
        "binom.test(0, 5, 0)": lambda: binom_test(0, 5, 0),
    }
    golden(None, *whole_tests(calls), **FRAMES)


def all_tables(rows, columns):
    if len(rows) == 1:
        yield [columns]
        return
    for first in itertools.product(*(range(total + 1) for total in columns)):
        if sum(first) == rows[0]:
            rest = [total - count for total, count in zip(columns, first, strict=True)]
            yield from ([first, *others] for others in all_tables(rows[1:], rest))


@given(st.lists(st.lists(st.integers(0, 2), min_size=4, max_size=4), min_size=2, max_size=3))
def test_the_network_sums_what_enumeration_does(cells):
    def weight(rows):
        return 1 / math.prod(map(math.factorial, itertools.chain(*rows)))

    margins = np.sum(cells, axis=1).tolist(), np.sum(cells, axis=0).tolist()
    weights = np.array([weight(rows) for rows in all_tables(*margins)])
    expected = weights[weights <= weight(cells) * (1 + 1e-9)].sum() / weights.sum()
    assert fisher_test(cells).p_value == pytest.approx(expected, rel=1e-10)


def test_a_large_table_offers_the_simulation():
    with pytest.raises(ArgumentError, match=r"would take too long.*simulate_p_value=True"):
        fisher_test(np.arange(100, 136).reshape(6, 6))


def test_warnings():
    with pytest.warns(RWarning, match="approximation may be incorrect"):
        chisq_test([[1, 2], [3, 4]])
    with pytest.warns(RQuirkWarning, match="one vector of counts"):
        chisq_test(np.full((2, 2, 2), 9))
    with pytest.warns(RWarning, match="rounded"):
        fisher_test([[1.4, 2], [3, 4]])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: chisq_test([[1, -2], [3, 4]]), DataError, "nonnegative and finite, not -2"),
        (lambda: chisq_test([[1, 2], [3]]), DataError, "rows of one length"),
        (lambda: chisq_test([0, 0]), DataError, "must be positive"),
        (lambda: chisq_test([1, 2], p=[0.5, 0.6]), ArgumentError, "rescale_p"),
        (lambda: chisq_test(cyl, am[1:]), DataError, "same length, not 32 and 31"),
        (lambda: chisq_test(cyl, [1] * 32), DataError, "y must have at least 2 levels"),
        (lambda: fisher_test([1, 2, 3]), DataError, "at least 2 rows"),
        (lambda: mcnemar_test(cyl, am), DataError, "square.*3 x 2"),
        (lambda: prop_test(5, 4), DataError, "between 0 and n"),
        (lambda: prop_test([1, 2], 9), DataError, "same length"),
        (lambda: binom_test(-1, 4), DataError, "nonnegative and integer"),
        (lambda: binom_test(5, 4), DataError, "x is 5 and n 4"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
