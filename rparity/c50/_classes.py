"""A fitted C5.0 model."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, truncated, whole_number
from rparity._core.errors import ArgumentError, warn
from rparity._core.model.call import Call
from rparity._core.model.model import Model
from rparity._core.model.probe import Probe
from rparity._core.results import Text
from rparity._core.trees.view import wants_text_leaves
from rparity._core.values.collation import collated
from rparity.c50._controls import C50Control
from rparity.c50._data import Inputs
from rparity.c50._texts.files import costs_file, model_file, names_file
from rparity.c50._texts.overview import call_block, overview
from rparity.c50._texts.report import output
from rparity.c50._training.evaluation import Evaluation, evaluations
from rparity.c50._training.run import Result
from rparity.c50._view import tree_view
from rparity.c50._voting import DecisionTree, predict_together

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# R takes every line of the output that ends like "(48/1)" for a leaf or a rule. A rule's condition
# on an interval such as "[1,2)" is spared: R cannot fit such levels.
_COUNTED_LINE = re.compile(r"^(?!\t.* = .*,).*\d\)$", re.MULTILINE)


@dataclass(eq=False, repr=False)
class C50Model(Model):
    """The result of `C5_0`: a tree or a rule set, or several that boosting made."""

    engine: ClassVar[str] = "c50"

    _call: Call
    _echo: str
    _inputs: Inputs
    _result: Result
    _cost_matrix: pd.DataFrame | None

    def predict(
        self,
        newdata: Any = None,
        type: str = "class",
        *,
        trials: int | None = None,
        na_action: str = "na.pass",
    ) -> pd.Series | pd.DataFrame:
        """The class of each row, or with `type="prob"` the probability of each class.

        `trials` limits a boosted model to its first so many trials. Without `newdata`, the rows
        are those of the fit.
        """
        kind, classifiers = choice("type", type, ("class", "prob")), self._result.classifiers
        if kind == "prob" and self._result.costs is not None:
            raise ArgumentError(
                "A model with costs gives no probabilities, since they could contradict its "
                'classes. Use type="class", or fit without costs.'
            )
        count = len(classifiers) if trials is None else truncated("trials", trials, 1)
        if count > len(classifiers):
            warn(
                f"'trials' should be <= {len(classifiers)} for this object. "
                f"Predictions generated using {len(classifiers)} trials"
            )
        tested = np.concatenate([classifier.tested for classifier in classifiers])
        values, index = self._inputs.values(newdata, tested, na_action)
        labels, probabilities = predict_together(classifiers[:count], values, len(self.levels))
        if kind == "prob":
            return pd.DataFrame(probabilities, index=index, columns=self.levels)
        return pd.Series(self._inputs.response.categorical(labels, ordered=False), index=index)

    def summary(self) -> Text:
        """The trees or rules, their errors, and the use of each predictor."""
        return Text(f"{call_block(self._echo)}\n{self.output}")

    def C5imp(self, metric: str = "usage", *, pct: bool = True) -> pd.DataFrame:
        """The importance of each predictor, in the column `Overall`, from the largest down.

        "usage" is the percentage of the training rows whose class depends on the predictor.
        "splits" counts its tests, as a percentage of all tests if `pct`.
        """
        names, as_percentage = self.predictors, flag("pct", pct)
        if choice("metric", metric, ("usage", "splits"), abbreviated=False) == "usage":
            usage = self._evaluations["training"].usage
            found = {names[predictor]: float(f"{share:.2f}") for predictor, share in usage.items()}
        else:
            tests = Counter(names[p] for c in self._result.classifiers for p in c.tested.tolist())
            found = {name: float(tests[name]) for name in collated(tests)}
        unused = [name for name in names + ["case weight"] * self.caseWeights if name not in found]
        overall = pd.Series(found | dict.fromkeys(unused, 0.0))
        if metric == "splits" and as_percentage:
            overall = overall / overall.sum() * 100
        return overall.sort_values(ascending=False, kind="stable").to_frame("Overall")

    def plot(
        self,
        trial: int = 0,
        *,
        subtree: int | None = None,
        type: str = "extended",
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the tree of one trial, counted from 0, or its part under the node `subtree`.

        With `type="simple"` the leaves are text instead of bars, and take less room.
        """
        from rparity._core.trees.panels import draw_panels

        simple = wants_text_leaves(type)
        classifiers = self._result.classifiers
        last = len(classifiers) - 1
        classifier = classifiers[min(whole_number("trial", trial, 0), last)]
        if not isinstance(classifier, DecisionTree):
            raise ArgumentError("Only a tree can be drawn; print summary() to see the rules.")
        if trial > last:
            warn(f"Only {last + 1} trials are in the model. Setting 'trial' to {last}.")
        root = 1 if subtree is None else whole_number("subtree", subtree)
        view = tree_view(classifier.tree, self._result.training.schema, root)
        return draw_panels(view, ax, simple=simple)

    @property
    def boostResults(self) -> pd.DataFrame | None:
        """The size and the errors of each trial, numbered from 1; None unless several were kept."""
        if len(self._result.classifiers) == 1:
            return None
        rows = [
            {"Trial": trial + 1, "Size": self._result.classifiers[trial].size}
            | {"Errors": errors.wrong, "Percent": float(f"{errors.percent:.1f}")}
            | ({} if errors.cost is None else {"Cost": float(f"{errors.cost:.2f}")})
            | {"Data": f"{name.title()} Set"}
            for name, evaluation in self._evaluations.items()
            for trial, errors in enumerate(evaluation.by_trial)
        ]
        return pd.DataFrame(rows)

    @property
    def call(self) -> str:
        """The call as R would show it."""
        return self._echo

    @property
    def caseWeights(self) -> bool:
        """Whether the fit had weights."""
        return self._result.training.weights is not None

    @property
    def control(self) -> C50Control:
        """The controls, with the seed that was used."""
        return self._result.control

    @property
    def cost(self) -> str:
        """C5.0's costs file."""
        return costs_file(self._cost_matrix)

    @property
    def costMatrix(self) -> pd.DataFrame | None:
        """The costs as they were given."""
        return None if self._cost_matrix is None else self._cost_matrix.copy()

    @property
    def dims(self) -> tuple[int, int]:
        """The number of rows and of predictors."""
        return len(self._inputs.index), len(self.predictors)

    @property
    def levels(self) -> list[str]:
        """The classes."""
        return list(self._result.training.schema.levels)

    @property
    def names(self) -> str:
        """C5.0's names file."""
        schema = self._result.training.schema
        return names_file(schema, self.control.label, weighted=self.caseWeights)

    @cached_property
    def output(self) -> str:
        """The engine's report, which is the body of the summary."""
        return output(self._result, self._evaluations)

    @property
    def predictors(self) -> list[str]:
        """The names of the predictors."""
        return [predictor.name for predictor in self._result.training.schema.predictors]

    @property
    def rbm(self) -> bool:
        """Whether the model is made of rules."""
        return self._result.makes_rules

    @property
    def rules(self) -> str:
        """C5.0's rules file, which is empty for trees."""
        return model_file(self._result) if self.rbm else ""

    @property
    def size(self) -> float | np.ndarray:
        """The leaves or rules: an array for boosting, or NaN if boosting was abandoned."""
        if self._result.trials == 1:
            return len(_COUNTED_LINE.findall(self.output))
        sizes = [classifier.size for classifier in self._result.classifiers]
        return np.array(sizes) if len(sizes) > 1 else math.nan

    @property
    def tree(self) -> str:
        """C5.0's tree file, which is empty for rules."""
        return "" if self.rbm else model_file(self._result)

    @property
    def trials(self) -> pd.Series:
        """The trials that were `Requested`, and the `Actual` number kept."""
        return pd.Series({"Requested": self._result.trials, "Actual": self._result.ensemble.kept})

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each discrete predictor."""
        return self._inputs.levels()

    @cached_property
    def _evaluations(self) -> dict[str, Evaluation]:
        return evaluations(self._result)

    def _probes(self) -> list[Probe]:
        from rparity.c50._probes import probes

        return probes(self)

    def _text(self) -> str:
        lines = overview(self._result, self.dims, float(np.mean(self.size)), self._cost_matrix)
        return "\n".join([call_block(self._echo), *lines])
