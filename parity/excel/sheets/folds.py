"""Folds: what was known at each origin, and the denominators of the scaled errors."""

from functools import cache, cached_property

from parity.data.windows import Windows
from parity.evaluate.rows import UNKNOWN
from parity.excel.cells import Table
from parity.excel.sheets.data import Data, name_windows
from parity.excel.subject import Subject
from parity.excel.template import Template


class Folds(Table):
    def __init__(self, subject: Subject, data: Data, template: Template) -> None:
        self._subject, self._data, rows = subject, data, subject.rows
        super().__init__(Table.new_sheet("Folds", template.captions["folds"]), len(rows.origin))
        windows = rows.windows
        self.labels("Series", subject.series_names[windows.series])
        if not subject.fit:
            self.labels("Origin", subject.origin_names)
        name_windows(self, subject, windows)
        # A change counts only if both of its ends lie in the window.
        first_change = windows.start + subject.panel.periods[windows.series]
        self._add_sum = data.over_windows(self, Windows(windows.series, first_change, windows.stop))
        self.scale = cache(self._scale)

    @cached_property
    def origin_value(self) -> str:
        origin, data = self._subject.rows.origin, self._data
        letter, latest = self.column("Value at the origin"), data.at(data.latest(False), "origin")
        self.fill(letter, latest, origin != UNKNOWN, origin=data.row_of(origin))
        return letter

    @cached_property
    def _changes(self) -> str:
        return self._add_sum("Changes in the window", "COUNT", [self._data.change(False)])

    def _scale(self, squared: bool) -> str:
        count, kind = self._changes, "squared" if squared else "absolute"
        total = self._add_sum(f"Sum of {kind} changes", "SUM", [self._data.change(squared)])
        header = f"{'RMSSE' if squared else 'MASE'} denominator"
        letter = self.formulas(header, f'IF({count}[r]>0,{total}[r]/{count}[r],"")')
        scales = self._subject.rows.window_scales[int(squared)]
        self.sheet.expect(letter, self.rows, scales, self._subject.tolerance * scales)
        return letter
