"""What partykit makes of a formula: its inputs, and the text that it prints."""

from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.syntax import Chain, Expression, Formula, Group, Number, joined


def input_labels(frame: ModelFrame) -> list[str]:
    """The variables on the right, in the order of R's model frame, where responses come first.

    Only a formula with a dot loses those after a minus sign.
    """
    in_terms = dict.fromkeys(label for term in frame.terms.terms for label in term)
    labels = in_terms if frame.terms.has_dot else frame.variables
    return [label for label in dict.fromkeys([*frame.responses, *labels]) if label in labels]


def frame_columns(frame: ModelFrame, labels: list[str]) -> list[int]:
    """The number of each input's column in R's model frame."""
    numbers = {label: n for n, label in enumerate(dict.fromkeys([*frame.responses, *labels]), 1)}
    return [numbers[label] for label in labels]


def shown_formula(frame: ModelFrame, given: Formula) -> Formula:
    """The formula with any dot written out; with several responses it has one side."""
    right = _written_out(frame) if frame.terms.has_dot else given.right
    if len(frame.responses) == 1:
        return Formula(given.response, right)
    responses = [frame.replay.recipes[label].expression for label in frame.responses]
    is_sum = isinstance(right, Chain) and right.links[0][0] in "+-"
    return Formula(None, joined("+", [*responses, Group(right) if is_sum else right]))


def _written_out(frame: ModelFrame) -> Expression:
    variables = frame.terms.variables
    terms = [joined(":", [variables[label] for label in term]) for term in frame.terms.terms]
    right = joined("+", terms) if terms else Number(1, "1")
    if frame.terms.intercept:
        return right
    links = tuple(("+", term) for term in terms[1:])
    return Chain(terms[0] if terms else right, (*links, ("-", Number(1, "1"))))
