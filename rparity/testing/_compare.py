"""The public ways to hold a model to R."""

import os
from pathlib import Path

from rparity._core.arguments import strict
from rparity._core.errors import ArgumentError
from rparity._core.model.model import Model
from rparity.testing._ask import DEFAULT_TIMEOUT, ask
from rparity.testing._errors import GoldenFileError
from rparity.testing._golden import check_golden
from rparity.testing._question import question_about
from rparity.testing._report import Report, compare


@strict
def compare_with_r(
    model: Model,
    *,
    rscript: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Report:
    """Run `model.to_r()` in R on the very same data, and compare the two models.

    The report covers structure, numbers, predictions, printed text and the random stream.
    R is `rscript`, or the program that RPARITY_RSCRIPT names, or Rscript on PATH. It is stopped
    after `timeout` seconds.
    """
    question = question_about(model)
    return compare(question, ask(question, rscript, timeout))


@strict
def assert_matches_r(
    model: Model,
    path: str | os.PathLike[str],
    *,
    rscript: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Report:
    """Fail unless the model's call, data and answers are those that the golden file records.

    `pytest --record-r` writes the file from R, found as by `compare_with_r`; otherwise no R is
    needed. Outside pytest, set the environment variable RPARITY_RECORD=1 to record.
    """
    __tracebackhide__ = True
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"path must name the golden file, not {path!r}.")
    question = question_about(model)
    if model._call.draws and not model._call.draws.start.chosen:
        raise GoldenFileError(
            "The fit drew random numbers without a seed, so no later run could repeat it. "
            "Call set_seed(1) before the fit, or fit inside `with seeded(1):`."
        )
    return check_golden(question, Path(path), rscript, timeout)
