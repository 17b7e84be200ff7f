"""Prove that a model or a whole port is R's: against a live R, or a golden file that R wrote."""

from rparity.testing._compare import assert_matches_r, compare_with_r
from rparity.testing._errors import GoldenFileError, MismatchError, RError
from rparity.testing._report import Report
from rparity.testing._script.script import RScript

__all__ = [
    "GoldenFileError",
    "MismatchError",
    "RError",
    "RScript",
    "Report",
    "assert_matches_r",
    "compare_with_r",
]
