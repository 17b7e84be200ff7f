"""What R's `summary` writes."""

import numpy as np
import pandas as pd

from rparity._core.values.arithmetic import long_sum, round_to
from rparity._core.values.arrays import Ints
from rparity._core.values.format import format_g, format_numbers
from rparity._core.values.layout import named_vector_lines, pad, pad_together, text_width, widest
from rparity.rpart._kernels.layout import LEFT, Record, Records
from rparity.rpart._nodes import Tree
from rparity.rpart._text import rounded_together

_NARROW_SPLIT = 25
_SIDE_LETTERS = np.array(["-", "L", "R"])


def importance_lines(importance: pd.Series) -> list[str]:
    """The importances in whole percent."""
    if importance.empty:
        return []
    shares = np.rint(100 * importance / long_sum(importance))
    shares = shares[shares > 0]
    cells = named_vector_lines(list(shares.index), format_numbers(shares))
    return ["", "Variable importance", *cells]


class NodeReports:
    """A paragraph for each node whose parent's complexity exceeds `cp`."""

    def __init__(self, tree: Tree, cp: float, digits: int) -> None:
        self._tree, self._cp, self._digits = tree, cp, digits
        shown = tree.complexities[tree.nodes["parent"]] > cp
        shown[0] = True
        self._shown: Ints = np.flatnonzero(shown)[np.argsort(tree.numbers[shown])]
        cuts = {
            float(split["cut"])
            for position in tree.inner
            for split in (*tree.primaries(position), *tree.surrogates(position))
            if tree.predictor_of(split).levels is None
        }
        self._cuts = {cut: f"< {self._rounded(cut)}" for cut in cuts}
        self._cut_width = widest(self._cuts.values())

    def lines(self) -> list[str]:
        """All paragraphs, in the order of the nodes' numbers."""
        tree, lines = self._tree, []
        fitted = self._class_lines() if self._tree.method == "class" else self._mean_lines()
        for position, own_lines in zip(self._shown.tolist(), fitted, strict=True):
            node, complexity = tree.nodes[position], tree.complexities[position]
            heading = f"Node number {node['number']}: {node['rows']} observations"
            if node["right"] and complexity >= self._cp:
                heading += f",    complexity param={self._rounded(complexity)}"
            lines += ["", heading, *own_lines]
            if node["right"] and complexity > self._cp:
                lines += [self._children_line(position), *self._split_lines(position)]
        return lines

    def _rounded(self, value: float) -> str:
        return rounded_together([value], self._digits)[0]

    def _mean_lines(self) -> list[list[str]]:
        nodes, values = self._tree.nodes[self._shown], self._tree.store.values[self._shown]
        lines = []
        for own, mean_risk in zip(values, nodes["risk"] / nodes["weight"], strict=True):
            fitted, risk = format_g(own[0], self._digits), format_g(mean_risk, self._digits)
            if self._tree.has_rates:
                events = format_g(own[1])
                lines.append(f"  events={events},  estimated rate={fitted} , mean deviance={risk} ")
            else:
                lines.append(f"  mean={fitted}, MSE={risk} ")
        return [[line] for line in lines]

    def _class_lines(self) -> list[list[str]]:
        tree, classes, digits = self._tree, self._tree.class_count, self._digits
        values = tree.store.values[self._shown]
        names = pad_together([self._tree.levels[int(code) - 1] for code in values[:, 0]])
        total = tree.nodes["weight"][0]
        with np.errstate(invalid="ignore"):
            losses = tree.nodes["risk"][self._shown] / (total * values[:, -1])
        return [
            [
                f"  predicted class={name}  expected loss={format_g(loss, digits)}"
                f"  P(node) ={format_g(own[-1], digits)}",
                "    class counts: " + " ".join(f"{count:5g}" for count in own[1 : classes + 1]),
                "   probabilities: " + "".join(f"{p:5.3f} " for p in own[classes + 1 : -1]),
            ]
            for name, loss, own in zip(names, losses, values, strict=True)
        ]

    def _children_line(self, position: int) -> str:
        nodes = self._tree.nodes
        left, right = nodes[position + 1], nodes[nodes["right"][position]]
        line = (
            f"  left son={left['number']} ({left['rows']} obs)"
            f" right son={right['number']} ({right['rows']} obs)"
        )
        staying = nodes["rows"][position] - left["rows"] - right["rows"]
        if staying == 1:
            return f"{line}, 1 observation remains"
        return f"{line}, {staying} observations remain" if staying else line

    def _split_lines(self, position: int) -> list[str]:
        primaries, surrogates = self._tree.primaries(position), self._tree.surrogates(position)
        lines = ["  Primary splits:"]
        lines += [
            f"{start} improve={improve}, ({missing} missing)"
            for start, improve, missing in zip(
                self._starts(primaries),
                rounded_together(primaries["merit"], self._digits),
                self._tree.nodes["rows"][position] - primaries["rows"],
                strict=True,
            )
        ]
        if len(surrogates):
            lines.append("  Surrogate splits:")
            lines += [
                f"{start} agree={agree}, adj={adjusted}, ({routed} split)"
                for start, agree, adjusted, routed in zip(
                    self._starts(surrogates),
                    format_numbers(round_to(surrogates["merit"], 3)),
                    format_numbers(round_to(surrogates["adjusted"], 3)),
                    surrogates["rows"],
                    strict=True,
                )
            ]
        return lines

    def _starts(self, splits: Records) -> list[str]:
        names = pad_together([self._tree.predictor_of(split).name for split in splits])
        texts = [self._split_text(split) for split in splits]
        if all(text_width(text) < _NARROW_SPLIT for text in texts):
            texts = pad_together(texts)
        return [f"      {name} {text}" for name, text in zip(names, texts, strict=True)]

    def _split_text(self, split: Record) -> str:
        if self._tree.predictor_of(split).levels is not None:
            return f"splits as  {''.join(_SIDE_LETTERS[self._tree.level_sides(split)])},"
        direction = "to the left, " if split["low_side"] == LEFT else "to the right,"
        return f"{pad(self._cuts[split['cut']], self._cut_width)} {direction}"
