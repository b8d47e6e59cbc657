"""Tests of whether one forecast is really better than another, or than guessing.

Diebold and Mariano (1995), with the correction of Harvey, Leybourne and Newbold (1997);
Pesaran and Timmermann (1992); Holm (1979).
"""

import math
import warnings
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray
from parity.data.options import one_of, real_number, whole_number
from parity.data.vectors import as_vector, require_alike
from parity.errors import InputError, ParityWarning


@dataclass(frozen=True, repr=False)
class TestResult:
    """`h` is the horizon that really ran, and `n` the number of values tested."""

    __test__ = False  # not one of pytest's

    method: str
    statistic: float
    pvalue: float
    alternative: str
    h: int
    n: int
    note: str = ""

    def __repr__(self) -> str:
        figures = f"statistic = {self.statistic:.7g}, p-value = {self.pvalue:.7g}"
        setting = f"h = {self.h}, n = {self.n}, alternative: {self.alternative}"
        return "\n".join(filter(None, [self.method, figures, setting, self.note]))

    def _repr_html_(self) -> str:
        return pd.DataFrame([vars(self)]).to_html(index=False)

    def warned(self) -> "TestResult":
        if self.note:
            warnings.warn(self.note, ParityWarning, stacklevel=3)
        return self


def dm_test(
    errors_1: Any,
    errors_2: Any,
    h: int = 1,
    *,
    alternative: str = "two.sided",
    power: float = 2,
    varestimator: str = "acf",
) -> TestResult:
    """R's `dm.test`. The statistic is negative when the first errors are the smaller."""
    first, second = as_vector("errors_1", errors_1), as_vector("errors_2", errors_2)
    require_alike(errors_1=errors_1, errors_2=errors_2)
    differences = loss_differences(first, second, power)
    present = np.flatnonzero(~np.isnan(differences))
    if len(holes := np.flatnonzero(np.diff(present) > 1)):
        raise InputError(
            f"The errors are missing at position {present[holes[0]] + 1}, between others, which "
            "R's dm.test refuses too. Use Backtest.dm_test, which keeps each error in its place."
        )
    # R counts missing values at either end among its n.
    return diebold_mariano(differences, h, alternative, varestimator, n=len(differences)).warned()


def loss_differences(first: FloatArray, second: FloatArray, power: float) -> FloatArray:
    if real_number("power", power) <= 0:
        raise InputError(f"power must be above 0, not {power!r}.")
    return np.asarray(np.abs(first) ** power - np.abs(second) ** power)


def diebold_mariano(
    differences: FloatArray,
    h: int,
    alternative: str = "two.sided",
    varestimator: str = "acf",
    n: int | None = None,
) -> TestResult:
    """Test a series of loss differences. A missing one keeps its place, so lags stay true."""
    from scipy.special import stdtr

    alternative = str(alternative).replace("-", ".").replace("_", ".")
    one_of("alternative", alternative, ("two.sided", "less", "greater"))
    one_of("varestimator", varestimator, ("acf", "bartlett"))
    present = int(np.count_nonzero(~np.isnan(differences)))
    n, h = n or present, whole_number("h", h)
    if present < 2 or h > n:
        raise InputError(
            f"The Diebold-Mariano test at h = {h} needs at least {max(h, 2)} errors, and there "
            f"are {present}. Use more origins."
        )
    covariances = _autocovariances(differences, h)
    if covariances[0] == 0:
        raise InputError(
            "The two forecasts' losses differ by the same amount every time, as when their errors "
            "are identical, so there is no variance to test against. Compare different forecasts."
        )
    weights = 1 - np.arange(1, h) / h if varestimator == "bartlett" else 1.0
    variance, note = covariances[0] + 2 * float(np.sum(weights * covariances[1:])), ""
    if variance <= 0:
        note = (
            f"The variance estimate is negative at h = {h}, so as in R the test ran with h = 1. "
            'Try varestimator="bartlett".'
        )
        variance, h = covariances[0], 1
    correction = (n + 1 - 2 * h + h / n * (h - 1)) / n
    statistic = float(np.nanmean(differences)) * math.sqrt(max(correction, 0) * n / variance)
    below, above = float(stdtr(n - 1, statistic)), float(stdtr(n - 1, -statistic))
    pvalue = {"less": below, "greater": above, "two.sided": 2 * min(below, above)}[alternative]
    return TestResult("Diebold-Mariano test", statistic, pvalue, alternative, h, n, note)


def _autocovariances(values: FloatArray, lags: int) -> FloatArray:
    """At lags 0 to `lags` - 1, over the number of values present."""
    present = ~np.isnan(values)
    # Shifting by one of the values first makes the variance of a constant exactly 0.
    shifted = values - values[present][0]
    centred = np.where(present, shifted - shifted[present].mean(), 0.0)
    products = [centred[lag:] @ centred[: max(len(centred) - lag, 0)] for lag in range(lags)]
    return np.array(products, dtype=np.float64) / int(present.sum())


def pt_test(actual_changes: Any, forecast_changes: Any, h: int = 1) -> TestResult:
    """Pesaran and Timmermann's one-sided test that predicted rises go with actual rises.

    When each change spans `h` periods, successive ones overlap. The variance then grows by
    Bartlett's factor for the correlation of two independent autocorrelated series.
    """
    actual = as_vector("actual_changes", actual_changes)
    predicted = as_vector("forecast_changes", forecast_changes)
    require_alike(actual_changes=actual_changes, forecast_changes=forecast_changes)
    h, missing = whole_number("h", h), np.isnan(actual) | np.isnan(predicted)
    rose, said = (np.where(missing, np.nan, changes > 0) for changes in (actual, predicted))
    n = int(np.count_nonzero(~missing))
    for name, rises in (("actuals", rose), ("forecasts", said)):
        if not 0 < np.nansum(rises) < n:
            raise InputError(
                f"The Pesaran-Timmermann test needs {name} that sometimes rise and sometimes do "
                f"not, but {np.nansum(rises):.0f} of {n} rise."
            )
    of_actual, of_forecast = _autocovariances(rose, h), _autocovariances(said, h)
    covariance = float(np.nanmean(rose * said) - np.nanmean(rose) * np.nanmean(said))
    independent = float(of_actual[0] * of_forecast[0])
    overlap = max(1.0, 1 + 2 * float(of_actual[1:] @ of_forecast[1:]) / independent)
    # The paper's ratio of hit rates and variances reduces to this.
    statistic = covariance / math.sqrt(independent * overlap * (n - 1) / n**2)
    pvalue = NormalDist().cdf(-statistic)
    return TestResult("Pesaran-Timmermann test", statistic, pvalue, "greater", h, n)


def holm(pvalues: FloatArray) -> FloatArray:
    """P-values that allow for how many tests were made. A missing one is not a test."""
    order = np.argsort(pvalues)[: np.count_nonzero(~np.isnan(pvalues))]
    adjusted = np.full(len(pvalues), np.nan)
    adjusted[order] = np.maximum.accumulate(pvalues[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1.0)
