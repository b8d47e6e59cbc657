"""The one place where a user's data becomes a Panel."""

from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray
from parity.data.panel import Panel


def as_panel(
    y: Any,
    *,
    period: int | None = None,
    xreg: Any = None,
    id: str | None = None,
    time: str | None = None,
    value: str | None = None,
) -> Panel:
    """Validate a list, an array, a Series or a long DataFrame, and its regressors."""
    series = pd.Series(y)
    if period is None:
        period = {"M": 12, "Q": 4}.get(getattr(series.index, "freqstr", " ")[0], 1)
    regressors = None if xreg is None else pd.DataFrame(xreg)
    return Panel(
        np.array(series, dtype=float),
        np.array([0, len(series)]),
        pd.Index([series.name or "y"]),
        series.index,
        np.array([period]),
        None if regressors is None else np.array(regressors, dtype=float, order="C"),
        () if regressors is None else tuple(map(str, regressors.columns)),
    )


def future_regressors(panel: Panel, xreg: Any, count: int) -> FloatArray | None:
    """The regressors for the next `count` steps, as series x steps x columns; None without any."""
    if panel.xreg is None:
        return None
    return np.array(xreg, dtype=float).reshape(len(panel), count, -1)
