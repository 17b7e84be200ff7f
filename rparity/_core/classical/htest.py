"""The result of every classical test: R's class `htest`."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rparity._core.results import Components, Printout
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_number, format_numbers, format_p_values
from rparity._core.values.layout import named_vector_lines

ALTERNATIVES = ("two.sided", "less", "greater")
_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}
_LINE_WIDTH = 71

Named = Mapping[str, float]


class HTest(Components, Printout):
    """A hypothesis test, which prints as in R. A component that the test lacks is None.

    Attributes:
        method: The test's title.
        data_name: The words after `data:`.
        statistic: The test statistic.
        statistic_name: Its name in R, such as `t` or `X-squared`.
        parameter: The degrees of freedom or the like; a Series where there are several.
        parameter_names: Their names in R.
        p_value: The p-value.
        conf_int: The lower and the upper confidence limit.
        conf_level: The level of these limits.
        estimate: The estimates, with R's names.
        null_value: The values under the null hypothesis, with R's names.
        alternative: "two.sided", "less" or "greater", or a test's own words.
        stderr: The standard error behind a t statistic.
    """

    def __init__(
        self,
        method: str,
        data_name: str,
        p_value: float,
        *,
        statistic: tuple[str, float] | None = None,
        parameter: Named | None = None,
        conf_int: ArrayLike | None = None,
        conf_level: float | None = None,
        estimate: Named | None = None,
        null_value: Named | None = None,
        alternative: str | None = None,
        stderr: float | None = None,
        missing: str = "NaN",
    ) -> None:
        """A parameter that is an `int` prints as R's integers do; a NaN prints as `missing`."""
        self.method = method
        self.data_name = data_name
        self.p_value = float(p_value)
        self.statistic_name = statistic[0] if statistic else None
        self.statistic = float(statistic[1]) if statistic else None
        self._parameters = dict(parameter or {})
        self.parameter_names = list(self._parameters)
        self.conf_int: Floats | None = None if conf_int is None else np.array(conf_int, float)
        self.conf_level = None if conf_int is None else conf_level
        self.estimate = _series(estimate)
        self.null_value = _series(null_value)
        self.alternative = alternative
        self.stderr = None if stderr is None else float(stderr)
        self._missing = missing
        self._p_is_true = p_value is True

    @property
    def parameter(self) -> float | pd.Series | None:
        """The degrees of freedom or the like; a Series where there are several."""
        if len(self._parameters) == 1:
            return float(*self._parameters.values())
        return _series(self._parameters)

    def _text(self) -> str:
        lines = ["", *(f"\t{line}" for line in _wrapped(self.method)), ""]
        lines += [f"data:  {self.data_name}", *_wrapped(", ".join(self._findings()))]
        lines += self._hypothesis_lines()
        if self.conf_int is not None and self.conf_level is not None:
            lines.append(f"{format_number(100 * self.conf_level)} percent confidence interval:")
            lines.append(" " + " ".join(format_numbers(self.conf_int, missing=self._missing)))
        if self.estimate is not None:
            lines += ["sample estimates:", *self._vector_lines(self.estimate)]
        return "\n".join([*lines, ""])

    def _findings(self) -> list[str]:
        findings = []
        if self.statistic is not None:
            shown = format_number(self.statistic, 5, missing=self._missing)
            findings.append(f"{self.statistic_name} = {shown}")
        texts = _parameter_texts(list(self._parameters.values()))
        findings += [f"{name} = {text}" for name, text in zip(self._parameters, texts, strict=True)]
        p_value = "TRUE" if self._p_is_true else format_p_values([self.p_value], 4)[0]
        return [*findings, f"p-value {p_value if p_value.startswith('<') else '= ' + p_value}"]

    def _hypothesis_lines(self) -> list[str]:
        if self.alternative is None:
            return []
        bare = f"alternative hypothesis: {self.alternative}"
        if self.null_value is None:
            return [bare]
        if len(self.null_value) > 1:
            return [bare, "null values:", *self._vector_lines(self.null_value)]
        name, value = self.null_value.index[0], format_number(self.null_value.iloc[0])
        return [f"alternative hypothesis: true {name} is {_RELATIONS[self.alternative]} {value}"]

    def _vector_lines(self, values: pd.Series) -> list[str]:
        return named_vector_lines(list(values.index), format_numbers(values, missing=self._missing))


def _series(values: Named | None) -> pd.Series | None:
    return pd.Series(list(values.values()), list(values), dtype=float) if values else None


def _parameter_texts(values: Sequence[float]) -> list[str]:
    if all(isinstance(value, int | np.integer) for value in values):
        return [str(value) for value in values]
    return format_numbers(values, 5)


def _wrapped(text: str) -> list[str]:
    words = " ".join(text.split())
    return textwrap.wrap(words, _LINE_WIDTH, break_long_words=False, break_on_hyphens=False)
