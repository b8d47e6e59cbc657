"""The Theta method: R's `thetaf`.

Assimakopoulos and Nikolopoulos (2000), in the form that Hyndman and Billah (2003) showed to be the
same: simple exponential smoothing with a drift of half the data's slope.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from parity.arrays import FloatArray, IntArray, offsets_of
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.kernels.ets.record import ALPHA
from parity.kernels.window_statistics import line_moments
from parity.models.batch import (
    MISSING_VALUES,
    NOT_ESTIMABLE,
    TOO_SHORT,
    Estimates,
    Failure,
    Forecasts,
    InSample,
    Parameters,
    Request,
    normal_quantiles,
)
from parity.models.ets import ETS
from parity.models.ets.estimates import ETSEstimates
from parity.models.transformed import BoxCoxModel, apart
from parity.stats.autocorrelation import acf
from parity.stats.decomposition import seasonal_indices
from parity.stats.differencing import is_constant

SEASONAL_Z = NormalDist().inv_cdf(0.95)
LEAST_INDEX = 1e-4
LEAST_ALPHA = 1e-10

_SMOOTHER = ETS("ANN", opt_crit="mse")
_NO_SEASON = np.ones(1)
_ZERO_INDEX = (
    "A seasonal index is close to zero, and cannot be divided by. As in R, the non-seasonal Theta "
    "method ran."
)
_MEDIANS = "As in R's thetaf, biasadj changes the fitted values alone: the forecasts are medians."


@dataclass(frozen=True, repr=False)
class Theta(BoxCoxModel):
    """R's `thetaf`. A series with a significant season is divided by its seasonal indices first."""

    r_family = "theta"
    adjusts_forecasts = False

    def estimate_on_scale(self, panel: Panel, windows: Windows) -> Estimates:
        failures: dict[int, Failure] = {}
        notes = dict.fromkeys(range(len(windows)), _MEDIANS) if self._skips_biasadj else {}
        indices = [_NO_SEASON] * len(windows)
        periods = panel.periods[windows.series]
        for fit in np.flatnonzero((periods > 1) & (windows.lengths > 2 * periods)).tolist():
            found = _season_of(panel, windows, fit)
            if isinstance(found, Failure):
                failures[fit] = found
            elif (np.abs(found) < LEAST_INDEX).any():
                notes[fit] = f"{_ZERO_INDEX} {notes.get(fit, '')}".strip()
            else:
                indices[fit] = found
        adjusted, spans = _adjusted(panel, windows, indices)
        counts, slopes = _counts_and_slopes(adjusted, spans)
        for fit in np.flatnonzero(counts < 2).tolist():
            failures[fit] = _too_short(panel, windows, fit, int(counts[fit]))
        estimates = _ThetaEstimates(
            _SMOOTHER.estimate_on_scale(adjusted, spans), slopes / 2, indices
        )
        estimates.failures |= failures
        estimates.notes |= notes
        return estimates

    def restore_on_scale(self, panel: Panel, params: Mapping[str, float]) -> Estimates:
        seasons = _season_names(int(panel.periods[0])) if "season1" in params else []
        if set(params) != {"alpha", "l", "drift", *seasons}:
            raise InputError(
                "Theta has the parameters alpha, l and drift, and with a season also season1 to "
                f"season{panel.periods[0]}, not {', '.join(params) or 'none'}."
            )
        indices = [np.array([params[name] for name in seasons]) if seasons else _NO_SEASON]
        adjusted, _ = _adjusted(panel, Windows.whole(panel), indices)
        smoother = _SMOOTHER.restore_on_scale(
            adjusted, {"alpha": params["alpha"], "l": params["l"]}
        )
        return _ThetaEstimates(smoother, np.array([float(params["drift"])]), indices)

    def seconds_per_observation(self) -> float:
        return 1e-6

    @property
    def _skips_biasadj(self) -> bool:
        return self.biasadj and self.lambda_ is not None


def _season_of(panel: Panel, windows: Windows, fit: int) -> FloatArray | Failure:
    """The seasonal indices, if the autocorrelation one cycle apart is significant at 10%."""
    series, start = windows.series[fit], windows.start[fit]
    x, period = panel.values[start : windows.stop[fit]], int(panel.periods[series])
    if (missing := np.isnan(x)).any():
        return Failure(
            MISSING_VALUES,
            f"Theta's test for a season needs every value, but {panel.name(series)} is missing at "
            f"{panel.label(start + missing.argmax())}. Fill it, or use ETS or STLForecast.",
        )
    correlations = acf(x, period)
    shorter = correlations[1:period]
    error = math.sqrt((1 + 2 * float(shorter @ shorter)) / len(x))
    if not abs(correlations[period]) / error > SEASONAL_Z or is_constant(x):
        return _NO_SEASON
    indices = seasonal_indices(x, period)
    if np.isnan(indices).all():
        return Failure(
            NOT_ESTIMABLE,
            f"Theta's seasonal indices are ratios to a moving average, and that of "
            f"{panel.name(series)} is zero. Use STLForecast, whose season is additive.",
        )
    return indices


def _too_short(panel: Panel, windows: Windows, fit: int, count: int) -> Failure:
    return Failure(
        TOO_SHORT,
        f"Theta needs 2 observations for its slope, but {panel.name(windows.series[fit])} has "
        f"{count} up to {panel.label(windows.stop[fit] - 1)}. Give more data.",
    )


def _adjusted(
    panel: Panel, windows: Windows, indices: Sequence[FloatArray]
) -> tuple[Panel, Windows]:
    """Each window divided by its own indices."""
    if all(len(each) == 1 for each in indices):
        return panel, windows
    copies, spans = apart(panel, windows)
    for each, start, stop in zip(indices, spans.start.tolist(), spans.stop.tolist(), strict=True):
        if len(each) > 1:
            copies.values[start:stop] /= each[np.arange(stop - start) % len(each)]
    return copies, spans


def _counts_and_slopes(panel: Panel, windows: Windows) -> tuple[FloatArray, FloatArray]:
    moments = np.empty((7, len(windows)))
    line_moments(panel.values, windows.start, windows.stop, moments)
    counts, _, _, time_squares, products, _, _ = moments
    return counts, products / np.where(counts > 1, time_squares, np.nan)


def _season_names(period: int) -> list[str]:
    return [f"season{number}" for number in range(1, period + 1)]


class _ThetaEstimates(Estimates):
    """`indices` start with the season of each window's first value. Without a season, one is 1."""

    def __init__(
        self, smoother: ETSEstimates, drifts: FloatArray, indices: list[FloatArray]
    ) -> None:
        super().__init__(["Theta"] * len(drifts))
        self.smoother, self.drifts, self.indices = smoother, drifts, indices
        self.failures = dict(smoother.failures)
        self.alphas = np.maximum(smoother.records["weights"][:, ALPHA], LEAST_ALPHA)

    def parameters(self) -> Parameters:
        seasonal = {fit: each for fit, each in enumerate(self.indices) if len(each) > 1}
        seasons = np.full((len(self.drifts), max(map(len, seasonal.values()), default=0)), np.nan)
        for fit, indices in seasonal.items():
            seasons[fit, : len(indices)] = indices
        values = np.column_stack(
            [self.alphas, self.smoother.records["level"], self.drifts, seasons]
        )
        values[list(self.failures)] = np.nan
        return Parameters(["alpha", "l", "drift", *_season_names(seasons.shape[1])], values)

    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        ends, sigma2 = self.smoother.at_origins(*self._adjusted_request(panel, request))
        lengths, beyond = (request.stop - request.start)[:, None], request.steps - 1
        alpha, drift = self.alphas[request.fit, None], self.drifts[request.fit, None]
        mean = ends["level"][:, None] + drift * (beyond + (1 - (1 - alpha) ** lengths) / alpha)
        mean *= self._indices_at(request.fit, lengths + beyond)
        if not len(request.levels):
            return Forecasts(mean)
        # As in R, the season does not scale the intervals' width.
        errors = np.sqrt(sigma2[:, None] * (beyond * alpha**2 + 1))
        return Forecasts.around(mean, errors, normal_quantiles(request.levels))

    def in_sample(self, panel: Panel, fit: int) -> InSample:
        indices, whole = self.indices[fit], Windows.whole(panel)
        inner = self.smoother.in_sample(_adjusted(panel, whole, [indices])[0], fit)
        lines = ["Deseasonalized"] * (len(indices) > 1)
        figures = {"alpha": self.alphas[fit], "drift": self.drifts[fit], "sigma^2": inner.sigma2}
        lines += [f"  {name}: {value:.4g}" for name, value in figures.items()]
        return InSample(
            inner.fitted * np.resize(indices, len(inner.fitted)),
            inner.residuals,
            "\n".join(lines),
            sigma2=inner.sigma2,
            bias_variance=float(inner.residuals.var(ddof=1)) if len(panel.values) > 1 else math.nan,
        )

    def _adjusted_request(self, panel: Panel, request: Request) -> tuple[Panel, Request]:
        """Origins that share a fit share one adjusted copy, so that memory stays linear."""
        is_new = np.ones(len(request.fit), dtype=bool)
        is_new[1:] = (request.fit[1:] != request.fit[:-1]) | (
            request.start[1:] != request.start[:-1]
        )
        first = is_new.nonzero()[0]
        stops = np.maximum.reduceat(request.stop, first)
        longest = Windows(request.series[first], request.start[first], stops)
        indices = [self.indices[fit] for fit in request.fit[first].tolist()]
        adjusted, spans = _adjusted(panel, longest, indices)
        start = spans.start[is_new.cumsum() - 1]
        return adjusted, request._replace(start=start, stop=start + request.stop - request.start)

    def _indices_at(self, fits: IntArray, times: IntArray) -> FloatArray:
        periods = np.array([len(each) for each in self.indices])
        places = offsets_of(periods)[fits, None] + times % periods[fits, None]
        indices: FloatArray = np.concatenate(self.indices)[places]
        return indices
