"""A rule set, and how its rules vote on a case."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.c50._kernels.prediction import Verdicts, winners
from rparity.c50._kernels.tree import Singles
from rparity.c50._rule_sets.conditions import Condition


class Rule(NamedTuple):
    """If all the conditions hold, the class is `label`."""

    conditions: tuple[Condition, ...]
    label: int
    cover: np.float32  # the weight of the training cases that it matches
    correct: np.float32
    prior: np.float32  # its class's share of all cases

    @property
    def vote(self) -> int:
        """Its estimated accuracy, in thousandths."""
        return math.floor(1000 * (float(self.correct) + 1) / (float(self.cover) + 2) + 0.5)

    @property
    def lift(self) -> float:
        """How many times more common its class is among its cases than among all."""
        with np.errstate(divide="ignore"):
            return float((self.correct + 1) / ((self.cover + 2) * self.prior))

    def matches(self, cases: Singles) -> Ints:
        """The cases that meet all its conditions."""
        return np.flatnonzero(np.all([c.holds(cases) for c in self.conditions], axis=0))


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Rules in their printed order. A case that matches none gets the default class."""

    rules: tuple[Rule, ...]
    default: int
    class_count: int

    @property
    def size(self) -> int:
        """The number of rules."""
        return len(self.rules)

    @property
    def tested(self) -> Ints:
        """The predictor of each condition."""
        return np.array([c.predictor for rule in self.rules for c in rule.conditions], np.int64)

    @property
    def by_specificity(self) -> list[Rule]:
        """The rules, of which the most specific comes last, and so has the last word."""
        return sorted(self.rules, key=lambda rule: (-rule.cover, rule.vote))

    def classify(self, values: Singles, used: Bools | None = None) -> Verdicts:
        """Classify as the fit does, and mark the values that take part in `used`."""
        votes, specific, matched = self._poll(values, used)
        labels = winners(votes, self.default)
        confidences = np.where(matched, specific[np.arange(len(labels)), labels], 0.5)
        return Verdicts(labels, confidences, votes)

    def predict(self, values: Singles) -> Verdicts:
        """Classify as R's `predict` does, if the rules were read from the model's file."""
        votes, specific, matched = self._poll(values, None)
        labels, rows = winners(votes, self.default), np.arange(len(votes))
        shares = votes / (1000 * np.maximum(matched, 1))[:, None]
        scores = np.minimum(specific, shares)
        scores[rows, labels] = np.maximum(specific, shares)[rows, labels]
        scores[matched == 0] = 0.5
        return Verdicts(labels, scores[rows, labels], scores)

    def labels_by_first(self, counts: list[int], values: Singles) -> Iterator[Ints]:
        """The classes that the first so many rules alone would give, for each count."""
        votes = np.zeros((values.shape[1], self.class_count))
        for start, end in itertools.pairwise([0, *counts]):
            for rule in self.rules[start:end]:
                votes[rule.matches(values), rule.label] += rule.vote
            yield winners(votes, self.default)

    def _poll(self, values: Singles, used: Bools | None) -> tuple[Floats, Floats, Ints]:
        """Each class's votes, the accuracy of its most specific rule, and the rules matched."""
        votes, specific = np.zeros((2, values.shape[1], self.class_count))
        matched = np.zeros(values.shape[1], dtype=np.int64)
        for rule in self.by_specificity:
            rows = rule.matches(values)
            votes[rows, rule.label] += rule.vote
            specific[rows, rule.label] = rule.vote / 1000
            matched[rows] += 1
            if used is not None:
                for condition in rule.conditions:
                    used[condition.predictor, rows] = True
        return votes, specific, matched
