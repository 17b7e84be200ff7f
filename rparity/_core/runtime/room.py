"""Room for kernels, which fill arrays that Python makes and return when those are full."""

import math
import os

import numpy as np


def with_room(array: np.ndarray, size: int) -> np.ndarray:
    """The array if it has `size` rows, or else a copy with zeros added, at least twice as long."""
    if size <= len(array):
        return array
    larger = np.zeros((max(size, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def machine_memory() -> float:
    """The bytes of physical memory, against which a job that cannot fit is refused at once."""
    if not hasattr(os, "sysconf"):  # Windows, which instead refuses the allocation
        return math.inf
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
