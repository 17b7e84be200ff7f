"""The base of all models that are one tree."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from rparity._core.arguments import choice, flag
from rparity._core.model.scoring import SqlModel
from rparity._core.trees.conditions import leaf_rules
from rparity._core.trees.spec import TreeSpec

if TYPE_CHECKING:
    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query
    from rparity._core.trees.sql import Output


class TreeModel(SqlModel):
    """A fitted tree, which gets its rules and its SQL from its `_spec()`."""

    def rules(self, *, missing: bool | None = None) -> pd.Series:
        """For each leaf, the rows that end there, as an R expression that `subset=` accepts.

        A row that stays at an inner node, is spread over several leaves or is routed at random
        meets no rule.

        Args:
            missing: Whether to spell out where rows with a missing value go. By default this is
                done for the inputs that had missing values in the fit.

        Returns:
            The conditions, by the leaves' numbers.

        Examples:
            >>> from rparity import datasets, fit
            >>> fit("mpg ~ wt", datasets.mtcars(), maxdepth=1).rules()
            2: wt >= 2.3925
            3: wt < 2.3925
        """
        return leaf_rules(self._spec(), None if missing is None else flag("missing", missing))

    def _spec(self) -> TreeSpec:
        """The tree, routing new rows as `predict` does. It needs nothing but `_parameters`."""
        raise NotImplementedError

    def _spec_with_surrogates(self) -> TreeSpec:
        """The same with all surrogates, also those that `predict` does not follow."""
        return self._spec()

    def _sql_types(self) -> Mapping[str, "Output"]:
        """What each `type` of `predict` gives, if SQL can give it. The first is the default."""
        return {"class": "class", "prob": "prob"}

    def _sql_columns(self, query: "Query", type: str | None) -> Mapping[str, "Term"]:
        from rparity._core.trees.sql import Trees

        spec, outputs = self._spec(), self._sql_types()
        chosen = next(iter(outputs)) if type is None else choice("type", type, outputs)
        return Trees(query, spec.replay).columns([spec], outputs[chosen])
