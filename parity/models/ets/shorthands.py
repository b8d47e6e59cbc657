"""R's `ses`, `holt` and `hw`. Unlike `ets`, they minimise the mean squared error."""

import warnings
from dataclasses import dataclass
from typing import ClassVar

from parity.data.options import flag, one_of
from parity.errors import ParityWarning
from parity.models.ets.model import Smoothing, fixed_weights
from parity.models.ets.settings import Settings

SPARE_FOR_SEASON = 3  # `hw` needs this many values more than a period


@dataclass(frozen=True, repr=False)
class SES(Smoothing):
    """Simple exponential smoothing. `initial="simple"` starts from the first value."""

    r_family: ClassVar[str] = "ses"

    initial: str = "optimal"
    alpha: float | None = None

    def settings(self) -> Settings:
        fixed = fixed_weights(self.alpha, None, None, None)
        return _settings(self, "NN", False, self.initial, fixed)


@dataclass(frozen=True, repr=False)
class Holt(Smoothing):
    """Holt's trend method. `exponential=True` makes the trend and the errors multiplicative."""

    r_family: ClassVar[str] = "holt"

    damped: bool = False
    initial: str = "optimal"
    exponential: bool = False
    alpha: float | None = None
    beta: float | None = None
    phi: float | None = None

    def settings(self) -> Settings:
        trend = "M" if flag("exponential", self.exponential) else "A"
        fixed = fixed_weights(self.alpha, self.beta, None, self.phi)
        return _settings(self, f"{trend}N", self.damped, self.initial, fixed)


@dataclass(frozen=True, repr=False)
class HoltWinters(Smoothing):
    """The Holt-Winters seasonal method: R's `hw`, which is not `stats::HoltWinters`."""

    r_family: ClassVar[str] = "hw"

    seasonal: str = "additive"
    damped: bool = False
    initial: str = "optimal"
    exponential: bool = False
    alpha: float | None = None
    beta: float | None = None
    gamma: float | None = None
    phi: float | None = None

    def settings(self) -> Settings:
        trend = "M" if flag("exponential", self.exponential) else "A"
        season = one_of("seasonal", self.seasonal, ("additive", "multiplicative"))[0].upper()
        fixed = fixed_weights(self.alpha, self.beta, self.gamma, self.phi)
        settings = _settings(self, trend + season, self.damped, self.initial, fixed)
        return settings._replace(spare_values=SPARE_FOR_SEASON)


def _settings(
    model: Smoothing, components: str, damped: bool, initial: str, fixed: tuple[float | None, ...]
) -> Settings:
    simple = one_of("initial", initial, ("optimal", "simple")) == "simple"
    if flag("damped", damped) and simple:
        message = 'A damped trend needs initial="optimal". As in R, that is used instead.'
        warnings.warn(message, ParityWarning, stacklevel=7)
        simple = False
    trend, season = tuple(components)
    error = "M" if season == "M" or components == "MN" else "A"
    transformed = model.lambda_ is not None
    return Settings(
        error,
        trend,
        season,
        damped,
        fixed,
        "mse",
        transformed,
        restrict=not simple,
        simple_start=simple,
    )
