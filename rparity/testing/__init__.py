"""Prove that a model is R's: against a live R, or against a golden file that R wrote."""

from rparity.testing._compare import assert_matches_r, compare_with_r
from rparity.testing._errors import GoldenFileError, MismatchError, RError
from rparity.testing._report import Report

__all__ = [
    "GoldenFileError",
    "MismatchError",
    "RError",
    "Report",
    "assert_matches_r",
    "compare_with_r",
]
