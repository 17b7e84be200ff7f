"""The manual's examples run, and print what it says."""

import contextlib
import io
import re
from pathlib import Path

import pytest

from rparity import datasets
from rparity._core.model.probe import text
from rparity._core.values.names import quoted_text

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"^```python\n(.*?)^```\n(?:\n?```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL
)


def lines(text):
    return [line.rstrip() for line in text.strip("\n").rstrip().expandtabs().splitlines()]


def r_script(page):
    """The page's blocks of R, one after another."""
    content = page.read_text("utf-8")
    return "".join(re.findall(r"^```r\n(.*?)^```", content, re.MULTILINE | re.DOTALL))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda p: p.name,
)
def test_examples(page, tmp_path, monkeypatch):
    for file in (ROOT / "tests" / "fixtures" / "docs").iterdir():
        (tmp_path / file.name).symlink_to(file)
    (tmp_path / f"{page.stem}.R").write_text(r_script(page), "utf-8")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for code, expected in EXAMPLE.findall(page.read_text("utf-8")):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(code, page.name, "exec"), namespace)  # noqa: S102
        if expected:
            assert lines(printed.getvalue()) == lines(expected), code
    for name, value in namespace.items():
        if name.startswith("test_"):
            value()


def test_the_porting_guides_two_scripts_print_the_same(golden):
    guide = (ROOT / "docs" / "porting.md").read_text("utf-8")
    in_r = r_script(ROOT / "docs" / "porting.md")
    shown = "".join(expected for _, expected in EXAMPLE.findall(guide))
    golden(
        None,
        text("output", "source(exprs = script, print.eval = TRUE)", shown.rstrip, ignored=" +$"),
        code=f"script <- parse(text = {quoted_text(in_r)}); setwd(tempdir()); pdf(NULL); "
        'write.csv(titanic, "titanic.csv", row.names = FALSE)',
        titanic=datasets.titanic(),
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    # The site makes these pages from the package, and checks the links to them itself.
    written = [t for t in targets if not t.startswith(("reference/", "r-functions.md"))]
    assert [target for target in written if not (page.parent / target).exists()] == []
