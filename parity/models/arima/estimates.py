"""A batch of ARIMA fits: their parameters, forecasts and in-sample results."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from itertools import pairwise

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.kernels.arima.prediction import FILTERED
from parity.models.arima.fitting import Solution, evaluated, run_filter
from parity.models.arima.refusal import Refusal
from parity.models.arima.spec import Span
from parity.models.arima.summary import details_of, summary_of
from parity.models.batch import (
    Estimates,
    Failure,
    Forecasts,
    InSample,
    Parameters,
    Request,
    normal_quantiles,
)


class ArimaEstimates(Estimates):
    def __init__(
        self,
        panel: Panel,
        windows: Windows,
        name: str,
        fit: Callable[[Span], Solution],
        print_trace: bool = False,
    ) -> None:
        """Fit each window. `name` stands for a model that could not be fitted."""
        self.solutions: dict[int, Solution] = {}
        self.print_trace = print_trace
        self.is_frozen = False
        methods = [name] * len(windows)
        super().__init__(methods)
        spans = zip(
            windows.series.tolist(), windows.start.tolist(), windows.stop.tolist(), strict=True
        )
        for row, (series, start, stop) in enumerate(spans):
            try:
                solution = self.solutions[row] = fit(Span.of(panel, series, start, stop))
            except Refusal as refusal:
                message = f"Cannot fit {name} to {panel.name(series)}: {refusal.reason}."
                self.failures[row] = Failure(refusal.cause, message)
                continue
            methods[row] = solution.spec.label
            if solution.notes:
                self.notes[row] = " ".join(solution.notes)

    def frozen(self) -> Estimates:
        frozen = copy(self)
        frozen.is_frozen = True
        return frozen

    def parameters(self) -> Parameters:
        named = {
            row: dict(zip(solution.spec.names, solution.coefficients.tolist(), strict=True))
            for row, solution in self.solutions.items()
        }
        return Parameters.from_rows([named.get(row, {}) for row in range(len(self.methods))])

    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        means = np.empty((len(request.fit), len(request.steps)))
        errors = np.empty_like(means)
        for run in _runs(request):
            means[run], errors[run] = _forecast(
                self.solutions[request.fit[run.start]], panel, request, run
            )
        if not len(request.levels):
            return Forecasts(means)
        return Forecasts.around(means, errors, normal_quantiles(request.levels))

    def in_sample(self, panel: Panel, fit: int) -> InSample:
        solution = self.solutions[fit]
        span = Span.of(panel, 0, solution.skipped, len(panel.values))
        if self.is_frozen:
            solution = _reapplied(solution, span)
        residuals = np.full(len(panel.values), np.nan)
        residuals[solution.skipped :] = run_filter(solution, span).residuals
        aic, aicc, bic = solution.criteria or (None, None, None)
        details = details_of(solution)
        return InSample(
            fitted=panel.values - residuals,
            residuals=residuals,
            summary=summary_of(solution, details, self.print_trace),
            loglik=solution.loglik,
            aic=aic,
            aicc=aicc,
            bic=bic,
            sigma2=solution.sigma2,
            details=details,
        )


def _runs(request: Request) -> list[slice]:
    """Neighbouring origins that one pass of the filter serves."""
    fit, start = request.fit.tolist(), request.start.tolist()
    edges = [
        row
        for row in range(len(fit))
        if row == 0 or fit[row] != fit[row - 1] or start[row] != start[row - 1]
    ]
    return [slice(*pair) for pair in pairwise([*edges, len(fit)])]


def _forecast(
    solution: Solution, panel: Panel, request: Request, run: slice
) -> tuple[FloatArray | float, FloatArray | float]:
    """The means and standard errors at the steps asked for."""
    if solution.flat is not None:
        return solution.flat, 0.0
    steps, start = request.steps, int(request.start[run.start]) + solution.skipped
    stops = request.stop[run] - start
    span = Span.of(panel, int(request.series[run.start]), start, start + int(stops[-1]))
    if stops[0] <= solution.spec.lost:
        raise _too_short(solution, int(stops[0]))
    wanted = len(request.levels) > 0
    prediction = run_filter(solution, span, stops, int(steps[-1]), wanted)
    xreg = None if request.xreg is None else request.xreg[run][:, steps - 1]
    means = prediction.means[:, steps - 1] + _regression_ahead(solution, stops, steps, xreg)
    if not wanted:
        return means, 0.0
    with np.errstate(invalid="ignore"):
        return means, np.sqrt(prediction.variances[:, steps - 1] * solution.sigma2)


def _regression_ahead(
    solution: Solution, stops: IntArray, steps: IntArray, xreg: FloatArray | None
) -> FloatArray | float:
    spec = solution.spec
    coefficients = solution.coefficients[spec.arma_count :]
    total: FloatArray | float = coefficients[0] if spec.mean else 0.0
    if spec.drift:
        # R counts the observations that the fit skipped, though the drift did not.
        times = stops[:, None] + (solution.skipped + steps)
        total = total + coefficients[int(spec.mean)] * times
    if xreg is not None:
        total = total + (xreg * coefficients[spec.mean + spec.drift :]).sum(axis=2)
    return total


def _reapplied(solution: Solution, span: Span) -> Solution:
    """R's `Arima(model=)`: no coefficient counts as estimated, and `sigma2` stays."""
    if len(span.values) <= solution.spec.lost:
        raise _too_short(solution, len(span.values))
    none = np.zeros_like(solution.free)
    scored = evaluated(solution.spec, solution.coefficients, none, FILTERED, span)
    return replace(scored, sigma2=solution.sigma2, skipped=solution.skipped)


def _too_short(solution: Solution, count: int) -> InputError:
    return InputError(
        f"{solution.spec.label} needs more than {solution.spec.lost + solution.skipped:,} "
        f"observations, not {count + solution.skipped:,}. Pass the data that it was fitted to too."
    )
