"""Operations on register vectors, each on NumPy arrays first and then as instructions.

A `width` is a compile-time constant. A `place` in a C-contiguous array is a flat position or an
index tuple, is never negative, and is not checked. A mask is an int, with bit i for lane i.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from parity.arrays import FloatArray
from parity.kernels.vector_type import (
    INT32,
    INT64,
    Call,
    Vector,
    VectorType,
    compiles,
    like_operands,
)

Place: TypeAlias = int | tuple[int, ...]


def _of_given_width(*kinds: Any) -> Any:
    width = getattr(kinds[-1], "literal_value", None)
    return None if width is None else VectorType(width)


def _run(array: FloatArray, place: Place, width: int) -> FloatArray:
    first = np.ravel_multi_index(place, array.shape) if isinstance(place, tuple) else place
    return array.reshape(-1)[first : first + width]


def _bits(call: Call, argument: int) -> Any:
    return call.builder.bitcast(call.vector(argument), ir.VectorType(INT64, call.width))


def filled(value: float, width: int) -> Vector:
    return np.full(width, value)


@compiles(filled, _of_given_width)
def _filled(call: Call) -> Any:
    return call.vector(0)


def load(array: FloatArray, place: Place, width: int) -> Vector:
    return _run(array, place, width).copy()


@compiles(load, _of_given_width)
def _load(call: Call) -> Any:
    return call.builder.load(call.address(call.width), align=8)


def load_one(array: FloatArray, place: Place, width: int) -> Vector:
    """One element in every lane, without the test for a negative index that `array[i]` costs."""
    return _run(array, place, 1).repeat(width)


@compiles(load_one, _of_given_width)
def _load_one(call: Call) -> Any:
    return call.shuffled(call.builder.load(call.address(1), align=8), [0] * call.width)


def store(array: FloatArray, place: Place, vector: Vector) -> None:
    _run(array, place, len(vector))[:] = vector


@compiles(store, lambda *_: types.none)
def _store(call: Call) -> Any:
    call.builder.store(call.vector(2), call.address(call.width), align=8)
    return call.context.get_dummy_value()


def store_down(matrix: FloatArray, column: int, vector: Vector) -> None:
    """Store the lanes one beneath another."""
    matrix[: len(vector), column] = vector


@compiles(store_down, lambda *_: types.none)
def _store_down(call: Call) -> Any:
    builder, top = call.builder, call.address(1)
    matrix = call.context.make_array(call.signature.args[0])(call.context, builder, call.values[0])
    columns = builder.extract_value(matrix.shape, 1)
    for lane in range(call.width):
        place = builder.gep(top, [builder.mul(columns, INT64(lane))])
        builder.store(call.shuffled(call.vector(2), [lane]), place, align=8)
    return call.context.get_dummy_value()


def multiply_add(a: Vector, b: Vector | float, c: Vector | float) -> Vector:
    """a * b + c, rounded once or twice as the processor prefers. Not for what must equal R's."""
    return a * b + c


@compiles(multiply_add, like_operands)
def _multiply_add(call: Call) -> Any:
    operands = [call.vector(argument) for argument in range(3)]
    kind = ir.FunctionType(operands[0].type, [operands[0].type] * 3)
    name = f"llvm.fmuladd.v{call.width}f64"
    function = cgutils.get_or_insert_function(call.builder.module, kind, name)
    return call.builder.call(function, operands)


def exceeds(a: Vector | float, b: Vector | float) -> int:
    """The mask of the lanes in which a > b."""
    return sum(1 << lane for lane in np.flatnonzero(a > b).tolist())


@compiles(exceeds, lambda *_: types.int64)
def _exceeds(call: Call) -> Any:
    flags = call.builder.fcmp_ordered(">", call.vector(0), call.vector(1))
    return call.builder.zext(call.builder.bitcast(flags, ir.IntType(call.width)), INT64)


def where(mask: int, chosen: Vector | float, other: Vector | float) -> Vector:
    return np.where(mask >> np.arange(np.broadcast(chosen, other).size) & 1, chosen, other)


@compiles(where, like_operands)
def _where(call: Call) -> Any:
    bits = call.builder.trunc(call.number(0), ir.IntType(call.width))
    flags = call.builder.bitcast(bits, ir.VectorType(ir.IntType(1), call.width))
    return call.builder.select(flags, call.vector(1), call.vector(2))


def first_lane(mask: int) -> int:
    return (int(mask) & -int(mask)).bit_length() - 1


@compiles(first_lane, lambda *_: types.int64)
def _first_lane(call: Call) -> Any:
    return call.builder.cttz(call.number(0), ir.IntType(1)(0))


def look_up(pairs: FloatArray, first: int, keys: Vector, bits: int) -> tuple[Vector, Vector]:
    """For each key, the pair that its lowest `bits` bits count to, from the place `first`."""
    places = first + 2 * (keys.view(np.int64) & ((1 << bits) - 1))
    return pairs.take(places), pairs.take(places + 1)


@compiles(look_up, lambda pairs, first, keys, bits: types.UniTuple(keys, 2))
def _look_up(call: Call) -> Any:
    builder, first = call.builder, call.address(2)
    low_bits = builder.sub(builder.shl(INT64(1), call.number(3)), INT64(1))
    keys = builder.and_(_bits(call, 2), call.spread(low_bits))
    rows = [builder.extract_element(keys, INT32(lane)) for lane in range(call.width)]
    pairs = [builder.load(builder.gep(first, [row]), align=8) for row in rows]
    columns = [
        call.packed([builder.extract_element(pair, INT32(column)) for pair in pairs])
        for column in range(2)
    ]
    return call.context.make_tuple(builder, call.signature.return_type, columns)


def add_bits(a: Vector, b: Vector, shift: int) -> Vector:
    """The doubles whose representation is that of `a` plus that of `b`, shifted left."""
    return (a.view(np.int64) + (b.view(np.int64) << shift)).view(np.float64)


@compiles(add_bits, like_operands)
def _add_bits(call: Call) -> Any:
    shifted = call.builder.shl(_bits(call, 1), call.spread(call.number(2)))
    return call.builder.bitcast(call.builder.add(_bits(call, 0), shifted), call.vector(0).type)
