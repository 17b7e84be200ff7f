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
    "R's row names": DATA.to_csv(index_label=False),
    "title": f'Passengers, by class; 6\' 2" tall\n"Notes\n\n{CLEAN}',
    "padded title": f"Passengers,,,,,\n{CLEAN}",
    "notes that name the response": f"Survived,1 if so,,,,\nAge,years,,,,\n{CLEAN}",
    "Excel's hint": "sep=;\n" + DATA.to_csv(index=False, sep=";", decimal=","),
    "semicolons and points": CLEAN.replace(",", ";"),
    "tabs and commas": DATA.to_csv(index=False, sep="\t", decimal=","),
    "quoted decimal commas": DATA.to_csv(index=False, decimal=","),
    "bars": CLEAN.replace(",", "|"),
    "another letter case": CLEAN.replace("Survived", "SURVIVED"),
    "a repeated header": CLEAN.replace("\n0,3,masculin,35", f"\n{HEADER}\n0,3,masculin,35"),
    "two encodings of a label": CLEAN.replace("féminin", "fe\u0301minin", 9),
    "totals": f"{CLEAN}Total,,,,{DATA['Fare'].sum():.2f},\n",
    "wide digits": CLEAN.replace("71.2833", "７１．２８３３"),
    "two widths of a label": CLEAN.replace(",S\n", ",Ｓ\n", 100),
}
SETTLED_BY_AN_OPTION = {
    "long title": ("Note\n" * 60 + CLEAN, "reads as one name", ["--skip", "60"]),
    "cp1252": (CLEAN.encode("cp1252"), "--encoding", ["--encoding", "cp1252"]),
    "utf-16": (CLEAN.encode("utf-16"), "--encoding", ["--encoding", "utf-16"]),
    "n/a": (
        CLEAN.replace(",,8.4583", ",n/a,8.4583"),
        "line 7 has 'n/a'.*--na-strings=n/a",
        ["--na-strings=n/a"],
    ),
    "colons": (CLEAN.replace(",", ":"), "--sep", ["--sep", ":"]),
    "letter case": (
        CLEAN.replace("masculin,35", "Masculin,35", 1),
        "line 6 has 'Masculin' where others have 'masculin'.*--near-labels",
        ["--near-labels", "merge"],
    ),
    "full stop": (CLEAN.replace(",C\n", ",C.\n", 1), "line 3 has 'C.'", ["--near-labels=merge"]),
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
        (
            DATA.assign(Age=DATA["Age"].astype(str) + " yrs").to_csv(),
            "line 2 has '22.0 yrs'.*units",
        ),
        ("Survived,x\n1,2,5\n1,3,5\n", "Line 2 has 3 cells.*cannot be row names"),
        ("Survived;x\n1;1.234\n0;12.500\n", r"'1.234'.*--dec \."),
        ("Survived;x\n1;1,5\n0;2,5\n0;2.5\n", "line 4 has '2.5'"),
        ("Survived,Survived\n1,2\n", "2 columns named"),
        (HEADER, "no rows"),
        ("", "empty"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_faulty_file_names_the_line(run, content, message):
    assert re.search(message, run(content))


def test_a_stray_text_may_be_a_level_or_unused(run):
    content = SETTLED_BY_AN_OPTION["n/a"][0]
    assert "splits as" in run(content, "--factor", "Age", formula="Survived ~ Age")
    assert run(content, formula="Survived ~ Sex") == run(CLEAN, formula="Survived ~ Sex")


def test_the_options_of_a_title_and_a_decimal_mark_still_apply(run):
    content = "Passengers\n\n" + CLEAN.replace(",", ";")
    assert run(content, "--skip=2", "--dec=.", "--sep=;") == run(CLEAN)


def test_a_semicolon_file_may_have_a_comma_in_a_name(run):
    content = "y;weight, kg\n1;2,5\n2;3,5\n4;4\n"
    assert run(content, "--engine=lm", formula="y ~ .") == run(
        "y,weight..kg\n1,2.5\n2,3.5\n4,4\n", "--engine=lm", formula="y ~ ."
    )


def test_an_empty_response_is_missing(run):
    content = DATA.assign(Survived=DATA["Survived"].map({0: "no", 1: "yes"})).to_csv(index=False)
    blank, missing = (content.replace("\nno,", f"\n{text},", 1) for text in (" ", "NA"))
    assert "1 observation deleted" in run(blank, "--family=binomial", formula="Survived ~ Sex")
    assert run(blank) == run(missing)


def test_a_class_of_one_row_is_told(tmp_path, capsys):
    (tmp_path / "d.csv").write_text("y,x\n" + "yes,1\nno,2\n" * 10 + "yse,3\n")
    assert main(["fit", "y ~ x", str(tmp_path / "d.csv")]) == 0
    assert "the class 'yse' in line 22 alone" in capsys.readouterr().err


def test_near_labels_may_be_meant(run):
    content = "y,genes\n" + "1,AA\n2,Aa\n4,aa\n2,AA\n"
    printed = run(content, "--engine=lm", "--near-labels=keep", formula="y ~ genes")
    assert "genesAa" in printed
    assert "genesAA" in printed


@pytest.mark.parametrize(
    "labels", ["1st 2nd 3rd 4th", "12A 12B 13A 14C", "<5 5-9 10-14 >14", "<5 >5"]
)
def test_labels_with_digits_are_no_measurements(run, labels):
    content = "y,g\n" + "".join(f"{n},{label}\n" for n, label in enumerate(labels.split() * 2))
    assert "Coefficients" in run(content, "--engine=lm", formula="y ~ g")


def test_long_codes_stay_apart(run):
    content = "y,id\n" + "".join(f"{n},{2**53 + n % 2}\n" for n in range(6))
    assert f"id{2**53 + 1}" in run(content, "--engine=lm", "--factor=id", formula="y ~ id")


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
        DATA.head(1)[["Age"]].to_excel(workbook, sheet_name="ages")
        DATA.to_excel(workbook, sheet_name="rows", index=False)
    assert "'notes', 'rows'; choose with --sheet" in run(None, name="d.xlsx")
    assert run(None, "--sheet", "rows", name="d.xlsx") == run(CLEAN)
    with pd.ExcelWriter(tmp_path / "d.xlsx") as workbook:
        DATA[["Age"]].to_excel(workbook, sheet_name="ages")
        DATA.to_excel(workbook, sheet_name="rows", index=False, startrow=2, startcol=1)
    assert run(None, name="d.xlsx") == run(CLEAN)
    assert "n= 3" in run(None, "--sheet", "named", name=FILES / "several.RData", formula="mpg ~ wt")
    assert "n=2" in run(None, name=FILES / "typed.rds", formula="number ~ whole")
