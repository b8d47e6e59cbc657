"""Running one model over a plan of origins, in parallel tasks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.data.options import bound_names
from parity.data.panel import Panel
from parity.data.split import Plan
from parity.data.windows import Windows
from parity.errors import InputError
from parity.models.base import Model
from parity.models.batch import Estimates, Failure, Parameters, Request
from parity.models.shortfalls import unexplained_gaps
from parity.parallel import TASK_SECONDS, run_tasks


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a model gave. Forecasts are origins x steps, and bounds origins x steps x levels."""

    mean: FloatArray
    lower: FloatArray
    upper: FloatArray
    methods: Sequence[str]  # by fit
    parameter_blocks: Sequence[Parameters]  # together, a row a fit
    notes: Mapping[int, str]  # by fit
    failures: Mapping[int, Failure]  # by origin

    def columns(self, levels: FloatArray, point: str) -> dict[str, FloatArray]:
        """The forecasts under the name `point`, then lo80, hi80, ..."""
        sides = (self.lower, self.upper)
        bounds = [side[:, :, index] for index in range(len(levels)) for side in sides]
        return dict(zip([point, *bound_names(levels)], [self.mean, *bounds], strict=True))

    def parameters(self) -> Iterator[dict[str, float]]:
        """Each fit's parameters, in order."""
        for block in self.parameter_blocks:
            yield from map(block.of, range(len(block.values)))


def named_models(models: Any, with_xreg: bool = False) -> dict[str, Model]:
    """A dict of models from a dict, a list or a single model."""
    if not isinstance(models, Mapping):
        listed = list(models) if isinstance(models, list | tuple) else [models]
        kinds = [type(model).__name__ for model in listed]
        names = [
            kind if kinds.count(kind) == 1 else repr(model)
            for kind, model in zip(kinds, listed, strict=True)
        ]
        if len(set(names)) < len(names):
            raise InputError(f"A model is listed twice among {names}. Name them in a dict.")
        models = dict(zip(names, listed, strict=True))
    if not models:
        raise InputError('No models were given. Pass some, such as {"naive": Naive()}.')
    for name, model in models.items():
        if not isinstance(name, str) or not name:
            raise InputError(f"A model's name must be text, not {name!r}.")
        if not isinstance(model, Model):
            raise InputError(
                f"{model!r} is not a model. Pass one such as Naive() or ETS(); wrap a function in "
                "Function(...), and a scikit-learn estimator in Regression(...)."
            )
    if with_xreg and not any(model.takes_xreg for model in models.values()):
        raise InputError("None of these models takes regressors. Add ARIMA or NNetAR.")
    return dict(models)


def run_model(
    name: str,
    model: Model,
    panel: Panel,
    plan: Plan,
    steps: IntArray,
    levels: FloatArray,
    future_xreg: FloatArray | None = None,
) -> Outcome:
    """Fit and forecast at every origin. Regressors come from the panel, or from `future_xreg`."""
    if panel.xreg is not None and not model.takes_xreg:
        panel, future_xreg = replace(panel, xreg=None, xreg_names=()), None
    model = model.for_steps(steps)
    wanted = Request(
        plan.windows.series,
        plan.fit,
        plan.fits.start[plan.fit],
        plan.origin + 1,
        steps,
        levels,
        future_xreg,
    )
    edges = task_edges(model, plan.fits, len(levels) > 0)
    tasks = [
        partial(_run_batch, model, *batch) for batch in _batches(panel, plan.fits, wanted, edges)
    ]
    return _joined(run_tasks(tasks, name))


def task_edges(model: Model, fits: Windows, with_intervals: bool) -> list[int]:
    """Where to cut the fits so that each piece takes about TASK_SECONDS."""
    seconds = model.seconds(fits)
    slot = (np.cumsum(seconds) - seconds) // TASK_SECONDS
    cuts = np.flatnonzero(np.diff(slot)) + 1
    if model.needs_whole_series(with_intervals):
        cuts = np.unique(np.searchsorted(fits.series, fits.series[cuts - 1], side="right"))
    return [0, *cuts[cuts < len(fits)].tolist(), len(fits)]


def _batches(
    panel: Panel, fits: Windows, request: Request, edges: list[int]
) -> Iterator[tuple[Panel, Windows, Request]]:
    """Each piece with only its own series, so that little travels to a remote worker."""
    own, span = panel, (0, len(panel))
    origin_edges = np.searchsorted(request.fit, edges)
    for piece, first_fit in enumerate(edges[:-1]):
        windows = fits[first_fit : edges[piece + 1]]
        first, stop = int(windows.series[0]), int(windows.series[-1]) + 1
        if (first, stop) != span:
            own, span = panel.take(np.arange(first, stop)), (first, stop)
        shift = panel.offsets[first]
        part = request.of(np.arange(*origin_edges[piece : piece + 2])).moved(-shift)
        yield (
            own,
            Windows(windows.series - first, windows.start - shift, windows.stop - shift),
            part._replace(series=part.series - first, fit=part.fit - first_fit),
        )


def _run_batch(model: Model, panel: Panel, windows: Windows, request: Request) -> Outcome:
    if panel.xreg is not None and request.xreg is None:
        request = request._replace(xreg=_regressors_ahead(panel, panel.xreg, request))
    return forecast_batch(model.run_estimate(panel, windows), panel, request)


def forecast_batch(estimates: Estimates, panel: Panel, request: Request) -> Outcome:
    """Forecast where the fit succeeded, and give every other origin its reason."""
    unfitted = np.isin(request.fit, list(estimates.failures))
    failures = {
        origin: estimates.failures[request.fit[origin]]
        for origin in np.flatnonzero(unfitted).tolist()
    }
    mean, lower, upper = request.blanks()
    fitted = np.flatnonzero(~unfitted)
    if len(fitted):
        forecasts = estimates.forecast(panel, request.of(fitted))
        mean[fitted] = forecasts.mean
        if len(request.levels) and forecasts.lower is not None:
            lower[fitted], upper[fitted] = forecasts.lower, forecasts.upper
        failures |= {int(fitted[row]): failure for row, failure in forecasts.failures.items()}
    failed = list(failures)
    mean[failed] = lower[failed] = upper[failed] = np.nan
    failures = unexplained_gaps(panel, request, mean, estimates.methods) | failures
    mean[np.isinf(mean)] = np.nan
    parameters = [estimates.parameters()]
    return Outcome(mean, lower, upper, estimates.methods, parameters, estimates.notes, failures)


def _regressors_ahead(panel: Panel, xreg: FloatArray, request: Request) -> FloatArray:
    ahead = request.stop[:, None] + np.arange(request.steps[-1])
    inside = ahead < panel.offsets[request.series + 1][:, None]
    return np.where(inside[:, :, None], xreg[np.where(inside, ahead, 0)], np.nan)


def _joined(parts: Sequence[Outcome]) -> Outcome:
    methods: list[str] = []
    notes: dict[int, str] = {}
    failures: dict[int, Failure] = {}
    origins = 0
    for part in parts:
        notes |= {len(methods) + fit: note for fit, note in part.notes.items()}
        failures |= {origins + origin: why for origin, why in sorted(part.failures.items())}
        methods.extend(part.methods)
        origins += len(part.mean)
    mean, lower, upper = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("mean", "lower", "upper")
    )
    blocks = [block for part in parts for block in part.parameter_blocks]
    return Outcome(mean, lower, upper, methods, blocks, notes, failures)
