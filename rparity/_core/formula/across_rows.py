"""Whether a row's prediction depends on the other rows of the new data, as with `mean(x)`."""

from collections.abc import Iterable

from rparity._core.formula.replay import READING_CODES, Replay
from rparity._core.formula.syntax import (
    Chain,
    Expression,
    FunctionCall,
    Group,
    Keyword,
    Name,
    names_in,
    parts,
)

# Functions whose first argument goes row by row, and whose others are options.
_BY_FIRST_ARGUMENT = frozenset(
    [
        *("factor", "as.factor", "ordered", "as.ordered", "relevel", "addNA", "droplevels", "C"),
        *("cut", "[", "as.Date", "substr", "scale", "ns", "bs"),
    ]
)
_BY_EVERY_ARGUMENT = frozenset(
    [
        *("I", "offset", "cbind", "ifelse", "is.na", "is.finite", "xor", "pmin", "pmax"),
        *(
            "as.numeric",
            "as.double",
            "as.integer",
            "as.logical",
            "as.character",
            "as.vector",
            "unclass",
        ),
        *("log", "log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sign"),
        *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "qlogis", "plogis"),
        *("round", "signif", "floor", "ceiling", "trunc", "rowSums", "rowMeans"),
        *("nchar", "toupper", "tolower", "paste", "paste0", "difftime"),
        *("interaction", "strata", "cluster", "poly", "polym"),
    ]
)
_FINDING_LEVELS = ("factor", "as.factor", "ordered", "as.ordered", "addNA", "droplevels")
_CROSSING_LEVELS = ("interaction", "strata")
_NOT_TEXT = ("date", "datetime", "integer", "double")
_LEARNING = ("poly", "polym", "scale", "ns", "bs")


def across_rows(replay: Replay, labels: Iterable[str]) -> list[str]:
    """Those of these variables that look across rows. In doubt, a variable is said to."""
    judge = _Judge(replay)
    recipes = {label: replay.recipes[label] for label in labels}
    return [
        label
        for label, (expression, constants, _) in recipes.items()
        if not judge.goes_by_row(expression, is_fitted=bool(constants))
    ]


class _Judge:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay

    def goes_by_row(
        self, part: Expression, *, is_fitted: bool = False, codes_matter: bool = False
    ) -> bool:
        if self._is_constant(part):
            return self._is_single(part)  # several would be repeated along the rows
        match part:
            case Name(name):
                return name not in self._replay.env  # which would hold the training rows
            case FunctionCall():
                return self._call_goes_by_row(part, is_fitted, codes_matter)
            case Chain(first, (("%in%", table),)):
                return self._is_constant(table) and self.goes_by_row(first)
            case Chain(_, links):
                signs = {sign for sign, _ in links}
                if signs & {":", "%in%"} or ("-" in signs and self._count_times(part) > 1):
                    return False
                codes_matter = bool(signs - {"==", "!="})
        return all(self.goes_by_row(inner, codes_matter=codes_matter) for inner in parts(part))

    def _call_goes_by_row(self, call: FunctionCall, is_fitted: bool, codes_matter: bool) -> bool:
        name, (first, *options) = call.function, parts(call)
        named = {key: value for key, value in call.arguments if key}
        unnamed = [value for key, value in call.arguments[1:] if not key]
        if name in _LEARNING and not is_fitted and "raw" not in named:
            return False
        if name in _FINDING_LEVELS and not unnamed and "levels" not in named:
            if codes_matter or any("labels".startswith(key) for key in named):
                return False
        elif (name in _CROSSING_LEVELS and codes_matter) or (name == "strata" and options):
            return False
        if name == "cut" and self._is_single(named.get("breaks") or options[0]):
            return False
        if name == "[" and options[:1] != [Keyword("")]:
            return False
        if name == "as.Date" and not options and self._kind(first) not in _NOT_TEXT:
            return False  # the first text settles the format of all
        if name == "difftime" and "units" not in named:
            return False
        codes_matter = name in READING_CODES or (codes_matter and name in ("I", "relevel", "C"))
        if name in _BY_FIRST_ARGUMENT:
            are_fixed = is_fitted or name == "C" or all(map(self._is_constant, options))
            return are_fixed and self.goes_by_row(first, codes_matter=codes_matter)
        return name in _BY_EVERY_ARGUMENT and all(
            self.goes_by_row(inner, codes_matter=codes_matter) for inner in parts(call)
        )

    def _is_constant(self, part: Expression) -> bool:
        replay = self._replay
        return all(
            name not in replay.columns
            and name not in replay.by_row
            and (name in replay.env or name in ("T", "F", "pi"))
            for name in names_in(part)
        )

    def _is_single(self, part: Expression) -> bool:
        return self._is_constant(part) and len(self._replay.scope({}).evaluate(part)) <= 1

    def _count_times(self, part: Expression) -> int:
        """Between times R picks a unit from the values, but between dates it is always days."""
        kinds = [*map(self._kind, parts(part))]
        return kinds.count("datetime") + kinds.count("date") * ("datetime" in kinds)

    def _kind(self, part: Expression) -> str:
        match part:
            case Name(name) if name in (known := self._replay.env | self._replay.columns):
                return known[name].kind
            case FunctionCall("as.Date"):
                return "date"
            case Group(inner):
                return self._kind(inner)
        return ""
