"""A value for each stratum, in SQL. This is imported on demand, since sqlglot loads slowly."""

import functools
from collections.abc import Sequence

from rparity._core.errors import FormulaError
from rparity._core.formula.deparse import variable_name
from rparity._core.formula.responses import STRATA_OPTIONS
from rparity._core.formula.syntax import Argument
from rparity._core.regression.records import Inputs
from rparity._core.sql.expressions import Sql, looked_up, sql
from rparity._core.sql.labels import Labels, crossed
from rparity._core.sql.query import Query
from rparity._core.sql.translation import Translator
from rparity._core.values.arrays import Floats
from rparity.survival._rows import calls_of


def by_stratum(query: Query, inputs: Inputs, levels: Sequence[str], values: Floats) -> Sql:
    """The value of each row's stratum, or NULL if that is missing or new."""
    arguments = [
        part for call in calls_of("strata", inputs.terms).values() for part in call.arguments
    ]
    if options := [name for name, _ in arguments if name in STRATA_OPTIONS]:
        raise FormulaError(f"strata() with {options[0]} has no SQL. Fit on a computed column.")
    translator = Translator(query, inputs.replay)

    def piece(argument: Argument) -> Labels:
        own = translator.labels(translator.value(argument.value))
        prefix = f"{argument.name or variable_name(argument.value)}="

        def has(label: str) -> Sql | bool:
            return own.has(label[len(prefix) :].rstrip() if label.startswith(prefix) else label)

        return Labels(has, own.is_missing)

    strata = functools.reduce(functools.partial(crossed, separator=", "), map(piece, arguments))
    codes = query.kept(sql(strata.codes(levels)))
    return query.kept(looked_up(codes, enumerate(values.tolist(), start=1)))
