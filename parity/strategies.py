"""Hypothesis strategies for series that look like real ones, for `find_mismatch` or `@given`.

Each gives a NumPy array of `min_size` to `max_size` values with two decimals, and shrinks toward
a short series of round numbers. With `ts=True` it gives a Series that reaches R as a `ts` whose
frequency is `period`.
"""

from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from parity.arrays import FloatArray
from parity.data.options import flag, whole_number
from parity.errors import InputError, ParityError

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = ["persistent", "seasonal", "series", "trending"]

Strategy: TypeAlias = "SearchStrategy[Any]"

PATTERNS = ("trending", "seasonal", "persistent")
_CLEAN_SHARE = 4  # unflawed values for each of a kind that is flawed


def require_hypothesis() -> ModuleType:
    try:
        import hypothesis
    except ImportError:
        raise ParityError(
            "This needs Hypothesis. Run `pip install 'forecast-parity[hypothesis]'`."
        ) from None
    return hypothesis


def series(
    min_size: int = 3,
    max_size: int = 60,
    *,
    period: int = 12,
    zeros: bool = True,
    ties: bool = True,
    gaps: bool = False,
    positive: bool = False,
    ts: bool = False,
    patterns: tuple[str, ...] = PATTERNS,
) -> Strategy:
    """A series that follows one of `patterns`, and may have zeros, repeated values and gaps (NaN).

    With `positive`, every value is above 0, and so there are no zeros.
    """
    st = require_hypothesis().strategies
    min_size, period = whole_number("min_size", min_size), whole_number("period", period)
    max_size = whole_number("max_size", max_size, least=min_size)
    if not patterns or not set(patterns) <= set(PATTERNS):
        raise InputError(f"patterns must be some of {PATTERNS}, not {patterns!r}.")
    allowed = {"zeros": zeros and not flag("positive", positive), "ties": ties, "gaps": gaps}
    flaws = [""] * _CLEAN_SHARE + [name for name, on in allowed.items() if flag(name, on)]
    point = st.tuples(st.integers(-300, 300), st.sampled_from(flaws))

    def build(pattern: str, level: int, strength: int, points: list[tuple[int, str]]) -> Any:
        noise = np.array([shock for shock, _ in points], dtype=float)
        hundredths = np.round(100 * level + _shaped(pattern, noise, strength, period))
        values = (np.abs(hundredths) + 1 if positive else hundredths) / 100 + 0.0
        for at, (_, flaw) in enumerate(points):
            replacements = {"zeros": 0.0, "ties": values[max(at - 1, 0)], "gaps": np.nan}
            values[at] = replacements.get(flaw, values[at])
        return _as_ts(values, period) if ts else values

    points = st.lists(point, min_size=min_size, max_size=max_size)
    parts = (st.sampled_from(patterns), st.integers(-100, 1000), st.integers(-20, 20), points)
    return st.builds(build, *parts)  # type: ignore[no-any-return]


def trending(min_size: int = 3, max_size: int = 60, **options: Any) -> Strategy:
    """A noisy line. The options are those of `series`."""
    return series(min_size, max_size, patterns=("trending",), **_clean(options))


def seasonal(period: int = 12, cycles: int = 5, **options: Any) -> Strategy:
    """From two to `cycles` noisy cycles. The options are those of `series`."""
    period = whole_number("period", period, least=2)
    longest = whole_number("cycles", cycles, least=2) * period
    return series(2 * period, longest, period=period, patterns=("seasonal",), **_clean(options))


def persistent(min_size: int = 3, max_size: int = 60, **options: Any) -> Strategy:
    """An AR(1) with a coefficient from 0.9 to 1. The options are those of `series`."""
    return series(min_size, max_size, patterns=("persistent",), **_clean(options))


def _clean(options: dict[str, Any]) -> dict[str, Any]:
    return {"zeros": False, "ties": False} | options


def _shaped(pattern: str, noise: FloatArray, strength: int, period: int) -> FloatArray:
    """In hundredths. `strength` runs from -20 to 20."""
    time = np.arange(len(noise))
    if pattern == "trending":
        return noise + 25 * strength * time
    if pattern == "seasonal":
        wave: FloatArray = np.cos(2 * np.pi * time / period)
        return noise + 100 * (10 + abs(strength)) * wave
    for at in time[1:]:
        noise[at] += (1 - abs(strength) / 200) * noise[at - 1]
    return noise


def _as_ts(values: FloatArray, period: int) -> Any:
    from parity.r import ts

    return ts(values, start=2000 if period in (1, 4, 12) else 1, frequency=period)
