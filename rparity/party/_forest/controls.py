"""party's three ways to the controls of a forest, which differ only in their defaults."""

import dataclasses
import inspect
from collections.abc import Callable
from typing import Any, ClassVar

from rparity._core.arguments import flag, number, strict, truncated
from rparity._core.conditional.arguments import TESTTYPES, first_choice
from rparity._core.formula.quote import call_of
from rparity._core.formula.syntax import Expression
from rparity._core.model.control import control_function, setting
from rparity.party._controls import TreeControl, checked_mtry

_CLASSICAL: dict[str, Any] = {
    "teststat": "max",
    "testtype": "Teststatistic",
    "mincriterion": 1.2815515655446008,  # R's qnorm(0.9)
    "replace": True,
}


def _mtry(name: str, mtry: Any) -> int | tuple[int, ...]:
    return 0 if mtry is None else checked_mtry(name, mtry)


@dataclasses.dataclass(frozen=True, kw_only=True)
class ForestControl(TreeControl):
    """The controls of party's `cforest`.

    `cforest_unbiased` has the defaults of Strobl et al. (2007): subsamples, and quadratic tests.
    `cforest_control` and `cforest_classical` mimic Breiman's forest: bootstrap samples, and a split
    where the maximum statistic exceeds 1.28.

    Args:
        ntree: The number of trees.
        mtry: How many inputs are drawn in each node, or a number for each depth; None for all.
        replace: Whether the rows of a tree are drawn with replacement.
        fraction: The share of the rows that is drawn without replacement.
        trace: Changes nothing: a long fit shows its progress on a terminal anyway.
        teststat: This and the following are as in `ctree_control`.
        testtype: What the criterion is.
        mincriterion: What the best criterion must exceed for a split.
        minsplit: The least weight of a node that is split.
        minbucket: The least weight of a child.
        stump: Make at most one split.
        nresample: The number of permutations under "MonteCarlo".
        maxsurrogate: The number of surrogate splits.
        savesplitstats: Changes no answer.
        maxdepth: The most splits on a path; 0 for no limit.
        remove_weights: Changes no answer.

    Returns:
        The checked controls.

    Examples:
        >>> from rparity.party import cforest_classical, cforest_unbiased
        >>> cforest_unbiased(ntree=50).replace, cforest_classical(ntree=50).replace
        (False, True)
    """

    engine: ClassVar[str] = "cforest"
    _r_function: ClassVar[str] = "cforest_control"

    teststat: str = setting("quad", first_choice, ("quad", "max"))
    testtype: str = setting("Univariate", first_choice, TESTTYPES)
    mincriterion: float = setting(0, number, 0)
    mtry: int | tuple[int, ...] = setting(5, _mtry)
    savesplitstats: bool = setting(False, flag)
    ntree: int = setting(500, truncated, 1)
    replace: bool = setting(False, flag)
    fraction: float = setting(0.632, number, 0, 1)
    trace: bool = setting(False, flag)

    def _r_expression(self) -> Expression:
        changed = {name: value for name, value in self._r_arguments().items() if name != "trace"}
        if not changed.keys() & {*_CLASSICAL, "fraction"}:
            return call_of("cforest_unbiased", **changed)
        changed = {name: getattr(self, name) for name in _CLASSICAL} | changed
        departures = {k: v for k, v in changed.items() if v != _CLASSICAL.get(k)}
        return call_of(self._r_function, **departures)


def _classical(name: str) -> Callable[..., ForestControl]:
    def make(**settings: Any) -> ForestControl:
        return ForestControl(**_CLASSICAL | settings)

    signature = inspect.signature(cforest_unbiased)
    given = [
        p.replace(default=_CLASSICAL.get(n, p.default)) for n, p in signature.parameters.items()
    ]
    make.__name__ = make.__qualname__ = name
    make.__doc__ = ForestControl.__doc__
    make.__signature__ = signature.replace(parameters=given)  # type: ignore[attr-defined]
    return strict(make)


cforest_unbiased = control_function(ForestControl, "cforest_unbiased")
cforest_control, cforest_classical = _classical("cforest_control"), _classical("cforest_classical")
