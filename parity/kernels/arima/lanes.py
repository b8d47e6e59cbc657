"""Four numbers that a kernel treats as one, so that four recursions advance for the price of one.

`Lanes` is a vector of four, and `Rows` a run of them that is indexed like an array of numbers.
With the JIT off, `Lanes` is a NumPy array. So never apply `+=` to one that has a second name.
"""

import math
import operator
from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.extending import overload

from parity.arrays import FloatArray
from parity.kernels.jit import inlined, step
from parity.kernels.vector_type import Call, Vector, VectorType, compiles

WIDTH = 4
ALL_LANES = (1 << WIDTH) - 1
ROW_BYTES = 8 * WIDTH

Lanes: TypeAlias = Vector

_LANES = VectorType(WIDTH)
_ROWS = types.CPointer(_LANES)


class Rows:
    """Borrowed memory. It compiles to a bare pointer, which knows no length and counts no users."""

    def __init__(self, memory: FloatArray) -> None:
        self.memory = memory

    def __getitem__(self, index: int) -> Lanes:
        return np.array(self.memory[index])

    def __setitem__(self, index: int, value: Lanes) -> None:
        self.memory[index] = value

    def __add__(self, count: int) -> "Rows":
        return _skip(self, count)


def _skip(rows: Rows, count: int) -> Rows:
    return Rows(rows.memory[count:])


@compiles(_skip, lambda *_: _ROWS)
def _skip_instructions(call: Call) -> Any:
    return call.builder.gep(call.values[0], [call.number(1)])


@overload(operator.add, strict=False)  # type: ignore[untyped-decorator]
def _rows_plus(rows: Any, count: Any) -> Any:
    return (lambda rows, count: _skip(rows, count)) if rows == _ROWS else None


def memory_for(count: int) -> FloatArray:
    """Room for `count` rows, and one more so that they can be aligned."""
    return np.empty((count + 1, WIDTH))


def rows_in(memory: FloatArray) -> Rows:
    """`memory` comes from `memory_for`, through the kernel's caller, who keeps it alive."""
    return Rows(memory)


@compiles(rows_in, lambda *_: _ROWS)
def _rows_in(call: Call) -> Any:
    builder, zero = call.builder, call.context.get_constant(types.int64, 0)
    first = call.address(WIDTH)
    address = builder.ptrtoint(first, zero.type)
    padding = builder.and_(builder.neg(address), zero.type(ROW_BYTES - 1))
    return builder.inttoptr(builder.add(address, padding), first.type)


def lanes(first: float, second: float, third: float, fourth: float) -> Lanes:
    return np.array([first, second, third, fourth], dtype=np.float64)


@compiles(lanes, lambda *_: _LANES)
def _lanes(call: Call) -> Any:
    return call.packed([call.number(lane, types.float64) for lane in range(WIDTH)])


def each(value: float) -> Lanes:
    return lanes(value, value, value, value)


@compiles(each, lambda *_: _LANES)
def _each(call: Call) -> Any:
    return call.vector(0)


@compiles(operator.getitem, lambda values, _: types.float64 if values == _LANES else None)
def _lane(call: Call) -> Any:
    return call.builder.extract_element(call.values[0], call.number(1))


@inlined
def _log(value: float) -> float:
    if value > 0:
        return math.log(value)
    return -math.inf if value == 0 else math.nan


@step
def log(values: Lanes) -> Lanes:
    return lanes(_log(values[0]), _log(values[1]), _log(values[2]), _log(values[3]))


@step
def tanh(values: Lanes) -> Lanes:
    """Neighbouring lanes mostly agree, and then share one call."""
    first = math.tanh(values[0])
    second = first if values[1] == values[0] else math.tanh(values[1])
    third = second if values[2] == values[1] else math.tanh(values[2])
    fourth = third if values[3] == values[2] else math.tanh(values[3])
    return lanes(first, second, third, fourth)
