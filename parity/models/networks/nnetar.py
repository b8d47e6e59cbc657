"""R's `nnetar`: an average of networks on a series' own lags, run forward on its forecasts.

Hyndman and Athanasopoulos (2021), *Forecasting: Principles and Practice*, section 12.4.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal

import numpy as np

from parity.arrays import FloatArray
from parity.data.options import flag, real_number, whole_number
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.models.batch import (
    MISSING_VALUES,
    Estimates,
    Forecasts,
    InSample,
    Parameters,
    Request,
)
from parity.models.networks.ensemble import NO_PARAMETERS, Ensemble, as_table
from parity.models.networks.nnetar_form import Form, as_order, choose_form, read_form
from parity.models.networks.nnetar_paths import MAX_PATH_VALUES, Autoregression
from parity.models.networks.training import OVERFLOWED, Job, NetworkModel, Refusal
from parity.parallel import stop_if_abandoned
from parity.rcompat.network import as_size, describe
from parity.rcompat.random import RandomState
from parity.rcompat.summaries import mean


@dataclass(frozen=True, repr=False)
class NNetAR(NetworkModel):
    """`repeats` networks on `p` lags, `P` seasonal lags and any regressors, as in R's `nnetar`.

    By default `p` is the order of the best linear autoregression, and `size` half the inputs.
    Intervals are simulated on request, from `npaths` paths of normal or `bootstrap` errors.
    """

    r_family: ClassVar[str] = "nnetar"
    takes_xreg: ClassVar[bool] = True

    p: int | None = None
    P: int = 1
    size: int | None = None
    repeats: int = 20
    _: KW_ONLY
    scale_inputs: bool = True
    decay: float = 0.0
    maxit: int = 100
    # R drops it for constant data, and inverts it path by path: so this is no BoxCoxModel.
    lambda_: float | Literal["auto"] | None = None
    seed: int = 1
    npaths: int = 1000
    bootstrap: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lambda_ not in (None, "auto"):
            vars(self)["lambda_"] = real_number('lambda_, unless it is "auto",', self.lambda_)
        vars(self).update(
            p=None if self.p is None else as_order("p", self.p),
            P=as_order("P", self.P),
            size=None if self.size is None else as_size(self.size, self.skip),
            scale_inputs=flag("scale_inputs", self.scale_inputs),
            npaths=whole_number("npaths", self.npaths, most=MAX_PATH_VALUES),
            bootstrap=flag("bootstrap", self.bootstrap),
        )

    def seconds_per_observation(self) -> float:
        return 5e-8 * self.repeats * self.maxit

    def ensembles(self, params: Mapping[str, float]) -> list[Ensemble]:
        form, weights = read_form(params)
        return [form.as_ensemble(weights)]

    def estimate(self, panel: Panel, windows: Windows) -> Estimates:
        return _Estimated(self, panel, windows)

    def restore(self, panel: Panel, params: Mapping[str, float]) -> Estimates:
        options = {"p": self.p, "m": int(panel.periods[0]), "lambda": self.lambda_}
        options["P"] = self.P if panel.periods[0] > 1 else 0
        numbers = {name: it for name, it in options.items() if isinstance(it, int | float)}
        if self.lambda_ == "auto" and "lambda" not in params:
            raise InputError('With lambda_="auto", the parameters must hold the chosen "lambda".')
        form, weights = read_form(numbers | dict(params))
        if form.seasonal_p and form.period != panel.periods[0]:
            raise InputError(
                f"The parameters are for the period {form.period}, but the series has "
                f"{panel.periods[0]}. Pass period={form.period}."
            )
        if (count := len(form.centers) - 1) != len(panel.xreg_names):
            raise InputError(
                f"The networks take {count} inputs besides their lags, but xreg has "
                f"{len(panel.xreg_names)} columns. Check p and P, and pass the same regressors."
            )
        estimates = _NNetAREstimates(self, [form.method])
        estimates.forms[0], estimates.weights[0] = form, weights
        return estimates


class _NNetAREstimates(Estimates):
    """Forms and weights, by fit."""

    def __init__(self, model: NNetAR, methods: list[str]) -> None:
        super().__init__(methods)
        self.model = model
        self.forms: dict[int, Form] = {}
        self.weights: dict[int, FloatArray] = {}

    def train_all(self) -> None:
        """Have every fit's weights, with no simulation drawing from the stream between them."""

    def train_next(self, fit: int, stream: RandomState) -> None:
        """Have this fit's weights, and leave `stream` as R's is after the fit."""

    def parameters(self) -> Parameters:
        self.train_all()
        rows = {fit: self.forms[fit].as_row(weights) for fit, weights in self.weights.items()}
        return as_table([rows.get(fit, NO_PARAMETERS) for fit in range(len(self.methods))])

    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        steps, levels = request.steps, request.levels
        table = np.full((len(request.fit), len(steps), 1 + 2 * len(levels)), np.nan)
        failures = {}
        if not len(levels):
            self.train_all()
        stream = None
        for origin, (series, fit) in enumerate(zip(*request[:2], strict=True)):
            if len(levels) and (stream is None or series != request.series[origin - 1]):
                stream = RandomState(self.model.seed)
            if stream is not None and (origin == 0 or fit != request.fit[origin - 1]):
                self.train_next(int(fit), stream)
            try:
                table[origin] = self._from_origin(panel, request, origin, stream)[steps - 1]
            except Refusal as refusal:
                failures[origin] = refusal.failure
        lower, upper = np.split(table[:, :, 1:], 2, axis=2) if len(levels) else (None, None)
        return Forecasts(table[:, :, 0], lower, upper, failures)

    def in_sample(self, panel: Panel, fit: int) -> InSample:
        form, weights = self.forms[fit], self.weights[fit]
        past = Autoregression(form, weights, *_span(panel, 0, len(panel.values))).past()
        sigma2 = mean(past.errors * past.errors, na_rm=True)
        summary = (
            f"Average of {len(weights)} networks, each of which is\n"
            f"{describe(form.architecture, self.model.decay)}\n\n"
            f"sigma^2 estimated as {sigma2:.4g}"
        )
        if form.lambda_ is not None:
            summary = f"Box-Cox transformation: lambda = {form.lambda_:.4g}\n\n{summary}"
        details = {"lags": form.lags.tolist(), "size": form.architecture.hidden}
        return InSample(past.fitted, past.innovations, summary, sigma2=sigma2, details=details)

    def _from_origin(
        self, panel: Panel, request: Request, origin: int, stream: RandomState | None
    ) -> FloatArray:
        """For every step up to the last: the forecast, the lower bounds and the upper bounds."""
        fit, stop, last = request.fit[origin], request.stop[origin], request.steps[-1]
        if np.isnan(self.weights[fit]).any():
            raise Refusal(*OVERFLOWED)
        known = _span(panel, request.start[origin], stop)
        process = Autoregression(self.forms[fit], self.weights[fit], *known)
        ahead = np.empty((last, 0)) if request.xreg is None else request.xreg[origin]
        table = np.full((last, 1 + 2 * len(request.levels)), np.nan)
        while len(ahead) > 1 and ahead.size and np.isnan(ahead[-1]).all():
            ahead = ahead[:-1]  # the data has ended
        if stream is not None:
            options = self.model.npaths, self.model.bootstrap
            table[: len(ahead), 1:] = np.hstack(
                process.bounds(ahead, request.levels, stream, *options)
            )
        table[: len(ahead), 0] = process.point_forecasts(ahead)
        if np.isnan(table[request.steps - 1, 0]).all():
            raise Refusal(
                MISSING_VALUES,
                f"NNetAR has no forecast for {panel.name(request.series[origin])} from "
                f"{panel.label(stop - 1)}: a regressor or a value at the lags "
                f"{process.form.lags.tolist()} is missing, or outside Box-Cox's range. Fill it.",
            )
        return table


class _Estimated(_NNetAREstimates):
    """A later window's starting weights depend on whether intervals were simulated before it.

    So only each series' first window is trained at once, and the data is kept for the others.
    """

    def __init__(self, model: NNetAR, panel: Panel, windows: Windows) -> None:
        methods = ["NNAR"] * len(windows)
        super().__init__(model, methods)
        self.panel, self.windows = panel, windows
        for fit in range(len(windows)):
            stop_if_abandoned()
            try:
                self.forms[fit] = self._choose(fit)
                methods[fit] = self.forms[fit].method
            except Refusal as refusal:
                self.failures[fit] = refusal.failure
        first_fits = {windows.series[fit]: fit for fit in reversed(self.forms)}.values()
        self._train(self._in_streams(sorted(first_fits)))
        if len(windows) == 1 and self.weights and np.isnan(self.weights[0]).any():
            self.failures[0] = OVERFLOWED

    def train_all(self) -> None:
        if len(self.weights) < len(self.forms):
            self._train(self._in_streams(self.forms))

    def train_next(self, fit: int, stream: RandomState) -> None:
        self._train([(fit, stream)])

    def _choose(self, fit: int) -> Form:
        series, (y, xreg) = self.windows.series[fit], self._window(fit)
        name = self.panel.name(series)
        form, notes = choose_form(self.model, y, xreg, int(self.panel.periods[series]), name)
        self.model.check_size(form.architecture, len(y))
        if notes and not len(form.rows(y, xreg)[0]):  # rows are never lost without a note
            raise Refusal(
                MISSING_VALUES,
                f"Missing values in {name} leave NNetAR no whole row at the lags "
                f"{form.lags.tolist()}. Fill them, or use fewer lags.",
            )
        if notes:
            self.notes[fit] = f"NNetAR did as R does. {' '.join(notes)}"
        return form

    def _window(self, fit: int) -> tuple[FloatArray, FloatArray]:
        return _span(self.panel, self.windows.start[fit], self.windows.stop[fit])

    def _in_streams(self, fits: Iterable[int]) -> Iterator[tuple[int, RandomState]]:
        series = None
        for fit in fits:
            if self.windows.series[fit] != series:
                series, stream = self.windows.series[fit], RandomState(self.model.seed)
            yield fit, stream

    def _train(self, fits: Iterable[tuple[int, RandomState]]) -> None:
        trained = {}

        def jobs() -> Iterator[Job]:
            for fit, stream in fits:
                form = self.forms[fit]
                weights = self.model.draw(stream, form.architecture)
                if fit not in self.weights:
                    trained[fit] = weights
                    yield Job(form.architecture, *form.rows(*self._window(fit))[:2], weights)

        self.model.train(jobs())
        self.weights |= trained


def _span(panel: Panel, start: int, stop: int) -> tuple[FloatArray, FloatArray]:
    """Values and regressors. Without regressors, the second has no columns."""
    xreg = np.empty((stop - start, 0)) if panel.xreg is None else panel.xreg[start:stop]
    return panel.values[start:stop], xreg
