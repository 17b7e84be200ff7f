"""The variables of a fitted formula in SQL, and a linear predictor of them."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from rparity._core.errors import FormulaError
from rparity._core.formula.across_rows import across_rows
from rparity._core.formula.design import Design
from rparity._core.formula.replay import Replay, without_coding
from rparity._core.formula.syntax import Expression, Name
from rparity._core.sql.expressions import Sql, Term, call, looked_up, sql
from rparity._core.sql.query import Query
from rparity._core.sql.translation import Translator, Value
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector

_UNSEEN = 0
_TRUTHS = ("FALSE", "TRUE")


class Variables:
    """Each variable is computed once, as a step of the query."""

    def __init__(self, query: Query, replay: Replay) -> None:
        self.query, self._replay = query, replay
        self._translator = Translator(query, replay)
        self.numbers = functools.cache(self._numbers)
        self.codes = functools.cache(self._codes)

    def expression(self, expression: Expression) -> Sql:
        """The number that an argument such as `offset` gives for each row."""
        with _explained("an argument of the fit"):
            return self.query.kept(self._translator.numbers(self._translator.value(expression)))

    def linear_predictor(
        self, design: Design, coefficients: Floats, offsets: Sequence[str] = ()
    ) -> Sql:
        """The model matrix times the coefficients, plus the variables labelled `offsets`.

        As in `predict`, a coefficient that is NaN counts as 0, and a missing value gives NULL.
        """
        known = np.nan_to_num(np.asarray(coefficients, dtype=float))
        terms: list[Term] = [float(known[0]) if design.intercept else 0.0]
        for number, parts in enumerate(design.parts, start=1):
            shape = [len(part.endings) for part in parts]
            terms.append(
                self._term(parts, known[design.assign == number].reshape(shape, order="F"))
            )
        terms += [self.numbers(label)[0] for label in offsets]
        return self.query.kept(self.query.dialect.without_nan(sql(self.query.total(terms))))

    def design_columns(self, design: Design) -> list[Sql]:
        """The columns of the model matrix, less the intercept."""
        columns = []
        for parts in design.parts:
            shape = [len(part.endings) for part in parts]
            for unit in np.eye(int(np.prod(shape))):
                value = sql(self._term(parts, unit.reshape(shape, order="F")))
                columns.append(self.query.kept(value))
        return columns

    def _term(self, parts: Sequence[Any], coefficients: Floats) -> Term:
        """The sum over the first part's columns, each times the term of the other parts."""
        if not parts:
            return float(coefficients)
        part, *others = parts
        template = self._replay.recipes[part.label].template
        if part.indicated is None and part.coding is None:
            columns = zip(self.numbers(part.label), coefficients, strict=True)
            return self.query.total([x * self._term(others, own) for x, own in columns])
        levels = template.levels if template.is_coded else _TRUTHS
        coding = np.array(list(part.columns(Vector("factor", np.arange(len(levels)), levels))))
        by_level = np.tensordot(coding.astype(float), coefficients, axes=(0, 0))
        values = (self.query.total([self._term(others, own)]) for own in by_level)
        return looked_up(self.codes(part.label, levels), enumerate(values, start=1))

    def _numbers(self, label: str) -> list[Sql]:
        """The columns of a numeric variable."""
        with _explained(label):
            value = self._value(label)
            columns = value if isinstance(value, list) else [self._translator.numbers(value)]
        if not isinstance(self._replay.recipes[label].expression, Name):
            columns = list(map(self.query.dialect.without_nan, columns))
        return list(map(self.query.kept, columns))

    def _codes(self, label: str, levels: tuple[str, ...]) -> Sql:
        """A factor's position among the levels, from 1. A row with another level is refused."""
        with _explained(label):
            codes = sql(self._translator.labels(self._value(label)).codes(levels, _UNSEEN))
        if (na_level := self._replay.recipes[label].template.na_level) is not None:
            codes = call("COALESCE", codes, na_level + 1)
        codes = self.query.kept(codes)
        self.query.refuse(codes == _UNSEEN)
        return codes

    def _value(self, label: str) -> Value:
        expression, constants, template = self._replay.recipes[label]
        if across_rows(self._replay, [label]):
            raise FormulaError("its value for a row depends on the other rows")
        expression = without_coding(expression)
        if isinstance(expression, Name) and label not in self._replay.untyped:
            stored = self._replay.columns.get(expression.name, template)
            return self._translator.column(expression.name, stored)
        return self._translator.value(expression, constants)


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except FormulaError as error:
        cause = str(error).rstrip(".")
        raise FormulaError(f"{what} has no SQL: {cause}. Fit on a computed column.") from None
