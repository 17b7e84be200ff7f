"""What the commands do. Those with a module of their own are imported only when they run."""

import argparse
import importlib
import io
from pathlib import Path
from typing import Any

import numpy as np

from rparity._core.arguments import choice
from rparity._core.errors import ArgumentError, warn
from rparity._core.random.stream import set_seed
from rparity._core.runtime.files import replace_file
from rparity._core.runtime.threads import set_threads
from rparity._fit import fit
from rparity.cli._data import read_data
from rparity.cli._sources import refuse_to_replace

_DIFFERS = 1
_DOTS_PER_INCH = 130
_PICTURES = (".png", ".pdf", ".svg", ".jpg", ".eps")


def run(options: argparse.Namespace) -> int:
    """Carry out the command, and return its exit status."""
    if getattr(options, "threads", None) is not None:
        set_threads(options.threads)
    if getattr(options, "seed", None) is not None:
        set_seed(options.seed, sample_kind=options.sample_kind)
    elif getattr(options, "sample_kind", None):
        raise ArgumentError("--sample-kind needs --seed.")
    if options.command in ("fit", "check"):
        return _fit(options)
    return importlib.import_module(f"rparity.cli._{options.command}").run(options)


def _fit(options: argparse.Namespace) -> int:
    _check_files(options)
    model = _fitted(options)
    if options.save:
        model.save(options.save, responses=options.responses)
    if options.plot and not hasattr(model, "plot"):
        raise ArgumentError(f"--plot: {model.engine} has no picture.")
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
    return fit(options.formula, read_data(options), engine=options.engine, **controls)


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


def _check_files(options: argparse.Namespace) -> None:
    """Fail before a long fit rather than after it."""
    refuse_to_replace("--plot", options.plot, [options.data])
    refuse_to_replace("--save", options.save, [options.data])
    if options.plot:
        choice("The ending of --plot", options.plot.suffix.lower(), _PICTURES, abbreviated=False)
    if options.save and options.save.suffix.lower() in (".rds", ".rdata", ".rda"):
        raise ArgumentError("--save writes JSON, and not a file of R's; end its name with .json.")
    if options.responses and not options.save:
        raise ArgumentError("--responses needs --save.")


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
