"""`rparity predict` gives the answers of the model's `predict`, in chunks of any size."""

import functools
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rparity import datasets, fit, load_model, seeded
from rparity._core.model.engines import ENGINES
from rparity.base import _cells, read_csv, readRDS
from rparity.cli import _new_rows, _table, main
from tests.engines import fitted, passengers

pytestmark = pytest.mark.filterwarnings("ignore:.*(placeholder|incomplete rows)")

FILES = Path(__file__).parents[1] / "fixtures" / "files"
TITANIC = datasets.titanic()


@pytest.fixture
def predict(capsys, tmp_path, monkeypatch):
    """The command's output, or else its error. A chunk has about ten rows, unless `whole`."""
    monkeypatch.chdir(tmp_path)

    def predict(model, data, *options, whole=False):
        if not isinstance(model, str | Path):
            model.save("m.json", responses=True)
            model = "m.json"
        if isinstance(data, pd.DataFrame):
            data = data.to_csv(index=False)
        if isinstance(data, str):
            Path("d.csv").write_text(data, "utf-8")
            data = "d.csv"
        with monkeypatch.context() as patch:
            if not whole:
                patch.setattr(_table, "blocks", functools.partial(_cells.blocks, size=300))
                patch.setattr(_new_rows, "CELLS_OF_A_CHUNK", 60)
            status = main(["predict", str(model), str(data), *options])
        printed, predict.said = capsys.readouterr()
        return printed if status == 0 else predict.said

    return predict


def answers(printed):
    assert not printed.startswith("rparity: "), printed
    table = pd.read_csv(io.StringIO(printed), dtype=object, keep_default_na=False)
    return table.filter(regex="^prediction|^prob_").replace("NA", "nan").to_numpy(str)


def assert_same(printed, expected):
    found, expected = answers(printed), pd.DataFrame(expected)
    kind = float if expected.dtypes.iloc[0].kind in "fi" else str
    np.testing.assert_array_equal(
        found.astype(kind), expected.astype(object).to_numpy().astype(kind)
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_predicts_as_in_one_call(predict, engine):
    model, new = fitted(engine), passengers(engine).head(45)
    if engine != "id3":
        new = new.assign(Age=new["Age"].mask((new.index > 15) & (new.index % 3 == 0)))
    with seeded(5):
        expected = model.predict(new).reindex(new.index)
    printed = predict(model, new.drop(columns="y"), "--seed=5")
    assert_same(printed, expected)


@pytest.mark.parametrize(
    ("engine", "arguments", "formula"),
    [
        ("partykit", {}, "Survived ~ Sex + Age + Pclass"),
        ("randomForest", {"ntree": 2}, "Survived ~ Pclass + Fare"),
        ("multinom", {"maxit": 0, "trace": False}, "Pclass ~ Fare"),
    ],
)
def test_predictions_that_draw_do_not_depend_on_the_chunks(predict, engine, arguments, formula):
    model = fit(formula, TITANIC, engine=engine, **arguments)
    new = TITANIC.head(150).assign(Sex=lambda d: d["Sex"].mask(d.index > 60))
    with seeded(5):
        expected = model.predict(new)
    assert_same(predict(model, new, "--seed=5"), expected)
    assert ("held in memory" in predict.said) == (engine == "partykit")
    assert predict(model, new, "--seed=5") != predict(model, new, "--seed=6")


def test_fit_saves_what_predict_reads(predict, capsys):
    assert main(["fit", "Survived ~ .", "titanic", "--save", "tree.json"]) == 0
    assert capsys.readouterr().out == f"{load_model('tree.json')}\n"
    printed = predict("tree.json", Path("titanic"), "--type=class", "--keep=Sex")
    assert printed.splitlines()[:3] == ["Sex,prediction", "male,0", "female,1"]
    assert predict("tree.json", Path("titanic"), "--keep=").startswith("prob_0,prob_1\n")


@pytest.mark.parametrize(
    "call",
    [
        {"formula": "mpg ~ I(wt - mean(wt))"},
        {"formula": "mpg ~ as.numeric(cut(wt, 3))"},
        {"formula": "mpg ~ wt", "offset": "hp / max(hp)"},
    ],
    ids=str,
)
def test_a_formula_that_looks_across_rows_is_scored_whole(predict, call):
    cars = datasets.mtcars()
    model = fit(data=cars, engine="lm", **call)
    assert_same(predict(model, cars), model.predict(cars))
    assert "looks across rows" in predict.said


def test_types_come_from_the_model_and_cells_pass_through(predict):
    data = pd.DataFrame(
        {
            "y": [1, 2, 4, 3, 7, 9, 8, 5.0],
            "zip": ["01002", "x1"] * 4,
            "dose": pd.Categorical([1, 1, 2.5, 2.5] * 2),
            "smokes": [True] * 3 + [False] * 5,
            "day": pd.date_range("2024-01-01", periods=8),
        }
    )
    model = fit("y ~ .", data, engine="lm")
    rows = "id,ZIP,dose,smokes,day\n" + "007,01002,1.0,True,2024-01-01\n" * 30 + "8,x1,2.50,0,\n"
    lines = predict(model, rows).splitlines()
    assert lines[0] == "id,ZIP,dose,smokes,day,prediction"
    assert set(lines[1:-1]) == {f"007,01002,1.0,True,2024-01-01,{float(model.predict(data)[0])!r}"}
    assert lines[-1] == "8,x1,2.50,0,,NA"


def test_a_file_as_people_save_it_gives_the_clean_answer(predict):
    model, new = fit("Survived ~ .", TITANIC), TITANIC.head(70)
    saved = "Passengers\n\n" + new.to_csv(index=False, sep=";", decimal=",")
    assert predict(model, saved) == predict(model, new) == predict(model, new, whole=True)
    shouted = new.to_csv(index=False).replace(",male", ",MALE", 1)
    assert "line 2 has 'MALE' where the model has 'male'" in predict(model, shouted)
    assert_same(predict(model, shouted, "--near-labels=merge"), model.predict(new))


def test_parquet_in_and_out(predict):
    model, new = fit("Survived ~ .", TITANIC), TITANIC.head(70)
    new = new.assign(id=pd.array([None] + [2**60 + 1] * 69), Age=new["Age"].mask(new.index < 15))
    new.to_parquet("d.parquet")
    assert_same(predict(model, Path("d.parquet")), model.predict(new))
    for data in (Path("d.parquet"), new):
        assert predict(model, data, "--output=out.parquet", "--type=class") == ""
        found = pd.read_parquet("out.parquet", dtype_backend="numpy_nullable")
        assert found["prediction"].tolist() == model.predict(new, type="class").tolist()
        assert found["Fare"].tolist() == new["Fare"].tolist()
        assert int(found["id"][1]) == 2**60 + 1


def test_a_model_that_r_fitted(predict):
    models, cars = readRDS(FILES / "models.rds"), datasets.mtcars()
    assert "choose with --object" in predict(FILES / "models.rds", cars)
    for name in ("constants", "local"):
        printed = predict(FILES / "models.rds", cars, "--object", name)
        assert_same(printed, models[name].predict(cars))
    times = pd.DataFrame(
        {"t": pd.date_range("2001-09-10", periods=99).insert(99, "2002-01-01 06:00")}
    )
    times.to_parquet("d.parquet")
    printed = predict(FILES / "models.rds", Path("d.parquet"), "--object=times")
    assert_same(printed, models["times"].predict(times))


def test_nothing_is_written_that_a_spreadsheet_would_run(predict):
    risky = ["=1+1", "@SUM(A1)", "+cmd|' /C calc'!A0", "-2+A1"]
    data = pd.DataFrame(
        {"y": ["=A1", "-"] * 4, "x": [-1.5, 2] * 4, "=n": [*risky, "-1e5", "+", "a;=1", "b"]}
    )
    model = fit("y ~ x", data, minsplit=2)
    found = read_csv(
        io.StringIO(printed := predict(model, data, "--type=class")), check_names=False
    )
    assert "--no-escape" in predict.said
    assert found["'=n"].tolist() == [*(f"'{text}" for text in risky), "-1e5", "+", "a;=1", "b"]
    assert '"a;=1"' in printed
    assert found["prediction"].tolist() == ["'=A1", "-"] * 4
    assert "'=" not in predict(model, data, "--type=class", "--no-escape")


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_a_failure_leaves_the_old_output(predict, output):
    Path(output).write_text("old")
    content = TITANIC.head(70).to_csv(index=False) + "0,3,male,n/a,7,S\n"
    said = predict(fit("Survived ~ .", TITANIC), content, "--output", output)
    assert "line 72 has 'n/a'. If it means a missing value, pass --na-strings=n/a" in said
    assert Path(output).read_text() == "old"
    assert sorted(file.name for file in Path().iterdir()) == ["d.csv", "m.json", output]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("wt,am\n", [], "wt,am,prediction\n"),
        ("wtt,am\n3,0\n", [], "no column 'wt' in DATA. Did you mean 'wtt'"),
        ("wt,am\n3,2\n", [], "new level '2'"),
        ("wt,am,prediction\n3,0,1\n", [], "--keep"),
        ("wt,am\n3,0\n", ["--type=prob"], "type cannot be 'prob'"),
        ("wt,am\n3,0\n", ["--type=terms"], "prediction_wt,prediction_factor(am)"),
        ("wt,am\n3,0\n", ["--output=d.csv"], "would replace d.csv"),
        ("wt,am\n3,0\n", ["--output=d.xlsx"], "CSV or .parquet"),
    ],
)
def test_edges(predict, data, options, message):
    model = fit("mpg ~ wt + factor(am)", datasets.mtcars(), engine="lm")
    assert message in predict(model, data, *options)
