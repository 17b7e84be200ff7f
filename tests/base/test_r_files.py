"""R's own files, which scripts/make_r_files.R writes: all that they can hold, and damaged ones."""

import gzip
import random
import struct
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, DataError, RWarning, datasets
from rparity._core.model.from_r import deparsed
from rparity._core.model.probe import labels, numbers, text
from rparity._core.rfile.reader import read_file
from rparity._core.rfile.writer import write_rds
from rparity.base import Placeholder, addNA, load, readRDS
from rparity.stats import lm

FILES = Path(__file__).parents[1] / "fixtures" / "files"
HEADER = b"X\n" + struct.pack(">3i", 2, 0x40503, 0x20300)
FORMS = ["gzip", "bzip2", "xz", "plain", "version2", "ascii"]


def in_r(name):
    return f'readRDS("tests/fixtures/files/{name}.rds")'


def written(tmp_path, content):
    (tmp_path / "file.rds").write_bytes(content)
    return tmp_path / "file.rds"


@pytest.mark.parametrize("form", FORMS)
def test_a_workspace_in_every_form(form):
    found = load(FILES / f"everything-{form}.RData")
    pd.testing.assert_frame_equal(found["frames"]["test"], readRDS(FILES / "typed.rds"))
    assert found["frames"]["train"].equals(readRDS(FILES / "coded.rds"))
    assert found["model_formula"] == "y ~ log(x)"
    assert found["partly_named"] == {"a": 1, 1: 2, 2: 3}
    assert found["grid"].to_dict() == {"c": {"r": 1, "s": 2}, "d": {"r": 3, "s": 4}}
    assert found["cube"][1, 0, 1] == 6
    assert found["counts"].loc["8", "0"] == 12
    classes = {name: v.classes for name, v in found.items() if isinstance(v, Placeholder)}
    assert classes == {
        "builtin": ["function"],
        "code": ["function"],
        "place": ["environment"],
        "pointer": ["externalptr"],
        "s4": ["Point"],
        "test": ["htest"],
    }
    assert (found["test"]["p.value"], found["s4"]["x"], found["place"]["self"]["x"]) == (
        0.25,
        2.5,
        1,
    )
    *scalars, down, converted, ordered, named, odd, day, with_na, empty = found["values"]
    assert scalars == [None, True, 7, np.pi, 'a "b"\n?', 1j, b"\x00\xff"]
    assert [v.tolist() for v in (down, converted, ordered)] == [[3, 2, 1], ["1", "2"], [1, 2]]
    assert (named["a"], odd[0], day, len(empty)) == (1, np.inf, pd.Timestamp("9999-12-31"), 0)
    assert with_na.tolist() == addNA(["a", None]).tolist()


def test_na_raises_no_warning_in_arithmetic():
    with np.errstate(all="raise"):
        assert np.isnan(readRDS(FILES / "typed.rds")["number"].to_numpy().astype(np.float32)[1])


def test_a_column_of_several_is_spread():
    assert list(readRDS(FILES / "matrix.rds")) == ["id", "odd.1", "odd.2"]
    assert readRDS(FILES / "nested.rds")["odd.Sepal.Length"].tolist() == [5.1, 4.9]
    assert readRDS(FILES / "POSIXlt.rds")["odd"][1] == pd.Timestamp("2020-02-01", tz="UTC")
    assert list(readRDS(FILES / "twice.rds")) == ["odd", "odd"]


def test_stored_contrasts_reach_the_fit(golden):
    data = readRDS(FILES / "coded.rds")
    assert data.equals(readRDS(FILES / "coded-little-endian.rds"))
    assert data.equals(readRDS(FILES / "coded-hexadecimal.rds"))
    fits = {"d": lm("y ~ g + h", data), "d[-2, ]": lm("y ~ g + h", data[data["y"] != 2])}
    golden(
        None,
        *(numbers(rows, f"coef(lm(y ~ g + h, {rows}))", m.coef) for rows, m in fits.items()),
        labels("names", "names(coef(lm(y ~ g + h, d)))", lambda: fits["d"].coef().index),
        numbers("sent to R", "coef(lm(y ~ g + h, data))", fits["d"].coef),
        numbers("factor", "coef(lm(y ~ factor(g), d))", lm("y ~ factor(g)", data).coef),
        code=f"d <- {in_r('coded')}",
        data=data,
    )


def test_unmarked_text():
    assert readRDS(FILES / "unmarked-utf8.rds").loc[0].tolist() == ["Köln", "é"]
    with pytest.warns(RWarning, match="encoding='latin1'"):
        assert readRDS(FILES / "unmarked-latin1.rds").loc[0].tolist() == [1, "caf\\xe9"]
    assert readRDS(FILES / "unmarked-latin1.rds", encoding="latin1")["note"][0] == "café"
    with pytest.raises(ArgumentError, match="encoding"):
        readRDS(FILES / "unmarked-latin1.rds", encoding="rot13")


def test_many_strings_cross_the_buffers(tmp_path):
    # Nine letters, and tabs, look like the head of a string.
    texts = ["ninechars", "", None, "\t\t\t", "Köln", "x" * 300, "ab\tc"] * 6_000 + [
        "y" * 3_000_000
    ]
    frame = pd.DataFrame({"first": texts, "second": texts[::-1]})
    write_rds(tmp_path / "long.rds", frame)
    assert readRDS(tmp_path / "long.rds").equals(frame)
    content = (tmp_path / "long.rds").read_bytes().replace("ö".encode(), b"\xf6\xf6")
    with pytest.warns(RWarning, match="not utf-8"):
        assert readRDS(written(tmp_path, content))["first"][11] == "K\\xf6\\xf6ln"


def test_any_call_deparses_as_in_r(golden):
    *calls, long_formula = read_file(FILES / "calls.rds").content
    probes = [
        text(str(n), f"writeLines(deparse(calls[[{n}]]))", lambda c=call: deparsed(c))
        for n, call in enumerate(calls, start=1)
    ]
    golden(None, *probes, code=f"calls <- {in_r('calls')}")
    assert deparsed(long_formula, np.inf) == "y ~ " + " + ".join(f"x{n + 1}" for n in range(2000))


def test_models_in_a_list(golden):
    with pytest.warns(RWarning, match="is left as a placeholder"):
        found = readRDS(FILES / "models.rds")
    reasons = {
        "foreign": "calls gamma(), which rparity lacks",
        "dollar": "cars$mpg, which new data cannot supply",
        "heir": "not those of rlm",
        "malformed": "R's lm model",
    }
    assert all(reason in found[name].reason for name, reason in reasons.items())
    assert len(found["data"]) == 2
    assert "lm(formula = mpg ~ wt, data = data, weights = .weights)" in str(found["inlined"])
    new = datasets.mtcars().tail(6).assign(t=pd.Timestamp("2001-09-12"))
    probes = [
        numbers(name, f"predict(models${name}, new)", lambda n=name: found[n].predict(new))
        for name in ("constants", "local", "times")
    ]
    golden(None, *probes, code=f"models <- {in_r('models')}; new$t <- as.POSIXct(new$t)", new=new)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a file of R's"),
        (b"a,b\n1,2\n", "not a file of R's"),
        (b"X\n" + struct.pack(">3i", 4, 0, 0), "format 4"),
        (HEADER + struct.pack(">i", 99), "newer R"),
        (HEADER + struct.pack(">i", 0x1FF), "leads nowhere"),
        (HEADER + struct.pack(">2i", 14, -5), "negative"),
        *((HEADER + struct.pack(">2i", code, 2**31 - 1), "cut off") for code in (14, 16, 19)),
        (HEADER + struct.pack(">4i", 24, -1, 2**20, 0), "cut off"),
        (HEADER + struct.pack(">2i", 19, 1) * 3_000 + struct.pack(">i", 254), "nested too deeply"),
        (gzip.compress(HEADER + struct.pack(">i", 254))[:-8] + bytes(8), "damaged"),
        (gzip.compress(HEADER + struct.pack(">i", 254))[:-4], "cut off"),
        ((FILES / "long-sequence.rds").read_bytes(), "far longer than its file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_refused_in_little_memory(tmp_path, content, message):
    file = written(tmp_path, content)
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match=message):
            readRDS(file)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_nesting_has_a_limit(tmp_path):
    with pytest.raises(DataError, match="100,000 deep"):
        readRDS(written(tmp_path, HEADER + struct.pack(">2i", 19, 1) * 200_000))


def damaged(content, rng):
    changed = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5])):
        changed[rng.randrange(len(changed))] = rng.choice([0, 1, 2, 13, 16, 19, 127, 254, 255])
    return changed[: rng.randrange(len(changed))] if rng.random() < 0.1 else changed


@pytest.mark.parametrize("name", ["everything-gzip.RData", "everything-ascii.RData", "typed.rds"])
def test_any_damage_gives_a_value_or_a_data_error(tmp_path, name):
    content, rng, refused = gzip.decompress((FILES / name).read_bytes()), random.Random(1), 0
    for _ in range(150):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RWarning)
            try:
                (readRDS if name.endswith("rds") else load)(
                    written(tmp_path, damaged(content, rng))
                )
            except DataError:
                refused += 1
    assert 20 < refused < 150
