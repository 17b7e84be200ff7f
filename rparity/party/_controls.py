"""party's `ctree_control`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rparity._core.arguments import flag, number, truncated
from rparity._core.conditional.arguments import TESTTYPES, first_choice
from rparity._core.errors import ArgumentError
from rparity._core.model.control import Control, control_function, setting


def checked_mtry(name: str, mtry: int | Sequence[int]) -> int | tuple[int, ...]:
    """A number of inputs, or one for each depth."""
    if isinstance(mtry, str) or not isinstance(mtry, Iterable):
        return truncated(name, mtry, 0)
    by_depth = tuple(truncated(name, count, 1) for count in mtry)
    if not by_depth:
        raise ArgumentError("mtry must be a number, or a number for each depth, not empty.")
    return by_depth


@dataclass(frozen=True, kw_only=True)
class TreeControl(Control):
    """The controls of party's `ctree`, as R's `ctree_control`.

    Args:
        teststat: "quad" for a quadratic form, or "max" for the largest component.
        testtype: What the criterion is: 1 - p under "Bonferroni", "MonteCarlo" and "Univariate",
            which differ in how p is adjusted, or the statistic under "Teststatistic".
        mincriterion: What the best criterion must exceed for a split.
        minsplit: The least weight of a node that is split.
        minbucket: The least weight of a child.
        stump: Make at most one split.
        nresample: The number of permutations under "MonteCarlo".
        maxsurrogate: The number of surrogate splits.
        mtry: How many inputs are drawn in each node, or a number for each depth; 0 for all.
        savesplitstats: Says what R's object stores, and changes no answer.
        maxdepth: The most splits on a path; 0 for no limit.
        remove_weights: Says what R's object stores, and changes no answer.

    Returns:
        The checked controls.

    Examples:
        >>> from rparity.party import ctree_control
        >>> ctree_control(testtype="Uni", maxdepth=3).testtype
        'Univariate'
    """

    engine: ClassVar[str] = "ctree"
    _r_function: ClassVar[str] = "ctree_control"

    teststat: str = setting("quad", first_choice, ("quad", "max"))
    testtype: str = setting("Bonferroni", first_choice, TESTTYPES)
    mincriterion: float = setting(0.95, number, 0)
    minsplit: float = setting(20, number, 0)
    minbucket: float = setting(7, number, 0)
    stump: bool = setting(False, flag)
    nresample: int = setting(9999, truncated, 100)
    maxsurrogate: int = setting(0, truncated, 0)
    mtry: int | tuple[int, ...] = setting(0, checked_mtry)
    savesplitstats: bool = setting(True, flag)
    maxdepth: int = setting(0, truncated, 0)
    remove_weights: bool = setting(False, flag)

    def _r_arguments(self) -> dict[str, object]:
        # With remove_weights, R's object loses what its predictions need; the tree is the same.
        return {k: v for k, v in super()._r_arguments().items() if k != "remove_weights"}


ctree_control = control_function(TreeControl, "ctree_control")
