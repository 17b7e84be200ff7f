"""Base R: the random stream, number formats, factors, tables and data files."""

from rparity.base._csv import read_csv, read_csv2
from rparity.base._distributions import rbinom, rnorm, runif
from rparity.base._functions import (
    cut,
    factor,
    format,
    format_pval,
    relevel,
    round,
    signif,
    zapsmall,
)
from rparity.base._rds import load, readRDS
from rparity.base._sampling import sample
from rparity.base._stream import seeded, set_seed
from rparity.base._table import prop_table, table

__all__ = [
    "cut",
    "factor",
    "format",
    "format_pval",
    "load",
    "prop_table",
    "rbinom",
    "readRDS",
    "read_csv",
    "read_csv2",
    "relevel",
    "rnorm",
    "round",
    "runif",
    "sample",
    "seeded",
    "set_seed",
    "signif",
    "table",
    "zapsmall",
]
