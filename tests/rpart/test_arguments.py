"""Errors and warnings."""

import pytest

from rparity import RParityError, RQuirkWarning, RWarning
from rparity.rpart import rpart, rpart_control


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("two ~ smooth * few", {}, "interaction"),
        ("two ~ 1", {}, "needs a predictor"),
        ("two ~ smooth", {"minsplt": 3}, "Did you mean 'minsplit'"),
        ("two ~ smooth", {"method": "clas5"}, "Did you mean 'class'"),
        ("two ~ smooth", {"maxdepth": 31}, "between 1 and 30"),
        ("two ~ smooth", {"cost": [1, 2]}, "each of the 1 predictors"),
        ("two ~ smooth", {"cost": ["a"]}, "finite numbers"),
        ("two ~ smooth", {"xval": [1, 2]}, "2 labels"),
        ("two ~ smooth", {"xval": ["a", "b"]}, "whole number for each row"),
        ("two ~ smooth", {"parms": [0.5, 0.5]}, "must be a dict"),
        ("two ~ smooth", {"parms": {"priors": [0.5, 0.5]}}, "Did you mean 'prior'"),
        ("two ~ smooth", {"parms": {"prior": [0.5, 0.6]}}, "sum to exactly 1"),
        ("two ~ smooth", {"parms": {"prior": [1]}}, "2 numbers"),
        ("two ~ smooth", {"parms": {"loss": [[1, 1], [1, 0]]}}, "diagonal"),
        ("two ~ smooth", {"parms": {"loss": [[0, 0], [1, 0]]}}, "row of zeros"),
        ("two ~ smooth", {"parms": {"split": "entropy"}}, "'gini', 'information'"),
        ("two ~ smooth", {"weights": "0 * whole"}, "0 in every row"),
        ("two ~ smooth + offset(whole)", {}, "offset"),
        ("I(1 / (0 * exposure)) ~ smooth", {}, "infinite"),
        ("cbind(time, count) ~ smooth", {"method": "anova"}, "matrix response"),
        ("cbind(time, count, whole) ~ smooth", {}, "2 columns"),
        ("cbind(0 * time, count) ~ smooth", {}, "times above 0"),
        ("cbind(time, -count) ~ smooth", {}, "negative"),
        ("time ~ smooth", {"method": "exp"}, "Surv"),
        ("Surv(time, 0 * status) ~ smooth", {}, "no events"),
        ("several ~ factor(smooth)", {}, r"'factor\(smooth\)' has 90 levels"),
    ],
)
def test_a_bad_fit_is_refused(complete, formula, arguments, message):
    with pytest.raises(RParityError, match=message):
        rpart(formula, complete, **arguments)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda m: m.predict(type="class"), "classification tree"),
        (lambda m: m.predict({"x": [1]}), "smooth"),
        (lambda m: m.prune(cp="small"), "cp must be a number"),
        (lambda m: m.snip(1.5), "numbers of nodes"),
        (lambda m: m.xpred(1), "at least 2 folds"),
        (lambda m: m.plot(extra=104), "0 to 1"),
        (lambda m: m.plotcp(), "cross-validation"),
        (lambda m: m.summary(digit=3), "Did you mean 'digits'"),
    ],
)
def test_a_bad_use_is_refused(complete, use, message):
    with pytest.raises(RParityError, match=message):
        use(rpart("number ~ smooth", complete, xval=0))


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda d: rpart("two ~ smooth", d, parms={"loss": [[0, 1], [2, 0]]}), "transposed"),
        (lambda d: rpart("two ~ smooth + whole + few", d, usesurrogate=0), "stuck"),
        (lambda d: rpart("two ~ smooth + whole - 1", d), "drops the first predictor, smooth"),
        (lambda d: rpart("two ~ smooth", d, cp=0.1, control={"minsplit": 9}), "ignored"),
        (lambda d: rpart("two ~ smooth", d, xval=[0, 1, 2] * 30), "1 to 3"),
        (lambda d: rpart("two ~ smooth", d, cost=[2]).xpred(), "cost"),
        (lambda d: rpart("status ~ smooth", d, parms={"split": "gini"}), "ignores parms"),
        (lambda d: rpart("Surv(time) ~ smooth", d).residuals("pearson"), "divide by 0"),
    ],
)
def test_a_misleading_quirk_warns(gappy, use, message):
    with pytest.warns(RQuirkWarning, match=message):
        use(gappy)


def test_a_quirk_warns_once_for_a_model(gappy):
    with pytest.warns(RQuirkWarning) as caught:
        model = rpart("Surv(time) ~ smooth + whole + few", gappy, usesurrogate=0)
        for _ in range(2):
            model.cptable, model.summary(), model.prune(0.1).cptable, model.residuals("pearson")
    assert len(caught) == 2


@pytest.mark.parametrize(
    ("name", "used"), [("maxcompete", 0), ("usesurrogate", 2), ("surrogatestyle", 0), ("xval", 0)]
)
def test_a_control_out_of_range_is_replaced_as_in_r(name, used):
    with pytest.warns(RWarning, match=name):
        assert getattr(rpart_control(**{name: -1}), name) == used
