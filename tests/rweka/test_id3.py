import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rparity import ArgumentError, DataError
from rparity.rweka import Id3
from scripts.problems.data import random_data

# The 14 days of weather in Quinlan (1986), Induction of decision trees, and the tree grown there.
DAYS = """\
sunny hot high false N
sunny hot high true N
overcast hot high false P
rain mild high false P
rain cool normal false P
rain cool normal true N
overcast cool normal true P
sunny mild high false N
sunny cool normal false P
rain mild normal false P
sunny mild normal true P
overcast mild high true P
overcast hot normal false P
rain mild high true N"""
TREE = """\
Id3


outlook = overcast: P
outlook = rain
|  windy = false: P
|  windy = true: N
outlook = sunny
|  humidity = high: N
|  humidity = normal: P"""
WEATHER = pd.DataFrame(
    map(str.split, DAYS.splitlines()),
    columns=["outlook", "temperature", "humidity", "windy", "play"],
)


def test_quinlans_weather():
    model = Id3("play ~ .", WEATHER)
    assert str(model) == TREE and model.engine == "id3"
    assert (model.predict(WEATHER) == WEATHER["play"]).all()
    assert model.summary().details["pctCorrect"] == 100
    assert model.rules()[4] == 'outlook %in% c("rain") & windy %in% c("false")'
    assert "humidity" in [label.get_text() for label in model.plot(type="simple").texts]


def test_an_empty_branch_leaves_rows_unclassified():
    data = WEATHER.astype({"outlook": pd.CategoricalDtype(["sunny", "overcast", "rain", "snow"])})
    model, new = Id3("play ~ .", data), WEATHER.head(4).assign(outlook=["snow", *["overcast"] * 3])
    assert str(model).endswith("outlook = snow: null")
    assert model.predict(new).isna().tolist() == [True, False, False, False]
    assert model.evaluate(new).details["pctUnclassified"] == 25
    assert "UnClassified Instances" in str(model.evaluate(new))


def test_an_exact_exclusive_or_is_not_learnt():
    data = pd.DataFrame({"a": list("ppqq"), "b": list("pqpq"), "y": list("NPPN")})
    model = Id3("y ~ .", data)
    assert str(model) == "Id3\n\n: N"
    assert (model.predict(type="probability") == 0.5).all(axis=None)


def test_cross_validation_judges_every_row():
    details = Id3("play ~ .", WEATHER).evaluate(numFolds=7, seed=1).details
    assert details[["pctCorrect", "pctIncorrect", "pctUnclassified"]].sum() == pytest.approx(100)


def test_numbers_need_cut():
    data = WEATHER.assign(degrees=np.arange(14.0))
    with pytest.raises(DataError, match=r"cut\(degrees, 3\).*J48"):
        Id3("play ~ .", data)
    assert "cut(degrees, 3) = (" in str(Id3("play ~ cut(degrees, 3)", data))


def test_missing_values_are_refused_even_off_the_path():
    gappy = WEATHER.assign(temperature=WEATHER["temperature"].mask(WEATHER.index == 2))
    with pytest.raises(DataError, match=r"'temperature'.*cut.*J48"):
        Id3("play ~ .", gappy)
    with pytest.raises(DataError, match=r"'temperature'.*cut.*J48"):
        Id3("play ~ .", WEATHER).predict(gappy)
    assert len(Id3("play ~ .", gappy, na_action="na.omit").predict()) == 13


def test_rows_without_a_class_are_not_learnt_from():
    data = pd.concat([WEATHER, WEATHER.assign(play=None)])
    assert str(Id3("play ~ .", data)) == TREE


def test_r_cannot_repeat_it():
    with pytest.raises(ArgumentError, match="R has no Id3"):
        Id3("play ~ .", WEATHER).to_r()


@given(st.integers(0, 1000))
def test_each_leaf_gives_the_class_shares_of_its_rows(seed):
    data = random_data(np.random.default_rng(seed), 80)
    found = Id3("several ~ binary + few + many + rank + flag", data).predict(type="probability")
    observed = pd.get_dummies(data["several"]).groupby([found[c] for c in found]).transform("mean")
    assert np.allclose(found, observed)
