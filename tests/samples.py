"""Random data sets, kept in files because NumPy may change its generator between versions."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from scripts.problems.data import random_data

FOLDER = Path(__file__).parent / "fixtures" / "data"


def stored(name, make):
    """The frame that `make()` gave when it was first recorded."""
    path = FOLDER / f"{name}.parquet"
    if not path.exists() and os.environ.get("RPARITY_RECORD") == "1":
        make().to_parquet(path, compression="zstd")
    return pd.read_parquet(path)


def sample_data(seed, rows, missing=0.0):
    """Inputs of every type, responses and weights; see scripts/problems/data.py."""
    name = f"random-{seed}-{rows}-{missing:g}"
    return stored(name, lambda: random_data(np.random.default_rng(seed), rows, missing))
