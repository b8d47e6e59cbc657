"""`select`: choose a model by its errors from past origins, and forecast with it."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from parity.arrays import IntArray
from parity.data.horizon import default_horizon
from parity.data.options import as_levels, as_steps, whole_number
from parity.data.panel import Panel
from parity.data.validate import as_panel
from parity.data.windows import Windows
from parity.errors import InputError, ParityWarning
from parity.evaluate.contest import Contest, contest_metrics, default_candidates, hold_contest
from parity.evaluate.engine import named_models
from parity.evaluate.selection import Selection
from parity.evaluate.winners import Winners
from parity.models.base import Model
from parity.models.batch import Estimates
from parity.parallel import using


@dataclass(frozen=True, repr=False)
class Select(Model):
    """`select` as a model: each training window holds its own contest.

    In a backtest, `h` defaults to the steps being forecast. A series with neither a calendar nor a
    period has one detected. `level` is for a metric that scores intervals.
    """

    h: Any = None
    candidates: Any = None
    folds: int = 3
    metric: Any = "RMSE"
    level: Any = None

    def __post_init__(self) -> None:
        if self.h is not None:
            as_steps(self.h)
        whole_number("folds", self.folds)
        contest_metrics(self.metric, as_levels(self.level))
        self._candidates()

    def _candidates(self) -> Mapping[str, Model]:
        return default_candidates() if self.candidates is None else named_models(self.candidates)

    def for_steps(self, steps: IntArray) -> Self:
        return self if self.h is not None else self.with_options(h=steps.tolist())

    def seconds_per_observation(self) -> float:
        models = self._candidates().values()
        return (self.folds + 1) * sum(model.seconds_per_observation() for model in models)

    def contest(self, panel: Panel) -> tuple[Contest, Winners]:
        steps = as_steps(default_horizon(int(panel.periods[0])) if self.h is None else self.h)
        folds, levels = whole_number("folds", self.folds), as_levels(self.level)
        contest = hold_contest(panel, self._candidates(), steps, folds, self.metric, levels)
        return contest, Winners(contest, steps)

    def estimate(self, panel: Panel, windows: Windows) -> Estimates:
        return self.contest(panel.spans(windows.series, windows.start, windows.stop))[1]


def select(
    y: Any,
    h: Any,
    candidates: Any = None,
    *,
    folds: int = 3,
    metric: Any = "RMSE",
    level: Any = None,
    period: int | None = None,
    n_jobs: int | None = None,
    id: str | None = None,
    time: str | None = None,
    value: str | None = None,
    gaps: str = "error",
) -> Selection:
    """Rank candidates by `metric` on the last `folds` origins, `h` apart, and refit the best.

    `metric` is a name, a cost or a Metric; one that scores intervals needs their `level`. Each
    series of a long frame gets its own winner.
    """
    steps = as_steps(h)
    model = Select(steps.tolist(), candidates, folds, metric, level)
    panel = as_panel(y, period=period, id=id, time=time, value=value, gaps=gaps)
    with using(n_jobs):
        selection = Selection(*model.contest(panel), steps, folds)
    if not selection.winners.winners:
        raise InputError(selection.winners.failures[0].message)
    for note in selection.notes:
        warnings.warn(note, ParityWarning, stacklevel=2)
    return selection
