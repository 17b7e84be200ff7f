"""The sort that many rows take."""

import numpy as np
import pytest

from rparity.rpart._kernels.radix import radix_sort

X = np.random.default_rng(0).normal(size=5_000)
KEYS = {
    "distinct": X,
    "tied, with both zeros": X.round(1),
    "constant": 0 * X,
    "far from zero": 1.7e9 + X,
    "crowded by an outlier": np.append(1.7e9 + X, 0),
    "crowded and tied": np.append(1.7e9 + X.round(3), 0),
    "neighbours": np.append(X, np.nextafter(X, -np.inf)),
    "huge": X * 1e307,
    "of every size": np.exp(50 * X),
}


@pytest.mark.parametrize("keys", KEYS.values(), ids=KEYS)
def test_it_sorts_and_finds_ties(keys):
    order = np.empty(len(keys), np.int32)
    assert radix_sort(keys, order) == (len(set(keys)) < len(keys))
    assert keys[order].tolist() == sorted(keys)
    assert sorted(order) == list(range(len(keys)))
