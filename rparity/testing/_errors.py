"""What can go wrong in a comparison with R."""

from rparity._core.errors import RParityError


class RError(RParityError, RuntimeError):
    """R or one of its packages is missing, or R failed or took too long."""


class GoldenFileError(RParityError, AssertionError):
    """A golden file is missing, damaged or too new, or cannot be recorded."""


class MismatchError(RParityError, AssertionError):
    """A fit is not the one that was recorded, or its answer is not R's."""
