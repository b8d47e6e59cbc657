"""Records as R's `coef(fit)` names them, and back.

R lists seasonal states newest first. An estimated model has s0 to s(m-2), and the oldest follows
from their sum; a classical one has all of s1 to sm.
"""

from collections.abc import Mapping

import numpy as np

from parity.arrays import BoolArray, FloatArray, IntArray
from parity.data.options import real_number
from parity.errors import InputError
from parity.kernels.ets.record import MAX_PERIOD, Records
from parity.models.batch import Parameters
from parity.models.ets.settings import WEIGHT_NAMES, Form, Settings

Fixed = tuple[float | None, ...]


def coefficient_counts(records: Records, classical: BoolArray, fixed: Fixed) -> IntArray:
    """The length of `coef(fit)`, which has even the fixed weights that the model lacks."""
    counts: IntArray = records["dimension"] + sum(value is not None for value in fixed)
    if classical.any():
        seasons = records["seasonal"] * (1 + records["period"])
        counts[classical] = (2 + 2 * records["trended"] + records["damped"] + seasons)[classical]
    return counts


def coefficient_table(records: Records, classical: BoolArray, fixed: Fixed) -> Parameters:
    """Every record's coefficients. As in R, fixed weights come last in an estimated model."""
    trended, seasonal = records["trended"] > 0, records["seasonal"] > 0
    owners = (True, trended, seasonal, records["damped"] > 0)
    columns: dict[str, FloatArray] = {}
    trailing: dict[str, FloatArray] = {}
    for index, (name, value) in enumerate(zip(WEIGHT_NAMES, fixed, strict=True)):
        weights = np.where(owners[index], records["weights"][:, index], np.nan)
        if value is None or classical.all():
            columns[name] = weights
        else:
            trailing[name] = np.where(classical, weights, value)
    columns["l"], columns["b"] = records["level"], np.where(trended, records["trend"], np.nan)
    for number in range(records["period"].max() + 1 if seasonal.any() else 0):
        slots = records["period"] - 1 - number + classical
        listed = seasonal & (slots >= 1 - classical) & (slots < records["period"])
        effects = records["seasons"][np.arange(len(records)), slots * listed]
        columns[f"s{number}"] = np.where(listed, effects, np.nan)
    used = {name: each for name, each in (columns | trailing).items() if not np.isnan(each).all()}
    return Parameters(list(used), np.column_stack(list(used.values())))


def record_of(
    params: Mapping[str, float], settings: Settings, period: int, classical: bool
) -> tuple[Form, Records]:
    """The model that these coefficients describe."""
    form = _form_of(params, settings, classical)
    if form.season != "N" and not 1 < period <= MAX_PERIOD:
        raise InputError(
            f"{form} needs a period from 2 to {MAX_PERIOD}, not {period}. Give period=."
        )
    records = form.record(period)
    record = records[0]
    numbers = range(1, period + 1) if classical else range(period - 1)
    seasons = [f"s{number}" for number in numbers if record.seasonal]
    weights = [name for name, has in zip(WEIGHT_NAMES, form.has_weight, strict=True) if has]
    fixed = {n: v for n, v in zip(WEIGHT_NAMES, settings.fixed, strict=True) if v is not None}
    needed = [*weights, "l", *["b"] * record.trended, *seasons]
    given = {name: real_number(name, value) for name, value in (fixed | dict(params)).items()}
    if not set(needed) <= set(given) <= {*needed, *fixed}:
        raise InputError(
            f"{form} with period {period} has the parameters {', '.join(needed)}, but those given "
            f"are {', '.join(map(str, params)) or 'none'}. Pass all of R's coef(fit)."
        )
    for name in weights:
        record.weights[WEIGHT_NAMES.index(name)] = given[name]
    record.level, record.trend = given["l"], given.get("b", 0.0)
    effects = [given[name] for name in seasons]
    if effects and not classical:
        effects.append(period * record.scales - sum(effects))
    record.seasons[: len(effects)] = effects[::-1]
    record.dimension = len(set(needed) - set(fixed))
    return form, records


def _form_of(params: Mapping[str, float], settings: Settings, classical: bool) -> Form:
    """The one form that the settings allow, and that has the components of the coefficients."""
    trended, seasonal = "b" in params, "s0" in params or "s1" in params
    damped = trended and "phi" in params and settings.damped is not False
    if classical:  # R may have dropped the season or the damping, or added a trend
        trend = settings.trend if settings.trend == "M" else "A"
        season = settings.season if seasonal else "N"
        error = "M" if season == "M" or (season == "N" and trended and trend == "M") else "A"
        return Form(error, trend if trended else "N", season, "phi" in params)
    forms = [
        form
        for form in settings.forms()
        if form.has_weight[1:3] == (trended, seasonal)
        and (settings.damped or form.damped == damped)
    ]
    if len(forms) == 1:
        return forms[0]
    found = f"could be {' or '.join(map(str, forms))}" if forms else f"are not those of {settings}"
    raise InputError(
        f"The parameters {', '.join(map(str, params))} {found}. Name the model, as in "
        'ETS("MAM", damped=True).load(params, y).'
    )
