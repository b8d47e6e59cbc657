"""Evaluating expressions with NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.metrics.expression import (
    Column,
    Constant,
    Expression,
    Operation,
    Operator,
    Previous,
    Reduction,
    Running,
    Setting,
    Term,
)


def _comparison(test: np.ufunc) -> Callable[[Any, Any], Any]:
    return lambda left, right: np.where(np.isnan(left) | np.isnan(right), np.nan, test(left, right))


_OPERATORS: dict[Operator, Callable[..., Any]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "power": lambda base, exponent: base**exponent,  # the operator has a fast path for squares
    "abs": np.abs,
    "sqrt": np.sqrt,
    "sign": np.sign,
    "greater": _comparison(np.greater),
    "equal": _comparison(np.equal),
    "maximum": np.maximum,
    "minimum": np.minimum,
}


@dataclass(frozen=True, eq=False)
class Groups:
    """Which of `count` groups each row belongs to."""

    codes: IntArray
    count: int

    @staticmethod
    def single(rows: int) -> "Groups":
        return Groups(np.zeros(rows, dtype=np.int64), 1)

    @cached_property
    def sizes(self) -> FloatArray:
        return np.bincount(self.codes, minlength=self.count).astype(np.float64)

    @cached_property
    def _run_starts(self) -> IntArray | None:
        """Where each group starts, if the groups are consecutive runs: those sum far faster."""
        if self.sizes.all() and np.all(self.codes[1:] >= self.codes[:-1]):
            return np.searchsorted(self.codes, np.arange(self.count))
        return None

    def sums(self, values: FloatArray) -> FloatArray:
        if self._run_starts is None:
            return np.bincount(self.codes, values, self.count).astype(np.float64)
        return np.add.reduceat(values, self._run_starts)


class _Value(NamedTuple):
    numbers: Any
    per_group: bool = False


class Evaluator:
    """The values of expressions over one model's rows. Named terms are worked out once."""

    def __init__(
        self,
        column: Callable[[str], FloatArray],
        groups: Groups,
        series: IntArray,
        previous: Callable[[], IntArray],
    ) -> None:
        self.groups = groups
        self._column, self._series, self._previous = column, series, previous
        self._known: dict[Expression, _Value] = {}

    def by_group(self, expression: Expression) -> FloatArray:
        """The value of a reduced expression for each group."""
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._value(expression).numbers, self.groups.count)

    def by_row(self, expression: Expression) -> FloatArray:
        with np.errstate(all="ignore"):
            value = self._value(expression)
        return np.broadcast_to(self._spread(value), len(self.groups.codes))

    def _spread(self, value: _Value) -> Any:
        return value.numbers[self.groups.codes] if value.per_group else value.numbers

    def _value(self, expression: Expression) -> _Value:
        if isinstance(expression, Operation):
            return self._operation(expression)
        if expression not in self._known:
            self._known[expression] = self._work_out(expression)
        return self._known[expression]

    def _work_out(self, expression: Expression) -> _Value:
        match expression:
            case Constant(value) | Setting(_, value):
                return _Value(value)
            case Column(name):
                return _Value(self._column(name))
            case Term(_, operand):
                return self._value(operand)
            case Previous(operand):
                rows, codes = self._previous(), self.groups.codes
                usable = (rows >= 0) & (codes[rows] == codes)
                return _Value(np.where(usable, self.by_row(operand)[rows], np.nan))
            case Running(kind, operand):
                values = self.by_row(operand)
                runs = pd.Series(np.where(np.isnan(values), 0.0, values)).groupby(
                    [self.groups.codes, self._series]
                )
                running = runs.cumsum() if kind == "sum" else runs.cummax().clip(lower=0)
                return _Value(running.to_numpy())
            case Reduction(kind, operand):
                return _Value(self._reduced(kind, self.by_row(operand)), per_group=True)
        raise TypeError(f"Cannot evaluate {expression!r}")

    def _operation(self, operation: Operation) -> _Value:
        values = [self._value(operand) for operand in operation.operands]
        function = _OPERATORS[operation.operator]
        if any(np.ndim(value.numbers) and not value.per_group for value in values):
            return _Value(function(*map(self._spread, values)))
        per_group = any(value.per_group for value in values)
        return _Value(function(*(value.numbers for value in values)), per_group)

    def _reduced(self, kind: str, values: FloatArray) -> FloatArray:
        if kind == "max":
            greatest = np.full(self.groups.count, np.nan)
            np.fmax.at(greatest, self.groups.codes, values)
            return greatest
        sums, counts = self.groups.sums(values), self.groups.sizes
        if np.isnan(sums).any():
            missing = np.isnan(values)
            sums = self.groups.sums(np.where(missing, 0.0, values))
            counts = counts - self.groups.sums(missing.astype(np.float64))
        return counts if kind == "count" else sums if kind == "sum" else sums / counts
