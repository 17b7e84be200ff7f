"""Base R: the random stream, number formats, factors, tables and data files."""

from rparity._core.classical.summary import NumberSummary
from rparity._core.classical.tabulation import addmargins, margin_table, prop_table, table
from rparity._core.random.distributions import rbinom, rnorm, runif
from rparity._core.random.sampling import sample, sample_int
from rparity._core.random.stream import seeded, set_seed
from rparity._core.values.table import ManyWayTable, OneWayTable, TwoWayTable
from rparity.base._csv import read_csv, read_csv2, read_delim, read_table
from rparity.base._describe import expand_grid, mean, scale
from rparity.base._factors import (
    addNA,
    as_factor,
    cut,
    droplevels,
    factor,
    gl,
    interaction,
    ordered,
    relevel,
)
from rparity.base._functions import format, format_pval, round, signif, zapsmall
from rparity.base._rds import Placeholder, load, readRDS
from rparity.base._summary import FrameSummary, TableSummary, ValueSummary, summary

__all__ = [
    "FrameSummary",
    "ManyWayTable",
    "NumberSummary",
    "OneWayTable",
    "Placeholder",
    "TableSummary",
    "TwoWayTable",
    "ValueSummary",
    "addNA",
    "addmargins",
    "as_factor",
    "cut",
    "droplevels",
    "expand_grid",
    "factor",
    "format",
    "format_pval",
    "gl",
    "interaction",
    "load",
    "margin_table",
    "mean",
    "ordered",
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
    "sample_int",
    "scale",
    "seeded",
    "set_seed",
    "signif",
    "summary",
    "table",
    "zapsmall",
]
