"""What holds for every engine: Python's habits, and data frames as they come."""

import contextlib
from dataclasses import replace

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rparity import ArgumentError, DataError, RParityError, RQuirkWarning, seeded, set_threads
from rparity._core.model.engines import ENGINES
from rparity._core.values.frames import as_data_frame
from rparity.formula import model_frame
from tests.engines import (
    A_CONTROL,
    ALL,
    EXAMPLES,
    FIRST,
    TREES,
    WITH_R,
    fitted,
    many_passengers,
    passengers,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

NULLABLE = {"Age": "Float64", "Fare": "Float64", "Sex": "string"}
ARROW = {"Age": "double[pyarrow]", "Sex": pd.ArrowDtype(pyarrow.string())}
SAME_DATA = {
    "nullable": lambda d: d.astype(NULLABLE),
    "arrow types": lambda d: d.astype(ARROW),
    "objects": lambda d: d.astype({"Age": object, "Sex": object}),
    "sparse": lambda d: d.astype({"Fare": "Sparse[float]"}),
    "text index": lambda d: d.set_axis([f"row {n}" for n in d.index]),
    "repeated index": lambda d: d.set_axis(d.index // 7),
    "two-level index": lambda d: d.set_index([d.index % 3, d.index]),
    "date index": lambda d: d.set_axis(pd.date_range("2020-01-01", periods=len(d))),
    "polars": lambda d: polars.from_pandas(d),
    "polars enum": lambda d: polars.from_pandas(d).cast({"Sex": polars.Enum(["female", "male"])}),
    "arrow table": lambda d: pyarrow.Table.from_pandas(d, preserve_index=False),
    "dict": lambda d: {name: d[name].array for name in d},
}
UNTIDY_DATA = {
    "text": lambda d: d.assign(Sex=d["Sex"].astype(str)),
    "booleans": lambda d: d.assign(Sex=d["Sex"] == "male"),
    "dates": lambda d: d.assign(
        Age=pd.Timestamp("1912-04-15") - pd.to_timedelta(d["Age"] // 1 * 365, "D")
    ),
    "numbers for names": lambda d: d.rename(columns={"Age": 0, "Fare": 1.5}),
    "unused level": lambda d: d.assign(Sex=d["Sex"].cat.set_categories(["none", "female", "male"])),
    "constant": lambda d: d.assign(Fare=1.0),
    "all missing": lambda d: d.assign(Fare=np.nan),
    "one row": lambda d: d.head(1),
}

# The words with which an engine refuses a form. All others must give a model.
REFUSALS = {
    "dates": dict.fromkeys(["ctree", "partykit", "cforest", "partykit_cforest"], "holds dates")
    | {"c50": "cannot use the dates", "id3": "factors only"},
    "constant": {"id3": "factors only"},
    "all missing": {
        **dict.fromkeys(["j48", "coxph", "clogit", "survreg"], "missing in every row"),
        "id3": "factors only",
        "randomForest": "no missing values",
        **dict.fromkeys(["lm", "glm", "glm_nb", "polr", "multinom"], "missing in every row"),
    },
    "one row": dict.fromkeys(["cforest", "partykit_cforest"], "fraction")
    | {"randomForest": "two classes", "survreg": "times are equal"}
    | dict.fromkeys(["lm", "glm", "glm_nb"], "2 or more levels")
    | {"multinom": "two or more classes"},
}


@pytest.mark.parametrize("engine", ALL)
def test_a_notebook_shows_the_text_escaped(engine):
    data = passengers(engine).rename(columns={"Sex": "<b>sex</b>"})
    model = fitted(engine, data)
    for shown in (model, getattr(model, "summary", lambda: model)()):
        assert "<b>" not in shown._repr_html_()
        assert repr(shown) == str(shown)
    assert "&lt;b&gt;" in model._repr_html_() or "<b>" not in str(model)


@pytest.mark.parametrize("engine", ALL)
def test_a_misspelt_argument_or_component_is_named(engine):
    model = fitted(engine)
    with pytest.raises(ArgumentError, match="Did you mean 'newdata'"):
        model.predict(new_data=None)
    with pytest.raises(ArgumentError, match="no component 'nothing'"):
        model["nothing"]
    assert model["engine"] == engine


@pytest.mark.parametrize("engine", [e for e in ALL if ENGINES[e].control_function])
def test_a_control_object_is_checked_however_it_was_made(engine):
    [(name, value)] = A_CONTROL[engine].items()
    control = ENGINES[engine].load(ENGINES[engine].control_function)()
    holder = "control" if "control" in ENGINES[engine].arguments() else "controls"
    if "cforest" not in engine:  # where an object also replaces the example's other controls
        by_object = fitted(engine, **{holder: replace(control, **{name: value})})
        assert by_object.predict().equals(fitted(engine, **A_CONTROL[engine]).predict())
    with pytest.raises(ArgumentError, match=f"{name} must be a number"):
        replace(control, **{name: "many"})


@pytest.mark.parametrize("engine", WITH_R)
@pytest.mark.parametrize("form", SAME_DATA)
def test_other_forms_of_the_same_data_give_the_same_model(engine, form):
    plain = passengers(engine)
    data = SAME_DATA[form](plain)
    predicted = fitted(engine, data).predict(data)
    if engine == "randomForest":  # which takes the codes of strings for numbers
        texts = as_data_frame(data).select_dtypes(exclude=["category", "number"]).columns
        plain = plain.astype(dict.fromkeys(texts.drop("Age", errors="ignore"), str))
    if engine == "polr" and form.startswith("polars"):  # whose Categorical has no order
        plain = plain.astype({"y": str})
    assert predicted.to_numpy().tolist() == fitted(engine, plain).predict(plain).to_numpy().tolist()
    assert predicted.index.equals(getattr(data, "index", plain.index))


@pytest.mark.parametrize("engine", ALL)
@pytest.mark.parametrize("form", UNTIDY_DATA)
def test_untidy_data_give_a_model_or_a_clear_error_and_stay_unchanged(engine, form):
    data = UNTIDY_DATA[form](passengers("rpart" if (engine, form) == ("id3", "dates") else engine))
    before = data.copy(deep=True)
    if refusal := REFUSALS.get(form, {}).get(engine):
        with pytest.raises(RParityError, match=refusal):
            fitted(engine, data)
    else:
        model = fitted(engine, data)
        assert str(model)
        assert len(model.predict(data)) == len(data)
    pd.testing.assert_frame_equal(data, before)


@pytest.mark.parametrize("engine", FIRST)
@pytest.mark.parametrize(
    "form", ["text", "booleans", "numbers for names", "unused level", "constant"]
)
def test_untidy_data_give_rs_answer(golden, engine, form):
    golden(fitted(engine, UNTIDY_DATA[form](passengers(engine, 60))))


@pytest.mark.parametrize("engine", ALL)
def test_data_that_cannot_be_fitted(engine):
    data = passengers(engine)
    with pytest.raises(DataError, match="no rows"):
        fitted(engine, data.head(0))
    with pytest.raises(RParityError, match="columns named 'Sex'"):
        fitted(engine, data.rename(columns={"Age": "Sex"}))
    with pytest.raises(DataError, match="'Age' holds values of type 'list'"):
        fitted(engine, data.assign(Age=[[1]] * len(data)))
    # As in R, naive Bayes does without an input whose level it has not seen.
    expect, kind = (
        (pytest.warns, RQuirkWarning) if engine == "naiveBayes" else (pytest.raises, DataError)
    )
    with expect(kind, match="new level 'robot'"):
        fitted(engine).predict(data.assign(Sex="robot"))


@pytest.mark.parametrize("engine", ALL)
def test_later_changes_to_the_data_do_not_reach_the_model(engine):
    data = passengers(engine)
    model = fitted(engine, data)
    data.iloc[:, :] = data.iloc[::-1].to_numpy()
    assert model.predict().equals(fitted(engine).predict())


@pytest.mark.parametrize("engine", ALL)
def test_new_data_may_be_empty_or_hold_anything_in_a_removed_column(engine):
    data = passengers(engine).assign(Id=lambda d: d.index.astype(str))
    # party's engines take every variable that the formula names.
    removal = "Sex + Pclass" if ENGINES[engine].r_package == "party" else ". - Id"
    model = fitted(engine, data, EXAMPLES[engine].formula.replace("~ .", f"~ {removal}"))
    assert len(model.predict(data.head(0))) == 0
    assert model.predict(data.assign(Id=[{}] * len(data))).equals(model.predict(data))


@pytest.mark.parametrize("engine", ALL)
@settings(max_examples=5)
@given(order=st.permutations(range(40)))
def test_predictions_do_not_depend_on_the_order_of_the_rows(engine, order):
    model, new = fitted(engine), passengers(engine).head(40)
    shuffled = model.predict(new.iloc[order]).sort_index()
    pd.testing.assert_frame_equal(
        pd.DataFrame(shuffled), pd.DataFrame(model.predict(new)), rtol=1e-13
    )


@pytest.mark.parametrize("engine", [engine for engine in TREES if engine != "c50"])
def test_the_leaves_rules_partition_the_data(engine):
    data, chosen = passengers(engine, 300), []
    for rule in fitted(engine, data).rules():
        with contextlib.suppress(DataError):  # a leaf may be empty
            chosen += model_frame("~ y", data, subset=rule).index.tolist()
    assert sorted(chosen) == data.index.tolist()


@pytest.mark.parametrize("engine", WITH_R)
def test_results_do_not_depend_on_the_number_of_threads(engine):
    data = many_passengers(engine, 30_000)
    results = []
    try:
        for threads in (1, 3):
            set_threads(threads)
            model = fitted(engine, data)
            with seeded(1):
                results.append((str(model), model.predict(data).to_numpy().tolist()))
    finally:
        set_threads(None)
    assert results[0] == results[1]
