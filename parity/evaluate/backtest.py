"""`backtest`: forecast from many past origins, each knowing only what was known then."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from parity.arrays import FloatArray
from parity.data.options import as_levels, as_steps, flag
from parity.data.panel import Panel
from parity.data.split import Split, plan_origins
from parity.data.validate import as_panel
from parity.errors import InputError, ParityWarning
from parity.evaluate.engine import named_models
from parity.evaluate.folds import Run
from parity.evaluate.result import Backtest
from parity.evaluate.rows import Rows
from parity.models.base import Model
from parity.parallel import using


def backtest(
    y: Any,
    models: Any,
    h: Any = 1,
    *,
    window: int | None = None,
    first_origin: Any = None,
    folds: int | None = None,
    step: int = 1,
    gap: int = 0,
    holdout: int = 0,
    refit: bool | int = True,
    period: int | None = None,
    level: Any = None,
    xreg: Any = None,
    xreg_known: bool = False,
    n_jobs: int | None = None,
    id: str | None = None,
    time: str | None = None,
    value: str | None = None,
    gaps: str = "error",
) -> Backtest:
    """Backtest `models` (a dict by name, a list, or one) on one series or a long frame of many.

    `h=4` asks for steps 1 to 4, and `h=[4]` for step 4 alone. The training `window` rolls, or
    expands if it is None. Origins lie `step` apart, from `first_origin`, or are the last `folds`
    that have every step. Estimation ends `gap` observations before the origin. The last `holdout`
    observations are left for `final_trial`. `refit` is True, False, or every so many origins.
    """
    named, levels = named_models(models, xreg is not None), as_levels(level)
    steps = tuple(as_steps(h).tolist())
    split = Split(steps, window, first_origin, folds, step, gap, holdout, refit)
    if xreg is not None and not flag("xreg_known", xreg_known):
        raise InputError(
            "A forecast with regressors uses their values after its origin. If those were really "
            "known then (a calendar, a plan, or columns lagged by the horizon), say so with "
            "xreg_known=True. Otherwise the backtest would look into the future."
        )
    panel = as_panel(y, period=period, xreg=xreg, id=id, time=time, value=value, gaps=gaps)
    result = run_backtest(panel, named, split, levels, n_jobs)
    for problem in result.problems():
        warnings.warn(problem, ParityWarning, stacklevel=2)
    return result


def run_backtest(
    panel: Panel,
    models: Mapping[str, Model],
    split: Split,
    levels: FloatArray,
    n_jobs: int | None = None,
) -> Backtest:
    """`backtest` on input that is already valid. It gives no warnings."""
    plan, steps = plan_origins(panel, split), np.array(split.steps)
    with using(n_jobs):
        run = Run.of(models, panel, plan, steps, levels)
    targets = plan.origin[:, None] + steps
    inside = targets < plan.usable_stop[plan.windows.series][:, None]
    fold, column = np.nonzero(inside)
    labels = panel.labels[plan.origin]
    rows = Rows(panel, plan.origin, labels, plan.windows, fold, steps[column], targets[inside])
    predictions = {
        name: {key: values[inside] for key, values in outcome.columns(levels, "forecast").items()}
        for name, outcome in run.outcomes.items()
    }
    return Backtest(rows, predictions, levels, run, split, n_jobs)
