from functools import partial

import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, DataError, FormulaError, RQuirkWarning, RWarning
from rparity._core.model.probe import labels
from rparity.survival import Surv, strata, survdiff, survfit
from tests.survival.probes import close, parts, printed

pytestmark = pytest.mark.filterwarnings("ignore::rparity.RQuirkWarning")

CURVES = {
    "one": ("Surv(time, status) ~ 1", {}, ""),
    "groups": (
        "Surv(time/7, status) ~ arm + I(gappy > 0)",
        {"conf_type": "log-log"},
        'conf.type = "log-log"',
    ),
    "late entry": (
        "Surv(entry, time, status) ~ arm",
        {"conf_type": "plain"},
        'conf.type = "plain"',
    ),
    "weights": (
        "Surv(time, status) ~ arm",
        {"weights": "real_weight", "conf_lower": "peto"},
        'weights = real_weight, conf.lower = "peto"',
    ),
    "subjects": (
        "Surv(time, status) ~ arm",
        {"id": "subject", "ctype": 2},
        "id = subject, ctype = 2",
    ),
    "arcsin": (
        "Surv(time, status * (time > 7)) ~ 1",
        {"conf_type": "arcsin"},
        'conf.type = "arcsin"',
    ),
    "no errors": (
        "Surv(time, status) ~ arm",
        {"se_fit": False, "start_time": 6},
        "se.fit = FALSE, start.time = 6",
    ),
}


@pytest.mark.parametrize("case", CURVES)
def test_curves(golden, lives, case):
    formula, arguments, in_r = CURVES[case]
    k = survfit(formula, lives, **arguments)
    scale = 1 if "start_time" in arguments else 10  # R forgets to scale the start
    times = np.array([7, 10, 40]) / (7 if "/7" in formula else 1)
    at = f"summary(k, times = c(7, 10, 40){'/7' * ('/7' in formula)}, extend = TRUE)"
    golden(
        None,
        printed("k", lambda: k),
        printed("summary(k)", k.summary),
        printed(at, partial(k.summary, times, extend=True)),
        printed("quantile(k)", k.quantile),
        close(f"summary(k, scale = {scale})$table", lambda: k.summary(scale=scale).table),
        parts("summary(k)", k.summary, "n.censor", "cumhaz"),
        code=f"k <- survfit({formula}, data{', ' * bool(in_r)}{in_r})",
        packages=["survival"],
        data=lives,
    )


def test_one_of_several_curves_and_their_frame(golden, lives):
    k = survfit("Surv(time, status) ~ arm", lives)
    frame = k.summary(times=[5, 9], data_frame=True)
    assert str(k["arm=old"]) == str(k[2])
    golden(
        None,
        printed("k[2]", lambda: k[2]),
        close("as.matrix(frame[1:10])", lambda: frame.iloc[:, :10]),
        labels(
            "names",
            "c(names(frame), as.character(frame$strata))",
            lambda: [*frame, *frame["strata"]],
        ),
        code="k <- survfit(Surv(time, status) ~ arm, data)\n"
        "frame <- summary(k, times = c(5, 9), data.frame = TRUE)",
        packages=["survival"],
        data=lives,
    )


@pytest.mark.parametrize(
    ("right", "rho"),
    [("grade", 0), ("I(gappy > 0) + strata(two)", 1), ("offset(exp(-exposure/2))", 0.5)],
)
def test_log_rank(golden, lives, right, rho):
    test = partial(survdiff, f"Surv(time, status) ~ {right}", lives, rho=rho)
    golden(
        None,
        printed("test", test),
        parts("test", test, "obs", "exp", "var", "chisq", "pvalue"),
        code=f"test <- survdiff(Surv(time, status) ~ {right}, data, rho = {rho})",
        packages=["survival"],
        data=lives,
    )


def test_log_rank_in_blocks_is_the_same(lives, monkeypatch):
    whole = survdiff("Surv(time, status) ~ grade", lives)
    monkeypatch.setattr("rparity.survival._survdiff._BLOCK_CELLS", 7)
    pd.testing.assert_frame_equal(survdiff("Surv(time, status) ~ grade", lives).var, whole.var)


@pytest.mark.filterwarnings("ignore::rparity.RWarning")
def test_responses_and_strata_outside_a_formula(golden):
    nan = np.nan
    golden(
        None,
        printed("Surv(c(3, 41.5, 7), c(2, 1, NA))", lambda: Surv([3, 41.5, 7], [2, 1, nan])),
        printed(
            "Surv(c(1, 20, 3), c(5, 100, 2), c(1, 0, 1))",
            lambda: Surv([1, 20, 3], [5, 100, 2], [1, 0, 1]),
        ),
        printed(
            'Surv(c(1, 2.5, 10, NA, 4), c(1, 2, 30, 3, NA), type = "interval2")',
            lambda: Surv([1, 2.5, 10, nan, 4], [1, 2, 30, 3, nan], type="interval2"),
        ),
        close(
            'as.matrix(Surv(c(1, 20), c(1, 0), type = "left"))',
            lambda: Surv([1, 20], [1, 0], type="left"),
        ),
        labels(
            "strata",
            "strata(a = c(1, 2, 1), b = c(5, 5, 10))",
            lambda: strata(a=[1, 2, 1], b=[5, 5, 10]),
        ),
        packages=["survival"],
    )


def test_a_response_can_be_passed_by_name(lives):
    env = {"y": Surv(lives["time"], lives["status"])}
    by_name, inline = survfit("y ~ arm", lives, env=env), survfit("Surv(time, status) ~ arm", lives)
    np.testing.assert_array_equal(by_name.surv, inline.surv)


def test_lifelines_agrees(lives):
    from lifelines.statistics import multivariate_logrank_test

    k = survfit("Surv(time, status) ~ arm", lives, conf_type="log-log")
    own, theirs = k["arm=new"], k.to_lifelines()["arm=new"]
    np.testing.assert_allclose(theirs.survival_function_.loc[own.time].squeeze(), own.surv)
    inside = (own.surv > 0) & (own.surv < 1)
    limits = theirs.confidence_interval_.loc[own.time[inside]]
    np.testing.assert_allclose(limits, np.c_[own.lower, own.upper][inside])
    test = multivariate_logrank_test(lives["time"], lives["grade"], lives["status"])
    assert survdiff("Surv(time, status) ~ grade", lives).chisq == pytest.approx(test.test_statistic)


def test_the_picture_shows_the_curves_and_the_numbers_at_risk(lives):
    k = survfit("Surv(time, status) ~ arm", lives.assign(arm="$" + lives["arm"] + "_$"))
    ax = k.plot(conf_int=True, mark_time=True, risk_table=[0, 1, 2], xscale=7, col=[2, "blue"])
    ax.figure.canvas.draw()
    steps, marks = ax.lines[:2]
    np.testing.assert_array_equal(steps.get_xydata()[1:-1], np.c_[k[1].time / 7, k[1].surv])
    assert len(marks.get_xdata()) == np.count_nonzero(k[1].n_censor)
    assert len(ax.collections) == 2
    counts = [float(text.get_text()) for text in ax.texts if text.get_text().isdecimal()]
    assert counts == k.summary([0, 7, 14], extend=True).n_risk.tolist()
    np.testing.assert_allclose(k[1].plot(fun="cumhaz").lines[0].get_ydata()[1:-1], k[1].cumhaz)


@pytest.mark.parametrize("function", [survfit, survdiff])
@pytest.mark.parametrize(
    ("left", "category", "words"),
    [
        ("Surv(time, 0 * status)", RQuirkWarning, "has no events"),
        ("Surv(time - 9, status)", RQuirkWarning, "negative time in"),
        ("Surv(time, whole_weight - 1)", RWarning, "Invalid status value.*codes are 0, 1, 2"),
    ],
)
def test_doubtful_responses_warn(lives, function, left, category, words):
    with pytest.warns(category, match=words):
        assert str(function(f"{left} ~ arm", lives))


@pytest.mark.parametrize(
    ("function", "formula", "arguments", "error", "words"),
    [
        (survfit, "time ~ arm", {}, FormulaError, "must be a survival object"),
        (survfit, "Surv(time, status) ~ arm:two", {}, FormulaError, "Interaction"),
        (survfit, 'Surv(time, status, type = "left") ~ 1', {}, DataError, "interval-censored"),
        (survfit, "Surv(time, status) ~ gappy", {"na_action": "na.pass"}, DataError, "missing in"),
        (survfit, "Surv(time, status) ~ 1", {"conf_int": 95}, ArgumentError, "between 0 and 1"),
        (survfit, "Surv(time, status) ~ 1", {"start_time": 1e6}, DataError, "before start_time"),
        (survfit, "Surv(time, status) ~ 1", {"cluster": [1, 2]}, DataError, "for each row"),
        (survfit, "Surv(time, time + 1e-10, status) ~ 1", {}, DataError, "effective length 0"),
        (survdiff, "Surv(time, status) ~ 1", {}, FormulaError, "No groups"),
        (survdiff, "Surv(time, status) ~ I(time > 0)", {}, DataError, "only 1 group"),
        (survdiff, "Surv(entry, time, status) ~ arm", {}, DataError, "right-censored data only"),
        (survdiff, "Surv(time, status) ~ arm + strata(arm)", {}, DataError, "cannot be compared"),
    ],
)
def test_refusals(lives, function, formula, arguments, error, words):
    with pytest.raises(error, match=words):
        function(formula, lives, **arguments)
