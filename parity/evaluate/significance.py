"""Whether a backtest's differences are more than luck."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import BoolArray, FloatArray
from parity.data.axis import counts_of
from parity.data.options import real_number
from parity.errors import InputError
from parity.evaluate.rows import UNKNOWN, Rows
from parity.evaluate.scores import NAIVE, Scoreboard
from parity.metrics.catalogue import catalogue
from parity.metrics.evaluation import Groups
from parity.metrics.scoring import score
from parity.metrics.tables import NotedFrame
from parity.metrics.terms import actual_direction, forecast_direction
from parity.stats import comparison
from parity.stats.comparison import TestResult

BEATS = "beats the benchmark"
LOSES = "worse than the benchmark"
BETTER_BY_LUCK = "better, but it could be luck"
WORSE_BY_LUCK = "no better, and the gap could be luck"
MIXED = "mixed: absolute and squared errors disagree"
BETTER_UNTESTED = "better, but it cannot be tested"
WORSE_UNTESTED = "no better, and it cannot be tested"
SAME = "the same as the benchmark"
UNDEFINED = "cannot be compared with the benchmark"

NONE_COMPARABLE = "No model can be compared with {benchmark}."
NONE_BETTER = "No model beats {benchmark}."
ONE_BEATS = (
    "{best} beats {benchmark}: its errors are {margin} smaller, which is unlikely to be luck."
)
ONE_CLOSEST = (
    "No model is shown to beat {benchmark}. The errors of {best} are {margin} smaller, "
    "but no test confirms the gain."
)
DEFAULT_BENCHMARK = f"the {NAIVE} forecast"
RATIO_DECIMALS = 10  # a RelMAE that differs by less is a tie, in a spreadsheet too


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows of a test, and the units that it counts: origins, or among many series, series."""

    rows: BoolArray
    units: Groups  # of those rows; each unit is a consecutive run of them
    overlap: int  # how many successive units share some of their future
    across_series: bool

    @staticmethod
    def of(rows: Rows, h: int | None = None, series: Any = None) -> "Sample":
        chosen = np.ones(len(rows), dtype=bool) if h is None else rows.h == h
        if series is not None:
            chosen &= np.asarray(rows.panel.ids == series)[rows.series]
        if not chosen.any():
            asked = {"h": h, "series": series}
            text = " and ".join(f"{key} = {it!r}" for key, it in asked.items() if it is not None)
            raise InputError(f"The backtest has no forecasts with {text}.")
        members = rows.series[chosen]
        across_series = bool(members[0] != members[-1])
        present, codes = np.unique(
            members if across_series else rows.fold[chosen], return_inverse=True
        )
        overlap = 1 if across_series or len(present) == 1 else _overlap(rows, chosen)
        return Sample(chosen, Groups(codes, len(present)), overlap, across_series)

    def unit_means(self, values: FloatArray) -> FloatArray:
        """Each unit's mean of a value by row; NaN if it has none."""
        own = values[self.rows]
        present = ~np.isnan(own)
        with np.errstate(invalid="ignore"):
            return self.units.sums(np.where(present, own, 0.0)) / self.units.sums(present * 1.0)


def _overlap(rows: Rows, chosen: BoolArray) -> int:
    """Of one series' origins: the last step over the distance between them, rounded up."""
    labels = rows.origin_labels[rows.fold[chosen]]
    if (rows.origin == UNKNOWN).all() and not labels.hasnans:
        # With no history, positions pass over the dates that the table lacks. Its labels do not.
        origins, targets = counts_of(labels), counts_of(rows.panel.labels[rows.target[chosen]])
        places = np.searchsorted(np.unique(origins), [origins, targets])
        return int((places[1] - places[0]).max())
    spacing = np.diff(np.unique((rows.target - rows.h)[chosen])).min(initial=np.iinfo(np.int64).max)
    return max(1, -(-int(rows.h[chosen].max()) // int(spacing)))


def _require_forecasts(board: Scoreboard, sample: Sample, *models: str | None) -> None:
    for name in models:
        if np.isnan(board.forecast_of(name)[sample.rows]).all():
            why = "See bt.failures" if name in board.predictions else "It needs the history"
            raise InputError(f"{name or NAIVE} has no forecast to test. {why}.")


def dm_test(
    board: Scoreboard,
    sample: Sample,
    model: str,
    benchmark: str | None,
    alternative: str = "two.sided",
    power: float = 2,
    varestimator: str = "acf",
) -> TestResult:
    if not sample.across_series and not board.rows.h.all():
        raise InputError(
            "The test needs each forecast's origin, to allow for overlap. Give h or origin."
        )
    if not sample.across_series and sample.units.count == 1:
        raise InputError("The test needs forecasts from several origins, and there is one.")
    _require_forecasts(board, sample, model, benchmark)
    scored = board.scored_overall if sample.across_series else board.scored
    actual = np.where(scored, board.rows.actual, np.nan)
    own, rival = (actual - board.forecast_of(name) for name in (model, benchmark))
    differences = sample.unit_means(comparison.loss_differences(own, rival, power))
    result = comparison.diebold_mariano(differences, sample.overlap, alternative, varestimator)
    if sample.across_series:
        return replace(result, method=f"{result.method} across series, taken as independent")
    return result


def pt_test(board: Scoreboard, sample: Sample, model: str, tie_tolerance: float) -> TestResult:
    if sample.across_series:
        raise InputError("The Pesaran-Timmermann test takes one series. Pick it with series=.")
    if len(steps := np.unique(board.rows.h[sample.rows])) > 1:
        raise InputError(
            f"The Pesaran-Timmermann test takes one step. Pick it with h=, from {steps.tolist()}."
        )
    _require_forecasts(board, sample, model, None)
    evaluator = board.evaluator(model, scored=board.scored)
    happened = evaluator.by_row(actual_direction(tie_tolerance))[sample.rows]
    predicted = evaluator.by_row(forecast_direction(tie_tolerance))[sample.rows]
    return comparison.pt_test(happened, predicted, sample.overlap)


def verdict(board: Scoreboard, benchmark: str | None, alpha: float, power: float) -> NotedFrame:
    real_number("alpha", alpha, least=0, most=1)
    real_number("power", power, least=1e-9)
    sample, reference = Sample.of(board.rows), board.forecast_of(benchmark)
    names, relative_mae = list(board.predictions), catalogue()["RelMAE"]
    ratios, statistics, pvalues = np.full((3, len(names)), np.nan)
    reasons: dict[tuple[Any, str], str] = {}
    same, notes = np.zeros(len(names), dtype=bool), []
    for row, name in enumerate(names):
        (ratios[row],), why = score(relative_mae, board.evaluator(name, benchmark=benchmark))
        scored = board.scored_overall
        same[row] = scored.any() and np.array_equal(
            board.forecast_of(name)[scored], reference[scored]
        )
        if why:
            reasons[name, "RelMAE"] = why[0]
        elif not same[row]:
            try:
                test = dm_test(board, sample, name, benchmark, power=power)
            except InputError as error:
                reasons[name, "DM"] = f"undefined: {str(error).rstrip('.')}"
                continue
            statistics[row], pvalues[row] = test.statistic, test.pvalue
            notes += [f"{name}: {test.note}"] * bool(test.note)
    adjusted = comparison.holm(pvalues)
    words = [
        SAME if same[row] else _in_words(ratios[row], statistics[row], adjusted[row] < alpha)
        for row in range(len(names))
    ]
    columns = {"RelMAE": ratios, "DM": statistics, "p": pvalues, "p_adjusted": adjusted}
    table = NotedFrame(columns | {"verdict": words}, pd.Index(names, name="model"))
    headline = _headline(table, benchmark or DEFAULT_BENCHMARK)
    return table.explained(reasons, before=[headline, *notes])


def _in_words(ratio: float, statistic: float, significant: bool) -> str:
    if np.isnan(ratio):
        return UNDEFINED
    ratio = round(ratio, RATIO_DECIMALS)
    if np.isnan(statistic):
        return BETTER_UNTESTED if ratio < 1 else WORSE_UNTESTED
    if not significant:
        return BETTER_BY_LUCK if ratio < 1 else WORSE_BY_LUCK
    if (ratio < 1) != (statistic < 0):
        return MIXED
    return BEATS if ratio < 1 else LOSES


def _headline(table: pd.DataFrame, benchmark: str) -> str:
    ratios = table["RelMAE"].round(RATIO_DECIMALS)
    if ratios.isna().all():
        return NONE_COMPARABLE.format(benchmark=benchmark)
    winners = ratios[table["verdict"] == BEATS]
    contenders = winners if len(winners) else ratios
    best, ratio = contenders.idxmin(), float(contenders.min())
    wording = NONE_BETTER if ratio >= 1 else ONE_BEATS if len(winners) else ONE_CLOSEST
    return wording.format(best=best, benchmark=benchmark, margin=f"{1 - ratio:.1%}")
