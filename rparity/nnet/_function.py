"""nnet's `multinom`."""

from collections.abc import Mapping
from typing import Any

from rparity._core.arguments import flag, number, strict, truncated
from rparity._core.formula.contrasts import checked_contrasts
from rparity._core.formula.design import check_contrasts
from rparity._core.formula.request import Request
from rparity._core.regression.checks import check_kept_parts
from rparity.nnet._classes import Multinom
from rparity.nnet._fit import Options

_LARGEST = 1e300


@strict
def multinom(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    contrasts: Mapping[str, Any] | None = None,
    Hess: bool = False,
    model: bool = False,
    decay: float = 0,
    maxit: int = 100,
    abstol: float = 1e-4,
    reltol: float = 1e-8,
    trace: bool = True,
    MaxNWts: int = 1000,
    env: Mapping[str, Any] | None = None,
) -> Multinom:
    """Fit a multinomial logistic regression, along the path of R's optimiser.

    See Venables and Ripley (2002), *Modern Applied Statistics with S*, 4th edition, section 7.3.

    Args:
        formula: R's formula. The response holds classes, of which the first is the baseline, or
            is a count for each class, as in `cbind(a, b, c)`.
        data: A data frame.
        weights: An R expression as text, or an array.
        subset: The rows to use: an R condition as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        contrasts: For some factors, a name such as "contr.sum", a `contr_` function or a matrix.
        Hess: R's choice to compute the information at once. Here it is made on demand either way.
        model: The same for the model frame.
        decay: The penalty on the sum of the squared coefficients, intercepts included.
        maxit: The most iterations. As in R, reaching it only sets `convergence` to 1.
        abstol: A loss below which the fit is taken as perfect.
        reltol: The relative gain below which the iteration has converged.
        trace: Print the progress.
        MaxNWts: The most weights: the classes times one more than the columns.
        env: Values for the formula's names that are not columns.

    Returns:
        The fitted model.

    Examples:
        >>> from rparity import datasets
        >>> m = multinom("Species ~ Sepal.Width", datasets.iris(), trace=False)
        >>> m.coef().round(2)
                    (Intercept)  Sepal.Width
        versicolor        18.86        -6.12
        virginica         13.00        -4.08
    """
    check_kept_parts(model=model)
    request = Request.of(
        formula, data, weights=weights, subset=subset, na_action=na_action, env=env
    )
    options = Options(
        contrasts=checked_contrasts(contrasts),
        Hess=flag("Hess", Hess),
        decay=number("decay", decay, 0, _LARGEST),
        maxit=truncated("maxit", maxit, 0),
        abstol=number("abstol", abstol),
        reltol=number("reltol", reltol, 0, _LARGEST),
        trace=flag("trace", trace),
        MaxNWts=truncated("MaxNWts", MaxNWts, 1),
    )
    fitted = Multinom._fitted(request, options)
    check_contrasts(fitted._model_frame(), options.contrasts)
    return fitted
