"""`forecast`: the future of many series at once."""

import warnings
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.data.horizon import series_by_steps
from parity.data.options import as_levels
from parity.data.panel import Panel
from parity.data.split import MAX_FORECASTS, Plan
from parity.data.validate import as_panel, future_regressors
from parity.errors import InputError, ParityWarning
from parity.evaluate.engine import named_models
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
    groups = list(series_by_steps(panel, h))
    if len(panel) * (horizon := int(groups[-1][1][-1])) > MAX_FORECASTS:
        raise InputError(
            f"{len(panel):,} series and {horizon:,} steps are past the limit of "
            f"{MAX_FORECASTS:,} forecasts a model. Ask for fewer steps."
        )
    future = future_regressors(panel, future_xreg, horizon)
    tables, problems, failures = [], [], []
    with using(n_jobs):
        for (members, steps), name in product(groups, named):
            model, own = named[name], panel if len(groups) == 1 else panel.take(members)
            levels = as_levels(model.default_level if level is MODEL_DEFAULT else level)
            ahead = None if future is None else future[members, : steps[-1]]
            run = Run.of({name: model}, own, Plan.at_the_end(own), steps, levels, ahead)
            outcome = run.outcomes[name]
            columns, names = outcome.columns(levels, "mean"), [name] * len(own)
            tables.append(long_table(own, members, columns, steps, names, outcome.methods))
            problems += run.problems()
            failures.append(outcome.failures)
    table = joined_tables(tables, panel)
    if table["mean"].isna().all():
        raise InputError(failures[0][0].message)
    table.attrs["notes"] = list(dict.fromkeys(problems))
    for problem in table.attrs["notes"]:
        warnings.warn(problem, ParityWarning, stacklevel=2)
    return table


def long_table(
    own: Panel,
    members: IntArray,
    columns: Mapping[str, FloatArray],
    steps: IntArray,
    models: Sequence[Any],
    methods: Sequence[Any],
) -> pd.DataFrame:
    """A row for each step and series of `own`. `members` numbers those series among all."""
    series, h = np.repeat(np.arange(len(own)), len(steps)), np.tile(steps, len(own))
    table = {
        "series": members[series],
        "model": pd.Index(models)[series],
        "target": own.future_labels(int(steps[-1]))[series * steps[-1] + h - 1],
        "h": h,
        **{name: values.ravel() for name, values in columns.items()},
        "method": pd.Index(methods)[series],
    }
    return pd.DataFrame(table)


def joined_tables(tables: Sequence[pd.DataFrame], panel: Panel) -> pd.DataFrame:
    """Long tables as one, by series and model, with the series' ids in place of their numbers."""
    table = pd.concat(tables).sort_values(["series", "model"], kind="stable", ignore_index=True)
    table["series"], table["method"] = panel.ids[table["series"].to_numpy()], table.pop("method")
    return table
