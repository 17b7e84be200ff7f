"""Files as people save them give the clean file's model, or a message with the mend."""

import io
import re
from pathlib import Path

import pandas as pd
import pytest

from rparity import datasets
from rparity.cli import main

DATA = datasets.titanic().head(150).astype({"Survived": int, "Pclass": int})
DATA["Sex"] = DATA["Sex"].cat.rename_categories(["féminin", "masculin"])
CLEAN = DATA.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)
FILES = Path(__file__).parents[1] / "fixtures" / "files"


@pytest.fixture
def run(capsys, tmp_path):
    def run(content, *options, name="d.csv", formula="Survived ~ ."):
        if content is not None:
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        status = main(["fit", formula, str(tmp_path / name), "--seed=1", "--summary", *options])
        printed = capsys.readouterr()
        return printed.out if status == 0 else printed.err

    return run


SAME_WITHOUT_OPTIONS = {
    "semicolons": DATA.to_csv(index=False, sep=";", decimal=","),
    "tabs": DATA.to_csv(index=False, sep="\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty rows": f"\n{HEADER}\n,,,,,\n{BODY}\n,,,,,\n",
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "all quoted": DATA.to_csv(index=False, quoting=1),
    "blanks": CLEAN.replace(",", " , "),
    "row names": DATA.to_csv(),
}
SETTLED_BY_AN_OPTION = {
    "title": (f"Passengers\n\n{CLEAN}", "--skip 2", ["--skip", "2"]),
    "padded title": (f"Passengers,,,,,\n{CLEAN}", "--skip 1", ["--skip", "1"]),
    "cp1252": (CLEAN.encode("cp1252"), "--encoding", ["--encoding", "cp1252"]),
    "utf-16": (CLEAN.encode("utf-16"), "--encoding", ["--encoding", "utf-16"]),
    "n/a": (
        CLEAN.replace(",,8.4583", ",n/a,8.4583"),
        "line 7 has 'n/a'.*--na-strings=n/a",
        ["--na-strings=n/a"],
    ),
    "semicolons and points": (CLEAN.replace(",", ";"), r"--dec \.", ["--dec", "."]),
    "tabs and commas": (DATA.to_csv(index=False, sep="\t", decimal=","), "--dec ,", ["--dec", ","]),
    "bars": (CLEAN.replace(",", "|"), "--sep", ["--sep", "|"]),
}


@pytest.mark.parametrize("form", SAME_WITHOUT_OPTIONS)
def test_the_same_model_without_options(run, form):
    assert run(SAME_WITHOUT_OPTIONS[form]) == run(CLEAN)
    assert "Variable importance" in run(CLEAN)


@pytest.mark.parametrize("form", SETTLED_BY_AN_OPTION)
def test_an_ambiguous_file_names_the_option_that_settles_it(run, form):
    content, advice, options = SETTLED_BY_AN_OPTION[form]
    assert re.search(advice, run(content))
    assert run(content, *options) == run(CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Source: Kaggle\n", "Line 152 has 1 cell"),
        (CLEAN.replace("71.2833", "71,2833"), "Line 3 has 7 cells"),
        (CLEAN.replace("71.2833", '"71.2833'), "Line 3 cannot be read"),
        (CLEAN.replace("71.2833", "$71.28"), "without units"),
        (HEADER, "no rows"),
        ("", "empty"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_faulty_file_names_the_line(run, content, message):
    assert message in run(content)


def test_a_stray_text_may_be_a_level_or_unused(run):
    content = SETTLED_BY_AN_OPTION["n/a"][0]
    assert "splits as" in run(content, "--factor", "Age", formula="Survived ~ Age")
    assert run(content, formula="Survived ~ Sex") == run(CLEAN, formula="Survived ~ Sex")


def test_factor_makes_a_classification_tree(run):
    assert "predicted class" in run(CLEAN, "--factor", "Survived")


def test_a_name_may_be_spelt_as_in_the_file_or_as_in_r(run):
    content = CLEAN.replace("Fare", "fare (£)")
    assert "fare (£) <" in run(content, formula="Survived ~ `fare (£)`")
    assert "fare.... <" in run(content, formula="Survived ~ fare....")


def test_excel_parquet_and_standard_input(run, tmp_path, monkeypatch, capsys):
    DATA.to_excel(tmp_path / "d.xlsx", index=False)
    DATA.astype({"Sex": str, "Embarked": str}).to_parquet(tmp_path / "d.parquet")
    assert run(None, name="d.xlsx") == run(None, name="d.parquet") == run(CLEAN)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    main(["fit", "Survived ~ .", "-", "--seed=1", "--summary"])
    assert capsys.readouterr().out == run(CLEAN)
    assert "Cannot read" in run(CLEAN, name="d.xlsx")


def test_one_of_several_tables_is_chosen_by_name(run, tmp_path):
    with pd.ExcelWriter(tmp_path / "d.xlsx") as workbook:
        DATA.head(1).to_excel(workbook, sheet_name="notes")
        DATA.to_excel(workbook, sheet_name="rows", index=False)
    assert "'notes', 'rows'; choose with --sheet" in run(None, name="d.xlsx")
    assert run(None, "--sheet", "rows", name="d.xlsx") == run(CLEAN)
    assert "n= 3" in run(None, "--sheet", "named", name=FILES / "several.RData", formula="mpg ~ wt")
    assert "n=2" in run(None, name=FILES / "typed.rds", formula="number ~ whole")
