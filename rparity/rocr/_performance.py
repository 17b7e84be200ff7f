"""A measure of a score, alone or against another, with its picture."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rparity._core.arguments import argument_names, choice, number, refuse_unknown, strict
from rparity._core.errors import ArgumentError
from rparity._core.results import Components, Printout
from rparity._core.values.arrays import Floats
from rparity.rocr._measures import BY_CUTOFF, SINGLE, Measure, Options, convex_hull
from rparity.rocr._prediction import Prediction

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Performance(Printout, Components):
    """A curve for each run, or a single number. `y_values[0]` belongs to the first run.

    Attributes:
        x_name: The title of the horizontal measure.
        y_name: The title of the measure asked for.
        alpha_name: "Cutoff" if neither of them is the cut-off.
        x_values: The horizontal measure; the list is empty for a single number.
        y_values: The measure asked for.
        alpha_values: The cut-offs, where `alpha_name` says so.
    """

    x_name: str
    y_name: str
    alpha_name: str
    x_values: list[Floats]
    y_values: list[Any]
    alpha_values: list[Floats]

    def _text(self) -> str:
        lines = ["A performance instance", f"  '{self.y_name}'"]
        if self.x_values:
            lines[1] = f"  '{self.x_name}' vs. '{self.y_name}' (alpha: '{self.alpha_name}')"
        if len(self.y_values) > 1:
            lines.append(f"  for {len(self.y_values)} cross validation runs ")
        elif self.x_values:
            lines.append(f"  with {len(self.x_values[0])} data points")
        return "\n".join(lines)

    @strict
    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the curve of each run.

        Args:
            ax: The axes to draw on; by default those of a new figure.
            options: R's `add`, `col`, `lty`, `lwd`, `main`, `xlab`, `ylab`; `colorize`,
                `print_cutoffs_at`, `text_adj`; and `label`, for a legend.

        Returns:
            The axes.

        Examples:
            >>> from rparity.rocr import performance, prediction
            >>> counts = prediction([0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1])
            >>> performance(counts, "tpr", "fpr").plot().get_xlabel()
            'False positive rate'
        """
        from rparity.rocr._picture import Style, drawn

        refuse_unknown("plot", options, argument_names(Style))
        return drawn(ax, self, Style(**options))


@strict
def performance(
    prediction_obj: Prediction,
    measure: str,
    x_measure: str = "cutoff",
    *,
    fpr_stop: float = 1,
    alpha: float = 0.5,
    cost_fp: float = 1,
    cost_fn: float = 1,
) -> Performance:
    """Compute a measure at every cut-off, or a single number such as the area.

    Args:
        prediction_obj: The result of `prediction`.
        measure: R's name for it, such as "tpr", "prec", "acc", "lift", "f" or "auc".
        x_measure: A second measure, for a curve of one against the other.
        fpr_stop: For "auc", the false positive rate at which the area ends.
        alpha: For "f", the weight of precision.
        cost_fp: For "cost", that of a false positive.
        cost_fn: For "cost", that of a false negative.

    Returns:
        The values, with `plot`.

    Examples:
        >>> from rparity.rocr import prediction
        >>> performance(prediction([0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1]), "auc").y_values[0]
        0.75
    """
    if not isinstance(prediction_obj, Prediction):
        raise ArgumentError("performance() needs the result of prediction(scores, labels).")
    measure = choice("measure", measure, [*BY_CUTOFF, *SINGLE, "rch"], abbreviated=False)
    across = BY_CUTOFF[choice("x_measure", x_measure, BY_CUTOFF, abbreviated=False)]
    if measure not in BY_CUTOFF and x_measure != "cutoff":
        raise ArgumentError(f"{measure} does not vary with the cut-off, so it takes no x_measure.")
    shares = number("fpr_stop", fpr_stop, 0, 1), number("alpha", alpha, 0, 1)
    options = Options(*shares, number("cost_fp", cost_fp), number("cost_fn", cost_fn))

    def values(chosen: Measure) -> list[Any]:
        return [chosen.values(run, options) for run in prediction_obj._runs]

    if measure == "rch":
        x, y = zip(*(convex_hull(run.counts) for run in prediction_obj._runs), strict=True)
        return Performance("None", "ROC convex hull", "none", list(x), list(y), [])
    if measure in SINGLE:
        return Performance("None", SINGLE[measure].title, "none", [], values(SINGLE[measure]), [])
    upward, cutoffs = BY_CUTOFF[measure], [] if x_measure == "cutoff" else prediction_obj.cutoffs
    by = "Cutoff" if cutoffs else "none"
    return Performance(across.title, upward.title, by, values(across), values(upward), cutoffs)
