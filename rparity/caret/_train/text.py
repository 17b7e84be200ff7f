"""What R prints for a trained model."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from rparity._core.values.format import format_number, format_numbers
from rparity._core.values.layout import CONSOLE_WIDTH, escaped, pad_together
from rparity.caret._preparing.estimates import Estimates
from rparity.caret._preparing.preprocess import step_words
from rparity.caret._train.grids import METHODS
from rparity.caret._train.records import Overview, Parameters

_RULES = {"oneSE": " the one SE rule", "tolerance": " a tolerance rule"}


def train_text(trained: Parameters, digits: int = 7, with_deviations: bool = False) -> str:
    """The data, the resampling, the candidates' scores and the choice."""
    overview = trained.overview
    text = f"{METHODS[trained.method].title} \n\n{_counts(trained)}"
    text += _preprocessing(trained.preprocessing) + _resampling(overview, trained.preprocessing)
    if overview.scheme.lower() != "none":
        text += _scores(trained, digits, with_deviations) + _constants(trained)
        text += _choice(trained, digits)
    return text.removesuffix("\n")


def _counts(trained: Parameters) -> str:
    overview, classes = trained.overview, trained.response.levels
    if overview.samples is None:
        return ""
    counts = format_numbers(
        [overview.samples, overview.predictors, *[len(classes)] * bool(classes)]
    )
    # R compares the padded text with "1".
    text = f"{counts[0]} samples\n{counts[1]} predictor{'s' * (counts[1] > '1')}\n"
    if classes:
        quoted = ", ".join(f"'{name}'" for name in classes)
        text += f"{counts[2]} classes: {quoted} \n"
    return text + "\n"


def _preprocessing(estimates: Estimates | None) -> str:
    if estimates is None:
        return "No pre-processing\n"
    used = [(step, len(names)) for step, names in estimates.columns.items() if names]
    steps = ", ".join(f"{step_words(step, estimates.options)} ({count})" for step, count in used)
    return _wrapped(f"Pre-processing: {steps or ' (None)'}") + " \n"


def _resampling(overview: Overview, estimates: Estimates | None) -> str:
    scheme, text = overview.scheme.lower(), ""
    if scheme != "oob":
        text += f"Resampling: {overview.title} \n"
    if scheme not in ("oob", "none"):
        sizes = [*map(str, overview.first_sizes), *["..."] * (overview.resamples > 5)]
        text += f"Summary of sample sizes: {', '.join(sizes)} \n"
    if overview.sampling:
        before = " prior to pre-processing" * (estimates is not None)
        text += f"Addtional sampling using {overview.sampling}-sampling{before}\n\n"
    return text


def _scores(trained: Parameters, digits: int, with_deviations: bool) -> str:
    results, parameters = trained.results, list(trained.best.columns)
    varied = [name for name in results if name in parameters and results[name].nunique() > 1]
    table = results.sort_values(varied, kind="stable")
    cells = {name: _cells(table[name], digits) for name in [*varied, *trained.measures]}
    for name in trained.measures:
        deviations = table.get(f"{name}SD")
        if with_deviations and deviations is not None and deviations.notna().any():
            pairs = zip(cells[name], format_numbers(deviations, digits), strict=True)
            cells[name] = [f"{mean} ({deviation})" for mean, deviation in pairs]
    columns = [pad_together([name, *column]) for name, column in cells.items()]
    rows = "".join(f"  {'  '.join(row)}\n" for row in zip(*columns, strict=True))
    title = "Resampling results" + " across tuning parameters" * (len(results) > 1)
    title += " (values below are 'mean (sd)')" * with_deviations
    return f"{title}:\n\n{rows}\n"


def _cells(values: pd.Series, digits: int) -> list[str]:
    if values.dtype.kind in "iuf":
        return format_numbers(values, digits, missing="NaN")
    return pad_together([_word(value, digits) for value in values], right=values.dtype.kind == "b")


def _word(value: Any, digits: int = 7) -> str:
    if isinstance(value, str):
        return escaped(value)
    return str(value).upper() if pd.api.types.is_bool(value) else format_number(value, digits)


def setting_words(candidate: Mapping[str, Any], joint: str, digits: int) -> list[str]:
    """Such as `cp = 0.01`, for each parameter."""
    return [f"{name}{joint}{_word(value, digits)}" for name, value in candidate.items()]


def _constants(trained: Parameters) -> str:
    results = trained.results
    lines = [
        f"Tuning parameter '{name}' was held constant at a value of {_word(results[name].iloc[0])}"
        for name in METHODS[trained.method].parameters
        if name != "parameter" and results[name].nunique() == 1
    ]
    return _wrapped("\n".join(lines)) + "\n" if lines else ""


def _choice(trained: Parameters, digits: int) -> str:
    selection = trained.overview.selection
    if len(trained.results) == 1 and selection != "manual":
        return ""
    rule = _RULES.get(selection, f"the {'largest' if trained.maximize else 'smallest'} value")
    reason = f"{trained.metric} was used to select the optimal model using {rule}.\n"
    reason = "The tuning parameter was set manually.\n" if selection == "manual" else reason
    *others, last = setting_words(trained.best.to_dict("records")[0], " = ", digits)
    chosen = f"value used for the model was {last}"
    if others:
        chosen = f"values used for the model were {', '.join(others)} and {last}"
    return _wrapped(reason) + _wrapped(f"The final {chosen}.") + "\n"


def _wrapped(text: str) -> str:
    """Broken before the last but one white space of each 80 characters."""
    lines = []
    while len(text) > CONSOLE_WIDTH:
        blanks = [blank.start() for blank in re.finditer(r"\s", text[:CONSOLE_WIDTH])]
        if len(blanks) < 2 or not blanks[-2]:
            break
        lines.append(text[: blanks[-2]])
        text = text[blanks[-2] :]
    return "\n".join([*lines, text])
