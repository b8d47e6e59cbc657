"""Box-Cox for any family: fit on the transformed scale, and bring the results back.

Box and Cox (1964); the automatic lambda is Guerrero's (1993).
"""

import math
from abc import abstractmethod
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

import numpy as np

from parity.arrays import BoolArray, FloatArray, offsets_of
from parity.data.options import flag, real_number
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.models.base import Model
from parity.models.batch import (
    NOT_POSITIVE,
    Estimates,
    Failure,
    Forecasts,
    InSample,
    Parameters,
    Request,
    normal_quantiles,
)
from parity.stats.boxcox import box_cox, guerrero_lambda, inverse_box_cox
from parity.stats.differencing import is_constant

AUTOMATIC_RANGE = (-0.9, 2.0)
UNTRANSFORMED = np.nan  # the lambda of a window that is fitted as it is
BIAS_LEVEL = 95.0  # R reads the variance off the widest interval, and this is its default


@dataclass(frozen=True, repr=False)
class BoxCoxModel(Model):
    """A family with R's `lambda` and `biasadj`."""

    lambda_: float | Literal["auto"] | None = field(default=None, kw_only=True)
    biasadj: bool = field(default=False, kw_only=True)

    # What `biasadj` reaches in R.
    adjusts_forecasts: ClassVar[bool] = True
    adjusts_fitted: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.lambda_ not in (None, "auto"):
            real_number('lambda_, unless it is "auto",', self.lambda_)
        flag("biasadj", self.biasadj)

    @abstractmethod
    def estimate_on_scale(self, panel: Panel, windows: Windows) -> Estimates:
        """`estimate`, on values that are already transformed."""

    def estimate_transformed(
        self, panel: Panel, windows: Windows, constant: BoolArray
    ) -> Estimates:
        """`estimate_on_scale`, told which windows were constant before any transformation."""
        return self.estimate_on_scale(panel, windows)

    def spots_constants(self) -> bool:
        """Whether R looks for a constant series first, and then drops Box-Cox."""
        return False

    def constant_windows(self, panel: Panel, windows: Windows) -> BoolArray:
        if not self.spots_constants():
            return np.zeros(len(windows), dtype=bool)
        pieces = (panel.values[span] for span in map(slice, windows.start, windows.stop))
        return np.array([len(x) > 0 and is_constant(x) for x in pieces], dtype=bool)

    def restore_on_scale(self, panel: Panel, params: Mapping[str, float]) -> Estimates:
        """`restore`, on values that are already transformed."""
        return super().restore(panel, params)

    def estimate(self, panel: Panel, windows: Windows) -> Estimates:
        if self.lambda_ is None:
            return self.estimate_on_scale(panel, windows)
        scale = _Scale(panel, windows, self._lambdas(panel, windows))
        inner = self.estimate_transformed(scale.panel, scale.windows, np.isnan(scale.lambdas))
        return BoxCoxEstimates(inner, scale, self)

    def restore(self, panel: Panel, params: Mapping[str, float]) -> Estimates:
        own = dict(params)
        lambda_ = own.pop("lambda", None)
        if lambda_ is None and self.lambda_ is None:
            return self.restore_on_scale(panel, own)
        if self.lambda_ is None:
            return self.with_options(lambda_=lambda_).restore(panel, own)
        whole = Windows.whole(panel)
        lambdas = self._lambdas(panel, whole) if lambda_ is None else np.array([float(lambda_)])
        scale = _Scale(panel, whole, lambdas)
        return BoxCoxEstimates(self.restore_on_scale(scale.panel, own), scale, self)

    def _lambdas(self, panel: Panel, windows: Windows) -> FloatArray:
        lambdas: Any = self.lambda_
        if lambdas == "auto":
            spans = zip(windows.start, windows.stop, panel.periods[windows.series], strict=True)
            lambdas = [
                guerrero_lambda(panel.values[start:stop], int(period), *AUTOMATIC_RANGE)
                for start, stop, period in spans
            ]
        constant = self.constant_windows(panel, windows)
        return np.where(constant, UNTRANSFORMED, np.asarray(lambdas, dtype=np.float64))


class _Scale:
    """Windows with their values transformed, and the values that the transform could not take."""

    def __init__(self, panel: Panel, windows: Windows, lambdas: FloatArray) -> None:
        self.lambdas = lambdas
        alike = np.all(lambdas == lambdas[0])
        # A few windows of a long series must not pay for all of it.
        shared = alike and 2 * windows.lengths.sum() >= len(panel.values)
        self.source, self.windows = (panel, windows) if shared else apart(panel, windows)
        if alike:
            values = box_cox(self.source.values, float(lambdas[0]))
        else:
            pieces = np.split(self.source.values, self.windows.start[1:])
            values = np.concatenate(list(map(_forth, pieces, lambdas.tolist())))
        self._infinite = np.isinf(values)
        self._lost = np.isnan(values) & ~np.isnan(self.source.values)
        self.panel = replace(self.source, values=np.where(self._infinite, np.nan, values))

    def failures(self, windows: Windows, lambdas: FloatArray) -> dict[int, Failure]:
        """Of these windows of the transformed panel."""
        return {
            row: Failure(NOT_POSITIVE, f"{complaint}. Use a lambda_ above 0, or none.")
            for row, complaint in self._complaints(self._infinite, windows, lambdas).items()
        }

    def notes(self) -> dict[int, str]:
        return {
            row: f"{complaint}. As in R, such values count as missing."
            for row, complaint in self._complaints(self._lost, self.windows, self.lambdas).items()
        }

    def _complaints(
        self, unfit: BoolArray, windows: Windows, lambdas: FloatArray
    ) -> dict[int, str]:
        """About each window's first unfit value."""
        positions, source = np.flatnonzero(unfit), self.source
        first = np.append(positions, len(unfit))[np.searchsorted(positions, windows.start)]
        return {
            row: f"Box-Cox with lambda {lambdas[row]:g} needs positive data, but "
            f"{source.name(windows.series[row])} is {source.values[first[row]]} at "
            f"{source.label(first[row])}"
            for row in np.flatnonzero(first < windows.stop).tolist()
        }


def apart(panel: Panel, windows: Windows) -> tuple[Panel, Windows]:
    """Copies of the windows, end to end. Each stays in its series, and so in its random stream."""
    if len(windows) == 1 and windows.lengths[0] == len(panel.values):
        return replace(panel, values=panel.values.copy()), windows
    copies = panel.spans(windows.series, windows.start, windows.stop)
    lengths = np.bincount(windows.series, windows.lengths, len(panel)).astype(np.int64)
    grouped = replace(
        panel,
        values=copies.values,
        offsets=offsets_of(lengths),
        labels=copies.labels,
        xreg=copies.xreg,
    )
    return grouped, Windows(windows.series, copies.offsets[:-1], copies.offsets[1:])


class BoxCoxEstimates(Estimates):
    """A family's own estimates, `inner`, with each fit's lambda."""

    def __init__(self, inner: Estimates, scale: _Scale, model: BoxCoxModel) -> None:
        super().__init__(inner.methods)
        self.inner = inner
        self.lambdas = scale.lambdas
        self.adjusts_fitted = model.biasadj and model.adjusts_fitted
        self.biasadj = model.biasadj and model.adjusts_forecasts
        self.failures = inner.failures | scale.failures(scale.windows, scale.lambdas)
        self.notes = dict(inner.notes)
        for fit, note in scale.notes().items():
            self.notes[fit] = f"{note} {self.notes.get(fit, '')}".strip()

    def frozen(self) -> Estimates:
        frozen = copy(self)
        frozen.inner = self.inner.frozen()
        return frozen

    def parameters(self) -> Parameters:
        names, values = self.inner.parameters()
        return Parameters([*names, "lambda"], np.column_stack([values, self.lambdas]))

    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        lambdas, (spans, span) = self.lambdas[request.fit], request.by_fit()
        scale = _Scale(panel, spans, self.lambdas[np.unique(request.fit)])
        wanted = len(request.levels) > 0
        levels = np.array([BIAS_LEVEL]) if self.biasadj and not wanted else request.levels
        moved = request.moved((scale.windows.start - spans.start)[span])._replace(levels=levels)
        mean, lower, upper, failures = self.inner.forecast(scale.panel, moved)
        failures = {
            **failures,
            **scale.failures(Windows(moved.series, moved.start, moved.stop), lambdas),
        }
        if lower is None or upper is None:
            return Forecasts(_back(mean, lambdas), failures=failures)
        variance = None
        if self.biasadj:
            width = 2 * normal_quantiles(levels)[-1]
            variance = ((upper[:, :, -1] - lower[:, :, -1]) / width) ** 2
        mean = _back(mean, lambdas, variance)
        if not wanted:
            return Forecasts(mean, failures=failures)
        return Forecasts(mean, _back(lower, lambdas), _back(upper, lambdas), failures)

    def in_sample(self, panel: Panel, fit: int) -> InSample:
        lambdas = self.lambdas[fit : fit + 1]
        inner = self.inner.in_sample(_Scale(panel, Windows.whole(panel), lambdas).panel, fit)
        if np.isnan(lambdas[0]):
            return inner
        variance = inner.sigma2 if inner.bias_variance is None else inner.bias_variance
        fitted = inverse_box_cox(
            inner.fitted, lambdas[0], variance if self.adjusts_fitted else None
        )
        summary = f"Box-Cox transformation: lambda = {lambdas[0]:.4g}\n\n{inner.summary}"
        return replace(inner, fitted=fitted, summary=summary.strip())


def _forth(values: FloatArray, lambda_: float) -> FloatArray:
    return values if math.isnan(lambda_) else box_cox(values, lambda_)


def _back(
    values: FloatArray, lambdas: FloatArray, variance: FloatArray | None = None
) -> FloatArray:
    """Each origin's values on the original scale."""
    result = values.copy()
    edges = [0, *(np.flatnonzero(np.diff(lambdas)) + 1), len(lambdas)]
    for rows in map(slice, edges[:-1], edges[1:]):
        if not math.isnan(lambda_ := float(lambdas[rows.start])):
            spread = None if variance is None else variance[rows]
            result[rows] = inverse_box_cox(values[rows], lambda_, spread)
    return result
