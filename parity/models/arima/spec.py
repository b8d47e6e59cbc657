"""Which ARIMA model is meant: its orders and regression terms, under R's names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray
from parity.data.panel import Panel
from parity.errors import InputError
from parity.kernels.arima.layout import Orders


class Spec(NamedTuple):
    orders: Orders
    mean: bool = False
    drift: bool = False
    regressors: tuple[str, ...] = ()

    @property
    def lost(self) -> int:
        """The observations that differencing uses up."""
        return self.orders.d + self.orders.D * self.orders.period

    @property
    def states(self) -> int:
        p, _, q, P, _, Q, period = self.orders
        return max(p + P * period, q + Q * period + 1)

    @property
    def arma_count(self) -> int:
        return self.orders.p + self.orders.q + self.orders.P + self.orders.Q

    @property
    def size(self) -> int:
        """The number of coefficients."""
        return self.arma_count + self.mean + self.drift + len(self.regressors)

    @property
    def names(self) -> list[str]:
        p, _, q, P, _, Q, _ = self.orders
        terms = {"ar": p, "ma": q, "sar": P, "sma": Q}
        lagged = [f"{term}{lag + 1}" for term, count in terms.items() for lag in range(count)]
        return [*lagged, *["intercept"] * self.mean, *["drift"] * self.drift, *self.regressors]

    @property
    def label(self) -> str:
        p, d, q, P, D, Q, period = self.orders
        label = f"ARIMA({p},{d},{q})" + (f"({P},{D},{Q})[{period}]" if P + D + Q else "")
        if self.regressors:
            return f"Regression with {label} errors"
        if self.drift:
            return f"{label} with drift"
        if d + D:
            return label
        return f"{label} with {'non-zero' if self.mean else 'zero'} mean"

    def rows(self, values: FloatArray, xreg: FloatArray | None) -> FloatArray:
        """The series, then a row for each regression term, as the kernels take them."""
        rows = np.empty((1 + self.size - self.arma_count, len(values)))
        rows[0] = values
        if self.mean:
            rows[1] = 1.0
        if self.drift:
            rows[1 + self.mean] = np.arange(1, len(values) + 1)
        if self.regressors and xreg is not None:
            rows[1 + self.mean + self.drift :] = xreg.T
        return rows


class Span(NamedTuple):
    """A stretch of one series, with its regressors."""

    values: FloatArray
    xreg: FloatArray | None
    regressors: tuple[str, ...]
    period: int

    @staticmethod
    def of(panel: Panel, series: int, start: int, stop: int) -> "Span":
        xreg = None if panel.xreg is None else panel.xreg[start:stop]
        return Span(panel.values[start:stop], xreg, panel.xreg_names, int(panel.periods[series]))

    def after(self, count: int) -> "Span":
        xreg = None if self.xreg is None else self.xreg[count:]
        return Span(self.values[count:], xreg, self.regressors, self.period)


def differenced(values: FloatArray, lags: Sequence[int]) -> FloatArray:
    """Differences along the last axis, at each of these lags in turn."""
    for lag in lags:
        values = values[..., lag:] - values[..., :-lag]
    return values


def check_regressor_names(names: Sequence[str]) -> None:
    for name in names:
        if re.fullmatch(r"s?(ar|ma)[1-9]\d*|intercept|drift|lambda", name):
            raise InputError(
                f'The regressor "{name}" has the name of one of ARIMA\'s own parameters. '
                "Rename the column."
            )
