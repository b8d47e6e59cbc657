"""Hashes that tie a report to what was checked."""

import hashlib
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from parity.data.panel import Panel
    from parity.evaluate.result import Backtest
    from parity.models.fit import Fit


def data_hash(panel: "Panel") -> str:
    """SHA-256 of the series' lengths, values and regressors, as little-endian doubles."""
    return _sha256(panel.lengths, panel.values, () if panel.xreg is None else panel.xreg)


def backtest_hash(backtest: "Backtest") -> str:
    """SHA-256 of everything that a backtest's scores depend on."""
    rows, names = backtest.rows, sorted(backtest.predictions)
    places = [rows.origin, rows.windows.start, rows.windows.stop, rows.fold, rows.target]
    columns = [column for name in names for column in backtest.predictions[name].values()]
    title = list(f"{data_hash(rows.panel)} {names}".encode())
    return _sha256(title, rows.panel.periods, *places, *columns)


def fit_hash(fit: "Fit") -> str:
    """SHA-256 of a fit's data, model, parameters and fitted values."""
    title = list(f"{data_hash(fit.panel)} {fit.method}".encode())
    return _sha256(title, fit.panel.periods, fit.params, fit.fitted)


def _sha256(*arrays: Any) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        doubles = np.array(array, dtype="<f8", order="C")
        doubles[np.isnan(doubles)] = np.nan  # a NaN has many bit patterns
        digest.update(doubles.data)
    return digest.hexdigest()
