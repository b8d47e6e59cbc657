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
    DOUBLE,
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


def _mask(call: Call, flags: Any) -> Any:
    return call.builder.zext(call.builder.bitcast(flags, ir.IntType(call.width)), INT64)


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
    return _mask(call, call.builder.fcmp_ordered(">", call.vector(0), call.vector(1)))


def nonzero(vector: Vector) -> int:
    """The mask of the lanes that are not 0."""
    return sum(1 << lane for lane in np.flatnonzero(vector).tolist())


@compiles(nonzero, lambda _: types.int64)
def _nonzero(call: Call) -> Any:
    return _mask(call, call.builder.fcmp_unordered("!=", call.vector(0), call.spread(DOUBLE(0))))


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


def look_up(pairs: FloatArray, keys: FloatArray, place: int, width: int) -> tuple[Vector, Vector]:
    """Both columns of the rows of `pairs` that the lowest byte of each key's representation names.

    The keys come from memory, from where an index loads faster than from a vector.
    """
    first, second = pairs[_run(keys, place, width).view(np.int64) & 0xFF].T.copy()
    return first, second


def _two_of_given_width(*kinds: Any) -> Any:
    vector = _of_given_width(*kinds)
    return None if vector is None else types.UniTuple(vector, 2)


@compiles(look_up, _two_of_given_width)
def _look_up(call: Call) -> Any:
    builder, width = call.builder, call.signature.return_type.dtype.width
    table = builder.bitcast(call.data(0), ir.VectorType(DOUBLE, 2).as_pointer())
    keys = builder.bitcast(builder.gep(call.data(1), [call.number(2)]), INT64.as_pointer())
    pairs = []
    for lane in range(width):
        row = builder.and_(builder.load(builder.gep(keys, [INT64(lane)])), INT64(0xFF))
        pairs.append(builder.load(builder.gep(table, [row]), align=8))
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
