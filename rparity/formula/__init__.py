"""R's formulas: text, terms, model frame and model matrix. The text is never run as Python."""

from rparity.formula._model_frame import model_frame

__all__ = ["model_frame"]
