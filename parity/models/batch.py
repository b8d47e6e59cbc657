"""What a model receives and returns. Everything is a batch, and a single fit is a batch of one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.data.panel import Panel
from parity.data.windows import Windows


class Failure(NamedTuple):
    """Why a fit or forecast gave nothing. Failures are counted by `cause`, a few fixed words."""

    cause: str
    message: str


TOO_SHORT = "too short"
NOT_POSITIVE = "not positive"
NO_PERIOD = "no period"
MISSING_VALUES = "missing values"
NOT_ESTIMABLE = "not estimable"
NO_FORECAST = "no forecast"


class Request(NamedTuple):
    """Forecasts wanted: `series`, `fit`, `start` and `stop` have one entry an origin, in order.

    An origin uses the parameters of row `fit` of the Estimates, which never is a failed row. Its
    state runs over the positions from `start`, where that fit's window starts, up to but not
    including `stop`. That lies past the window's end when the parameters are frozen.
    """

    series: IntArray
    fit: IntArray
    start: IntArray
    stop: IntArray
    steps: IntArray  # ascending, from 1; not always consecutive
    levels: FloatArray  # in percent, ascending; empty for no intervals
    xreg: FloatArray | None = None  # origins x steps[-1] x columns; NaN past the data's end

    @staticmethod
    def at_the_end(
        panel: Panel, steps: IntArray, levels: FloatArray, xreg: FloatArray | None = None
    ) -> "Request":
        """One origin a series, after all of its data, each with the fit of the same number."""
        series = np.arange(len(panel))
        return Request(series, series, panel.offsets[:-1], panel.offsets[1:], steps, levels, xreg)

    def of(self, origins: IntArray) -> "Request":
        """The request for these origins alone."""
        return self._replace(
            series=self.series[origins],
            fit=self.fit[origins],
            start=self.start[origins],
            stop=self.stop[origins],
            xreg=None if self.xreg is None else self.xreg[origins],
        )

    def blanks(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """The means and the lower and upper bounds that answer it, all missing."""
        mean = np.full((len(self.fit), len(self.steps)), np.nan)
        lower, upper = np.full((2, *mean.shape, len(self.levels)), np.nan)
        return mean, lower, upper

    def by_fit(self) -> tuple[Windows, IntArray]:
        """For each fit, the span that holds what its origins know; and each origin's span.

        A copy of these spans grows with the fits. One for each origin would grow with their square.
        """
        is_first = np.diff(self.fit, prepend=-1) != 0
        spans = Windows(
            self.series[is_first], self.start[is_first], self.stop[np.roll(is_first, -1)]
        )
        return spans, np.cumsum(is_first) - 1

    def moved(self, shift: IntArray) -> "Request":
        """The request for a copy of the data, in which each origin lies `shift` further on."""
        return self._replace(start=self.start + shift, stop=self.stop + shift)


class Forecasts(NamedTuple):
    """`mean` is origins x steps; bounds are origins x steps x levels, or None without intervals."""

    mean: FloatArray
    lower: FloatArray | None = None
    upper: FloatArray | None = None
    failures: Mapping[int, Failure] = {}  # by origin

    @staticmethod
    def around(mean: FloatArray, errors: FloatArray, quantiles: FloatArray) -> "Forecasts":
        """With bounds that lie `quantiles` standard errors to either side."""
        centre, margin = mean[:, :, None], errors[:, :, None] * quantiles
        return Forecasts(mean, centre - margin, centre + margin)


def normal_quantiles(levels: FloatArray) -> FloatArray:
    """Half the width of each level's interval, in standard errors."""
    normal = NormalDist()
    return np.array([normal.inv_cdf(0.5 + level / 200) for level in levels.tolist()])


class Parameters(NamedTuple):
    """A row a fit and a column a name, with NaN where a fit lacks that parameter."""

    names: Sequence[str]
    values: FloatArray

    def of(self, fit: int) -> dict[str, float]:
        pairs = zip(self.names, self.values[fit].tolist(), strict=True)
        return {name: value for name, value in pairs if value == value}

    @staticmethod
    def from_rows(rows: Sequence[Mapping[str, float]]) -> "Parameters":
        return Parameters.stacked(
            [Parameters(list(row), np.array([list(row.values())], dtype=float)) for row in rows]
        )

    @staticmethod
    def stacked(tables: Sequence["Parameters"]) -> "Parameters":
        names = dict.fromkeys(name for table in tables for name in table.names)
        column = {name: index for index, name in enumerate(names)}
        values = np.full((sum(len(table.values) for table in tables), len(names)), np.nan)
        row = 0
        for table in tables:
            columns = [column[name] for name in table.names]
            values[row : row + len(table.values), columns] = table.values
            row += len(table.values)
        return Parameters(list(names), values)


@dataclass(frozen=True)
class InSample:
    """One fit on its own data. What a family lacks stays None."""

    fitted: FloatArray
    residuals: FloatArray  # innovations
    summary: str = ""  # what R prints between the method and the training accuracy
    loglik: float | None = None
    aic: float | None = None
    aicc: float | None = None
    bic: float | None = None
    sigma2: float | None = None
    bias_variance: float | None = None  # for Box-Cox's bias adjustment, if that is not sigma2
    details: Mapping[str, Any] = field(default_factory=dict)


class Estimates(ABC):
    """The parameters of a batch of fits, a row a window. They hold no positions of the panel."""

    def __init__(self, methods: Sequence[str]) -> None:
        self.methods = methods  # what really ran, as R labels it
        self.failures: dict[int, Failure] = {}
        self.notes: dict[int, str] = {}  # substitutions, of which the user is warned

    def frozen(self) -> "Estimates":
        """These estimates as `apply` uses them: given, and not estimated from its data."""
        return self

    @abstractmethod
    def parameters(self) -> Parameters:
        """Every fit's parameters under R's names. A backtest asks after it has forecast."""

    @abstractmethod
    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        """Forecast from each origin, reading no value at or after its `stop`."""

    @abstractmethod
    def in_sample(self, panel: Panel, fit: int) -> InSample:
        """Run one fit over all of a one-series panel, which starts where its window did."""
