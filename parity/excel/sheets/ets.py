"""The ETS recursion and its forecasts as formulas, for every error, trend and season.

Hyndman, Koehler, Ord and Snyder (2008), in error-correction form. The forecasts are R's, which for
some multiplicative models are not the book's; parity.kernels.ets has the same rules.
"""

from collections.abc import Mapping
from copy import copy
from typing import Any

import numpy as np

from parity.arrays import FloatArray
from parity.data.windows import Windows
from parity.excel.cells import Table
from parity.excel.sheets.data import Data
from parity.excel.sheets.workings import RIGHT_SIDE, Case, Workings
from parity.excel.subject import Subject
from parity.excel.terms import Source
from parity.models.ets.model import Smoothing
from parity.models.ets.settings import WEIGHT_NAMES, Form
from parity.models.fit import Fit


class Recursion:
    """Adds the states' columns to a table. `weights` has the cell of each weight that the form has.

    The rows before the first observation hold the starting states: one row for each season.
    `shown` wraps each formula, with {} in its place.
    """

    def __init__(
        self,
        table: Table,
        observed: str,
        form: Form,
        weights: Mapping[str, str],
        lead: int,
        shown: str = "{}",
    ) -> None:
        self._table, self._form, self._weights, self._shown = table, form, weights, shown
        self._running, self._lead = table.rows >= table.first + lead, lead
        self._base = table.column("Level carried forward")
        self.fitted = table.column("Fitted") if form.season != "N" else self._base
        self._surprise = table.column("Surprise")
        self.level = table.column("Level")
        self.trend = table.column("Trend") if form.trend != "N" else ""
        self.season = table.column("Season") if form.season != "N" else ""
        self._fill_level_and_trend()
        self._fill_season(f"{observed}[r]")

    def _fill(self, letter: str, formula: str) -> None:
        earlier = self._table.rows - self._lead
        self._table.fill(letter, self._shown.format(formula), self._running, cycle=earlier)

    def _fill_level_and_trend(self) -> None:
        weights, surprise, level = self._weights, f"{self._surprise}[r]", f"{self.level}[above]"
        self._fill(self.level, f"{self._base}[r]+{weights['alpha']}*{surprise}")
        if not self.trend:
            self._fill(self._base, level)
            return
        compounds, carried = self._form.trend == "M", f"{self.trend}[above]"
        if self._form.damped:
            carried += f"{'^' if compounds else '*'}{weights['phi']}"
        self._fill(self._base, f"{level}{'*' if compounds else '+'}{carried}")
        self._fill(self.trend, f"{carried}+{weights['beta']}*{surprise}" + f"/{level}" * compounds)

    def _fill_season(self, observed: str) -> None:
        base, season, adjusted = f"{self._base}[r]", f"{self.season}[cycle]", observed
        if self.season:
            scales, change = (
                self._form.season == "M",
                f"{self._weights['gamma']}*{self._surprise}[r]",
            )
            adjusted += f"{'/' if scales else '-'}{season}"
            self._fill(self.fitted, f"{base}{'*' if scales else '+'}{season}")
            self._fill(self.season, f"{season}+{change}" + f"*{season}/{base}" * scales)
        self._fill(self._surprise, f"IF(ISNUMBER({observed}),{adjusted}-{base},0)")


def add_reach(ahead: Table, phi: str | None, first: str = "", lag: int = 0) -> str:
    """How many trends each step (in B) lies ahead: `first`, and then phi^(step - lag) more each."""
    if phi is None:
        return "B"
    letter, is_first = ahead.column("Damped steps"), ahead.rows == ahead.first
    ahead.fill(letter, first or phi, is_first)
    ahead.fill(letter, f"{letter}[above]+{phi}^{'B[above]' if lag else 'B[r]'}", ~is_first)
    return letter


class ETSWorkings(Workings):
    def __init__(self, case: Case, subject: Subject, data: Data, sheet_name: str, note: str):
        super().__init__(case, sheet_name, note, np.arange(case.steps[-1]) + 1)
        fit = self._fit = subject.fit or _refitted(case)
        estimates: Any = getattr(fit.estimates, "inner", fit.estimates)
        form = self._form = estimates.forms[0]
        own = [name for name, has in zip(WEIGHT_NAMES, form.has_weight, strict=True) if has]
        self._weights = {name: self.parameter(name, fit.details["weights"][name]) for name in own}
        self._period = fit.period if form.season != "N" else 1
        self._add_recursion(subject, data)
        self.tie(self._add_forecasts(), self._bias())

    def _add_recursion(self, subject: Subject, data: Data) -> None:
        lead, positions = (
            self._period,
            np.arange(self.case.start - self._period, self.case.origin + 1),
        )
        table = self._table = Table(self.sheet, len(positions), left=RIGHT_SIDE)
        running = positions >= self.case.start
        table.labels("Period", np.where(running, subject.period_names[positions.clip(0)], "start"))
        observed = table.column("Observation")
        table.fill(observed, data.observation("own"), running, own=data.row_of(positions))
        scaled = observed
        if "lambda" in self.case.params:
            scaled = table.formulas("After Box-Cox", self.on_scale(f"{observed}[r]"))
        states = self._states = Recursion(table, scaled, self._form, self._weights, lead)
        start, row = self._fit.states.iloc[0], table.first + lead - 1
        for letter, name in ((states.level, "l"), (states.trend, "b")):
            if letter:
                self.sheet.put(f"{letter}{row}", float(start[name]), "pasted number")
        for age in range(lead if states.season else 0):
            self.sheet.put(
                f"{states.season}{row - age}", float(start[f"s{age + 1}"]), "pasted number"
            )
        if scaled == observed:
            self.fitted = Source(
                "Fitted", table.at(states.fitted, "own"), {"own": table.rows[running]}
            )

    def _add_forecasts(self) -> str:
        form, states, ahead, last = self._form, self._states, self.ahead, self._table.last
        model, phi = self.case.model, self._weights.get("phi")
        assert isinstance(model, Smoothing)
        is_simulated = form.needs_simulation or (
            (model.simulate or model.bootstrap) and (self.case.has_intervals or model.biasadj)
        )
        by_moments = form.season == "M" and not is_simulated
        reach = add_reach(ahead, phi, "1" * by_moments, lag=is_simulated or by_moments)
        formula, trend = f"${states.level}${last}", f"${states.trend}${last}"
        if states.trend:
            formula += f"*{trend}^{reach}[r]" if form.trend == "M" else f"+{trend}*{reach}[r]"
        if states.season:
            formula = f"({formula}){'*' if form.season == 'M' else '+'}{states.season}[season]"
        seasons = last - self._period + 1 + (self.steps - 1) % self._period
        later = (self.steps > self._period) & by_moments
        letter = self.forecast_column()
        ahead.fill(letter, formula, ~later, season=seasons)
        if later.any():
            self._add_later_cycles(letter, reach, later, seasons)
        return letter

    def _add_later_cycles(self, letter: str, reach: str, later: Any, seasons: Any) -> None:
        """With multiplicative errors and season, the mean grows with the variance in each cycle."""
        ahead, weights, states = self.ahead, self._weights, self._states
        noise = f"{self.parameter('sigma squared', self._fit.sigma2 or 0)}*{weights['gamma']}"
        formula, cycle = (
            f"{letter}[cycle]*(1+{noise}*{weights['alpha']})",
            ahead.rows - self._period,
        )
        if states.trend:
            beta, phi = weights["beta"], weights.get("phi", "1")
            if (reported := self.case.params["beta"]) != self._fit.details["weights"]["beta"]:
                beta = self.parameter("Holt's beta", reported)
            carried, gain = ahead.column("Trend in this season"), f"{noise}*{beta}*{letter}[r]"
            start = f"${states.trend}${self._table.last}*{states.season}[season]"
            ahead.fill(carried, f"{start}*{phi}^B[r]+{gain}", ~later, season=seasons)
            ahead.fill(carried, f"{carried}[cycle]*{phi}^{self._period}+{gain}", later, cycle=cycle)
            formula += f"+{carried}[cycle]*${reach}${ahead.first + self._period - 1}"
        ahead.fill(letter, formula, later, cycle=cycle)

    def _bias(self) -> FloatArray | None:
        """The adjustment rests on the forecast's variance, which is not worked out here."""
        estimates: Any = copy(self._fit.estimates)
        if not getattr(estimates, "biasadj", False):
            return None
        estimates.biasadj, bias = False, np.zeros(len(self.steps))
        medians = Fit(self._fit.model, self._fit.panel, estimates).forecast(
            self.case.steps.tolist(), [95]
        )
        bias[self.case.steps - 1] = self.case.forecasts - medians["mean"].to_numpy()
        return bias


def _refitted(case: Case) -> Fit:
    """A backtest keeps coefficients alone. The same window gives the same fit, with its states."""
    window = case.span(case.start, case.stop)
    estimates = case.model.estimate(window, Windows.whole(window))
    return Fit(case.model, case.span(case.start, case.origin + 1), estimates)
