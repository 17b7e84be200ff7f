"""party's `ctree_control`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rparity._core.arguments import choice, flag, number, strict, truncated
from rparity._core.errors import ArgumentError
from rparity._core.model.control import Control


@dataclass(frozen=True)
class TreeControl(Control):
    """The controls of party's `ctree`. Make them with `ctree_control`."""

    engine: ClassVar[str] = "ctree"
    _r_function: ClassVar[str] = "ctree_control"

    teststat: str = "quad"
    testtype: str = "Bonferroni"
    mincriterion: float = 0.95
    minsplit: float = 20
    minbucket: float = 7
    stump: bool = False
    nresample: int = 9999
    maxsurrogate: int = 0
    mtry: int | tuple[int, ...] = 0
    savesplitstats: bool = True
    maxdepth: int = 0
    remove_weights: bool = False

    def _r_arguments(self) -> dict[str, object]:
        # With remove_weights, R's object loses what its predictions need; the tree is the same.
        return {k: v for k, v in super()._r_arguments().items() if k != "remove_weights"}


@strict
def ctree_control(
    *,
    teststat: str = "quad",
    testtype: str = "Bonferroni",
    mincriterion: float = 0.95,
    minsplit: float = 20,
    minbucket: float = 7,
    stump: bool = False,
    nresample: int = 9999,
    maxsurrogate: int = 0,
    mtry: int | Sequence[int] = 0,
    savesplitstats: bool = True,
    maxdepth: int = 0,
    remove_weights: bool = False,
) -> TreeControl:
    """The controls of party's `ctree`, with R's defaults.

    A node is split if its best criterion (1 - p, or the statistic under "Teststatistic") exceeds
    `mincriterion`. `minsplit` and `minbucket` are sums of weights. `mtry=0` tests all inputs, and
    a list gives a value for each depth. `maxdepth=0` sets no limit. `savesplitstats` and
    `remove_weights` only say what R's object stores, and change no answer.
    """
    testtypes = ("Bonferroni", "MonteCarlo", "Univariate", "Teststatistic")
    return TreeControl(
        teststat=choice("teststat", teststat, ("quad", "max")),
        testtype=choice("testtype", testtype, testtypes),
        mincriterion=number("mincriterion", mincriterion, 0),
        minsplit=number("minsplit", minsplit, 0),
        minbucket=number("minbucket", minbucket, 0),
        stump=flag("stump", stump),
        nresample=truncated("nresample", nresample, 100),
        maxsurrogate=truncated("maxsurrogate", maxsurrogate, 0),
        mtry=_mtry(mtry),
        savesplitstats=flag("savesplitstats", savesplitstats),
        maxdepth=truncated("maxdepth", maxdepth, 0),
        remove_weights=flag("remove_weights", remove_weights),
    )


def _mtry(mtry: int | Sequence[int]) -> int | tuple[int, ...]:
    if isinstance(mtry, str) or not isinstance(mtry, Iterable):
        return truncated("mtry", mtry, 0)
    by_depth = tuple(truncated("mtry", count, 1) for count in mtry)
    if not by_depth:
        raise ArgumentError("mtry must be a number, or a number for each depth, not empty.")
    return by_depth
