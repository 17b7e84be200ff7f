"""partykit's fitted forest."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number, whole_number
from rparity._core.conditional.forest import ConditionalForest, Targets
from rparity._core.conditional.neighbours import Neighbours
from rparity._core.conditional.outcomes import EmpiricalDistribution
from rparity._core.conditional.parts import Observed
from rparity._core.conditional.routing import partykit_nodes
from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.formula.quote import call_of
from rparity._core.formula.syntax import Expression, Name
from rparity._core.model.probe import Probe
from rparity._core.random.stream import current_stream
from rparity._core.runtime.job import Job
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector
from rparity.partykit._classes import ConstParty, PartykitCall, PartykitParameters, Prediction
from rparity.partykit._forest.sampling import Perturbation
from rparity.partykit._importance import Scoring, conditions_of, tree_importance


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class CforestParameters(PartykitParameters):
    """`tree` holds all trees, one after another."""

    perturbation: Perturbation
    mtry: float | None


class CforestCall(PartykitCall):
    """A call of `partykit::cforest`, which looks for `weights` outside the data."""

    def given(self, data_name: str = "data") -> dict[str, Any]:
        """Every argument that R gets."""
        given = super().given(data_name)
        if isinstance(given.get("weights"), Expression):
            given["weights"] = call_of("with", Name(data_name), given["weights"])
        return given


class Cforest(ConditionalForest):
    """A forest of conditional inference trees, as partykit's `cforest` grows it.

    As in R, each of its methods sends the rows down the trees anew, and a row that no split can
    place uses up a random number.
    """

    engine = "partykit_cforest"
    _call: CforestCall
    _parameters: CforestParameters

    @property
    def weights(self) -> pd.DataFrame:
        """How often each training row grew each tree; the trees are the columns, from 1."""
        return self._by_tree(self._observed.counts, self._observed.labels)

    def predict(
        self,
        newdata: Any = None,
        type: str = "response",
        *,
        OOB: bool = False,
        FUN: Callable[[Any, Floats], Any] | None = None,
        scale: bool = True,
    ) -> Prediction | dict[str, Prediction]:
        """Predict from the training responses, weighted by how often they share a row's leaf.

        Args:
            newdata: The rows; by default those of the fit.
            type: "response" for the mean, the most probable class or the median survival time;
                "prob" for class shares, a `SurvivalCurve` or an `EmpiricalDistribution`; "weights"
                for the weights; "node" for the number of the leaf in each tree.
            OOB: Predict each training row by the trees that were grown without it.
            FUN: Used in place of "response" or "prob": a function of all training responses and
                one row's weights, which gives one number or several.
            scale: Whether each tree spreads 1 over a leaf, or else gives each row its count.

        Returns:
            A value or a row of values for each row, which is missing if no tree counts for it.
            As in R, "weights" has a column for each row, and a row for each training row. With
            several responses, "response" gives a column for each, and the others a dict by name.

        Examples:
            >>> from rparity import datasets, partykit, set_seed
            >>> set_seed(1)
            >>> forest = partykit.cforest("mpg ~ wt + hp", datasets.mtcars(), ntree=9)
            >>> forest.predict({"wt": 2, "hp": 90}).round(2).tolist()
            [25.13]
        """
        kind = choice("type", type, ("response", "prob", "weights", "node"))
        if FUN is not None and not callable(FUN):
            raise ArgumentError(f"FUN must be a function of y and w, not {FUN!r}.")
        if kind == "node":
            columns, labels = self._columns(newdata)
            return self._by_tree(self._routed(columns), labels) + 1
        targets = self._targets(newdata, flag("OOB", OOB), flag("scale", scale))
        if kind == "weights":
            matrix = targets.neighbours.matrix().T
            return pd.DataFrame(matrix, self._observed.labels, targets.labels, copy=False)
        estimate: Any = self._points if kind == "response" else self._distributions
        if FUN is not None:
            estimate = functools.partial(self._applied, FUN)
        found = {c.name: estimate(targets, k) for k, c in enumerate(self._parameters.responses)}
        if len(found) == 1:
            return found.popitem()[1]
        return pd.concat(found.values(), axis=1) if kind == "response" and not FUN else found

    def gettree(self, tree: int = 1) -> ConstParty:
        """One of the trees, with its counts of the rows as case weights.

        Args:
            tree: Its number, from 1.

        Returns:
            A tree like those of `ctree`, which keeps no tests.

        Examples:
            >>> from rparity import datasets, partykit, set_seed
            >>> set_seed(1)
            >>> partykit.cforest("Species ~ .", datasets.iris(), ntree=9).gettree(3).width()
            5
        """
        position, samples = whole_number("tree", tree, 1, self.ntree) - 1, self._observed
        grown, weights = self._trees[position], samples.counts[position].astype(float)
        fields = {
            f.name: getattr(self._parameters, f.name)
            for f in dataclasses.fields(PartykitParameters)
        }
        fields |= {
            "tree": grown,
            "control": None,
            "has_fractional_weights": False,
            "has_zero_weights": not weights.all(),
        }
        leaves = partykit_nodes(grown, samples.columns)
        return ConstParty(
            self._call.then("gettree", position + 1),
            PartykitParameters(**fields),
            Observed(samples.responses, weights, leaves, samples.labels),
            self._training,
        )

    def varimp(
        self,
        *,
        nperm: int = 1,
        OOB: bool = True,
        risk: str = "loglik",
        conditional: bool = False,
        threshold: float = 0.2,
    ) -> pd.Series:
        """By how much a tree's loss rises when its splits on an input send the rows at random.

        Args:
            nperm: How often each input of each tree is disturbed.
            OOB: Score a tree on the rows that it was grown without, or else on those it was.
            risk: The loss of a class: "loglik" or "misclassification". That of a number is the
                squared error.
            conditional: Shuffle only among rows that the tree finds alike in the inputs on which
                the input depends (Strobl et al., 2008, BMC Bioinformatics 9, 307).
            threshold: It depends on those whose test has 1 - p above this.

        Returns:
            For each input that some tree splits on, the mean over those trees.

        Examples:
            >>> from rparity import datasets, partykit, set_seed
            >>> set_seed(1)
            >>> partykit.cforest("Species ~ .", datasets.iris(), ntree=9).varimp().round(2).tolist()
            [0.61, 0.0, 4.24, 3.55]
        """
        samples, OOB = self._observed, flag("OOB", OOB)
        scoring = Scoring.of(samples.responses, nperm, risk)
        if flag("conditional", conditional):
            inputs = self._variables("Conditional importance")
            conditions = conditions_of(inputs, number("threshold", threshold, 0, 1))
            scoring = scoring._replace(conditions=conditions)
        rises = np.full((self.ntree, len(samples.columns)), np.nan)
        with current_stream().lent() as state, Job("varimp", self.ntree) as job:
            for tree, counts, own in zip(self._trees, samples.counts, rises, strict=True):
                leaves, weights = partykit_nodes(tree, samples.columns, state), counts.astype(float)
                scored = 1.0 * (counts == 0) if OOB else weights
                found = tree_importance(
                    tree, samples.columns, leaves, weights, scored, scoring, state
                )
                own[list(found)] = list(found.values())
                job.advance()
        names = [column.name for column in self._parameters.inputs]
        return pd.DataFrame(rises, columns=names).mean().dropna().rename("importance")

    def _routed(self, columns: Floats) -> Ints:
        with current_stream().lent() as state:
            return self._leaves(columns, functools.partial(partykit_nodes, state=state))

    def _targets(self, newdata: Any, out_of_bag: bool = False, scale: bool = True) -> Targets:
        samples, (columns, labels) = self._observed, self._columns(newdata)
        counts = samples.counts if samples.honest_counts is None else samples.honest_counts
        if out_of_bag and (newdata is not None or samples.honest_counts is not None):
            reason = "by honest trees" if newdata is None else "when newdata is given"
            warn(f"As in partykit, OOB=True is ignored {reason}.", RQuirkWarning)
            out_of_bag = False
        sources = self._routed(samples.columns)
        leaves = sources if out_of_bag else self._routed(columns)
        neighbours = Neighbours(counts, sources, leaves, scale=scale, out_of_bag=out_of_bag)
        return Targets(neighbours, labels)

    def _exact_shares(self, response: Vector, weights: Floats) -> Floats:
        sums = [long_sum(weights[response.values == k]) for k in range(len(response.levels))]
        return np.array(sums) / long_sum(weights)

    def _distributions(self, targets: Targets, place: int) -> Prediction:
        response = self._observed.responses[place]
        if response.is_factor:
            return self._shares(targets, place)
        if response.kind == "surv":
            return self._objects(self._curves(targets, place), targets, place)
        (values, places), found = np.unique(response.values, return_inverse=True), []
        for weights in targets.neighbours.each():
            if (weights % 1).any():
                raise ArgumentError(
                    "As in R, the distribution function of a number needs whole weights; pass "
                    "scale=False."
                )
            counts = np.bincount(places, weights).astype(float)
            found.append(EmpiricalDistribution(values[counts > 0], counts[counts > 0]))
        return self._objects(found, targets, place)

    def _applied(self, function: Callable[..., Any], targets: Targets, place: int) -> Prediction:
        response = self._observed.responses[place]
        y = response.categorical() if response.is_factor else response.values
        found = [function(y.copy(), weights.copy()) for weights in targets.neighbours.each()]
        shapes = {np.shape(value) for value in found}
        if len(shapes) == 1 and len(shapes.pop()) == 1:
            return pd.DataFrame(found).set_axis(targets.labels)
        return self._objects(found, targets, place).infer_objects()

    def _arguments(self) -> dict[str, Any]:
        fit = self._parameters
        return {
            "control": fit.control,
            "scores": fit.scores or None,
            "ntree": self.ntree,
            "perturb": fit.perturbation.given(),
            "mtry": fit.mtry,
            **self._given_counts(),
        }

    def _probes(self) -> list[Probe]:
        from rparity.partykit._forest.probes import probes

        return probes(self)

    def _text(self) -> str:
        return "\n".join(self._header("Conditional inference forest"))
