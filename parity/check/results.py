"""What one model gave for one series, on either side, and the verdicts on the two."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from parity.arrays import FloatArray
from parity.check.findings import DIFFERENT, Finding
from parity.check.judge import Where, judge_labels, judge_numbers
from parity.check.tolerances import CLOSED_FORM, has_units, typical_size
from parity.data.options import bound_names
from parity.stats.boxcox import box_cox

DATA = "data"
WINDOWS = "windows"
CHOSEN_MODEL = "chosen model"
PARAMETERS = "parameters"
FORECASTS = "forecasts"
METRICS = "metrics"
STAGES = (DATA, WINDOWS, CHOSEN_MODEL, PARAMETERS, FORECASTS, METRICS)

FAILED = "failed"
STATISTICS = ("sigma2", "loglik", "aic", "aicc", "bic", "fitted", "residuals")


class FitResult(NamedTuple):
    """One fit. If it gave no forecast, its method is FAILED and `reason` says why."""

    method: str
    params: Mapping[str, float]
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Results:
    """`forecasts` has the columns forecast, lo80, hi80, ... Only a whole fit has `statistics`."""

    fits: Sequence[FitResult]
    forecasts: FloatArray
    statistics: Mapping[str, Any] = field(default_factory=dict)

    @staticmethod
    def from_r(answer: Mapping[str, Any]) -> "Results":
        fits = answer["fits"]
        statistics = {name: fit[name] for fit in fits for name in STATISTICS if name in fit}
        return Results(list(map(_fit_from_r, fits)), np.asarray(answer["forecasts"]), statistics)


def _fit_from_r(fit: Mapping[str, Any]) -> FitResult:
    if "error" in fit:
        return FitResult(FAILED, {}, fit["error"])
    names, values = (np.atleast_1d(fit[key]).tolist() for key in ("param_names", "params"))
    pairs = zip(names, values, strict=True)
    return FitResult(fit["method"], {name: value for name, value in pairs if value == value})


@dataclass(frozen=True, eq=False)
class Case:
    """One model on one series: how to judge its results, and how to name their elements."""

    model: str
    tolerance: float
    values: FloatArray
    levels: FloatArray
    name_fit: Where
    name_row: Where
    name_observation: Where = str

    def judge(self, ours: Results, theirs: Results) -> list[Finding]:
        pairs = [
            (number, one, other)
            for number, (one, other) in enumerate(zip(ours.fits, theirs.fits, strict=False))
            if FAILED not in (one.method, other.method)
        ]
        findings = [self._methods(ours.fits, theirs.fits), self._parameters(pairs)]
        if pairs:
            findings += self._statistics(ours.statistics, theirs.statistics, pairs[0][2])
        findings += self._forecasts(ours.forecasts, theirs.forecasts)
        return [replace(each, model=self.model) for each in findings if each.compared]

    def _methods(self, ours: Sequence[FitResult], theirs: Sequence[FitResult]) -> Finding:
        left, right = ([fit.method for fit in side] for side in (ours, theirs))
        finding = judge_labels("method", left, right, self.name_fit, stage=CHOSEN_MODEL)
        if finding.verdict != DIFFERENT:
            return finding
        refusals = (
            f"{side} alone failed: {fit.reason.strip()}"
            for pair in zip(ours, theirs, strict=False)
            for side, fit in zip(("Python", "R"), pair, strict=True)
            if fit.method == FAILED and pair[0].method != pair[1].method
        )
        return replace(finding, note=next(refusals, ""))

    def _parameters(self, pairs: Sequence[tuple[int, FitResult, FitResult]]) -> Finding:
        places, cells = [], []
        for number, ours, theirs in pairs:
            scale_of = self._scales(theirs)
            for name in {**theirs.params, **ours.params}:
                value = theirs.params.get(name, np.nan)
                places.append((name, number))
                cells.append((ours.params.get(name, np.nan), value, scale_of(name, value)))

        def where(at: int) -> str:
            name, number = places[at]
            return ", ".join(filter(None, [name, self.name_fit(number)]))

        left, right, scale = np.reshape(cells, (-1, 3)).T
        return judge_numbers(
            PARAMETERS, left, right, self.tolerance, scale, where, stage=PARAMETERS
        )

    def _scales(self, fit: FitResult) -> Callable[[str, Any], Any]:
        """By a quantity's name and R's value: what its gap is relative to."""
        lambda_ = fit.params.get("lambda")
        size = self.size if lambda_ is None else typical_size(box_cox(self.values, lambda_))

        def scale_of(name: str, value: Any) -> Any:
            if not self.tolerance or not has_units(name, fit.method):
                return np.maximum(1, np.abs(value)) if np.ndim(value) else max(1, abs(value))
            return size

        return scale_of

    def _statistics(
        self, ours: Mapping[str, Any], theirs: Mapping[str, Any], fit: FitResult
    ) -> Iterator[Finding]:
        scale_of = self._scales(fit)
        for name in [name for name in STATISTICS if name in ours and name in theirs]:
            left, right = ours[name], theirs[name]
            if name == "sigma2":  # its root is in the data's units
                with np.errstate(invalid="ignore"):
                    name, left, right = "sigma", np.sqrt(left), np.sqrt(right)
            scale = self.size if name == "fitted" else scale_of(name, right)
            where = self.name_observation if np.size(right) > 1 else self.name_fit
            yield judge_numbers(name, left, right, self._summaries, scale, where, stage=PARAMETERS)

    def _forecasts(self, ours: FloatArray, theirs: FloatArray) -> list[Finding]:
        judge = partial(judge_numbers, scale=self.size, stage=FORECASTS)
        names = bound_names(self.levels)

        def name_bound(at: int) -> str:
            return f"{names[at % len(names)]}, {self.name_row(at // len(names))}"

        return [
            judge(FORECASTS, ours[:, 0], theirs[:, 0], self.tolerance, where=self.name_row),
            judge("intervals", ours[:, 1:], theirs[:, 1:], self._summaries, where=name_bound),
        ]

    @property
    def _summaries(self) -> float:
        """What merely summarises a network's output feeds no optimiser, and may be rounded."""
        return max(self.tolerance, CLOSED_FORM)

    @cached_property
    def size(self) -> float:
        return typical_size(self.values)
