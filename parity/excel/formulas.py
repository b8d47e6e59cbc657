"""Printing a metric's expression as cell formulas. No metric is defined here."""

from collections.abc import Callable

from parity.metrics.expression import (
    Column,
    Constant,
    Expression,
    Operation,
    Reduction,
    Setting,
    Term,
)
from parity.metrics.metric import has_a_value_per_row

_COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(5)
_INFIX = {
    "add": ("+", _SUM),
    "subtract": ("-", _SUM),
    "multiply": ("*", _PRODUCT),
    "divide": ("/", _PRODUCT),
    "power": ("^", _POWER),
}
_FUNCTIONS = {"abs": "ABS", "sqrt": "SQRT", "sign": "SIGN", "maximum": "MAX", "minimum": "MIN"}
_COMPARISONS = {"greater": ">", "equal": "="}


def printed(expression: Expression, leaf: Callable[[Expression], str], within: int = 0) -> str:
    """Operations as text; `leaf` prints the rest. `within` is how tightly the context binds."""
    if isinstance(expression, Constant):
        text = repr(expression.value).removesuffix(".0").upper()
        return f"({text})" if expression.value < 0 and within else text
    if isinstance(expression, Term) and not has_a_value_per_row(expression):
        return printed(expression.operand, leaf, within)
    if not isinstance(expression, Operation):
        return leaf(expression)
    operator, operands = expression.operator, expression.operands
    if operator in _FUNCTIONS:
        return f"{_FUNCTIONS[operator]}({','.join(printed(each, leaf) for each in operands)})"
    if operator in _COMPARISONS:
        return f"IF({holds(expression, leaf)},1,0)"
    symbol, strength = _INFIX[operator]
    left = printed(operands[0], leaf, strength + (strength == _POWER))
    text = f"{left}{symbol}{printed(operands[1], leaf, strength + 1)}"
    return f"({text})" if strength < within else text


def holds(condition: Expression, leaf: Callable[[Expression], str]) -> str:
    """The test that `condition` is above 0."""
    if not isinstance(condition, Operation) or condition.operator not in _COMPARISONS:
        return holds(condition > 0, leaf)
    left, right = condition.operands
    symbol = _COMPARISONS[condition.operator]
    if is_whole(left) and is_whole(right):
        return f"{printed(left, leaf, _SUM)}{symbol}{printed(right, leaf, _SUM)}"
    # Some engines call any two tiny amounts equal. The sign of their difference is exact.
    return f"SIGN({printed(left if right == Constant(0) else left - right, leaf)}){symbol}0"


def degree(expression: Expression) -> float:
    """The power of the data's unit in which an expression is measured."""
    match expression:
        case Column(name):
            return 2 if name == "squared_scale" else 1
        case Reduction("count", _) | Operation("sign" | "greater" | "equal", _):
            return 0
        case Operation("multiply", (left, right)):
            return degree(left) + degree(right)
        case Operation("divide", (left, right)):
            return degree(left) - degree(right)
        case Operation("power", (base, Constant(power))):
            return degree(base) * power
        case Operation("sqrt", (square,)):
            return degree(square) / 2
    return max(map(degree, expression.children()), default=0)


def is_whole(expression: Expression) -> bool:
    """Whether it is a count or a sign, and so never tiny."""
    match expression:
        case Reduction("count", _) | Operation("sign" | "greater" | "equal", _):
            return True
        case (
            Column() | Setting() | Reduction("mean", _) | Operation("divide" | "sqrt" | "power", _)
        ):
            return False
        case Constant(value):
            return value.is_integer()
    return all(map(is_whole, expression.children()))
