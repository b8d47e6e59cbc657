"""Splitting a series into season, trend and remainder.

STL is from Cleveland, Cleveland, McRae and Terpenning (1990), and the strength of a component from
Wang, Smith and Hyndman (2006).
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from parity.arrays import FloatArray
from parity.data.options import whole_number
from parity.errors import InputError
from parity.kernels.centred_average import centred_average
from parity.kernels.loess import Smoother, loess
from parity.kernels.robustness import weigh_residuals
from parity.kernels.stl import refine

MSTL_WINDOW = 11  # the first of the seasonal windows that R's mstl defaults to
MOST_TERMS = 10**10  # of one smoothing
WIDEST_WINDOW = 10**9
SHORTEST_TREND = 15  # a shorter window would take noise for a trend
_COLUMNS = pd.Index(["seasonal", "trend", "remainder"])  # costs more to build than a short STL

SeasonalWindow: TypeAlias = int | Literal["periodic"]


class Components(NamedTuple):
    seasonal: FloatArray
    trend: FloatArray
    remainder: FloatArray
    weights: FloatArray  # of robustness; all 1 without it

    def table(self, labels: "pd.Index[Any]") -> pd.DataFrame:
        return pd.DataFrame(np.array(self[:3]).T, labels, _COLUMNS.view(), copy=False)


@dataclass(frozen=True)
class STL:
    """The settings of R's `stl`. None stands for R's default."""

    period: int
    s_window: SeasonalWindow
    s_degree: int = 0
    t_window: int | None = None
    t_degree: int = 1
    l_window: int | None = None
    l_degree: int | None = None
    s_jump: int | None = None
    t_jump: int | None = None
    l_jump: int | None = None
    robust: bool = False
    inner: int | None = None
    outer: int | None = None

    def decompose(self, x: FloatArray) -> Components:
        """Decompose a series that has no missing value."""
        if not has_two_cycles(len(x), self.period):
            raise InputError(why_no_stl(len(x), self.period))
        if self.s_window == "periodic":
            return self._with_fixed_season(x)
        self._refuse_endless(len(x))
        x = np.ascontiguousarray(x)
        seasonal, trend, weights = np.zeros(len(x)), np.zeros(len(x)), np.ones(len(x))
        outer = (15 if self.robust else 0) if self.outer is None else self.outer
        for reweighings in range(outer + 1):
            if reweighings:
                weigh_residuals(x, seasonal, trend, weights)
            for _ in range(self.inner or (1 if self.robust else 2)):
                refine(x, weights, self.period, self._smoothers, seasonal, trend)
        return Components(seasonal, trend, x - seasonal - trend, weights)

    def _refuse_endless(self, length: int) -> None:
        """Only a jump given far below its window's tenth can make a pass quadratic."""
        if self.s_jump or self.t_jump or self.l_jump:
            spans = zip(self._smoothers[::3], self._smoothers[2::3], strict=True)
            if max(length * min(window, length) / jump for window, jump in spans) > MOST_TERMS:
                raise InputError(
                    f"Windows this wide with jumps this short would take too long on {length:,} "
                    "observations. Raise s_jump, t_jump or l_jump, or leave them out."
                )

    def _with_fixed_season(self, x: FloatArray) -> Components:
        """Smooth the season so widely that it hardly changes, then average what change is left."""
        parts = replace(self, s_window=10 * len(x) + 1, s_degree=0).decompose(x)
        seasonal = np.resize(season_means(parts.seasonal, self.period), len(x))
        return parts._replace(seasonal=seasonal, remainder=x - seasonal - parts.trend)

    @cached_property
    def _smoothers(self) -> tuple[int, ...]:
        s_window = int(self.s_window)
        t_window = self.t_window or math.ceil(1.5 * self.period / (1 - 1.5 / s_window)) | 1
        l_degree = self.t_degree if self.l_degree is None else self.l_degree
        return (
            *_smoother(s_window, self.s_degree, self.s_jump),
            *_smoother(t_window, self.t_degree, self.t_jump),
            *_smoother(self.l_window or self.period | 1, l_degree, self.l_jump),
        )


def _smoother(window: int, degree: int, jump: int | None) -> Smoother:
    return Smoother(max(window, 3) | 1, degree, jump or math.ceil(window / 10))


def has_two_cycles(length: int, period: int) -> bool:
    """Whether STL can run: it needs a period, and more than two whole cycles."""
    return period > 1 and length > 2 * period


def why_no_stl(length: int, period: int) -> str:
    if period < 2:
        return "STL needs a seasonal series, but the period is 1. Give dates, or pass period=."
    return (
        f"STL needs more than two cycles, which is {2 * period + 1} observations at period "
        f"{period}, but there are {length}. Give more data, or a shorter period."
    )


def season_means(x: FloatArray, period: int) -> FloatArray:
    """The mean of each season's known values, starting with the season of `x[0]`."""
    cycles = np.full((-(-len(x) // period), period), np.nan)
    cycles.ravel()[: len(x)] = x
    known = cycles == cycles
    # R sums in long double, and a model of the adjusted series can amplify the last bit.
    means: FloatArray = cycles.sum(0, np.longdouble, where=known) / known.sum(0)
    return means.astype(np.float64)


@np.errstate(all="ignore")
def seasonal_indices(x: FloatArray, period: int) -> FloatArray:
    """The `figure` of R's multiplicative `decompose`: ratios to a centred moving average."""
    indices = season_means(x / centred_average(x, period), period)
    return indices / float(indices.sum(dtype=np.longdouble) / period)


def as_seasonal_window(s_window: Any) -> SeasonalWindow:
    # R accepts any abbreviation, and scripts often write "per".
    if isinstance(s_window, str) and s_window and "periodic".startswith(s_window):
        return "periodic"
    return whole_number('s_window, unless it is "periodic",', s_window, 2, WIDEST_WINDOW)


def mstl(
    x: FloatArray,
    period: int,
    s_window: SeasonalWindow = MSTL_WINDOW,
    t_window: int | None = None,
    robust: bool = False,
) -> Components:
    """R's `mstl` for one period. Missing values are interpolated, and have no remainder."""
    settings = _mstl_settings(int(period), s_window, t_window, robust)
    missing = np.isnan(x)
    if not missing.any():
        return settings.decompose(x)
    from parity.stats.interpolation import na_interp

    parts = settings.decompose(na_interp(x, period))
    parts.remainder[missing] = np.nan
    return parts


@lru_cache
def _mstl_settings(
    period: int, s_window: SeasonalWindow, t_window: int | None, robust: bool
) -> STL:
    return STL(period, s_window, t_window=t_window, robust=robust)


def loess_trend(x: FloatArray) -> FloatArray:
    """The trend of a series with no season: local lines, each through a quarter of the data."""
    window, degree, jump = _smoother(max(len(x) // 4, SHORTEST_TREND), 1, None)
    return loess(x, np.ones(len(x)), (window, degree, jump))


def strength(component: FloatArray, remainder: FloatArray) -> float:
    """The share of the variance of component plus remainder that the component explains."""
    known = ~np.isnan(remainder)
    noise, both = remainder[known], (remainder + component)[known]
    noise, both = noise - noise.sum() / len(noise), both - both.sum() / len(both)
    total = float(both @ both)
    return max(0.0, 1 - float(noise @ noise) / total) if total > 0 else 0.0
