"""partykit's `ctree_control`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rparity._core.arguments import choice, flag, number, refuse_unknown, truncated
from rparity._core.conditional.arguments import TESTTYPES, first_choice
from rparity._core.errors import ArgumentError
from rparity._core.formula.quote import call_of
from rparity._core.model.control import Control, control_function, setting

_STATISTICS = ("quadratic", "maximum")
_PARGS = {"maxpts": 25_000, "abseps": 0.001, "releps": 0.0}


def _testtype(name: str, value: str | Sequence[str]) -> str | tuple[str, str]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        return first_choice(name, value, TESTTYPES)
    if {choice(name, item, TESTTYPES) for item in value} != {"Bonferroni", "MonteCarlo"}:
        raise ArgumentError(
            f"testtype must be one name, or ['Bonferroni', 'MonteCarlo'], not {value!r}."
        )
    return "Bonferroni", "MonteCarlo"


def _pargs(name: str, value: Any) -> tuple[int, float, float]:
    if isinstance(value, tuple) and len(value) == len(_PARGS):
        value = dict(zip(_PARGS, value, strict=True))
    if not isinstance(value, Mapping | None):
        raise ArgumentError(f"pargs must be a dict such as {_PARGS}, not {value!r}.")
    refuse_unknown("GenzBretz", value or {}, _PARGS)
    given = {**_PARGS, **(value or {})}
    points = truncated("maxpts", given["maxpts"], 1, _PARGS["maxpts"])
    return points, number("abseps", given["abseps"], 0), number("releps", given["releps"], 0)


def _default_only(name: str, value: Any, *defaults: Any) -> Any:
    given = value if name == "nmax" and isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str | float | int) and item in defaults for item in given):
        raise ArgumentError(f"rparity does not support {name}={value!r:.40}; leave it out.")
    return defaults[0]


@dataclass(frozen=True, kw_only=True)
class CtreeControl(Control):
    """The controls of partykit's `ctree`, as R's `ctree_control`.

    Args:
        teststat: The test of an input: "quadratic" or "maximum".
        splitstat: The same for the choice of a cut.
        splittest: Test an input by the statistic of its best split.
        testtype: "Bonferroni", "MonteCarlo", the list of both, "Univariate" or "Teststatistic".
        pargs: The `maxpts`, `abseps` and `releps` of R's `GenzBretz`, as a dict: how closely
            maximum-type p-values are integrated. `maxpts` is at most 25,000.
        nmax: Supported at its default only.
        alpha: The significance level of a split.
        mincriterion: What 1 - p, or the statistic, must exceed; by default 1 - `alpha`.
        logmincriterion: The same as a logarithm.
        minsplit: The least weight of a node that is split.
        minbucket: The least weight of a child.
        minprob: The least share of its parent's weight in a child.
        stump: Make at most one split.
        maxvar: The most inputs that the tree may split on.
        lookahead: As in R, this rejects every split of a ctree.
        MIA: Treat a missing value as a value of its own in a split.
        nresample: The number of permutations under "MonteCarlo".
        tol: The variance below which an input is not tested.
        maxsurrogate: The most surrogate splits.
        numsurrogate: Use only numeric and ordered inputs as surrogates.
        mtry: How many inputs are drawn in each node.
        maxdepth: The most splits on a path; 0 keeps the root only.
        multiway: Give each level of a factor its own child.
        splittry: How many inputs are tried until one has a split.
        intersplit: Cut midway between two values.
        majority: Send rows that no split places to the largest child, and not at random.
        caseweights: Supported at its default only.
        applyfun: Supported at its default only.
        cores: Supported at its default only.
        saveinfo: Keep the tests of the nodes.
        update: Supported at its default only.
        splitflavour: Supported at its default only.

    Returns:
        The checked controls.

    Examples:
        >>> from rparity.partykit import ctree_control
        >>> ctree_control(teststat="max", alpha=0.01).teststat
        'maximum'
    """

    engine: ClassVar[str] = "partykit"
    _r_function: ClassVar[str] = "ctree_control"

    teststat: str = setting("quadratic", first_choice, _STATISTICS)
    splitstat: str = setting("quadratic", first_choice, _STATISTICS)
    splittest: bool = setting(False, flag)
    testtype: str | tuple[str, str] = setting("Bonferroni", _testtype)
    pargs: tuple[int, float, float] = setting(_pargs("pargs", None), _pargs)
    nmax: float = setting(math.inf, _default_only, math.inf)
    alpha: float = setting(0.05, number, 0, 1)
    mincriterion: float | None = setting(None, number, 0)
    logmincriterion: float | None = setting(None, number)
    minsplit: float = setting(20, number, 0)
    minbucket: float = setting(7, number, 0, 2**31 - 1)
    minprob: float = setting(0.01, number, 0, 1)
    stump: bool = setting(False, flag)
    maxvar: float = setting(math.inf, number, 1)
    lookahead: bool = setting(False, flag)
    MIA: bool = setting(False, flag)
    nresample: int = setting(9999, truncated, 1)
    tol: float = setting(2.0**-26, number, 0)
    maxsurrogate: int = setting(0, truncated, 0)
    numsurrogate: bool = setting(False, flag)
    mtry: float = setting(math.inf, number, 1)
    maxdepth: float = setting(math.inf, number, 0)
    multiway: bool = setting(False, flag)
    splittry: int = setting(2, truncated, 1)
    intersplit: bool = setting(False, flag)
    majority: bool = setting(False, flag)
    caseweights: bool = setting(True, _default_only, True)
    applyfun: None = setting(None, _default_only)
    cores: int | None = setting(None, _default_only, None, 1)
    saveinfo: bool = setting(True, flag)
    update: bool | None = setting(None, _default_only, None, False)
    splitflavour: str = setting("ctree", _default_only, "ctree")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.multiway and self.maxsurrogate:
            raise ArgumentError("multiway=True cannot be combined with maxsurrogate; drop one.")
        if self.splittest and self.testtype in ("Bonferroni", "Univariate"):
            raise ArgumentError("splittest=True needs testtype='MonteCarlo' or 'Teststatistic'.")

    @property
    def _threshold(self) -> float:
        """What the criterion must exceed."""
        if self.logmincriterion is not None:
            return self.logmincriterion
        least = 1 - self.alpha if self.mincriterion is None else self.mincriterion
        return math.log(least) if least else -math.inf

    def _has_testtype(self, name: str) -> bool:
        return name == self.testtype or (isinstance(self.testtype, tuple) and name in self.testtype)

    def _r_arguments(self) -> dict[str, Any]:
        given = super()._r_arguments()
        if "pargs" in given:
            given["pargs"] = call_of("GenzBretz", **dict(zip(_PARGS, self.pargs, strict=True)))
        return given


ctree_control = control_function(CtreeControl, "ctree_control")
