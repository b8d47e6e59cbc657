"""A network for each step ahead, on lagged levels and differences: the direct strategy."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from parity.arrays import FloatArray
from parity.data.options import flag, whole_number
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.kernels.network_driver import Architecture
from parity.models.batch import (
    MISSING_VALUES,
    Estimates,
    Failure,
    Forecasts,
    InSample,
    Parameters,
    Request,
)
from parity.models.networks.direct_rows import Lags, Steps, as_row, averaged_outputs, read_ensembles
from parity.models.networks.ensemble import NO_PARAMETERS, Ensemble, as_table
from parity.models.networks.training import OVERFLOWED, Job, NetworkModel, Refusal
from parity.rcompat.network import MAX_WEIGHTS, as_size, describe
from parity.rcompat.random import RandomState
from parity.rcompat.summaries import mean

ONE_STEP: Steps = (1,)


@dataclass(frozen=True, repr=False)
class DirectNNet(NetworkModel):
    """R's `nnet` on the last `lags` levels and `diffs` first differences, with `size` hidden units.

    A forecast trains a network for each step that it asks for, or with `multi_output` one network
    for all of them. `repeats` networks are averaged. Each step has its own random stream, which
    starts from `seed` for each series. There are no intervals.
    """

    r_family: ClassVar[str] = "direct_nnet"

    lags: int = 6
    diffs: int = 6
    size: int = 7
    maxit: int = 100
    decay: float = 0.0
    repeats: int = 1
    seed: int = 1
    multi_output: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(
            lags=whole_number("lags", self.lags, least=0, most=MAX_WEIGHTS),
            diffs=whole_number("diffs", self.diffs, least=0, most=MAX_WEIGHTS),
            size=as_size(self.size, self.skip),
            multi_output=flag("multi_output", self.multi_output),
        )
        if not self.lags + self.diffs:
            raise InputError("lags and diffs are both 0, so the network has no input. Raise one.")
        self.check_size(self.architecture(1), rows=0)

    def architecture(self, outputs: int) -> Architecture:
        return Architecture(self.lags + self.diffs, self.size, outputs, self.skip)

    def seconds_per_observation(self) -> float:
        return self.repeats * self.maxit * self.architecture(1).seconds_per_iteration(100) / 100

    def ensembles(self, params: Mapping[str, float]) -> list[Ensemble]:
        return read_ensembles(Lags(self.lags, self.diffs), params)

    def estimate(self, panel: Panel, windows: Windows) -> Estimates:
        return _Estimated(self, panel, windows)

    def restore(self, panel: Panel, params: Mapping[str, float]) -> Estimates:
        return _Loaded(self, self.ensembles(params))


class _DirectEstimates(Estimates):
    def __init__(self, model: DirectNNet, size: int, count: int) -> None:
        super().__init__([f"DirectNNet({model.lags},{model.diffs},{size})"] * count)
        self.model = model
        self.lags = Lags(model.lags, model.diffs)
        self.networks: dict[Steps, list[Ensemble | Failure]] = {}  # by the steps served, then fit
        self.reported: list[Steps] = []  # whose parameters are shown

    @abstractmethod
    def prepare(self, steps: Steps) -> list[Steps]:
        """Have networks for these steps, and return their keys."""

    @abstractmethod
    def for_training_data(self, fit: int) -> Ensemble:
        """The networks whose fitted values stand for the fit."""

    def parameters(self) -> Parameters:
        by_fit = zip(*(self.networks[key] for key in self.reported), strict=True)
        rows = []
        for outcomes in by_fit:
            try:
                rows.append(as_row([_usable(each) for each in outcomes]))
            except Refusal:
                rows.append(NO_PARAMETERS)
        return as_table(rows)

    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        steps = tuple(request.steps.tolist())
        keys = self.prepare(steps)
        means = np.full((len(request.fit), len(steps)), np.nan)
        failures = {}
        for origin, (series, fit, stop) in enumerate(zip(*request[:2], request.stop, strict=True)):
            try:
                ensembles = [_usable(self.networks[key][fit]) for key in keys]
                x = self._latest(panel, series, stop)
            except Refusal as refusal:
                failures[origin] = refusal.failure
                continue
            by_step = {
                step: value
                for each in ensembles
                for step, value in zip(each.steps, averaged_outputs(each, x)[0], strict=True)
            }
            means[origin] = [by_step[step] for step in steps]
        return Forecasts(means, failures=failures)

    def in_sample(self, panel: Panel, fit: int) -> InSample:
        ensemble = self.for_training_data(fit)
        step, values = ensemble.steps[0], panel.values
        fitted = np.full(len(values), np.nan)
        origins = np.arange(self.lags.reach, len(values) - step)
        fitted[origins + step] = averaged_outputs(ensemble, self.lags.at(values, origins))[:, 0]
        residuals = values - fitted
        sigma2 = mean(residuals * residuals, na_rm=True)
        count = len(ensemble.weights)
        summary = (
            f"Inputs: {self.lags.levels} levels and {self.lags.differences} differences, scaled\n"
            f"At step {step}{f', the average of {count} networks, each' * (count > 1)}: "
            f"{describe(ensemble.architecture, self.model.decay)}\n\n"
            f"sigma^2 estimated as {sigma2:.4g}"
        )
        return InSample(fitted, residuals, summary, sigma2=sigma2)

    def _latest(self, panel: Panel, series: int, stop: int) -> FloatArray:
        """The inputs at an origin."""
        first, needed = stop - 1 - self.lags.reach, self.lags.reach + 1
        if first < panel.offsets[series] or np.isnan(panel.values[first:stop]).any():
            raise Refusal(
                MISSING_VALUES,
                f"DirectNNet forecasts from the last {needed} values, but {panel.name(series)} "
                f"lacks some of those up to {panel.label(stop - 1)}. Fill them, or use fewer lags.",
            )
        return self.lags.at(panel.values, np.array([stop - 1]))


class _Estimated(_DirectEstimates):
    """Networks are trained when a forecast first asks for their steps, so the data is kept."""

    def __init__(self, model: DirectNNet, panel: Panel, windows: Windows) -> None:
        super().__init__(model, model.size, len(windows))
        self.panel, self.windows = panel, windows
        for fit in np.flatnonzero(windows.lengths == panel.lengths[windows.series]).tolist():
            try:  # a fit to a whole series speaks at once, and not at its first forecast
                self._job(fit, ONE_STEP, RandomState(model.seed))
            except Refusal as refusal:
                if refusal.failure.cause != MISSING_VALUES:  # other steps may have whole rows
                    self.failures[fit] = refusal.failure

    def prepare(self, steps: Steps) -> list[Steps]:
        self.reported = [steps] if self.model.multi_output else [(step,) for step in steps]
        if steps[-1] + self.lags.reach >= self.panel.lengths.max():
            self.reported = self.reported[-1:]  # every origin fails on it, so the rest can wait
        self._train(self.reported)
        return self.reported

    def parameters(self) -> Parameters:
        if not self.reported:
            self.prepare(ONE_STEP)
        return super().parameters()

    def for_training_data(self, fit: int) -> Ensemble:
        self._train([ONE_STEP])
        return _usable(self.networks[ONE_STEP][fit])

    def _train(self, keys: list[Steps]) -> None:
        new: dict[Steps, list[Ensemble | Failure]] = {
            key: [] for key in keys if key not in self.networks
        }
        self.model.train(job for key, found in new.items() for job in self._jobs(key, found))
        self.networks |= new

    def _jobs(self, steps: Steps, found: list[Ensemble | Failure]) -> Iterator[Job]:
        """Each window's job, in the order of the random stream. `found` collects the outcomes."""
        for fit, series in enumerate(self.windows.series):
            if fit == 0 or series != self.windows.series[fit - 1]:
                stream = RandomState(self.model.seed)
            try:
                ensemble, job = self._job(fit, steps, stream)
            except Refusal as refusal:
                found.append(refusal.failure)
            else:
                found.append(ensemble)
                yield job

    def _job(self, fit: int, steps: Steps, stream: RandomState) -> tuple[Ensemble, Job]:
        panel, windows, shape = self.panel, self.windows, self.model.architecture(len(steps))
        series, start, stop = windows.series[fit], windows.start[fit], windows.stop[fit]
        self.model.check_size(shape, int(stop - start))
        rows = self.lags.training_rows(panel, series, start, stop, steps)
        if rows.dropped:
            self.notes[fit] = "DirectNNet left out the training rows that have missing values."
        weights = self.model.draw(stream, shape)
        ensemble = Ensemble(steps, self.lags.inputs, rows.centers, rows.scales, shape, weights)
        return ensemble, Job(shape, rows.x, rows.y, weights)


class _Loaded(_DirectEstimates):
    def __init__(self, model: DirectNNet, ensembles: list[Ensemble]) -> None:
        super().__init__(model, ensembles[0].architecture.hidden, 1)
        self.first = ensembles[0]
        self.networks = {each.steps: [each] for each in ensembles}
        self.reported = list(self.networks)

    def prepare(self, steps: Steps) -> list[Steps]:
        served = sorted({step for key in self.networks for step in key})
        if lacking := sorted(set(steps) - set(served)):
            raise InputError(
                f"The loaded networks forecast the steps {served}, and not step {lacking[0]}. "
                f"Ask for h={served}."
            )
        return self.reported

    def for_training_data(self, fit: int) -> Ensemble:
        return self.first


def _usable(outcome: Ensemble | Failure) -> Ensemble:
    if isinstance(outcome, Failure):
        raise Refusal(*outcome)
    if np.isnan(outcome.weights).any():
        raise Refusal(*OVERFLOWED)
    return outcome
