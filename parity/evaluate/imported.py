"""Forecasts that were made elsewhere, as the rows of a Backtest."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.data.layout import listed, plain, with_index_as_columns
from parity.data.options import bound_names
from parity.data.panel import Panel
from parity.data.validate import as_panel
from parity.errors import InputError
from parity.evaluate.imported_columns import ForecastColumns, find_forecast_columns
from parity.evaluate.imported_table import ForecastTable
from parity.evaluate.rows import Rows


def read_forecasts(
    forecasts: pd.DataFrame,
    history: Any = None,
    *,
    id: Any = None,
    time: Any = None,
    actual: Any = None,
    value: Any = None,
    origin: Any = None,
    h: Any = None,
    models: Sequence[Any] | None = None,
    period: int | None = None,
    window: int | None = None,
    gaps: str = "error",
) -> tuple[Rows, dict[str, dict[str, FloatArray]], FloatArray]:
    """Read a wide table (actual and a column a model) or a long one (model, forecast).

    `id`, `time`, `actual` and `models` name columns that are not found by their headers, and
    `value` the history's values. `origin` is a column or one label; `h` is a column or one step.
    Given neither, the origin is the end of a `history` that stops before the targets, and is
    otherwise unknown. MASE is scaled by all of the history up to each origin, or by its last
    `window` values.
    """
    if not isinstance(forecasts, pd.DataFrame) or forecasts.empty:
        raise InputError("The forecasts must be a table with at least one row.")
    frame = with_index_as_columns(forecasts)
    given = {"id": id, "time": time, "actual": actual}
    if origin is not None and plain(origin) in map(plain, frame.columns):
        given["origin"], origin = origin, None
    if h is not None and not isinstance(h, Integral):
        given["h"], h = h, None
    wanted = None if models is None else [models] if isinstance(models, str) else list(models)
    if wanted == []:
        raise InputError("models is empty. Name some, or leave it out to score them all.")
    named = {part: name for part, name in given.items() if name is not None}
    columns = find_forecast_columns(frame, named, wanted)
    past = None if history is None else _as_history(history, columns, value, period, gaps)
    table = ForecastTable(frame, columns, past, origin, h, period, gaps)
    row_of, rows = table.rows(window)
    return rows, _predictions(table, row_of, len(rows), wanted), columns.levels


def _as_history(
    history: Any, columns: ForecastColumns, value: Any, period: int | None, gaps: str
) -> Panel:
    """A long history may call its columns what the table calls them."""
    headers = history.columns if isinstance(history, pd.DataFrame) else ()
    parts = {"id": columns.id, "time": columns.time, "value": columns.actual}
    shared = {part: name for part, name in parts.items() if name is not None and name in headers}
    shared["value"] = shared.get("value") if value is None else value
    return as_panel(history, period=period, gaps=gaps, **shared)


def _predictions(
    table: ForecastTable, row_of: IntArray, count: int, wanted: list[Any] | None
) -> dict[str, dict[str, FloatArray]]:
    columns, everything = table.columns, np.arange(len(row_of))
    parts = {name: (everything, source) for name, source in columns.sources.items()}
    if columns.model is not None:
        (source,) = columns.sources.values()
        codes, names = pd.factorize(table.frame[columns.model])
        if (codes < 0).any():
            raise InputError(f"Row {codes.argmin() + 1} names no model. Name it, or drop it.")
        parts = {str(name): (everything[codes == code], source) for code, name in enumerate(names)}
        wanted = list(map(str, wanted or parts))
        if absent := [name for name in wanted if name not in parts]:
            raise InputError(
                f"There is no model {listed(absent)}. There are {listed(list(parts))}."
            )
        parts = {name: parts[name] for name in wanted}
    predictions: dict[str, dict[str, FloatArray]] = {}
    for name, (own, source) in parts.items():
        rows = row_of[own]
        if len(row_of) > count and (twice := pd.Index(rows).duplicated()).any():
            raise InputError(
                f'"{name}" has two forecasts of {table.place(own[twice.argmax()])}. Drop one, or '
                "tell them apart with a column origin or h."
            )
        predictions[name] = {
            key: np.full(count, np.nan) for key in ["forecast", *bound_names(columns.levels)]
        }
        for key, column in source.items():
            predictions[name][key][rows] = table.numbers(column)[own]
    return predictions
