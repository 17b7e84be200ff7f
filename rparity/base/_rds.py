"""Data and fitted models from R's own files."""

import os
from typing import Any

from rparity._core.arguments import strict
from rparity._core.errors import DataError, warn
from rparity._core.formula.deparse import r_code
from rparity._core.formula.language import expression_of
from rparity._core.model.from_r import model_from_r
from rparity._core.rfile.convert import Placeholder, to_python
from rparity._core.rfile.objects import RObject
from rparity._core.rfile.reader import read_file

__all__ = ["Placeholder", "load", "readRDS"]


@strict
def readRDS(file: str | os.PathLike[str], *, encoding: str | None = None) -> Any:
    """Read the object that R's `saveRDS` wrote. Nothing in the file is run.

    Args:
        file: The .rds file, under any of R's compressions.
        encoding: That of text which R left unmarked, such as "latin1". By default it is the one
            that the file names, or else UTF-8.

    Returns:
        A data frame, Series, scalar, dict or list, a fitted model, or a `Placeholder` for an
        object that has no counterpart.

    Examples:
        >>> import base64, pathlib
        >>> saved_by_r = "WAoAAAACAAQFAwACAwAAAAAOAAAAAUBFAAAAAAAA"
        >>> _ = pathlib.Path("answer.rds").write_bytes(base64.b64decode(saved_by_r))
        >>> readRDS("answer.rds")
        42.0
    """
    content, is_workspace = read_file(file, encoding)
    if is_workspace:
        raise DataError(f"R's save() wrote {file}, so use load().")
    return _converted(content, file)


@strict
def load(file: str | os.PathLike[str], *, encoding: str | None = None) -> dict[str, Any]:
    """Read the objects that R's `save` wrote. Nothing in the file is run.

    Args:
        file: The .RData or .rda file, under any of R's compressions.
        encoding: That of text which R left unmarked, such as "latin1". By default it is the one
            that the file names, or else UTF-8.

    Returns:
        Each object by its name, as `readRDS` would give it. One that cannot be loaded is a
        `Placeholder` that says why.

    Examples:
        >>> import base64, pathlib
        >>> saved_by_r = "UkRYMgpYCgAAAAIABAUDAAIDAAAABAIAAAABAAQACQAAAAF4"
        >>> saved_by_r += "AAAADgAAAAFARQAAAAAAAAAAAP4="
        >>> _ = pathlib.Path("work.RData").write_bytes(base64.b64decode(saved_by_r))
        >>> load("work.RData")
        {'x': 42.0}
    """
    content, is_workspace = read_file(file, encoding)
    if not is_workspace:
        raise DataError(f"R's saveRDS() wrote {file}, so use readRDS().")
    variables = _converted(content, file) or {}
    if not isinstance(variables, dict):
        raise DataError(f"Cannot read {file}: it is damaged, for its objects have no names.")
    return variables


def _converted(content: RObject, file: str | os.PathLike[str]) -> Any:
    try:
        found = to_python(content, _model_or_formula)
    except DataError as error:
        raise DataError(f"Cannot read {file}: {str(error).removesuffix('.')}.") from None
    for name, part in found.items() if isinstance(found, dict) else ():
        if isinstance(part, Placeholder) and part.reason:
            warn(f"{name} in {file} is left as a placeholder: {part.reason}")
    return found


def _model_or_formula(item: RObject) -> Any:
    if item.type == "language" and "formula" in item.classes:
        return r_code(expression_of(item))
    return model_from_r(item)
