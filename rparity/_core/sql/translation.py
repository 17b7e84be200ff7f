"""R's expressions as SQL. They must go row by row, as `across_rows` judges."""

import functools
import math
import operator
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.errors import FormulaError
from rparity._core.formula.bases import Constants
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.operators import binary, is_true, one_number, one_text
from rparity._core.formula.replay import Replay
from rparity._core.formula.syntax import (
    Argument,
    Chain,
    Expression,
    FunctionCall,
    Group,
    Name,
    Unary,
    names_in,
)
from rparity._core.sql import bases, functions, labels
from rparity._core.sql.expressions import Sql, all_of, any_of, case, sql
from rparity._core.sql.labels import Labels, holds
from rparity._core.sql.query import Query
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import SECONDS_PER_DAY, Kind, Vector


class Numbers(NamedTuple):
    """Doubles. A logical value is 0 or 1, and a date or time counts days or seconds."""

    values: Sql
    kind: Kind = "double"


class Untyped(NamedTuple):
    """A column whose type the model does not record, so that its use decides."""

    name: str


Matrix = list[Sql]
# A `Vector` is the same for all rows.
Value = Numbers | Labels | Matrix | Untyped | Vector

_SAME_LABELS = frozenset(
    ["as.factor", "as.ordered", "as.character", "relevel", "addNA", "droplevels"]
)
_MOMENTS = ("date", "datetime")
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_PLAIN_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}


class Translator:
    """Writes the expressions of one formula into a query."""

    def __init__(self, query: Query, replay: Replay) -> None:
        self._query, self._replay = query, replay
        self._env = {name: v for name, v in replay.env.items() if name not in replay.by_row}
        self._columns: dict[tuple[str, str], Any] = {}

    def value(self, expression: Expression, constants: Constants | None = None) -> Value:
        """The value of an expression; `constants` belong to its outermost function."""
        if all(map(self._is_constant, names_in(expression))):
            return self._constant(expression)
        match expression:
            case Name(name):
                return self.column(name, self._replay.columns.get(name))
            case Group(inner):
                return self.value(inner)
            case Unary("!", operand):
                return self._logical(self.numbers(self.value(operand)) == 0)
            case Unary(sign, operand):
                numbers = self.numbers(self.value(operand))
                return Numbers(-numbers if sign == "-" else numbers)
            case Chain(first, links):
                result = self.value(first)
                for sign, operand in links:
                    result = self._binary(sign, result, self.value(operand))
                return result
            case FunctionCall():
                return self._call(expression, constants or {})
        raise FormulaError("SQL has no such operation")

    def column(self, name: str, template: Vector | None) -> Value:
        """A column of the table, which had the type of `template` in the fit."""
        if template is None:
            return Untyped(name)
        if template.is_matrix or template.unit:
            raise FormulaError(f"the column {name!r} holds a matrix or a span of time")
        if not template.is_coded:
            return Numbers(self._read(name, template.kind), template.kind)
        held = "" if template.categories is None else template.categories.dtype.kind
        if held in ("b", "f"):
            read = self.labels(self.column(name, as_vector(template.categories, name)))
        else:
            texts = self._read(name, "character")
            read = labels.of_texts(texts, may_be_numbers=template.is_factor)
        levels = template.levels if template.is_factor else None
        return read._replace(levels=levels, is_ordered=template.kind == "ordered")

    def numbers(self, value: Value) -> Sql:
        """The value as one number for each row."""
        return sql(self._operand(value))

    def labels(self, value: Value) -> Labels:
        """The value as R's `as.character` gives it."""
        if isinstance(value, Labels):
            return value
        if isinstance(value, Untyped):
            return labels.of_texts(self._read(value.name, "character"), may_be_numbers=True)
        if isinstance(value, Vector):
            (text,) = _one_value(value).texts()
            return Labels(lambda label: label == text, text is None)
        if _kind(value) in _MOMENTS:
            raise FormulaError("SQL cannot make R's labels of dates")
        of_kind = labels.of_truths if _kind(value) == "logical" else labels.of_numbers
        return of_kind(self._query.kept(self.numbers(value)))

    def _is_constant(self, name: str) -> bool:
        is_known = name in self._env or name in ("T", "F", "pi")
        return is_known and name not in self._replay.columns

    def _constant(self, expression: Expression) -> Vector:
        return Scope(pd.DataFrame(), self._env).evaluate(expression)

    def _read(self, name: str, kind: Kind) -> Sql:
        if (name, kind) not in self._columns:
            column, dialect = self._query.column(name), self._query.dialect
            if kind in _MOMENTS:
                read = dialect.seconds(column) / float(SECONDS_PER_DAY if kind == "date" else 1)
            elif kind == "logical":
                read = dialect.number(column.cast("INTEGER"))
            else:
                read = column.cast(dialect.text) if kind == "character" else dialect.number(column)
            self._columns[name, kind] = self._query.kept(read)
        return self._columns[name, kind]

    def _operand(self, value: Value) -> Sql | float:
        if isinstance(value, Untyped):
            return self._read(value.name, "double")
        if isinstance(value, Numbers):
            return self._query.total([value.values])
        if isinstance(value, Vector) and not value.is_coded:
            number = float(_one_value(value).values[0])
            return sql(number) if math.isnan(number) else number
        raise FormulaError("SQL needs one number for each row here")

    def _logical(self, condition: Sql | bool) -> Numbers:
        return Numbers(sql(condition).cast("INTEGER").cast(self._query.dialect.double), "logical")

    def _binary(self, sign: str, x: Value, y: Value) -> Value:
        if isinstance(x, Vector) and isinstance(y, Vector):
            return binary(sign, x, y)
        if sign == "%in%":
            return self._logical(self._contained(x, y))
        if sign in _COMPARISONS:
            return self._logical(self._compared(sign, x, y))
        query, left, right = self._query, self.numbers(x), self._operand(y)
        if sign in ("&", "|"):
            return self._logical((all_of if sign == "&" else any_of)([left != 0, right != 0]))
        if sign in _PLAIN_ARITHMETIC:
            moments = [kind for kind in (_kind(x), _kind(y)) if kind in _MOMENTS]
            result = query.dialect.without_nan(_PLAIN_ARITHMETIC[sign](left, right))
            return Numbers(result, moments[0] if len(moments) == 1 else "double")
        if sign in ("/", "^"):
            return Numbers(
                (functions.quotient if sign == "/" else functions.power)(query, left, right)
            )
        if sign not in ("%%", "%/%") or isinstance(right, Sql) or not right or right % 1:
            raise FormulaError(f"in SQL, {sign} needs a constant whole number on its right")
        if sign == "%%":
            return Numbers(functions.remainder(query, left, right))
        return Numbers(functions.floor(query, left / right))

    def _compared(self, sign: str, x: Value, y: Value) -> Sql:
        if isinstance(x, Vector):
            return self._compared(sign.translate(str.maketrans("<>", "><")), y, x)
        if _kind(x) in _MOMENTS and _kind(y) == "character" and isinstance(y, Vector):
            seconds = pd.Timestamp(str(_one_value(y).texts()[0])).timestamp()
            y = Vector(
                _kind(x), np.array([seconds / (SECONDS_PER_DAY if _kind(x) == "date" else 1)])
            )
        if "character" not in (_kind(x), _kind(y)):
            if {_kind(x), _kind(y)} == set(_MOMENTS):
                raise FormulaError("SQL cannot compare a date with a time")
            return _COMPARISONS[sign](self.numbers(x), self._operand(y))
        left = self.labels(x)
        if not isinstance(y, Vector) or (sign not in ("==", "!=") and not left.is_ordered):
            raise FormulaError("SQL compares a text or a factor only with a constant, for equality")
        text = str(_one_value(y).texts()[0])
        if sign in ("==", "!="):
            return _COMPARISONS[sign](sql(left.codes([text], unseen=0)), 1)
        levels = _known_levels(left)
        return _COMPARISONS[sign](left.codes(levels), levels.index(text) + 1)

    def _contained(self, x: Value, table: Value) -> Sql | bool:
        if not isinstance(table, Vector):
            raise FormulaError("in SQL, %in% needs constants on its right")
        if "character" in (_kind(x), _kind(table)):
            left = self.labels(x)
            return holds(
                any_of(left.is_missing if t is None else left.has(t) for t in table.texts())
            )
        numbers = self._query.kept(self.numbers(x))
        found = holds(numbers.among(table.values[~table.missing()].tolist()))
        return any_of([found, bool(table.missing().any()) and numbers.is_null()])

    def _call(self, call: FunctionCall, constants: Constants) -> Value:
        name, query = call.function, self._query
        if name in ("poly", "scale", "ns", "bs"):
            return self._basis(call, constants)
        values = [(key, self.value(part)) for key, part in call.arguments]
        if name in ("pmin", "pmax"):
            skips = any(key and is_true("na.rm", _option(value)) for key, value in values)
            numbers = [self.numbers(value) for key, value in values if not key]
            return Numbers(
                functions.extreme(query, numbers, least=name == "pmin", skips_missing=skips)
            )
        if name == "interaction":
            given = _option(dict(values).get("sep"))
            separator = "." if given is None else one_text("sep", given)
            factors = [self.labels(value) for key, value in values if not key]
            return functools.reduce(functools.partial(labels.crossed, separator=separator), factors)
        if name == "cbind":
            return [self.numbers(value) for _, value in values]
        if name in _WITH_OPTIONS:
            method, parameters = _WITH_OPTIONS[name]
            return method(self, **_matched(values, parameters))
        if name == "cut":
            return self._cut(call, **_matched(values, _CUT_PARAMETERS))
        return self._of_one_value(name, values[0][1])

    def _of_one_value(self, name: str, x: Value) -> Value:
        if name in ("I", "offset"):
            return x
        if name in _SAME_LABELS:
            return self.labels(x)._replace(levels=None, is_ordered=False)
        if name == "is.na":
            is_text = isinstance(x, Labels | Untyped)
            return self._logical(
                self.labels(x).is_missing if is_text else self.numbers(x).is_null()
            )
        if name in ("as.numeric", "as.double", "as.integer") and isinstance(x, Labels):
            return Numbers(x.codes(_known_levels(x)).cast(self._query.dialect.double))
        if name in ("as.numeric", "as.double"):
            return Numbers(self.numbers(x))
        if name == "as.integer":
            whole = self._query.kept(functions.truncated(self._query, self.numbers(x)))
            return Numbers(case([((whole > -(2.0**31)) & (whole < 2.0**31), whole)]))
        if name == "as.logical":
            return self._logical(self.numbers(x) != 0)
        if name not in functions.OF_ONE_NUMBER:
            raise FormulaError(f"SQL has no {name}()")
        return Numbers(functions.OF_ONE_NUMBER[name](self._query, self.numbers(x)))

    def _log(self, x: Value, base: Value | None = None) -> Value:
        radix = one_number("base", _option(base), math.e)
        if radix in (2, 10):
            return self._of_one_value(f"log{radix:.0f}", x)
        natural = functions.log(self._query, self.numbers(x))
        return Numbers(natural if base is None else natural / math.log(radix))

    def _round(self, x: Value, digits: Value | None = None) -> Value:
        places = math.floor(one_number("digits", _option(digits), 0) + 0.5)
        return Numbers(functions.rounded(self._query, self.numbers(x), places))

    def _ifelse(self, test: Value, yes: Value, no: Value) -> Value:
        truth = self._query.kept(self.numbers(test))
        sides = [(truth != 0, yes), (truth == 0, no)]
        if "character" not in (_kind(yes), _kind(no)):
            kind: Kind = "logical" if _kind(yes) == _kind(no) == "logical" else "double"
            return Numbers(case((holding, self.numbers(side)) for holding, side in sides), kind)
        if any(isinstance(side, Labels) and side.levels for side in (yes, no)):
            raise FormulaError("ifelse() gives a factor's codes; put as.character() around it")
        texts = [(holding, self.labels(side)) for holding, side in sides]
        lacking = [all_of([holding, side.is_missing]) for holding, side in texts]
        return Labels(
            lambda label: any_of(all_of([holding, side.has(label)]) for holding, side in texts),
            any_of([truth.is_null(), *lacking]),
        )

    def _factor(self, x: Value, levels: Any = None, labels: Any = None, **others: Any) -> Value:
        given, renamed, excluded = _option(levels), _option(labels), _option(others.get("exclude"))
        if excluded is not None and not excluded.missing().all():
            raise FormulaError("SQL cannot exclude levels; give those to keep as levels=")
        if given is None:
            return self._of_one_value("as.factor", x)
        old = [text for text in given.texts() if text is not None]
        new = old if renamed is None else list(map(str, renamed.texts()))
        new = new if len(new) == len(old) else [f"{new[0]}{k + 1}" for k in range(len(old))]
        return self.labels(x).within(old, new)._replace(is_ordered=False)

    def _cut(self, call: FunctionCall, x: Value, breaks: Value, **options: Value) -> Value:
        limits = _option(breaks)
        assert limits is not None
        edges, numbers = np.sort(limits.values), self._query.kept(self.numbers(x))
        right = is_true("right", _option(options.get("right")), default=True)
        found = self._at(call, edges[1:] if right else edges[:-1])
        inside = [numbers <= edge if right else numbers < edge for edge in edges.tolist()]
        if is_true("include.lowest", _option(options.get("include_lowest"))):
            end = 0 if right else -1
            inside[end] = numbers < edges[end] if right else numbers <= edges[end]
        codes = self._query.kept(case(zip(inside, [None, *found.numbers().tolist()], strict=True)))
        if not found.is_coded:
            return Numbers(codes)
        known = {level: code for code, level in enumerate(found.levels, start=1)}
        return Labels(
            lambda label: label in known and codes == known[label],
            codes.is_null(),
            found.levels,
            found.kind == "ordered",
        )

    def _basis(self, call: FunctionCall, constants: Constants) -> Matrix:
        query, name = self._query, call.function
        x = query.kept(self.numbers(self.value(call.arguments[_place_of_x(call)].value)))
        if name == "poly" and any(key and "raw".startswith(key) for key, _ in call.arguments):
            probe = self._at(call, np.arange(2.0, 30), dict(constants)).values
            if probe[0, 0] == 2:
                return [functions.power(query, x, k + 1.0) for k in range(probe.shape[1])]
        if not constants.keys() & {"centres", "center", "knots"}:
            raise FormulaError(f"SQL has {name}() only of one variable, and as a term of its own")
        if name == "poly":
            return bases.orthogonal_polynomials(query, x, constants)
        if name == "scale":
            return [(x - float(constants["center"])) / float(constants["scale"])]

        def basis_at(points: Floats) -> Floats:
            return self._at(call, points, constants).values

        return bases.splines(query, x, constants["knots"], basis_at, natural=name == "ns")

    def _at(self, call: FunctionCall, points: Floats, constants: Constants | None = None) -> Vector:
        """The call's value where its x has these values."""
        arguments = list(call.arguments)
        arguments[_place_of_x(call)] = Argument("x", Name(" x"))
        scope = Scope(pd.DataFrame({" x": points}), self._env)
        with warnings.catch_warnings(action="ignore"):
            return scope.evaluate(replace(call, arguments=tuple(arguments)), constants)


_FACTOR_PARAMETERS = ("x", "levels", "labels", "exclude", "ordered")
_CUT_PARAMETERS = ("x", "breaks", "labels", "include_lowest", "right", "dig_lab", "ordered_result")
_WITH_OPTIONS: dict[str, tuple[Callable[..., Value], tuple[str, ...]]] = {
    "log": (Translator._log, ("x", "base")),
    "round": (Translator._round, ("x", "digits")),
    "ifelse": (Translator._ifelse, ("test", "yes", "no")),
    "factor": (Translator._factor, _FACTOR_PARAMETERS),
    "ordered": (Translator._factor, _FACTOR_PARAMETERS),
}


def _matched(values: list[tuple[str | None, Value]], names: tuple[str, ...]) -> dict[str, Value]:
    """The arguments of a call that the fit has accepted, by their full names."""
    named = {
        next(name for name in names if name.startswith(key.replace(".", "_"))): value
        for key, value in values
        if key
    }
    free = [name for name in names if name not in named]
    return named | dict(zip(free, (value for key, value in values if not key), strict=False))


def _place_of_x(call: FunctionCall) -> int:
    keys = [key for key, _ in call.arguments]
    return keys.index("x") if "x" in keys else keys.index(None)


def _kind(value: Value) -> Kind:
    if isinstance(value, Labels) or (isinstance(value, Vector) and value.is_coded):
        return "character"
    return value.kind if isinstance(value, Numbers | Vector) else "double"


def _option(value: Value | None) -> Vector | None:
    """An argument that must be the same for all rows; R's NULL is None."""
    if value is not None and not isinstance(value, Vector):
        raise FormulaError("in SQL, the options of a function must be constants")
    return value if value is not None and len(value) else None


def _one_value(constant: Vector) -> Vector:
    if len(constant) != 1 or constant.is_matrix:
        raise FormulaError(
            "R repeats a constant of several values along the rows, which SQL cannot"
        )
    return constant


def _known_levels(factor: Labels) -> tuple[str, ...]:
    if factor.levels is None:
        raise FormulaError("the codes of this factor depend on the other rows")
    return factor.levels
