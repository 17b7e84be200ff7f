"""Choosing among the candidate rules, by the length of the rules plus that of their errors."""

from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Bools, Ints
from rparity.c50._kernels.information import lg
from rparity.c50._kernels.tree import Rows, Singles, Tree
from rparity.c50._rule_sets.candidates import THEORY_SHARE, Candidate, candidates
from rparity.c50._rule_sets.conditions import ConditionCoder, lg_factorials
from rparity.c50._rule_sets.rules import RuleSet
from rparity.c50._training.costs import expected_costs
from rparity.c50._training.trial import Task


class _Poll(NamedTuple):
    """The votes of the selected rules on every row, and what each change of selection would do."""

    labels: Ints  # for each rule
    rule_votes: Ints
    selected: Bools
    # In the loss, if the rule were added or removed. R keeps them up to date in single precision,
    # and their drift decides close moves.
    changes: Singles
    starts: Ints  # where each row's rules begin in `rules`
    rules: Rows
    votes: Ints  # for each row and class
    classes: Ints
    weights: Singles
    losses: Singles  # for each predicted and true class


def rule_set(task: Task, tree: Tree, weights: Singles, coder: ConditionCoder) -> RuleSet:
    """The rules of a finished tree."""
    losses = _losses(task, weights)
    found = candidates(task, tree, weights, losses, coder)
    poll = _new_poll(task, found, weights, losses, _starting_selection(task, found, weights))
    _search(task, poll, found, tree.nodes[0]["error"])
    default = _default_class(task, weights, poll.votes.sum(axis=1) > 0)
    order = _by_utility(poll, found) if task.control.bands else _by_class(poll)
    return RuleSet(tuple(found[rule].rule for rule in order), default, task.cases.class_count)


def _losses(task: Task, weights: Singles) -> Singles:
    """The loss of each error: 1, or with three or more classes its cost, scaled."""
    if task.costs is None or len(task.multipliers):
        return 1 - np.eye(task.cases.class_count, dtype=np.float32)
    priors = task.cases.class_totals(weights) / len(weights)
    with np.errstate(all="ignore"):
        average = np.nansum(np.outer(priors / (1 - priors), priors) * task.costs)
    return (task.costs / ((average + 1) / 2)).astype(np.float32)


def _starting_selection(task: Task, found: list[Candidate], weights: Singles) -> Bools:
    """Cover each class with its most accurate rules."""
    selected = np.zeros(len(found), dtype=bool)
    by_vote = sorted(enumerate(found), key=lambda numbered: -numbered[1].rule.vote)
    for label, uncovered in enumerate(task.cases.class_totals(weights)):
        is_own, open_weights, wrongly_covered = task.cases.classes == label, weights.copy(), 0.0
        for place, (rule, rows, _) in by_vote:
            if not uncovered > wrongly_covered:
                break
            if rule.label == label and rule.correct >= task.min_cases:
                wrong, right = np.bincount(is_own[rows], open_weights[rows], 2)
                if right - wrong > task.min_cases + 1e-4:
                    selected[place], open_weights[rows] = True, 0
                    uncovered, wrongly_covered = uncovered - right, wrongly_covered + wrong
    return selected


def _new_poll(
    task: Task, found: list[Candidate], weights: Singles, losses: Singles, selected: Bools
) -> _Poll:
    ends = np.zeros(len(weights), dtype=np.int64)
    votes = np.zeros((len(weights), task.cases.class_count), dtype=np.int64)
    for (rule, rows, _), is_selected in zip(found, selected, strict=True):
        ends[rows] += 1
        if is_selected:
            votes[rows, rule.label] += rule.vote
    starts = np.append(0, ends.cumsum())
    rules, ends = np.empty(starts[-1], dtype=np.uint32), starts[:-1].copy()
    for place, (_, rows, _) in enumerate(found):
        rules[ends[rows]] = place
        ends[rows] += 1
    return _Poll(
        labels=np.array([candidate.rule.label for candidate in found], dtype=np.int64),
        rule_votes=np.array([candidate.rule.vote for candidate in found], dtype=np.int64),
        selected=selected,
        changes=np.zeros(len(found), dtype=np.float32),
        starts=starts,
        rules=rules,
        votes=votes,
        classes=task.cases.classes,
        weights=weights,
        losses=losses,
    )


def _search(task: Task, poll: _Poll, found: list[Candidate], tree_error: np.float32) -> None:
    """Add or remove one rule at a time, while that shortens the description."""
    rows, class_count = len(task.cases), task.cases.class_count
    rate = float((tree_error + class_count - 1) / np.float32(rows + class_count))
    rate = 0.45 if rate > 0.5 else rate
    per_error, per_success = np.float32(-lg(rate)), np.float32(-lg(1 - rate))
    factorials, lengths = lg_factorials(len(found)), np.array([c.bits for c in found] + [0.0])
    last, loss = len(found), np.float32(_count_all(poll))
    while True:
        task.job.advance(0)
        # The last "move" is to stay.
        signs = np.append(np.where(poll.selected, -1, 1), 0)
        errors = np.append(loss + poll.changes, loss)
        bits = lengths[signs < 0].sum() + signs * lengths - factorials[poll.selected.sum() + signs]
        costs = THEORY_SHARE * np.maximum(bits, 0) + errors * per_error
        costs += (np.float32(rows) - errors) * per_success
        costs = np.rint(100 * (costs + errors.astype(float) * lg(class_count - 1)))
        allowed = (signs <= 0) | (float(loss) >= 0.001)
        allowed[last], allowed[-1] = False, True
        best = np.flatnonzero(allowed & (costs == costs[allowed].min()))
        removals = best[signs[best] < 0]
        if not len(removals) and (not len(best) or best[-1] == len(found)):
            return
        last = removals[-1] if len(removals) else best[0]
        loss = errors[last]
        _toggle(poll, last, found[last].rows)


def _default_class(task: Task, weights: Singles, is_covered: Bools) -> int:
    uncovered = task.cases.class_totals(np.where(is_covered, 0, weights))
    scores = (uncovered + 1) / (uncovered.sum() + 2.001)
    scores += task.cases.class_totals(weights) / len(weights)
    if task.costs is None or len(task.multipliers):
        return int(scores.argmax())
    return int(expected_costs(scores[None], task.costs).argmin())


def _by_class(poll: _Poll) -> list[int]:
    """By class and falling vote. R's selection sort of all the candidates decides the ties."""
    order = np.arange(len(poll.selected))
    keys = np.where(poll.selected, 2000.0 * poll.labels - poll.rule_votes, np.inf)
    for place in range(poll.selected.sum()):
        best = place + int(keys[order[place:]].argmin())
        order[[place, best]] = order[[best, place]]
    return order[: poll.selected.sum()].tolist()


def _by_utility(poll: _Poll, found: list[Candidate]) -> list[int]:
    """The reverse of the order in which the rules could best be spared."""
    removed = []
    while poll.selected.any():
        changes, (best, *others) = poll.changes.tolist(), np.flatnonzero(poll.selected).tolist()
        for rule in others:
            is_longer = found[rule].bits > found[best].bits
            if changes[rule] < changes[best] + (0.001 if is_longer else -0.001):
                best = rule
        _toggle(poll, best, found[best].rows)
        removed.append(best)
    return removed[::-1]


@lean_kernel
def _count_all(poll: _Poll) -> float:
    """Enter every row in the changes; returns the loss."""
    total = 0.0
    for row in range(len(poll.weights)):
        for rule in poll.rules[poll.starts[row] : poll.starts[row + 1]]:
            poll.changes[rule] += _effect(poll, row, rule)
        total += poll.weights[row] * _loss(poll, row)
    return total


@lean_kernel
def _toggle(poll: _Poll, rule: int, rows: Rows) -> None:
    """Add or remove a rule that covers these rows."""
    change, label, step = poll.changes[rule], poll.labels[rule], _step(poll, rule)
    for row in rows:
        for other in poll.rules[poll.starts[row] : poll.starts[row + 1]]:
            before = _effect(poll, row, other)
            poll.votes[row, label] += step
            poll.changes[other] += _effect(poll, row, other) - before
            poll.votes[row, label] -= step
        poll.votes[row, label] += step
    poll.selected[rule], poll.changes[rule] = not poll.selected[rule], -change


@helper
def _effect(poll: _Poll, row: int, rule: int) -> np.float32:
    """What adding or removing one of a row's rules would do to its weighted loss."""
    poll.votes[row, poll.labels[rule]] += _step(poll, rule)
    loss = _loss(poll, row)
    poll.votes[row, poll.labels[rule]] -= _step(poll, rule)
    return poll.weights[row] * (loss - _loss(poll, row))


@helper
def _step(poll: _Poll, rule: int) -> int:
    return -poll.rule_votes[rule] if poll.selected[rule] else poll.rule_votes[rule]


@helper
def _loss(poll: _Poll, row: int) -> np.float32:
    """A row's loss under the present votes; with none, it counts as an error."""
    votes, best = poll.votes, 0
    for label in range(1, votes.shape[1]):
        best = label if votes[row, label] > votes[row, best] else best
    return poll.losses[best, poll.classes[row]] if votes[row, best] else np.float32(1)
