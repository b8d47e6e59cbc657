"""A batch of ETS fits, and how they run over their own data or over other data."""

import zlib
from typing import NamedTuple

import numpy as np

from parity.arrays import BoolArray, FloatArray, IntArray
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.kernels.ets.record import RECORD, Records
from parity.kernels.ets.recursion import FITTED
from parity.models.batch import (
    NOT_ESTIMABLE,
    Estimates,
    Failure,
    Forecasts,
    InSample,
    Parameters,
    Request,
)
from parity.models.ets.classical import in_state_space
from parity.models.ets.coefficients import coefficient_counts, coefficient_table
from parity.models.ets.filtering import deviance, filtered, information, traced
from parity.models.ets.intervals import Simulation, forecast_from
from parity.models.ets.settings import WEIGHT_NAMES, Form, Settings
from parity.models.ets.summary import state_table, summary_of

_BREAKDOWN = Failure(
    NOT_ESTIMABLE,
    "ETS has no finite forecast from this origin: its states broke down on the data, as a "
    "multiplicative component does at zero or below. Use additive components.",
)


class Runs(NamedTuple):
    """Fits, each placed on a span of values."""

    records: Records  # with the weights that the recursion takes
    own: BoolArray  # whether the span holds the very values that the fit was estimated on
    classical: BoolArray  # whether it is also smoothed classically


class ETSEstimates(Estimates):
    """R treats a fit on new data apart from the fit itself, and so does this.

    On new data it counts one more parameter against the variance, and runs a classical fit through
    the state-space recursion, with the same beta.
    """

    def __init__(
        self, settings: Settings, simulation: Simulation, values: FloatArray, windows: Windows
    ) -> None:
        self.forms: list[Form | None] = [None] * len(windows)
        self._labels = [""] * len(windows)
        super().__init__(self._labels)
        self.settings, self.simulation = settings, simulation
        self.records = np.zeros(len(windows), RECORD)  # at their initial states
        self.classical = np.zeros(len(windows), dtype=bool)
        self.lengths = windows.lengths
        self._checksums = _checksums(values, windows.start, windows.stop)

    def keep(
        self, rows: IntArray, forms: list[Form], records: Records, classical: bool = False
    ) -> None:
        self.records.put(rows, records)
        self.classical[rows] = classical
        labels = {form: str(form) for form in set(forms)}
        for row, form in zip(rows.tolist(), forms, strict=True):
            self.forms[row], self._labels[row] = form, labels[form]

    def fail(self, row: int, failure: Failure) -> None:
        self.forms[row], self._labels[row], self.failures[row] = None, "", failure

    def parameters(self) -> Parameters:
        table = coefficient_table(self.records, self.classical, self.settings.fixed)
        table.values[list(self.failures)] = np.nan
        return table

    @np.errstate(all="ignore")
    def at_origins(self, panel: Panel, request: Request) -> tuple[Records, FloatArray]:
        """Each origin's record with its last states, and its innovation variance."""
        fit, start, stop = request.fit, request.start, request.stop
        runs = self._placed(panel.values, fit, start, stop)
        resumes = np.zeros(len(fit), dtype=bool)
        if len(fit) > 1:
            same = (fit[1:] == fit[:-1]) & (start[1:] == start[:-1]) & (stop[1:] >= stop[:-1])
            resumes[1:] = same & (runs.classical[1:] == runs.classical[:-1])
        ends = filtered(panel.values, runs.records, resumes)
        # R's intervals take a classical beta as it stands.
        ends["weights"] = self.records["weights"][fit]
        return ends, self._variances(panel.values, fit, runs, ends)

    @np.errstate(all="ignore")
    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        def innovations_of(origin: int) -> FloatArray:
            one = request.of(np.array([origin]))
            runs = self._placed(panel.values, one.fit, one.start, one.stop)
            fitted = traced(panel.values, runs.records)[1][:, FITTED]
            return _residuals(panel.values[one.start[0] : one.stop[0]], fitted, runs)

        ends, sigma2 = self.at_origins(panel, request)
        forecasts = forecast_from(ends, sigma2, request, self.simulation, innovations_of)
        broken = np.flatnonzero(~np.isfinite(forecasts.mean).all(axis=1))
        failures = {**forecasts.failures, **dict.fromkeys(broken.tolist(), _BREAKDOWN)}
        return forecasts._replace(failures=failures)

    @np.errstate(all="ignore")
    def in_sample(self, panel: Panel, fit: int) -> InSample:
        rows, form = np.array([fit]), self.forms[fit]
        assert form is not None
        runs = self._placed(panel.values, rows, panel.offsets[:1], panel.offsets[1:])
        end, path = traced(panel.values, runs.records)
        residuals = _residuals(panel.values, path[:, FITTED], runs)
        sigma2 = float(self._variances(panel.values, rows, runs, end)[0])
        loglik, criteria = None, {}
        if not runs.classical[0]:
            count = end["dimension"] if runs.own[0] else self._coefficient_counts(rows)
            loglik = -0.5 * float(deviance(end)[0])
            for ic in ("aic", "aicc", "bic"):
                criteria[ic] = float(information(ic, -2 * loglik, count, len(path))[0])
        return InSample(
            path[:, FITTED].copy(),
            residuals,
            summary_of(self.records[fit], form, sigma2, criteria),
            loglik,
            criteria.get("aic"),
            criteria.get("aicc"),
            criteria.get("bic"),
            sigma2,
            bias_variance=None if runs.own[0] and loglik is not None else _spread(residuals),
            details={
                "states": state_table(runs.records[0], path),
                "weights": dict(zip(WEIGHT_NAMES, runs.records[0].weights.tolist(), strict=True)),
            },
        )

    def _placed(self, values: FloatArray, fit: IntArray, start: IntArray, stop: IntArray) -> Runs:
        records = self.records.take(fit)
        records["start"], records["stop"] = start, stop
        own = stop - start == self.lengths[fit]
        own[own] = _checksums(values, start[own], stop[own]) == self._checksums[fit[own]]
        classical = own & self.classical[fit]
        if classical.any():
            records[classical] = in_state_space(records[classical])
        return Runs(records, own, classical)

    def _variances(
        self, values: FloatArray, fit: IntArray, runs: Runs, ends: Records
    ) -> FloatArray:
        freedom = ends["seen"] - self._coefficient_counts(fit) - ~runs.own
        for row in runs.classical.nonzero()[0]:
            freedom[row] = np.count_nonzero(~np.isnan(values[ends[row].start : ends[row].stop]))
        variances: FloatArray = ends["squares"] / freedom
        return variances

    def _coefficient_counts(self, fit: IntArray) -> IntArray:
        return coefficient_counts(self.records.take(fit), self.classical[fit], self.settings.fixed)


def _checksums(values: FloatArray, start: IntArray, stop: IntArray) -> IntArray:
    spans = map(slice, start.tolist(), stop.tolist())
    return np.array([zlib.crc32(values.data[span]) for span in spans], dtype=np.int64)


def _residuals(values: FloatArray, fitted: FloatArray, runs: Runs) -> FloatArray:
    """Innovations; but for a classical fit R gives the plain errors, whatever the error's type."""
    errors = values - fitted
    return errors / fitted if runs.records[0].relative and not runs.classical[0] else errors


def _spread(residuals: FloatArray) -> float:
    return float(residuals.var(ddof=1)) if len(residuals) > 1 else np.nan
