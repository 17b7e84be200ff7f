from rparity import datasets
from rparity._core.model.probe import CALL_ECHO, text
from rparity._core.values.names import quoted_text
from tests.test_docs import EXAMPLE, ROOT, r_script


def test_the_clinical_analysis_prints_as_its_script_does(golden):
    page = ROOT / "docs" / "survival.md"
    port = page.read_text("utf-8").partition("## From R to Python")[0]
    shown = "".join(expected for _, expected in EXAMPLE.findall(port))
    # A block of the page does not begin with R's empty line.
    ignored = f"{CALL_ECHO}| +$|^\n(?=Model formula)"
    golden(
        None,
        text("output", "source(exprs = script, print.eval = TRUE)", shown.rstrip, ignored=ignored),
        code=f"script <- parse(text = {quoted_text(r_script(page))})",
        packages=["survival"],
        GBSG2=datasets.GBSG2(),
    )
