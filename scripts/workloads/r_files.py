"""Reading R's own files."""

import gzip
import tempfile
from pathlib import Path

import pandas as pd

from rparity._core.rfile.writer import write_rds
from rparity.base import readRDS
from workloads import Workload, numbers


def with_text(rows: int) -> pd.DataFrame:
    """20 columns: 15 of numbers, 3 factors, a text of few values, and an identifier."""
    data = numbers(rows).drop(columns=["fine0", "y"])
    return data.assign(group9="group " + data["group9"].astype(str), id=[*map(str, range(rows))])


def saved(data: pd.DataFrame) -> tempfile.TemporaryDirectory[str]:
    """A folder with the frame as `saveRDS` writes it."""
    folder = tempfile.TemporaryDirectory()
    file = Path(folder.name, "d.rds")
    write_rds(file, data)
    file.write_bytes(gzip.compress(file.read_bytes(), compresslevel=6))
    return folder


WORKLOADS = [
    Workload(
        "readRDS, 20 columns",
        1_000_000,
        with_text,
        lambda _, folder: readRDS(Path(folder.name, "d.rds")),
        "readRDS(file)",
        prepare=saved,
        r_prepare="file <- tempfile(); saveRDS(d, file)",
    )
]
