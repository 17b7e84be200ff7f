"""partykit's `ctree_control`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rparity._core.arguments import choice, flag, number, strict, truncated
from rparity._core.conditional.data import refuse_unsupported
from rparity._core.errors import ArgumentError
from rparity._core.model.control import Control

_STATISTICS = ("quadratic", "maximum")
_TESTTYPES = ("Bonferroni", "MonteCarlo", "Univariate", "Teststatistic")


@dataclass(frozen=True)
class CtreeControl(Control):
    """The controls of partykit's `ctree`. Make them with `ctree_control`."""

    engine: ClassVar[str] = "partykit"
    _r_function: ClassVar[str] = "ctree_control"

    teststat: str = "quadratic"
    splitstat: str = "quadratic"
    splittest: bool = False
    testtype: str | tuple[str, str] = "Bonferroni"
    alpha: float = 0.05
    mincriterion: float | None = None
    logmincriterion: float | None = None
    minsplit: float = 20
    minbucket: float = 7
    minprob: float = 0.01
    stump: bool = False
    maxvar: float = math.inf
    lookahead: bool = False
    MIA: bool = False
    nresample: int = 9999
    tol: float = 2.0**-26
    maxsurrogate: int = 0
    numsurrogate: bool = False
    mtry: float = math.inf
    maxdepth: float = math.inf
    multiway: bool = False
    splittry: int = 2
    intersplit: bool = False
    majority: bool = False
    saveinfo: bool = True

    @property
    def _threshold(self) -> float:
        """What the criterion must exceed."""
        if self.logmincriterion is not None:
            return self.logmincriterion
        least = 1 - self.alpha if self.mincriterion is None else self.mincriterion
        return math.log(least) if least else -math.inf

    def _has_testtype(self, name: str) -> bool:
        return name == self.testtype or (isinstance(self.testtype, tuple) and name in self.testtype)


@strict
def ctree_control(
    *,
    teststat: str = "quadratic",
    splitstat: str = "quadratic",
    splittest: bool = False,
    testtype: str | Sequence[str] = "Bonferroni",
    pargs: Any = None,
    nmax: float = math.inf,
    alpha: float = 0.05,
    mincriterion: float | None = None,
    logmincriterion: float | None = None,
    minsplit: float = 20,
    minbucket: float = 7,
    minprob: float = 0.01,
    stump: bool = False,
    maxvar: float = math.inf,
    lookahead: bool = False,
    MIA: bool = False,
    nresample: int = 9999,
    tol: float = 2.0**-26,
    maxsurrogate: int = 0,
    numsurrogate: bool = False,
    mtry: float = math.inf,
    maxdepth: float = math.inf,
    multiway: bool = False,
    splittry: int = 2,
    intersplit: bool = False,
    majority: bool = False,
    caseweights: bool = True,
    applyfun: Any = None,
    cores: int | None = None,
    saveinfo: bool = True,
    update: bool | None = None,
    splitflavour: str = "ctree",
) -> CtreeControl:
    """The controls of partykit's `ctree`, with R's defaults.

    `mincriterion` is 1 - `alpha` and `logmincriterion` its logarithm, unless they are given.
    `testtype` may be the pair ["Bonferroni", "MonteCarlo"]. `maxdepth=0` keeps the root only.
    `pargs`, `nmax`, `caseweights`, `applyfun`, `cores`, `update` and `splitflavour` are supported
    at their defaults only.
    """
    departures = {
        "pargs": pargs,
        "nmax": None if isinstance(nmax, float) and nmax == math.inf else nmax,
        "caseweights=False": None if flag("caseweights", caseweights) else False,
        "applyfun": applyfun,
        "cores": cores,
        "update=True": update or None,
        f"splitflavour={splitflavour!r}": None if splitflavour == "ctree" else splitflavour,
    }
    refuse_unsupported(departures, departures)
    control = CtreeControl(
        teststat=choice("teststat", teststat, _STATISTICS),
        splitstat=choice("splitstat", splitstat, _STATISTICS),
        splittest=flag("splittest", splittest),
        testtype=_testtype(testtype),
        alpha=number("alpha", alpha, 0, 1),
        mincriterion=None if mincriterion is None else number("mincriterion", mincriterion, 0),
        logmincriterion=None
        if logmincriterion is None
        else number("logmincriterion", logmincriterion),
        minsplit=number("minsplit", minsplit, 0),
        minbucket=number("minbucket", minbucket, 0, 2**31 - 1),
        minprob=number("minprob", minprob, 0, 1),
        stump=flag("stump", stump),
        maxvar=number("maxvar", maxvar, 1),
        lookahead=flag("lookahead", lookahead),
        MIA=flag("MIA", MIA),
        nresample=truncated("nresample", nresample, 1),
        tol=number("tol", tol, 0),
        maxsurrogate=truncated("maxsurrogate", maxsurrogate, 0),
        numsurrogate=flag("numsurrogate", numsurrogate),
        mtry=number("mtry", mtry, 1),
        maxdepth=number("maxdepth", maxdepth, 0),
        multiway=flag("multiway", multiway),
        splittry=truncated("splittry", splittry, 1),
        intersplit=flag("intersplit", intersplit),
        majority=flag("majority", majority),
        saveinfo=flag("saveinfo", saveinfo),
    )
    _check_together(control)
    return control


def _testtype(testtype: str | Sequence[str]) -> str | tuple[str, str]:
    given = testtype if isinstance(testtype, list | tuple) else [testtype]
    names = {choice("testtype", name, _TESTTYPES) for name in given}
    if len(names) == 1:
        return names.pop()
    if names != {"Bonferroni", "MonteCarlo"}:
        raise ArgumentError(
            f"testtype must be one name, or ['Bonferroni', 'MonteCarlo'], not {testtype!r}."
        )
    return "Bonferroni", "MonteCarlo"


def _check_together(control: CtreeControl) -> None:
    if control.multiway and control.maxsurrogate:
        raise ArgumentError("multiway=True cannot be combined with maxsurrogate; drop one.")
    if control.splittest and control.testtype in ("Bonferroni", "Univariate"):
        raise ArgumentError("splittest=True needs testtype='MonteCarlo' or 'Teststatistic'.")
