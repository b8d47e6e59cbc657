"""Ranking candidate models on each series by their errors from its last few origins."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.data.panel import Panel
from parity.data.split import Split
from parity.evaluate.backtest import run_backtest
from parity.evaluate.result import Backtest
from parity.metrics.evaluation import Groups
from parity.metrics.metric import Metric
from parity.metrics.scoring import resolve_metrics, score
from parity.models.arima.auto import AutoARIMA
from parity.models.base import Model
from parity.models.baselines import LinearTrend, Naive, SeasonalNaive
from parity.models.batch import NO_PERIOD, TOO_SHORT, Failure
from parity.models.ets import ETS
from parity.stats.period import detect_period

ALWAYS_REPORTED = ("RMSE", "MAE", "sMAPE")
FEWEST_TO_TRAIN_ON = 4
UNDEFINED_SCORE = "undefined score"


def default_candidates() -> dict[str, Model]:
    """Simplest first, since the earlier of two equal scores wins."""
    return {
        "naive": Naive(),
        "seasonal_naive": SeasonalNaive(),
        "ses": ETS("ANN"),
        "linear_trend": LinearTrend(),
        "holt": ETS("AAN", damped=False),
        "damped_holt": ETS("AAN", damped=True),
        "holt_winters_additive": ETS("AAA", damped=False),
        "holt_winters_multiplicative": ETS("MAM", damped=False),
        "arima": AutoARIMA(),
    }


def contest_metrics(metric: Any, levels: FloatArray) -> list[Metric]:
    """The metric that ranks comes first."""
    chosen = resolve_metrics([metric], levels)
    return resolve_metrics([*chosen, *ALWAYS_REPORTED])


@dataclass(frozen=True, eq=False)
class Contest:
    panel: Panel  # with the periods that were used
    candidates: Mapping[str, Model]
    metrics: list[Metric]
    levels: FloatArray  # of the intervals that are scored
    folds: IntArray  # by series: how many really ran
    scores: FloatArray  # series x candidates x metrics
    rejected: dict[tuple[int, int], Failure]  # by series and candidate
    backtests: list[Backtest]  # one for each number of folds

    def order(self) -> IntArray:
        """Each series' candidates from the best, then -1 for each that was rejected."""
        loss = self.metrics[0].loss(self.scores[:, :, 0])
        order = np.argsort(loss, axis=1, kind="stable")
        return np.where(np.isnan(np.take_along_axis(loss, order, axis=1)), -1, order)


def hold_contest(
    panel: Panel,
    candidates: Mapping[str, Model],
    steps: IntArray,
    folds: int,
    metric: Any,
    levels: FloatArray,
) -> Contest:
    """Score every candidate on every series, or reject it there with a reason."""
    horizon, metrics = int(steps[-1]), contest_metrics(metric, levels)
    counts = _folds_that_fit(panel, horizon, folds)
    if pd.api.types.is_integer_dtype(panel.labels) and not panel.periods_given:
        # Only from the first training window: nothing that a fold is scored on may decide this.
        stops = panel.offsets[1:] - counts * horizon
        spans = zip(panel.offsets[:-1], stops, strict=True)
        periods = [detect_period(panel.values[start:stop]) for start, stop in spans]
        panel = replace(panel, periods=np.array(periods))
    scores = np.full((len(panel), len(candidates), len(metrics)), np.nan)
    contest = Contest(panel, candidates, metrics, levels, counts, scores, {}, [])
    for series in np.flatnonzero(counts == 0).tolist():
        failure = _too_short(panel, series, horizon)
        contest.rejected.update({(series, index): failure for index in range(len(candidates))})
    for count in np.unique(counts[counts > 0]).tolist():
        split = Split(tuple(steps.tolist()), folds=count, step=horizon)
        _score_series(contest, np.flatnonzero(counts == count), split)
    return contest


def _folds_that_fit(panel: Panel, horizon: int, folds: int) -> IntArray:
    """Fewer folds run rather than leave the seasonal candidates under two cycles to train on."""
    least = max(horizon, FEWEST_TO_TRAIN_ON)
    possible = np.clip((panel.lengths - least) // horizon, 0, folds)
    seasonal = (panel.lengths - 2 * panel.periods) // horizon
    return np.where(seasonal > 0, np.minimum(possible, seasonal), possible)


def _too_short(panel: Panel, series: int, horizon: int) -> Failure:
    least = max(horizon, FEWEST_TO_TRAIN_ON)
    return Failure(
        TOO_SHORT,
        f"{panel.name(series)} has {panel.lengths[series]} observations, but choosing a model for "
        f"a horizon of {horizon} needs {least + horizon}: {least} to train on and {horizon} to "
        "test on. Shorten the horizon, or give more data.",
    )


def _score_series(contest: Contest, members: IntArray, split: Split) -> None:
    panel = contest.panel.take(members)
    backtest = run_backtest(panel, contest.candidates, split, contest.levels)
    contest.backtests.append(backtest)
    rows, run = backtest.rows, backtest.own_run("Selection")
    groups, has_actual = Groups(rows.series, len(panel)), ~np.isnan(rows.actual)
    for index, (name, model) in enumerate(contest.candidates.items()):
        # A candidate that fails any fold is out, so all that remain are scored on the same rows.
        failures = reversed(list(run.outcomes[name].failures.items()))
        rejected = {int(rows.windows.series[origin]): why for origin, why in failures}
        if isinstance(model, SeasonalNaive):
            flat = np.flatnonzero(panel.periods == 1).tolist()
            rejected |= {series: _no_period(panel, series) for series in flat}
        evaluator = backtest.evaluator(name, groups, scored=has_actual)
        results = [score(metric, evaluator) for metric in contest.metrics]
        for series, reason in results[0].reasons.items():
            message = f"Its {contest.metrics[0].name} on {panel.name(series)} is {reason}."
            rejected.setdefault(series, Failure(UNDEFINED_SCORE, message))
        contest.scores[members, index] = np.column_stack([result.values for result in results])
        contest.scores[members[list(rejected)], index] = np.nan
        contest.rejected.update({(int(members[s]), index): why for s, why in rejected.items()})


def _no_period(panel: Panel, series: int) -> Failure:
    return Failure(
        NO_PERIOD, f"{panel.name(series)} has no seasonal period. If it has, give period=."
    )
