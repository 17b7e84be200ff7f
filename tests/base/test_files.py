import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rparity import ArgumentError, DataError, RQuirkWarning, datasets
from rparity._core.formula.deparse import r_code
from rparity._core.formula.quote import call_of
from rparity._core.model.probe import exact, labels
from rparity._core.values.frames import column, row_name
from rparity._core.values.names import quoted_text
from rparity.base import load, read_csv, read_csv2, read_delim, read_table, readRDS
from rparity.base._cells import Dialect, TextSource, blocks

FILES = Path(__file__).parents[1] / "fixtures" / "files"
R_CLASSES = {"double": "numeric", "date": "Date", "datetime": "POSIXct"}
TEXTS = {
    "types": "a,b,c,d,e,f,g,h,i\nT,true,1,a,None,1,,3000000000,0x1A\nF,False,,,N/A,N/A,,1,2\n"
    'NA,NA,NA,"NA",nan,2,,NA,1e2\n',
    "names": ",a b,a b,1x,x (%),a.b, if,é\n1,2,3,4,5,6,7,8\n",
    "blanks": 'a,b,c,d\n1 , x,"007", 5\n\n2,y ,"8",6\n3\n',
    "row names": "a,b\nfirst,1,2\nsecond,3,Inf\n",
    "quotes": 'a,b\n"x, ""y""",-.5\n"two\nlines",+1.\n',
    "header only": "a,b\n",
    "quotes inside": 'y, name, x\n1, "Smith, J", 3\n2,a "big" one,4\n3,"p""q" r,5\n4,a""b,6\n',
    "almost numbers": '"a ",b,c,d\n1d2,NAN,1e,nan\n1,1,1,-1.5E+30\n',
}
CALLS = {
    "classes": (
        read_csv,
        "zip,b,c,d,e,f,g\n01002,NA,1,T,2020-01-02,b,1\n,, ,true,,,2\nNA,1,3,NA,2020-1-3,NA,3",
        {"colClasses": ["character", "numeric", "integer", "logical", "Date", "factor", "NULL"]},
    ),
    "one class": (read_csv, "zip,b\n01002,01\n", {"colClasses": {"zip": "character"}}),
    "names and rows": (read_csv, "a,b\n1,2\n\n3,4\nx,y", {"col_names": ["x y", "z"], "nrows": 2}),
    "no header": (read_csv, "1,2\n1,2,3\n", {"header": False}),
    "stripped": (read_csv, 'a,b\n" x ", y \n  \n NA,z\n', {"strip_white": True}),
    "no quotes": (read_csv, 'a,b\n"x,y"\n', {"quote": ""}),
    "row names": (read_csv, "a,b\n01,1,2\n02,3,4", {}),
    "tabs": (read_delim, "a\tb\n x,y\t\n\t1.5\n", {}),
    "blanks": (read_table, "# top\na 'b c'\nit's  \"x\\\"#\" 1 # note\n r\t'' 2\n", {}),
    "blanks and no header": (read_table, "a 1\nb 2.5\n", {}),
}


def described(frame, r="d"):
    """Probes of the names, types and values of a data frame."""
    vectors = [column(frame, name) for name in frame]
    classes = [R_CLASSES.get(vector.kind, vector.kind) for vector in vectors]
    yield labels(f"names {r}", f"names({r})", lambda: list(frame))
    yield labels(f"rows {r}", f"rownames({r})", lambda: [row_name(label) for label in frame.index])
    yield labels(f"classes {r}", f"sapply({r}, function(x) class(x)[1])", lambda: classes)
    for number, vector in enumerate(vectors, start=1):
        values = f"{r}[[{number}]]"
        if vector.is_coded:
            yield labels(values, values, vector.texts)
        else:
            yield exact(values, values, vector.numbers)
        if vector.is_factor:
            yield labels(f"levels {values}", f"levels({values})", lambda v=vector: v.levels)


@pytest.mark.parametrize("name", TEXTS)
def test_read_csv(golden, name):
    frame = read_csv(io.StringIO(TEXTS[name]), stringsAsFactors=True)
    code = f"d <- read.csv(text = {quoted_text(TEXTS[name])}, stringsAsFactors = TRUE)"
    golden(None, *described(frame), code=code)


@pytest.mark.parametrize("name", CALLS)
def test_options(golden, name):
    read, text, options = CALLS[name]
    in_r = {key.replace("_", "."): value for key, value in options.items()}
    if name == "one class":
        code = f'read.csv(text = {quoted_text(text)}, colClasses = c(zip = "character"))'
    else:
        code = r_code(call_of(read.__name__.replace("_", "."), text=text, **in_r))
    golden(None, *described(read(io.StringIO(text), **options)), code=f"d <- {code}")


def test_inch_marks_on_two_lines_swallow_no_row():
    frame = read_csv(io.StringIO('size,n\n5" disk,1\nnone,2\n3" disk,3\n'))
    assert frame["size"].tolist() == ['5" disk', "none", '3" disk']


@pytest.mark.parametrize(
    ("text", "message"),
    [("a,b\n1,2,\n3,4,\n", "b is empty"), (f"id\n{2**53}\n{2**53 + 1}\n", "colClasses")],
)
def test_quirks_that_mislead_are_told(text, message):
    with pytest.warns(RQuirkWarning, match=message):
        read_csv(io.StringIO(text))


@given(
    st.lists(st.lists(st.text('a,;"\n é', max_size=4), min_size=2, max_size=3), max_size=9),
    st.integers(1, 20),
)
def test_cells_come_back_as_written_in_blocks_of_any_size(rows, size):
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    found = [
        block.cells[start : start + width].to_pylist()
        for block in blocks(TextSource(io.StringIO(text.getvalue())), Dialect(), size)
        for start, width in zip(block.starts, block.widths, strict=True)
    ]
    assert found == rows


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"colClasses": {"a b": "factor"}}, ArgumentError, "Did you mean 'a.b'"),
        ({"colClasses": "charater"}, ArgumentError, "Did you mean 'character'"),
        ({"colClasses": "integer"}, DataError, "Line 4 has '2.5' in 'a.b', where an integer"),
        ({"colClasses": "Date"}, DataError, "Line 2 has '1' in 'a.b', where a date"),
        ({"fill": False}, DataError, "line 4 has 1 cells"),
        ({"sep": "ab"}, ArgumentError, "one character"),
    ],
)
def test_options_that_do_not_fit(options, error, message):
    with pytest.raises(error, match=message):
        read_csv(io.StringIO('a b,c\n1,"two\nlines"\n2.5\n'), **options)


def test_read_csv2_with_options(golden):
    text = "title\nid;a;b;c\nr1;1,5;1.5;-\nr2;2;1.234,5;x\n"
    frame = read_csv2(io.StringIO(text), skip=1, na_strings=["-"], row_names="id")
    code = (
        f'd <- read.csv2(text = {quoted_text(text)}, skip = 1, na.strings = "-", row.names = "id")'
    )
    golden(None, *described(frame), code=code)


def test_numbers_have_rs_last_bit(golden):
    rng = np.random.default_rng(1)
    candidates = [f"{value:.15g}" for value in rng.random(60_000)]
    text = "x\n" + "\n".join(candidates)
    read = read_csv(io.StringIO(text))["x"]
    unusual = [c for c, value in zip(candidates, read, strict=True) if float(c) != value]
    assert len(unusual) > 5
    extreme = [f"{rng.random():.22f}e{exponent}" for exponent in range(-200, 200, 10)]
    text = "x\n" + "\n".join(unusual + extreme)
    golden(
        None,
        *described(read_csv(io.StringIO(text))),
        code=f"d <- read.csv(text = {quoted_text(text)})",
    )


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    (tmp_path / "d.csv").write_bytes("\ufeffa,b\r\n1,é\r\n".encode())
    pd.testing.assert_frame_equal(read_csv(tmp_path / "d.csv"), read_csv(io.StringIO("a,b\n1,é\n")))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\né\n".encode("cp1252"), "fileEncoding='cp1252'"),
        (b"a,b\n1,2\n1,2,3,4\n", "line 3"),
        (b"a\n1,2,3\n", "more columns than column names"),
        (b"y,x\n1,2,5\n1,3,5\n", "repeated or missing"),
        (b'a,b\n1,"x\n2,"y"\n', "Line 2 cannot be read"),
        (b"a,b\n" + b"1,2\n" * 6 + b"1,2,3\n", "line 8 has 3 cells"),
        ("a,b\n".encode("utf-16-le"), "NUL"),
        (b"", "not a table"),
        (None, "Cannot read"),
    ],
)
def test_unreadable_files(tmp_path, content, message):
    if content is not None:
        (tmp_path / "d.csv").write_bytes(content)
    with pytest.raises(DataError, match=message):
        read_csv(tmp_path / "d.csv")


def test_rds(golden):
    code = 'd <- readRDS("tests/fixtures/files/typed.rds")'
    golden(None, *described(readRDS(FILES / "typed.rds")), code=code)


def test_series_scaled_columns_and_converted_numbers(golden):
    code = 'd <- data.frame(lapply(readRDS("tests/fixtures/files/dressed.rds"), as.vector))'
    golden(None, *described(readRDS(FILES / "dressed.rds")), code=code)


def test_integers_of_64_bits():
    assert readRDS(FILES / "integer64.rds")["id"].tolist() == [5_000_000_000, pd.NA, -2]


def test_rdata(golden):
    found = load(FILES / "several.RData")
    frames = {name: value for name, value in found.items() if isinstance(value, pd.DataFrame)}
    assert list(frames) == ["named", "chosen", "tibble_like"]
    probes = [probe for name, frame in frames.items() for probe in described(frame, name)]
    golden(None, *probes, code='load("tests/fixtures/files/several.RData")')


def test_the_wrong_r_file(tmp_path):
    with pytest.raises(DataError, match=r"use load\(\)"):
        readRDS(FILES / "several.RData")
    with pytest.raises(DataError, match=r"use readRDS\(\)"):
        load(FILES / "typed.rds")
    (tmp_path / "cut.rds").write_bytes((FILES / "typed.rds").read_bytes()[:100])
    with pytest.raises(DataError, match="Cannot read"):
        readRDS(tmp_path / "cut.rds")


@pytest.mark.parametrize(
    ("name", "in_r"),
    [
        ("iris", "d <- iris"),
        ("mtcars", "d <- mtcars"),
        ("GBSG2", "d <- TH.data::GBSG2"),
        (
            "titanic",
            "d <- with(titanic::titanic_train, data.frame(Survived = factor(Survived), Pclass = "
            "factor(Pclass), Sex, Age, Fare, Embarked, stringsAsFactors = TRUE))",
        ),
    ],
    ids=lambda value: value if value.isalnum() else "",
)
def test_example_data_are_rs(golden, name, in_r):
    golden(None, *described(getattr(datasets, name)()), code=in_r)
