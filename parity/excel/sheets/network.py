"""A network's scaling and forward pass as formulas, from its pasted weights to its forecasts."""

from collections.abc import Sequence

import numpy as np

from parity.arrays import FloatArray
from parity.excel.cells import HEADER_ROW, Table, if_numbers
from parity.excel.sheets.data import VALUE, Data
from parity.excel.sheets.workings import RIGHT_SIDE, Case, Workings
from parity.models.networks.ensemble import Ensemble, Input
from parity.models.networks.nnetar import NNetAR
from parity.models.networks.training import NetworkModel

SATURATION = 15  # beyond this, nnet takes the logistic to be exactly 0 or 1


class NetworkWorkings(Workings):
    """Three tables for each set of networks: inputs, hidden units and outputs.

    A direct model has a set for each step. A recursive one makes a pass through one set for each.
    """

    def __init__(self, case: Case, data: Data, sheet_name: str, note: str) -> None:
        assert isinstance(case.model, NetworkModel)
        self._is_recursive = isinstance(case.model, NNetAR)
        steps = np.arange(case.steps[-1]) + 1 if self._is_recursive else case.steps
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

    def _add(self, ensemble: Ensemble, passes: list[int]) -> None:
        scaled = self._add_inputs(ensemble, passes)
        shape, networks = ensemble.architecture, range(1, len(ensemble.weights) + 1)
        units = [
            f"Network {net}, unit {unit + 1}" for net in networks for unit in range(shape.hidden)
        ]
        hidden = self._table("Hidden units", units)
        weighed = self._add_weights(
            hidden, ensemble.hidden_weights.reshape(-1, 1 + shape.inputs), ensemble.inputs
        )
        onward = ensemble.output_weights[:, :, 1 : 1 + shape.hidden]
        to_outputs = [
            hidden.values(
                f"Weight to output {number + 1}", onward[:, number].ravel(), "pasted number"
            )
            for number in range(shape.outputs)
        ]
        signals = [
            self._add_signals(hidden, weighed, *each) for each in zip(passes, scaled, strict=True)
        ]
        rescaled = self._rescaling(ensemble)
        for number, to_output in enumerate(to_outputs):
            outputs = self._table(f"Output {number + 1}", [f"Network {net}" for net in networks])
            own = np.delete(ensemble.output_weights[:, number], np.s_[1 : 1 + shape.hidden], axis=1)
            direct = self._add_weights(outputs, own, ensemble.inputs * shape.skip)
            first = hidden.first + shape.hidden * np.arange(len(networks))
            for step, inputs, signal in zip(passes, scaled, signals, strict=True):
                through = f"+SUMPRODUCT({to_output}[first]:{to_output}[last],{signal}[first]:{signal}[last])"
                formula = _guarded(inputs, direct.format(inputs) + through * bool(shape.hidden))
                letter = outputs.formulas(
                    self._named("Output", step),
                    formula,
                    "formula number",
                    first=first,
                    last=first + shape.hidden - 1,
                )
                if row := self._row_of.get(step if self._is_recursive else ensemble.steps[number]):
                    mean = _guarded(inputs, f"AVERAGE({outputs.own(letter)}){rescaled}")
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
        for letter, source, centre, scale in zip(
            letters, ensemble.inputs, ensemble.centers, ensemble.scales, strict=True
        ):
            self.sheet.put(f"{letter}{table.first}", centre, "pasted number")
            self.sheet.put(f"{letter}{table.first + 1}", scale, "pasted number")
            for step, row in zip(passes, table.rows[2::2].tolist(), strict=True):
                self._add_value(f"{letter}{row}", source, step)
            scaled = f"({letter}[above]-${letter}${table.first})/${letter}${table.first + 1}"
            table.fill(
                letter,
                if_numbers([f"{letter}[above]"], scaled),
                np.isin(table.rows, table.rows[3::2]),
            )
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
        total = (
            hidden.formulas(
                self._named("Weighted sum", step), _guarded(inputs, weighed.format(inputs))
            )
            + "[r]"
        )
        logistic = f"IF({total}<-{SATURATION},0,IF({total}>{SATURATION},1,1/(1+EXP(-{total}))))"
        return hidden.formulas(self._named("Signal", step), if_numbers([total], logistic))


def _guarded(inputs: str, formula: str) -> str:
    return f'IF(COUNT({inputs})=COLUMNS({inputs}),{formula},"")'
