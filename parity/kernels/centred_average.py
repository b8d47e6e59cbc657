"""The trend of a classical decomposition."""

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.jit import kernel


@kernel
def centred_average(x: FloatArray, period: int) -> FloatArray:
    """The mean of the cycle around each point, and NaN near the ends.

    With an even period, the two outermost points count half. As in R, the newest is added first.
    """
    half, inner = period // 2, 1 / period
    outer = inner if period % 2 else 0.5 / period
    averages = np.empty(len(x))
    for t in range(len(x)):
        if t < half or t + half >= len(x):
            averages[t] = np.nan
            continue
        total = outer * x[t + half]
        for back in range(1, 2 * half):
            total += inner * x[t + half - back]
        averages[t] = total + outer * x[t - half]
    return averages
