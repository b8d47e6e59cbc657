"""Inputs: a cell for each setting that a score or the verdict reads."""

from parity.errors import InputError
from parity.excel.cells import FIRST_ROW, Table
from parity.excel.template import Template
from parity.metrics.expression import Setting


class Inputs:
    def __init__(self, template: Template) -> None:
        self.sheet = Table.new_sheet("Inputs", template.captions["inputs"])
        header = Table(self.sheet, 0)
        header.column("Setting", "label text", 44)
        header.column("Value", "input precise", 14)
        self._rows: dict[Setting, int] = {}

    @property
    def is_used(self) -> bool:
        return bool(self._rows)

    def cell(self, setting: Setting) -> str:
        if setting not in self._rows:
            if any(other.name == setting.name for other in self._rows):
                raise InputError(
                    f"Two settings are called {setting.name!r}. Name their costs apart."
                )
            row = self._rows[setting] = FIRST_ROW + len(self._rows)
            self.sheet.put(f"A{row}", setting.name)
            self.sheet.put(f"B{row}", setting.value, "input precise")
        return f"{self.sheet.prefix}$B${self._rows[setting]}"

    def echo(self, cells: list[str]) -> None:
        """Repeat the verdicts here, so that the reader sees what a change does."""
        for row, cell in enumerate(cells, FIRST_ROW + len(self._rows) + 1):
            self.sheet.compute(f"A{row}", cell, "verdict text", until="H")
            self.sheet.heights[row] = 42
