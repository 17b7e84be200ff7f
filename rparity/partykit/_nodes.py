"""The nodes and splits of partykit's tree as objects."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rparity._core.conditional.nodes import Cut, Split
from rparity._core.results import Components, Printout
from rparity._core.values.arrays import Floats
from rparity._core.values.format import number_label

if TYPE_CHECKING:
    from rparity.partykit._classes import ConstParty


@dataclass(frozen=True, eq=False)
class PartySplit(Components):
    """A split, with the components of R's `partysplit`, and the `name` of its input."""

    name: str
    varid: int  # the input's column in R's model frame, from 1
    breaks: float | None  # the cut
    index: Floats  # the child, from 1, of each side of the cut or of each level; NaN for none
    right: bool  # whether the cut itself belongs to the lower side
    prob: Floats | None  # the chances of the children for a row that no split places


class PartyNode(Printout, Components):
    """A node of partykit's tree. R's `n$info` is `n.info`, and `info_node(n)` `n.info_node()`."""

    def __init__(self, tree: "ConstParty", position: int) -> None:
        self._model, self._position, self._node = tree, position, tree._nodes[position]

    @property
    def id(self) -> int:
        """Its number."""
        return self._position + 1

    @property
    def kids(self) -> list["PartyNode"]:
        """Its children."""
        return [PartyNode(self._model, child) for child in self._node.children]

    @property
    def split(self) -> PartySplit | None:
        """The primary split."""
        splits = self._node.splits
        return self._split(splits[0], np.array(self._node.shares)) if splits else None

    @property
    def surrogates(self) -> list[PartySplit]:
        """The surrogate splits."""
        return [self._split(split, None) for split in self._node.splits[1:]]

    @property
    def info(self) -> dict[str, Any] | None:
        """The tests as `criterion`, the best input's `p.value` and, if known, the weight `nobs`."""
        model, fit = self._model, self._model._parameters
        table = model._test_table(self._position, 3)
        if table is None:
            return None
        best = table.loc["criterion"].iloc[::-1].idxmax()
        info = {"criterion": table, "p.value": pd.Series({best: model._p_value(self._position)})}
        # Rows with missing values may have lain in other nodes while the tree grew.
        split_on = [fit.inputs[variable] for variable in model._read()]
        if all(column.complete for column in [*split_on, *fit.responses]):
            info["nobs"] = model._weight(self._position)
        return info

    def id_node(self) -> int:
        """Its number."""
        return self.id

    def kids_node(self) -> list["PartyNode"]:
        """Its children."""
        return self.kids

    def split_node(self) -> PartySplit | None:
        """The primary split."""
        return self.split

    def surrogates_node(self) -> list[PartySplit]:
        """The surrogate splits."""
        return self.surrogates

    def info_node(self) -> dict[str, Any] | None:
        """Its tests."""
        return self.info

    def is_terminal(self) -> bool:
        """Whether it is a leaf."""
        return not self._node.children

    def _varid(self, variable: int) -> int:
        fit = self._model._parameters
        labels = list(dict.fromkeys(column.label for column in [*fit.responses, *fit.inputs]))
        return labels.index(fit.inputs[variable].label) + 1

    def _split(self, split: Split, prob: Floats | None) -> PartySplit:
        fit, varid = self._model._parameters, self._varid(split.variable)
        name = fit.inputs[split.variable].name
        if isinstance(split, Cut):
            index = np.array([1.0 + split.low_child, 2.0 - split.low_child])
            cut = self._model._written_cut(split)
            return PartySplit(name, varid, cut, index, not fit.strict_cuts, prob)
        index = np.where(split.present, split.child_of_level + 1, np.nan)
        return PartySplit(name, varid, None, index, True, prob)

    def _text(self) -> str:
        model, root, lines = self._model, self._position, []
        for position in range(root, root + model._tree.size[root]):
            node = model._nodes[position]
            depth = node.depth - self._node.depth
            edge = self._edge(position) if depth else "root"
            ending = "" if node.children else " *" if depth else " * "
            lines.append(f"{'|   ' * depth}[{position + 1}] {edge}{ending}")
        return "\n".join(lines)

    def _edge(self, position: int) -> str:
        """Without the data, R knows neither names nor levels."""
        model = self._model
        condition, parent = model._condition(position), model._nodes[position].parent or 0
        name = f"V{self._varid(model._nodes[parent].splits[0].variable)}"
        if not condition.variable.is_nominal:
            return f"{name} {condition.operator} {number_label(round(condition.cut, 5))}"
        levels = condition.variable.type.levels
        if len(levels) == 2:
            return f"{name} {'<=' if condition.levels == levels[:1] else '>'} 1"
        ranges = ["(-Inf,1]", *(f"({k},{k + 1}]" for k in range(1, len(levels) - 1))]
        ranges.append(f"({len(levels) - 1}, Inf]")
        return f"{name} in {' | '.join(ranges[levels.index(level)] for level in condition.levels)}"
