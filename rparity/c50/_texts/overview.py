"""What `print` shows of a model: its call, its size and its options."""

import math
from collections.abc import Iterator

from rparity._core.values.arithmetic import round_to
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_number, format_numbers, number_label
from rparity._core.values.layout import CONSOLE_WIDTH, matrix_lines
from rparity.c50._controls import C50Control
from rparity.c50._parts import Parameters


def call_block(call: str) -> str:
    """The lines that open both `print` and the summary."""
    return f"\nCall:\n{_wrapped(call)}\n"


def overview(model: Parameters, sizes: Floats, has_costs: bool) -> Iterator[str]:
    """The lines after the call. `sizes` has R's `size`."""
    yield "Rule-Based Model" if model.makes_rules else "Classification Tree"
    yield f"Number of samples: {model.rows} "
    yield from (f"Number of predictors: {len(model.reader.schema.predictors)} ", "")
    size, cost_matrix = float(sizes.mean()), model.cost_matrix
    kept, shown = len(sizes), format_number(float(round_to(size, 1)))
    if model.trials == 1:
        yield f"{'Number of Rules' if model.makes_rules else 'Tree size'}: {shown} "
    else:
        stopped = f"requested;  {kept} used due to early stopping" * (kept < model.trials)
        yield f"Number of boosting iterations: {model.trials} {stopped}"
        if not math.isnan(size):
            yield f"Average {'number of rules' if model.makes_rules else 'tree size'}: {shown} "
    yield ""
    if options := ", ".join(_options(model.control, model.trials)):
        yield from (_wrapped(f"Non-standard options: {options}"), "")
    if has_costs and cost_matrix is not None:
        columns = [format_numbers(column) for column in cost_matrix.to_numpy().T]
        yield "Cost Matrix:"
        yield from matrix_lines(list(cost_matrix.index), list(cost_matrix.columns), columns)


def _options(control: C50Control, trials: int) -> list[str]:
    options = {
        "attempt to group attributes": control.subset,
        "winnowing": control.winnow,
        "no global pruning": control.noGlobalPruning,
        f"confidence level: {number_label(control.CF)}": control.CF != 0.25,
        f"minimum number of cases: {number_label(control.minCases)}": control.minCases != 2,
        "fuzzy thresholds": control.fuzzyThreshold,
        f"{control.bands} utility bands": control.bands,
        "early stopping for boosting": not control.earlyStopping and trials > 1,
        f"{number_label(float(round_to(100 * control.sample, 1)))}% sub-sampling": control.sample,
    }
    return [text for text, applies in options.items() if applies]


def _wrapped(text: str) -> str:
    """Break before the second-last blank of each line; of many lines, R shows three."""
    lines = []
    while len(text) > CONSOLE_WIDTH:
        blanks = [place for place, sign in enumerate(text[:CONSOLE_WIDTH]) if sign == " " and place]
        if len(blanks) < 2:
            break
        lines.append(text[: blanks[-2]])
        text = text[blanks[-2] :]
    return "\n".join([*lines[:1], *lines[1:][-1:], text])
