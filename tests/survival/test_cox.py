import itertools
import pickle
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest

from rparity import (
    ArgumentError,
    DataError,
    FitError,
    RQuirkWarning,
    RWarning,
    fit,
    load_model,
)
from rparity.base import rnorm, runif
from rparity.survival import Surv, clogit, concordance, coxph
from tests.databases import DIALECTS, assert_scores_as_predict
from tests.survival.probes import close, first_rows, parts, printed

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FITS = {
    "efron": ("Surv(time, status) ~ x + gappy + grade", {"na_action": "na.exclude"}),
    "breslow": ("Surv(time, status) ~ x * arm", {"ties": "breslow", "weights": "whole_weight + 0"}),
    "strata": ("Surv(time, status) ~ x + arm + strata(two) + offset(exposure/4)", {}),
    "robust": ("Surv(time, status) ~ x + arm + offset(exposure/4)", {"weights": "real_weight"}),
    "start and stop": ("Surv(entry, time, status) ~ x + arm + strata(two) + cluster(subject)", {}),
}
OTHER_FITS = {
    "exact": ("Surv(time, status) ~ x + arm + strata(two)", {"ties": "exact"}),
    "exact, cut short": ("Surv(time, status) ~ x + arm", {"ties": "exact", "iter_max": 2}),
    "cut short": ("Surv(time, status) ~ x + arm", {"iter_max": 2}),
    "at a start": ("Surv(time, status) ~ x + arm", {"iter_max": 0, "init": [0.2, -0.1]}),
    "far start": ("Surv(entry, time, status) ~ x + arm", {"init": [6, -5]}),
    "aliased": ("Surv(time, status) ~ x + I(2 * x) + two + strata(two)", {}),
    "interaction with strata": ("Surv(time, status) ~ x * strata(arm)", {}),
    "interaction turned round": ("Surv(time, status) ~ x:arm + arm + strata(two)", {}),
    "aliased, cut short": ("Surv(entry, time, status) ~ x + I(2 * x)", {"iter_max": 2}),
    "nothing to estimate": ("Surv(time, status) ~ two + strata(two)", {"weights": "real_weight"}),
    "subjects": ("Surv(time, status) ~ x", {"id": "subject"}),
    "null": ("Surv(time, status) ~ offset(gappy)", {}),
    "near ties": ("Surv((time/10 + exposure) - exposure, status) ~ x", {}),
    "no events": ("Surv(time, 0 * status) ~ x + arm", {}),
}


def model_of(lives, case):
    formula, arguments = (FITS | OTHER_FITS)[case]
    return coxph(formula, lives, **arguments)


@pytest.mark.parametrize("case", FITS | OTHER_FITS)
def test_fit(golden, lives, case):
    golden(model_of(lives, case))


@pytest.mark.parametrize("case", FITS)
def test_residuals_and_predictions(golden, lives, case):
    m, new = model_of(lives, case), lives.head(4)
    residuals = ["deviance", "score", "schoenfeld", "dfbetas", "scaledsch", "partial"]
    golden(
        m,
        *(first_rows(f'residuals(m, "{kind}")', partial(m.residuals, kind)) for kind in residuals),
        *(
            parts(
                f'predict(m, data[1:4, ], type = "{kind}", se.fit = TRUE)',
                partial(m.predict, new, kind, se_fit=True),
                *("fit", "se.fit"),
            )
            for kind in ("lp", "risk", "terms", "expected", "survival")
        ),
        first_rows("predict(m)", m.predict),
        first_rows('predict(m, reference = "zero")', partial(m.predict, reference="zero")),
    )


@pytest.mark.parametrize("case", FITS)
def test_curves_and_tests(golden, lives, case):
    m, new = model_of(lives, case), lives.head(2)
    at = "summary(survfit(m, data[1:2, ]{}), times = c(8, 12))"
    golden(
        m,
        printed("survfit(m)", m.survfit),
        printed(at.format(""), lambda: m.survfit(new).summary([8, 12])),
        parts(at.format(""), lambda: m.survfit(new).summary([8, 12]), "surv", "std.err"),
        parts(
            at.format(", stype = 1"),
            lambda: m.survfit(new, stype=1).summary([8, 12]),
            "surv",
            "lower",
        ),
        first_rows(
            "basehaz(m, centered = FALSE)$hazard", lambda: m.basehaz(centered=False)["hazard"]
        ),
        printed("cox.zph(m)", m.cox_zph),
        parts(
            'cox.zph(m, "rank", singledf = TRUE)',
            partial(m.cox_zph, "rank", singledf=True),
            "table",
            "var",
        ),
        first_rows("cox.zph(m)$y", lambda: m.cox_zph().y),
        printed("concordance(m)", m.concordance),
        parts(
            'concordance(m, timewt = "S", ymax = 14)',
            partial(m.concordance, timewt="S", ymax=14),
            "count",
            "var",
        ),
    )


def test_rows_without_their_strata_get_every_curve(golden, lives):
    m = coxph("Surv(time, status) ~ x + strata(two)", lives)
    curves = m.survfit({"x": [0, 1]})
    golden(
        m,
        printed("k", lambda: curves),
        printed("summary(k, times = c(8, 12))", partial(curves.summary, [8, 12])),
        close("k[2, 1]$surv", lambda: curves[2, 1].surv),
        code="k <- survfit(m, data.frame(x = 0:1))",
    )


def test_tables_of_terms(golden, lives):
    m = coxph("Surv(time, status) ~ x + grade + arm + strata(two)", lives)
    golden(
        m,
        printed("anova(m)", m.anova),
        printed("anova(update(m, ~ . - grade), m)", lambda: m.update("~ . - grade").anova(m)),
        printed('drop1(m, test = "Chisq")', partial(m.drop1, test="Chisq")),
        printed(
            "MASS::stepAIC(m, trace = 0, steps = 1)$anova",
            lambda: m.stepAIC(trace=0, steps=1)["anova"],
        ),
        close("confint(m)", m.confint),
        first_rows(
            'residuals(m, "dfbeta", collapse = data$grade)',
            partial(m.residuals, "dfbeta", collapse="grade"),
        ),
    )


@pytest.mark.parametrize(("size", "method"), [(2, "exact"), (12, "exact"), (12, "approximate")])
def test_matched_sets(golden, lives, size, method):
    data = lives.assign(set=lives.index // size)
    golden(clogit("status == 1 ~ x + arm + strata(set)", data, method=method))


def test_a_case_must_be_no_factor(lives):
    with pytest.raises(DataError, match="Say which value is a case"):
        clogit("two ~ x + strata(subject)", lives)


def test_a_search_among_matched_sets_can_be_repeated_in_r(golden, lives):
    data = lives.assign(set=lives.index // 6)
    m = clogit("status ~ x + exposure + positive + strata(set)", data).stepAIC(trace=0, steps=1)
    golden(m, close("logLik(m)", m.logLik))


def test_the_exact_method_with_late_entries_sums_over_all_subsets(lives):
    """R returns no model for these."""
    data = lives.head(16)
    m, total = coxph("Surv(entry, time, status) ~ x", data, ties="exact"), 0
    for time, events in data[data["status"] == 1].groupby("time"):
        at_risk = data["x"][(data["entry"] < time) & (data["time"] >= time)] * m.coef()["x"]
        subsets = itertools.combinations(at_risk, len(events))
        total += at_risk[events.index].sum() - np.log(sum(np.exp(sum(one)) for one in subsets))
    assert m.loglik[1] == pytest.approx(total, rel=1e-12)


def test_concordance_of_formulas_and_models(golden, lives):
    linear = fit("positive ~ x + exposure", lives, engine="lm")
    cox = [coxph(f"Surv(time, status) ~ {name}", lives) for name in ("x", "exposure")]
    fits = (f"coxph(Surv(time, status) ~ {name}, data)" for name in ("x", "exposure"))
    both = f"concordance({', '.join(fits)})"
    golden(
        None,
        printed(
            "concordance(Surv(time, status) ~ x + gappy, data)",
            partial(concordance, "Surv(time, status) ~ x + gappy", lives),
        ),
        printed(
            "concordance(two ~ x, data, reverse = TRUE)",
            partial(concordance, "two ~ x", lives, reverse=True),
        ),
        printed("concordance(lm(positive ~ x + exposure, data))", partial(concordance, linear)),
        parts(both, partial(concordance, *cox), "concordance", "var"),
        packages=["survival"],
        data=lives,
    )


@pytest.mark.parametrize(
    "formula", ["Surv(time, status) ~ x + arm + strata(two)", "Surv(entry, time, status) ~ x + arm"]
)
def test_lifelines_agrees(lives, formula):
    m = coxph(formula, lives)
    theirs = m.to_lifelines()
    np.testing.assert_allclose(theirs.params_, m.coef(), rtol=1e-5)
    np.testing.assert_allclose(theirs.variance_matrix_, m.vcov(), rtol=1e-5)
    assert theirs.log_likelihood_ == pytest.approx(m.loglik[1])


def test_the_picture_of_a_coefficient_has_rs_spline(golden, lives):
    m = coxph("Surv(time, status) ~ x + grade", lives)
    assert [ax.get_ylabel() for ax in m.cox_zph().plot()] == ["Beta(t) for x", "Beta(t) for grade"]
    _, middle, low, high = (line.get_ydata() for line in m.cox_zph()["x"].plot().lines)
    golden(m, close("plot(cox.zph(m), var = 1, plot = FALSE)$y", lambda: np.c_[middle, high, low]))


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("type", ["lp", "risk"])
def test_sql_knows_the_strata(lives, dialect, type):
    data = lives.assign(dose=lives["whole_weight"] * 5)
    m = coxph("Surv(time, status) ~ x + gappy + strata(arm, dose) + offset(exposure)", data)
    assert_scores_as_predict(m, data, dialect, type)


def test_new_rows_find_their_stratum_however_its_label_is_padded(lives):
    data = lives.assign(dose=lives["whole_weight"] * 5)
    m, few = coxph("Surv(time, status) ~ x + strata(arm, dose)", data), data["dose"] == 5
    pd.testing.assert_series_equal(m.predict(data[few]), m.predict()[few])
    with pytest.raises(DataError, match="new level 'arm=new, dose=7'"):
        m.predict({"x": [0], "arm": ["new"], "dose": [7]})


def test_a_file_with_responses_gives_curves_without_errors(lives, tmp_path):
    m, path = model_of(lives, "strata"), tmp_path / "model.json"
    m.save(path, responses=True)
    loaded = load_model(path)
    np.testing.assert_array_equal(loaded.survfit(lives, se_fit=False).surv, m.survfit(lives).surv)
    with pytest.raises(DataError, match="se_fit=False"):
        loaded.survfit(lives)


def test_a_pickle_keeps_the_cluster(lives):
    m = coxph("Surv(time, status) ~ x", lives, cluster=lives["subject"].astype(str))
    again = pickle.loads(pickle.dumps(m)).update()
    assert again.vcov().equals(m.vcov())
    np.testing.assert_allclose(m.var, coxph("Surv(time, status) ~ x + cluster(subject)", lives).var)


@pytest.mark.parametrize("left", ["Surv(stop, event)", "Surv(start, ceiling(20 * stop), event)"])
def test_memory_stays_under_three_model_matrices(left):
    rows, width = 30_000, 24
    data = pd.DataFrame(np.reshape(rnorm(rows * width), (rows, width))).add_prefix("x")
    formula = f"{left} ~ {' + '.join(data)}"
    data = data.assign(start=runif(rows) * 9, stop=0.5 + runif(rows), event=1)
    coxph(formula, data.head(200))
    tracemalloc.start()
    coxph(formula, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    snapshot = data.memory_usage().sum() * pd.__version__.startswith("2")
    assert peak - snapshot < 3 * rows * width * 8


@pytest.mark.parametrize(
    ("formula", "category", "words"),
    [
        ("Surv(time, 0 * status) ~ x", RQuirkWarning, "has no events"),
        ("Surv(time - 9, status) ~ x", RQuirkWarning, "negative time in"),
        ("Surv(entry + 6, time, status) ~ x", RWarning, "Stop time must be > start time"),
        ("Surv(time, whole_weight - 1) ~ x", RWarning, "Invalid status value"),
        (
            "Surv(time, status) ~ x + I(status == 0)",
            RWarning,
            "variable  2 ; coefficient may be inf",
        ),
        ("Surv(entry, time, status) ~ I(status == 0)", RWarning, "variable  1 ; beta may be inf"),
    ],
)
def test_doubtful_data_warn(lives, formula, category, words):
    with pytest.warns(category, match=words):
        assert str(coxph(formula, lives).summary())


@pytest.mark.parametrize(
    ("right", "arguments", "error", "words"),
    [
        ("x", {"weights": "whole_weight - 1"}, DataError, "must be >0"),
        ("x", {"weights": "whole_weight", "ties": "exact"}, ArgumentError, "Case weights"),
        ("x", {"init": [1, 2]}, ArgumentError, "init has 2 values"),
        ("x", {"init": [1e4]}, FitError, "overflows at the start"),
        ("x + I(2 * x)", {"singular_ok": False}, FitError, r"singular.*I\(2 \* x\)"),
        ("log(entry)", {}, DataError, r"log\(entry\) is -inf"),
        ("I(x * 1e200)", {}, FitError, "Rescale"),
        ("x + offset(1000 * x)", {}, DataError, "finite risk score"),
        ("x", {"itermax": 3}, ArgumentError, "Did you mean 'iter_max'"),
    ],
)
def test_refusals(lives, right, arguments, error, words):
    with pytest.raises(error, match=words):
        coxph(f"Surv(time, status) ~ {right}", lives, **arguments)


def test_a_response_passed_by_name_reaches_r(golden, lives):
    m = coxph("y ~ x", lives, env={"y": Surv(lives["entry"], lives["time"], lives["status"])})
    golden(m, close("coef(m)", m.coef))


@pytest.mark.parametrize("right", ["x", "x + z"])
def test_zph_scales_out_of_step_after_a_stratum_in_which_nothing_varies(golden, right):
    row = np.arange(30)
    group = row % 3
    data = pd.DataFrame({"time": row * 7 % 31 + 1, "x": row % 5 * (group > 0), "group": group})
    m = coxph(f"Surv(time) ~ {right} + strata(group)", data.assign(z=row % 4 * (group > 1)))
    with pytest.warns(RQuirkWarning, match="not scaled"):
        residuals = m.cox_zph().y
    golden(m, close("cox.zph(m)$y", lambda: residuals))
