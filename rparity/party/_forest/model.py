"""party's fitted forest."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number, truncated
from rparity._core.conditional.forest import ConditionalForest, Targets, indicators
from rparity._core.conditional.neighbours import Neighbours, shared_leaves
from rparity._core.conditional.parts import Parameters
from rparity._core.conditional.routing import party_nodes
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.model.probe import Probe
from rparity._core.random.stream import current_stream
from rparity._core.runtime.job import Job
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.frames import row_label
from rparity._core.values.vector import Vector
from rparity.party._calls import PartyCall
from rparity.party._forest.controls import ForestControl
from rparity.party._forest.importance import Conditions, by_random_children, by_shuffles
from rparity.party._forest.losses import Loss, brier_loss, point_loss


@dataclass(frozen=True, eq=False, kw_only=True)
class ForestParameters(Parameters):
    """`tree` holds all trees, one after another."""

    control: ForestControl
    guesses: Floats  # for each node, its mean or class while it grew; none for survival


class RandomForest(ConditionalForest):
    """A forest of conditional inference trees, as party's `cforest` grows it."""

    engine = "cforest"
    _call: PartyCall
    _parameters: ForestParameters

    def predict(
        self,
        newdata: Any = None,
        type: str = "response",
        *,
        OOB: bool = False,
        mincriterion: float = 0,
    ) -> pd.Series | pd.DataFrame:
        """Predict from the training responses, under the forest's `weights`.

        Args:
            newdata: The rows; by default those of the fit.
            type: "response" for the mean, the most probable class or the median survival time;
                "prob" for `treeresponse`, which is also what several responses give.
            OOB: Predict each training row by the trees that were grown without it.
            mincriterion: A tree in which the row meets a weaker split counts for nothing.

        Returns:
            A value or a row of values for each row.

        Examples:
            >>> from rparity import datasets, party, set_seed
            >>> set_seed(1)
            >>> forest = party.cforest("mpg ~ wt + hp", datasets.mtcars(), ntree=9, mtry=1)
            >>> forest.predict({"wt": 2, "hp": 90}).round(2).tolist()
            [25.42]
        """
        kind = choice("type", type, ("response", "prob"))
        if kind == "prob" or len(self._observed.responses) > 1:
            return self.treeresponse(newdata, OOB=OOB, mincriterion=mincriterion)
        points = self._points(self._targets(newdata, OOB, mincriterion))
        return points.cat.as_unordered() if self._task() == "classification" else points

    def treeresponse(
        self, newdata: Any = None, *, OOB: bool = False, mincriterion: float = 0
    ) -> pd.Series | pd.DataFrame:
        """The estimated distribution of each row's response.

        Args:
            newdata: The rows; by default those of the fit.
            OOB: As in `predict`.
            mincriterion: As in `predict`.

        Returns:
            For each row the mean, the class shares or a `SurvivalCurve`.

        Examples:
            >>> from rparity import datasets, party, set_seed
            >>> set_seed(1)
            >>> forest = party.cforest("Species ~ .", datasets.iris(), ntree=9, mtry=2)
            >>> forest.treeresponse(OOB=False).iloc[70].round(2).tolist()
            [0.03, 0.33, 0.64]
        """
        targets, blocks = self._targets(newdata, OOB, mincriterion), []
        if self._task() == "survival":
            return self._objects(self._curves(targets), targets)
        for place, column in enumerate(self._parameters.responses):
            block = (self._shares if column.type.is_factor else self._points)(targets, place)
            if self._task() != "other":
                return block
            blocks.append(block.add_prefix(f"{column.name}.") if block.ndim == 2 else block)
        return pd.concat(blocks, axis=1)

    def weights(
        self, newdata: Any = None, *, OOB: bool = False, mincriterion: float = 0
    ) -> pd.DataFrame:
        """The weights of the training rows. Each tree spreads 1 over the rows of a row's leaf.

        Args:
            newdata: The rows; by default those of the fit.
            OOB: As in `predict`.
            mincriterion: As in `predict`.

        Returns:
            A row for each row, and a column for each training row.

        Examples:
            >>> from rparity import datasets, party
            >>> party.cforest("mpg ~ wt", datasets.mtcars(), ntree=9, mtry=1).weights().shape
            (32, 32)
        """
        neighbours, labels = self._targets(newdata, OOB, mincriterion)
        return pd.DataFrame(neighbours.matrix(), labels, self._observed.labels, copy=False)

    def where(self, newdata: Any = None, *, mincriterion: float = 0) -> pd.DataFrame:
        """The number of each row's leaf in each tree.

        Args:
            newdata: The rows; by default those of the fit.
            mincriterion: A new row stops at the first node whose criterion is below this.

        Returns:
            A row for each row, and a column for each tree, numbered from 1.

        Examples:
            >>> from rparity import datasets, party
            >>> party.cforest("mpg ~ wt", datasets.mtcars(), ntree=9, mtry=1).where().shape
            (32, 9)
        """
        leaves, labels = self._reached(newdata, 0 if newdata is None else mincriterion)
        return self._by_tree(leaves, labels) + 1

    def proximity(self, newdata: Any = None) -> pd.DataFrame:
        """For each pair of rows, the share of the trees in which they have the same leaf.

        Args:
            newdata: The rows; by default those of the fit.

        Returns:
            A square table.

        Examples:
            >>> from rparity import datasets, party
            >>> party.cforest("mpg ~ wt", datasets.mtcars(), ntree=9, mtry=1).proximity().shape
            (32, 32)
        """
        leaves, labels = self._reached(newdata, 0)
        shares = shared_leaves(leaves)
        shares /= self.ntree
        return pd.DataFrame(shares, labels, labels, copy=False)

    def varimp(
        self,
        *,
        mincriterion: float = 0,
        conditional: bool = False,
        threshold: float = 0.2,
        nperm: int = 1,
        OOB: bool = True,
        pre1_0_0: bool | None = None,
    ) -> pd.Series:
        """By how much a tree's loss rises, on average, when an input is disturbed at random.

        The loss is the squared error, the share of wrong classes or the integrated Brier score.

        Args:
            mincriterion: A row stops at the first node whose criterion is below this.
            conditional: Shuffle an input only among rows that the tree finds alike in the inputs
                on which it depends (Strobl et al., 2008, BMC Bioinformatics 9, 307).
            threshold: It depends on those whose test has 1 - p above this.
            nperm: How often each input of each tree is disturbed.
            OOB: Score a tree on the rows that it was grown without, or else on all.
            pre1_0_0: Shuffle the input's values. Otherwise a split on it sends rows at random.

        Returns:
            The importance of each input.

        Examples:
            >>> from rparity import datasets, party, set_seed
            >>> set_seed(1)
            >>> forest = party.cforest("Species ~ .", datasets.iris(), ntree=9, mtry=2)
            >>> forest.varimp().round(2).tolist()
            [0.15, 0.01, 0.23, 0.2]
        """
        least, repeats = float(number("mincriterion", mincriterion)), truncated("nperm", nperm, 1)
        shuffles = flag("conditional", conditional) or flag("pre1_0_0", pre1_0_0 or False)
        self._check_importance(shuffles, flag("OOB", OOB))
        inputs = self._variables("Conditional importance") if conditional else []
        conditions = Conditions(inputs, number("threshold", threshold, 0, 1))
        rises = self._rises(least, repeats, OOB, conditions if shuffles else None)
        if conditions.logical:
            warn(
                f"As in party, an input that depends on the logical {conditions.logical} is "
                "conditioned on nothing in a tree that splits on that. Make it a factor.",
                RQuirkWarning,
            )
        names = [column.name for column in self._parameters.inputs]
        return pd.Series(rises / (self.ntree * repeats), names, name="importance")

    def _rises(
        self, least: float, repeats: int, out_of_bag: bool, conditions: Conditions | None
    ) -> Floats:
        """For each input, the sum over trees and repeats. With `conditions` it is shuffled."""
        samples, stream = self._observed, current_stream()
        rises = np.zeros(len(samples.columns))
        # For survival R sends rows at random without saving the stream.
        is_unsaved = self._task() == "survival" and conditions is None
        lent = stream.lent_unsaved() if is_unsaved else stream.lent()
        with lent as state, Job("varimp", self.ntree) as job:
            for position, tree in enumerate(self._trees):
                scored = np.flatnonzero((samples.counts[position] == 0) | (not out_of_bag))
                nodes = party_nodes(tree, samples.columns, least)
                loss = self._loss(position, nodes, scored)
                undisturbed, given = (
                    loss(nodes[scored]),
                    (tree, samples.columns, scored, least, state),
                )
                disturber = (
                    by_shuffles(*given, conditions) if conditions else by_random_children(*given)
                )
                for variable in tree.primary_splits():
                    disturbed = disturber(variable)
                    rises[variable] += sum(loss(disturbed()) - undisturbed for _ in range(repeats))
                job.advance()
        return rises

    def _check_importance(self, shuffles: bool, out_of_bag: bool) -> None:
        samples = self._observed
        if len(samples.responses) > 1:
            raise ArgumentError("party's varimp needs a forest with one response.")
        incomplete = [column.name for column in self._parameters.inputs if not column.complete]
        if shuffles and incomplete:
            raise DataError(
                f"{incomplete[0]} has missing values, which party refuses with conditional=True "
                "or pre1_0_0=True. Drop those rows, or use partykit's cforest."
            )
        if out_of_bag and samples.counts.all(axis=1).any():
            raise ArgumentError("Some tree was grown on all rows, so varimp needs OOB=False.")
        if (samples.weights != 1).any():
            warn("'varimp' with non-unity weights might give misleading results")

    def _loss(self, position: int, nodes: Ints, scored: Ints) -> Loss:
        response, size = self._observed.responses[0], len(self._trees[position].size)
        if response.kind == "surv":
            return brier_loss(response.values, self._observed.weights, nodes, size, scored)
        return point_loss(self._guesses[position], response, scored)

    @functools.cached_property
    def _guesses(self) -> list[Floats]:
        return np.split(self._parameters.guesses, np.cumsum([len(t.size) for t in self._trees]))

    @functools.cached_property
    def _training_leaves(self) -> Ints:
        return self._leaves(self._observed.columns, party_nodes)

    def _reached(self, newdata: Any, mincriterion: float) -> tuple[Ints, pd.Index]:
        least = number("mincriterion", mincriterion)
        if newdata is None and not least:
            return self._training_leaves, self._observed.labels
        columns, labels = self._columns(newdata)
        return self._leaves(columns, functools.partial(party_nodes, mincriterion=least)), labels

    def _targets(self, newdata: Any, out_of_bag: bool = False, mincriterion: float = 0) -> Targets:
        out_of_bag, counts = flag("OOB", out_of_bag), self._observed.counts
        if out_of_bag and newdata is not None:
            warn("As in party, OOB=True is ignored when newdata is given.", RQuirkWarning)
        out_of_bag &= newdata is None
        if out_of_bag and (always := counts.min(axis=0) > 0).any():
            raise DataError(
                f"OOB=True needs a tree that was grown without each row, but all were grown with "
                f"{row_label(self._observed.labels, always)}. Raise ntree."
            )
        leaves, labels = self._reached(newdata, mincriterion)
        sources = self._training_leaves
        return Targets(
            Neighbours(counts, sources, leaves, scale=True, out_of_bag=out_of_bag), labels
        )

    def _exact_shares(self, response: Vector, weights: Floats) -> Floats:
        # A product of matrices, as in R, so that the same BLAS rounds alike.
        return weights @ indicators(response) / long_sum(weights)

    def _arguments(self) -> dict[str, Any]:
        fit = self._parameters
        return {"controls": fit.control, "scores": fit.scores or None, **self._given_counts()}

    def _probes(self) -> list[Probe]:
        from rparity.party._forest.probes import probes

        return probes(self)

    def _text(self) -> str:
        return "\n".join([*self._header("Random Forest using Conditional Inference Trees"), ""])
