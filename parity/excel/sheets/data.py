"""Data: each observation once, and the columns that several sheets derive from it."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

from parity.arrays import IntArray
from parity.data.windows import Windows
from parity.excel.cells import Highlight, Table, if_numbers
from parity.excel.subject import Subject
from parity.excel.template import Template

VALUE = "C"
CHECK_FACTOR = 0.7310585786  # any number will do that makes a check value no copy
SAVED_DIGITS = "1E-13"  # spreadsheets save 15 digits
LONG_WINDOW = 1000


class Data(Table):
    def __init__(self, subject: Subject, template: Template) -> None:
        panel = self._panel = subject.panel
        super().__init__(Table.new_sheet("Data", template.captions["data"]), len(panel.values))
        self.sheet.frozen_at = f"C{self.first}"
        series = np.repeat(np.arange(len(panel)), panel.lengths)
        self._periods = panel.periods[series]
        self._place = np.arange(len(series)) - panel.offsets[series]
        self.labels("Series", subject.series_names[series])
        self.labels("Period", subject.period_names)
        self.values("Value", panel.values, "input number")
        self._add_checks()
        self.latest = cache(self._latest)
        self.latest_row = cache(self._latest_row)
        self.change = cache(self._change)

    def row_of(self, positions: IntArray) -> IntArray:
        return positions + self.first

    def observation(self, row: str) -> str:
        """A formula for the value in the row of that name, or the empty text if it is missing."""
        return if_numbers([self.at(VALUE, row)], self.at(VALUE, row))

    def _add_checks(self) -> None:
        check = self.values("Check value", self._panel.values * CHECK_FACTOR, "pasted number")
        gap = f"ABS(C[r]*{CHECK_FACTOR}-{check}[r])-{SAVED_DIGITS}*ABS({check}[r])"
        present = f"COUNT(C[r],{check}[r])"
        formula = f"IF({present}=2,MAX(0,SIGN({gap})),{present})"
        self.edited = self.formulas("Edited since export", formula, "formula count")
        self.edits = self.column("Edits so far", "formula count")
        self.fill(self.edits, f"{self.edited}[r]", self._place == 0)
        self.fill(self.edits, f"{self.edits}[above]+{self.edited}[r]", self._place > 0)
        is_edited = f"${self.edited}{self.first}>0"
        self.sheet.highlights.append(Highlight(self.area(VALUE), is_edited, "bad"))

    def _lags(self, seasonal: bool) -> IntArray:
        return self._periods if seasonal else np.ones_like(self._periods)

    def _carried(self, header: str, own: str, nothing: str, seasonal: bool, style: str) -> str:
        """`own` where there is an observation, and elsewhere what it was a lag before."""
        letter, lags = (
            self.column(header + " of its season" * seasonal, style),
            self._lags(seasonal),
        )
        formula, has_before = f"IF(ISNUMBER(C[r]),{own},{{}})", self._place >= lags
        self.fill(letter, formula.format(nothing), ~has_before)
        self.fill(letter, formula.format(f"{letter}[before]"), has_before, before=self.rows - lags)
        return letter

    def _latest(self, seasonal: bool) -> str:
        return self._carried("Latest value", "C[r]", '""', seasonal, "formula number")

    def _latest_row(self, seasonal: bool) -> str:
        return self._carried("Row of the latest value", "ROW()", "0", seasonal, "formula count")

    def _change(self, squared: bool) -> str:
        letter = self.column(f"{'Squared' if squared else 'Absolute'} change at the seasonal lag")
        size = "(C[r]-C[before])^2" if squared else "ABS(C[r]-C[before])"
        formula, before = if_numbers(["C[r]", "C[before]"], size), self.rows - self._periods
        self.fill(letter, formula, self._place >= self._periods, before=before)
        return letter

    @cached_property
    def next_value(self) -> str:
        letter, is_last = self.column("Next value"), np.append(self._place[1:] == 0, True)
        self.fill(letter, 'IF(ISNUMBER(C[r]),C[r],"")', is_last)
        self.fill(letter, f"IF(ISNUMBER(C[r]),C[r],{letter}[below])", ~is_last, below=self.rows + 1)
        return letter

    @cached_property
    def time(self) -> str:
        return self.values("Time", self._place + 1, "label count")

    @cached_property
    def time_observed(self) -> str:
        formula = f"IF(ISNUMBER(C[r]),{self.time}[r],0)"
        return self.formulas("Time, if observed", formula, "formula count")

    def over_windows(
        self, table: Table, windows: Windows
    ) -> Callable[[str, str, Sequence[str]], str]:
        """A function that gives `table` a column with a sum, such as SUM or COUNT, of each window.

        A long window that extends the one above adds only what is new, which keeps the work linear.
        """
        start, stop = windows.start, windows.stop
        extends = np.append(False, (start[1:] == start[:-1]) & (stop[1:] > stop[:-1]))
        extends &= windows.lengths > LONG_WINDOW
        first = np.where(extends, np.roll(stop, 1), start)
        span = {"first": self.row_of(first), "last": self.row_of(stop - 1)}

        def add(header: str, function: str, letters: Sequence[str]) -> str:
            total = f"{function}({','.join(map(self.between, letters))})"
            letter = table.column(header, f"formula {'count' if function == 'COUNT' else 'number'}")
            table.fill(letter, "0", stop <= start)
            table.fill(letter, total, ~extends & (stop > start), **span)
            table.fill(letter, f"{letter}[above]+{total}", extends, **span)
            return letter

        return add


def name_windows(table: Table, subject: Subject, windows: Windows) -> None:
    """Columns that say where each training window lies."""
    is_empty = windows.lengths <= 0
    for header, positions in (("Training from", windows.start), ("Training to", windows.stop - 1)):
        names = subject.period_names[np.where(is_empty, 0, positions)]
        table.labels(header, np.where(is_empty, "no history", names))
