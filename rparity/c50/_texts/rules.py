"""A rule set as the summary prints it."""

from rparity.c50._rule_sets.conditions import Condition
from rparity.c50._rule_sets.rules import RuleSet
from rparity.c50._texts.tree import PAGE_WIDTH, length, short_set, weight_text
from rparity.c50._training.cases import Attribute, Schema


def rule_set_text(rule_set: RuleSet, schema: Schema, trial: int | None) -> str:
    """What follows `Rules:` and its line break; `trial` is None without boosting."""
    lines, classes, prefix = [], schema.classes, "" if trial is None else f"{trial}/"
    for number, rule in enumerate(rule_set.rules, start=1):
        counts = weight_text(rule.cover)
        if float(rule.correct) < float(rule.cover) - 0.1:
            counts += f"/{weight_text(rule.cover - rule.correct)}"
        # The summary divides twice, and so rounds otherwise than the model's file.
        lift = float((rule.correct + 1) / (rule.cover + 2) / rule.prior)
        lines += ["", f"Rule {prefix}{number}: ({counts}, lift {lift:.1f})"]
        for condition in rule.conditions:
            predictor = schema.predictors[condition.predictor]
            lines.append(f"\t{predictor.shown} {_condition_text(condition, predictor)}")
        lines.append(f"\t->  class {classes[rule.label]}  [{rule.vote / 1000:.3f}]")
    return "\n".join([*lines, "", f"Default class: {classes[rule_set.default]}", ""])


def _condition_text(condition: Condition, predictor: Attribute) -> str:
    if condition.values is None:
        return f"{'>' if condition.is_above else '<='} {condition.cut:.7g}"
    return short_set(predictor, condition.values) or _long_set(predictor, condition.values)


def _long_set(predictor: Attribute, values: tuple[int, ...]) -> str:
    first, *others = (predictor.values[value] for value in values)
    indent = length(predictor.shown) + 13
    text, used = first, indent + length(first)
    for value in others:
        breaks = used + length(value) + 2 >= PAGE_WIDTH
        text += f",\n{' ' * indent}{value}" if breaks else f", {value}"
        used = (indent if breaks else used + 2) + length(value)
    return f"in {{{text}}}"
