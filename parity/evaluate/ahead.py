"""`forecast`: the future of many series at once."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.data.horizon import steps_ahead
from parity.data.options import as_levels
from parity.data.panel import Panel
from parity.data.split import MAX_FORECASTS, Plan
from parity.data.validate import as_panel, future_regressors
from parity.errors import InputError, ParityWarning
from parity.evaluate.engine import Outcome, named_models
from parity.evaluate.folds import Run
from parity.models.fit import MODEL_DEFAULT
from parity.parallel import using


def forecast(
    y: Any,
    models: Any,
    h: Any,
    level: Any = MODEL_DEFAULT,
    *,
    period: int | None = None,
    xreg: Any = None,
    future_xreg: Any = None,
    n_jobs: int | None = None,
    id: str | None = None,
    time: str | None = None,
    value: str | None = None,
    gaps: str = "error",
) -> pd.DataFrame:
    """Fit each model to each whole series, and forecast `h` steps, a list of steps, or to a date.

    The long result has the columns series, model, target, h, mean, the bounds, and the method that
    ran. A fit that fails has NaN there, and a note; if every fit fails, this raises.
    """
    named = named_models(models, xreg is not None)
    panel = as_panel(y, period=period, xreg=xreg, id=id, time=time, value=value, gaps=gaps)
    steps, reach = steps_ahead(panel, h)
    if len(panel) * int(steps[-1]) > MAX_FORECASTS:
        raise InputError(
            f"{len(panel):,} series and {steps[-1]:,} steps are past the limit of "
            f"{MAX_FORECASTS:,} forecasts a model. Ask for fewer steps."
        )
    future, plan = future_regressors(panel, future_xreg, int(steps[-1])), Plan.at_the_end(panel)
    tables, problems, failures = [], [], []
    with using(n_jobs):
        for name, model in named.items():
            levels = as_levels(model.default_level if level is MODEL_DEFAULT else level)
            run = Run.of({name: model}, panel, plan, steps, levels, future)
            tables.append(long_table(panel, run.outcomes[name], name, steps, levels, reach))
            problems += run.problems()
            failures += [failure.message for failure in run.outcomes[name].failures.values()]
    table = pd.concat(tables, ignore_index=True)
    if table["mean"].isna().all():
        raise InputError(failures[0])
    table = table.sort_values(["series", "model"], kind="stable", ignore_index=True)
    table["series"], table["method"] = panel.ids[table["series"].to_numpy()], table.pop("method")
    for problem in problems:
        warnings.warn(problem, ParityWarning, stacklevel=2)
    table.attrs["notes"] = problems
    return table


def long_table(
    panel: Panel, outcome: Outcome, model: Any, steps: IntArray, levels: FloatArray, reach: IntArray
) -> pd.DataFrame:
    """A row for each series, by its number, and each of the steps within its `reach`."""
    series, h = np.repeat(np.arange(len(panel)), len(steps)), np.tile(steps, len(panel))
    columns = {key: values.ravel() for key, values in outcome.columns(levels, "mean").items()}
    targets = panel.future_labels(int(steps[-1]))[series * steps[-1] + h - 1]
    methods = pd.Index(outcome.methods)[series]
    table = {"series": series, "model": model, "target": targets, "h": h}
    return pd.DataFrame(table | columns | {"method": methods})[h <= reach[series]]
