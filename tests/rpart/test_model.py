"""The functions of a fitted tree against R."""

import numpy as np
import pandas as pd
import pytest

from rparity import RWarning, datasets
from rparity._core.model.probe import labels, numbers, text
from rparity._core.values.abbreviation import abbreviated
from rparity.rpart import rpart

pytestmark = pytest.mark.filterwarnings("ignore::rparity.RQuirkWarning")

RESPONSES = ["several", "number", "cbind(exposure, count)"]


def fitted(response, data, **arguments):
    return rpart(f"{response} ~ rounded + few + whole + rank + many", data, **arguments)


@pytest.mark.parametrize("cp", [0.06, 0.9])
def test_prune(golden, gappy, cp):
    golden(fitted("number", gappy).prune(cp))


def test_removed_rows(golden, gappy):
    model = fitted("number", gappy, na_action="na.omit")
    golden(model, numbers("rows", "as.vector(m$na.action)", lambda: model.na_action))


def test_snip(golden, gappy):
    golden(fitted("several", gappy, minsplit=10).snip([2]))


def test_nothing_to_cut(gappy):
    model = fitted("number", gappy)
    assert model.prune(0) is model
    with pytest.warns(RWarning, match="999"):
        assert model.snip(999) is model


@pytest.mark.parametrize("response", RESPONSES)
def test_predictions_and_residuals(golden, gappy, response):
    model, new = fitted(response, gappy[:70]), gappy[70:]
    golden(
        model,
        numbers("matrix", 'predict(m, new, "matrix")', lambda: model.predict(new, "matrix")),
        numbers("fitted", "predict(m)", model.predict),
        numbers(
            "complete rows",
            "predict(m, new, na.action = na.omit)",
            lambda: model.predict(new, na_action="na.omit"),
        ),
        numbers("pearson", 'residuals(m, "pearson")', lambda: model.residuals("pearson")),
        numbers("deviance", 'residuals(m, "deviance")', lambda: model.residuals("dev")),
        numbers("y", "m$y", lambda: model.y),
        numbers("numresp", "m$numresp", lambda: [model.numresp]),
        numbers("ordered", "as.numeric(m$ordered)", lambda: model.ordered),
        new=new,
    )
    assert model.predict(new).index.equals(new.index)


@pytest.mark.parametrize("response", RESPONSES)
def test_xpred(golden, gappy, response):
    model = fitted(response, gappy[:45], usesurrogate=1, cp=0.03)
    everything = "xpred.rpart(m, 3, return.all = TRUE)"
    golden(
        model,
        numbers("default", "xpred.rpart(m)", model.xpred),
        labels("names", "colnames(xpred.rpart(m))", lambda: model.xpred().columns),
        numbers(
            "all values",
            f"{{a <- {everything}; c(aperm(a))}}",
            lambda: model.xpred(3, return_all=True).to_numpy().ravel(),
        ),
    )


@pytest.mark.parametrize("response", RESPONSES)
def test_texts(golden, gappy, response):
    model = fitted(response, gappy)
    deepest = int(model.frame.index.max())
    golden(
        model,
        text(
            "print",
            "print(m, minlength = 3, spaces = 4, cp = 0.03, digits = 3)",
            lambda: model.print(minlength=3, spaces=4, cp=0.03, digits=3),
        ),
        text("printcp", "printcp(m, digits = 2)", lambda: model.printcp(digits=2)),
        text("summary", "summary(m, cp = 0.05, digits = 3)", lambda: model.summary(0.05, 3)),
        text("path", f"path.rpart(m, c(3, {deepest}))", lambda: model.path([3, deepest]) and None),
        labels("labels", "labels(m)", model.labels),
        labels("pretty", "labels(m, pretty = TRUE)", lambda: model.labels(pretty=True)),
        labels("pretty = 1", "labels(m, pretty = 1)", lambda: model.labels(pretty=1)),
        labels("sides", "labels(m, collapse = FALSE)", lambda: model.labels(collapse=False)),
    )


@pytest.mark.parametrize("length", [2, 4, 7])
def test_abbreviate(golden, length):
    names = ["New Hampshire", "New Haven", "international", "abcd", "abce", "USA/Japan", " a b c d"]
    names += ["Statistics 101", "x_1 and Y", "AEIOU", "eau de vie"]
    probe = labels(
        "short", f"abbreviate(d$name, {length})", lambda: list(abbreviated(names, length))
    )
    golden(None, probe, d=pd.DataFrame({"name": names}))


def test_rules_choose_the_rows_of_their_leaves(complete):
    model = fitted("number", complete)
    for leaf, rule in model.rules().items():
        rows = fitted("number", complete, subset=rule).where.index
        assert set(model.frame.index[model.where[rows] - 1]) == {leaf}
        assert len(rows) == model.frame.loc[leaf, "n"]


def test_classes_keep_the_users_categories():
    cars = datasets.mtcars().astype({"cyl": "int64"}).astype({"cyl": "category"})
    predicted = rpart("cyl ~ disp", cars).predict(cars, type="class")
    assert predicted.dtype == cars["cyl"].dtype


def test_changing_a_component_leaves_the_model_alone(complete):
    model = fitted("two", complete)
    before = str(model.summary()), model.predict(complete)
    for table in (model.frame, model.cptable, model.splits):
        table.iloc[:, 2] = 0
    model.y[:] = 1
    model.parms["prior"][:] = np.nan
    assert str(model.summary()) == before[0]
    pd.testing.assert_frame_equal(model.predict(complete), before[1])


def test_update_and_resid(golden, gappy):
    model = rpart("number ~ smooth + few", gappy, minbucket=3, xval=0)
    other = model.update(". ~ . - few + whole", minbucket=9, cp=0.001)
    r_other = (
        "update(m, . ~ . - few + whole, data = rows, minsplit = 27, minbucket = 9, cp = 0.001)"
    )
    golden(
        model,
        numbers("resid", "resid(m)", model.resid),
        numbers("updated", f"resid({r_other})", other.resid),
        rows=gappy[["number", "smooth", "few", "whole"]],
    )
