"""R's formulas: text, terms, model frame and model matrix. The text is never run as Python."""

from rparity._core.formula.model_frame import model_frame
from rparity._core.formula.model_matrix import model_matrix

__all__ = ["model_frame", "model_matrix"]
