"""Classical Holt-Winters smoothing: R's route for short and constant series, and initial="simple".

The first values fix the initial states, and only the weights are fitted, by least squares. Beta is
Holt's: the trend moves by alpha * beta of each error, not by beta as in the state-space form.
"""

import math
from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.ets.record import ALPHA, BETA, GAMMA, PHI, Records
from parity.models.ets.filtering import copy_of, filtered
from parity.models.ets.plan import START_SHARES
from parity.models.ets.settings import Form, Settings
from parity.models.ets.weights_search import minimise_in_unit_box
from parity.stats.interpolation import na_interp

CONSTANT_ALPHA = 0.99999


class Smoothed(NamedTuple):
    form: Form
    records: Records  # one, on positions of the window alone
    sigma2: float


class NotSmoothableError(Exception):
    """The message says why, in words that follow "because"."""


def smooth_constant(values: FloatArray) -> Smoothed:
    return _smooth(values, 1, "N", "N", (CONSTANT_ALPHA, None, None, None))


def smooth_as_asked(values: FloatArray, period: int, settings: Settings) -> Smoothed:
    return _smooth(values, period, settings.trend, settings.season, settings.fixed)


def smooth_short(values: FloatArray, period: int, settings: Settings) -> Smoothed:
    """The fullest model that can be fitted, of those that R tries in turn."""
    trend, fixed = "M" if settings.trend == "M" else "A", settings.fixed
    if settings.season in "AM":
        # R fits a trend with the season even when none was asked for.
        try:
            return _smooth(values, period, trend, settings.season, fixed)
        except NotSmoothableError:
            if _lacks_second_cycle(values, period) and _suits_season(values, settings.season):
                raise  # R does not fall back here: it forecasts NA
    if settings.trend in "AM":
        return _smooth(values, period, trend, "N", fixed)
    if settings.trend == settings.season == "N":
        return _smooth(values, period, "N", "N", (*fixed[:PHI], None))
    with_trend, without = (_smooth(values, period, each, "N", fixed) for each in (trend, "N"))
    return with_trend if with_trend.sigma2 < without.sigma2 else without


def in_state_space(records: Records) -> Records:
    """Copies whose beta is that of the state-space form."""
    converted = copy_of(records)
    converted["weights"][:, BETA] *= converted["weights"][:, ALPHA]
    return converted


def _lacks_second_cycle(values: FloatArray, period: int) -> bool:
    return len(values) < 2 * period


def _suits_season(values: FloatArray, season: str) -> bool:
    return season != "M" or bool((values > 0).all())


def _smooth(
    values: FloatArray, period: int, trend: str, season: str, fixed: tuple[float | None, ...]
) -> Smoothed:
    phi = fixed[PHI]
    error = "M" if season == "M" or (season, trend) == ("N", "M") else "A"
    form = Form(error, trend, season, damped=phi is not None and phi < 1)
    records = form.record(period)
    records["stop"] = len(values)
    _start_states(records, values, form, period)
    weights = records["weights"][0]
    weights[PHI] = 1.0 if phi is None else phi
    alpha = START_SHARES[ALPHA] / records[0].period if fixed[ALPHA] is None else fixed[ALPHA] or 0.0
    starts = (alpha, START_SHARES[BETA] * alpha, START_SHARES[GAMMA] * (1 - alpha))
    owned = [each for each in (ALPHA, BETA, GAMMA) if form.has_weight[each]]
    weights[owned] = [starts[each] if fixed[each] is None else fixed[each] for each in owned]
    if not ((weights[:PHI] >= 0) & (weights[:PHI] <= 1)).all():
        raise NotSmoothableError("its weights must lie between 0 and 1")
    if free := [each for each in owned if fixed[each] is None]:
        weights[free] = _least_squares(values, records, free)

    end = filtered(values, in_state_space(records))
    sigma2 = float(end[0].squares) / np.count_nonzero(~np.isnan(values))
    if not math.isfinite(sigma2):
        raise NotSmoothableError("its fitted values are not finite")
    return Smoothed(form, records, sigma2)


def _start_states(records: Records, values: FloatArray, form: Form, period: int) -> None:
    if not _suits_season(values, form.season):
        raise NotSmoothableError("a multiplicative season needs positive values with no gaps")
    if form.season != "N" and _lacks_second_cycle(values, period):
        raise NotSmoothableError(f"a trend and season need two periods, {2 * period} values")
    missing = np.isnan(values)
    if len(values) - missing.sum() < 2 and (form.trend != "N" or missing.any()):
        raise NotSmoothableError("it needs at least 2 values")
    if missing.any():
        values = na_interp(values, period)
    record = records[0]
    if form.season != "N":
        first, second = values[:period], values[period : 2 * period]
        record.level = first.mean()
        record.trend = (second.mean() - record.level) / period
        record.seasons[:period] = first / record.level if record.scales else first - record.level
        return
    record.level = values[0]
    if form.trend != "N":
        record.trend = values[1] / values[0] if record.compounds else values[1] - values[0]


def _least_squares(values: FloatArray, records: Records, free: list[int]) -> FloatArray:
    def squared_errors(points: FloatArray) -> FloatArray:
        trials = records.repeat(len(points))
        trials["relative"], trials["weights"][:, free] = 0.0, points
        squares: FloatArray = filtered(values, in_state_space(trials))["squares"]
        if not np.isfinite(squares).all():
            raise NotSmoothableError("its fitted values are not finite")
        return squares

    weights = minimise_in_unit_box(squared_errors, records["weights"][0, free])
    if weights is None:
        raise NotSmoothableError("the search for its weights did not converge")
    return weights
