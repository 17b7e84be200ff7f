"""The distribution of a maximum-type statistic: the chance that a normal vector lies in a cube.

Three or more components are integrated by the randomised lattice rule of Genz and Bretz (2002),
J. Comp. Graph. Stat. 11, 950-971, which takes R's random numbers. The lattices are Alan Genz's.
"""

import math

import numpy as np

from rparity._core.errors import warn
from rparity._core.random.continuous import _normal_quantile, polynomial
from rparity._core.random.samplers import uniform
from rparity._core.runtime.kernel import helper, kernel
from rparity._core.values.arrays import Floats, Ints

# What can go wrong, as bits.
IMPRECISE, INDEFINITE, DIMENSION = 1, 2, 4
MOST_POINTS = 25_000  # for which there are lattices

_MOST_COMPONENTS = 1000
_NEGLIGIBLE = 1e-10
_SHIFTS = 8
_SIZES = np.array([47, 73, 113, 173, 263, 397, 593, 907, 1361, MOST_POINTS])
# Korobov's generators for 3 to 10 components, a column for each of the sizes that they can reach.
_GENERATORS = np.array([
    [13, 27, 35, 64, 111, 163, 0, 0],
    [0, 28, 27, 66, 42, 154, 0, 0],
    [0, 0, 27, 28, 54, 83, 242, 0],
    [0, 0, 0, 28, 118, 43, 102, 0],
    [0, 0, 0, 0, 20, 82, 250, 0],
    [0, 0, 0, 0, 0, 92, 250, 0],
    [0, 0, 0, 0, 0, 0, 102, 339],
    [0, 0, 0, 0, 0, 0, 0, 339],
])  # fmt: skip
# The same for 11 to 101 components, which have one round of 1361 points.
_WIDE_GENERATORS = np.array([
    206, 422, 134, 518, 134, 134, 518, 652, 382, 206, 158, 441, 179, 441, 56, 559, 559, *[56] * 14,
    101, 101, 56, *[101] * 8, *[193] * 7, *[101] * 21, *[122] * 17, *[101] * 4,
])  # fmt: skip
_LONGEST_KOROBOV_VECTOR = 100

# Cody's (1969) approximations of the normal distribution: numerator and denominator.
_CENTRE = (
    (0.06568233791820745, 2.2352520354606837, 161.02823106855587, 1067.6894854603709,
     18154.98125334356),
    (1.0, 47.202581904688245, 976.0985517377767, 10260.932208618979, 45507.78933502673),
)  # fmt: skip
_NEAR_TAIL = (
    (1.0765576773720192e-08, 0.39894151208813466, 8.883149794388377, 93.50665613217785,
     597.2702763948002, 2494.5375852903726, 6848.190450536283, 11602.65143764735,
     9842.714838383978),
    (1.0, 22.266688044328117, 235.387901782625, 1519.3775994075547, 6485.558298266761,
     18615.571640885097, 34900.95272114598, 38912.00328609327, 19685.429676859992),
)  # fmt: skip
_FAR_TAIL = (
    (0.023073441764940174, 0.215898534057957, 0.12740116116024736, 0.022235277870649807,
     0.0014216191932278934, 2.9112874951168793e-05),
    (1.0, 1.284260096144911, 0.4682382124808651, 0.06598813786892856, 0.0037823963320275824,
     7.297515550839662e-05),
)  # fmt: skip
_LAST_TAIL = 37.5193  # beyond which it underflows
_GAUSS = np.array(np.polynomial.legendre.leggauss(24))


@helper
def normal_cdf(x: float) -> float:
    """R's `pnorm(x)`, to the bit, on which the order of integration depends."""
    y = abs(x)
    if y <= 0.67448975:
        return 0.5 + x * polynomial(_CENTRE[0], x * x) / polynomial(_CENTRE[1], x * x)
    if y >= _LAST_TAIL:
        return 1.0 if x > 0 else 0.0
    if y <= math.sqrt(32):
        ratio = polynomial(_NEAR_TAIL[0], y) / polynomial(_NEAR_TAIL[1], y)
    else:
        s = 1 / (y * y)
        series = s * polynomial(_FAR_TAIL[0], s) / polynomial(_FAR_TAIL[1], s)
        ratio = (0.3989422804014327 - series) / y
    coarse = int(16 * y) / 16
    tail = math.exp(-coarse * coarse / 2) * math.exp(-(y - coarse) * (y + coarse) / 2) * ratio
    return 1 - tail if x > 0 else tail


@helper
def maximum_level(
    state: Ints,
    covariance: Floats,
    statistic: float,
    tolerance: float,
    most_points: int,
    absolute_error: float,
    relative_error: float,
) -> tuple[float, int]:
    """1 - p for the largest absolute standardised component, and the bits of any trouble.

    Components whose variance does not exceed `tolerance` are left out.
    """
    if len(covariance) == 1:
        return 1 - 2 * normal_cdf(-statistic), 0
    factor = _correlations(covariance, tolerance)
    if not 0 < len(factor) <= _MOST_COMPONENTS:
        return 0.0, DIMENSION
    rank = _factorise(factor, statistic)
    if rank < 0:
        return 0.0, INDEFINITE
    if len(factor) == 2 and rank == 2:
        return _square_probability(statistic, abs(factor[1, 0])), 0
    limits = _limits(factor, rank, statistic)
    if len(factor) <= 2:
        return _integrand(limits, factor[0], factor[0]), 0  # of one group, which reads no point
    return _integral(state, limits, most_points, absolute_error, relative_error)


@kernel
def level_of(
    state: Ints,
    covariance: Floats,
    statistic: float,
    tolerance: float,
    most_points: int,
    absolute_error: float,
    relative_error: float,
) -> tuple[float, int]:
    """`maximum_level`, for calls from Python."""
    return maximum_level(
        state, covariance, statistic, tolerance, most_points, absolute_error, relative_error
    )


def warn_of(trouble: int) -> None:
    """R's warnings for these bits."""
    messages = {
        IMPRECISE: "completion with ERROR > EPS",
        INDEFINITE: "correlation matrix not positive semi-definite",
        DIMENSION: "N > 1000 or N < 1",
    }
    for bit, message in messages.items():
        if trouble & bit:
            warn(f"cmvnorm: {message}")


@helper
def _correlations(covariance: Floats, tolerance: float) -> Floats:
    varying, count = np.empty(len(covariance), np.int64), 0
    for component in range(len(covariance)):
        varying[count] = component
        count += covariance[component, component] > tolerance
    correlations = np.empty((count, count))
    for row in range(count):
        correlations[row, row], k = 1.0, varying[row]
        for column in range(row):
            j = varying[column]
            scale = math.sqrt(covariance[j, j]) * math.sqrt(covariance[k, k])
            correlations[row, column] = correlations[column, row] = covariance[j, k] / scale
    return correlations


@helper
def _factorise(matrix: Floats, statistic: float) -> int:
    """Cholesky's factor with pivots, in place. Returns the rank, or -1 if there is no factor."""
    count, rank = len(matrix), 0
    while rank < count:
        pivot = _pivot(matrix, rank, statistic)
        if pivot < 0:
            break
        for k in range(count):
            matrix[rank, k], matrix[pivot, k] = matrix[pivot, k], matrix[rank, k]
        for j in range(count):
            matrix[j, rank], matrix[j, pivot] = matrix[j, pivot], matrix[j, rank]
        matrix[rank, rank] = math.sqrt(matrix[rank, rank])
        for j in range(rank + 1, count):
            matrix[j, rank] /= matrix[rank, rank]
            for k in range(rank + 1, j + 1):
                matrix[j, k] = matrix[k, j] = matrix[j, k] - matrix[j, rank] * matrix[k, rank]
        rank += 1
    for j in range(rank, count):
        if matrix[j, j] < -(j + 1) * _NEGLIGIBLE:
            return -1
    return rank


@helper
def _pivot(matrix: Floats, step: int, statistic: float) -> int:
    """The component least likely to stay inside, the last of equals; -1 if none varies."""
    pivot, least = -1, math.inf
    for j in range(step, len(matrix)):
        if matrix[j, j] > (step + 1) * _NEGLIGIBLE:
            reach = statistic / math.sqrt(matrix[j, j])
            inside = normal_cdf(reach) - normal_cdf(-reach)
            if inside <= least:
                pivot, least = j, inside
    return pivot


@helper
def _limits(factor: Floats, rank: int, statistic: float) -> Floats:
    """A row for each component, in the order of the independent variable that it confines.

    It has the weights of the earlier variables, and ends with the half-width and that variable.
    """
    limits, row = np.empty((len(factor), rank + 2)), 0
    for variable in range(rank):
        for j in range(variable, len(factor)):
            last = min(j, rank - 1)
            while j >= rank and last > 0 and not abs(factor[j, last]) > (j + 1) * _NEGLIGIBLE:
                last -= 1
            if last == variable:
                for i in range(variable):
                    limits[row, i] = factor[j, i] / factor[j, variable]
                limits[row, -2], limits[row, -1] = statistic / abs(factor[j, variable]), variable
                row += 1
    return limits


@helper
def _integrand(limits: Floats, point: Floats, normals: Floats) -> float:
    """Genz's (1992) separation of variables, at a point of the unit cube."""
    value, row, rank = 1.0, 0, limits.shape[1] - 2
    for variable in range(rank):
        low, high = -math.inf, math.inf
        while row < len(limits) and limits[row, -1] == variable:
            shift = 0.0
            for i in range(variable):
                shift += limits[row, i] * normals[i]
            low, high = max(low, -limits[row, -2] - shift), min(high, limits[row, -2] - shift)
            row += 1
        below = normal_cdf(low)
        mass = normal_cdf(high) - below
        if not mass > 0:
            return 0.0
        value *= mass
        if variable < rank - 1:
            level = below + point[variable] * mass
            if not 0 < level < 1:
                return 0.0
            normals[variable] = _normal_quantile(level)
    return value


@helper
def _integral(
    state: Ints, limits: Floats, most_points: int, absolute_error: float, relative_error: float
) -> tuple[float, int]:
    """Rounds on ever larger lattices, pooled by their precision."""
    count = len(limits)
    place, points, estimate, precision = min(count - 3, 8), 0, 0.0, 0.0
    while True:
        size = _SIZES[place]
        if count <= 10:
            generator = _GENERATORS[count - 3, place]
        else:
            generator = _WIDE_GENERATORS[min(count - 11, len(_WIDE_GENERATORS) - 1)]
        mean = variance = 0.0
        for shift in range(1, _SHIFTS + 1):
            step = (_shifted_mean(state, limits, size, generator) - mean) / shift
            mean, variance = mean + step, (shift - 2) * variance / shift + step * step
        gain = 1 + precision * variance
        estimate += (mean - estimate) / gain
        precision = gain / variance if variance > 0 else precision
        if 3.5 * math.sqrt(variance / gain) <= max(absolute_error, relative_error * abs(estimate)):
            return estimate, 0
        place, points = place + 1, points + 2 * _SHIFTS * size
        if points + 2 * _SHIFTS * _SIZES[place] > min(most_points, MOST_POINTS):
            return estimate, IMPRECISE


@helper
def _shifted_mean(state: Ints, limits: Floats, size: int, generator: int) -> float:
    """The mean over a lattice that is moved at random (Cranley and Patterson, 1976)."""
    count, read = len(limits) - 1, limits.shape[1] - 3
    work, power = np.empty((4, count)), 1
    place, steps, point, normals = work[0], work[1], work[2], work[3]
    for j in range(count):
        place[j], steps[j], power = uniform(state), power / size, power * generator % size
        if j >= _LONGEST_KOROBOV_VECTOR:
            steps[j] = int(size * 2 ** ((j - 99) / (count - 99))) % size / size
        elif j < _LONGEST_KOROBOV_VECTOR - 1:  # the same uniforms shuffle the coordinates
            other = int((j + 1) * place[j])
            steps[j], steps[other] = steps[other], steps[j]
    mean = 0.0
    # A running mean, as in R, whose last bits rank the most significant inputs.
    for turn in range(2 * size if read else 1):
        for j in range(read):
            if turn % 2:
                point[j] = 1 - point[j]
            else:
                place[j] += steps[j]
                place[j] -= place[j] > 1
                point[j] = abs(2 * place[j] - 1)
        mean += (_integrand(limits, point, normals) - mean) / (turn + 1)
    return mean


@helper
def _square_probability(statistic: float, correlation: float) -> float:
    """For two components, from the four quadrants above the corners, as R adds them up."""
    slope = math.sqrt((1 - correlation) / (1 + correlation))
    tail, far_tail = normal_cdf(-statistic), normal_cdf(-statistic / slope)
    highest = tail - 2 * _owens_t(statistic, slope)
    across = tail + far_tail - 2 * tail * far_tail - 2 * _owens_t(statistic / slope, slope)
    lowest = normal_cdf(statistic) * normal_cdf(statistic) + (highest - tail * tail)
    return max(lowest - across - across + highest, 0.0)


@helper
def _owens_t(height: float, slope: float) -> float:
    """Owen's (1956) function, for a slope of at most 1."""
    total = 0.0
    for node in range(_GAUSS.shape[1]):
        x = slope * (_GAUSS[0, node] + 1) / 2
        total += _GAUSS[1, node] * math.exp(-height * height * (1 + x * x) / 2) / (1 + x * x)
    return total * slope / (4 * math.pi)
