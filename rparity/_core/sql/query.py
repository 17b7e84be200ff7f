"""One SELECT of a table's columns and some more, which are computed in named steps.

Steps that do not depend on each other share a layer of a WITH clause, so no expression is
repeated and none is nested deeply.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sqlglot import exp

from rparity._core.errors import ArgumentError, DataError
from rparity._core.sql.dialects import ROW, dialect_named
from rparity._core.sql.expressions import Sql, Term, any_of, case, checked_text, looked_up, sql
from rparity._core.values.vector import Vector

# SQLite's parser takes about 15 levels of nesting, and its planner 1,000 operators in a row.
_DEEPEST = 5
_MOST_TERMS = 100
_STEPS_AT_ONCE = 600
_LARGEST_COPIED = 20
_SPLITTER = 2.0**29 + 1


class Query:
    """The statement in the making. `table` is a name, which dots qualify, or a tuple of names."""

    def __init__(self, table: str | Sequence[str], dialect: str) -> None:
        self.dialect = dialect_named(dialect)
        self._table = self._checked_table(table)
        self._steps: list[Sql] = []
        self._refusals: list[Sql | bool] = []
        self._spellings: dict[str, str] = {}

    def column(self, name: str) -> Sql:
        """A column of the table. What is made of it must be `kept` before it meets a step."""
        other = self._spellings.setdefault(name.lower(), name)
        if other != name and self.dialect.name != "postgres":
            raise DataError(
                f"{self.dialect.name} cannot tell the columns {other!r} and {name!r} apart."
            )
        # Without its table, SQLite would take the name of an absent column for a text.
        return Sql(exp.Column(this=self._identifier(name), table=exp.to_identifier(ROW)))

    def kept(self, value: Any) -> Any:
        """The value as a step of its own, which can then be used often at no cost."""
        if not isinstance(value, Sql) or (value.size == 1 and value.steps):
            return value
        name = Sql(_step_column(len(self._steps)))
        name.steps = frozenset([len(self._steps)])
        self._steps.append(value)
        return name

    def total(self, terms: Sequence[Any]) -> Any:
        """The sum, from left to right."""
        result = self._shallow(terms[0])
        for count, term in enumerate(terms[1:], start=1):
            result = result + self._shallow(term)
            if isinstance(result, Sql) and (
                not count % _MOST_TERMS or len(result.steps) > _MOST_TERMS
            ):
                result = self.kept(result)
        return result

    def single(self, value: Any) -> Any:
        """A double rounded to single precision."""
        if not isinstance(value, Sql):
            return float(np.float32(value))
        if self.dialect.single:
            return self._shallow(value).cast(self.dialect.single).cast(self.dialect.double)
        # Veltkamp's splitting (Dekker 1971) keeps the leading 24 bits, rounded.
        x = self.kept(value) if value.size > _LARGEST_COPIED else value
        return x * _SPLITTER - (x * _SPLITTER - x)

    def refuse(self, condition: Sql | bool) -> None:
        """Give NULL in every new column to the rows that meet the condition."""
        self._refusals.append(condition)

    def select(self, columns: Mapping[str, Term]) -> str:
        """The statement."""
        refused: Sql | bool = False
        for start in range(0, len(self._refusals), _MOST_TERMS):
            refused = self.kept(any_of([refused, *self._refusals[start : start + _MOST_TERMS]]))
        results = {name: sql(case([(refused, None)], value)) for name, value in columns.items()}
        if self.dialect.packed:
            statement = self._through_layers(results, *self.dialect.packed)
        else:
            nested = [self._named(self._subquery(value), name) for name, value in results.items()]
            statement = exp.Select(expressions=[exp.Star(), *nested]).from_(self._table, copy=False)
        return self.dialect.written(statement)

    def _through_layers(self, results: dict[str, Sql], pack: str, unpack: str) -> exp.Select:
        """The table's row passes through the layers as one value, since its columns are unknown."""
        layers = self._layers(list(results.values())) or [[]]
        layers[0].insert(0, exp.Alias(this=exp.Var(this=pack), alias=exp.to_identifier(ROW)))
        for layer in layers[1:]:
            layer.insert(0, exp.column(ROW))
        named = [self._named(value.node, name) for name, value in results.items()]
        return self._chained([*layers, [exp.Var(this=unpack), *named]], self._table)

    def _subquery(self, result: Sql) -> exp.Expression:
        """The layers for one row and one result."""
        return exp.Subquery(this=self._chained([*self._layers([result]), [result.node]], None))

    def _chained(self, layers: list[list[exp.Expression]], source: exp.Table | None) -> exp.Select:
        tables = []
        for number, layer in enumerate(layers, start=1):
            if len(layer) > self.dialect.most_columns:
                raise DataError(
                    f"This model needs {len(layer):,} columns at once, and {self.dialect.name} "
                    f"allows {self.dialect.most_columns:,}. DuckDB and Spark have no such limit."
                )
            select = exp.Select(expressions=layer)
            select = select if source is None else select.from_(source, copy=False)
            if number < len(layers):
                source = exp.table_(f"rparity_{number}")
                tables.append((source.name, self.dialect.fenced(select)))
        for name, table in tables:
            select.with_(name, as_=table, copy=False)
        return select

    def _layers(self, results: list[Sql]) -> list[list[exp.Expression]]:
        """For each layer its columns: the steps that it computes, and those that it hands on."""
        wanted = set().union(*(result.steps for result in results))
        needed = set(wanted)
        for step in reversed(range(len(self._steps))):
            if step in needed:
                needed |= self._steps[step].steps
        first = self._first_layers(sorted(needed))
        count = max(first.values(), default=-1) + 1
        end = dict.fromkeys(needed, 0) | dict.fromkeys(wanted, count)
        for step, layer in first.items():
            for used in self._steps[step].steps:
                end[used] = max(end[used], layer)
        layers: list[list[exp.Expression]] = [[] for _ in range(count)]
        for step, layer in first.items():
            layers[layer].append(
                exp.Alias(this=self._steps[step].node, alias=_step_column(step).this)
            )
            for later in layers[layer + 1 : end[step]]:
                later.append(_step_column(step))
        return layers

    def _first_layers(self, steps: list[int]) -> dict[int, int]:
        """As early as each can be computed, but in batches where the columns are limited."""
        first: dict[int, int] = {}
        floor = 0
        for count, step in enumerate(steps, start=1):
            above = [first[used] + 1 for used in self._steps[step].steps]
            first[step] = max(floor, *above) if above else 0
            if not count % _STEPS_AT_ONCE and self.dialect.most_columns < np.inf:
                floor = max(first.values())
        return first

    def _shallow(self, value: Any) -> Any:
        return self.kept(value) if isinstance(value, Sql) and value.depth > _DEEPEST else value

    def _named(self, node: exp.Expression, name: str) -> exp.Expression:
        return exp.Alias(this=node, alias=self._identifier(name))

    def _identifier(self, name: str) -> exp.Identifier:
        if "${" in name and self.dialect.name == "spark":
            raise DataError(f"Spark would replace the ${{...}} in the name {name!r}; rename it.")
        return exp.Identifier(this=checked_text(name), quoted=True)

    def _checked_table(self, table: Any) -> exp.Table:
        names = table.split(".") if isinstance(table, str) else table
        is_list = isinstance(names, list | tuple) and 1 <= len(names) <= 3
        if not is_list or not all(isinstance(name, str) and name for name in names):
            raise ArgumentError(
                f"table must be a name such as 'patients' or 'clinic.patients', not {table!r}."
            )
        parts = zip(("this", "db", "catalog"), map(self._identifier, names[::-1]), strict=False)
        return exp.Table(**dict(parts), alias=exp.TableAlias(this=exp.to_identifier(ROW)))


def class_column(label: Term, classes: Vector) -> dict[str, Sql]:
    """`prediction`, from the position of a class. Numbers stay numbers, and booleans booleans."""
    values = classes.levels if classes.categories is None else classes.categories.tolist()
    if not all(isinstance(value, int | float) for value in values):
        values = classes.levels
    return {"prediction": looked_up(label, enumerate(values))}


def probability_columns(probabilities: Sequence[Term], classes: Vector) -> dict[str, Term]:
    """`prob_<level>` for each class."""
    return {f"prob_{level}": p for level, p in zip(classes.levels, probabilities, strict=True)}


def _step_column(step: int) -> exp.Column:
    return exp.Column(this=exp.Identifier(this=f"rparity_v{step + 1}", quoted=False))
