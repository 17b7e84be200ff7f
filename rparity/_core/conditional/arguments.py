"""Checks of the controls that both ctrees have."""

from collections.abc import Sequence
from typing import Any

from rparity._core.arguments import choice

TESTTYPES = ("Bonferroni", "MonteCarlo", "Univariate", "Teststatistic")


def first_choice(name: str, value: Any, options: Sequence[str]) -> str:
    """An option. As in R, the list of all options, which its help shows, means the first."""
    if isinstance(value, list | tuple) and len(value) in (1, len(options)):
        chosen = [choice(name, item, options) for item in value]
        if len(chosen) == 1 or chosen == list(options):
            return chosen[0]
    return choice(name, value, options)
