"""What the searches for a test share: the offer that each predictor makes."""

import numpy as np

# How a predictor is searched. A grouped one is ABANDONED when it proves to have too many levels.
EXCLUDED, NUMERIC, ORDERED, SEPARATE, GROUPED, ABANDONED = range(6)

OFFER = np.dtype(
    [
        ("search", "i8"),
        ("width", "i8"),  # the number of discrete values
        ("has_not_applicable", "i8"),
        ("routes", "i8"),  # where the branch of each value is noted
        # The best test at the current node; there is none unless the gain is positive.
        ("gain", "f4"),
        ("split_information", "f4"),
        ("cut", "f4"),
        ("branches", "i8"),
        ("used_branches", "i8"),  # those that count against the size of a boosted tree
    ],
    align=True,
)
