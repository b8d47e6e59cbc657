"""The statistics as users call them: any series in, options checked, labelled results out."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from parity.arrays import FloatArray
from parity.data.options import flag, one_of, real_number, whole_number
from parity.data.panel import Panel
from parity.data.validate import as_panel
from parity.errors import InputError
from parity.rcompat.summaries import as_numbers
from parity.stats import autocorrelation, boxcox, differencing
from parity.stats.decomposition import STL, WIDEST_WINDOW, SeasonalWindow, as_seasonal_window

MOST_PASSES = 1_000
MOST_DIFFERENCES = 100
WIDEST_LAMBDA = 100

NaAction = Literal["fail", "pass"]


def stl(
    y: Any,
    s_window: SeasonalWindow = "periodic",
    *,
    s_degree: int = 0,
    t_window: int | None = None,
    t_degree: int = 1,
    l_window: int | None = None,
    l_degree: int | None = None,
    s_jump: int | None = None,
    t_jump: int | None = None,
    l_jump: int | None = None,
    robust: bool = False,
    inner: int | None = None,
    outer: int | None = None,
    period: int | None = None,
    gaps: str = "error",
) -> pd.DataFrame:
    """R's `stl`: the columns seasonal, trend and remainder, which add up to `y`."""
    panel = one_series("stl", y, gaps, period)
    _refuse_missing("stl", panel, "Fill it first, for example with y.interpolate().")
    settings = STL(
        int(panel.periods[0]),
        as_seasonal_window(s_window),
        whole_number("s_degree", s_degree, 0, 1),
        _optional("t_window", t_window),
        whole_number("t_degree", t_degree, 0, 1),
        _optional("l_window", l_window),
        _optional("l_degree", l_degree, 0, 1),
        _optional("s_jump", s_jump),
        _optional("t_jump", t_jump),
        _optional("l_jump", l_jump),
        flag("robust", robust),
        _optional("inner", inner, 1, MOST_PASSES),
        _optional("outer", outer, 0, MOST_PASSES),
    )
    return settings.decompose(panel.values).table(panel.labels)


def ndiffs(
    y: Any,
    alpha: float = 0.05,
    test: str = "kpss",
    type: str = "level",
    max_d: int = 2,
    *,
    gaps: str = "error",
) -> int:
    """R's `ndiffs`: the first differences that `y` needs, by the test "kpss", "adf" or "pp"."""
    return differencing.ndiffs(
        one_series("ndiffs", y, gaps).values,
        real_number("alpha", alpha, *differencing.ALPHA_RANGE),
        one_of("test", test, differencing.UNIT_ROOT_TESTS),
        one_of("type", type, ("level", "trend")),
        whole_number("max_d", max_d, 0, MOST_DIFFERENCES),
    )


def nsdiffs(
    y: Any, period: int | None = None, *, test: str = "seas", max_D: int = 1, gaps: str = "error"
) -> int:
    """R's `nsdiffs`: the seasonal differences that `y` needs, by the test "seas" or "ocsb"."""
    panel = one_series("nsdiffs", y, gaps, period)
    if panel.periods[0] == 1:
        raise InputError(
            f"nsdiffs needs a seasonal series, but {panel.name(0)} has period 1. "
            "Give dates, or pass period=."
        )
    return differencing.nsdiffs(
        panel.values,
        int(panel.periods[0]),
        one_of("test", test, differencing.SEASONAL_TESTS),
        whole_number("max_D", max_D, 0, MOST_DIFFERENCES),
    )


def box_cox(
    y: Any, lambda_: float | Literal["auto"], period: int | None = None, *, gaps: str = "error"
) -> Any:
    """R's `BoxCox`, in the form that `y` has. "auto" is `box_cox_lambda(y, lower=-0.9)`."""
    if isinstance(lambda_, str) and lambda_ == "auto":
        lambda_ = box_cox_lambda(y, lower=-0.9, period=period, gaps=gaps)
    lambda_ = real_number('lambda_, unless it is "auto",', lambda_)
    return _like(y, boxcox.box_cox(as_numbers("y", y), lambda_))


def inverse_box_cox(y: Any, lambda_: float, biasadj: bool = False, fvar: Any = None) -> Any:
    """R's `InvBoxCox`. With `biasadj`, means in place of medians, from the variances `fvar`."""
    values, variance = as_numbers("y", y), None
    if flag("biasadj", biasadj):
        variance = None if fvar is None else as_numbers("fvar", fvar)
        if variance is None or variance.shape not in ((1,), values.shape):
            raise InputError(
                "biasadj needs fvar: the variance on the transformed scale, as one number or as "
                "one for each value of y."
            )
    return _like(y, boxcox.inverse_box_cox(values, real_number("lambda_", lambda_), variance))


def box_cox_lambda(
    y: Any,
    method: str = "guerrero",
    lower: float = -1,
    upper: float = 2,
    *,
    period: int | None = None,
    gaps: str = "error",
) -> float:
    """R's `BoxCox.lambda`, by the method "guerrero" or "loglik"."""
    panel = one_series("box_cox_lambda", y, gaps, period)
    lower = real_number("lower", lower, -WIDEST_LAMBDA, WIDEST_LAMBDA)
    upper = real_number("upper", upper, lower, WIDEST_LAMBDA)
    if one_of("method", method, ("guerrero", "loglik")) == "guerrero":
        return boxcox.guerrero_lambda(panel.values, int(panel.periods[0]), lower, upper)
    if len(unfit := np.flatnonzero(panel.values <= 0)):
        raise InputError(
            f'The method "loglik" needs positive data, but {panel.name(0)} is '
            f'{panel.values[unfit[0]]} at {panel.label(unfit[0])}. Use "guerrero".'
        )
    return boxcox.likelihood_lambda(panel.values, int(panel.periods[0]), lower, upper)


def acf(
    y: Any, lag_max: int | None = None, *, na_action: NaAction = "fail", gaps: str = "error"
) -> "pd.Series[float]":
    """R's `acf`, by lag from 0. Lags count observations, where R's count cycles."""
    x = _correlatable("acf", y, na_action, gaps).values
    return by_lag("acf", autocorrelation.acf(x, lag_count(lag_max, len(x))), 0)


def pacf(
    y: Any, lag_max: int | None = None, *, na_action: NaAction = "fail", gaps: str = "error"
) -> "pd.Series[float]":
    """R's `pacf`, by lag from 1."""
    x = _correlatable("pacf", y, na_action, gaps).values
    return by_lag("pacf", autocorrelation.pacf(x, lag_count(lag_max, len(x))), 1)


def ccf(
    x: Any, y: Any, lag_max: int | None = None, *, na_action: NaAction = "fail", gaps: str = "error"
) -> "pd.Series[float]":
    """R's `ccf`: the correlation of `x[t + lag]` with `y[t]`, on the dates that both have."""
    first, second = (_correlatable("ccf", each, na_action, gaps) for each in (x, y))
    return cross_correlations(first.labels, first.values, second, lag_max)


def cross_correlations(
    labels: "pd.Index[Any]", x: FloatArray, other: Panel, lag_max: int | None
) -> "pd.Series[float]":
    positions = other.labels.get_indexer(labels)
    shared = positions >= 0
    if shared.sum() < 2 or (np.diff([np.flatnonzero(shared), positions[shared]]) != 1).any():
        raise InputError(
            f"The two series must share a run of dates on one calendar, but one goes from "
            f"{labels[0]} to {labels[-1]} and the other from {other.label(0)} to "
            f"{other.label(-1)}. Give both the same kind of index."
        )
    lags = lag_count(lag_max, int(shared.sum()), series=2)
    return by_lag(
        "ccf", autocorrelation.ccf(x[shared], other.values[positions[shared]], lags), -lags
    )


@dataclass(frozen=True)
class BoxTest:
    """What `ljung_box` returns. A small p-value says that the series is not white noise."""

    method: str
    statistic: float
    df: int
    pvalue: float

    def __str__(self) -> str:
        return (
            f"{self.method} test: X-squared = {self.statistic:.5g}, df = {self.df}, "
            f"p-value = {self.pvalue:.4g}"
        )


def ljung_box(
    y: Any, lag: int = 1, fitdf: int = 0, type: str = "Ljung-Box", *, gaps: str = "error"
) -> BoxTest:
    """R's `Box.test`. For a model's residuals, `fitdf` is the number of ARMA coefficients."""
    x = _correlatable("ljung_box", y, "pass", gaps).values
    lag, fitdf = whole_number("lag", lag), whole_number("fitdf", fitdf, 0)
    one_of("type", type, ("Ljung-Box", "Box-Pierce"))
    count = int(np.count_nonzero(~np.isnan(x)))
    if not fitdf < lag < count:
        raise InputError(
            f"lag must be above fitdf ({fitdf}) and below the number of observations ({count}), "
            f"but it is {lag}."
        )
    correlations = autocorrelation.acf(x, lag_count(lag, len(x)))[1:]
    statistic, pvalue = autocorrelation.portmanteau(correlations, count, fitdf, type == "Ljung-Box")
    return BoxTest(type, statistic, lag - fitdf, pvalue)


def lag_count(lag_max: int | None, length: int, series: int = 1) -> int:
    if lag_max is None:
        return autocorrelation.default_lags(length, series)
    lags = min(whole_number("lag_max", lag_max, 0), length - 1)
    return whole_number("The number of lags", lags, 0, autocorrelation.MOST_LAGS)


def by_lag(name: str, values: FloatArray, first: int) -> "pd.Series[float]":
    return pd.Series(values, pd.RangeIndex(first, first + len(values), name="lag"), name=name)


def one_series(function: str, y: Any, gaps: str, period: int | None = None) -> Panel:
    panel = as_panel(y, period=period, gaps=gaps)
    if len(panel) != 1:
        raise InputError(f"{function} takes one series, not {len(panel)}. Call it for each.")
    return panel


def _correlatable(function: str, y: Any, na_action: str, gaps: str) -> Panel:
    panel = one_series(function, y, gaps)
    if one_of("na_action", na_action, ("fail", "pass")) == "fail":
        _refuse_missing(function, panel, 'Pass na_action="pass" to skip such pairs.')
    if len(panel.values) < 2:
        raise InputError(f"{function} needs at least 2 observations, but {panel.name(0)} has 1.")
    return panel


def _refuse_missing(function: str, panel: Panel, advice: str) -> None:
    if len(missing := np.flatnonzero(np.isnan(panel.values))):
        raise InputError(
            f"{function} needs every value, but {panel.name(0)} is missing at "
            f"{panel.label(missing[0])}. {advice}"
        )


def _optional(
    name: str, value: int | None, least: int = 1, most: int = WIDEST_WINDOW
) -> int | None:
    return None if value is None else whole_number(name, value, least, most)


def _like(y: Any, values: FloatArray) -> Any:
    if isinstance(y, pd.Series):
        return pd.Series(values, y.index, name=y.name)
    if isinstance(y, pd.DataFrame):
        return pd.DataFrame(values, y.index, y.columns)
    return float(values[0]) if isinstance(y, Real) else values
