"""Candidate rules: each node's path, less the conditions that do not pay for themselves.

The rows that meet a condition are kept as bits, 64 rows to a word.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.runtime.marks import ONE, Words, lowest_mark
from rparity._core.values.arrays import Bools, Floats
from rparity.c50._kernels.information import compiled_lg
from rparity.c50._kernels.tree import LEAF, LEAST_WEIGHT, Node, Rows, Singles, Tree, listed, parents
from rparity.c50._rule_sets.conditions import (
    Condition,
    ConditionCoder,
    branch_conditions,
    lg_factorials,
)
from rparity.c50._rule_sets.rules import Rule
from rparity.c50._training.trial import Task

# What a bit of theory costs, in bits of errors.
THEORY_SHARE = 0.23
# The columns of a tally: the weight covered, its loss, and the loss that is overlooked.
_COVER, _LOSS, _FORGIVEN = range(3)


class Candidate(NamedTuple):
    """A rule, with the training rows that it matches and its length in bits."""

    rule: Rule
    rows: Rows
    bits: float


def candidates(
    task: Task, tree: Tree, weights: Singles, losses: Singles, coder: ConditionCoder
) -> list[Candidate]:
    """The distinct rules that are worth a try, in the order of their nodes from the leaves up."""
    path, found = _Path(task, tree, weights, losses, coder), {}
    totals = task.cases.class_totals(weights)
    for label in path.walk():
        task.job.advance(0)
        if (generalised := path.generalise(label, totals[label])) is None:
            continue
        conditions, rows = generalised
        key = (label, *(c._replace(cut=0) if c.values else c for c in conditions))
        if key not in found:
            rule = _rule(task, conditions, label, weights[rows], rows, totals[label])
            if rule.cover > 0.99 and rule.lift >= 0.95:
                found[key] = _finished(task, rule, rows, coder)
    return list(found.values())


def _rule(
    task: Task, conditions: list[Condition], label: int, weights: Singles, rows: Rows, total: float
) -> Rule:
    classes, prior = task.cases.classes[rows], np.float32(total / len(task.cases))
    correct = weights[classes == label].sum(dtype=float)
    if len(task.multipliers):
        weights = weights / task.multipliers[classes]
        correct, prior = correct / task.multipliers[label], prior / task.multipliers[label]
    cover, correct = np.float32(weights.sum(dtype=float)), np.float32(correct)
    return Rule(tuple(conditions), label, cover, correct, prior)


def _finished(task: Task, rule: Rule, rows: Rows, coder: ConditionCoder) -> Candidate:
    """Shrink each set to the values that the rule's cases have, and price the rule."""
    conditions = list(rule.conditions)
    for place, condition in enumerate(conditions):
        if task.control.subset and condition.values and len(condition.values) > 1:
            present = np.bincount(task.cases.values[condition.predictor, rows].astype(np.int64))
            conditions[place] = condition._replace(values=tuple(np.flatnonzero(present).tolist()))
    # The order of the conditions says nothing, but their number must be stated.
    bits = sum(map(coder.bits, conditions)) - lg_factorials(len(conditions) - 1)[-1]
    return Candidate(rule._replace(conditions=tuple(conditions)), rows, float(np.float32(bits)))


class _Path:
    """The conditions that lead to one node of a tree."""

    def __init__(
        self, task: Task, tree: Tree, weights: Singles, losses: Singles, coder: ConditionCoder
    ) -> None:
        self._cases, self._tree, self._coder = task.cases, tree, coder
        self._conditions: list[Condition] = []
        self._weights, self._losses = weights, losses
        self._classes = task.cases.classes.astype(np.uint32)
        parent_of, depth, node = parents(tree), 0, len(tree.nodes) - 1
        while node:
            depth, node = depth + 1, parent_of[node]
        self._members = np.zeros((depth + 2, len(weights) // 64 + 1), dtype=np.uint64)
        self._bits, self._tallies = np.zeros(depth), np.zeros((depth + 1, 3))
        self._rows = np.zeros(len(weights), dtype=np.uint32)

    def walk(self) -> Iterator[int]:
        """Stand at each node that proposes a rule, after its branches; yields its class."""
        nodes = listed(self._tree)
        waiting: list[tuple[int, Condition | None]] = []
        self._wait_for_branches(nodes, 0, waiting)
        while waiting:
            node, condition = waiting.pop()
            if condition is not None:
                self._push(condition)
                waiting.append((node, None))
                self._wait_for_branches(nodes, node, waiting)
                continue
            if nodes[node].weight >= 1:
                yield nodes[node].label
            self._conditions.pop()

    def generalise(self, label: int, total: float) -> tuple[list[Condition], Rows] | None:
        """The conditions worth keeping for a class of this weight, and their rows, if they pay."""
        depth, rows = len(self._conditions), self._rows
        kept = np.ones(depth, dtype=bool)
        cases = _Weighted(self._classes, self._weights, self._losses[label])
        count = _generalise(self._members, self._bits, kept, self._tallies, cases, total, rows)
        if count < 0:
            return None
        conditions = [self._conditions[place] for place in np.flatnonzero(kept)]
        return sorted(conditions, key=lambda c: (c.predictor, c.cut)), rows[:count].copy()

    def _wait_for_branches(
        self, nodes: list[Node], place: int, waiting: list[tuple[int, Condition | None]]
    ) -> None:
        node = nodes[place]
        if node.kind != LEAF:
            width = self._cases.schema.predictors[node.predictor].width
            branches = enumerate(branch_conditions(self._tree, node, width), start=node.first)
            waiting += reversed([b for b in branches if nodes[b[0]].weight >= LEAST_WEIGHT])

    def _push(self, condition: Condition) -> None:
        members = np.packbits(condition.holds(self._cases.values), bitorder="little")
        self._members[len(self._conditions)].view(np.uint8)[: len(members)] = members
        self._bits[len(self._conditions)] = self._coder.bits(condition)
        self._conditions.append(condition)


class _Weighted(NamedTuple):
    classes: Rows
    weights: Singles
    losses: Singles  # of the rule's class, for each true class


@lean_kernel
def _generalise(
    members: Words,
    bits: Floats,
    kept: Bools,
    tallies: Floats,
    cases: _Weighted,
    class_total: float,
    rows: Rows,
) -> int:
    """Remove the weakest condition until the rest pay and are all needed.

    Row k of `tallies` is about the rule without condition k, and the next about the whole rule.
    Returns the number of `rows` covered, or -1 if the rule does not pay.
    """
    whole, count = len(kept), len(kept)
    for place in range(whole + 1):
        tallies[place, _FORGIVEN] = 0.0
    while True:
        _tally(members, kept, tallies, cases)
        weakest, least_error, length, orders = whole, np.float32(np.inf), 0.0, 0.0
        for place in range(whole):
            if kept[place]:
                length += bits[place]
                if _pessimistic_error(tallies[place]) <= least_error:
                    weakest, least_error = place, _pessimistic_error(tallies[place])
        for place in range(1, count + 1):
            orders += compiled_lg(float(place))
        # Before any removal, R has not yet cut the rule's own loss down to its cover.
        loss = tallies[whole, _LOSS] + (tallies[whole, _FORGIVEN] if count == whole else 0.0)
        gained = _information_gained(tallies[whole, _COVER], loss, class_total, len(cases.weights))
        pays = THEORY_SHARE * (length - orders) <= gained
        if count == 1 or (pays and least_error > _pessimistic_error(tallies[whole])):
            return _list_rows(members[-1], rows) if pays else -1
        kept[weakest], count = False, count - 1
        handed_on = tallies[weakest, _FORGIVEN] - tallies[whole, _FORGIVEN]
        for place in range(whole + 1):
            tallies[place, _FORGIVEN] += handed_on


@helper
def _tally(members: Words, kept: Bools, tallies: Floats, cases: _Weighted) -> None:
    """Weigh the rows that fail no condition, which end in the last row of `members`, or one."""
    whole, fail_none, fail_one = len(kept), members[-1], members[-2]
    for word in range(len(fail_none)):
        fail_none[word] = fail_one[word] = ~np.uint64(0)
    for place in range(whole):
        if kept[place]:
            meet = members[place]
            for word in range(len(meet)):
                fail_one[word] = fail_one[word] & meet[word] | fail_none[word]
                fail_none[word] &= meet[word]
    fail_one[-1] &= (ONE << np.uint64(len(cases.weights) % 64)) - ONE
    for place in range(whole + 1):
        tallies[place, _COVER] = tallies[place, _LOSS] = 0.0
    for word in range(len(fail_one)):
        if fail_one[word]:
            _add_rows(tallies[whole], word, fail_none[word], cases)
            near_misses = fail_one[word] & ~fail_none[word]
            for place in range(whole if near_misses else 0):
                if kept[place]:
                    _add_rows(tallies[place], word, near_misses & ~members[place, word], cases)
    for place in range(whole + 1):
        tally = tallies[place]
        if place < whole:
            tally[_COVER] += tallies[whole, _COVER]
            tally[_LOSS] += tallies[whole, _LOSS]
        # Costs can make the loss exceed the cover; R then forgets the excess for good.
        tally[_FORGIVEN] = max(tally[_FORGIVEN], tally[_LOSS] - tally[_COVER])
        tally[_LOSS] -= tally[_FORGIVEN]


@helper
def _add_rows(tally: Floats, word: int, marks: np.uint64, cases: _Weighted) -> None:
    while marks:
        row, marks = lowest_mark(word, marks)
        tally[_COVER] += cases.weights[row]
        tally[_LOSS] += cases.weights[row] * cases.losses[cases.classes[row]]


@helper
def _list_rows(words: Words, rows: Rows) -> int:
    count = 0
    for word in range(len(words)):
        marks = words[word]
        while marks:
            rows[count], marks = lowest_mark(word, marks)
            count += 1
    return count


@helper
def _pessimistic_error(tally: Floats) -> np.float32:
    return np.float32((tally[_LOSS] + 1) / (tally[_COVER] + 2) if tally[_COVER] >= 1e-4 else 0.5)


@helper
def _information_gained(cover: float, wrong: float, class_total: float, rows: int) -> float:
    right, others = cover - wrong, rows - class_total
    inside, outside = _information(right, wrong), _information(class_total - right, others - wrong)
    return _information(class_total, others) - inside - outside


@helper
def _information(first: float, second: float) -> float:
    total = first + second
    return total * compiled_lg(total) - (first * compiled_lg(first) + second * compiled_lg(second))
