"""Checks of the options that many entry points share."""

from collections.abc import Collection, Iterable
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.errors import InputError

Choice = TypeVar("Choice")

MAX_HORIZON = 100_000
HIGHEST_LEVEL = 99.99


def whole_number(name: str, value: Any, least: int = 1, most: int | None = None) -> int:
    """`value` as an int. R users write 4 and 4.0 alike."""
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value).is_integer():
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    number = int(float(value))
    if number < least:
        raise InputError(f"{name} must be at least {least}, not {number}.")
    if most is not None and number > most:
        raise InputError(f"{name} is {number:,}, past the limit of {most:,}. Ask for less.")
    return number


def real_number(name: str, value: Any, least: float = -np.inf, most: float = np.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not np.isfinite(float(value)):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    if not least <= float(value) <= most:
        raise InputError(f"{name} must lie between {least:g} and {most:g}, not {value!r}.")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def one_of(name: str, value: Choice, choices: Collection[Choice]) -> Choice:
    if value not in list(choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def as_steps(h: Any) -> IntArray:
    """The steps ahead, ascending: `4` is 1 to 4, and `[4]` is 4 alone."""
    if isinstance(h, str) or not isinstance(h, Iterable):
        return np.arange(1, whole_number("The horizon h", h, most=MAX_HORIZON) + 1)
    steps = {whole_number("Each step in h", step, most=MAX_HORIZON) for step in h}
    if not steps:
        raise InputError("h is empty. Give a horizon such as 4, or steps such as [1, 4].")
    return np.array(sorted(steps))


def as_levels(level: Any) -> FloatArray:
    """Interval levels in percent, ascending. As in R, levels all below 1 are fractions."""
    if level is None:
        return np.empty(0)
    given = [level] if isinstance(level, str) or not isinstance(level, Iterable) else level
    levels = sorted({real_number("level", each) for each in given})
    if levels and levels[-1] < 1:
        levels = [100 * each for each in levels]
    if levels and not 0 < levels[0] <= levels[-1] <= HIGHEST_LEVEL:
        raise InputError(f"level must lie above 0 and at most {HIGHEST_LEVEL}, not {level!r}.")
    return np.array(levels, dtype=np.float64)


def bound_names(levels: Iterable[float]) -> list[str]:
    """The interval columns of a result: lo80, hi80, lo95, hi95."""
    return [f"{side}{level:g}" for level in levels for side in ("lo", "hi")]
