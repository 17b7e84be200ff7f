"""caret's `preProcess`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import argument_names, refuse_unknown, strict
from rparity._core.classical.summary import number_summary
from rparity._core.formula.x_and_y import as_table
from rparity._core.results import Components, Printout
from rparity._core.values.arithmetic import round_to
from rparity._core.values.format import number_label
from rparity._core.values.names import collated
from rparity.caret._preparing.estimates import Estimates, Options, checked_steps, estimated

_WORDS = {
    "BoxCox": "Box-Cox transformation",
    "YeoJohnson": "Yeo-Johnson transformation",
    "center": "centered",
    "scale": "scaled",
    "medianImpute": "median imputation",
    "pca": "principal component signal extraction",
}
_MOST_LISTED_EXPONENTS = 10


def step_words(step: str, options: Options) -> str:
    """What R calls a step in print."""
    if step == "range":
        return "re-scaling to [{}, {}]".format(*map(number_label, options.rangeBounds))
    return _WORDS.get(step, step)


@dataclass(frozen=True, eq=False, repr=False)
class PreProcess(Printout, Components):
    """Transformations of predictors, with their estimates. That of an unused step is None."""

    _estimates: Estimates

    @property
    def method(self) -> dict[str, list[str]]:
        """The columns of each step, and those that are ignored or removed."""
        return {step: list(names) for step, names in self._estimates.columns.items()}

    @property
    def mean(self) -> pd.Series | None:
        """What centring subtracts."""
        return self._series("center")

    @property
    def std(self) -> pd.Series | None:
        """What scaling divides by."""
        return self._series("scale")

    @property
    def median(self) -> pd.Series | None:
        """What fills in missing values."""
        return self._series("medianImpute")

    @property
    def bc(self) -> pd.Series | None:
        """The exponents of the Box-Cox transformation."""
        return self._series("BoxCox")

    @property
    def yj(self) -> pd.Series | None:
        """The exponents of the Yeo-Johnson transformation."""
        return self._series("YeoJohnson")

    @property
    def ranges(self) -> pd.DataFrame | None:
        """Each column's least and greatest value, as two rows."""
        figures = self._estimates.figures.get("range")
        return None if figures is None else pd.DataFrame(figures)

    @property
    def rotation(self) -> pd.DataFrame | None:
        """The loadings of the principal components."""
        figures = self._estimates.figures.get("pca")
        return None if figures is None else pd.DataFrame(figures).rename(lambda n: f"PC{n + 1}").T

    @property
    def numComp(self) -> int | None:
        """The number of principal components."""
        return None if self.rotation is None else self.rotation.shape[1]

    def _series(self, step: str) -> pd.Series | None:
        figures = self._estimates.figures.get(step)
        return None if figures is None else pd.Series({n: each[0] for n, each in figures.items()})

    @strict
    def predict(self, newdata: Any) -> pd.DataFrame:
        """Transform rows by the estimates.

        Args:
            newdata: A data frame. Its other columns stay as they are.

        Returns:
            A new data frame, on the index of `newdata`.

        Examples:
            >>> from rparity.caret import preProcess
            >>> preProcess({"a": [2, 4, 6]}).predict({"a": [8]})["a"].tolist()
            [2.0]
        """
        return self._estimates.applied(as_table(newdata, "newdata"))

    def _text(self) -> str:
        columns, options = self._estimates.columns, self._estimates.options
        count = len({name for names in columns.values() for name in names})
        done = {"ignore": "ignored", "remove": "removed"}
        steps = [
            f"  - {done.get(s, step_words(s, options))} ({len(n)})" for s, n in columns.items()
        ]
        lines = [f"Created from {self._estimates.complete_rows} samples and {count} variables", ""]
        text = "\n".join([*lines, "Pre-processing:", *collated(steps), "", ""])
        for step, exponents in (("BoxCox", self.bc), ("YeoJohnson", self.yj)):
            if exponents is not None:
                text += f"Lambda estimates for {_WORDS[step]}:\n{_listed(exponents)}\n"
        if self.numComp and options.pcaComp:
            text += f"PCA used {options.pcaComp} components as specified"
        elif self.numComp:
            share = number_label(100 * options.thresh)
            text += (
                f"PCA needed {self.numComp} components to capture {share} percent of the variance"
            )
        return text.removesuffix("\n")


def _listed(exponents: pd.Series) -> str:
    if len(exponents) > _MOST_LISTED_EXPONENTS:
        return f"{number_summary(np.asarray(exponents))!r}\n"
    return ", ".join(map(number_label, round_to(exponents, 2)))


@strict
def preProcess(
    x: Any, method: str | Sequence[str] = ("center", "scale"), **options: Any
) -> PreProcess:
    """Estimate transformations of the numeric columns, to apply to these and to new rows.

    Args:
        x: A data frame.
        method: The steps, which always apply in this order: the filters "zv", "nzv" and "corr";
            "BoxCox", "YeoJohnson", "center", "scale", "range", "medianImpute" and "pca".
        options: `freqCut` and `uniqueCut` for "nzv"; `cutoff` for "corr"; `fudge` and `numUnique`
            for "BoxCox"; `rangeBounds` for "range"; `thresh` or `pcaComp` for "pca".

    Returns:
        The estimates, with `predict`.

    Examples:
        >>> preProcess({"a": [2, 4, 6]}, "range").predict({"a": [3, 8]})["a"].tolist()
        [0.25, 1.5]
    """
    refuse_unknown("preProcess", options, argument_names(Options, preProcess))
    steps = checked_steps("method", method)
    return PreProcess(estimated(as_table(x, "x"), steps, Options(**options)))
