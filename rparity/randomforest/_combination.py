"""R's `combine`: the trees of several forests as one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from rparity._core.errors import ArgumentError
from rparity._core.random.stream import current_stream
from rparity._core.values.arrays import Floats
from rparity.randomforest._components import ForestComponents
from rparity.randomforest._kernels.records import Trees
from rparity.randomforest._parts import Estimates, Observed, Parameters, Training

_TIE_TOLERANCE = 1e-5


def combined(
    forests: Sequence[ForestComponents],
) -> tuple[Parameters, Observed | None, Training | None]:
    """The parts of the joint forest. What cannot be added up is the first one's, or is dropped."""
    parts = [forest._parameters for forest in forests]
    shapes = {(f.type, *f._input_names, *(f.classes or ())) for f in forests}
    if len(shapes) > 1 or len({tuple(part.reader.levels) for part in parts}) > 1:
        raise ArgumentError("Only forests of the same inputs and classes can be combined.")
    sizes = [part.ntree for part in parts]
    variances = _mean(
        [None if p.importance_sd is None else p.importance_sd**2 for p in parts], sizes
    )
    importance = [p.importance[:, -1:] if variances is None else p.importance for p in parts]
    parameters = replace(
        parts[0],
        ntree=sum(sizes),
        trees=_joined([part.trees for part in parts]),
        importance=_weighted_sum(importance, sizes) / sum(sizes),
        importance_sd=None if variances is None else np.sqrt(variances),
        errors=None,
        test_errors=None,
    )
    observed = [forest._observed for forest in forests if forest._observed]
    if len(observed) < len(forests) or len({len(o.oob_times) for o in observed}) > 1:
        return parameters, None, None
    runs = [forest._training for forest in forests if forest._training]
    return (
        parameters,
        _observed(observed, sizes),
        _training(runs, sizes) if len(runs) == len(forests) else None,
    )


def _joined(parts: Sequence[Trees | None]) -> Trees | None:
    kept = [trees for trees in parts if trees is not None]
    if len(kept) < len(parts):
        return None
    sizes = np.concatenate([[0], *(np.diff(trees.starts) for trees in kept)])
    nodes, values, _ = map(np.concatenate, zip(*kept, strict=True))
    return Trees(nodes, values, sizes.cumsum())


def _observed(parts: Sequence[Observed], sizes: list[int]) -> Observed:
    first, rows = parts[0], [part.out_of_bag for part in parts]
    if first.out_of_bag.votes is None:
        return replace(first, out_of_bag=_averaged(rows, sizes))
    # R adds the votes as they are, even if they are shares.
    each = [np.nan_to_num(cast(Floats, row.votes)) for row in rows]
    votes = _weighted_sum(each, [1] * len(rows))
    times = _weighted_sum([part.oob_times for part in parts], [1] * len(rows))
    out_of_bag = Estimates(rows[0].index, _largest_columns(votes), votes)
    return replace(first, out_of_bag=out_of_bag, oob_times=times)


def _training(runs: Sequence[Training], sizes: list[int]) -> Training:
    samples, tests = (
        [r.inbag for r in runs if r.inbag is not None],
        [r.test for r in runs if r.test],
    )
    test = None
    if len(tests) == len(runs) and len({len(part.index) for part in tests}) == 1:
        test = _averaged(tests, sizes)
        if test.votes is not None:
            votes = _weighted_sum([np.asarray(part.votes) for part in tests], sizes)
            test = test._replace(predicted=_largest_columns(votes), votes=votes)
    return replace(
        runs[0],
        inbag=np.hstack(samples) if len(samples) == len(runs) else None,
        local_importance=_mean([run.local_importance for run in runs], sizes),
        proximity=_mean([run.proximity for run in runs], sizes),
        test=test,
    )


def _averaged(parts: Sequence[Estimates], sizes: list[int]) -> Estimates:
    return parts[0]._replace(
        predicted=_weighted_sum([part.predicted for part in parts], sizes) / sum(sizes),
        proximity=_mean([part.proximity for part in parts], sizes),
    )


def _mean(arrays: Sequence[Floats | None], sizes: list[int]) -> Floats | None:
    present = [array for array in arrays if array is not None]
    return _weighted_sum(present, sizes) / sum(sizes) if len(present) == len(arrays) else None


def _weighted_sum(arrays: Sequence[Floats], weights: list[int]) -> Floats:
    return np.asarray(sum(array * weight for array, weight in zip(arrays, weights, strict=True)))


def _largest_columns(votes: Floats) -> Floats:
    """R's `max.col`, which draws among values that are nearly equal."""
    stream, found = current_stream(), []
    for row in votes.tolist():
        tolerance, leader, best, ties = _TIE_TOLERANCE * max(row), 0, row[0], 1
        for column, value in enumerate(row[1:], start=1):
            if value > best + tolerance:
                leader, best, ties = column, value, 1
            elif value >= best - tolerance:
                ties += 1
                leader = column if ties * stream.uniform() < 1 else leader
        found.append(leader)
    return np.array(found, dtype=float)
