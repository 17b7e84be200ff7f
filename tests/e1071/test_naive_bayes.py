"""e1071's naive Bayes classifier, against R."""

import pytest

from rparity import DataError, FormulaError, RQuirkWarning, datasets
from rparity._core.model.probe import numbers, text
from rparity.base import table
from rparity.e1071 import naiveBayes
from tests.samples import sample_data

GAPS = sample_data(464, 40, 0.15)
FORMULA = "grade ~ smooth + whole + few + rank + flag"


@pytest.mark.parametrize("options", [{}, {"laplace": 2, "na_action": "na.omit"}], ids=len)
def test_fit(golden, options):
    golden(naiveBayes(FORMULA, GAPS, **options))


def test_laplace_leaves_the_total_of_a_text_column(golden):
    with pytest.warns(RQuirkWarning, match="sum to more than 1"):
        golden(naiveBayes("two ~ word", GAPS.assign(word=["b", "A"] * 20), laplace=1))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_new_levels_absent_inputs_and_thresholds(golden):
    model, new = naiveBayes(FORMULA, GAPS), GAPS.head(4)[["smooth", "few"]].assign(few="up")
    r = 'predict(m, new, "raw", threshold = .1, eps = .2)'
    probe = numbers("raw", r, lambda: model.predict(new, "raw", threshold=0.1, eps=0.2))
    golden(model, probe, new=new)


def test_a_table_of_counts(golden):
    model = naiveBayes("two ~ .", table(two=GAPS["two"], grade=GAPS["grade"]))
    r = "naiveBayes(two ~ ., table(two = d$two, grade = d$grade))"
    golden(None, text("print", r, lambda: model), packages=["e1071"], d=GAPS)


def test_bad_input():
    with pytest.raises(FormulaError, match="interaction"):
        naiveBayes("two ~ few * rank", GAPS)
    with pytest.raises(DataError, match="only one class"):
        naiveBayes("two ~ few", GAPS.assign(two="a"))
    with pytest.raises(DataError, match="none of the model's inputs"):
        naiveBayes(FORMULA, GAPS).predict(datasets.iris())
