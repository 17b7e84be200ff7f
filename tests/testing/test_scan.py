import importlib
import re

import pytest

from rparity._core.model.probe import labels
from rparity.cli import main
from rparity.testing._ask import ask
from rparity.testing._names import r_functions
from rparity.testing._question import Question


@pytest.fixture
def scan(tmp_path, capsys, monkeypatch):
    """What the report says of each function, and its last line."""
    monkeypatch.setenv("RPARITY_RSCRIPT", "no-such-program")

    def run(code, name="a.R", **saving):
        (tmp_path / name).write_text(code, **{"encoding": "utf-8", **saving})
        assert main(["scan", str(tmp_path / name)]) == 0
        _, *rows, _, last = capsys.readouterr().out.splitlines()
        cells = [re.split(r"  +", row.strip(), maxsplit=2) for row in rows]
        return {name: f"{line} {python}" for line, name, python in cells} | {"": last}

    return run


def test_each_function_has_its_spelling(scan):
    found = scan(
        "library(rpart); library(gbm)\n"
        "d <- na.omit(read.csv('a.csv'))\n"
        "tree <- rpart(y ~ ., d, control = rpart.control(cp = 0))\n"
        "score <- function(m) gbm(m)\n"
        "score(prune.rpart(tree, 0.1)); hist(d$x)\n"
    )
    assert found == {
        "library": "1 an import",
        "na.omit": "2 pandas' job",
        "read.csv": "2 read_csv(): from rparity.base import read_csv",
        "rpart": "3 rpart(): from rparity.rpart import rpart",
        "rpart.control": "3 rpart_control(): from rparity.rpart import rpart_control",
        "gbm": "4 rparity lacks it",
        "score": "5 defined in the script",
        "prune.rpart": "5 m.prune()",
        "hist": "5 matplotlib's job",
        "": "rparity lacks: gbm.",
    }


@pytest.mark.parametrize(
    "saving", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}, {"encoding": "cp1252"}]
)
def test_only_calls_count(scan, saving):
    found = scan(
        "# gbm(x), Größe\n"
        "a <- 'svm(x) \\' knn(\n)'; b <- r\"(lda(\"))\"\n"
        "for (i in x) if (a) x$gam(1) else (\\(x) x)(2)\n"
        "x[[1]] %>% F.unknown %>% `odd name`() |> nrow()\n",
        **saving,
    )
    assert [*found] == ["F.unknown", "odd name", "nrow", ""]
    assert found["nrow"].startswith("5 ")


def test_the_package_decides(scan):
    assert "rparity.party import" in scan("library(partykit); library('party'); ctree(f)")["ctree"]
    assert "rparity.partykit import" in scan("require(partykit)\nctree(f)")["ctree"]
    found = scan("partykit::ctree(f); Metrics::auc(x); stats::rnorm(1); precision(x)")
    assert "rparity.partykit import" in found["partykit::ctree"]
    assert "if it is caret's" in found["precision"]
    assert found[""] == "rparity lacks: Metrics::auc."


def test_formulas_arguments_and_carets_methods(scan):
    found = scan(
        "library(caret)\n"
        "f <- log(y) ~ poly(x, 2) +\n  s(z)\n"
        "exp(1)\n"
        "train(f, d, method = 'rpart'); train(f, d, method = 'xgbTree')\n"
        "sample(5, rep = TRUE, sorted = TRUE)\n"
    )
    assert found["log"] == found["poly"] == "2 as it is, inside the formula's string"
    assert found["exp"] == "4 pandas' job"
    assert found[""] == "rparity lacks: s, train(method = 'xgbTree'), sample(sorted =)."


def test_the_chunks_of_a_document(scan):
    found = scan("See gbm(x).\n\n```{r fit, echo=FALSE}\nlm(f)\n```\nIt's svm(x).\n", "a.Rmd")
    assert [*found] == ["lm", ""]
    assert found["lm"].startswith("4 ")


def test_what_is_no_script(tmp_path, capsys):
    (tmp_path / "a.R").write_text("lm(f)", "utf-16")
    assert main(["scan", str(tmp_path / "a.R")]) == main(["scan", str(tmp_path / "b.R")]) == 2
    assert re.search(r"(?s)not text in UTF-8.*b\.R", capsys.readouterr().err)


def test_every_import_line_works():
    lines = [spelling.import_line.split() for spelling in r_functions() if spelling.import_line]
    assert len(lines) > 200
    assert all(callable(getattr(importlib.import_module(line[1]), line[3])) for line in lines)


@pytest.mark.live_r()
def test_rs_help_pages_have_these_names():
    packages = {spelling.package for spelling in r_functions()}
    names = {s.r_name for s in r_functions() if s.package != "RWeka" and s.package != "rattle"}
    code = f"""
        files <- file.path(find.package(c{(*packages, "utils", "graphics")}, quiet = TRUE), "help")
        known <- unlist(lapply(file.path(files, "aliases.rds"), function(f) names(readRDS(f))))
    """
    unknown = labels("unknown", f"setdiff(c{tuple(sorted(names))}, known)", list)
    assert ask(Question([unknown], code)).answers["unknown"].values == []
