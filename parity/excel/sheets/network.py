"""A network's scaling and forward pass as formulas, from its pasted weights to its forecasts."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.data.limits import within_limit
from parity.excel.cells import HEADER_ROW, Table, if_numbers
from parity.excel.sheets.data import VALUE, Data
from parity.excel.sheets.workings import RIGHT_SIDE, Case, Workings
from parity.models.networks.ensemble import Ensemble, Input
from parity.models.networks.nnetar import NNetAR
from parity.models.networks.training import NetworkModel

SATURATION = 15  # beyond this, nnet takes the logistic to be exactly 0 or 1
MAX_STEPS = 5000  # a recursive step takes two of Excel's 16,384 columns


class _Pass(NamedTuple):
    step: int
    inputs: str  # the cells of the scaled inputs
    signals: str  # the column of what the hidden units give


class NetworkWorkings(Workings):
    """Three tables for each set of networks: inputs, hidden units and outputs.

    A direct model has a set for each step. A recursive one makes a pass through one set for each.
    """

    def __init__(self, case: Case, data: Data, sheet_name: str, note: str) -> None:
        assert isinstance(case.model, NetworkModel)
        self._is_recursive = isinstance(case.model, NNetAR)
        steps = np.arange(case.steps[-1]) + 1 if self._is_recursive else case.steps
        within_limit("A network's steps in a workbook", len(steps), MAX_STEPS, "Forecast fewer.")
        super().__init__(case, sheet_name, note, steps)
        self._data, self._result, self._row = data, self.forecast_column(), HEADER_ROW
        self._row_of = dict(zip(steps.tolist(), self.ahead.rows.tolist(), strict=True))
        for ensemble in case.model.ensembles(case.params):
            if self._is_recursive or self._row_of.keys() & set(ensemble.steps):
                self._add(ensemble, steps.tolist() if self._is_recursive else [1])
        self.tie(self._result)

    def _table(self, corner: str, labels: Sequence[str]) -> Table:
        table = Table(self.sheet, len(labels), self._row, RIGHT_SIDE)
        table.values(corner, labels, "label text", 26)
        self.sheet.heights.setdefault(self._row, 42)
        self._row = table.last + 2
        return table

    def _add(self, ensemble: Ensemble, steps: list[int]) -> None:
        inputs = self._add_inputs(ensemble, steps)
        shape, networks = ensemble.architecture, range(1, len(ensemble.weights) + 1)
        units = product(networks, range(1, shape.hidden + 1))
        hidden = self._table("Hidden units", [f"Network {net}, unit {unit}" for net, unit in units])
        weights = ensemble.hidden_weights.reshape(-1, 1 + shape.inputs)
        weighed = self._add_weights(hidden, weights, ensemble.inputs)
        onward = ensemble.output_weights[:, :, 1 : 1 + shape.hidden].swapaxes(0, 1)
        to_outputs = [
            hidden.values(f"Weight to output {number}", own.ravel(), "pasted number")
            for number, own in enumerate(onward, 1)
        ]
        passes = [
            _Pass(step, scaled, self._add_signals(hidden, weighed, step, scaled))
            for step, scaled in zip(steps, inputs, strict=True)
        ]
        first_units = hidden.first + shape.hidden * np.arange(len(networks))
        for number, letter in enumerate(to_outputs):
            self._add_output(ensemble, number, letter, first_units, passes)

    def _add_output(
        self, ensemble: Ensemble, number: int, onward: str, first: IntArray, passes: list[_Pass]
    ) -> None:
        """`onward` has the hidden units' weights, and `first` each network's first row there."""
        shape, rescaled = ensemble.architecture, self._rescaling(ensemble)
        table = self._table(
            f"Output {number + 1}", [f"Network {at + 1}" for at in range(len(first))]
        )
        own = np.delete(ensemble.output_weights[:, number], np.s_[1 : 1 + shape.hidden], axis=1)
        direct = self._add_weights(table, own, ensemble.inputs * shape.skip)
        for step, inputs, signals in passes:
            spans = ",".join(f"{letter}[first]:{letter}[last]" for letter in (onward, signals))
            formula = direct.format(inputs) + f"+SUMPRODUCT({spans})" * bool(shape.hidden)
            letter = table.column(self._named("Output", step))
            table.fill(
                letter, _guarded(inputs, formula), first=first, last=first + shape.hidden - 1
            )
            if row := self._row_of.get(step if self._is_recursive else ensemble.steps[number]):
                mean = _guarded(inputs, f"AVERAGE({table.own(letter)}){rescaled}")
                self.ahead.compute(self._result, row - self.ahead.first, mean)

    def _named(self, header: str, step: int) -> str:
        return f"{header}, step {step}" if self._is_recursive else header

    def _rescaling(self, ensemble: Ensemble) -> str:
        if not self._is_recursive:
            return ""
        scale = self.parameter("Target scale", ensemble.target_scale)
        return f"*{scale}+{self.parameter('Target centre', ensemble.target_center)}"

    def _add_inputs(self, ensemble: Ensemble, passes: list[int]) -> list[str]:
        """Returns the scaled inputs of each pass."""
        labels = [self._named(kind, step) for step in passes for kind in ("Value", "Scaled")]
        served = "" if self._is_recursive else f" for step {', '.join(map(str, ensemble.steps))}"
        table = self._table(f"Inputs{served}", ["Centre", "Scale", *labels])
        table.column("")
        letters = [table.column(self._header(each)) for each in ensemble.inputs]
        is_scaled = np.isin(table.rows, table.rows[3::2])
        for at, (letter, source) in enumerate(zip(letters, ensemble.inputs, strict=True)):
            self.sheet.put(f"{letter}{table.first}", ensemble.centers[at], "pasted number")
            self.sheet.put(f"{letter}{table.first + 1}", ensemble.scales[at], "pasted number")
            for step, row in zip(passes, table.rows[2::2].tolist(), strict=True):
                self._add_value(f"{letter}{row}", source, step)
            scaled = f"({letter}[above]-${letter}${table.first})/${letter}${table.first + 1}"
            table.restyle(letter, "formula scaled")
            table.fill(letter, if_numbers([f"{letter}[above]"], scaled), is_scaled)
        return [f"${letters[0]}${row}:${letters[-1]}${row}" for row in table.rows[3::2].tolist()]

    def _header(self, source: Input) -> str:
        if source.kind == "regressor":
            return self.case.panel.xreg_names[source.offset]
        return f"{source.kind.capitalize()} at t{f'-{source.offset}' * bool(source.offset)}"

    def _add_value(self, cell: str, source: Input, step: int) -> None:
        ahead = step - 1 - source.offset
        if source.kind == "regressor":
            assert self.case.regressors is not None
            self.sheet.put(cell, self.case.regressors[step - 1, source.offset], "pasted number")
            return
        own, before = (self._data.cell(VALUE, self.case.origin + ahead - back) for back in (0, 1))
        if ahead > 0:
            formula = f"{self._result}{self._row_of[ahead]}"
        elif source.kind == "level":
            formula = self.on_scale(own)
        else:
            formula = if_numbers([own, before], f"{own}-{before}")
        self.sheet.compute(cell, formula, "formula number")

    def _add_weights(self, table: Table, weights: FloatArray, inputs: Sequence[Input]) -> str:
        """Paste biases and weights. Returns each row's weighted sum, with {} for the inputs."""
        headers = ["Bias", *(f"Weight of {self._header(each).lower()}" for each in inputs)]
        letters = [
            table.values(*pair, "pasted number") for pair in zip(headers, weights.T, strict=True)
        ]
        products = f"+SUMPRODUCT({letters[1]}[r]:{letters[-1]}[r],{{}})" if inputs else ""
        return f"{letters[0]}[r]{products}"

    def _add_signals(self, hidden: Table, weighed: str, step: int, inputs: str) -> str:
        formula = _guarded(inputs, weighed.format(inputs))
        total = hidden.formulas(self._named("Weighted sum", step), formula) + "[r]"
        logistic = f"IF({total}<-{SATURATION},0,IF({total}>{SATURATION},1,1/(1+EXP(-{total}))))"
        return hidden.formulas(self._named("Signal", step), if_numbers([total], logistic))


def _guarded(inputs: str, formula: str) -> str:
    return f'IF(COUNT({inputs})=COLUMNS({inputs}),{formula},"")'
