"""The limit on searches over all subsets of a factor's levels."""

from rparity._core.errors import DataError

MOST_SEARCHED_LEVELS = 30


def check_subset_search(variable: str, levels: int) -> None:
    """Refuse a search that doubles with each level, where it would take hours or years."""
    if levels > MOST_SEARCHED_LEVELS:
        raise DataError(
            f"{variable!r} has {levels:,} levels, and a search over all their subsets is limited "
            f"to {MOST_SEARCHED_LEVELS}. If it is an identifier, leave it out of the formula; "
            "otherwise merge rare levels, or make it ordered or numeric."
        )
