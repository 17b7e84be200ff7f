"""Many strings at once, from R's layout (flags, length, bytes) to Arrow's (ends, bytes)."""

import numpy as np

from rparity._core.runtime.kernel import helper, kernel


@kernel
def gather_strings(
    window: np.ndarray, most: int
) -> tuple[int, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The bytes used, and the content, ends, flags and presence of the sound strings in front."""
    most = min(most, len(window) // 8)
    content, ends = np.empty(len(window), np.uint8), np.zeros(most + 1, np.int64)
    flags, present = np.empty(most, np.int32), np.empty(most, np.bool_)
    at = count = end = 0
    while count < most and at + 8 <= len(window) and window[at + 3] == 9:
        length = _unsigned(window, at + 4)
        present[count] = length != 0xFFFFFFFF
        length *= present[count]
        if at + 8 + length > len(window):
            break
        flags[count] = _unsigned(window, at)
        for offset in range(length):
            content[end + offset] = window[at + 8 + offset]
        at, end, count = at + 8 + length, end + length, count + 1
        ends[count] = end
    return at, content[:end].copy(), ends[: count + 1], flags[:count], present[:count]


@helper
def _unsigned(window: np.ndarray, at: int) -> int:
    value = 0
    for place in range(at, at + 4):
        value = 256 * value + int(window[place])
    return value
