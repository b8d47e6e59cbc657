"""What the sheets that work a model out at one origin share: the case, Box-Cox and the tie."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from openpyxl.utils import get_column_letter

from parity.arrays import FloatArray, IntArray
from parity.check.tolerances import typical_size
from parity.data.labels import label_text
from parity.data.panel import Panel
from parity.errors import InputError
from parity.excel.cells import Sheet, Table, if_numbers
from parity.excel.subject import Subject, as_text
from parity.excel.terms import Source
from parity.models.base import Model

TIE_TOLERANCE = 1e-9
RIGHT_SIDE = 11  # the column where the long table starts
TIED, UNTIED = "Ties out", "Does not tie out"


@dataclass(frozen=True, eq=False)
class Case:
    """One model at one origin. `start` and `stop` are the positions of its training window."""

    name: str
    model: Model
    method: str
    params: Mapping[str, float]
    panel: Panel
    start: int
    stop: int
    origin: int
    steps: IntArray
    forecasts: FloatArray  # by step
    targets: Any  # the labels of steps 1, 2, ...
    has_intervals: bool
    regressors: FloatArray | None  # for steps 1, 2, ...
    cells: list[str] | None = None  # by step: the backtest's own forecast

    @property
    def series(self) -> int:
        return self.panel.series_at(self.origin)

    def span(self, start: int, stop: int) -> Panel:
        return self.panel.spans(*np.array([[self.series], [start], [stop]]))


def case_of_fit(subject: Subject, forecast: pd.DataFrame, regressors: FloatArray | None) -> Case:
    fit, end = subject.fit, len(subject.panel.values)
    assert fit is not None
    return Case(
        name=fit.method,
        model=fit.model,
        method=fit.method,
        params=fit.estimates.parameters().of(0),
        panel=fit.panel,
        start=0,
        stop=end,
        origin=end - 1,
        steps=np.arange(len(forecast)) + 1,
        forecasts=forecast["mean"].to_numpy(),
        targets=as_text(forecast.index),
        has_intervals=forecast.shape[1] > 1,
        regressors=regressors,
    )


def chosen_folds(subject: Subject, origin: Any, series: Any) -> IntArray:
    """The folds of one series, or the one of them that has that origin."""
    rows, panel = subject.rows, subject.panel
    number = int(rows.series[0])
    if series is not None:
        found = np.flatnonzero(subject.series_names == str(series))
        if not np.isin(found, rows.series).any():
            raise InputError(
                f"No series {series!r} has forecasts. The first is {panel.name(number)}."
            )
        number = int(found[0])
    folds = np.flatnonzero(rows.windows.series == number)
    if origin is None:
        return folds
    position = panel.last_at_or_before(origin)[number]
    if position not in rows.origin[folds]:
        first, last = subject.origin_names[folds[[0, -1]]]
        raise InputError(
            f"{label_text(origin)} is not an origin of {panel.name(number)}. "
            f"Its origins run from {first} to {last}."
        )
    return np.compress(rows.origin[folds] == position, folds)


def cases_of_backtest(
    subject: Subject, folds: IntArray, tables: Mapping[str, Table]
) -> Iterator[Case]:
    """Each model at the last of these folds at which it has a forecast."""
    run, rows = subject.board.own_run("Workings"), subject.rows
    for name, table in tables.items():
        forecasts, outcome = subject.board.forecast_of(name), run.outcomes[name]
        usable = np.flatnonzero(np.isin(rows.fold, folds) & ~np.isnan(forecasts))
        if not len(usable):
            continue
        fold = int(rows.fold[usable[-1]])
        fit, origin = int(run.plan.fit[fold]), int(rows.origin[fold])
        own = usable[rows.fold[usable] == fold]
        yield Case(
            name=name,
            model=run.models[name],
            method=outcome.methods[fit],
            params=next(islice(outcome.parameters(), fit, None)),
            panel=subject.panel,
            start=int(run.plan.fits.start[fit]),
            stop=int(run.plan.fits.stop[fit]),
            origin=origin,
            steps=rows.h[own],
            forecasts=forecasts[own],
            targets=subject.period_names[origin + 1 : rows.target[own[-1]] + 1],
            has_intervals=len(subject.board.levels) > 0,
            regressors=None if subject.panel.xreg is None else subject.panel.xreg[origin + 1 :],
            cells=[table.cell("C", row) for row in own.tolist()],
        )


class Workings:
    """A short table of forecasts at the left, parameters beneath it, and a long table beside it."""

    fitted: Source | None = None  # for a fit: where each observation's fitted value is

    def __init__(self, case: Case, sheet_name: str, note: str, steps: IntArray) -> None:
        self.case, self.steps = case, steps
        title = case.method if case.name == case.method else f"{case.name}: {case.method}"
        where = f"{case.panel.name(case.series)} at {case.panel.label(case.origin)}"
        self.sheet: Sheet = Table.new_sheet(
            sheet_name, {"title": f"{title}, for {where}", "note": note}
        )
        self.ahead = Table(self.sheet, len(steps))
        self.ahead.values("Target", case.targets[steps - 1], "label text", 18)
        self.ahead.values("Step", steps, "label count", 15)
        self.sheet.put(f"A{self.ahead.last + 2}", "Parameters", "section text")
        self._parameter_row = self.ahead.last + 3
        self._lambda = case.params.get("lambda")
        self._lambda_cell = "" if self._lambda is None else self.parameter("lambda", self._lambda)

    def parameter(self, name: str, value: float) -> str:
        row, self._parameter_row = self._parameter_row, self._parameter_row + 1
        self.sheet.put(f"A{row}", name)
        self.sheet.put(f"B{row}", value, "pasted precise")
        return f"$B${row}"

    def on_scale(self, cell: str) -> str:
        """A formula for an observation on the scale that the model works in."""
        if self._lambda is None:
            return if_numbers([cell], cell)
        power = self._lambda_cell
        formula = f"(SIGN({cell})*ABS({cell})^{power}-1)/{power}" if self._lambda else f"LN({cell})"
        return if_numbers(
            [cell], formula if self._lambda > 0 else f'IF(SIGN({cell})>0,{formula},"")'
        )

    def forecast_column(self) -> str:
        """Open the column for the forecast on the model's own scale."""
        return self.ahead.column("Forecast" if self._lambda is None else "Before Box-Cox is undone")

    def tie(self, letter: str, bias: FloatArray | None = None) -> None:
        """Bring the forecasts back to the data's scale, and set them beside the model's own."""
        case, ahead = self.case, self.ahead
        if self._lambda is not None:
            base = f"({letter}[r]*{self._lambda_cell}+1)"
            back = f"SIGN{base}*ABS{base}^(1/{self._lambda_cell})"
            back = back if self._lambda else f"EXP(MIN({letter}[r],709))"
            if bias is not None:
                back += f"+{ahead.values('Bias adjustment', bias, 'pasted number')}[r]"
            letter = ahead.formulas("Forecast", if_numbers([f"{letter}[r]"], f'IFERROR({back},"")'))
        self.forecast = letter
        places = np.searchsorted(self.steps, case.steps)
        own = ahead.column("In the backtest" if case.cells else "In Python")
        if case.cells:
            for place, cell in zip(places.tolist(), case.cells, strict=True):
                ahead.compute(own, place, cell)
        else:
            ahead.paste(own, case.forecasts, style="pasted number")
        gap = if_numbers([f"{letter}[r]", f"{own}[r]"], f"ABS({letter}[r]-{own}[r])")
        gaps = ahead.own(ahead.formulas("Gap", gap, "formula gap"))
        size = typical_size(case.panel.values[case.start : case.origin + 1])
        allowed = TIE_TOLERANCE * max(size, float(np.nanmax(np.abs(case.forecasts))))
        limit = self.parameter("Gap allowed", allowed)
        self.sheet.expect(letter, ahead.rows[places], case.forecasts, allowed)
        given = np.count_nonzero(~np.isnan(case.forecasts))
        self._state_tie(f"AND(COUNT({gaps})={given},SIGN(MAX({gaps})-{limit})<=0)")
        for column in range(1, RIGHT_SIDE):
            self.sheet.widths.setdefault(get_column_letter(column), 1.5)

    def _state_tie(self, holds: str) -> None:
        other = "the backtest's" if self.case.cells else "Python's"
        tied = f"{TIED}: the forecast worked out in formulas equals {other}."
        untied = f"{UNTIED}: the forecast worked out in formulas differs from {other}."
        self.sheet.compute("A3", f'IF({holds},"{tied}","{untied}")', "score text", "J")
        self.sheet.signal("A3", good=[TIED], bad=[UNTIED])
        self.sheet.heights[3] = 20
        self.status = f"{self.sheet.prefix}$A$3"
