"""The versioned saved form of a model, which JSON files and pickles hold."""

import hashlib
import os
import re
import typing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rparity._core.arguments import strict
from rparity._core.errors import ArgumentError, DataError
from rparity._core.model.engines import ENGINES
from rparity._core.model.json_form import from_json, to_json
from rparity._core.model.plain import from_plain, to_plain
from rparity._core.runtime.files import replace_file

if TYPE_CHECKING:
    from rparity._core.model.model import Model

FORMAT = "rparity model"
FORMAT_VERSION = 1

_PARTS = {
    "parameters": ("call", "parameters"),
    "responses": ("call", "parameters", "observed"),
    "everything": ("call", "parameters", "observed", "training"),
}
# The checksum covers all before it but carriage returns, which git may add.
_CHECKSUM = re.compile(rb',\s*"sha256":\s*"([0-9a-f]{64})"\s*}\s*$')
_LONGEST_CHECKSUM_ENTRY = 200


def saved_form(model: "Model", kept: Literal["parameters", "responses", "everything"]) -> Any:
    """The model as plain data. A model that holds another keeps that one in this form."""
    model._before_saving()
    with_rows = kept == "everything"
    parts = {name: to_plain(getattr(model, f"_{name}"), with_rows) for name in _PARTS[kept]}
    return {"format": FORMAT, "format_version": FORMAT_VERSION, "engine": model.engine, **parts}


def restored(saved: Any) -> "Model":
    """The model of a saved form of any released version."""
    engine = ENGINES[saved["engine"]]
    kind = engine.load(engine.model_class)
    hints = typing.get_type_hints(kind)
    model = kind(*(from_plain(saved.get(n), hints[f"_{n}"]) for n in _PARTS["everything"]))
    model._check_restored()
    return model


def restored_pickle(saved: Any) -> "Model":
    """Pickles call this function by its name, so it can never move."""
    _refuse_newer(saved, "The pickle")
    return restored(saved)


def write_model(model: "Model", path: str | os.PathLike[str], responses: bool) -> None:
    """Write the JSON file."""
    saved = saved_form(model, "responses" if responses else "parameters")
    content = to_json(saved).removesuffix("\n}").encode()
    try:
        replace_file(_path(path), b'%s,\n "sha256": "%s"\n}\n' % (content, _checksum(content)))
    except OSError as error:
        raise DataError(f"Cannot write the model to {path}: {error}.") from None


@strict
def load_model(path: str | os.PathLike[str]) -> "Model":
    """Read a model that its method `save` wrote. Nothing in the file is run.

    Args:
        path: The JSON file. For a model that R saved, use `rparity.base.readRDS`.

    Returns:
        A model that predicts to the last bit and prints as the saved one did.

    Examples:
        >>> from rparity import datasets, fit
        >>> fit("mpg ~ wt", datasets.mtcars(), engine="lm").save("model.json")
        >>> load_model("model.json").predict({"wt": 3}).round(2).tolist()
        [21.25]
    """
    try:
        content = _path(path).read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read the model {path}: {error}.") from None
    if FORMAT.encode() not in content[:_LONGEST_CHECKSUM_ENTRY]:
        raise DataError(f"{path} is no model that save() wrote. For R's files, use readRDS().")
    try:
        saved = from_json(content)
        _refuse_newer(saved, str(path))
        stated = _CHECKSUM.search(content, max(0, len(content) - _LONGEST_CHECKSUM_ENTRY))
        if not stated or stated[1] != _checksum(content[: stated.start()]):
            raise ValueError("its content does not match its checksum")
        return restored(saved)
    except _NewerFormatError:
        raise
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
        raise DataError(f"The model {path} is damaged or cut off: {cause[:200]}.") from None


class _NewerFormatError(DataError):
    pass


def _refuse_newer(saved: Any, source: str) -> None:
    if saved["format_version"] > FORMAT_VERSION or saved["engine"] not in ENGINES:
        raise _NewerFormatError(
            f"{source} holds a model of {saved['engine']!r} in format version "
            f"{saved['format_version']}, which is newer than this rparity reads. Upgrade rparity."
        )


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content.replace(b"\r", b"")).hexdigest().encode()


def _path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"path must name a file, not {path!r:.60}.")
    return Path(path).expanduser()
