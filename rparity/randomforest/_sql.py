"""A forest's trees as the core describes them, and their votes or their mean as SQL."""

from collections.abc import Mapping

from rparity._core.errors import DataError, listing
from rparity._core.sql.expressions import Term, case
from rparity._core.sql.query import Query, class_column, probability_columns
from rparity._core.trees.spec import Cut, Input, Node, Partition, Split, TreeSpec
from rparity._core.trees.sql import Trees as Writer
from rparity.randomforest._kernels.records import LEAF, Trees
from rparity.randomforest._parts import Parameters


def sql_columns(query: Query, forest: Parameters, trees: Trees, kind: str) -> Mapping[str, Term]:
    """The columns of `predict` for that `type`. A tie, which R breaks at random, gives NULL."""
    untyped = [label for label in forest.reader.labels if label in forest.reader.replay.untyped]
    if untyped and forest.reader.has_formula:
        raise DataError(
            f"R's file does not say which levels {listing(untyped)} had, so SQL cannot test them."
        )
    writer, classes, specs = (
        Writer(query, forest.reader.replay),
        forest.classes,
        _specs(forest, trees),
    )
    if classes is None:
        (total,) = writer.summed(specs, lambda node: [node.value])
        mean, line = total / float(forest.ntree), forest.bias_line
        return {"prediction": mean if line is None else float(line[0]) + float(line[1]) * mean}
    labels = range(len(classes.levels))
    votes = writer.summed(specs, lambda node: [float(node.label == label) for label in labels])
    shares = [query.kept(count / float(forest.ntree)) for count in votes]
    if kind != "response":
        return probability_columns(shares, classes)
    scores = [query.kept(share / float(c)) for share, c in zip(shares, forest.cutoff, strict=True)]
    leads = []
    for label in labels:
        rivals = [(scores[other] >= scores[label], 0) for other in labels if other != label]
        leads.append((case(rivals, 1) == 1, label))
    return class_column(case(leads), classes)


def _specs(forest: Parameters, trees: Trees) -> list[TreeSpec]:
    reader, inputs = forest.reader, []
    for label, name in zip(reader.labels, reader.names, strict=True):
        template = reader.replay.recipes[label].template
        inputs.append(Input(label, name, template.levels if template.is_coded else None))
    specs = []
    for start, stop in zip(trees.starts[:-1], trees.starts[1:], strict=True):
        records, values = trees.nodes[start:stop].tolist(), trees.values[start:stop].tolist()
        nodes: list[Node] = []
        waiting: list[tuple[int, int | None]] = [(0, None)]
        while waiting:
            at, parent = waiting.pop()
            point, column, left = records[at]
            if column == LEAF:
                winner = -1 if forest.classes is None else int(values[at])
                nodes.append(Node(at + 1, parent, value=values[at], label=winner))
            else:
                waiting += [(left + 1, len(nodes)), (left, len(nodes))]
                split = _split(inputs[column], reader.levels[column], point)
                nodes.append(Node(at + 1, parent, (split,), fallback=1))
        specs.append(TreeSpec(nodes, reader.replay, forest.classes, tuple(inputs), True))
    return specs


def _split(tested: Input, levels: int, point: float) -> Split:
    if levels == 1:
        return Cut(tested, point)
    return Partition(tested, tuple(1 - (int(point) >> level & 1) for level in range(levels)))
