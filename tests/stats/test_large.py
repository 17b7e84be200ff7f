"""Large data take other arithmetic than small data, and statsmodels gets the same model."""

import math
import tracemalloc

import numpy as np
import pytest

from rparity import set_threads
from rparity._core.regression.fitting import least_squares
from rparity._core.regression.fitting.blocks import one_blas_thread
from rparity.stats import glm, lm
from rparity.testing._ask import ask
from rparity.testing._compare import compare
from rparity.testing._question import question_about
from tests.stats.samples import close, many_rows, sample

FORMULAS = {
    "well conditioned": "~ smooth + few",
    "refined": "~ smooth + I(rounded + 50) + few",
    "ill conditioned": "~ poly(rounded, 4, raw = TRUE) + flag",
    "aliased": "~ smooth + binary:flag + I(2 * smooth) + few",
}


@pytest.fixture(scope="module")
def many():
    return many_rows(50_000)


@pytest.mark.parametrize("name", FORMULAS)
def test_many_rows(golden, many, name):
    for m in (
        lm(f"number {FORMULAS[name]}", many),
        glm(f"two {FORMULAS[name]}", many, family="binomial"),
    ):
        golden(
            m,
            close("coef(summary(m))[, 1:2]", lambda m=m: m.summary().coefficients.iloc[:, :2]),
            close("anova(m)[, 1:3]", lambda m=m: m.anova().table.iloc[:, :3]),
            close("head(cooks.distance(m))", lambda m=m: m.cooks_distance().head(6)),
        )


@pytest.mark.live_r()
@pytest.mark.parametrize(("function", "arguments"), [(lm, {}), (glm, {"family": "poisson"})])
def test_a_quartic_in_the_year_keeps_rs_digits(many, monkeypatch, function, arguments):
    # R's sixth digit, and lm's rank, change with the BLAS's kernel and threads: no file holds them.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    with one_blas_thread:
        m = function("count ~ poly(year, 4, raw = TRUE)", many.head(30_000), **arguments)
    probes = [
        close("m$rank", lambda: [m.rank]),
        close("head(fitted(m))", lambda: m.fitted().head(6), 1e-6),
    ]
    question = question_about(m, probes)
    report = compare(question, ask(question))
    assert report.ok, report


def test_links_take_the_c_librarys_last_bits_on_any_processor(many):
    """NumPy's own functions differ from them where it has AVX-512."""
    m = glm("count ~ smooth + rounded", many.head(3_000), family="poisson")
    assert m.fitted().tolist() == [*map(math.exp, m.predict())]


def test_an_ill_conditioned_fit_takes_rs_arithmetic_at_any_size(many, monkeypatch):
    formula, data = "count ~ poly(year, 4, raw = TRUE)", many.head(12_000)
    as_large = glm(formula, data, family="poisson").coef()
    monkeypatch.setattr(least_squares, "_MOST_EXACT_ROWS", len(data))
    np.testing.assert_allclose(as_large, glm(formula, data, family="poisson").coef(), rtol=1e-12)


@pytest.mark.parametrize("name", ["refined", "aliased"])
def test_the_number_of_threads_changes_no_bit(many, name):
    try:
        found = []
        for threads in (1, 3):
            set_threads(threads)
            found.append(glm(f"count {FORMULAS[name]}", many, family="poisson").coef())
    finally:
        set_threads(None)
    assert found[0].equals(found[1])


def test_memory_stays_under_three_model_matrices(many):
    data = many[["two", "smooth", "rounded", "many", "few"]]
    tracemalloc.start()
    model = glm("two ~ . + smooth:many + rounded:few", data, family="binomial")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * 8 * len(data) * len(model.coef())


@pytest.mark.parametrize(
    ("response", "family"),
    [("number", None), ("cbind(count, whole_weight)", "binomial"), ("positive", "Gamma")],
)
def test_statsmodels_gets_the_same_model(response, family):
    formula = f"{response} ~ smooth + I(2 * smooth) + few + offset(exposure/100)"
    function, arguments = (glm, {"family": family}) if family else (lm, {})
    model = function(formula, sample(), weights="whole_weight", **arguments)
    theirs, table = model.to_statsmodels(), model.summary().coefficients
    assert theirs.params.index.equals(table.index)
    np.testing.assert_allclose(theirs.params, table["Estimate"], rtol=1e-6)
    np.testing.assert_allclose(theirs.bse, table["Std. Error"], rtol=1e-4)
    assert not np.allclose(model.to_statsmodels(cov_type="HC1").bse, theirs.bse)
