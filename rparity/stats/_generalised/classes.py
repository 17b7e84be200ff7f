"""A fitted glm."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from rparity._core.formula.request import Request
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.linear.classifier import boundary, cost_history, row_costs
from rparity._core.regression.linear.from_r import glm_from_r
from rparity._core.regression.linear.generalised import GeneralisedModel
from rparity._core.regression.linear.records import Options
from rparity._core.rfile.objects import RObject
from rparity._core.values.vector import Vector
from rparity.stats._generalised.fit import fit_glm, glm_call

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Glm(GeneralisedModel):
    """A generalised linear model, as `glm` returns it."""

    engine = "glm"

    @classmethod
    def _fitted(
        cls, request: Request, family: Family, options: Options, starts: Mapping[str, Vector]
    ) -> Self:
        given = request, family, options, starts
        return cls(glm_call(*given), *fit_glm(*given))._checked()

    @classmethod
    def _from_r(cls, item: RObject) -> Self:
        return cls(*glm_from_r(item, "stats", "glm"))._with_aic(item["aic"].numbers().item())

    def _refitted_to(self, request: Request) -> Self:
        return self._fitted(request, self.family(), self._parameters.options, self._starts())

    def _arguments(self) -> dict[str, Any]:
        options = self._parameters.options
        shared = {"singular_ok": options.singular_ok, "contrasts": options.contrasts}
        own = {"family": self.family(), "control": self.control, "method": self.method}
        return shared | own | self._starts()

    def _echo(self) -> str:
        call = self._call
        if self.method == "gradient":
            call = replace(call, arguments=call.arguments | {"control": None, "method": "gradient"})
        return call.echo()

    @property
    def history(self) -> pd.Series:
        """The total cost after each iteration; for gradient descent, also at the start."""
        return cost_history(self._fit).iloc[0 if self.method == "gradient" else 1 :]

    def cost(self) -> pd.Series:
        """Each row's negative log-likelihood. The fit makes their sum as small as it can be."""
        return self._fit.padded(row_costs(self._fit, self._fit.observed.means))

    def boundary(self, threshold: float = 0.5) -> float | list[float] | pd.Series:
        """Where the probability of a binomial model crosses a threshold.

        Args:
            threshold: The probability.

        Returns:
            For one numeric input, its value there; if a curve crosses several times within the
            data, or never, a list of the values. For several inputs, the coefficients of the
            equation `(Intercept) + b1 * x1 + b2 * x2 + ... = 0`.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
            >>> round(m.boundary(), 2)
            2.99
        """
        self._require_data("boundary()")
        return boundary(self._fit, threshold)

    def plot_history(self, *, ax: "Axes | None" = None) -> "Axes":
        """The total cost against the iteration.

        Args:
            ax: Where to draw; by default in a new figure.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
            >>> m.plot_history().get_xlabel()
            'iteration'
        """
        from rparity._core.regression.linear.fit_plots import draw_history

        return draw_history(self.history, ax)
