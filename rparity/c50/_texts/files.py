"""The files of C5.0, which R keeps in the components `names`, `cost`, `tree` and `rules`."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

from rparity._core.values.format import number_label
from rparity.c50._kernels.tree import (
    EACH_VALUE,
    LEAF,
    SETS,
    THRESHOLD,
    Tree,
    branch_values,
    listed,
    preorder,
)
from rparity.c50._rule_sets.rules import RuleSet
from rparity.c50._training.cases import NOT_APPLICABLE, Schema
from rparity.c50._training.run import Result
from rparity.c50._voting import DecisionTree


def model_file(result: Result) -> str:
    """The trees or the rule sets that were kept."""
    control, schema = result.control, result.training.schema
    lines = [_line(id=f"See5/C5.0 2.07 GPL Edition {result.started:%Y-%m-%d}")]
    if result.costs is not None:
        lines.append(_line(costs=1))
    if control.sample:
        lines.append(_line(sample=f"{control.sample:g}", init=(control.seed or 0) & 4095))
    lines.append(_line(entries=len(result.classifiers)))
    for classifier in result.classifiers:
        if isinstance(classifier, DecisionTree):
            lines += _tree_lines(classifier.tree, schema)
        else:
            lines += _rule_lines(classifier, schema)
    return "\n".join([*lines, ""])


def names_file(schema: Schema, label: str, *, weighted: bool) -> str:
    """The declarations of the outcome and the predictors."""
    lines = [f"{label}.", "", f"{label}: {','.join(map(_declared, schema.levels))}."]
    for predictor in schema.predictors:
        levels = (
            "continuous" if predictor.levels is None else ",".join(map(_declared, predictor.levels))
        )
        lines.append(f"{_declared(predictor.shown)}: {'[ordered]' * predictor.is_ordered}{levels}.")
    return "\n".join([*lines, *["case weight: continuous."] * weighted, ""])


def costs_file(matrix: pd.DataFrame | None) -> str:
    """A line for each error that costs more than 1."""
    if matrix is None:
        return ""
    return "".join(
        f"{predicted}, {truth}: {number_label(cost)}\n"
        for predicted, row in zip(matrix.columns, matrix.to_numpy(), strict=True)
        for truth, cost in zip(matrix.columns, row, strict=True)
        if predicted != truth and cost > 1
    )


def _tree_lines(tree: Tree, schema: Schema) -> Iterator[str]:
    nodes, classes, class_weights = listed(tree), schema.classes, tree.class_weights.tolist()
    for place in preorder(nodes):
        node = nodes[place]
        parts = [_line(type=node.kind, class_=classes[node.label])]
        if node.weight > 0:
            parts.append(_line(freq=",".join(f"{weight:g}" for weight in class_weights[place])))
        predictor = schema.predictors[node.predictor]
        if node.kind != LEAF:
            parts.append(_line(att=predictor.shown, forks=node.branches))
        if node.kind == THRESHOLD:
            parts.append(_line(cut=f"{node.cut:.8g}"))
            if node.high > node.cut:
                parts.append(
                    _line(low=f"{node.low:.7g}", mid=f"{node.middle:.7g}", high=f"{node.high:.7g}")
                )
        elif node.kind == SETS:
            sets = branch_values(tree, node, predictor.width)
            parts += (_elements(predictor.values[value] for value in values) for values in sets)
        yield " ".join(parts)


def _rule_lines(rule_set: RuleSet, schema: Schema) -> Iterator[str]:
    classes = schema.classes
    yield _line(rules=rule_set.size, default=classes[rule_set.default])
    for rule in rule_set.rules:
        yield _line(
            conds=len(rule.conditions),
            cover=f"{float(rule.cover):g}",
            ok=f"{float(rule.correct):g}",
            lift=f"{rule.lift:g}",
            class_=classes[rule.label],
        )
        for tested, cut, is_above, values in rule.conditions:
            name, texts = schema.predictors[tested].shown, schema.predictors[tested].values
            if values is None:
                yield _line(type=THRESHOLD, att=name, cut=f"{cut:.8g}", result="<>"[is_above])
            elif len(values) == 1:
                yield _line(type=EACH_VALUE, att=name, val=texts[values[0]])
            else:
                yield f"{_line(type=SETS, att=name)} {_elements(texts[value] for value in values)}"


def _line(**fields: object) -> str:
    return " ".join(f"{name.rstrip('_')}={_quoted(str(value))}" for name, value in fields.items())


def _elements(texts: Iterable[str]) -> str:
    return f"elts={','.join(map(_quoted, list(texts) or [NOT_APPLICABLE]))}"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _declared(text: str) -> str:
    return re.sub(r"([^\w\s]|_)", r"\\\1", text)
