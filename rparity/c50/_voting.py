"""The result of a trial, which is a tree or a rule set, and the vote among several."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rparity._core.values.arrays import Bools, Ints
from rparity.c50._kernels.prediction import Verdicts, classify, predict, winners
from rparity.c50._kernels.tree import Singles, Tree, full_leaves, tested_predictors
from rparity.c50._rule_sets.rules import RuleSet


@dataclass(frozen=True, eq=False)
class DecisionTree:
    """A finished tree, with the methods of a `RuleSet`."""

    tree: Tree
    costs: Singles | None

    @property
    def size(self) -> int:
        """The leaves that are not empty."""
        return int(full_leaves(self.tree).sum())

    @property
    def default(self) -> int:
        """The class that wins ties."""
        return int(self.tree.nodes[0]["label"])

    @property
    def tested(self) -> Ints:
        """The predictor of each test."""
        return tested_predictors(self.tree)

    def classify(self, values: Singles, used: Bools | None = None) -> Verdicts:
        """Classify as the fit does, and mark the values that take part in `used`."""
        return classify(self.tree, values, self.costs, used)

    def predict(self, values: Singles) -> Verdicts:
        """Classify as R's `predict` does, if the tree was read from the model's file."""
        return predict(self.tree, values, self.costs)


Classifier = DecisionTree | RuleSet


def add_votes(tallies: Singles, verdicts: Verdicts) -> None:
    """A classifier votes for one class, with its confidence."""
    tallies[np.arange(len(tallies)), verdicts.labels] += verdicts.confidences


def vote(
    verdicts: Iterable[Verdicts], shape: tuple[int, int], default: int
) -> tuple[Ints, Singles]:
    """The winning class of each case, and the tallies of all classes."""
    tallies = np.zeros(shape, dtype=np.float32)
    for verdict in verdicts:
        add_votes(tallies, verdict)
    return winners(tallies, default), tallies


def predict_together(
    classifiers: Sequence[Classifier], values: Singles, class_count: int
) -> tuple[Ints, np.ndarray]:
    """The classes and the probabilities that R's `predict` gives."""
    if len(classifiers) == 1:
        labels, _, scores = classifiers[0].predict(values)
    else:
        verdicts = (classifier.predict(values) for classifier in classifiers)
        labels, tallies = vote(verdicts, (values.shape[1], class_count), classifiers[0].default)
        scores = tallies.astype(float)
    with np.errstate(invalid="ignore"):
        return labels, scores / scores.sum(axis=1, keepdims=True)
