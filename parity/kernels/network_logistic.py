"""nnet's logistic function on whole vectors, with the bits that the C library's `exp` gives.

A table and a polynomial (Tang 1989, ACM TOMS 15, 144-157) give exp to a small part of a unit in the
last place. Before its final rounding, glibc's value lies as close. So where both ends of that
margin round alike, the library's result is known without calling it (Ziv 1991, ACM TOMS 17,
410-423). The other lanes, about one in seventy, are reported as doubtful and go to the library.
"""

import math
from decimal import Context, Decimal

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.jit import inlined
from parity.kernels.vector_type import Vector
from parity.kernels.vectors import add_bits, exceeds, look_up, multiply_add, where

SATURATION = 15.0  # beyond it nnet's units are exactly 0 or 1

TABLE_BITS = 8
TABLE_SIZE = 1 << TABLE_BITS
EXPONENT_SHIFT = 52 - TABLE_BITS
ROUNDER = 1.5 * 2.0**52  # a sum with it is whole, and holds that whole number in its lowest bits

# Relative errors before the last rounding, in units of 2^-52. glibc documents 0.511 units in the
# last place since 2.28, which makes 0.0057. Five roundings near 2^-9 and one dropped cross term
# make 0.0032 here, with or without fused multiply-add.
MARGIN = 0.01 * 2.0**-52

_PRECISE = Context(prec=40)
_SPACING = _PRECISE.divide(_PRECISE.ln(2), TABLE_SIZE)
SPACING_HEAD = round(float(_SPACING) * 2**44) / 2**44  # short, so that its multiples are exact
SPACING_TAIL = float(_PRECISE.subtract(_SPACING, Decimal(SPACING_HEAD)))


def _powers_of_two() -> FloatArray:
    """2^(j / TABLE_SIZE) as a double and its relative error, less the j that `add_bits` adds."""
    table = np.empty((TABLE_SIZE, 2))
    power, ratio = Decimal(1), _PRECISE.exp(_SPACING)
    for row in range(TABLE_SIZE):
        head = float(power)
        table[row] = head, float(_PRECISE.subtract(power, Decimal(head))) / head
        power = _PRECISE.multiply(power, ratio)
    table.view(np.int64)[:, 0] -= np.arange(TABLE_SIZE) << EXPONENT_SHIFT
    return table


POWERS = _powers_of_two()


@inlined
def logistic(z: float) -> float:
    if z < -SATURATION:
        return 0.0
    if z > SATURATION:
        return 1.0
    return 1.0 / (1.0 + math.exp(-z))


@inlined
def logistic_where_certain(z: Vector) -> tuple[Vector, int]:
    """`logistic` of each lane, and the mask of the lanes whose last bit is in doubt."""
    keys = multiply_add(z, -1.0 / SPACING_HEAD, ROUNDER)
    steps = ROUNDER - keys
    rest = multiply_add(steps, SPACING_TAIL, multiply_add(steps, SPACING_HEAD, 0.0 - z))
    head, tail = look_up(POWERS, 0, keys, TABLE_BITS)
    power = add_bits(head, keys, EXPONENT_SHIFT)
    square = rest * rest
    series = multiply_add(
        square, multiply_add(rest, 1 / 120, 1 / 24), multiply_add(rest, 1 / 6, 1 / 2)
    )
    growth = multiply_add(square, series, tail) + rest
    low = 1.0 + multiply_add(power, growth - MARGIN, power)
    high = 1.0 + multiply_add(power, growth + MARGIN, power)
    off, on = exceeds(-SATURATION, z), exceeds(z, SATURATION)
    return where(on, 1.0, where(off, 0.0, 1.0 / low)), exceeds(high, low) & ~(on | off)
