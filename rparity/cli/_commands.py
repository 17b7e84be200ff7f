"""What `rparity fit` and `rparity check` do."""

import argparse
import io
from pathlib import Path
from typing import Any

import numpy as np

from rparity._core.arguments import choice
from rparity._core.errors import ArgumentError, warn
from rparity._core.runtime.files import replace_file
from rparity._core.runtime.threads import set_threads
from rparity._fit import fit
from rparity.base import set_seed
from rparity.cli._data import read_data

_DIFFERS = 1
_DOTS_PER_INCH = 130


def run(options: argparse.Namespace) -> int:
    """Carry out the command, and return its exit status."""
    if options.plot:
        _check_plot_file(options.plot)
    model = _fitted(options)
    if options.summary and not hasattr(model, "summary"):
        warn(f"{model.engine} has no summary, so the model itself is printed")
    if options.summary and hasattr(model, "summary"):
        print(model.summary())
    elif options.summary or options.command == "fit":
        print(model)
    if options.plot:
        _save_plot(model, options.plot)
    return _check(model, options) if options.command == "check" else 0


def _fitted(options: argparse.Namespace) -> Any:
    controls = dict(options.controls)
    if options.link:
        controls["family"] = _family(controls.get("family"), options.link)
    data = read_data(options)
    if options.threads is not None:
        set_threads(options.threads)
    if options.seed is not None:
        set_seed(options.seed, sample_kind=options.sample_kind)
    elif options.sample_kind:
        raise ArgumentError("--sample-kind needs --seed.")
    return fit(options.formula, data, engine=options.engine, **controls)


def _family(name: object, link: str) -> Any:
    from rparity import stats

    families = ["binomial", "poisson", "gaussian", "Gamma", "inverse_gaussian"]
    families += ["quasibinomial", "quasipoisson"]
    spelling = name.replace(".", "_") if isinstance(name, str) else name
    return getattr(stats, choice("With --link, --family", spelling, families))(link=link)


def _check(model: Any, options: argparse.Namespace) -> int:
    from rparity.testing import compare_with_r

    limit = {} if options.timeout is None else {"timeout": options.timeout}
    report = compare_with_r(model, rscript=options.rscript, **limit)
    print(report)
    return 0 if report.ok else _DIFFERS


def _check_plot_file(file: Path) -> None:
    """Fail before a long fit rather than after it."""
    if not file.parent.is_dir():
        raise ArgumentError(f"--plot: the folder {file.parent} does not exist.")
    choice(
        "The ending of --plot",
        file.suffix.lower(),
        (".png", ".pdf", ".svg", ".jpg", ".eps"),
        abbreviated=False,
    )


def _save_plot(model: Any, file: Path) -> None:
    import matplotlib

    matplotlib.use("agg")
    figure = np.ravel(model.plot())[0].figure
    picture = io.BytesIO()
    figure.savefig(picture, format=file.suffix[1:], dpi=_DOTS_PER_INCH)
    try:
        replace_file(file, picture.getvalue())
    except OSError as error:
        raise ArgumentError(f"--plot: cannot write {file}: {error.strerror}.") from None
