"""Printed texts whose last digits depend on the BLAS, in R too."""

import re
from collections.abc import Sequence
from decimal import Decimal

_NUMBER = re.compile(r"(?<![\w.])(-?\d+\.?\d*(?:e[-+]\d+)?)(?![\w.])")


def differing_lines(theirs: Sequence[str], ours: Sequence[str], noise: float) -> list[int]:
    """The places of the lines that differ by more than last bits can explain.

    Two numbers of the same layout may differ by one unit of their last digit. Two that are both
    at most `noise` may be anything; only then may the blanks of their paragraph differ, since
    they set the width of a column.
    """
    wrong: list[int] = []
    shifted: list[int] = []
    has_noise = False
    for place, (left, right) in enumerate([*zip(theirs, ours, strict=True), ("", "")]):
        if left == right == "":
            wrong += [] if has_noise else shifted
            shifted, has_noise = [], False
        elif left != right:
            parts = _NUMBER.split(left), _NUMBER.split(right)
            words = [[part.split() for part in side[::2]] for side in parts]
            pairs = zip(parts[0][1::2], parts[1][1::2], strict=False)
            unequal = [pair for pair in pairs if not _are_neighbours(*pair)]
            if words[0] != words[1] or any(abs(float(n)) > noise for pair in unequal for n in pair):
                wrong.append(place)
            elif parts[0][::2] != parts[1][::2]:
                shifted.append(place)
            has_noise |= bool(unequal)
    return sorted(wrong)


def _are_neighbours(theirs: str, ours: str) -> bool:
    left, right = Decimal(theirs), Decimal(ours)
    exponent = int(left.as_tuple().exponent)
    same_layout = len(theirs) == len(ours) and right.as_tuple().exponent == exponent
    # A count has no decimals, and is never rounded.
    return same_layout and abs(left - right) <= (Decimal(10) ** exponent if exponent else 0)
