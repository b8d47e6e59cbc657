"""A numba type for short vectors of doubles that stay in the processor's registers.

LLVM vectorises a loop only across its innermost index, and so cannot carry several ordered sums
side by side. Values of this type can. `+`, `-`, `*` and `/` take vectors and numbers, and round
every lane as scalars do. Further operations are plain functions on NumPy arrays, which is what runs
when the JIT is off, and get their instructions through `compiles`.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from parity.arrays import FloatArray

Vector: TypeAlias = FloatArray
Emitter: TypeAlias = Callable[["Call"], Any]

DOUBLE, INT32, INT64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector{width}")


@register_model(VectorType)
class _Register(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, ir.VectorType(DOUBLE, vector.width))


class Call:
    """One use of an operation, while its instructions are written. Arguments go by position."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context = context
        self.builder = builder
        self.signature = signature
        self.values = values
        vector = like_operands(signature.return_type, *signature.args)
        self.width: int = vector.width if vector else 1

    def number(self, argument: int, kind: Any = types.int64) -> Any:
        value, given = self.values[argument], self.signature.args[argument]
        return self.context.cast(self.builder, value, given, kind)

    def vector(self, argument: int) -> Any:
        """An argument as a vector: a number goes into every lane."""
        if isinstance(self.signature.args[argument], VectorType):
            return self.values[argument]
        return self.spread(self.number(argument, types.float64))

    def spread(self, value: Any) -> Any:
        return self.shuffled(self.packed([value]), [0] * self.width)

    def packed(self, lanes: list[Any]) -> Any:
        vector = ir.VectorType(lanes[0].type, len(lanes))(ir.Undefined)
        for lane, value in enumerate(lanes):
            vector = self.builder.insert_element(vector, value, INT32(lane))
        return vector

    def shuffled(self, vector: Any, lanes: Iterable[int]) -> Any:
        chosen = list(lanes)
        return self.builder.shuffle_vector(
            vector, vector, ir.VectorType(INT32, len(chosen))(chosen)
        )

    def data(self, argument: int) -> Any:
        """The address of an array's first element."""
        return self._array(argument).data

    def _array(self, argument: int) -> Any:
        layout = self.context.make_array(self.signature.args[argument])
        return layout(self.context, self.builder, self.values[argument])

    def address(self, width: int) -> Any:
        """Where `width` doubles start: the first argument is an array, any second a place in it."""
        builder, (kind, *rest) = self.builder, self.signature.args
        array = self._array(0)
        if not rest:
            item = array.data
        elif isinstance(rest[0], types.BaseTuple):
            index = cgutils.unpack_tuple(builder, self.values[1])
            item = cgutils.get_item_pointer(self.context, builder, kind, array, index)
        else:
            item = builder.gep(array.data, [self.number(1)])
        return builder.bitcast(item, ir.VectorType(DOUBLE, width).as_pointer())


def compiles(function: Any, result: Callable[..., Any]) -> Callable[[Emitter], Emitter]:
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
            return emit(Call(context, builder, signature, values))

        operands = (VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)
        is_operator = getattr(operator, function.__name__, None) is function
        for pattern in operands if is_operator else [(types.VarArg(types.Any),)]:
            lower_builtin(function, *pattern)(lower)
        return emit

    return register


def like_operands(*kinds: Any) -> Any:
    """The type of the first vector among the arguments."""
    return next((kind for kind in kinds if isinstance(kind, VectorType)), None)


def _compile_arithmetic(instruction: Callable[..., Any], *functions: Any) -> None:
    def emit(call: Call) -> Any:
        return instruction(call.builder, call.vector(0), call.vector(1))

    for function in functions:
        compiles(function, like_operands)(emit)


_compile_arithmetic(ir.IRBuilder.fadd, operator.add, operator.iadd)
_compile_arithmetic(ir.IRBuilder.fsub, operator.sub, operator.isub)
_compile_arithmetic(ir.IRBuilder.fmul, operator.mul, operator.imul)
_compile_arithmetic(ir.IRBuilder.fdiv, operator.truediv)
