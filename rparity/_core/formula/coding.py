"""The functions of R's package stats that code one variable, for use outside a formula."""

from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, strict, whole_number
from rparity._core.errors import DataError
from rparity._core.formula import bases
from rparity._core.formula.contrasts import Contrast, contrast_of, with_contrasts
from rparity._core.values.frames import as_matrix, as_vector, is_wide
from rparity._core.values.vector import Vector


@strict
def C(object: Any, contr: Any = None, how_many: int | None = None) -> pd.Categorical:
    """Give a factor contrasts of its own, as R's `C` and `contrasts(x) <- value` do.

    Args:
        object: A factor, or text.
        contr: A name such as "contr.sum", a `contr_` function or a matrix.
        how_many: The number of contrasts to use; by default one less than there are levels.

    Returns:
        A Categorical that carries them into every regression, as long as its levels stay the same.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.stats import lm
        >>> iris = datasets.iris()
        >>> iris["Species"] = C(iris["Species"], "contr.sum")
        >>> lm("Sepal.Length ~ Species", iris).coef().index.tolist()
        ['(Intercept)', 'Species1', 'Species2']
    """
    chosen = None if contr is None else Contrast.of("the factor", contr)
    given = None if chosen is None else chosen.matrix or Vector.of_texts([chosen.name])
    count = None if how_many is None else as_vector(whole_number("how_many", how_many, 1), "n")
    return with_contrasts(as_vector(object, "object"), given, count).categorical()


@strict
def contrasts(x: Any) -> pd.DataFrame:
    """The contrasts by which a regression codes a factor.

    Args:
        x: A factor, text or booleans.

    Returns:
        A row for each level, and a column for each contrast.

    Examples:
        >>> contrasts(["no", "yes"])
             yes
        no   0.0
        yes  1.0
    """
    vector = as_vector(x, "x")
    if not vector.is_coded and vector.kind != "logical":
        raise DataError(f"contrasts apply only to factors, but x is {vector.kind}.")
    levels = ("FALSE", "TRUE") if vector.kind == "logical" else vector.as_factor().levels
    coding, names = contrast_of("x", vector).coding("x", levels)
    return pd.DataFrame(coding, list(levels), list(names))


@strict
def poly(x: Any, degree: int = 1, *, raw: bool = False) -> pd.DataFrame:
    """Orthogonal polynomials. In a formula, `poly` also remembers them for new data.

    Args:
        x: Numbers, or a matrix of several variables.
        degree: The highest degree.
        raw: Give plain powers instead.

    Returns:
        A column for each degree, or for each product of several variables' polynomials.

    Examples:
        >>> poly([1, 2, 3], 2)["2"].round(4).tolist()
        [0.4082, -0.8165, 0.4082]
    """
    vector = as_matrix(x, "x") if is_wide(x) else as_vector(x, "x")
    options = {"degree": whole_number("degree", degree, 1), "raw": flag("raw", raw)}
    with np.errstate(all="ignore"):
        basis = bases.poly({}, vector, **{k: as_vector(v, k) for k, v in options.items()})
    index = x.index if isinstance(x, pd.Series | pd.DataFrame) else None
    return pd.DataFrame(basis.values, index, list(basis.columns))
