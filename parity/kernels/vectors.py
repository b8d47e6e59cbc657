"""Short vectors of doubles that stay in the processor's registers.

LLVM vectorises a loop only across its innermost index, and so cannot carry several ordered sums
side by side. These primitives can. Each is defined on NumPy arrays, which is what runs when the JIT
is off, and is followed by its instructions. `+`, `-`, `*` and `/` round every lane as scalars do.
A `width` is a compile-time constant. A mask is an int, with bit i for lane i.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from parity.arrays import FloatArray

Vector: TypeAlias = FloatArray
Emitter = TypeVar("Emitter", bound=Callable[..., Any])

_DOUBLE, _INT32, _INT64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector{width}")


@register_model(VectorType)
class _Register(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, ir.VectorType(_DOUBLE, vector.width))


class _Call:
    """One use of a primitive, while its instructions are written."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.signature, self.values = context, builder, signature, values
        kinds = (signature.return_type, *signature.args)
        self.width = next((kind.width for kind in kinds if isinstance(kind, VectorType)), 1)

    def number(self, argument: int, kind: Any = types.int64) -> Any:
        value, given = self.values[argument], self.signature.args[argument]
        return self.context.cast(self.builder, value, given, kind)

    def vector(self, argument: int) -> Any:
        """An argument as a vector: a number goes into every lane."""
        if isinstance(self.signature.args[argument], VectorType):
            return self.values[argument]
        return self.packed([self.number(argument, types.float64)] * self.width)

    def packed(self, lanes: list[Any]) -> Any:
        vector = ir.VectorType(lanes[0].type, len(lanes))(ir.Undefined)
        for lane, value in enumerate(lanes):
            vector = self.builder.insert_element(vector, value, _INT32(lane))
        return vector

    def bits(self, argument: int) -> Any:
        return self.builder.bitcast(self.vector(argument), ir.VectorType(_INT64, self.width))

    def address(self, row: Any, column: Any, width: int) -> Any:
        """Where `width` doubles start in the first argument, a matrix."""
        kind = self.signature.args[0]
        matrix = self.context.make_array(kind)(self.context, self.builder, self.values[0])
        item = cgutils.get_item_pointer(self.context, self.builder, kind, matrix, [row, column])
        return self.builder.bitcast(item, ir.VectorType(_DOUBLE, width).as_pointer())

    def mask(self, flags: Any) -> Any:
        return self.builder.zext(self.builder.bitcast(flags, ir.IntType(self.width)), _INT64)


def _compiles(function: Any, result: Callable[..., Any]) -> Callable[[Emitter], Emitter]:
    """Compile calls of `function` with an emitter. `result` maps argument types to the result's."""

    def register(emit: Emitter) -> Emitter:
        @infer_global(function)
        class Template(AbstractTemplate):  # type: ignore[misc]
            key = function
            prefer_literal = True

            def generic(self, arguments: Any, named: Any) -> Any:
                kind = result(*arguments)
                return None if kind is None else kind(*arguments)

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(_Call(context, builder, signature, values))

        operands = (VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)
        is_operator = getattr(operator, function.__name__, None) is function
        for pattern in operands if is_operator else [(types.VarArg(types.Any),)]:
            lower_builtin(function, *pattern)(lower)
        return emit

    return register


def _like_operands(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, VectorType)), None)


def _of_last_width(*kinds: Any) -> Any:
    width = getattr(kinds[-1], "literal_value", None)
    return None if width is None else VectorType(width)


def _arithmetic(instruction: str, *operators: Any) -> None:
    for function in operators:
        _compiles(function, _like_operands)(
            lambda call: getattr(call.builder, instruction)(call.vector(0), call.vector(1))
        )


_arithmetic("fadd", operator.add)
_arithmetic("fsub", operator.sub)
_arithmetic("fmul", operator.mul)
_arithmetic("fdiv", operator.truediv)


def filled(value: float, width: int) -> Vector:
    return np.full(width, value)


@_compiles(filled, _of_last_width)
def _filled(call: _Call) -> Any:
    return call.vector(0)


def load(matrix: FloatArray, row: int, column: int, width: int) -> Vector:
    """`width` neighbours in a row of a C-contiguous matrix."""
    return matrix[row, column : column + width].copy()


@_compiles(load, _of_last_width)
def _load(call: _Call) -> Any:
    return call.builder.load(call.address(call.number(1), call.number(2), call.width), align=8)


def store(matrix: FloatArray, row: int, column: int, vector: Vector) -> None:
    matrix[row, column : column + len(vector)] = vector


@_compiles(store, lambda *_: types.none)
def _store(call: _Call) -> Any:
    place = call.address(call.number(1), call.number(2), call.width)
    call.builder.store(call.vector(3), place, align=8)
    return call.context.get_dummy_value()


def store_down(matrix: FloatArray, row: int, column: int, vector: Vector) -> None:
    """Store the lanes one beneath another."""
    matrix[row : row + len(vector), column] = vector


@_compiles(store_down, lambda *_: types.none)
def _store_down(call: _Call) -> Any:
    builder = call.builder
    for lane in range(call.width):
        place = call.address(builder.add(call.number(1), _INT64(lane)), call.number(2), 1)
        value = builder.extract_element(call.vector(3), _INT32(lane))
        builder.store(call.packed([value]), place, align=8)
    return call.context.get_dummy_value()


def multiply_add(a: Vector, b: Vector | float, c: Vector | float) -> Vector:
    """a * b + c, rounded once or twice as the processor prefers. Not for sums that must equal R's."""
    return a * b + c


@_compiles(multiply_add, _like_operands)
def _multiply_add(call: _Call) -> Any:
    operands = [call.vector(argument) for argument in range(3)]
    kind = ir.FunctionType(operands[0].type, [operands[0].type] * 3)
    name = f"llvm.fmuladd.v{call.width}f64"
    return call.builder.call(cgutils.get_or_insert_function(call.builder.module, kind, name), operands)


def exceeds(a: Vector | float, b: Vector | float) -> int:
    """The mask of the lanes in which a > b."""
    return sum(1 << int(lane) for lane in np.flatnonzero(a > b))


@_compiles(exceeds, lambda *_: types.int64)
def _exceeds(call: _Call) -> Any:
    return call.mask(call.builder.fcmp_ordered(">", call.vector(0), call.vector(1)))


def where(mask: int, chosen: Vector | float, other: Vector) -> Vector:
    return np.where(mask >> np.arange(len(other)) & 1, chosen, other)


@_compiles(where, _like_operands)
def _where(call: _Call) -> Any:
    bits = call.builder.trunc(call.number(0), ir.IntType(call.width))
    flags = call.builder.bitcast(bits, ir.VectorType(ir.IntType(1), call.width))
    return call.builder.select(flags, call.vector(1), call.vector(2))


def first_lane(mask: int) -> int:
    return (int(mask) & -int(mask)).bit_length() - 1


@_compiles(first_lane, lambda *_: types.int64)
def _first_lane(call: _Call) -> Any:
    return call.builder.cttz(call.number(0), ir.IntType(1)(0))


def look_up(pairs: FloatArray, keys: Vector, bits: int) -> tuple[Vector, Vector]:
    """Both columns of the rows that the lowest `bits` bits of each key's representation name."""
    first, second = pairs[keys.view(np.int64) & ((1 << bits) - 1)].T.copy()
    return first, second


@_compiles(look_up, lambda pairs, keys, bits: types.UniTuple(keys, 2))
def _look_up(call: _Call) -> Any:
    builder = call.builder
    low_bits = builder.sub(builder.shl(_INT64(1), call.number(2)), _INT64(1))
    keys = builder.and_(call.bits(1), call.packed([low_bits] * call.width))
    rows = [builder.extract_element(keys, _INT32(lane)) for lane in range(call.width)]
    first = call.address(_INT64(0), _INT64(0), 2)
    pairs = [builder.load(builder.gep(first, [row]), align=8) for row in rows]
    columns = [
        call.packed([builder.extract_element(pair, _INT32(column)) for pair in pairs])
        for column in range(2)
    ]
    return call.context.make_tuple(builder, call.signature.return_type, columns)


def add_bits(a: Vector, b: Vector, shift: int) -> Vector:
    """The doubles whose representation is a's plus b's, shifted left."""
    return (a.view(np.int64) + (b.view(np.int64) << shift)).view(np.float64)


@_compiles(add_bits, _like_operands)
def _add_bits(call: _Call) -> Any:
    shifted = call.builder.shl(call.bits(1), call.packed([call.number(2)] * call.width))
    return call.builder.bitcast(call.builder.add(call.bits(0), shifted), call.vector(0).type)
