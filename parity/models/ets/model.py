"""`ETS`, and what it shares with its shorthands."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from parity.arrays import BoolArray
from parity.data.options import flag, one_of, real_number, whole_number
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.kernels.ets.record import MAX_LOOKAHEAD, PHI
from parity.models.ets.coefficients import record_of
from parity.models.ets.estimates import ETSEstimates
from parity.models.ets.fitting import Fitting, seconds_per_observation
from parity.models.ets.intervals import MAX_DRAWS, Simulation
from parity.models.ets.plan import AMPLE, CRITERIA, plan_for
from parity.models.ets.settings import USUAL_LOWER, USUAL_UPPER, WEIGHT_NAMES, Settings
from parity.models.transformed import BoxCoxModel
from parity.rcompat.random import as_seed
from parity.stats.differencing import is_constant


@dataclass(frozen=True, repr=False)
class Smoothing(BoxCoxModel):
    """A family that `ets` fits. These options are those of R's `forecast.ets`."""

    simulate: bool = field(default=False, kw_only=True)
    bootstrap: bool = field(default=False, kw_only=True)
    npaths: int = field(default=5000, kw_only=True)
    seed: int = field(default=1, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        settings, _ = self._settings, self._simulation
        if reason := settings.forbids(settings.error, settings.trend, settings.season):
            advice = ", or pass restrict=False" if isinstance(self, ETS) else ""
            raise InputError(f"R forbids {settings}: {reason}. Choose other components{advice}.")
        if not settings.forms():
            reason = "damped=True needs a trend" if settings.trend == "N" else "R forbids them all"
            raise InputError(f"No model matches {settings}: {reason}. Choose other components.")

    @abstractmethod
    def settings(self) -> Settings:
        """The options, checked."""

    @cached_property
    def _settings(self) -> Settings:
        return self.settings()

    @cached_property
    def _simulation(self) -> Simulation:
        bootstrap = flag("bootstrap", self.bootstrap)
        npaths = whole_number("npaths", self.npaths, least=2, most=MAX_DRAWS)
        always = flag("simulate", self.simulate) or bootstrap
        return Simulation(always, bootstrap, npaths, as_seed(self.seed))

    def estimate_on_scale(self, panel: Panel, windows: Windows) -> ETSEstimates:
        return self.estimate_transformed(panel, windows, self.constant_windows(panel, windows))

    def estimate_transformed(
        self, panel: Panel, windows: Windows, constant: BoolArray
    ) -> ETSEstimates:
        return Fitting(self._settings, self._simulation, panel, windows).run(constant)

    def restore_on_scale(self, panel: Panel, params: Mapping[str, float]) -> ETSEstimates:
        values, period, settings = panel.values, int(panel.periods[0]), self._settings
        present = min(int(np.count_nonzero(~np.isnan(values))), AMPLE)
        plan = plan_for(settings, period, len(values) > period, present, True)
        classical = not (plan.forms or plan.failure or "s0" in params)
        classical |= self.spots_constants() and is_constant(values)
        form, records = record_of(params, settings, period, classical)
        estimates = ETSEstimates(settings, self._simulation, values, Windows.whole(panel))
        estimates.keep(np.zeros(1, dtype=np.int64), [form], records, classical)
        return estimates

    def seconds_per_observation(self) -> float:
        return seconds_per_observation(self._settings.forms())

    def needs_whole_series(self, with_intervals: bool) -> bool:
        simulates = any(form.needs_simulation for form in self._settings.forms())
        return (with_intervals or self.biasadj) and (simulates or self._simulation.always)


@dataclass(frozen=True, repr=False)
class ETS(Smoothing):
    """Exponential smoothing in state-space form: R's `ets`.

    `model` has a letter each for the error, the trend and the season: A is additive, M
    multiplicative and N none. Z, and `damped=None`, leave the choice to the criterion `ic`.
    A weight that is given is fixed. `lower` and `upper` bound alpha, beta, gamma and phi.
    """

    r_family: ClassVar[str] = "ets"

    model: str = "ZZZ"
    damped: bool | None = None
    alpha: float | None = None
    beta: float | None = None
    gamma: float | None = None
    phi: float | None = None
    additive_only: bool = False
    lower: Sequence[float] = USUAL_LOWER
    upper: Sequence[float] = USUAL_UPPER
    opt_crit: str = "lik"
    nmse: int = 3
    bounds: str = "both"
    ic: str = "aicc"
    restrict: bool = True
    allow_multiplicative_trend: bool = False

    def settings(self) -> Settings:
        if not isinstance(self.model, str) or not re.fullmatch("[AMZ][NAMZ]{2}", self.model):
            raise InputError(
                "model must be three letters: A, M or Z for the error, then N, A, M or Z for the "
                f'trend and for the season, not {self.model!r}. A damped one is "AAN", damped=True.'
            )
        lower, upper = _limits("lower", self.lower), _limits("upper", self.upper)
        for name, low, high in zip(WEIGHT_NAMES, lower, upper, strict=True):
            if low > high:
                raise InputError(
                    f"The lower limit of {name}, {low:g}, is above its upper, {high:g}."
                )
        error, trend, season = tuple(self.model)
        return Settings(
            error,
            trend,
            season,
            damped=None if self.damped is None else flag("damped", self.damped),
            fixed=fixed_weights(self.alpha, self.beta, self.gamma, self.phi),
            opt_crit=one_of("opt_crit", self.opt_crit, CRITERIA),
            additive_only=flag("additive_only", self.additive_only) or self.lambda_ is not None,
            restrict=flag("restrict", self.restrict),
            allow_multiplicative_trend=flag(
                "allow_multiplicative_trend", self.allow_multiplicative_trend
            ),
            lower=lower,
            upper=upper,
            bounds=one_of("bounds", self.bounds, ("both", "usual", "admissible")),
            nmse=whole_number("nmse", self.nmse, most=MAX_LOOKAHEAD),
            ic=one_of("ic", self.ic, ("aicc", "aic", "bic")),
        )

    def spots_constants(self) -> bool:
        return "model" not in self._given


def fixed_weights(*weights: Any) -> tuple[float | None, ...]:
    """Alpha, beta, gamma and phi, each a number or None."""
    pairs = zip(WEIGHT_NAMES, weights, strict=True)
    fixed = tuple(None if value is None else real_number(name, value) for name, value in pairs)
    if (phi := fixed[PHI]) is not None and not 0 < phi <= 1:
        raise InputError(f"phi must lie above 0 and at most 1, not {phi:g}.")
    return fixed


def _limits(name: str, limits: Any) -> tuple[float, ...]:
    numbers = list(limits) if isinstance(limits, Iterable) else [limits]
    if len(numbers) != len(WEIGHT_NAMES):
        raise InputError(
            f"{name} must be 4 numbers, for alpha, beta, gamma and phi, not {limits!r}."
        )
    return tuple(real_number(f"Each limit in {name}", number) for number in numbers)
