"""The small language in which a metric is written once, for NumPy and for a spreadsheet.

An expression has a value for each row until a `Reduction` makes it one value for each group of
rows. A missing input makes a row's value missing, and reductions pass over missing values.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

Operand: TypeAlias = "Expression | float"
Operator: TypeAlias = Literal[
    "add", "subtract", "multiply", "divide", "power", "abs", "sqrt", "sign",
    "greater", "equal", "maximum", "minimum",
]  # fmt: skip


@dataclass(frozen=True)
class Expression:
    """Supports + - * / ** abs() < and >. A comparison gives 1 or 0."""

    def children(self) -> tuple["Expression", ...]:
        return ()

    def walk(self) -> Iterator["Expression"]:
        """Every part of the expression, each after its own parts."""
        for child in self.children():
            yield from child.walk()
        yield self

    def named(self, name: str) -> "Term":
        return Term(name, self)

    def equals(self, other: Operand) -> "Expression":
        return apply("equal", self, other)

    def __add__(self, other: Operand) -> "Expression":
        return apply("add", self, other)

    def __radd__(self, other: float) -> "Expression":
        return apply("add", other, self)

    def __sub__(self, other: Operand) -> "Expression":
        return apply("subtract", self, other)

    def __rsub__(self, other: float) -> "Expression":
        return apply("subtract", other, self)

    def __mul__(self, other: Operand) -> "Expression":
        return apply("multiply", self, other)

    def __rmul__(self, other: float) -> "Expression":
        return apply("multiply", other, self)

    def __truediv__(self, other: Operand) -> "Expression":
        return apply("divide", self, other)

    def __rtruediv__(self, other: float) -> "Expression":
        return apply("divide", other, self)

    def __pow__(self, other: Operand) -> "Expression":
        return apply("power", self, other)

    def __neg__(self) -> "Expression":
        return apply("subtract", 0, self)

    def __abs__(self) -> "Expression":
        return apply("abs", self)

    def __gt__(self, other: Operand) -> "Expression":
        return apply("greater", self, other)

    def __lt__(self, other: Operand) -> "Expression":
        return apply("greater", other, self)

    def __bool__(self) -> bool:
        raise TypeError("An expression has no truth value. Multiply by a comparison instead of if.")


@dataclass(frozen=True)
class Constant(Expression):
    value: float


@dataclass(frozen=True)
class Setting(Expression):
    """A number that the user chose: an input cell in a workbook."""

    name: str
    value: float


@dataclass(frozen=True)
class Column(Expression):
    """A value that every row is given."""

    name: str


@dataclass(frozen=True)
class Operation(Expression):
    operator: Operator
    operands: tuple[Expression, ...]

    def children(self) -> tuple[Expression, ...]:
        return self.operands


@dataclass(frozen=True)
class Term(Expression):
    """A named step: a column or a cell of its own in a workbook."""

    name: str
    operand: Expression

    def children(self) -> tuple[Expression, ...]:
        return (self.operand,)


@dataclass(frozen=True)
class Previous(Expression):
    """The operand on the row before this one along its path, if that row is in the same group."""

    operand: Expression

    def children(self) -> tuple[Expression, ...]:
        return (self.operand,)


@dataclass(frozen=True)
class Running(Expression):
    """The sum or the maximum down a series' rows so far. It starts from 0 and is never missing."""

    kind: Literal["sum", "max"]
    operand: Expression

    def children(self) -> tuple[Expression, ...]:
        return (self.operand,)


@dataclass(frozen=True)
class Reduction(Expression):
    """One value for a group of rows. The mean and the maximum of no values are missing."""

    kind: Literal["mean", "sum", "count", "max"]
    operand: Expression

    def children(self) -> tuple[Expression, ...]:
        return (self.operand,)


def apply(operator: Operator, *operands: Operand) -> Expression:
    parts = (each if isinstance(each, Expression) else Constant(float(each)) for each in operands)
    return Operation(operator, tuple(parts))


def sqrt(value: Operand) -> Expression:
    return apply("sqrt", value)


def sign(value: Operand) -> Expression:
    return apply("sign", value)


def maximum(first: Operand, second: Operand) -> Expression:
    return apply("maximum", first, second)


def minimum(first: Operand, second: Operand) -> Expression:
    return apply("minimum", first, second)


def mean(term: Expression) -> Expression:
    return Reduction("mean", term)


def total(term: Expression) -> Expression:
    return Reduction("sum", term)


def count(term: Expression) -> Expression:
    return Reduction("count", term)


def largest(term: Expression) -> Expression:
    return Reduction("max", term)
