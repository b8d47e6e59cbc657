"""Operations that take one number or a vector of them, so that one formula serves one fit or many.

A recursion waits on its own last step, so a single fit leaves the processor idle, and fits side by
side fill it. Each lane rounds as the scalar does. The plain bodies run when the JIT is off.
"""

import operator
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from parity.arrays import BoolArray
from parity.kernels.vector_type import DOUBLE, INT64, Call, compiles, like_operands

# Two 256-bit registers. With 16 lanes the states spill, and LLVM splits 12 into scalars.
LANES = 8

Lanes: TypeAlias = Any

_FRACTION_BITS = 52
_EXPONENT_FIELD = 0x7FF << _FRACTION_BITS
_EXPONENT_OF_HALF = 1022


def _vector_or_float(*kinds: Any) -> Any:
    return like_operands(*kinds) or types.float64


def _operands(call: Call) -> list[Any]:
    arguments = range(len(call.values))
    if call.width == 1:
        return [call.number(each, types.float64) for each in arguments]
    return [call.vector(each) for each in arguments]


def _select(condition: BoolArray, chosen: Lanes, otherwise: Lanes) -> Lanes:
    selected: Lanes = np.where(condition, chosen, otherwise)
    return selected[()]  # a scalar stays a scalar


def if_positive(test: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    return _select(test > 0, chosen, otherwise)


@compiles(if_positive, _vector_or_float)
def _if_positive(call: Call) -> Any:
    test, *choices = _operands(call)
    return call.builder.select(call.builder.fcmp_ordered(">", test, test.type(None)), *choices)


def if_number(test: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """`otherwise` where `test` is NaN."""
    return _select(test == test, chosen, otherwise)


@compiles(if_number, _vector_or_float)
def _if_number(call: Call) -> Any:
    test, *choices = _operands(call)
    return call.builder.select(call.builder.fcmp_ordered("==", test, test), *choices)


@compiles(operator.pow, like_operands)
def _power(call: Call) -> Any:
    """`pow` has no vector form, and is dear: it is called only where the exponent is not 1."""
    builder, (base, exponent) = call.builder, _operands(call)
    result = cgutils.alloca_once_value(builder, base)
    cells = builder.bitcast(result, DOUBLE.as_pointer())
    power = builder.module.declare_intrinsic("llvm.pow", [DOUBLE])
    with cgutils.for_range(builder, INT64(call.width)) as loop:
        cell, own = builder.gep(cells, [loop.index]), builder.extract_element(exponent, loop.index)
        with builder.if_then(builder.fcmp_unordered("!=", own, DOUBLE(1.0))):
            builder.store(builder.call(power, [builder.load(cell), own]), cell)
    return builder.load(result)


def split_exponent(values: Lanes) -> tuple[Lanes, Lanes]:
    """A vector of normal numbers as signed fractions from 1/2 to 1, and powers of two."""
    return np.frexp(values)


@compiles(split_exponent, lambda values: types.UniTuple(values, 2))
def _split_exponent(call: Call) -> Any:
    builder, values = call.builder, call.vector(0)
    integers = ir.VectorType(INT64, call.width)
    bits = builder.bitcast(values, integers)
    fraction = builder.and_(bits, call.spread(INT64(~_EXPONENT_FIELD)))
    fraction = builder.or_(fraction, call.spread(INT64(_EXPONENT_OF_HALF << _FRACTION_BITS)))
    biased = builder.and_(bits, call.spread(INT64(_EXPONENT_FIELD)))
    biased = builder.lshr(biased, call.spread(INT64(_FRACTION_BITS)))
    # AVX2 cannot convert 64-bit integers, but one written into the low bits of 2**52 adds itself.
    shift = 2.0**_FRACTION_BITS
    shifted = builder.or_(biased, builder.bitcast(call.spread(DOUBLE(shift)), integers))
    exponent = builder.fsub(
        builder.bitcast(shifted, values.type), call.spread(DOUBLE(shift + _EXPONENT_OF_HALF))
    )
    parts = [builder.bitcast(fraction, values.type), exponent]
    return call.context.make_tuple(builder, call.signature.return_type, parts)
