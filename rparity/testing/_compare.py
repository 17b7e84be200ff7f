"""The public ways to hold one model to R."""

import os
from pathlib import Path
from typing import Any

from rparity._core.arguments import strict
from rparity._core.errors import ArgumentError
from rparity._core.model.model import Model
from rparity.testing._ask import ask
from rparity.testing._errors import GoldenFileError
from rparity.testing._golden import check_golden, is_recording
from rparity.testing._golden_file import read_recording
from rparity.testing._question import question_about
from rparity.testing._report import Report, compare
from rparity.testing._rscript import DEFAULT_TIMEOUT


@strict
def compare_with_r(
    model: Model,
    *,
    newdata: Any = None,
    rscript: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Report:
    """Run `model.to_r()` in R on the very same data, and compare the two models.

    Args:
        model: A model that rparity fitted.
        newdata: Rows whose predictions are compared too.
        rscript: R's `Rscript`, if not the one that `RPARITY_RSCRIPT` names, or the one on PATH.
        timeout: The seconds after which R is stopped.

    Returns:
        A report on structure, numbers, predictions, printed text and the random stream.

    Examples:
        >>> from rparity import datasets, fit
        >>> compare_with_r(fit("Species ~ .", datasets.iris())).ok  # doctest: +SKIP
        True
    """
    question = question_about(model, newdata=newdata)
    return compare(question, ask(question, rscript, timeout))


@strict
def assert_matches_r(
    model: Model,
    path: str | os.PathLike[str],
    *,
    newdata: Any = None,
    rscript: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Report:
    """Fail unless the model's call, data and answers are those that the golden file records.

    `pytest --record-r` writes the file from R; otherwise no R is needed. Outside pytest, the
    environment variable `RPARITY_RECORD=1` records.

    Args:
        model: A model that rparity fitted.
        path: The golden file.
        newdata: Rows whose predictions are compared too.
        rscript: The R that records, as in `compare_with_r`.
        timeout: The seconds after which that R is stopped.

    Returns:
        The report, whose `not_recorded` names any answers that are newer than the file.

    Examples:
        >>> from rparity import datasets, fit, set_seed
        >>> def test_tree():
        ...     set_seed(1)
        ...     assert_matches_r(fit("Species ~ .", datasets.iris()), "tests/tree.json")
    """
    __tracebackhide__ = True
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"path must name the golden file, not {path!r}.")
    # Format 1 knows only the formula at which a selection arrived.
    is_selected = isinstance(model, Model) and model._call.origin and not is_recording()
    is_format_1 = bool(is_selected) and read_recording(Path(path)).version == 1
    question = question_about(model, newdata=newdata, with_selection=not is_format_1)
    if model._call.draws and not model._call.draws.start.chosen:
        raise GoldenFileError(
            "The fit drew random numbers without a seed, so no later run could repeat it. "
            "Call set_seed(1) before the fit, or fit inside `with seeded(1):`."
        )
    return check_golden(question, Path(path), rscript, timeout)
