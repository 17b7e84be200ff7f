"""The classifiers of a model's file. R's `predict` reads them too, with the digits written."""

import re
from collections.abc import Iterator

import numpy as np

from rparity.c50._kernels.tree import (
    EACH_VALUE,
    LEAF,
    NO_BRANCH,
    NODE,
    THRESHOLD,
    Node,
    Singles,
    Tree,
    compacted,
)
from rparity.c50._rule_sets.conditions import Condition
from rparity.c50._rule_sets.rules import Rule, RuleSet
from rparity.c50._training.cases import Schema
from rparity.c50._voting import Classifier, DecisionTree

_TEXT = r'"((?:[^"\\]|\\.)*)"'
_ENTRY = re.compile(rf"(\w+=|,){_TEXT}")
_ESCAPED = re.compile(r"\\(.)")


class _Line(dict[str, str]):
    """The entries of one line. `sets` has the values of each `elts`."""

    def __init__(self, text: str) -> None:
        self.sets: list[list[str]] = []
        for name, quoted in _ENTRY.findall(text):
            value = _ESCAPED.sub(r"\1", quoted) if "\\" in quoted else quoted
            if name == ",":
                self.sets[-1].append(value)
            elif name == "elts=":
                self.sets.append([value])
            else:
                self[name[:-1]] = value


def read_model_file(text: str, schema: Schema, costs: Singles | None) -> list[Classifier]:
    """The trees or rule sets. A text that is none raises ValueError or LookupError."""
    lines = [_Line(line) for line in text.split("\n") if line]
    start = [place for place, line in enumerate(lines) if "entries" in line][:1][0]
    reader, classifiers = _Reader(iter(lines[start + 1 :]), schema), []
    for _ in range(int(lines[start]["entries"])):
        first = reader.line()
        is_rules = "rules" in first
        classifiers.append(
            reader.rule_set(first) if is_rules else DecisionTree(reader.tree(first), costs)
        )
    if not classifiers:
        raise ValueError("it has no classifier")
    return classifiers


class _Reader:
    def __init__(self, lines: Iterator[_Line], schema: Schema) -> None:
        self._lines, self._class_count = lines, len(schema.levels)
        self._classes = _places(schema.classes)
        self._predictors = _places([predictor.shown for predictor in schema.predictors])
        self._values = [_places(predictor.values) for predictor in schema.predictors]
        self._widths = [predictor.width for predictor in schema.predictors]

    def line(self) -> _Line:
        if (line := next(self._lines, None)) is None:
            raise ValueError("its classifiers end too soon")
        return line

    def tree(self, root: _Line) -> Tree:
        nodes: dict[int, Node] = {}
        weights: dict[int, list[float]] = {}
        routes: list[int] = []
        waiting, size = [iter([0])], 1
        while waiting:
            if (place := next(waiting[-1], None)) is None:
                waiting.pop()
                continue
            line = self.line() if place else root
            nodes[place] = node = self._node(line, size, routes)
            frequencies = line["freq"].split(",") if "freq" in line else "0" * self._class_count
            weights[place] = [*map(float, frequencies)]
            waiting.append(iter(range(size, size + node.branches)))
            size += node.branches
        records = np.array([nodes[place] for place in range(size)], NODE)
        class_weights = np.array([weights[place] for place in range(size)], np.float32)
        records["weight"] = class_weights.reshape(size, self._class_count).cumsum(axis=1)[:, -1]
        return compacted(Tree(records, class_weights, np.array(routes, np.int32)))

    def _node(self, line: _Line, first: int, routes: list[int]) -> Node:
        kind, label, start = int(line["type"]), self._classes[line["class"]], len(routes)
        if kind == LEAF:
            return Node(LEAF, 0, 0, 0, 0, 0, label, 0, 0, 0, 0, 0, 0)
        tested = self._predictors[line["att"]]
        width, cut = self._widths[tested], float(line.get("cut", 0))
        branches = 3 if kind == THRESHOLD else width if kind == EACH_VALUE else len(line.sets)
        if (kind == THRESHOLD) == bool(width) or branches != int(line["forks"]) or not branches:
            raise ValueError(f"a test does not fit its predictor {line['att']}")
        routes += range(width) if kind == EACH_VALUE else [NO_BRANCH] * width
        for branch, values in reversed(list(enumerate(line.sets[:branches] if width else []))):
            for value in values:
                routes[start + self._values[tested][value]] = branch
        low, high = float(line.get("low", cut)), float(line.get("high", cut))
        return Node(kind, tested, first, branches, start, 0, label, 0, 0, cut, low, cut, high)

    def rule_set(self, heading: _Line) -> RuleSet:
        rules = tuple(self._rule(self.line()) for _ in range(int(heading["rules"])))
        return RuleSet(rules, self._classes[heading["default"]], self._class_count)

    def _rule(self, line: _Line) -> Rule:
        conditions = tuple(self._condition(self.line()) for _ in range(int(line["conds"])))
        cover, correct = np.float32(float(line["cover"])), np.float32(float(line["ok"]))
        # The share of its class is only ever printed, and the report has that text.
        return Rule(conditions, self._classes[line["class"]], cover, correct, np.float32(np.nan))

    def _condition(self, line: _Line) -> Condition:
        tested = self._predictors[line["att"]]
        if int(line["type"]) == THRESHOLD:
            return Condition(tested, float(np.float32(float(line["cut"]))), line["result"] == ">")
        texts = [line["val"]] if "val" in line else line.sets[0]
        return Condition(tested, 0, values=tuple(self._values[tested][text] for text in texts))


def _places(texts: list[str] | tuple[str, ...]) -> dict[str, int]:
    """Of texts that read the same, the first counts."""
    return {text: place for place, text in reversed(list(enumerate(texts)))}
