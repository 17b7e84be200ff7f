"""MASS's functions for choosing terms, which take any regression."""

from typing import Any

from rparity._core.arguments import flag, strict
from rparity._core.regression.model import AnyRegression, Regression, checked_regression
from rparity._core.regression.scope import to_add, to_drop
from rparity._core.regression.tables import Anova


@strict
def stepAIC(
    object: AnyRegression,
    scope: Any = None,
    *,
    scale: float = 0,
    direction: str | None = None,
    trace: float = 1,
    steps: int = 1000,
    k: float = 2,
    test: str = "none",
) -> AnyRegression:
    """Add and drop single terms while the AIC falls. `object.stepAIC()` is the same.

    See Venables and Ripley (2002), *Modern Applied Statistics with S*, 4th edition, section 6.8.

    Args:
        object: Any regression, from lm to coxph.
        scope: The largest model or its formula, or a dict of "lower" and "upper".
        scale: A known error variance or dispersion.
        direction: "both", "backward" or "forward"; without `scope` the default is backward.
        trace: Print each round's table.
        steps: The most steps.
        k: The penalty for each parameter; the log of the rows gives BIC.
        test: A test to show in the tables, as for `dropterm`.

    Returns:
        The last model. The way to it is in `result["anova"]`.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.stats import lm
        >>> stepAIC(lm("mpg ~ wt + drat + qsec", datasets.mtcars()), trace=False).formula()
        'mpg ~ wt + drat + qsec'
    """
    return checked_regression("object", object).stepAIC(
        scope, scale=scale, direction=direction, trace=trace, steps=steps, k=k, test=test
    )


@strict
def dropterm(
    object: Regression,
    scope: Any = None,
    *,
    scale: float = 0,
    test: str = "none",
    k: float = 2,
    sorted: bool = False,
) -> Anova:
    """The fit without each term in turn. Unlike `drop1`, it estimates a glm_nb's theta anew.

    Args:
        object: Any regression.
        scope: A formula, or labels; by default each term that is no part of another.
        scale: A known error variance or dispersion.
        test: "none" or "Chisq"; for an lm or glm also "F".
        k: The penalty for each parameter.
        sorted: Order the rows by AIC.

    Returns:
        A table that prints as R's, with its numbers in `table`.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.stats import lm
        >>> dropterm(lm("mpg ~ wt + drat", datasets.mtcars()), sorted=True).table.index.tolist()
        ['drat', '<none>', 'wt']
    """
    criterion = checked_regression("object", object)._criterion("dropterm", scale, k, test)
    table = object._changed_terms("-", to_drop(object._terms, scope), criterion)
    return table._by_criterion() if flag("sorted", sorted) else table


@strict
def addterm(
    object: Regression,
    scope: Any,
    *,
    scale: float = 0,
    test: str = "none",
    k: float = 2,
    sorted: bool = False,
) -> Anova:
    """The fit with each further term in turn. Unlike `add1`, it estimates a glm_nb's theta anew.

    Args:
        object: Any regression.
        scope: A formula such as "~ . + x", or labels.
        scale: A known error variance or dispersion.
        test: "none" or "Chisq"; for an lm or glm also "F".
        k: The penalty for each parameter.
        sorted: Order the rows by AIC.

    Returns:
        A table that prints as R's, with its numbers in `table`.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.stats import lm
        >>> addterm(lm("mpg ~ wt", datasets.mtcars()), "~ . + hp")["AIC"].round(1).tolist()
        [73.2, 63.8]
    """
    criterion = checked_regression("object", object)._criterion("addterm", scale, k, test)
    table = object._changed_terms("+", to_add(object._terms, scope), criterion)
    return table._by_criterion() if flag("sorted", sorted) else table
