"""The arguments of `randomForest`, checked, and with the defaults that follow from the data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, number, truncated
from rparity._core.errors import ArgumentError, DataError, listing, warn
from rparity._core.values.arithmetic import long_sum, plain_sum
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector
from rparity.randomforest._kernels.records import Limits
from rparity.randomforest._kernels.sampling import Sampling

MOST_TREES = 1_000_000


@dataclass(frozen=True, eq=False)
class Settings:
    """All that decides how the trees are grown, and what is kept of them."""

    ntree: int
    limits: Limits
    sampling: Sampling
    class_weights: Floats
    cutoff: Floats
    permutations: int  # 0 without `importance`
    local_importance: bool
    corrects_bias: bool
    trace: int
    keeps_samples: bool


def settings_for(
    given: Mapping[str, Any],
    response: Vector,
    input_count: int,
    by_row: Mapping[str, Vector],
    keeps_samples: bool,
) -> Settings:
    """`given` has the user's arguments, and `by_row` any weights and strata."""
    is_class, local = response.is_coded, flag("localImp", given["localImp"])
    sampling = _sampling(given, response, by_row)
    permutations = truncated("nPerm", given["nPerm"], 1)
    trace = given["do_trace"]
    return Settings(
        ntree=truncated("ntree", given["ntree"], 1, MOST_TREES),
        limits=_limits(given, is_class, input_count, int(sampling.sizes.sum())),
        sampling=sampling,
        class_weights=_class_weights(given["classwt"], response) if is_class else np.zeros(0),
        cutoff=checked_cutoff(given["cutoff"], response.levels) if is_class else np.zeros(0),
        permutations=permutations if local or flag("importance", given["importance"]) else 0,
        local_importance=local,
        corrects_bias=flag("corr_bias", given["corr_bias"]) and not is_class,
        trace=int(trace) if isinstance(trace, bool) else truncated("do_trace", trace, 0),
        keeps_samples=keeps_samples,
    )


def default_mtry(input_count: int, is_class: bool) -> int:
    """The inputs tried at each split."""
    return math.isqrt(input_count) if is_class else max(input_count // 3, 1)


def checked_cutoff(cutoff: Any, classes: tuple[str, ...]) -> Floats:
    """For each class, the share of the votes against which its own is measured."""
    if cutoff is None:
        return np.full(len(classes), 1 / len(classes))
    shares = _by_level("cutoff", cutoff, classes)
    if long_sum(shares) > 1 or (shares <= 0).any():
        raise ArgumentError(
            "Incorrect cutoff specified: each must be positive, and the sum at most 1."
        )
    return shares


def _limits(given: Mapping[str, Any], is_class: bool, input_count: int, sample_size: int) -> Limits:
    mtry = given["mtry"]
    mtry = default_mtry(input_count, is_class) if mtry is None else number("mtry", mtry)
    if not 1 <= mtry <= input_count:
        warn("invalid mtry: reset to within valid range")
    nodesize = (1 if is_class else 5) if given["nodesize"] is None else given["nodesize"]
    leaves = sample_size + 1
    if given["maxnodes"] is not None:
        # R never ends if a tree of classes may not split its root.
        leaves = min(leaves, truncated("maxnodes", given["maxnodes"], 2 if is_class else 1))
    mtry = round(min(max(mtry, 1), input_count))
    return Limits(mtry, truncated("nodesize", nodesize, 1, 2**31), 2 * leaves - 1)


def _class_weights(classwt: Any, response: Vector) -> Floats:
    counts = np.bincount(response.values).astype(float)
    shares = counts / len(response)
    if classwt is not None:
        shares = _by_level("classwt", classwt, response.levels)
        if (shares <= 0).any():
            raise ArgumentError("classwt must be positive.")
        shares = shares / plain_sum(shares)
    # Without classwt this is 1 only up to rounding, which decides ties.
    return shares * len(response) / counts


def _sampling(given: Mapping[str, Any], response: Vector, by_row: Mapping[str, Vector]) -> Sampling:
    rows, replace, size = len(response), flag("replace", given["replace"]), given["sampsize"]
    weights = by_row["weights"].values.ravel() if "weights" in by_row else None
    if "weights" in by_row and (by_row["weights"].is_coded or not _is_positive(by_row["weights"])):
        raise DataError("weights must be positive, finite numbers.")
    if size is None:
        size = rows if replace else math.ceil(0.632 * rows)
    if not isinstance(size, Mapping) and np.size(size) == 1:
        count = truncated("sampsize", np.ravel(size)[0], 2 if response.is_coded else 1)
        if count > rows:
            raise ArgumentError(
                f"sampsize too large: it is {count:,}, but there are {rows:,} rows."
            )
        return Sampling.of(replace, np.array([count]), np.zeros(rows, np.int64), weights)
    if not response.is_coded:
        raise ArgumentError("sampsize should be of length one in a regression.")
    strata = by_row.get("strata", response).as_factor()
    return Sampling.of(replace, _stratum_sizes(size, strata), strata.values, weights)


def _is_positive(weights: Vector) -> bool:
    return bool((np.isfinite(weights.values) & (weights.values > 0)).all())


def _stratum_sizes(sampsize: Any, strata: Vector) -> Ints:
    if strata.missing().any():
        raise DataError("strata must not be missing.")
    sizes = _by_level("sampsize", sampsize, strata.levels).astype(np.int64)
    if (sizes < 1).any():
        raise ArgumentError("Bad sampsize specification: each stratum needs at least 1 row.")
    available = np.bincount(strata.values, minlength=len(sizes))
    for place in np.flatnonzero(sizes > available):
        raise ArgumentError(
            f"sampsize can not be larger than class frequency: it asks for {sizes[place]:,} rows "
            f"of {strata.levels[place]!r}, which has {available[place]:,}."
        )
    return sizes


def _by_level(name: str, given: Any, levels: tuple[str, ...]) -> Floats:
    """A number for each level, from a list in their order or a dict or Series by their names."""
    if isinstance(given, Mapping | pd.Series):
        named = {as_vector(key, name).texts()[0]: value for key, value in given.items()}
        if named.keys() != set(levels):
            raise ArgumentError(
                f"{name} has the names {listing(named)}, not {listing(levels, 10)}."
            )
        given = [named[level] for level in levels]
    values = as_vector(given, name)
    if values.is_coded or len(values) != len(levels) or not np.isfinite(values.values).all():
        raise ArgumentError(f"{name} must have a number for each of {listing(levels, 10)}.")
    return np.array(values.values)
