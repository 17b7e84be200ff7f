"""Models and tests as plain data frames, as in R's package broom."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from rparity._core.arguments import argument_names, refuse_unknown, strict
from rparity._core.errors import ArgumentError
from rparity.broom import _models, _rows, _tests

__all__ = ["augment", "glance", "tidy"]

# As in R, a function is chosen by the name of the nearest class, so no other package is imported.
Methods = Mapping[str, Callable[..., pd.DataFrame]]
_TIDY: Methods = {
    "Aov": _tests.tidy_aov,
    "Anova": _tests.tidy_anova,
    "HTest": _tests.tidy_test,
    "PairwiseTests": _tests.tidy_pairwise,
    "TukeyComparisons": _tests.tidy_tukey,
    "Survdiff": _tests.tidy_survdiff,
    "LinearModel": _models.tidy_linear,
    "Summary": _models.tidy_summary,
    "CoefTest": _models.tidy_coeftest,
    "Multinom": _models.tidy_multinom,
    "Polr": _models.tidy_polr,
    "Coxph": _models.tidy_coxph,
    "Survreg": _models.tidy_survreg,
    "Survfit": _rows.tidy_survfit,
}
_GLANCE: Methods = {
    "Anova": _tests.glance_anova,
    "HTest": _tests.tidy_test,
    "Survdiff": _tests.glance_survdiff,
    "Aov": _models.glance_aov,
    "Lm": _models.glance_lm,
    "LmSummary": _models.glance_summary,
    "GeneralisedModel": _models.glance_glm,
    "CoefTest": _models.glance_coeftest,
    "Multinom": _models.glance_multinom,
    "Polr": _models.glance_polr,
    "Coxph": _models.glance_coxph,
    "Survreg": _models.glance_survreg,
    "Survfit": _models.glance_survfit,
}
_AUGMENT: Methods = {
    "ChisqTest": _tests.augment_chisq,
    "Lm": _rows.augment_lm,
    "GeneralisedModel": _rows.augment_glm,
    "Polr": _rows.augment_polr,
    "Coxph": _rows.augment_coxph,
    "Survreg": _rows.augment_survreg,
}


@strict
def tidy(x: Any, **options: Any) -> pd.DataFrame:
    """The parts of a model or test: a row for each coefficient, term, comparison or time.

    See Robinson (2014), "broom: an R package for converting statistical analysis objects into
    tidy data frames", arXiv:1412.3565.

    Args:
        x: A regression, its summary, anova or `coeftest`; a test; or a survival curve.
        options: For a regression `conf_int`, `conf_level` and `exponentiate`, which leaves the
            standard errors alone. A polr also takes `p_values`, and an aov only `intercept`.

    Returns:
        A data frame with R's column names.

    Examples:
        >>> from rparity import datasets, stats
        >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
        >>> tidy(m, conf_int=True, exponentiate=True).round(3).iloc[1].to_dict()
        {'term': 'wt', 'estimate': 0.018, 'std.error': 1.436, 'statistic': -2.801,
         'p.value': 0.005, 'conf.low': 0.0, 'conf.high': 0.16}
    """
    return _applied("tidy", _TIDY, x, options)


@strict
def glance(x: Any) -> pd.DataFrame:
    """A model or test as a whole, in one row.

    Args:
        x: A regression, a test, or a survival curve.

    Returns:
        A data frame with R's column names.

    Examples:
        >>> from rparity import datasets, stats
        >>> glance(stats.lm("mpg ~ wt", datasets.mtcars()))[["r.squared", "AIC"]].round(2)
           r.squared     AIC
        0       0.75  166.03
    """
    if type(x).__name__ == "CoefTest" and x._is_saved:
        x = x._model
    return _applied("glance", _GLANCE, x, {})


@strict
def augment(x: Any, data: Any = None, newdata: Any = None, **options: Any) -> pd.DataFrame:
    """The rows of a fit, or new ones, with their predictions, residuals and influence.

    Args:
        x: A regression other than a multinom, or a chi-squared test.
        data: The rows of the fit, with the columns to show; by default the model frame.
        newdata: Other rows to predict.
        options: For an lm `se_fit`, `interval` and `conf_level`. For a glm `se_fit`,
            `type_predict` and `type_residuals`; for a survival model the last two.

    Returns:
        The rows under their own index, with further columns whose names start with a dot.

    Examples:
        >>> from rparity import datasets, stats
        >>> augment(stats.lm("mpg ~ wt", datasets.mtcars())).iloc[:1, :5].round(2)
                    mpg    wt  .fitted  .resid  .hat
        Mazda RX4  21.0  2.62    23.28   -2.28  0.04
    """
    frames = {"data": data, "newdata": newdata}
    given = {name: frame for name, frame in frames.items() if frame is not None}
    return _applied("augment", _AUGMENT, x, given | options)


def _applied(function: str, methods: Methods, x: Any, options: dict[str, Any]) -> pd.DataFrame:
    kinds = [kind.__name__ for kind in type(x).__mro__ if kind.__module__.startswith("rparity.")]
    method = next((methods[kind] for kind in kinds if kind in methods), None)
    if method is None:
        raise ArgumentError(f"There is no {function}() for an object of {type(x).__name__}.")
    refuse_unknown(f"{type(x).__name__}'s {function}", options, argument_names(method)[1:])
    return method(x, **options)
