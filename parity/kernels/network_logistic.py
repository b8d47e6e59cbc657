"""nnet's logistic function on whole vectors, with the bits that the C library's `exp` gives.

A table and a polynomial (Tang 1989, ACM TOMS 15, 144-157) give exp to a small part of a unit in the
last place. Before its final rounding, glibc's value lies as close. So where both ends of that
margin round alike, the library's result is known without calling it (Ziv 1991, ACM TOMS 17,
410-423). The other lanes, one or two in a hundred, go to the library.
"""

import math
from decimal import Context, Decimal
from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.kernels.jit import inlined
from parity.kernels.vector_type import Vector
from parity.kernels.vectors import (
    add_bits,
    exceeds,
    filled,
    first_lane,
    load,
    look_up,
    multiply_add,
    nonzero,
    store,
    where,
)

WIDTH = 4
EVERY_LANE = (1 << WIDTH) - 1
SATURATION = 15.0  # beyond it nnet's units are exactly 0 or 1

TABLE_BITS = 8  # `look_up` reads one byte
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


class Room(NamedTuple):
    """The arguments of `fill_logistic`, and what its passes hand on."""

    sums: FloatArray
    powers: FloatArray  # first the keys to the table
    growths: FloatArray
    places: IntArray  # of the vectors that are not saturated throughout
    doubts: IntArray  # a mask for each of those
    distrusted: int  # the lanes that always go to the C library


@inlined
def logistic(z: float) -> float:
    if z < -SATURATION:
        return 0.0
    if z > SATURATION:
        return 1.0
    return 1.0 / (1.0 + math.exp(-z))


@inlined
def fill_logistic(room: Room, values: FloatArray, first: int) -> None:
    """`logistic` of each sum, into `values` from the flat position `first`.

    The work goes in passes, since the processor overlaps the turns of a short loop better.
    """
    sums, powers, growths, places, doubts, distrusted = room
    live = 0
    for place in range(0, len(sums), WIDTH):
        z = load(sums, place, WIDTH)
        store(values, first + place, where(exceeds(z, 0.0), filled(1.0, WIDTH), 0.0))
        store(powers, place, multiply_add(z, -1.0 / SPACING_HEAD, ROUNDER))
        places[live] = place  # listed without a branch, which could not be foreseen
        live += _saturated(z) != EVERY_LANE
    for entry in range(live):
        place = places[entry]
        z, keys = load(sums, place, WIDTH), load(powers, place, WIDTH)
        head, tail = look_up(POWERS, powers, place, WIDTH)
        store(powers, place, where(_saturated(z), 0.0, add_bits(head, keys, EXPONENT_SHIFT)))
        store(growths, place, _growth(z, ROUNDER - keys) + tail)
    for entry in range(live):
        place = places[entry]
        power, growth = load(powers, place, WIDTH), load(growths, place, WIDTH)
        low = 1.0 + multiply_add(power, growth - MARGIN, power)
        high = 1.0 + multiply_add(power, growth + MARGIN, power)
        off = exceeds(-SATURATION, load(sums, place, WIDTH))
        store(values, first + place, where(off, 0.0, filled(1.0, WIDTH)) / low)
        doubts[entry] = nonzero(high - low) | distrusted
    for entry in range(live):
        lanes = doubts[entry]
        while lanes:
            place = places[entry] + first_lane(lanes)
            store(values, first + place, filled(logistic(sums[place]), 1))
            lanes &= lanes - 1


@inlined
def _saturated(z: Vector) -> int:
    return exceeds(z * z, SATURATION * SATURATION)


@inlined
def _growth(z: Vector, steps: Vector) -> Vector:
    """exp(r) - 1, for what is left of -z beyond the table's nearest entry."""
    r = multiply_add(steps, SPACING_TAIL, multiply_add(steps, SPACING_HEAD, 0.0 - z))
    square = r * r
    series = multiply_add(square, multiply_add(r, 1 / 120, 1 / 24), multiply_add(r, 1 / 6, 1 / 2))
    return multiply_add(square, series, r)
