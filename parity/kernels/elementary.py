"""Powers, logarithms and exponentials of flat arrays from the C library, as R takes them.

NumPy has vectorised versions of its own on some processors, and shortcuts for some exponents,
which differ in the last bit.
"""

import math

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.jit import kernel

LARGEST_EXPONENT = 709.782712893384


@kernel
def power(bases: FloatArray, exponent: float) -> FloatArray:
    powers = np.empty(len(bases))
    for i in range(len(bases)):
        powers[i] = bases[i] * bases[i] if exponent == 2 else bases[i] ** exponent
    return powers


@kernel
def logarithm(values: FloatArray) -> FloatArray:
    logs = np.empty(len(values))
    for i in range(len(values)):
        value = values[i]
        logs[i] = math.log(value) if value > 0 else -math.inf if value == 0 else math.nan
    return logs


@kernel
def exponential(values: FloatArray) -> FloatArray:
    powers = np.empty(len(values))
    for i in range(len(values)):
        powers[i] = math.inf if values[i] > LARGEST_EXPONENT else math.exp(values[i])
    return powers
