import numpy as np
import pandas as pd
import pytest
from statsmodels.datasets import longley

from rparity import ArgumentError, DataError, RQuirkWarning, RWarning, datasets
from rparity._core.model.probe import labels, text
from rparity.stats import glm, lm
from tests.stats.samples import close, sample, shown

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FITS = {
    "plain": ("number ~ smooth + few + flag", {}),
    "aliased": ("number ~ smooth + I(2 * smooth) + binary:flag", {}),
    "weighted": ("log(positive) ~ rank + poly(exposure, 2)", {"weights": "real_weight"}),
    "zero weights": ("number ~ smooth * binary", {"weights": "zero_weight"}),
    "no intercept": ("number ~ few + smooth - 1", {"subset": "exposure > 1"}),
    "offsets": ("number ~ smooth + offset(rounded)", {"offset": "exposure"}),
    "contrasts": ("number ~ few * smooth", {"contrasts": {"few": "contr.sum"}}),
    "intercept only": ("number ~ 1", {}),
    "empty": ("number ~ 0", {}),
    "empty with zero weights": ("number ~ 0", {"weights": "zero_weight"}),
    "few rows": ("number ~ smooth", {"subset": "1:6"}),
    "saturated": ("number ~ smooth", {"subset": "1:2"}),
}
# NIST's Statistical Reference Datasets.
CERTIFIED_LONGLEY = [
    *(-3482258.63459582, 15.0618722713733, -0.358191792925910e-01, -2.02022980381683),
    *(-1.03322686717359, -0.511041056535807e-01, 1829.15146461355),
]


@pytest.mark.parametrize("name", FITS)
def test_fits(golden, name):
    formula, arguments = FITS[name]
    model = lm(formula, sample(), **arguments)
    golden(model)


def test_longley_has_nists_digits():
    model = lm("TOTEMP ~ .", longley.load_pandas().data)
    np.testing.assert_allclose(model.coef(), CERTIFIED_LONGLEY, rtol=2e-13)  # as R reaches


def test_removed_rows_and_terms_of_columns(golden):
    m = lm("number ~ smooth * few", sample(40, 0.2), subset="exposure > 1")
    golden(
        m,
        close("as.vector(m$na.action)", lambda: m.na_action),
        labels("names", "names(m$na.action)", lambda: (m["na.action"].index + 1).astype(str)),
        close("m$assign", lambda: m.assign),
    )
    assert lm("number ~ smooth", sample()).na_action is None


def test_inference_and_influence(golden):
    m = lm("number ~ smooth + few + twin", sample(40, 0.05), weights="zero_weight")
    summary = m.summary()
    golden(
        m,
        close("vcov(m)", m.vcov),
        close("confint(m, 2:3, 0.9)", lambda: m.confint([2, 3], 0.9)),
        labels(
            "tails", "colnames(confint(m, level = 0.999))", lambda: m.confint(level=0.999).columns
        ),
        close('confint.default(m, "smooth")', lambda: m.confint_default("smooth")),
        close("c(AIC(m), BIC(m), extractAIC(m))", lambda: [m.AIC(), m.BIC(), *m.extractAIC()]),
        close("c(sigma(m), summary(m)$r.squared)", lambda: [m.sigma(), summary["r.squared"]]),
        close("rstandard(m)", m.rstandard),
        close('rstandard(m, type = "predictive")', lambda: m.rstandard("pred")),
        close("rstudent(m)", m.rstudent),
        close("cooks.distance(m)", m.cooks_distance),
        close('residuals(m, "partial")', lambda: m.residuals("partial")),
        shown("logLik(m)", m.logLik),
        shown("summary(m, correlation = TRUE)", lambda: m.summary(correlation=True)),
    )


def test_predictions(golden):
    m, new = lm("number ~ ns(smooth, 2) + few", sample(), weights="exposure"), sample(8, 0.2)
    with_errors = m.predict(new, se_fit=True, interval="confidence", level=0.8)
    future = 'predict(m, new, interval = "prediction"'
    golden(
        m,
        close('predict(m, new, interval = "confidence", level = 0.8)', lambda: with_errors.fit),
        close("predict(m, new, se.fit = TRUE)$se.fit", lambda: with_errors["se.fit"]),
        close(f"{future})", lambda: m.predict(new, interval="pred")),
        close(
            f"{future}, weights = ~exposure)",
            lambda: m.predict(new, interval="p", weights="exposure"),
        ),
        close(f"{future}, pred.var = 2)", lambda: m.predict(new, interval="p", pred_var=2)),
        close('predict(m, interval = "prediction")', lambda: m.predict(interval="prediction")),
        close(
            'predict(m, new, type = "terms", se.fit = TRUE)$se.fit',
            lambda: m.predict(new, "terms", se_fit=True).se_fit,
        ),
        new=new,
    )


def test_na_exclude_pads_the_comparison_when_a_level_is_left_out(golden):
    data = sample(25, 0.15)
    golden(lm("number ~ smooth + few", data, subset='few != "south"', na_action="na.exclude"))


def test_na_exclude_pads_results(golden):
    m = lm("number ~ smooth + rounded + whole", sample(25, 0.15), na_action="na.exclude")
    assert len(m["residuals"]) < len(m.residuals()) == 25
    methods = {
        "fitted": m.fitted,
        "hatvalues": m.hatvalues,
        "rstudent": m.rstudent,
        "predict": m.predict,
    }
    golden(m, *(close(f"{name}(m)", method) for name, method in methods.items()))


def test_results_have_the_index_and_do_not_share_the_models_arrays():
    cars = datasets.mtcars()
    model = lm("mpg ~ wt", cars)
    fitted = model.fitted()
    assert fitted.index.equals(cars.index)
    assert model.model.equals(cars[["mpg", "wt"]])
    fitted.iloc[:] = 0
    assert model.fitted().all()


def test_warnings():
    line = pd.DataFrame({"x": np.arange(8.0), "y": 2 * np.arange(8.0)})
    with pytest.warns(RWarning, match="essentially perfect fit"):
        lm("y ~ x", line).anova()
    with pytest.warns(RWarning, match="rank-deficient"):
        lm("I(x^2) ~ x + y", line).predict({"x": 1, "y": 5})


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("two ~ smooth", {}, "response two has categories"),
        ("cbind(number, count) ~ smooth", {}, "several columns"),
        ("number ~ smooth", {"weights": "-exposure"}, "weights must not be negative"),
        ("number ~ smooth", {"weights": "0 * exposure"}, "weight of zero"),
        ("number ~ log(status)", {}, r"log\(status\) is -inf in the row labelled"),
        ("1 / status ~ smooth", {}, "1/status is inf"),
        ("number ~ I(1e200 * smooth):I(1e200 * rounded)", {}, "infinite values"),
        ("number ~ smooth + I(-smooth)", {"singular_ok": False}, r"singular fit.*I\(-smooth\)"),
    ],
)
def test_impossible_values_are_named(formula, arguments, message):
    with pytest.raises(DataError, match=message):
        lm(formula, sample(), **arguments)


def test_bad_requests_of_a_model():
    model = lm("number ~ few", sample(), offset=np.ones(50))
    with pytest.raises(DataError, match="new level 'up'"):
        model.predict({"few": "up"})
    with pytest.raises(DataError, match="offset was an array"):
        model.predict({"few": "north"})
    with pytest.raises(ArgumentError, match="level must"):
        model.confint(level=95)
    with pytest.raises(ArgumentError, match="by name"):
        model.anova("F")


def test_influence_measures(golden):
    m = lm("number ~ log(exposure) + few", sample().head(20), weights="real_weight")
    found, plain = m.influence_measures(), r"^\t lm\(.*?:$"
    golden(
        m,
        text("table", "influence.measures(m)", lambda: found, ignored=plain, noise=1e-10),
        text("marked", "summary(influence.measures(m))", found.summary, ignored=plain),
        close("influence.measures(m)$is.inf + 0", lambda: found.is_inf),
    )


def test_a_matrix_as_input_and_rows_that_the_fit_does_not_determine(golden):
    data = sample()
    x = data[["smooth", "rounded"]].assign(sum=data["smooth"] + data["rounded"]).to_numpy()
    m, new = lm("number ~ X", data, env={"X": x}), {"X": np.array([[1, 9, 10], [1, 9, 3]])}
    golden(
        m,
        close('predict(m, new, rankdeficient = "NA")', lambda: m.predict(new, rankdeficient="NA")),
        close("predict(m, new, se = TRUE)$se.fit", lambda: m.predict(new, se=True).se_fit),
        code="new <- list(X = rbind(c(1, 9, 10), c(1, 9, 3)))",
    )


def test_habits_from_r_are_explained():
    m = glm("count ~ smooth", sample(), family="poisson")
    with pytest.raises(TypeError, match="deviance is a method"):
        m.null_deviance - m.deviance
    with pytest.warns(RQuirkWarning, match="no random effect"):
        glm("count ~ smooth + (1 | whole)", sample(), family="poisson")


def test_the_call_and_the_criteria_of_a_likelihood(golden):
    m = lm("number ~ smooth", sample())
    assert m.call == "lm(formula = number ~ smooth, data = data)"
    golden(
        m, close("c(AIC(logLik(m)), BIC(logLik(m)))", lambda: [m.logLik().AIC(), m.logLik().BIC()])
    )


def test_plots_take_other_labels_and_a_title():
    m = lm("number ~ smooth", sample())
    ax = m.plot(4, id_n=1, labels_id=[f"no. {row}" for row in range(50)], sub_caption="Sample")
    assert [text.get_text() for text in ax.texts] == [f"no. {m.cooks_distance().argmax()}"]
    assert ax.figure.get_suptitle() == "Sample"
