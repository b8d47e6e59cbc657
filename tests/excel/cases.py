"""Small backtests with the awkward cases in them."""

import warnings

import numpy as np
import pandas as pd

import parity as pt

BASELINES = {
    "naive": pt.Naive(),
    "snaive": pt.SeasonalNaive(),
    "drift": pt.Drift(),
    "mean": pt.Mean(),
    "trend": pt.LinearTrend(),
}
COSTS = [
    pt.Trading(threshold=0.2, cost=0.05),
    pt.AsymmetricCost(over=1, under=3),
    pt.Payoff([[2, 0, -1], [0, 0.5, 0], [-3, 0, 1]]),
]


def quarterly(length=32, seed=0, level=20.0):
    noise = np.random.default_rng(seed).normal(size=length)
    values = level + 0.4 * np.arange(length) + np.resize([3, -1, 0, -2], length) + noise
    return pd.Series(values, pd.period_range("2010Q1", periods=length, freq="Q"), name="sales")


def quietly(*arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pt.ParityWarning)
        return pt.backtest(*arguments, **options)


def fails_sometimes(y, h):
    if len(y) % 5 == 0 or np.nanmax(y) > 500:
        raise ValueError("no forecast today")
    return np.full(h, np.nanmedian(y))


def awkward():
    """Negatives, a zero, missing actuals and failed folds."""
    y = quarterly(level=-8.0)
    y.iloc[[5, 20, 27]] = np.nan
    y.iloc[24] = 0.0
    return quietly(y, BASELINES | {"flaky": pt.Function(fails_sometimes)}, h=3)


def many():
    """Ragged series: one on which a model fails throughout, a constant one and one too short."""
    series = {
        "north": quarterly(24, 1),
        "south": quarterly(19, 2, level=900.0),
        "flat": quarterly(16) * 0 + 0.1,
        "west": quarterly(21, 3, level=-3.0),
        "short": quarterly(2),
    }
    frames = [
        pd.DataFrame({"unique_id": name, "ds": y.index, "y": y.to_numpy()})
        for name, y in series.items()
    ]
    models = BASELINES | {"flaky": pt.Function(fails_sometimes)}
    return quietly(pd.concat(frames), models, h=2, folds=3)
