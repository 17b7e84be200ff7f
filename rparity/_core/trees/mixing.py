"""The predictions of trees that spread a row over several leaves, as C4.5 and C5.0 do.

Rounding decides between classes whose scores tie, so each step repeats the engine's own. The steps
are written once, for any `Arithmetic`: arrays for a check, and SQL for a database.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from rparity._core.trees.spec import Cut, Input, Mixing, Node, Part, Route, Split, TreeSpec

# A number or a condition for each row, with Python's operators.
Values = Any

_PADDING = 1e-10  # of the spans of a soft cut


class Arithmetic(Protocol):
    """What is needed beyond operators. A comparison with a missing number does not hold."""

    def number(self, input: Input) -> Values:
        """An input's values, before its `reading`."""

    def is_missing(self, input: Input) -> Values:
        """Whether a row lacks the input."""

    def sends(self, split: Split, child: int) -> Values:
        """Whether a row has the split's input, and goes to that child or `Route`."""

    def case(self, choices: Sequence[tuple[Values, Values]], otherwise: Values) -> Values:
        """The value beside the first condition that holds."""

    def single(self, values: Values) -> Values:
        """Rounded to single precision."""

    def kept(self, values: Values) -> Values:
        """The same values, to be used several times."""

    def total(self, terms: Sequence[Values]) -> Values:
        """The sum, from left to right."""


class Verdict(NamedTuple):
    """For each row, the position of its class, and a score for each class."""

    label: Values
    scores: list[Values]  # the probabilities, up to a factor if `is_scaled` is False
    is_scaled: bool

    def probabilities(self, arithmetic: Arithmetic) -> list[Values]:
        """Those of each class."""
        if self.is_scaled:
            return self.scores
        total = arithmetic.kept(arithmetic.total(self.scores))
        return [arithmetic.case([(total > 0, score / total)], math.nan) for score in self.scores]


def mixed(spec: TreeSpec, arithmetic: Arithmetic) -> Verdict:
    """The prediction of one tree."""
    return _Mixture(spec, arithmetic).verdict()


def boosted(specs: Sequence[TreeSpec], arithmetic: Arithmetic) -> Verdict:
    """C5.0's committee, in which each tree gives its class the score that it has for it."""
    if len(specs) == 1:
        return mixed(specs[0], arithmetic)
    assert specs[0].mixing
    return committee([mixed(spec, arithmetic) for spec in specs], specs[0].mixing, arithmetic)


def committee(verdicts: Sequence[Verdict], mixing: Mixing, arithmetic: Arithmetic) -> Verdict:
    """The votes of several classifiers, tallied in single precision."""
    tallies: list[Values] = [0.0] * len(verdicts[0].scores)
    for label, scores, _ in verdicts:
        votes = [arithmetic.case([(label == k, score)], 0.0) for k, score in enumerate(scores)]
        pairs = zip(tallies, votes, strict=True)
        tallies = [arithmetic.single(tally + vote) for tally, vote in pairs]
    tallies = list(map(arithmetic.kept, tallies))
    return Verdict(leader(tallies, arithmetic, mixing.favourite), tallies, is_scaled=False)


def leader(scores: Sequence[Values], arithmetic: Arithmetic, favourite: int = 0) -> Values:
    """The position of the highest score; on a tie the favourite, or else the first."""
    order = [favourite, *(k for k in range(len(scores)) if k != favourite)]
    choices = []
    for place, k in enumerate(order[:-1]):
        beaten = [(scores[k] < scores[later], 0) for later in order[place + 1 :]]
        choices.append((arithmetic.case(beaten, 1) == 1, k))
    return arithmetic.kept(arithmetic.case(choices, order[-1]))


class _Mixture:
    def __init__(self, spec: TreeSpec, arithmetic: Arithmetic) -> None:
        assert spec.mixing
        assert spec.classes is not None
        self._spec, self._mixing, self._arithmetic = spec, spec.mixing, arithmetic
        self._classes = range(len(spec.classes.levels))

    def verdict(self) -> Verdict:
        sums, count = list(map(self._arithmetic.kept, self._sums())), len(self._classes)
        label, priors = self._label(sums[:count]), self._mixing.priors
        if priors is None:
            return Verdict(label, sums[count:], is_scaled=True)
        support = sums[count]
        smoothed = [(support * sums[k] + priors[k]) / (support + 1.0) for k in self._classes]
        return Verdict(label, list(map(self._arithmetic.kept, smoothed)), is_scaled=False)

    def _ratios(self, node: Node) -> list[tuple[float, float]]:
        """What a node adds to the scores, and then to the support or to the probabilities."""
        part = _part(node)
        others = node.probabilities if self._mixing.priors is None else [part.votes_of]
        return [(votes, part.votes_of) for votes in part.votes] + [(x, 1.0) for x in others]

    def _sums(self) -> list[Values]:
        """Depth first, adding node by node as Weka does. Singles add up exactly in any order."""
        whole = self._arithmetic.kept(1.0)
        path = [(0, whole, [self._ending(0, whole)])]
        while True:
            position, fraction, finished = path[-1]
            children, child = self._spec.children[position], len(finished) - 1
            if child < len(children):
                below = children[child]
                entering = self._entering(position, child, fraction, _part(self._spec.nodes[below]))
                entering = self._arithmetic.kept(entering)
                path.append((below, entering, [self._ending(below, entering)]))
                continue
            terms = [[t for t in column if t is not None] for column in zip(*finished, strict=True)]
            sums = [self._arithmetic.total(column) if column else None for column in terms]
            path.pop()
            if not path:
                return [0.0 if total is None else total for total in sums]
            path[-1][2].append(sums)

    def _ending(self, position: int, fraction: Values) -> list[Values | None]:
        """The terms of the parts that end at a node; None for a term that is always 0."""
        node, ends = self._spec.nodes[position], fraction > 0
        if node.splits and Route.STAY not in node.splits[0].child_of_level:
            count = len(self._classes)
            return [None] * (count + (count if self._mixing.priors is None else 1))
        if node.splits:
            ends = self._arithmetic.sends(node.splits[0], Route.STAY)
        return [
            self._arithmetic.case([(ends, self._scaled(fraction, times, over))], 0.0)
            if times and over
            else None
            for times, over in self._ratios(node)
        ]

    def _rounded(self, values: Values) -> Values:
        return self._arithmetic.single(values) if self._mixing.in_singles else values

    def _scaled(self, fraction: Values, times: float, over: float) -> Values:
        product = self._rounded(fraction * float(times))
        return product if over == 1 else self._rounded(product / float(over))

    def _entering(self, parent: int, child: int, above: Values, part: Part) -> Values:
        """The fraction with which each row enters a child."""
        split = self._spec.nodes[parent].splits[0]
        spread = self._scaled(above, part.share, part.share_of) if part.share else 0.0
        choices = [(self._arithmetic.is_missing(split.input), spread)]
        if isinstance(split, Cut) and child in (split.low_child, split.high_child):
            if split.soft:
                below = self._share_below(split, *split.soft)
                share = below if child == split.low_child else 1.0 - below
                above = self._arithmetic.kept(self._rounded(above * share))
            if self._mixing.least_fraction:
                choices.append((above < self._mixing.least_fraction, 0.0))
            if split.soft:
                return self._arithmetic.case(choices, above)
        return self._arithmetic.case([*choices, (self._arithmetic.sends(split, child), above)], 0.0)

    def _share_below(self, cut: Cut, low: float, high: float) -> Values:
        """1 up to the low end, a half at the cut, and 0 from the high end."""
        single, middle = self._arithmetic.single, cut.value
        x = self._arithmetic.kept(single(self._arithmetic.number(cut.input)))
        rising = 1.0 - 0.5 * single(x - low) / (single(middle - low) + _PADDING)
        falling = 0.5 * single(x - high) / (single(middle - high) + _PADDING)
        choices = [(x <= low, 1.0), (x >= high, 0.0), (x <= middle, rising)]
        return self._arithmetic.kept(single(self._arithmetic.case(choices, falling)))

    def _label(self, scores: list[Values]) -> Values:
        arithmetic, mixing = self._arithmetic, self._mixing
        if mixing.costs is not None:
            savings = []
            for k, costs in enumerate(zip(*mixing.costs, strict=True)):
                cost = arithmetic.total([s * c for s, c in zip(scores, costs, strict=True)])
                savings.append(arithmetic.kept(arithmetic.case([(scores[k] > 0, -cost)], -1e300)))
            return leader(savings, arithmetic)
        if not mixing.margin:
            return leader(scores, arithmetic, mixing.favourite)
        best, leads = 0.0, []
        for k, score in enumerate(scores):
            leads.append((score - best > mixing.margin, k))
            best = arithmetic.kept(arithmetic.case([(leads[-1][0], score)], best))
        return arithmetic.kept(arithmetic.case(leads[::-1], 0))


def _part(node: Node) -> Part:
    assert node.part
    return node.part
