"""Fitted survival curves."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number, strict, whole_number
from rparity._core.errors import ArgumentError
from rparity._core.survival.curve import Curve
from rparity._core.survival.quantiles import SurvfitQuantiles, finite_numbers, quantiles_of
from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_number, format_numbers, number_label
from rparity._core.values.frames import row_name
from rparity._core.values.layout import matrix_lines
from rparity.survival._curves.curve_set import CurveSet
from rparity.survival._curves.summary import DIGITS, SurvfitSummary, at_own_times, at_times

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MEANS = ["rmean", "se(rmean)"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Survfit(CurveSet):
    """Survival curves, as `survfit` returns them.

    `k["sex=1"]` or `k[1]` is one of them, by label or by R's number. For the curves of a Cox
    model with strata and new rows, `k[stratum, row]` has a number for each.
    """

    _curves: list[list[Curve]]
    t0: float = 0.0  # where the curves start
    _start_time: float | None = None
    n_id: np.ndarray | None = None  # the number of subjects in each curve, if `id` was given
    _rows: list[tuple[FollowUp, Floats | None]] | None = (
        None  # with weights, for Kaplan-Meier curves
    )

    @property
    def logse(self) -> bool:
        """Whether `std_err` is that of log(surv), as it is unless it is robust."""
        return self._curves[0][0].logse

    def __getitem__(self, key: Any) -> Any:
        labels = [] if self._labels is None else list(self._labels)
        if isinstance(key, str):
            return self._one(labels.index(key), None) if key in labels else super().__getitem__(key)
        strata, columns = len(self._curves[0]), len(self._curves)
        if isinstance(key, tuple) and len(key) == 2:
            stratum = whole_number("The stratum", key[0], 1, strata) - 1
            return self._one(stratum, whole_number("The new row", key[1], 1, columns) - 1)
        column, stratum = divmod(whole_number("The curve", key, 1, strata * columns) - 1, strata)
        return self._one(stratum, column)

    def _one(self, stratum: int, column: int | None) -> Self:
        columns = self._curves if column is None else [self._curves[column]]
        return replace(
            self,
            _curves=[[curves[stratum]] for curves in columns],
            _labels=None,
            _columns=self._columns if column is None else None,
            _rows=self._rows and [self._rows[stratum]],
            _note="",
            n=self.n[[stratum]],
            n_id=None if self.n_id is None else self.n_id[[stratum]],
        )

    def _limits_of_means(self, rmean: Any) -> Floats | None:
        """For each curve, the time up to which its mean is taken."""
        ends = np.array([curve.time.max(initial=self.t0) for curve in self._flat()])
        if not isinstance(rmean, str):
            return np.full(len(ends), number("rmean", rmean, self.t0))
        kind = choice("rmean", rmean, ("none", "common", "individual"))
        return {"none": None, "common": np.full(len(ends), ends.max()), "individual": ends}[kind]

    def _table(self, limits: Floats | None, scale: float) -> pd.DataFrame:
        curves, level = self._flat(), number_label(self.conf_int)
        counts = {
            "records": np.resize(self.n, len(curves)),
            **(
                {"n.max": [curve.n_risk.max(initial=0) for curve in curves]}
                if self.n_id is None
                else {"n.id": self.n_id}
            ),
            "n.start": [curve.n_risk[:1].sum() for curve in curves],
            "events": [long_sum(curve.n_event) for curve in curves],
        }
        table = pd.DataFrame(counts, self._names(), dtype=float)
        if limits is not None:
            means = [c.restricted_mean(self.t0, end) for c, end in zip(curves, limits, strict=True)]
            table[_MEANS] = np.array(means) / scale
        names = ["median", f"{level}LCL", f"{level}UCL"][: 3 if self._has_limits else 1]
        table[names] = np.array([curve.medians()[: len(names)] for curve in curves]) / scale
        return table

    def _text(self, rmean: Any = "none", scale: float = 1, digits: int = DIGITS) -> str:
        limits = self._limits_of_means(rmean)
        table = _with_counts_merged(self._table(limits, scale)).rename(columns={"rmean": "rmean*"})
        rows = ["[1,]"] if self._names() is None else list(map(row_name, table.index))
        cells = [format_numbers(column, digits) for _, column in table.items()]
        lines = [f"Call: {self._echo}", "", *([f"   {self._note} "] if self._note else [])]
        lines += matrix_lines(rows, list(table.columns), cells)
        if isinstance(rmean, str) and "individual".startswith(rmean):
            lines.append("   * restricted mean with variable upper limit")
        elif limits is not None:
            limit = format_number(limits[0] / scale, digits)
            lines.append(f"    * restricted mean with upper limit =  {limit} ")
        return "\n".join(lines)

    @strict
    def print(self, *, scale: float = 1, digits: int = DIGITS, rmean: float | str = "none") -> None:
        """Print each curve's counts and median.

        Args:
            scale: The unit in which to show times, such as 365.25 for years.
            digits: The significant digits.
            rmean: Add the mean up to this time, the last of all curves ("common") or each
                curve's own last ("individual").

        Examples:
            >>> from rparity import datasets, survival
            >>> k = survival.survfit("Surv(time, cens) ~ 1", datasets.GBSG2())
            >>> k.print(scale=365.25)
            Call: survfit(formula = Surv(time, cens) ~ 1, data = data)
            <BLANKLINE>
                   n events median 0.95LCL 0.95UCL
            [1,] 686    299   4.95    4.34    5.56
        """
        print(self._text(rmean, _unit(scale), whole_number("digits", digits, 1, 15)))

    @strict
    def summary(
        self,
        times: Any = None,
        *,
        censored: bool = False,
        scale: float = 1,
        extend: bool = False,
        rmean: float | str = "common",
        data_frame: bool = False,
        dosum: bool | None = None,
    ) -> Any:
        """The curves at their event times, or at others; prints as in R.

        Args:
            times: The times, in the data's unit.
            censored: Without `times`, also keep the times that have no event.
            scale: The unit in which to show times.
            extend: Keep the `times` beyond the end of a curve.
            rmean: The limit of the means in `table`, as for `print`.
            data_frame: Give a data frame with a row for each curve and time.
            dosum: Count events and censorings since the previous of the `times`; by default if
                these increase.

        Returns:
            The values at those times, and `table`.

        Examples:
            >>> from rparity import datasets, survival
            >>> k = survival.survfit("Surv(time, cens) ~ horTh", datasets.GBSG2())
            >>> k.summary(times=[365, 730]).surv.round(3)
            array([0.897, 0.725, 0.95 , 0.785])
        """
        unit, limits = _unit(scale), self._limits_of_means(rmean)
        censored, extend = flag("censored", censored), flag("extend", extend)
        if times is None:
            points = [[at_own_times(one, censored) for one in column] for column in self._curves]
        else:
            asked = finite_numbers("times", times)
            sums = _are_summed(asked, dosum)
            points = [[at_times(c, asked, extend, sums) for c in column] for column in self._curves]
        table = self._table(limits, unit)
        shared = {field.name: getattr(self, field.name) for field in fields(CurveSet)}
        shared["_curves"] = [[p._replace(time=p.time / unit) for p in column] for column in points]
        result = SurvfitSummary(
            **shared,
            table=table.iloc[0].rename(None) if self._names() is None else table,
            rmean_endtime=None if limits is None else limits / unit,
        )
        return result._frame() if flag("data_frame", data_frame) else result

    @strict
    def quantile(
        self, probs: Any = (0.25, 0.5, 0.75), *, conf_int: bool = True, scale: float = 1
    ) -> SurvfitQuantiles:
        """The times by which these shares have had the event; NaN if a curve never gets there.

        Args:
            probs: The shares.
            conf_int: Also give `lower` and `upper`.
            scale: The unit in which to give times.

        Returns:
            `quantile`, `lower` and `upper`: each a Series for one curve, and otherwise a row for
            each.

        Examples:
            >>> from rparity import datasets, survival
            >>> k = survival.survfit("Surv(time, cens) ~ horTh", datasets.GBSG2())
            >>> k.quantile(0.25).lower["25"].tolist()
            [552.0, 712.0]
        """
        return quantiles_of(
            self._flat(),
            probs,
            self._names(),
            with_limits=flag("conf_int", conf_int) and self._has_limits,
            origin=self._start_time or 0.0,
            scale=_unit(scale),
        )

    @strict
    def median(self, *, scale: float = 1) -> Any:
        """The quantile for 0.5.

        Args:
            scale: The unit in which to give times.

        Returns:
            A Series for one curve, and otherwise a row for each.

        Examples:
            >>> from rparity import datasets, survival
            >>> k = survival.survfit("Surv(time, cens) ~ horTh", datasets.GBSG2())
            >>> k.median()["50"].tolist()
            [1528.0, 2018.0]
        """
        return self.quantile(0.5, conf_int=False, scale=scale).quantile

    @strict
    def plot(
        self,
        *,
        conf_int: bool | None = None,
        mark_time: bool = False,
        risk_table: bool | Sequence[float] = False,
        fun: str | None = None,
        log: bool = False,
        xscale: float = 1,
        yscale: float = 1,
        xmax: float | None = None,
        ylim: tuple[float, float] | None = None,
        col: Any = None,
        lty: Any = 1,
        lwd: float = 1.5,
        xlab: str = "Time",
        ylab: str | None = None,
        main: str | None = None,
        legend: bool | Sequence[str] = True,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the curves.

        Args:
            conf_int: Shade the confidence limits; by default if there is one curve.
            mark_time: Mark the times at which rows were censored.
            risk_table: Write the numbers at risk below, at the ticks or at these axis times.
            fun: "event" for 1 - S, "cumhaz", "cloglog" for log(-log S) against log time, "log"
                or "pct".
            log: Use a logarithmic vertical axis.
            xscale: The unit of the time axis, such as 365.25 for years.
            yscale: A factor for the vertical axis, such as 100.
            xmax: The last time to show, in the data's unit.
            ylim: The ends of the vertical axis.
            col: A colour for each curve: matplotlib's, or a number in R's palette.
            lty: A line type for each curve: matplotlib's, or R's number.
            lwd: The width of the lines.
            xlab: The label of the time axis.
            ylab: The label of the other.
            main: The title.
            legend: Whether to name the curves, or other names for them.
            ax: Axes to draw on, which may have curves already, as with R's `lines`.

        Returns:
            matplotlib's axes.

        Examples:
            >>> from rparity import datasets, survival
            >>> k = survival.survfit("Surv(time, cens) ~ horTh", datasets.GBSG2())
            >>> ax = k.plot(conf_int=True, mark_time=True, risk_table=True, xscale=365.25)
        """
        from rparity.survival._curves.plot import Picture, styles_of

        picture = Picture(self, ax, fun, _unit(xscale, "xscale"), _unit(yscale, "yscale"), xmax)
        picture.name_curves(legend)
        is_shaded = self._names() is None if conf_int is None else flag("conf_int", conf_int)
        styles = styles_of(len(self._flat()), col, lty, number("lwd", lwd, 0))
        picture.draw(styles, is_shaded and self._has_limits, flag("mark_time", mark_time))
        picture.label(flag("log", log), ylim, xlab, ylab, main)
        if risk_table is not False:
            picture.add_risk_table(risk_table, styles)
        return picture.ax

    @strict
    def to_lifelines(self) -> Any:
        """lifelines' `KaplanMeierFitter` of the same rows; for several curves, a dict by label."""
        from lifelines import KaplanMeierFitter

        if self._rows is None:
            raise ArgumentError(
                "Only Kaplan-Meier curves have a counterpart in lifelines. For a Cox model's, "
                "use the model's own to_lifelines()."
            )
        labels = [None] if self._labels is None else list(self._labels)
        fitters = {}
        for label, (rows, weights) in zip(labels, self._rows, strict=True):
            if weights is not None:  # lifelines refuses a weight of 0
                rows, weights = rows.take(weights > 0), weights[weights > 0]
            fitter = KaplanMeierFitter(1 - self.conf_int, label)
            fitters[label] = fitter.fit(rows.stop, rows.event, entry=rows.start, weights=weights)
        return fitters.get(None, fitters)


def _unit(scale: float, name: str = "scale") -> float:
    if not 0 < number(name, scale) < np.inf:
        raise ArgumentError(f"{name} must be positive and finite, not {scale}.")
    return float(scale)


def _are_summed(times: Floats, dosum: bool | None) -> bool:
    increase = bool((np.diff(times) > 0).all())
    if dosum is not None and flag("dosum", dosum) and not increase:
        raise ArgumentError("dosum=True needs times that increase.")
    return increase if dosum is None else bool(dosum)


def _with_counts_merged(table: pd.DataFrame) -> pd.DataFrame:
    """Counts that agree for all curves are printed once."""
    records, most, first = table.columns[:3]
    if most == "n.id" or table[most].equals(table[first]):
        table = table.drop(columns=first).rename(columns={most: "n"})
    return table.drop(columns=records) if table[records].equals(table.iloc[:, 1]) else table
