"""Trees, rule sets and their committees as SQL."""

import functools
import operator
from collections.abc import Mapping, Sequence

from rparity._core.sql.expressions import Term
from rparity._core.sql.query import Query
from rparity._core.trees.mixing import Values, Verdict, committee, leader
from rparity._core.trees.spec import Cut, Input, Mixing, Partition
from rparity._core.trees.sql import Output, Trees
from rparity.c50._data import Reader
from rparity.c50._rule_sets.conditions import Condition
from rparity.c50._rule_sets.rules import RuleSet
from rparity.c50._spec import inputs_of, tree_spec
from rparity.c50._voting import Classifier, DecisionTree


def sql_columns(
    query: Query, reader: Reader, classifiers: Sequence[Classifier], output: Output
) -> Mapping[str, Term]:
    """The class or the probabilities."""
    writer, inputs = Trees(query, reader.replay), inputs_of(reader)
    if specs := [tree_spec(c, reader) for c in classifiers if isinstance(c, DecisionTree)]:
        return writer.columns(specs, output)
    for place in reader.needed(classifiers[0].tested):
        if inputs[place].levels is not None:
            writer.number(inputs[place])  # which refuses an unseen level

    @functools.cache
    def holds(condition: Condition) -> Values:
        return _holds(writer, condition, inputs[condition.predictor], reader)

    verdicts = [_verdict(writer, c, holds) for c in classifiers if isinstance(c, RuleSet)]
    if len(verdicts) > 1:
        verdicts = [committee(verdicts, Mixing(favourite=classifiers[0].default), writer)]
    return writer.verdict_columns(verdicts[0], reader.response, output)


def _holds(writer: Trees, condition: Condition, tested: Input, reader: Reader) -> Values:
    if condition.values is None:
        return writer.sends(Cut(tested, condition.cut), int(condition.is_above))
    codes = reader.schema.predictors[condition.predictor].codes.tolist()
    return writer.sends(Partition(tested, tuple(int(c in condition.values) for c in codes)), 1)


def _verdict(writer: Trees, rule_set: RuleSet, holds: Values) -> Verdict:
    """The steps of `RuleSet.predict`."""
    matches = []
    for rule in reversed(rule_set.by_specificity):
        is_met = functools.reduce(operator.and_, map(holds, rule.conditions))
        matches.append((rule, writer.kept(writer.case([(is_met, 1)], 0))))
    count = writer.kept(writer.total([0, *(match for _, match in matches)]))
    votes, specific = [], []
    for label in range(rule_set.class_count):
        own = [(rule.vote, match) for rule, match in matches if rule.label == label]
        votes.append(writer.kept(writer.total([0.0, *(match * vote for vote, match in own)])))
        specific.append(writer.kept(writer.case([(m == 1, vote / 1000) for vote, m in own], 0.0)))
    winner, scores = leader(votes, writer, rule_set.default), []
    for label, (total, accuracy) in enumerate(zip(votes, specific, strict=True)):
        share = writer.kept(total / (1000.0 * writer.case([(count > 0, count)], 1)))
        larger = writer.case([(share > accuracy, share)], accuracy)
        smaller = writer.case([(share > accuracy, accuracy)], share)
        choices = [(count == 0, 0.5), (winner == label, larger)]
        scores.append(writer.kept(writer.case(choices, smaller)))
    return Verdict(winner, scores, is_scaled=False)
