"""The baselines as formulas on Data, and the sheet Fits that holds their estimates."""

from functools import cached_property
from typing import Any

import numpy as np

from parity.arrays import BoolArray, FloatArray
from parity.excel.cells import Sheet, Table, if_numbers
from parity.excel.sheets.data import VALUE, Data, name_windows
from parity.excel.subject import Origins, Subject
from parity.excel.template import Template
from parity.metrics.plain import window_scales
from parity.models.base import Model
from parity.models.baselines import Drift, LinearTrend, Mean, Naive, SeasonalNaive

BASELINES = (Naive, SeasonalNaive, Drift, Mean, LinearTrend)
ROUNDING = 1e-13
ZERO_BY_ROUNDING = "Pasted: 0 but for rounding."


def is_computed(subject: Subject, model: Model | None) -> bool:
    """Whether a model's forecasts can be formulas. Parameters from other data cannot."""
    fit = subject.fit
    if fit is not None and len(fit.params) and (fit.trained_on is not fit.panel or fit.loaded):
        return False
    return isinstance(model, BASELINES) and type(model) in BASELINES and model.lambda_ is None


class Baselines:
    def __init__(self, subject: Subject, data: Data, template: Template) -> None:
        assert subject.fits is not None
        self._subject, self._data, self._fits = subject, data, subject.fits
        self._captions = template.captions["fits"]
        self.sheets: list[Sheet] = []  # Fits, once a model has needed it

    def write(
        self,
        model: Model,
        table: Table,
        column: str,
        step: str,
        origins: Origins,
        python: FloatArray,
    ) -> BoolArray:
        """Fill a column with forecasts, given the column of steps. Returns the rows it pasted."""
        is_line = isinstance(model, Mean | LinearTrend)
        formula, possible, references = (self._line if is_line else self._walk)(model, origins)
        pasted = self._zero_by_rounding(model, origins, python)
        table.fill(column, formula.format(step=f"{step}[r]"), possible & ~pasted, **references)
        table.paste(column, python, pasted, "pasted number")
        series = self._fits.series[origins.fit]
        sizes = np.fmax(self._subject.sizes[series], np.abs(python))
        known = ~np.isnan(python) if self._subject.fit else np.ones_like(pasted)
        allowed = self._subject.tolerance * sizes[known]
        table.sheet.expect(column, table.rows[known], python[known], allowed)
        return pasted

    def _walk(self, model: Model, origins: Origins) -> tuple[str, BoolArray, dict[str, Any]]:
        data, panel, fits = self._data, self._subject.panel, self._fits[origins.fit]
        seasonal = isinstance(model, SeasonalNaive)
        lag = panel.periods[fits.series] if seasonal else 1
        source = origins.position + origins.step - ((origins.step - 1) // lag + 1) * lag
        references = {"source": data.row_of(source), "start": data.row_of(fits.start)}
        formula = data.at(data.latest(seasonal), "source")
        if isinstance(model, Drift):
            drift = self._table.at(self._drift, "fit")
            formula = if_numbers([drift], f"{formula}+{{step}}*{drift}")
            references["fit"] = self._table.rows[origins.fit]
        elif np.any(fits.start > panel.offsets[fits.series]):  # a rolling window forgets
            latest = data.at(data.latest_row(seasonal), "source")
            formula = f'IF({latest}>=ROW({data.at(VALUE, "start")}),{formula},"")'
        return formula, (fits.lengths > lag) & (source >= fits.start), references

    def _line(self, model: Model, origins: Origins) -> tuple[str, BoolArray, dict[str, Any]]:
        table, data = self._table, self._data
        references = {"fit": table.rows[origins.fit]}
        formula = mean = table.at(self._mean, "fit")
        if isinstance(model, LinearTrend):
            time = f"{data.at(data.time, 'origin')}+{{step}}"
            if self._subject.fit and np.any(origins.position < 0):  # no row stands before the first
                time, origins = (
                    data.at(data.time, "origin"),
                    origins._replace(position=origins.position + 1),
                )
            references["origin"] = data.row_of(origins.position)
            rise = f"{table.at(self._slope, 'fit')}*({time}-{table.at(self._mean_time, 'fit')})"
            formula = if_numbers([mean], f"{mean}+{rise}")
        return formula, np.ones(len(origins.fit), dtype=bool), references

    def _zero_by_rounding(self, model: Model, origins: Origins, python: FloatArray) -> BoolArray:
        """Whether a sum leaves 0 or 1e-17 decides a direction, and whether MAPE is infinite."""
        fits, values = self._fits, self._subject.panel.values
        if isinstance(model, Naive | SeasonalNaive):
            return np.zeros(len(python), dtype=bool)
        ranges = window_scales(values, fits.start, fits.stop, np.ones_like(fits.start))[2:]
        near_zero: BoolArray = np.abs(python) < ROUNDING * np.abs(ranges).max(axis=0)[origins.fit]
        # A drift takes the same steps in Python and in a cell, but some programs snap it to 0.
        return near_zero & (python != 0) if isinstance(model, Drift) else near_zero

    @cached_property
    def _table(self) -> Table:
        table = Table(Table.new_sheet("Fits", self._captions), len(self._fits))
        table.labels("Series", self._subject.series_names[self._fits.series])
        name_windows(table, self._subject, self._fits)
        self.sheets.append(table.sheet)
        return table

    def _sum(self, header: str, function: str, *letters: str) -> str:
        return self._data.over_windows(self._table, self._fits)(header, function, letters) + "[r]"

    @cached_property
    def _count(self) -> str:
        return self._sum("Observations", "COUNT", VALUE)

    @cached_property
    def _last(self) -> str:
        latest = self._data.at(self._data.latest(False), "last")
        rows = self._data.row_of(self._fits.stop - 1)
        return self._table.formulas("Last value", latest, "formula number", last=rows) + "[r]"

    @cached_property
    def _drift(self) -> str:
        count, data = self._count, self._data
        following, rows = data.at(data.next_value, "first"), data.row_of(self._fits.start)
        first = self._table.formulas("First value", following, "formula number", first=rows)
        return self._table.formulas(
            "Drift", f'IF({count}>1,({self._last}-{first}[r])/({count}-1),"")'
        )

    @cached_property
    def _mean(self) -> str:
        count, last = self._count, self._last
        mean = f"{self._sum('Sum', 'SUM', VALUE)}/{count}"
        # A constant series must get its own value back, or its errors would not be 0.
        exact = f"IF(SIGN(ABS({mean}-{last})-{ROUNDING:G}*ABS({last}))>0,{mean},{last})"
        return self._table.formulas("Mean", f'IF({count}>0,{exact},"")')

    @cached_property
    def _times(self) -> str:
        return self._sum("Sum of times", "SUM", self._data.time_observed)

    @cached_property
    def _mean_time(self) -> str:
        formula = f'IF({self._count}>0,{self._times}/{self._count},"")'
        return self._table.formulas("Mean time", formula)

    @cached_property
    def _slope(self) -> str:
        time, times = self._data.time_observed, self._times
        squares = self._sum("Sum of squared times", "SUMSQ", time)
        products = self._sum("Sum of time x value", "SUMPRODUCT", time, VALUE)
        centred = f"{products}-{times}*{self._mean}[r]"
        spread = f"({squares}-{times}^2/{self._count})"
        is_sloped = f"SIGN(ABS({centred})-{ROUNDING / 100:G}*ABS({products}))>0"
        formula = f"IF({self._count}>1,IF({is_sloped},({centred})/{spread},0),0)"
        return self._table.formulas("Slope", formula)
