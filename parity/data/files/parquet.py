"""A Parquet file as a DataFrame."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from parity.data.files.columns import dates_of
from parity.data.files.options import FileOptions
from parity.data.layout import ID_NAMES, plain, with_index_as_columns
from parity.data.limits import MAX_ROWS, within_limit
from parity.errors import InputError

_SAMPLE_ROWS = 20


def parquet_frame(data: bytes, options: FileOptions) -> pd.DataFrame:
    try:
        file = pyarrow.parquet.ParquetFile(pa.py_buffer(data))
        within_limit("The number of rows", file.metadata.num_rows, MAX_ROWS)
        frame = with_index_as_columns(file.read().to_pandas(date_as_object=False))
    except InputError:
        raise
    except Exception as error:  # Arrow's errors, and pandas' on the description stored for it
        raise InputError(
            f"It is not a readable Parquet file ({error}). Export it again."
        ) from error
    if frame.columns.has_duplicates:
        return frame
    for name, column in list(frame.items()):
        kind = pd.api.types.infer_dtype(column.iloc[:_SAMPLE_ROWS])
        if kind == "decimal":
            frame[name] = column.astype(float)
        elif kind == "string" and plain(name) not in ID_NAMES:
            frame[name] = _dates_or_text(column, options)
    return frame.reset_index(drop=True)


def _dates_or_text(column: "pd.Series[str]", options: FileOptions) -> Any:
    cells = pa.array(column, pa.string(), from_pandas=True)
    dates = dates_of(cells, lambda row: f'Row {row + 1} of "{column.name}"', options.dayfirst)
    return column if dates is None else dates
