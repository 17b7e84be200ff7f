"""C5.0 models that were pickled at fe3a07b."""

from dataclasses import replace
from typing import Any

from rparity._core.formula.replay import Replay
from rparity.c50._classes import C50Model
from rparity.c50._controls import C50Control, SeedDraw
from rparity.c50._data import Reader
from rparity.c50._kernels.tree import Tree
from rparity.c50._parts import Training
from rparity.c50._rule_sets.conditions import Condition
from rparity.c50._rule_sets.rules import Rule, RuleSet
from rparity.c50._training.boosting import Ensemble
from rparity.c50._training.cases import Attribute, Cases, Schema
from rparity.c50._training.run import Result
from rparity.c50._training.winnowing import Winnowing
from rparity.c50._voting import Classifier, DecisionTree


def migrated(old: Any) -> C50Model:
    """The same classifiers, with the cases from which their report is written."""
    inputs, result = old._inputs, old._result
    attributes = tuple(_attribute(predictor, inputs.replay) for predictor in inputs.predictors)
    schema = Schema(attributes, result.training.schema.levels)
    built = [_classifier(classifier) for classifier in result.ensemble.built]
    changed = {
        "control": _control(result.control),
        "training": Cases(**vars(result.training) | {"schema": schema}),
        "test": result.test and Cases(**vars(result.test) | {"schema": schema}),
        "winnowing": result.winnowing and Winnowing(*result.winnowing),
        "ensemble": Ensemble(built, *result.ensemble[1:]),
    }
    given = old._call.arguments["control"]
    arguments = old._call.arguments | {"control": given and _control(given)}
    return C50Model._of(
        replace(old._call, arguments=arguments, echoed=old._echo),
        Reader(schema, inputs.in_terms, inputs.response, inputs.replay),
        Result(**vars(result) | changed),
        old._cost_matrix,
        Training(inputs.training_values, inputs.index, inputs.rows),
    )


def _attribute(old: Any, replay: Replay) -> Attribute:
    template = replay.recipes[old.label].template
    if template.is_matrix:
        return Attribute(old.label, old.name, "double", column=0)
    return Attribute(old.label, old.name, template.kind, old.levels)


def _control(old: Any) -> C50Control:
    return C50Control(**vars(old) | {"_draw": old._draw and SeedDraw(*old._draw)})


def _classifier(old: Any) -> Classifier:
    if hasattr(old, "tree"):
        return DecisionTree(Tree(*old.tree), old.costs)
    rules = (Rule(tuple(Condition(*c) for c in rule.conditions), *rule[1:]) for rule in old.rules)
    return RuleSet(tuple(rules), old.default, old.class_count)
