"""What R's `ets` does with a window, given its period, its length and whether it is positive."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from parity.kernels.ets import record as layout
from parity.kernels.ets.record import ALPHA, BETA, GAMMA, MAX_PERIOD, PHI, Records
from parity.models.batch import NO_PERIOD, NOT_ESTIMABLE, NOT_POSITIVE, TOO_SHORT, Failure
from parity.models.ets.settings import ABSENT_WEIGHTS, WEIGHT_NAMES, Form, Settings

CRITERIA = {
    "lik": layout.LIKELIHOOD,
    "amse": layout.MEAN_SQUARE_AHEAD,
    "mse": layout.MEAN_SQUARE,
    "sigma": layout.INNOVATION_SQUARE,
    "mae": layout.INNOVATION_SIZE,
}
SPARE_FOR_LIKELIHOOD = 4  # with no more values than its parameters and these, a series is short
AMPLE = 64  # no plan changes once a window has this many values
START_SHARES = (0.2, 0.1, 0.05, 0.99)  # how far into its range each weight starts
ADMISSIBLE_START = 1e-3  # the top of those ranges when the usual bounds are off


class Plan(NamedTuple):
    """Its texts are templates, of {name} and of {place}, the first value that is not positive."""

    settings: Settings  # with the season dropped where R drops it
    forms: tuple[Form, ...] = ()  # to search among; none for a short series
    candidates: Records = np.empty(0, layout.RECORD)  # each form's record, at its starting weights
    note: str = ""
    failure: Failure | None = None


@lru_cache(maxsize=1024)
def plan_for(
    settings: Settings, period: int, has_cycle: bool, present: int, positive: bool
) -> Plan:
    """`has_cycle`: the window is longer than one period. `present`: its values, up to AMPLE."""
    if failure := _refusal(settings, period, has_cycle, present, positive):
        return Plan(settings, failure=failure)
    note = ""
    if settings.season != "N" and not has_cycle:
        if settings.season != "Z":
            note = f"{{name}} is no longer than its period of {period}, so the season is dropped."
    elif settings.season == "Z" and period > MAX_PERIOD:
        note = (
            f"ETS takes a period of at most {MAX_PERIOD}, and {{name}} has {period}. As in R, the "
            "season is ignored. Use STLForecast for seasonal forecasts."
        )
    if not has_cycle or not 1 < period <= MAX_PERIOD:
        settings = settings._replace(season="N")
    if settings.simple_start or present <= longest_short_series(settings, period):
        return Plan(settings, note=note)

    forms = [form for form in settings.forms() if positive or form.error != "M"]
    if not forms:
        return Plan(settings, failure=_not_positive(settings))
    started = {form: _candidate(settings, form, period) for form in forms}
    usable = {form: records for form, records in started.items() if records is not None}
    if not usable:
        return Plan(settings, failure=_out_of_bounds(settings))
    return Plan(settings, tuple(usable), np.concatenate(list(usable.values())), note)


def longest_short_series(settings: Settings, period: int) -> int:
    """Up to this many values, R leaves the likelihood for classical smoothing."""
    parameters = 2 + 2 * (settings.trend in "AM") + period * (settings.season in "AM")
    return parameters + bool(settings.damped) + SPARE_FOR_LIKELIHOOD


def _refusal(
    settings: Settings, period: int, has_cycle: bool, present: int, positive: bool
) -> Failure | None:
    is_holt_winters = settings.spare_values is not None
    if settings.season in "AM" and (has_cycle or is_holt_winters):
        if period == 1:
            advice = "Give period=, or use a model without a season."
            return Failure(NO_PERIOD, f"{settings} needs a period, and {{name}} has none. {advice}")
        if period > MAX_PERIOD:
            message = (
                f"{settings} takes a period of at most {MAX_PERIOD}, but {{name}} has {period}"
            )
            return Failure(NO_PERIOD, f"{message}. Use STLForecast.")
    needed = 1 if settings.spare_values is None else period + settings.spare_values
    if present < needed:
        message = f"{settings} needs at least {needed} values, but {{name}} has {present}."
        return Failure(TOO_SHORT, f"{message} Give more data.")
    if settings.error == "M" and not positive:
        return _not_positive(settings)
    return None


def _not_positive(settings: Settings) -> Failure:
    additive = "".join(settings[:3]).replace("M", "A")
    message = f"{settings} needs positive data, but {{name}} is {{place}}."
    return Failure(NOT_POSITIVE, f'{message} Use additive errors ("{additive}").')


def _out_of_bounds(settings: Settings) -> Failure:
    pairs = zip(WEIGHT_NAMES, settings.fixed, strict=True)
    fixed = ", ".join(f"{name}={value:g}" for name, value in pairs if value is not None)
    return Failure(
        NOT_ESTIMABLE,
        f"{settings} has no starting point within its bounds{f' for {fixed}' if fixed else ''}. "
        f"It needs beta <= alpha and gamma <= 1 - alpha, each from lower={settings.lower} to "
        f'upper={settings.upper}. Change the values or the limits, or pass bounds="admissible".',
    )


def _candidate(settings: Settings, form: Form, period: int) -> Records | None:
    """The form's record at its starting weights, or None if those are out of bounds."""
    records = form.record(period)
    record = records[0]
    lower, upper = _limits(settings)
    weights = _starting_weights(settings, form, int(record.period), lower, upper)
    record.bounded, record.admissible = settings.bounds != "admissible", settings.bounds != "usual"
    if record.bounded and not _is_within(weights, lower, upper):
        return None
    owned = zip(form.has_weight, weights, ABSENT_WEIGHTS, strict=True)
    record.weights = [weight if has else absent for has, weight, absent in owned]
    record.free = np.logical_and(form.has_weight, [value is None for value in settings.fixed])
    record.lower, record.upper = lower, upper
    record.has_gamma = weights[GAMMA] is not None
    record.criterion = CRITERIA[settings.opt_crit]
    record.dimension = record.free.sum() + record.trended + record.period
    return records


def _limits(settings: Settings) -> tuple[list[float], list[float]]:
    """The bounds, narrowed by the fixed weights: even by those that a form does not have."""
    lower, upper = list(settings.lower), list(settings.upper)
    alpha, beta, gamma, _ = settings.fixed
    if alpha is not None:
        upper[BETA], upper[GAMMA] = min(alpha, upper[BETA]), min(1 - alpha, upper[GAMMA])
    if beta is not None:
        lower[ALPHA] = max(beta, lower[ALPHA])
    if gamma is not None:
        upper[ALPHA] = min(1 - gamma, upper[ALPHA])
    return lower, upper


def _starting_weights(
    settings: Settings, form: Form, period: int, lower: list[float], upper: list[float]
) -> list[float | None]:
    """Fixed weights keep their value. One that the form lacks, and that is not fixed, is None."""
    if settings.bounds == "admissible":
        lower, upper = [0.0] * 3 + lower[PHI:], [ADMISSIBLE_START] * 3 + upper[PHI:]
    alpha, beta, gamma, phi = settings.fixed

    def start(weight: int, top: float, fallback: float, slower: int = 1) -> float:
        highest = upper[weight] if weight in (ALPHA, PHI) else min(upper[weight], top)
        value = lower[weight] + START_SHARES[weight] * (highest - lower[weight]) / slower
        return value if 0 <= value <= top else fallback

    if alpha is None:
        alpha = start(ALPHA, 1.0, lower[ALPHA] + 2e-3, slower=period)
    if beta is None and form.trend != "N":
        beta = start(BETA, alpha, alpha - 1e-3)
    if gamma is None and form.season != "N":
        gamma = start(GAMMA, 1 - alpha, 1 - alpha - 1e-3)
    if phi is None and form.damped:
        phi = start(PHI, 1.0, upper[PHI] - 1e-3)
    return [alpha, beta, gamma, phi]


def _is_within(weights: list[float | None], lower: list[float], upper: list[float]) -> bool:
    alpha = weights[ALPHA] or 0.0
    return all(
        low <= high and (weight is None or low <= weight <= min(high, cap))
        for weight, low, high, cap in zip(
            weights, lower, upper, (np.inf, alpha, 1 - alpha, np.inf), strict=True
        )
    )
