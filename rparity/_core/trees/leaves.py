"""The leaves of new rows, for the engines whose own routing only mixes predictions."""

from typing import Any

import pandas as pd

from rparity._core.trees.evaluate import evaluate
from rparity._core.trees.spec import TreeSpec
from rparity._core.values.frames import as_data_frame


def leaves_by_spec(spec: TreeSpec, newdata: Any) -> pd.Series:
    """The number of the node where each row ends, which is missing if it is spread over several."""
    nodes = pd.Series(evaluate(spec, newdata).nodes, as_data_frame(newdata, "newdata").index)
    return nodes if (nodes > 0).all() else nodes.astype("Int64").where(nodes > 0)
