"""The first two stages: the data as R holds it, and where R cuts it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import IntArray, concatenated_ranges
from parity.check.findings import Finding, pooled_by_quantity
from parity.check.judge import judge_labels, judge_numbers
from parity.check.results import DATA, WINDOWS
from parity.check.tolerances import EVERY_BIT
from parity.data.panel import Panel
from parity.evaluate.result import Backtest

Cuts = Sequence[Mapping[str, Any]]  # R's answer, for each chosen series


def name_position(panel: Panel, position: int) -> str:
    label = panel.label(position)
    return label if len(panel) == 1 else f"{panel.name(panel.series_at(position))} {label}"


def name_row(table: pd.DataFrame, columns: Sequence[str], first: int, at: int) -> str:
    return ", ".join(f"{column} {table[column].iloc[first + at]}" for column in columns)


def judge_data(panel: Panel, chosen: IntArray, cuts: Cuts) -> list[Finding]:
    positions = concatenated_ranges(panel.offsets[chosen], panel.lengths[chosen])
    values = np.hstack([cut["values"] for cut in cuts])
    periods = [cut["period"] for cut in cuts]

    def where(at: int) -> str:
        return name_position(panel, int(positions[at]))

    def series(at: int) -> str:
        return panel.name(int(chosen[at]))

    return [
        judge_numbers(
            "values", panel.values[positions], values, EVERY_BIT, None, where, stage=DATA
        ),
        judge_labels("period", panel.periods[chosen].tolist(), periods, series, stage=DATA),
    ]


def judge_windows(backtest: Backtest, chosen: IntArray, cuts: Cuts) -> list[Finding]:
    """The dates in `forecasts` and `folds`, and the windows that scale MASE, against R's."""
    panel, rows = backtest.panel, backtest.rows
    by_origin, by_row, by_fit = _tables_from_r(panel, chosen, cuts)
    windows = rows.windows[np.isin(rows.windows.series, chosen)]
    scaling = {"train_start": windows.start, "train_end": windows.stop - 1}
    ours = pd.DataFrame({name: panel.labels[at] for name, at in scaling.items()})
    findings = []
    for model in backtest.predictions:
        findings += _judge_table("", rows_of(backtest.forecasts, panel, chosen, model), by_row)
        findings += _judge_table("fits' ", rows_of(fits_of(backtest), panel, chosen, model), by_fit)
    findings += _judge_table("MASE's ", ours, by_origin)
    return pooled_by_quantity(findings)


def fits_of(backtest: Backtest) -> pd.DataFrame:
    """`folds`, less the rows that stand for a series with no room for an origin."""
    return backtest.folds[backtest.folds["n_train"] > 0]


def rows_of(table: pd.DataFrame, panel: Panel, chosen: IntArray, model: str) -> pd.DataFrame:
    return table[(table["model"] == model) & table["series"].isin(panel.ids[chosen])]


def _judge_table(prefix: str, ours: pd.DataFrame, theirs: pd.DataFrame) -> list[Finding]:
    def where(at: int) -> str:
        return f"row {at + 1:,}" + (f" ({ours['series'].iloc[at]})" if "series" in ours else "")

    judge = partial(judge_labels, where=where, stage=WINDOWS)
    return [
        judge_numbers(name, ours[name], theirs[name], EVERY_BIT, None, where, stage=WINDOWS)
        if name == "actual"
        else judge(prefix + str(name), pd.Index(ours[name]), pd.Index(theirs[name]))
        for name in theirs
    ]


def _tables_from_r(panel: Panel, chosen: IntArray, cuts: Cuts) -> list[pd.DataFrame]:
    """With a row for each origin, for each forecast, and for each fit."""

    def column(part: str, name: str, is_position: bool = True) -> Any:
        shifts = panel.offsets[chosen] - 1 if is_position else np.zeros_like(chosen)
        pieces = [cut[part][name] + shift for cut, shift in zip(cuts, shifts, strict=True)]
        joined = np.hstack(pieces)
        return panel.labels[joined.astype(np.int64)] if is_position else joined

    spans = ("train_start", "train_end")
    by_origin = {name: column("origins", name) for name in spans}
    by_row = {name: column("rows", name) for name in ("origin", "target")}
    by_row |= {"h": column("rows", "h", False), "actual": column("rows", "actual", False)}
    by_fit = {name: column("fits", name) for name in ("origin", "last_origin", *spans)}
    return [pd.DataFrame(table) for table in (by_origin, by_row, by_fit)]
