"""What differs between the databases, beyond the quoting that sqlglot knows."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from rparity._core.arguments import choice
from rparity._core.sql.expressions import Double, Sql, call, case, decimal, sql

ROW = "rparity_row"


class Dialect(NamedTuple):
    """One database."""

    name: str  # sqlglot's
    double: str
    single: str | None
    text: str
    seconds: Callable[[Sql], Sql]  # since 1970, of a date or a time
    most_columns: float = math.inf
    # A row of the table as one value, and its columns again. None if there is no such value.
    packed: tuple[str, str] | None = (ROW, f"{ROW}.*")

    def fenced(self, layer: exp.Select) -> exp.Select:
        """The layer, such that the planner does not copy a step into each place that uses it."""
        if self.name == "sqlite":
            layer.limit(1, copy=False)
        return layer.offset(0, copy=False) if self.name in ("sqlite", "postgres") else layer

    def number(self, column: Sql) -> Sql:
        """A column as doubles, in which NaN, or the text that stands for it, is missing."""
        if self.name == "sqlite":
            is_missing = column.cast(self.text).among(["", "NA", "NaN", "nan"])
            return case([(~is_missing, column.cast(self.double))])
        return self.without_nan(column.cast(self.double))

    def without_nan(self, number: Sql) -> Sql:
        """NULL in place of NaN, which most databases rank above all numbers."""
        if self.name == "sqlite":
            return number
        return call("NULLIF", number, sql("NaN").cast(self.double))

    def written(self, statement: exp.Expression) -> str:
        """The text of a statement."""
        dialect = sqlglot.Dialect.get_or_raise(self.name)
        return _generator(self)(dialect=dialect).generate(statement, copy=False)

    def literal(self, value: float) -> str:
        """The text of a double."""
        if math.isnan(value):
            return f"CAST(NULL AS {self.double})"
        if math.isinf(value) and self.name != "sqlite":
            return f"CAST('{'-' * (value < 0)}Infinity' AS {self.double})"
        digits = "9e999" if math.isinf(value) else decimal(abs(value))
        if self.name == "postgres":  # where digits alone are a decimal number
            return f"CAST({'-' * (value < 0)}{digits} AS {self.double})"
        return f"(-{digits})" if value < 0 else digits


@functools.cache
def _generator(dialect: Dialect) -> type:
    base = sqlglot.Dialect.get_or_raise(dialect.name).generator_class
    transforms = {**base.TRANSFORMS, Double: lambda _, node: dialect.literal(node.this)}
    return type("Generator", (base,), {"TRANSFORMS": transforms})


def _word(text: str) -> Sql:
    return Sql(exp.Var(this=text))


def _sqlite_seconds(moment: Sql) -> Sql:
    whole, with_fraction, within_minute = (
        call("STRFTIME", part, moment).cast("DOUBLE PRECISION") for part in ("%s", "%f", "%S")
    )
    return whole + (with_fraction - within_minute)


def _spark_seconds(moment: Sql) -> Sql:
    start, end = (time.cast("TIMESTAMP_NTZ") for time in (sql("1970-01-01"), moment))
    return call("TIMESTAMPDIFF", _word("MICROSECOND"), start, end) / 1e6


def _postgres_seconds(moment: Sql) -> Sql:
    return call("DATE_PART", "epoch", moment).cast("DOUBLE PRECISION")


DIALECTS = {
    "sqlite": Dialect("sqlite", "DOUBLE PRECISION", None, "TEXT", _sqlite_seconds, 2000, None),
    "duckdb": Dialect("duckdb", "DOUBLE", "REAL", "TEXT", lambda moment: call("EPOCH", moment)),
    "postgres": Dialect(
        "postgres", "DOUBLE PRECISION", "REAL", "TEXT", _postgres_seconds, 1600, (ROW, f"({ROW}).*")
    ),
    "spark": Dialect(
        "spark", "DOUBLE", "FLOAT", "STRING", _spark_seconds, packed=("STRUCT(*)", f"{ROW}.*")
    ),
}


def dialect_named(name: object) -> Dialect:
    """The dialect that a user means."""
    spelling = name.lower().replace("postgresql", "postgres") if isinstance(name, str) else name
    return DIALECTS[choice("dialect", spelling, DIALECTS, abbreviated=False)]
