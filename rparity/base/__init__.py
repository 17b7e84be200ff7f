"""Base R: the random stream, number formats, factors, tables and data files."""

from rparity._core.random.distributions import rbinom, rnorm, runif
from rparity._core.random.sampling import sample
from rparity._core.random.stream import seeded, set_seed
from rparity._core.values.table import prop_table, table
from rparity.base._csv import read_csv, read_csv2, read_delim, read_table
from rparity.base._functions import (
    addNA,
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

__all__ = [
    "addNA",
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
    "read_delim",
    "read_table",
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
