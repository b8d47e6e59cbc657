"""A diagnosis in plain words."""

import math
from typing import Any

import numpy as np
import pandas as pd

from parity.kernels.correlation import partial_correlations
from parity.stats.autocorrelation import noise_bound
from parity.stats.differencing import STRONG_SEASON
from parity.stats.examination import LEAST_OBSERVATIONS, PERSISTENT, Examination
from parity.stats.scale_choice import ScaleChoice

SIGNIFICANT = 0.05
WEAK = 0.3  # a strength that noise alone can reach
CLOSE_CALL = 1.1  # two scales' scores within this ratio differ too little to matter
MOST_LISTED = 5


def of_one(examination: Examination, fills: bool) -> dict[str, str]:
    findings = {"Calendar": _calendar(examination, fills)}
    if examination.status == "too short":
        return findings | {"Values": f"Too few to examine: {LEAST_OBSERVATIONS} are needed."}
    if examination.status == "constant":
        return findings | {"Values": "All the same, so the naive forecast is exact."}
    findings |= {
        "Period": _period(examination),
        "Autocorrelation": _autocorrelation(examination),
        "Persistence": _persistence(examination),
        "Differences": _differences(examination),
        "Strength": _strength(examination),
    }
    if examination.scale is not None:
        findings["Decomposition"] = _decomposition(examination.scale)
    if examination.other is not None:
        findings["Cross-correlation"] = _lead(examination, examination.other.name(0))
    return findings


def _calendar(examination: Examination, fills: bool) -> str:
    timing = examination.timing
    if timing.calendar == "irregular":
        text = f"{examination.irregularity} The rows count as consecutive here."
    elif timing.gaps:
        treatment = "Gaps count as missing values" if fills else "The rows count as consecutive"
        text = (
            f"{timing.calendar.capitalize()}, with no row for {_counted(timing.gaps, 'date')}, "
            f"first at {timing.first_gap}. {treatment} here."
        )
    else:
        text = f"{timing.calendar.capitalize()}, with no gaps."
    return f"{text} No value in {_counted(timing.missing, 'row')}." if timing.missing else text


def _period(examination: Examination) -> str:
    period, source = examination.timing.period, examination.timing.period_source
    if source == "detected" and period == 1:
        return "None: no pattern that repeats at least three times stands out from noise."
    origin = {"given": "as given", "calendar": "from the calendar", "detected": "from the values"}
    text = f"{period}, {origin[source]}."
    if period > 1 and not examination.is_decomposable:
        text += f" Measuring the season would take {2 * period + 1:,} observations."
    return text


def _autocorrelation(examination: Examination) -> str:
    found, bound = examination.findings, noise_bound(examination.count)
    if math.isnan(found.ljung_box_p):
        return "Undefined: at some lags, no pair of values is complete."
    is_noise = found.ljung_box_p >= SIGNIFICANT
    verdict = "No sign that" if is_noise else "There are signs that"
    pvalue = "p < 0.001" if found.ljung_box_p < 0.001 else f"p = {found.ljung_box_p:.3f}"
    text = (
        f"{found.acf1:.3f} at lag 1. {verdict} past values say something about later ones "
        f"(Ljung-Box up to lag {found.ljung_box_lags}, {pvalue})."
    )
    lags = np.flatnonzero(np.abs(partial_correlations(examination.acf)) > bound) + 1
    if is_noise or not len(lags):
        return text
    return f"{text} Lags at which the partial autocorrelation passes ±{bound:.2f}: {_some(lags)}."


def _persistence(examination: Examination) -> str:
    found = examination.findings
    error = (
        f"Repeating the last value misses by {found.naive_mae_over_sd:.2f} standard deviations "
        "on average"
    )
    if not found.persistent:
        return f"Not high. {error}."
    return (
        f"High. {error}, so almost any model will show a close fit and a high R². That is not "
        "skill: judge a model by RelMAE, and by a test against the naive forecast."
    )


def _differences(examination: Examination) -> str:
    found = examination.findings
    first = _counted(found.ndiffs or 0, "first difference")
    if found.nsdiffs:
        return f"1 seasonal difference (strength above {STRONG_SEASON}), then {first} (KPSS)."
    return f"{first} (KPSS)." if found.ndiffs else "None: the level looks stable (KPSS)."


def _strength(examination: Examination) -> str:
    found = examination.findings
    strengths = {"trend": found.trend_strength, "season": found.seasonal_strength}
    described = [
        f"{part} {value:.2f} ({_grade(value)})"
        for part, value in strengths.items()
        if not math.isnan(value)
    ]
    return f"From 0 to 1: {', '.join(described)}."


def _grade(strength: float) -> str:
    return "strong" if strength > STRONG_SEASON else "moderate" if strength > WEAK else "weak"


def _decomposition(scale: ScaleChoice) -> str:
    additive, log = scale
    if log is None:
        return "Additive. A logarithm needs every value to be positive."
    best, worst = sorted([additive.score, log.score])
    margin = ", by a narrow margin" * (worst < CLOSE_CALL * best)
    if (log.unevenness < additive.unevenness) != (log.structure < additive.structure):
        margin = ", though the two measures disagree"
    return (
        f"{scale.name.capitalize()}{margin}. "
        "The scale wins whose STL remainder has the smaller product of unevenness (across cycles) "
        f"and structure (autocorrelation left): additive {additive.unevenness:.3f} * "
        f"{additive.structure:.3f} = {additive.score:.4f}, log {log.unevenness:.3f} * "
        f"{log.structure:.3f} = {log.score:.4f}."
    )


def strongest(correlations: "pd.Series[float] | None") -> tuple[int | None, float]:
    """The lag with the correlation that is largest in size, and that correlation."""
    if correlations is None or correlations.isna().all():
        return None, math.nan
    lag = int(correlations.index[int(correlations.abs().argmax())])
    return lag, correlations[lag]


def _lead(examination: Examination, other: str) -> str:
    lag, correlation = strongest(examination.ccf)
    if lag is None:
        return f"Undefined: {other} does not vary on the dates that both have."
    order = f"{'leading' if lag > 0 else 'trailing'} by {_counted(abs(lag), 'step')}"
    text = f"Largest, {correlation:.3f}, with {other} {order if lag else 'at the same date'}."
    if examination.findings.persistent or examination.findings.ndiffs:
        text += " Series that wander correlate by chance, so compare their differences too."
    return text


def of_many(table: pd.DataFrame) -> dict[str, str]:
    def named(chosen: "pd.Series[Any]") -> str:
        ids = table.index[chosen.fillna(False).to_numpy(dtype=bool)]
        return f"{len(ids):,} series ({_some(ids)})" if len(ids) else "no series"

    def tally(column: str, form: str = "{}") -> str:
        counts = table[column].value_counts()
        entries = [f"{form.format(key)} in {count:,}" for key, count in counts.items()]
        return _some(entries) or "none"

    findings = {
        "Calendar": f"{tally('calendar').capitalize()}. Gaps in {named(table['gaps'] > 0)}. "
        f"Missing values in {named(table['missing'] > 0)}.",
        "Period": f"{tally('period', 'period {}').capitalize()}.",
        "Persistence": f"High, from {PERSISTENT} at lag 1, in {named(table['persistent'])}.",
        "Differences": f"{tally('ndiffs', 'd = {}')}; {tally('nsdiffs', 'D = {}')}.",
        "Decomposition": f"{tally('decomposition').capitalize()}.",
    }
    causes = [each for each in table["status"].unique() if each != "ok"]
    if causes:
        lines = [f"{cause.capitalize()}: {named(table['status'] == cause)}." for cause in causes]
        findings["Not examined"] = " ".join(lines)
    return findings


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _some(items: Any) -> str:
    more = len(items) - MOST_LISTED
    return ", ".join(map(str, items[:MOST_LISTED])) + f" and {more:,} more" * (more > 0)
