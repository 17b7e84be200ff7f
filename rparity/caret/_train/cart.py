"""`train`'s three methods for rpart."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rparity._core.errors import FitError, RQuirkWarning, listing, warn
from rparity._core.model.engines import ENGINES
from rparity._core.model.model import Model
from rparity._core.random.sampling import sample
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector
from rparity.caret._train.methods import Candidate, Grid, Method, Predictor
from rparity.caret._train.rows import OUTCOME, Rows

_GREATEST_DEPTH = 30


@dataclass(frozen=True, eq=False)
class _AtNodes(Predictor):
    """The fitted values of the nodes at which the rows stop."""

    lines: Ints  # of the tree's `frame`

    def predicted(self) -> Vector:
        values, levels = self.model.frame["yval"].to_numpy()[self.lines], self.response.levels
        return (
            Vector("factor", values.astype(int) - 1, levels) if levels else Vector("double", values)
        )

    def probabilities(self) -> Floats:
        # The class, the counts and the shares, which end at the last class that has rows.
        values = self.model.frame.filter(like="yval2.V").to_numpy()
        shares = values[self.lines, values.shape[1] // 2 + 1 :]
        return np.pad(shares, [(0, 0), (0, len(self.response.levels) - shares.shape[1])])


def _paths(ends: Ints, numbers: pd.Index) -> Ints:
    """For each end, the lines of the nodes from the root to it, which then repeats."""
    depths = np.frexp(ends)[1] - 1
    ancestors = ends[:, None] >> np.maximum(depths[:, None] - np.arange(depths.max() + 1), 0)
    return numbers.get_indexer(ancestors.ravel()).reshape(ancestors.shape)


class Untuned(Method):
    """Plain rpart. Despite R's name for it, rpart1SE, it prunes nothing."""

    title = "CART"
    engine = "rpart"
    control_argument = "control"
    takes_weights = False


class ByComplexity(Untuned):
    """One large tree for each resample, pruned to each candidate."""

    parameters: ClassVar[tuple[str, ...]] = ("cp",)
    takes_weights = True

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        super().__init__(arguments)
        self._pilot: tuple[Rows, Model] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pilot": None}  # a worker has no use for it

    @classmethod
    def _loose(cls, controls: dict[str, Any]) -> dict[str, Any]:
        if controls:
            warn(
                f"As in R, this method ignores {listing(controls)}. "
                "Pass control=rpart_control(...) instead.",
                RQuirkWarning,
            )
        return {}

    def _pilot_table(self, rows: Rows, column: str) -> np.ndarray:
        """A column of the table of the largest tree, which knows nothing of the other arguments."""
        pilot = ENGINES[self.engine].fit(f"{OUTCOME} ~ .", rows.with_outcome(), cp=0, xval=0)
        sample(len(pilot.where))  # R deals the rows into folds, whose errors it does not use
        self._pilot = rows, pilot
        return pilot.cptable[column].to_numpy()

    def grid(self, rows: Rows, length: int) -> Grid:
        """The first complexities at which the pilot is pruned."""
        found = self._pilot_table(rows, "CP")
        too_few = len(found) < length
        return {"cp": np.linspace(found.min(), found.max(), length) if too_few else found[:length]}

    def random_grid(self, rows: Rows, length: int) -> Grid:
        """Any of those complexities."""
        return {"cp": sample(self._pilot_table(rows, "CP"), length, replace=True)}

    def jobs(self, candidates: list[Candidate]) -> list[list[Candidate]]:
        """One, from the largest tree to the smallest."""
        return [sorted(candidates, key=self.simplicity, reverse=True)]

    def simplicity(self, candidate: Candidate) -> Any:
        """The smallest tree."""
        return -candidate["cp"]

    def fit(self, rows: Rows, candidate: Candidate) -> Model:
        """It is used for predictions alone, so it keeps only the splits that these need."""
        return self._fitted(rows, **self._control(**candidate, xval=0, maxcompete=0))

    def final_fit(self, rows: Rows, candidate: Candidate) -> Model:
        """The largest tree, pruned."""
        is_pilot = self._pilot and self._pilot[0] is rows and rows.weights is None
        if self._pilot and is_pilot and not self.arguments:
            return self._pilot[1].prune(candidate["cp"])
        return self._fitted(rows, **self._control(cp=0, xval=0)).prune(candidate["cp"])

    def predictors(self, whole: Predictor, job: list[Candidate]) -> list[Predictor]:
        """The tree as it is, and then pruned. The rows go down it once for all."""
        frame = whole.model.frame
        ends, places = np.unique(whole.model._leaf(whole.x), return_inverse=True)
        paths = _paths(ends, frame.index)
        complexities = frame["complexity"].to_numpy()[paths]
        complexities[:, -1] = -np.inf
        found: list[Predictor] = []
        for cp in [-np.inf, *(self._cp(whole.model, candidate) for candidate in job[1:])]:
            stops = paths[np.arange(len(ends)), (complexities <= cp).argmax(axis=1)]
            found.append(_AtNodes(whole.model, whole.x, whole.response, stops[places]))
        return found

    def _cp(self, model: Model, candidate: Candidate) -> float:
        return candidate["cp"]


class ByDepth(ByComplexity):
    """Tuned by depth, which R takes for a number of splits when it prunes."""

    parameters = ("maxdepth",)

    def grid(self, rows: Rows, length: int) -> Grid:
        """The pilot's first numbers of splits."""
        depths = self._depths(rows)
        if len(depths) < length:
            warn(f"The initial fit gives only {len(depths)} values of maxdepth for the grid.")
        return {"maxdepth": depths[:length]}

    def random_grid(self, rows: Rows, length: int) -> Grid:
        """Any of those numbers."""
        return {"maxdepth": sample(self._depths(rows), length, replace=True)}

    def _depths(self, rows: Rows) -> np.ndarray:
        splits = self._pilot_table(rows, "nsplit").astype(int)
        depths = splits[(splits >= 1) & (splits <= _GREATEST_DEPTH)]
        if not len(depths):
            raise FitError("The initial tree has no split, so it gives no grid. Pass tuneGrid.")
        return depths

    def simplicity(self, candidate: Candidate) -> Any:
        """The least depth."""
        return candidate["maxdepth"]

    def final_fit(self, rows: Rows, candidate: Candidate) -> Model:
        """With a true limit on the depth."""
        return self._fitted(rows, **self._control(**candidate, xval=0))

    def _cp(self, model: Model, candidate: Candidate) -> float:
        cp, splits = (model.cptable[name].to_numpy() for name in ("CP", "nsplit"))
        if len(cp) == 1:
            raise FitError("The tree has no split, so it cannot be pruned to a lesser depth.")
        return float(np.interp(candidate["maxdepth"], splits, cp, right=0.99 * cp.min()))
