"""All that a run of the script depends on, and the digests by which a golden file knows it."""

import functools
import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, DataError
from rparity._core.rfile.objects import RObject
from rparity._core.rfile.writer import to_r
from rparity._core.values.frames import as_data_frame, as_matrix, as_vector, is_wide
from rparity.testing._sums import digest

_LIBRARY = re.compile(r"^[^#\n]*?\b(?:library|require)\(\s*[\"']?(\w+)", re.MULTILINE)


class Sources:
    """The script, the variables that it is given, and the files that it reads."""

    def __init__(self, script: Any, data: Any, inputs: Any) -> None:
        self.script = file_path("script", script)
        if not self.script.is_file():
            raise ArgumentError(f"There is no R script {self.script}.")
        if not isinstance(data, Mapping) or not all(isinstance(n, str) and n for n in data):
            raise ArgumentError("data must be a dict of R's variables by name, as in {'raw': raw}.")
        self.data = {name: _for_r(value, name) for name, value in data.items()}
        inputs = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        if not isinstance(inputs, Iterable):
            raise ArgumentError(f"inputs must be a list of files, not {inputs!r}.")
        self._inputs = [self._found(name) for name in inputs]

    @functools.cached_property
    def facts(self) -> dict[str, str]:
        """A digest of each."""
        facts = {"script": _file_digest(self.script)}
        for file in self._inputs:
            is_inside = file.is_relative_to(self.script.parent)
            name = file.relative_to(self.script.parent).as_posix() if is_inside else file.name
            facts[f"input {name}"] = _file_digest(file, facts.get(f"input {name}", ""))
        for name, item in self.data.items():
            if "data.frame" not in item.classes:
                facts[f"data {name}"] = _fingerprint(item)
                continue
            facts[f"data {name}, row names"] = _fingerprint(item.attr("row.names"))
            for place, (label, column) in enumerate(item.items(), start=1):
                facts[f"data {name}, column {place} ({label})"] = _fingerprint(column)
        return facts

    def packages(self) -> list[str]:
        """Those that the script loads."""
        return _LIBRARY.findall(self.script.read_text("utf-8", "replace"))

    def _found(self, name: Any) -> Path:
        places = [file_path("Each of inputs", name, self.script.parent), file_path("", name)]
        for place in places:
            if place.is_file():
                return place
        raise ArgumentError(f"inputs names {name}, but there is no file {places[0]}.")


def file_path(argument: str, name: Any, folder: Path = Path()) -> Path:
    """The absolute path, which a later change of directory leaves alone."""
    if not isinstance(name, str | os.PathLike):
        raise ArgumentError(f"{argument} must name a file, not {name!r}.")
    return Path(os.path.normpath((folder / Path(name).expanduser()).absolute()))


def _for_r(value: Any, name: str) -> RObject:
    """A copy, which the port's later changes to the value do not reach."""
    if value is None:
        return to_r(None)
    if isinstance(value, Mapping):
        return to_r({key: _for_r(part, f"{name}${key}") for key, part in value.items()})
    if hasattr(value, "columns") and is_wide(value):
        return to_r(as_data_frame(value, name).copy())
    if is_wide(value):
        return to_r(as_matrix(value, name))
    if isinstance(value, list | tuple) and not all(map(pd.api.types.is_scalar, value)):
        return to_r([_for_r(part, name) for part in value])
    item = to_r(as_vector(value.copy() if hasattr(value, "copy") else value, name))
    if isinstance(value, pd.Series) and value.index.inferred_type == "string":
        item.attributes["names"] = RObject("character", value.index.tolist())
    return item


def _file_digest(path: Path, earlier: str = "") -> str:
    found = hashlib.sha256()
    try:
        with path.open("rb") as file:
            for line in file:
                found.update(line.replace(b"\r\n", b"\n"))  # as Git changes them on Windows
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None
    return digest(earlier, found.digest())


def _fingerprint(item: RObject) -> str:
    attributes = {name: _fingerprint(value) for name, value in sorted(item.attributes.items())}
    if item.type in ("NULL", "list", "character"):
        content = item.strings() if item.type == "character" else [*map(_fingerprint, item)]
        return digest(json.dumps([item.type, attributes, content]))
    # NaN has many bit patterns, and they all mean NA.
    numbers = np.where(np.isnan(item.value), np.nan, item.value).astype("<f8")
    return digest(json.dumps([item.type, attributes]), numbers.tobytes())
