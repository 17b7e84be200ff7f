"""Room for kernels, which fill arrays that Python makes and return when those are full."""

import numpy as np


def with_room(array: np.ndarray, size: int) -> np.ndarray:
    """The array if it has `size` rows, or else a copy with zeros added, at least twice as long."""
    if size <= len(array):
        return array
    larger = np.zeros((max(size, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
