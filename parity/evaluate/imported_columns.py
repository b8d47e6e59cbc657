"""Which columns of a table of forecasts hold what."""

import re
import warnings
from typing import Any, NamedTuple

import pandas as pd

from parity.arrays import FloatArray
from parity.data.layout import (
    ID_NAMES,
    PART_NAMES,
    TIME_NAMES,
    dated_columns,
    find_column,
    listed,
    named_column,
    plain,
    require_distinct,
)
from parity.data.options import as_levels
from parity.errors import InputError, ParityWarning

_HEADERS = {
    "origin": (
        "origin",
        "cutoff",
        "forecastorigin",
        "origindate",
        "cutoffdate",
        "asof",
        "asofdate",
    ),
    "time": ("target", "targetdate", *TIME_NAMES),
    "id": ID_NAMES,
    "h": ("h", "horizon", "step"),
    "actual": ("actual", "actuals", "y", "observed", "ytrue", "value"),
    "model": ("model", "method"),
}
_POINT_HEADERS = ("forecast", "mean", "yhat", "ypred", "prediction", "predicted", "pointforecast")
_NOT_FORECASTS = re.compile(
    r"(unnamed:0|index|fold|split|window|errors?|residuals?)?"
    r"|(yhat|forecast|mean)?(lower|upper)(bound)?|"
    + "|".join(name for names in PART_NAMES.values() for name in names)
)
_BOUND = re.compile(
    r"(?:(?P<model>.+?)[-_ .])??(?:(?P<lo>lo|low|lower)|hi|high|upper)[-_ .]?"
    r"(?P<level>\d\d?(\.\d+)?)%?",
    re.IGNORECASE,
)


class ForecastColumns(NamedTuple):
    """A column that is None is absent. In a long table, `model` names each row's model."""

    origin: Any
    time: Any
    id: Any
    h: Any
    actual: Any
    model: Any
    sources: dict[str, dict[str, Any]]  # by model: the columns of its forecast, lo80, hi80, ...
    levels: FloatArray


def find_forecast_columns(
    frame: pd.DataFrame, given: dict[str, Any], models: list[Any] | None
) -> ForecastColumns:
    """`given` holds the user's own names for any of origin, time, id, h and actual."""
    require_distinct(frame.columns)
    found = {part: find_column(frame, name, part) for part, name in given.items()}
    for part, headers in _HEADERS.items():
        if part not in found:
            free = [column for column in frame.columns if column not in found.values()]
            found[part] = named_column(free, headers)
    free = [column for column in frame.columns if column not in found.values()]
    _find_dates(frame, free, found)
    free = [column for column in free if column not in found.values()]
    if plain(found["id"]) == "id" and "id" not in given and frame[found["id"]].is_unique:
        found["id"] = None  # it numbers the rows
    bounds = {column: match for column in free if (match := _BOUND.fullmatch(str(column)))}
    points = _point_columns(frame, [c for c in free if c not in bounds], found["model"], models)
    sources = {str(column): {"forecast": column} for column in points}
    levels = set()
    for column, match in bounds.items():
        owner = match["model"] or (next(iter(sources)) if len(sources) == 1 else None)
        if owner in sources:
            levels.add(level := as_levels(float(match["level"])).item())
            sources[owner][f"{'lo' if match['lo'] else 'hi'}{level:g}"] = column
        elif models is None:
            raise InputError(
                f'Column "{column}" holds a bound, but of no model here. Call it as in "ETS-lo-80".'
            )
    return ForecastColumns(**found, sources=sources, levels=as_levels(levels))


def _find_dates(frame: pd.DataFrame, free: list[Any], found: dict[str, Any]) -> None:
    """A "forecast date" is the origin beside other dates, and otherwise the target."""
    either = named_column(free, ["forecastdate"])
    if found["time"] is None:
        dated = [c for c in dated_columns(frame.dtypes) if c in free and c != either]
        if len(dated) > 1:
            raise InputError(
                f"{listed(dated)} all hold dates. Name the targets' with time= (--time)."
            )
        found["time"] = dated[0] if dated else None
    if either is not None and found["time"] is None and found["h"] is not None:
        raise InputError(
            f'"{either}" could hold the origins or the targets. Pass it as origin= or as time=.'
        )
    if found["time"] is None:
        found["time"] = either
    elif found["origin"] is None:
        found["origin"] = either


def _point_columns(
    frame: pd.DataFrame, free: list[Any], model_column: Any, models: list[Any] | None
) -> list[Any]:
    if model_column is not None:
        point = named_column(free, _POINT_HEADERS) or (free[0] if len(free) == 1 else None)
        if point is None:
            raise InputError(
                f'Column "{model_column}" names the models, so one called "forecast" must hold '
                f"their forecasts. The columns are {listed(frame.columns)}."
            )
        return [point]
    if models is not None:
        return [find_column(frame, name, "models") for name in models]
    aside = [column for column in free if _NOT_FORECASTS.fullmatch(plain(column))]
    if not (free := [column for column in free if column not in aside]):
        raise InputError(
            f"No column holds forecasts. The columns are {listed(frame.columns)}. Add one a model."
        )
    for column in free:
        if pd.api.types.is_string_dtype(frame[column]):
            raise InputError(
                f'Column "{column}" holds no numbers. If it names the series or the dates, pass it '
                "as id= or time=. Otherwise list the forecasts' columns with models=."
            )
    if aside:
        warnings.warn(
            f"Left out {listed(aside)}, and scored {listed(free)}. To choose other columns, "
            'pass models=. A bound needs its level, as in "lo80".',
            ParityWarning,
            stacklevel=2,
        )
    return free
