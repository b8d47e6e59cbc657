"""Which columns of a table of forecasts hold what."""

import re
from typing import Any, NamedTuple

import pandas as pd

from parity.data.layout import ID_NAMES, TIME_NAMES, find_column, listed, named_column, plain
from parity.errors import InputError

_HEADERS = {
    "origin": ("origin", "cutoff", "forecastorigin", "asof", "forecastdate"),
    "time": ("target", "targetdate", *TIME_NAMES),
    "id": ID_NAMES,
    "h": ("h", "horizon", "step"),
    "actual": ("actual", "actuals", "y", "observed", "ytrue", "value"),
    "model": ("model", "method"),
}
_POINT_HEADERS = ("forecast", "mean", "yhat", "ypred", "prediction", "predicted")
_BOUND = re.compile(
    r"(?:(?P<model>.+?)[-_ .])?(?P<side>lo|hi)[-_ .]?(?P<level>\d\d?(\.\d+)?)", re.IGNORECASE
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
    levels: list[float]


def find_forecast_columns(
    frame: pd.DataFrame, given: dict[str, Any], models: list[Any] | None
) -> ForecastColumns:
    """`given` holds the user's own names for any of origin, time, id, h and actual."""
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f'Two columns are called "{twice}". Rename one of them.')
    found = {part: find_column(frame, name, part) for part, name in given.items()}
    for part, headers in _HEADERS.items():
        if part not in found:
            free = [column for column in frame.columns if column not in found.values()]
            found[part] = named_column(free, headers)
    free = [column for column in frame.columns if column not in found.values()]
    if found["time"] is None:
        found["time"] = _only_dates(frame, free)
    if plain(found["id"]) == "id" and "id" not in given and frame[found["id"]].is_unique:
        found["id"] = None  # it numbers the rows
    free = [column for column in free if column != found["time"]]
    bounds = {column: match for column in free if (match := _BOUND.fullmatch(str(column)))}
    points = _point_columns(frame, [c for c in free if c not in bounds], found["model"], models)
    sources = {str(column): {"forecast": column} for column in points}
    levels = set()
    for column, match in bounds.items():
        owner = match["model"] or (next(iter(sources)) if len(sources) == 1 else None)
        if owner in sources:
            levels.add(level := float(match["level"]))
            sources[owner][f"{match['side'].lower()}{level:g}"] = column
        elif models is None:
            raise InputError(
                f'Column "{column}" holds a bound, but of no model here. Call it as in "ETS-lo-80".'
            )
    return ForecastColumns(**found, sources=sources, levels=sorted(levels))


def _only_dates(frame: pd.DataFrame, free: list[Any]) -> Any:
    kinds = {column: frame[column].dtype for column in free}
    dated = [c for c, kind in kinds.items() if kind.kind == "M" or isinstance(kind, pd.PeriodDtype)]
    if len(dated) > 1:
        raise InputError(f"{listed(dated)} all hold dates. Name the targets' with time= (--time).")
    return dated[0] if dated else None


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
    if not free:
        raise InputError(
            f"No column holds forecasts. The columns are {listed(frame.columns)}. Add one a model."
        )
    for column in free:
        if pd.api.types.is_string_dtype(frame[column]):
            raise InputError(
                f'Column "{column}" holds no numbers. If it names the series or the dates, pass it '
                "as id= or time=. Otherwise list the forecasts' columns with models=."
            )
    return free
