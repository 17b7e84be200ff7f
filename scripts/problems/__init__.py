"""Random problems for differential.py: a module for each engine.

A module has `problem(rng) -> Problem`. It may also have:

- `probes(model)`, to compare more than a golden file does;
- `excuse(problem, model, report) -> str | None`, to name a cause for which R's own answer cannot
  be repeated. Such fits are counted apart, and never as agreeing.

A module of functions that fit no model has `question(rng) -> Question` in place of `problem`.
"""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Problem:
    """A call `function(formula, data, **arguments)`, whose arguments are plain values."""

    function: str  # such as "rparity.rpart.rpart"
    formula: str
    data: pd.DataFrame
    arguments: dict[str, Any] = field(default_factory=dict)
    seed: int = 1
