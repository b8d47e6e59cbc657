"""What `nnetar` settles before it trains: lags, size, Box-Cox and scaling."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from parity.arrays import BoolArray, FloatArray, IntArray
from parity.data.options import whole_number
from parity.errors import InputError
from parity.kernels.network_driver import Architecture
from parity.models.batch import MISSING_VALUES, NOT_ESTIMABLE, NOT_POSITIVE, TOO_SHORT
from parity.models.networks.ensemble import Ensemble, Given, Input, Row, names_of_weights
from parity.models.networks.training import Refusal
from parity.models.transformed import AUTOMATIC_RANGE
from parity.rcompat.network import MAX_WEIGHTS
from parity.rcompat.summaries import scale
from parity.stats.autocorrelation import ar_order
from parity.stats.boxcox import box_cox, guerrero_lambda, inverse_box_cox
from parity.stats.decomposition import has_two_cycles, mstl
from parity.stats.differencing import is_constant
from parity.stats.interpolation import na_interp

if TYPE_CHECKING:
    from parity.models.networks.nnetar import NNetAR

FEWEST_OBSERVATIONS = 3


@dataclass(frozen=True, eq=False)
class Form:
    """A fit without its weights. `centers` and `scales` are the series', then the regressors'."""

    p: int
    seasonal_p: int
    period: int
    architecture: Architecture
    lambda_: float | None
    is_scaled: bool
    centers: FloatArray
    scales: FloatArray

    @cached_property
    def lags(self) -> IntArray:
        return lags_of(self.p, self.seasonal_p, self.period)

    @property
    def method(self) -> str:
        if self.seasonal_p:
            return f"NNAR({self.p},{self.seasonal_p},{self.architecture.hidden})[{self.period}]"
        return f"NNAR({self.p},{self.architecture.hidden})"

    def on_scale(self, y: FloatArray) -> FloatArray:
        """The series as the networks see it."""
        scaled: FloatArray = (_transformed(y, self.lambda_) - self.centers[0]) / self.scales[0]
        return scaled

    def off_scale(self, outputs: FloatArray) -> FloatArray:
        y: FloatArray = outputs * self.scales[0] + self.centers[0]
        return y if self.lambda_ is None else inverse_box_cox(y, self.lambda_)

    def regressors_on_scale(self, xreg: FloatArray) -> FloatArray:
        return (xreg - self.centers[1:]) / self.scales[1:]

    def rows(self, y: FloatArray, xreg: FloatArray) -> tuple[FloatArray, FloatArray, IntArray]:
        """The inputs, the target and its time, for each time at which none of them is missing."""
        series = self.on_scale(y)
        times = np.arange(self.lags[-1], len(y))
        x = np.hstack([series[times[:, None] - self.lags], self.regressors_on_scale(xreg[times])])
        whole: BoolArray = ~(np.isnan(x).any(axis=1) | np.isnan(series[times]))
        return x[whole], series[times[whole], None], times[whole]

    def as_row(self, weights: FloatArray) -> Row:
        """p, P, m, center, xreg1.center, ..., scale, xreg1.scale, ..., lambda, net1.b->h1, ..."""
        scaled, has_lambda = len(self.centers) * self.is_scaled, self.lambda_ is not None
        numbers = [self.p, self.seasonal_p, self.period, *self.centers[:scaled]]
        numbers += [*self.scales[:scaled], *[self.lambda_] * has_lambda]
        names = _names(scaled, has_lambda, self.architecture, len(weights))
        return names, np.concatenate([np.array(numbers, dtype=np.float64), weights.ravel()])

    def as_ensemble(self, weights: FloatArray) -> Ensemble:
        regressors = range(len(self.centers) - 1)
        inputs = [Input("level", lag - 1) for lag in self.lags.tolist()]
        inputs += [Input("regressor", column) for column in regressors]
        owners = [0] * len(self.lags) + [1 + column for column in regressors]
        return Ensemble(
            (1,),
            tuple(inputs),
            self.centers[owners],
            self.scales[owners],
            self.architecture,
            weights,
            float(self.centers[0]),
            float(self.scales[0]),
            self.lambda_,
        )


def lags_of(p: int, seasonal_p: int, period: int) -> IntArray:
    return np.array(sorted({*range(1, p + 1), *range(period, period * seasonal_p + 1, period)}))


def choose_form(
    model: "NNetAR", y: FloatArray, xreg: FloatArray, period: int, name: str
) -> tuple[Form, list[str]]:
    """R's choices for one window, and what the user should be told of them."""
    notes: list[str] = []
    _require_data(y, xreg, name)
    p, seasonal_p, lambda_, is_scaled = model.p, model.P, model.lambda_, model.scale_inputs
    if is_constant(na_interp(y, period)):
        notes.append("The data are constant, so p is 1 and P is 0, with no scaling or Box-Cox.")
        p, seasonal_p, lambda_, is_scaled = 1, 0, None, False
    if any(is_constant(na_interp(column.copy(), 1)) for column in xreg.T):
        notes.append("A regressor is constant, so the inputs are not scaled.")
        is_scaled = False
    if isinstance(lambda_, str):
        lambda_ = guerrero_lambda(y, period, *AUTOMATIC_RANGE)
    columns = np.column_stack([_transformed(y, lambda_), xreg])
    notes += _gap_notes(y, columns, lambda_, name)
    _require_data(columns[:, 0], xreg, name)
    scaled, centers, scales = scale(columns, is_scaled, is_scaled)
    if not (scales.all() and np.isfinite(scales).all()):
        raise Refusal(
            NOT_ESTIMABLE,
            f"NNetAR cannot scale {name} or a regressor: a spread is 0 or overflows. Rescale the "
            "data, or use a lambda_ nearer to 1.",
        )
    p, seasonal_p = _orders(p, seasonal_p, scaled[:, 0].copy(), period, notes)
    inputs = len(lags_of(p, seasonal_p, period)) + xreg.shape[1]
    hidden = round((inputs + 1) / 2) if model.size is None else model.size
    shape = Architecture(inputs, hidden, 1, model.skip)
    return Form(p, seasonal_p, period, shape, lambda_, is_scaled, centers, scales), notes


def read_form(params: Mapping[str, float]) -> tuple[Form, FloatArray]:
    """The inverse of `Form.as_row`."""
    given = Given(params)
    p, seasonal_p, period = given.numbers(["p", "P", "m"]).tolist()
    p, seasonal_p = as_order("p", p), as_order("P", seasonal_p)
    period = whole_number("m", period)
    if not p + seasonal_p:
        raise InputError("p and P are both 0, so the network has no lags.")
    lambda_ = given.numbers(["lambda"]).item() if "lambda" in given else None
    inputs = lags = len(lags_of(p, seasonal_p, period))
    while f"net1.i{inputs + 1}->h1" in given or f"net1.i{inputs + 1}->o" in given:
        inputs += 1
    is_scaled, columns = "center" in given, 1 + inputs - lags
    unscaled = np.zeros(columns), np.ones(columns)
    centers, scales = given.scaling(_scaling_prefixes(columns)) if is_scaled else unscaled
    shape, weights = given.networks("", inputs, 1)
    given.finish()
    return Form(p, seasonal_p, period, shape, lambda_, is_scaled, centers, scales), weights


def as_order(name: str, order: object) -> int:
    return whole_number(name, order, least=0, most=MAX_WEIGHTS)


def _require_data(y: FloatArray, xreg: FloatArray, name: str) -> None:
    if len(y) < FEWEST_OBSERVATIONS:
        raise Refusal(
            TOO_SHORT, f"NNetAR needs {FEWEST_OBSERVATIONS} observations, but {name} has {len(y)}."
        )
    if min((y == y).sum(), (xreg == xreg).sum(axis=0).min(initial=len(y))) < 2:
        raise Refusal(
            MISSING_VALUES,
            f"NNetAR found fewer than 2 usable values in {name} or in a regressor. Fill the gaps; "
            "under Box-Cox with a lambda of 0 or less, negative values count as missing.",
        )


def _gap_notes(y: FloatArray, columns: FloatArray, lambda_: float | None, name: str) -> list[str]:
    """What is missing in `columns`: the series on its Box-Cox scale, then the regressors."""
    if (infinite := np.isinf(columns[:, 0])).any():
        raise Refusal(
            NOT_POSITIVE,
            f"Box-Cox with lambda {lambda_:g} cannot take the value {y[infinite][0]} in {name}. "
            "Use a lambda_ above 0 and at most 1, or none.",
        )
    notes = ["Rows with missing values were left out."] if np.isnan(columns).any() else []
    if np.isnan(columns[:, 0]).sum() > np.isnan(y).sum():
        notes.append("Under this Box-Cox, negative values count as missing.")
    return notes


def _orders(
    p: int | None, seasonal_p: int, series: FloatArray, period: int, notes: list[str]
) -> tuple[int, int]:
    """By default p is the best linear autoregression's, after the season is taken out."""
    if period == 1 and seasonal_p > 1:
        notes.append("The series has no period, so P is 0.")
    if period == 1 and p == 0:
        notes.append("The series has no period, so p cannot be 0, and was chosen from the data.")
        p = None
    if p is None:
        adjusted = na_interp(series, period)
        if has_two_cycles(len(series), period):
            parts = mstl(adjusted, period)
            adjusted = parts.trend + parts.remainder
        p = max(ar_order(adjusted), 1)
    if p >= len(series):
        p = len(series) - 1
        notes.append(f"The series is short, so p is {p}.")
    if period == 1:
        return p, 0
    if seasonal_p and len(series) < period * seasonal_p + 2:
        notes.append("The series is too short for seasonal lags, so P is 0.")
        seasonal_p = 0
    if not p + seasonal_p:
        raise Refusal(
            TOO_SHORT,
            "NNetAR has no lags: p is 0, and P is 0 or needs more data than there is. Raise p.",
        )
    return p, seasonal_p


def _transformed(y: FloatArray, lambda_: float | None) -> FloatArray:
    return y if lambda_ is None else box_cox(y, lambda_)


def _scaling_prefixes(columns: int) -> list[str]:
    return [f"xreg{column}." if column else "" for column in range(columns)]


@lru_cache(maxsize=64)
def _names(scaled: int, has_lambda: bool, shape: Architecture, repeats: int) -> tuple[str, ...]:
    scaling = [
        prefix + part for part in ("center", "scale") for prefix in _scaling_prefixes(scaled)
    ]
    weights = names_of_weights("", shape, repeats)
    return ("p", "P", "m", *scaling, *["lambda"] * has_lambda, *weights)
