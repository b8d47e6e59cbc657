"""Normal quantiles of many probabilities at once, with the bits of R's `qnorm`.

Wichura (1988), "Algorithm AS 241: The percentage points of the normal distribution", Applied
Statistics 37, 477-484. Each table is a numerator and a denominator, highest power first.
"""

import math

import numpy as np

from parity.arrays import FloatArray

_CENTRE = (
    (2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
     13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608),
    (5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
     5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1.0),
)  # fmt: skip
_NEAR_TAIL = (
    (7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177,
     1.27045825245236838258, 3.64784832476320460504, 5.7694972214606914055, 4.6303378461565452959,
     1.42343711074968357734),
    (1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966,
     0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494, 2.05319162663775882187,
     1.0),
)  # fmt: skip
_FAR_TAIL = (
    (2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386,
     0.026532189526576123093, 0.29656057182850489123, 1.7848265399172913358, 5.4637849111641143699,
     6.6579046435011037772),
    (2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
     7.868691311456132591e-4, 0.0148753612908506148525, 0.13692988092273580531,
     0.59983220655588793769, 1.0),
)  # fmt: skip


def normal_quantiles(probabilities: FloatArray) -> FloatArray:
    """The standard normal quantiles of a vector of probabilities strictly between 0 and 1."""
    offset = probabilities - 0.5
    numerator, denominator = _polynomials(_CENTRE, 0.180625 - offset * offset)
    quantiles = offset * numerator / denominator
    tails = np.flatnonzero(np.abs(offset) > 0.425)
    outer = probabilities[tails]
    quantiles[tails] = np.copysign(_tail_distances(np.minimum(outer, 1 - outer)), offset[tails])
    return quantiles


def _tail_distances(areas: FloatArray) -> FloatArray:
    # On some processors NumPy's logarithm is not the C library's, which R calls.
    depth = np.sqrt(-np.fromiter(map(math.log, areas.tolist()), np.float64, len(areas)))
    distances: FloatArray = np.divide(*_polynomials(_NEAR_TAIL, depth - 1.6))
    if (far := depth > 5).any():
        distances[far] = np.divide(*_polynomials(_FAR_TAIL, depth[far] - 5))
    return distances


def _polynomials(table: tuple[tuple[float, ...], ...], x: FloatArray) -> list[FloatArray]:
    values = []
    for first, *middle, last in table:
        value = first * x
        for coefficient in middle:
            value += coefficient
            value *= x
        value += last
        values.append(value)
    return values
