"""Register vectors read as small square matrices, row after row."""

from typing import Any

import numpy as np
from llvmlite import ir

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

SIDE = 4
AREA = SIDE * SIDE
LOWER_TRIANGLE = sum(1 << (SIDE * row + column) for row in range(SIDE) for column in range(row + 1))


def load_tile(array: FloatArray, place: int, spacing: int) -> Vector:
    """The tile whose rows start at the flat positions `place`, `place + spacing`, ..."""
    return array.take(np.add.outer(place + spacing * np.arange(SIDE), np.arange(SIDE))).ravel()


@compiles(load_tile, lambda *_: VectorType(AREA))
def _load_tile(call: Call) -> Any:
    builder, corner = call.builder, call.builder.bitcast(call.address(1), DOUBLE.as_pointer())
    starts = [builder.gep(corner, [builder.mul(call.number(2), INT64(row))]) for row in range(SIDE)]
    kind = ir.VectorType(DOUBLE, SIDE).as_pointer()
    rows = [builder.load(builder.bitcast(start, kind), align=8) for start in starts]
    lanes = [builder.extract_element(row, INT32(lane)) for row in rows for lane in range(SIDE)]
    return call.packed(lanes)


def transposed(tile: Vector) -> Vector:
    return tile.reshape(SIDE, SIDE).T.flatten()


def as_rows(line: Vector) -> Vector:
    """The tile of which every row is `line`."""
    return np.tile(line, SIDE)


def as_columns(line: Vector) -> Vector:
    """The tile of which every column is `line`."""
    return np.repeat(line, SIDE)


def _compile_shuffle(function: Any, width: int) -> None:
    @compiles(function, lambda _: VectorType(AREA))
    def emit(call: Call) -> Any:
        return call.shuffled(call.vector(0), function(np.arange(width)).tolist())


_compile_shuffle(transposed, AREA)
_compile_shuffle(as_rows, SIDE)
_compile_shuffle(as_columns, SIDE)


def add_rows(total: Vector, tile: Vector) -> Vector:
    """`total` plus the tile's rows, added first to last."""
    for row in tile.reshape(SIDE, SIDE):
        total = total + row
    return total


@compiles(add_rows, like_operands)
def _add_rows(call: Call) -> Any:
    total = call.vector(0)
    for row in np.arange(AREA).reshape(SIDE, SIDE).tolist():
        total = call.builder.fadd(total, call.shuffled(call.vector(1), row))
    return total
