"""What R prints for an lm and a glm, and the pieces that their summaries share."""

from rparity._core.regression.linear.fit import Fit
from rparity._core.values.arithmetic import signif_to
from rparity._core.values.format import format_number, format_numbers
from rparity._core.values.layout import named_vector_lines

DIGITS = 4


def lm_text(fit: Fit, echo: str) -> str:
    """R's `print` of an lm."""
    return "\n".join(["", "Call:", echo, "", *_coefficients(fit), ""])


def glm_text(fit: Fit, echo: str) -> str:
    """R's `print` of a glm."""
    aic = aic_text(fit, significant(fit.aic))
    lines = [
        *("", f"Call:  {echo}", "", *_coefficients(fit), "", *[""] * (not len(fit.aliased))),
        f"Degrees of Freedom: {fit.df_null} Total (i.e. Null);  {fit.df_residual} Residual",
        *missingness_lines(fit),
        f"Null Deviance:\t    {significant(fit.parameters.null_deviance)} ",
        f"Residual Deviance: {significant(fit.deviance)} \tAIC: {aic}",
    ]
    return "\n".join(lines)


def aic_text(fit: Fit, formatted: str) -> str:
    """A quasi family's is NA, where another's may be NaN."""
    return "NA" if fit.family._is_quasi else formatted


def significant(value: float) -> str:
    """With four significant digits."""
    return format_number(float(signif_to(value, DIGITS)), missing="NaN")


def missingness_lines(fit: Fit) -> list[str]:
    """The note of rows removed, if there are any."""
    note = fit.inputs.missingness_note()
    return [f"  ({note})"] if note else []


def _coefficients(fit: Fit) -> list[str]:
    if not fit.design.names:
        return ["No coefficients"]
    cells = format_numbers(fit.coefficients(), DIGITS)
    return ["Coefficients:", *named_vector_lines(fit.design.names, cells, gap=2)]
