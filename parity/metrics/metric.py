"""What a metric is: a name, a reduced expression, and the cases in which it has no value."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from parity.arrays import FloatArray
from parity.data.options import one_of
from parity.errors import InputError
from parity.metrics.expression import Column, Expression, Reduction

Better: TypeAlias = Literal["lower", "higher", "zero"]


class Caveat(NamedTuple):
    """Where the reduced expression `when` is above 0, the score is `text` and not a number."""

    when: Expression
    text: str


@dataclass(frozen=True)
class Metric:
    """A score. An expression also becomes a workbook formula; a function of two arrays does not.

    The function gets the actuals and the forecasts of the scored rows.
    """

    name: str
    definition: Expression | Callable[[FloatArray, FloatArray], float]
    better: Better = "lower"
    description: str = ""
    caveats: tuple[Caveat, ...] = ()

    def __post_init__(self) -> None:
        one_of("better", self.better, ("lower", "higher", "zero"))
        if not isinstance(self.definition, Expression) and not callable(self.definition):
            raise InputError(f"{self.name} needs an expression, or a function (actual, forecast).")
        if isinstance(self.definition, Expression) and has_a_value_per_row(self.definition):
            raise InputError(
                f"{self.name} has a value for each row. Reduce it with mean, total or largest."
            )

    def loss(self, scores: FloatArray) -> FloatArray:
        """The scores, turned so that the least is the best."""
        return (
            -scores if self.better == "higher" else abs(scores) if self.better == "zero" else scores
        )


def has_a_value_per_row(expression: Expression) -> bool:
    if isinstance(expression, Column | Reduction):
        return isinstance(expression, Column)
    return any(map(has_a_value_per_row, expression.children()))
