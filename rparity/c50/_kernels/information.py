"""Information in bits, rounded as C5.0 rounds it."""

import math

import numpy as np

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats

_LN_2 = 0.69314718055994530942


def lg(x: float) -> float:
    """The logarithm to base 2, or 0 where there is none."""
    return math.log(x) / _LN_2 if x > 0 else 0.0


compiled_lg = helper(lg)


@lean_kernel
def fill_products(products: Floats) -> None:
    """Tabulate n·lg n, which spares unweighted fits nearly all their logarithms."""
    for n in range(len(products)):
        products[n] = n * compiled_lg(float(n))


@helper
def times_lg(x: float, products: Floats) -> float:
    """x·lg x."""
    whole = np.uint32(np.int64(x))
    return products[whole] if whole == x and whole < len(products) else x * compiled_lg(x)


@helper
def information(weights: Floats, products: Floats) -> float:
    """The total weight times its entropy. Each weight is first rounded to single precision."""
    total = parts = 0.0
    for place in range(len(weights)):
        weight = np.float64(np.float32(weights[place]))
        total += weight
        parts += times_lg(weight, products)
    return times_lg(total, products) - parts


@helper
def surprise(part: float, total: float) -> float:
    """A part's term in the information of its total, without any rounding."""
    return -part * compiled_lg(part / total)
