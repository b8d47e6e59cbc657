"""`check_r`: R redoes a fit or a backtest from the raw series, and the two are compared."""

from typing import Any

import numpy as np

from parity.arrays import IntArray
from parity.check.of_backtest import BacktestCheck
from parity.check.of_fit import FitCheck
from parity.check.reference import Reference
from parity.check.report import Report
from parity.data.horizon import default_horizon, steps_ahead
from parity.data.options import as_levels, flag, whole_number
from parity.data.validate import steps_covered
from parity.errors import InputError
from parity.evaluate.result import Backtest
from parity.models.fit import MODEL_DEFAULT, Fit
from parity.r import Recordings


def check_r(
    result: Backtest | Fit,
    h: Any = None,
    level: Any = MODEL_DEFAULT,
    *,
    xreg: Any = None,
    sample: int | None = None,
    seed: int = 1,
    nudge: bool = False,
    n_jobs: int | None = None,
    recordings: Recordings | None = None,
) -> Report:
    """Compare the data, windows, chosen model, parameters, forecasts and metrics with R's.

    For a fit, `h`, `level` and `xreg` say which forecasts, as in `Fit.forecast`. For a backtest of
    many series, `sample` checks that many, drawn with `seed`, on `n_jobs` R processes. With
    `nudge`, a series that differs is rerun in R with its last bits changed, to show R's own spread.
    With neither R nor `recordings`, every verdict is "not checked".
    """
    if recordings is not None and not isinstance(recordings, Recordings):
        raise InputError(
            f'recordings must be Recordings(folder, "record" or "replay"), not {recordings!r}.'
        )
    if n_jobs is not None and (not isinstance(n_jobs, int) or n_jobs == 0):
        raise InputError(f"n_jobs must be a number of workers, or -1 for all, not {n_jobs!r}.")
    reference, nudge = Reference(recordings, n_jobs), flag("nudge", nudge)
    if isinstance(result, Fit):
        if h is None:
            h = (
                default_horizon(result.period)
                if xreg is None
                else steps_covered(result.panel, xreg)
            )
        steps, _ = steps_ahead(result.panel, h)
        levels = as_levels(result.model.default_level if level is MODEL_DEFAULT else level)
        return FitCheck(result, steps, levels, xreg, reference, nudge).report()
    if not isinstance(result, Backtest):
        raise InputError(
            f"check_r takes what backtest() or a model's fit() returned, not a "
            f"{type(result).__name__}. To compare your own functions or results, use compare()."
        )
    if h is not None or level is not MODEL_DEFAULT or xreg is not None:
        raise InputError("h, level and xreg are for a fit. A backtest is checked with its own.")
    chosen, note = _chosen_series(result, sample, seed)
    return BacktestCheck(result, chosen, reference, nudge).report(note)


def _chosen_series(
    backtest: Backtest, sample: int | None, seed: int
) -> tuple[IntArray, str | None]:
    candidates = np.unique(backtest.rows.series)
    if sample is None or (size := whole_number("sample", sample)) >= len(candidates):
        return np.arange(len(backtest.panel)), None
    random = np.random.default_rng(whole_number("seed", seed, least=0))
    note = (
        f"Only a random sample was checked: {size:,} of {len(candidates):,} series, "
        f"drawn with seed {seed}."
    )
    return np.sort(random.choice(candidates, size, replace=False)), note
