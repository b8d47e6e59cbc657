"""One fit as people read it: R's printed summary, and the table of states."""

import math
import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd

from parity.arrays import FloatArray
from parity.kernels.ets.record import Record
from parity.kernels.ets.recursion import LEVEL, SEASON, TREND
from parity.models.ets.settings import WEIGHT_NAMES, Form

_HEADINGS = {"aic": "AIC", "aicc": "AICc", "bic": "BIC"}


def summary_of(record: Record, form: Form, sigma2: float, criteria: Mapping[str, float]) -> str:
    weights = zip(WEIGHT_NAMES, record.weights, form.has_weight, strict=True)
    lines = ["Smoothing parameters:"]
    lines += [f"  {name:<5} = {_rounded(weight)}" for name, weight, has in weights if has]
    lines += ["", "Initial states:", f"  l = {_rounded(record.level)}"]
    if record.trended:
        lines.append(f"  b = {_rounded(record.trend)}")
    if record.seasonal:
        seasons = " ".join(map(_rounded, record.seasons[: record.period][::-1]))
        lines += textwrap.wrap(seasons, 72, initial_indent="  s = ", subsequent_indent=" " * 6)
    lines += ["", f"sigma: {_rounded(math.sqrt(sigma2) if sigma2 >= 0 else math.nan)}"]
    if criteria:
        cells = {_HEADINGS[name]: f"{value:.3f}" for name, value in criteria.items()}
        width = max(map(len, [*cells, *cells.values()]))
        lines += [
            "",
            *(" ".join(text.rjust(width) for text in row) for row in (cells, cells.values())),
        ]
    return "\n".join(lines)


def _rounded(value: float) -> str:
    """Four decimals, as R prints; but a small number keeps its digits instead of showing as 0."""
    return f"{round(value, 4):.15g}" if abs(value) >= 5e-5 else f"{value:.4g}"


def state_table(record: Record, path: FloatArray) -> pd.DataFrame:
    """R's `fit$states`: row t holds the states after t values, and s1 is the newest season."""
    columns = {"l": np.append(record.level, path[:, LEVEL])}
    if record.trended:
        columns["b"] = np.append(record.trend, path[:, TREND])
    if record.seasonal:
        effects = np.append(record.seasons[: record.period], path[:, SEASON])
        for age in range(record.period):
            columns[f"s{age + 1}"] = effects[record.period - 1 - age : len(effects) - age]
    return pd.DataFrame(columns).rename_axis("seen")
