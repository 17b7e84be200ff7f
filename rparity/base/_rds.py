"""Data frames from R's own files."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rparity._arguments import strict
from rparity._errors import DataError


@strict
def readRDS(file: str | os.PathLike[str]) -> pd.DataFrame:
    """Read the data frame that R's `saveRDS` wrote."""
    found = _read(file)
    if not isinstance(found, pd.DataFrame):
        raise DataError(f"{file} holds no data frame. If R's save() wrote it, use load().")
    return found


@strict
def load(file: str | os.PathLike[str]) -> dict[str, pd.DataFrame]:
    """Read the data frames that R's `save` wrote to an .RData file, by their names."""
    found = _read(file)
    objects = found if isinstance(found, dict) else {}
    frames = {str(name): item for name, item in objects.items() if isinstance(item, pd.DataFrame)}
    if not frames:
        raise DataError(f"{file} holds no named data frame. If saveRDS() wrote it, use readRDS().")
    return frames


def _read(file: str | os.PathLike[str]) -> Any:
    import warnings

    import rdata

    constructors = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _data_frame,
        "Date": lambda days, _: pd.to_datetime(_floats(days), unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(_floats(seconds), unit="s", utc=True),
    }
    try:
        with warnings.catch_warnings():
            # It warns of each class that it passes over, such as a tibble's.
            warnings.simplefilter("ignore")
            return rdata.read_rds(Path(file).expanduser(), constructor_dict=constructors)
    except Exception as error:  # a damaged file can fail anywhere in the parser
        raise DataError(f"Cannot read {file} as an R data file: {error}") from None


def _floats(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _data_frame(columns: Any, attributes: Any) -> pd.DataFrame:
    import rdata

    frame = rdata.conversion.DEFAULT_CLASS_MAP["data.frame"](columns, attributes)
    frame.columns = [str(name) for name in frame.columns]
    if frame.index.dtype.kind == "i":
        frame.index = frame.index - 1
    return frame
