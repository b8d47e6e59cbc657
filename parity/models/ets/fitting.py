"""Fitting a batch of windows: each goes the way that its plan says."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np

from parity.arrays import BoolArray, FloatArray, IntArray
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.kernels.ets.start import HEAD, survey
from parity.models.batch import MISSING_VALUES, NOT_ESTIMABLE, TOO_SHORT, Failure
from parity.models.ets import classical
from parity.models.ets.estimates import ETSEstimates
from parity.models.ets.intervals import Simulation
from parity.models.ets.plan import AMPLE, Plan, longest_short_series, plan_for
from parity.models.ets.search import NEED_EVERY_VALUE, NO_WINNER, search
from parity.models.ets.settings import Form, Settings
from parity.parallel import TASK_SECONDS, run_tasks

_PLAIN_SECONDS, _SEASONAL_SECONDS = 2.5e-7, 4e-6  # a candidate's, for each observation


def seconds_per_observation(forms: Iterable[Form]) -> float:
    return sum(_PLAIN_SECONDS if form.season == "N" else _SEASONAL_SECONDS for form in forms)


class Fitting:
    """The work of one call of `estimate`."""

    def __init__(
        self, settings: Settings, simulation: Simulation, panel: Panel, windows: Windows
    ) -> None:
        self.settings, self.panel, self.windows = settings, panel, windows
        self.start, self.stop = map(np.ascontiguousarray, (windows.start, windows.stop))
        self.lengths = windows.lengths
        self.estimates = ETSEstimates(settings, simulation, panel.values, windows)
        self.counts = np.empty((len(windows), 2), dtype=np.int64)
        survey(panel.values, self.start, self.stop, self.counts)

    def run(self, constant: BoolArray) -> ETSEstimates:
        for traits, rows in self._groups(constant.tolist()).items():
            plan = plan_for(self.settings, *traits)
            if plan.failure:
                for row in rows:
                    self._fail(row, plan.failure)
                continue
            if plan.note:
                for row in rows:
                    self._note(row, plan.note)
            if plan.forms:
                self._search(plan, np.array(rows))
            else:
                for row in rows:
                    self._smooth(row, plan.settings, period=traits[0])
        return self.estimates

    def _groups(self, constant: list[bool]) -> dict[tuple[int, bool, int, bool], list[int]]:
        """The rows by the traits that decide their plan. Constant windows are fitted on the way."""
        groups = defaultdict(list)
        periods = self.panel.periods[self.windows.series].tolist()
        described = zip(periods, self.lengths.tolist(), self.counts.tolist(), strict=True)
        for row, (period, length, (present, not_positive)) in enumerate(described):
            if constant[row]:
                self._keep(row, classical.smooth_constant(self._values(row)))
                self._note(row, "{name} is constant. As in R, it gets ETS(A,N,N) with no search.")
            else:
                groups[period, length > period, min(present, AMPLE), not not_positive].append(row)
        return groups

    def _search(self, plan: Plan, rows: IntArray) -> None:
        # A batch that could not be cut, for the sake of its random stream, is cut here.
        seconds = seconds_per_observation(plan.forms) * self.lengths[rows].sum()
        count = min(int(seconds / TASK_SECONDS), len(rows))
        pieces = np.array_split(rows, count) if count > 1 else [rows]
        gapped = self.counts[:, 0] < self.lengths
        tasks = [
            partial(
                search, self.panel.values, plan, self.start[piece], self.stop[piece], gapped[piece]
            )
            for piece in pieces
        ]
        for piece, (records, winners) in zip(pieces, run_tasks(tasks, "ETS"), strict=True):
            self.estimates.keep(piece, [plan.forms[each] for each in winners.tolist()], records)
            for row in piece[winners == NO_WINNER].tolist():
                self._fail(row, self._why_no_winner(row, plan.settings))

    def _why_no_winner(self, row: int, settings: Settings) -> Failure:
        gaps = np.flatnonzero(np.isnan(self._values(row)))
        if len(gaps) and (gaps[0] < HEAD or settings.opt_crit in NEED_EVERY_VALUE):
            place = _literal(self.panel.label(int(self.start[row] + gaps[0])))
            needs = (
                f'opt_crit="{settings.opt_crit}" needs every value'
                if settings.opt_crit in NEED_EVERY_VALUE
                else f"{settings} starts from the first {HEAD} values"
            )
            advice = "Fill the gap, or start the series after it."
            return Failure(MISSING_VALUES, f"{needs}, but {{name}} is missing at {place}. {advice}")
        return Failure(
            NOT_ESTIMABLE,
            f"{settings} could not be fitted to {{name}}, as in R: no candidate had admissible "
            "weights and a finite likelihood. Try other components, or fix fewer weights.",
        )

    @np.errstate(all="ignore")
    def _smooth(self, row: int, settings: Settings, period: int) -> None:
        smooth = classical.smooth_as_asked if settings.simple_start else classical.smooth_short
        present, needed = self.counts[row, 0], longest_short_series(settings, period) + 1
        try:
            smoothed = smooth(self._values(row), period, settings)
        except classical.NotSmoothableError as reason:
            message = (
                f"{settings} cannot smooth the {present} values of {{name}}, because {reason}."
            )
            self._fail(row, Failure(TOO_SHORT, f"{message} Give more data, or a simpler model."))
            return
        self._keep(row, smoothed)
        if not settings.simple_start:
            self._note(
                row,
                f"{settings} needs {needed} values, and {{name}} has {present}. As in R, "
                f"{smoothed.form} was fitted by classical smoothing, and has no likelihood.",
            )

    def _keep(self, row: int, smoothed: classical.Smoothed) -> None:
        self.estimates.keep(np.array([row]), [smoothed.form], smoothed.records, classical=True)

    def _values(self, row: int) -> FloatArray:
        return self.panel.values[self.start[row] : self.stop[row]]

    def _fail(self, row: int, failure: Failure) -> None:
        self.estimates.fail(row, failure._replace(message=self._filled(row, failure.message)))

    def _note(self, row: int, template: str) -> None:
        notes = self.estimates.notes
        notes[row] = f"{notes.get(row, '')} {self._filled(row, template)}".strip()

    def _filled(self, row: int, template: str) -> str:
        place = ""
        if self.counts[row, 1]:
            position = int(self.start[row] + np.argmax(self._values(row) <= 0))
            place = f"{self.panel.values[position]} at {self.panel.label(position)}"
        return template.format(name=self.panel.name(int(self.windows.series[row])), place=place)


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
