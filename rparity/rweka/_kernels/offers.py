"""The test that each column offers at a node of C4.5, and the choice among them."""

import math
from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats, Ints
from rparity.rweka._kernels.rows import Rows
from rparity.rweka._kernels.sums import add, clear
from rparity.rweka._kernels.tree import EPSILON, LN2, TOTAL, Record, exceeds, reaches

_LEAST_GAP = 1e-5  # between two values that a cut may separate
_MOST_DEMANDED = 25.0  # the weight that a large node demands on each side of a cut
_GAIN_SLACK = 1e-3
_LONG_RUN = 6

OFFER = np.dtype(
    [
        ("is_made", np.bool_),
        ("is_many_valued", np.bool_),
        ("gain", np.float64),
        ("ratio", np.float64),
        ("value", np.float64),  # the midpoint of a cut, or the level that is set apart
    ],
    align=True,
)


class Sample(NamedTuple):
    """A node's rows, in the order in which one column is examined."""

    column: Floats
    rows: Rows
    classes: Ints
    weights: Floats  # by row
    total: float
    least: float  # the option M


class Cut(NamedTuple):
    """The best cut of a numeric column."""

    gain: float  # times the node's weight
    place: int  # of the first row above the cut, or 0 if no cut gains anything
    below: float
    known: float
    candidates: int


def entropy_terms(most: int) -> Floats:
    """n·lg n for the whole numbers up to `most`, and beneath it the step to the next."""
    counts = np.arange(most + 2.0)
    terms = counts * np.log2(np.maximum(counts, 1))
    return np.stack([terms[:-1], np.diff(terms)])


@helper
def _term(weight: float) -> float:
    return 0.0 if weight < EPSILON else weight * math.log(weight) / LN2


@helper
def _least_side(known: float, class_count: int, least: float) -> float:
    scaled = 0.1 * known / class_count
    return least if reaches(least, scaled) else min(scaled, _MOST_DEMANDED)


@helper
def best_whole_cut(sample: Sample, sums: Floats, terms: Floats, counts: np.ndarray) -> Cut:
    """For sorted rows of weight 1, whose class counts are `sums`; `counts` is scratch."""
    column, rows, size = sample.column, sample.rows, len(sample.rows)
    for label in range(len(counts)):
        counts[label, 0], counts[label, 1] = 0, sums[label]
    least = max(1, math.ceil(_least_side(sample.total, len(counts), sample.least) - EPSILON))
    if len(counts) == 2:
        return _best_cut_of_two_classes(sample, np.uint64(sums[1]), least, terms[0])
    best, best_place, candidates = 0.0, 0, 0
    bar = margin = EPSILON * size
    by_class, value = terms[0, size], column[rows[0]]
    for place in range(1, size - least + 1):
        moved = np.uint32(sample.classes[rows[np.uint64(place - 1)]])
        counts[moved, 1] -= 1
        by_class += terms[1, counts[moved, 0]] - terms[1, counts[moved, 1]]
        counts[moved, 0] += 1
        previous, value = value, column[rows[np.uint64(place)]]
        is_candidate = (previous + _LEAST_GAP < value) & (place >= least)
        candidates += is_candidate
        gain = by_class - terms[0, np.uint64(place)] - terms[0, np.uint64(size - place)]
        if gain > bar and is_candidate:
            best, best_place, bar = gain, place, gain + margin
    return Cut(best, best_place, float(best_place), sample.total, candidates)


@helper
def _best_cut_of_two_classes(sample: Sample, seconds: np.uint64, least: int, terms: Floats) -> Cut:
    """Two counts stay in registers, and long runs of one value need no scores."""
    column, rows, size = sample.column, sample.rows, np.uint64(len(sample.rows))
    whole, middle = _information_of_two(size, seconds, terms), len(rows) // 2
    has_runs = middle >= _LONG_RUN and column[rows[middle - _LONG_RUN]] == column[rows[middle]]
    best, best_place, candidates, passed = 0.0, 0, 0, np.uint64(0)
    bar = margin = EPSILON * len(rows)
    value = column[rows[0]]
    for place in range(1, len(rows) - least + 1):
        below = np.uint64(place)
        passed += np.uint64(sample.classes[rows[np.uint64(place - 1)]])
        previous, value = value, column[rows[below]]
        if has_runs and previous == value:
            continue
        is_candidate = (previous + _LEAST_GAP < value) & (place >= least)
        candidates += is_candidate
        left = _information_of_two(below, passed, terms)
        gain = whole - left - _information_of_two(size - below, seconds - passed, terms)
        if is_candidate & (gain > bar):
            best, best_place, bar = gain, place, gain + margin
    return Cut(best, best_place, float(best_place), sample.total, candidates)


@helper
def _information_of_two(count: np.uint64, seconds: np.uint64, terms: Floats) -> float:
    return terms[count] - (terms[count - seconds] + terms[seconds])


@helper
def leading_known(column: Floats, rows: Rows) -> int:
    """The number of rows before the first that lacks its value."""
    for place in range(len(rows)):
        if np.isnan(column[rows[place]]):
            return place
    return len(rows)


@helper
def best_weighted_cut(sample: Sample, table: Floats) -> Cut:
    """For sorted rows of any weight, with the missing values last; `table` is scratch."""
    column, rows, class_count = sample.column, sample.rows, table.shape[1] - 1
    known, below, size = 0, 1, leading_known(column, rows)
    for row in rows[:size]:
        add(table, known, sample.classes[row], sample.weights[row])
    weight = table[known, TOTAL]
    least = _least_side(weight, class_count, sample.least)
    best, best_place, best_below, candidates = 0.0, 0, 0.0, 0
    for place in range(1, size):
        row = rows[place - 1]
        add(table, below, sample.classes[row], sample.weights[row])
        lighter = min(table[below, TOTAL], weight - table[below, TOTAL])
        if column[row] + _LEAST_GAP < column[rows[place]] and reaches(lighter, least):
            candidates += 1
            gain = _moved_gain(table)
            if exceeds(gain / sample.total, best / sample.total):
                best, best_place, best_below = gain, place, table[below, TOTAL]
    clear(table, known, known + 4)
    return Cut(best, best_place, best_below, weight, candidates)


@helper
def _moved_gain(table: Floats) -> float:
    """The gain of setting row 1 apart from row 0. Rows 2 and 3 remember it and its terms."""
    gain = 0.0
    for label in range(table.shape[1]):
        if table[1, label] != table[2, label]:
            table[2, label] = table[1, label]
            table[3, label] = _parting(table[0, label], table[1, label])
        gain -= table[3, label]
    return gain + 2 * table[3, TOTAL]


@helper
def _parting(whole: float, part: float) -> float:
    return _term(whole) - _term(part) - _term(whole - part)


@helper
def offer_cut(offer: Record, sample: Sample, cut: Cut, charges: bool) -> None:
    """Offer the cut, if its gain is worth the choice among so many."""
    offer.is_made = False
    if not cut.place:
        return
    offer.gain = (cut.gain - (math.log2(cut.candidates) if charges else 0.0)) / sample.total
    offer.is_made = offer.gain >= EPSILON
    branches = _term(cut.below) + _term(cut.known - cut.below)
    offer.ratio = _ratio(offer.gain, branches, cut.known, sample.total)
    low, high = sample.column[sample.rows[cut.place - 1]], sample.column[sample.rows[cut.place]]
    middle = (low + high) / 2
    offer.value = middle if low <= middle < high else low


@helper
def _ratio(gain: float, branch_terms: float, known: float, total: float) -> float:
    """The gain ratio, in which the rows that lack the value count as one more branch."""
    information = _term(total) - branch_terms - _term(total - known)
    return 0.0 if information < EPSILON else gain / (information / total)


@helper
def _per_weight(gain: float, known: float, total: float) -> float:
    return 0.0 if abs(gain / total * known) < EPSILON else gain / total


@helper
def tabulate(sample: Sample, levels: int, table: Floats) -> None:
    """Sum the rows by level and class into a table of zeros; the row after the levels has all."""
    for row in sample.rows:
        value = sample.column[row]
        if not np.isnan(value):
            add(table, int(value), sample.classes[row], sample.weights[row])
    for level in range(levels):
        for label in range(table.shape[1] if table[level, TOTAL] else 0):
            table[levels, label] += table[level, label]


@helper
def wipe(table: Floats, levels: int) -> None:
    """Undo `tabulate`."""
    for level in range(levels + 1):
        if table[level, TOTAL]:
            clear(table, level, level + 1)


@helper
def offer_every_level(offer: Record, sample: Sample, levels: int, table: Floats) -> None:
    """Offer a branch for each level, if two of them are heavy enough."""
    heavy, branches, gain = 0, 0.0, _information(table, levels)
    for level in range(levels):
        heavy += reaches(table[level, TOTAL], sample.least)
        if table[level, TOTAL]:
            branches += _term(table[level, TOTAL])
            gain -= _information(table, level)
    offer.is_made = heavy >= 2
    offer.gain = _per_weight(gain, table[levels, TOTAL], sample.total)
    offer.ratio = _ratio(offer.gain, branches, table[levels, TOTAL], sample.total)


@helper
def _information(table: Floats, at: int) -> float:
    information = _term(table[at, TOTAL])
    for label in range(table.shape[1] - 1):
        information -= _term(table[at, label])
    return information


@helper
def offer_one_level(offer: Record, sample: Sample, levels: int, table: Floats) -> None:
    """Offer the level that is best set against all others."""
    offer.is_made, offer.gain, offer.ratio = False, 0.0, 0.0
    known = table[levels, TOTAL]
    for level in range(levels):
        weight = table[level, TOTAL]
        if reaches(min(weight, known - weight), sample.least):
            offer.is_made = True
            gain = _parting(known, weight)
            for label in range(table.shape[1] - 1):
                gain -= _parting(table[levels, label], table[level, label])
            gain = _per_weight(gain, known, sample.total)
            ratio = _ratio(gain, _term(weight) + _term(known - weight), known, sample.total)
            if exceeds(ratio, offer.ratio):
                offer.gain, offer.ratio, offer.value = gain, ratio, level


@helper
def chosen_column(offers: np.ndarray) -> int:
    """The best gain ratio among the offers of at least average gain, or -1."""
    gains, count = 0.0, 0
    for column in range(len(offers)):
        if offers[column].is_made and not offers[column].is_many_valued:
            gains, count = gains + offers[column].gain, count + 1
    chosen, best = -1, 0.0
    for column in range(len(offers) if count else 0):
        offer = offers[column]
        if (
            offer.is_made
            and offer.gain >= gains / count - _GAIN_SLACK
            and exceeds(offer.ratio, best)
        ):
            chosen, best = column, offer.ratio
    return chosen
