import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, DataError, RQuirkWarning, datasets, set_threads
from rparity._core.formula.deparse import r_code
from rparity._core.formula.quote import call_of
from rparity._core.formula.syntax import Name
from rparity._core.model.probe import exact, numbers, text
from rparity.rweka import J48
from tests.samples import sample_data

IRIS = datasets.iris()
COST = [[0, 1.5, 200], [3, 1, 4], [5, -6, 0]]
ALL_SECTIONS = {"cost": COST, "complexity": True, "class_": True}


def probes(model, new=None, **arguments):
    named = {name.rstrip("_"): value for name, value in arguments.items()}
    named |= {} if new is None else {"newdata": Name("new")}
    code = r_code(call_of("evaluate_Weka_classifier", Name("m"), **named))
    found = model.evaluate(new, **arguments)
    parts = ["details", "detailsClass", "detailsComplexity", "detailsCost"]
    return [
        text("text", code, lambda: found),
        exact("confusion", f"{code}$confusionMatrix", lambda: found.confusionMatrix),
        *(
            numbers(part, f"{code}${part}", lambda part=part: found[part])
            for part in parts
            if found[part] is not None
        ),
    ]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("all sections", ALL_SECTIONS),
        ("ten folds", {"numFolds": 10, "seed": 1, **ALL_SECTIONS}),
        ("leave one out", {"numFolds": 150, "seed": -3}),
        ("normalized", {"cost": np.arange(9).reshape(3, 3), "normalize": True}),
        ("small costs", {"cost": np.arange(9).reshape(3, 3) / 16}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_iris(golden, name, arguments):
    model = J48("Species ~ .", IRIS)
    golden(model, *probes(model, **arguments))


@pytest.mark.parametrize("folds", [0, 4])
def test_new_data_with_missing_values_and_classes(golden, folds):
    data = sample_data(7, 160, 0.2)
    data["grade"] = data["grade"].mask(data.index % 9 == 0)
    model = J48("grade ~ smooth + whole + few + flag", data[:100], na_action="na.pass", A=True)
    new = data[100:]
    golden(model, *probes(model, new, numFolds=folds, seed=2, **ALL_SECTIONS), new=new)


def test_new_data_that_lack_a_class(golden):
    model = J48("Species ~ .", IRIS)
    golden(model, *probes(model, IRIS[45:75], class_=True), new=IRIS[45:75])


def test_new_data_without_any_class(golden):
    model = J48("Species ~ .", IRIS, na_action="na.pass")
    new = IRIS.assign(Species=IRIS["Species"].mask(IRIS.index >= 0)).head()
    golden(model, *probes(model, new, class_=True), new=new)


def test_many_classes_and_a_count_of_1000(golden):
    x = np.r_[np.zeros(998), np.repeat(np.arange(30.0), 2)]
    model = J48("factor(x) ~ I(x + 1)", pd.DataFrame({"x": x}))
    golden(model, probes(model)[0])


def test_the_subset_applies_to_new_data_as_in_r(golden):
    model = J48("Species ~ .", IRIS, subset="Sepal.Width > 2.8")
    with pytest.warns(RQuirkWarning, match="subset applies to newdata"):
        found = probes(model, IRIS[::2])
    golden(model, *found, new=IRIS[::2])


def test_unused_levels_do_not_shift_the_count(golden):
    model = J48("Species ~ .", IRIS[50:])
    code = "summary(J48(Species ~ ., droplevels(data)))"
    golden(model, text("summary", code, model.summary))


def test_a_removed_variable_stays_removed(golden):
    model = J48("Species ~ . - Petal.Width", IRIS)
    code = "summary(J48(Species ~ ., data[-4]), numFolds = 5, seed = 1)"
    golden(model, text("summary", code, lambda: model.summary(numFolds=5, seed=1)))


def test_classes_of_new_data_are_matched_by_label():
    model = J48("Species ~ .", IRIS)
    reordered = IRIS["Species"].cat.reorder_categories(model.levels[::-1])
    assert str(model.evaluate(IRIS.assign(Species=reordered))) == str(model.summary())
    strange = IRIS.assign(Species=IRIS["Species"].astype(str).mask(IRIS.index == 0, "rose"))
    with pytest.raises(DataError, match="'rose'"):
        model.evaluate(strange)
    with pytest.warns(RQuirkWarning, match="'rose'"):
        assert "Ignored Class Unknown" in str(model.evaluate(strange[:60]))


def test_folds_without_a_seed_warn():
    with pytest.warns(RQuirkWarning, match="seed="):
        found = J48("Species ~ .", IRIS).evaluate(numFolds=3)
    assert found.confusionMatrix.to_numpy().sum() == 150


def test_folds_do_not_depend_on_the_number_of_threads():
    model, found = J48("Species ~ .", IRIS), []
    try:
        for threads in (1, 3):
            set_threads(threads)
            found.append(model.evaluate(numFolds=30, seed=1).details)
    finally:
        set_threads(None)
    assert found[0].equals(found[1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"numFolds": 1}, "numFolds"),
        ({"numFolds": 151}, "150 rows"),
        ({"cost": [[0, 1], [1, 0]]}, "3 by 3"),
        ({"cost": [[0], [1, 0]]}, "matrix of numbers"),
        ({"class": True}, "class_"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ArgumentError, match=message):
        J48("Species ~ .", IRIS).evaluate(**arguments)
