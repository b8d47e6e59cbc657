"""Refitting each series' best candidate on all of its data."""

from copy import copy
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from parity.arrays import IntArray
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.evaluate.contest import Contest
from parity.evaluate.engine import forecast_batch, task_edges
from parity.models.base import Model
from parity.models.batch import (
    NOT_ESTIMABLE,
    Estimates,
    Failure,
    Forecasts,
    InSample,
    Parameters,
    Request,
)
from parity.parallel import run_tasks


class Winner(NamedTuple):
    name: str
    estimates: Estimates
    row: int


class Winners(Estimates):
    """A row for each series of the contest. If its best candidate fails, the next is used."""

    def __init__(self, contest: Contest, steps: IntArray) -> None:
        self.labels = ["Select"] * len(contest.panel)
        super().__init__(self.labels)
        self.periods = contest.panel.periods
        self.winners: dict[int, Winner] = {}
        self.passed_over: dict[tuple[int, int], Failure] = {}  # by series and candidate
        waiting = np.arange(len(contest.panel))
        for place in contest.order().T:
            for candidate in np.unique(place[waiting][place[waiting] >= 0]).tolist():
                self._fit(contest, candidate, waiting[place[waiting] == candidate], steps)
            waiting = np.setdiff1d(waiting, list(self.winners))
        for series in waiting.tolist():
            self.failures[series] = self._nobody_left(contest, series)

    def _fit(self, contest: Contest, candidate: int, members: IntArray, steps: IntArray) -> None:
        name, model = list(contest.candidates.items())[candidate]
        model = model.for_steps(steps)
        windows = Windows.whole(contest.panel)[members]
        blocks = np.split(members, task_edges(model, windows, with_intervals=False)[1:-1])
        tasks = [partial(_final_fit, model, contest.panel.take(block), steps) for block in blocks]
        for block, (estimates, failures) in zip(blocks, run_tasks(tasks, name), strict=True):
            for row, series in enumerate(block.tolist()):
                if row in failures:
                    self.passed_over[series, candidate] = failures[row]
                    note = f"{name} failed its final fit, so the next best is used."
                    self._note(series, f"{note} {failures[row].message}")
                    continue
                self.winners[series] = Winner(name, estimates, row)
                self.labels[series] = estimates.methods[row]
                if row in estimates.notes:
                    self._note(series, estimates.notes[row])

    def _note(self, series: int, text: str) -> None:
        self.notes[series] = f"{self.notes.get(series, '')} {text}".strip()

    def _nobody_left(self, contest: Contest, series: int) -> Failure:
        first = contest.rejected.get((series, 0)) or self.passed_over[series, 0]
        if not contest.folds[series]:
            return first
        name = next(iter(contest.candidates))
        message = f"No candidate could be used on {contest.panel.name(series)}. {name}: "
        return Failure(NOT_ESTIMABLE, message + first.message)

    def frozen(self) -> Estimates:
        frozen = copy(self)
        frozen.winners = {
            series: winner._replace(estimates=winner.estimates.frozen())
            for series, winner in self.winners.items()
        }
        return frozen

    def parameters(self) -> Parameters:
        tables = {each: each.parameters() for each in {w.estimates for w in self.winners.values()}}
        winners = map(self.winners.get, range(len(self.methods)))
        return Parameters.from_rows([tables[w.estimates].of(w.row) if w else {} for w in winners])

    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        mean, lower, upper = request.blanks()
        failures: dict[int, Failure] = {}
        origins_of: dict[Estimates, list[int]] = {}
        for origin, fit in enumerate(request.fit.tolist()):
            origins_of.setdefault(self.winners[fit].estimates, []).append(origin)
        for estimates, origins in origins_of.items():
            own = request.of(np.array(origins))
            # Each fit's data becomes a series, since each may have found its own period.
            spans, span = own.by_fit()
            known = panel.spans(spans.series, spans.start, spans.stop)
            known = replace(known, periods=self.periods[np.unique(own.fit)])
            rows = np.array([self.winners[fit].row for fit in own.fit.tolist()])
            asked = own.moved((known.offsets[:-1] - spans.start)[span])._replace(
                series=span, fit=rows
            )
            part = forecast_batch(estimates, known, asked)
            mean[origins], lower[origins], upper[origins] = part.mean, part.lower, part.upper
            failures |= {origins[row]: failure for row, failure in part.failures.items()}
        if not len(request.levels):
            return Forecasts(mean, failures=failures)
        return Forecasts(mean, lower, upper, failures)

    def in_sample(self, panel: Panel, fit: int) -> InSample:
        _, estimates, row = self.winners[fit]
        return estimates.in_sample(replace(panel, periods=self.periods[[fit]]), row)


def _final_fit(model: Model, panel: Panel, steps: IntArray) -> tuple[Estimates, dict[int, Failure]]:
    """Some models fail only when they forecast, so a forecast is tried too."""
    estimates = model.run_estimate(panel, Windows.whole(panel))
    trial = forecast_batch(estimates, panel, Request.at_the_end(panel, steps, np.empty(0)))
    return estimates, dict(trial.failures)
