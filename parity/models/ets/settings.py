"""What `ETS` and its shorthands ask for, and the forms of model that this allows."""

from itertools import product
from typing import NamedTuple

import numpy as np

from parity.kernels.ets.record import ALPHA, GAMMA, RECORD, Records

WEIGHT_NAMES = ("alpha", "beta", "gamma", "phi")
ABSENT_WEIGHTS = (0.0, 0.0, 0.0, 1.0)  # the values at which a weight has no effect
USUAL_LOWER = (1e-4, 1e-4, 1e-4, 0.8)
USUAL_UPPER = (0.9999, 0.9999, 0.9999, 0.98)


class Form(NamedTuple):
    """One member of the family. Each component is "N", "A" or "M"."""

    error: str
    trend: str
    season: str
    damped: bool

    def __str__(self) -> str:
        return f"ETS({self.error},{self.trend}{'d' * self.damped},{self.season})"

    @property
    def has_weight(self) -> tuple[bool, ...]:
        return True, self.trend != "N", self.season != "N", self.damped

    @property
    def needs_simulation(self) -> bool:
        """Whether its forecast variance has no formula."""
        return self.trend == "M" or (self.error == "A" and self.season == "M")

    def record(self, period: int) -> Records:
        """An array of one record of this form, with no window, weights or states yet."""
        records = np.zeros(1, RECORD)
        record = records[0]
        record.relative, record.compounds, record.scales = (part == "M" for part in self[:3])
        _, record.trended, record.seasonal, record.damped = self.has_weight
        record.period = period if record.seasonal else 1
        record.weights = ABSENT_WEIGHTS
        return records


class Settings(NamedTuple):
    """The options of R's `ets`, checked and hashable. A component may be "Z", for any."""

    error: str
    trend: str
    season: str
    damped: bool | None
    fixed: tuple[float | None, ...]  # in the order of WEIGHT_NAMES
    opt_crit: str
    additive_only: bool
    restrict: bool = True
    allow_multiplicative_trend: bool = False
    lower: tuple[float, ...] = USUAL_LOWER
    upper: tuple[float, ...] = USUAL_UPPER
    bounds: str = "both"
    nmse: int = 3
    ic: str = "aicc"
    simple_start: bool = False  # the shorthands' initial="simple"
    spare_values: int | None = None  # `hw` needs this many values more than a period

    def __str__(self) -> str:
        return str(Form(self.error, self.trend, self.season, bool(self.damped)))

    @property
    def lowest_weight(self) -> float:
        """The least value that alpha or gamma can take."""
        return -np.inf if self.bounds == "admissible" else min(self.lower[ALPHA], self.lower[GAMMA])

    def forbids(self, error: str, trend: str, season: str) -> str | None:
        """Why R will not fit these components, if it will not."""
        if not self.restrict:
            return None
        if self.additive_only and "M" in (error, trend, season):
            return "additive_only and Box-Cox allow no multiplicative component"
        if (error == "A" and "M" in (trend, season)) or (error, trend, season) == ("M", "M", "A"):
            return "its forecasts can have infinite variance"
        return None

    def forms(self) -> list[Form]:
        """The candidates, in R's order: the first one wins a tie."""
        trends = "NAM" if self.allow_multiplicative_trend else "NA"
        choices = product(
            self.error.replace("Z", "AM"),
            self.trend.replace("Z", trends),
            self.season.replace("Z", "NAM"),
            (True, False) if self.damped is None else (self.damped,),
        )
        return [
            Form(error, trend, season, damped)
            for error, trend, season, damped in choices
            if not (damped and trend == "N") and not self.forbids(error, trend, season)
        ]
