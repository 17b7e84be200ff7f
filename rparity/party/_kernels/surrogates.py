"""party's surrogate splits, with the oddities that decide R's choice."""

from typing import NamedTuple

import numpy as np

from rparity._core.conditional.growing import add_split
from rparity._core.conditional.grown import GrownTree
from rparity._core.conditional.moments import Design, Response, influence_of, observed_rows, zeros
from rparity._core.conditional.routing import Split
from rparity._core.conditional.sorting import sorted_by
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints
from rparity.party._kernels.selection import keep_spread
from rparity.party._kernels.splits import scan_cuts, shell_order


class Mimicry(NamedTuple):
    """Room for the search."""

    went_left: Floats  # a column, with a row for each case
    last_sorted: Ints  # for each input, the row that comes last in the sorted data


@helper
def add_surrogates(
    tree: GrownTree,
    node: int,
    design: Design,
    target: Response,
    rows: Rows,
    last_sorted: Ints,
    count: int,
) -> None:
    """Add the cuts that best mimic `target`, on the rows that the primary split places."""
    losses, cuts = _best_cuts(
        design, tree.variable[tree.first_split[node]], target, rows, last_sorted
    )
    # As in R, inputs without a cut are ranked too, with the statistic 0.
    for chosen in shell_order(losses)[:count]:
        if not design.inputs[chosen].nominal:
            low_child = _low_child(design.values[chosen], cuts[chosen], target, rows)
            surrogate = Split(np.int64(chosen), cuts[chosen], low_child, np.empty(0, np.int64))  # type: ignore[arg-type]
            add_split(tree, node, surrogate)


@helper
def _best_cuts(
    design: Design, primary: int, target: Response, rows: Rows, last_sorted: Ints
) -> tuple[Floats, Floats]:
    """For each input the negated statistic, and the cut."""
    losses, cuts, spread = zeros(len(last_sorted)), zeros(len(last_sorted)), np.empty(3)
    of_node, cut = influence_of(target, rows), 0.0
    keep_spread(spread, of_node)
    for variable in range(len(last_sorted)):
        if variable == primary or design.inputs[variable].nominal:
            continue
        observed = observed_rows(design, variable, rows)
        if design.inputs[variable].incomplete:
            influence = influence_of(target, observed)
            if influence.weight < 2:
                continue
            keep_spread(spread, influence)
        else:
            # R keeps the moments of the last incomplete candidate, and resets only the weight.
            spread[0] = of_node.weight
        keys, ordered = sorted_by(design.values[variable], observed, observed)
        # Without positive values R tries the largest as a cut, but omits the data's last row.
        kept = len(keys) - (keys[-1] <= 0 and ordered[-1] == last_sorted[variable])
        scan = scan_cuts(keys[:kept], ordered[:kept], target, spread, (1.0, spread[0] - 1))
        cut = scan.value if scan.statistic > 0 else cut
        losses[variable], cuts[variable] = -scan.statistic, cut
    return losses, cuts


@helper
def _low_child(values: Floats, cut: float, target: Response, rows: Rows) -> int:
    total, left, low, both = 0.0, 0.0, 0.0, 0.0
    for row in rows:
        # R counts a row as left only if its weight is 1, and truncates the association.
        weight, is_low = target.weights[row], values[row] <= cut
        is_left = target.scores[row, 0] * (weight == 1)
        total, left = total + weight, left + is_left
        low, both = low + weight * is_low, both + is_left * is_low
    return int(not both - left / total * low >= 1)
