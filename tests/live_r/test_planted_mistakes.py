"""Mistakes that ports really make. Each is caught against R, and no right port is."""

from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import parity as pt
from parity import r
from parity.check.literals import r_literal

pytestmark = pytest.mark.live_r

SCRIPT = Path(__file__).with_name("planted.R")
Y = pt.datasets.treasury_spread().to_numpy()[-60:] + 2


def embed(y, size):
    return sliding_window_view(y, size)[:, ::-1]


def with_gap(y):
    return np.where(np.arange(len(y)) == 2, np.nan, y)


def cross_correlations(y):
    return np.corrcoef(embed(y, 2).T, embed(y**2, 2).T)[:2, 2:]


def deviation(y):
    return np.median(np.abs(y - np.median(y)))


def smoothed_levels(y):
    return pd.Series(y).ewm(alpha=0.3, adjust=False).mean().to_numpy()


def lag_one(y):
    centred = y - y.mean()
    return centred[1:] @ centred[:-1] / (centred @ centred)


# R's function: the right port, the wrong one, and the cause that the report names.
PORTS = {
    "spread": (lambda y: y.std(ddof=1), np.std, "standard deviation divides by n"),
    "variance": (lambda y: y.var(ddof=1), np.var, "variance divides by n"),
    "standardised": (
        lambda y: (y - y.mean()) / y.std(ddof=1),
        lambda y: (y - y.mean()) / y.std(),
        "standard deviation divides by n",
    ),
    "mape": (
        lambda y: 100 * np.abs(np.diff(y) / y[1:]).mean(),
        lambda y: np.abs(np.diff(y) / y[1:]).mean(),
        "percentage against a share",
    ),
    "errors": (np.diff, lambda y: y[:-1] - y[1:], "sign is reversed"),
    "window_of": (lambda y: y[4:16], lambda y: y[5:17], "Shifted by one position"),
    "peak": (lambda y: y.argmax() + 1, np.argmax, "count from 0"),
    "lags": (lambda y: embed(y, 3), lambda y: sliding_window_view(y, 3), "reverse order"),
    "by_year": (
        lambda y: y[:24].reshape(12, 2, order="F"),
        lambda y: y[:24].reshape(12, 2),
        "filled by rows",
    ),
    "correlations": (cross_correlations, lambda y: cross_correlations(y).T, "Transposed"),
    "seasonal_change": (lambda y: y[12:] - y[:-12], lambda y: np.diff(y, 12), ""),
    "mean_with_gaps": (
        lambda y: np.nanmean(with_gap(y)),
        lambda y: np.mean(with_gap(y)),
        "Missing values in other places",
    ),
    "moving_average": (
        lambda y: pd.Series(y).rolling(3, center=True).mean(),
        lambda y: pd.Series(y).rolling(3).mean(),
        "Shifted by one position",
    ),
    "robust_spread": (lambda y: 1.4826 * deviation(y), deviation, ""),
    "ranks": (
        lambda y: pd.Series(y).round().rank(),
        lambda y: y.round().argsort(kind="stable").argsort() + 1,
        "",
    ),
    "lag_one": (lag_one, lambda y: pd.Series(y).autocorr(), ""),
    "trend": (
        lambda y: np.polyfit(np.arange(1, len(y) + 1), y, 1)[::-1],
        lambda y: np.polyfit(np.arange(1, len(y) + 1), y, 1),
        "reverse order",
    ),
    "logged": (np.log, np.log10, "natural logarithms against base 10"),
    "third": (lambda y: y / 3, lambda y: (y / 3).astype(np.float32), "single precision"),
    "upper_bound": (
        lambda y: y.mean() + NormalDist().inv_cdf(0.975) * y.std(ddof=1),
        lambda y: y.mean() + 1.96 * y.std(ddof=1),
        "",
    ),
    "smoothed": (
        lambda y: np.r_[y[0], smoothed_levels(y)[:-1]],
        smoothed_levels,
        "Shifted by one position",
    ),
    "weights": (
        lambda y: pt.rcompat.RandomState(130).runif(len(y), -0.7, 0.7),
        lambda y: np.random.RandomState(130).uniform(-0.7, 0.7, len(y)),
        "",
    ),
}


@pytest.mark.parametrize("name", PORTS)
def test_compare_catches_the_mistake_and_passes_the_right_port(name):
    right, wrong, cause = PORTS[name]
    legacy = pt.RFunction(SCRIPT, name)
    pt.compare(right, legacy, Y).assert_ok()
    finding = pt.compare(wrong, legacy, Y).first_difference
    assert cause in finding.note if cause else finding.note == ""


@pytest.mark.parametrize("name", ["errors", "mean_with_gaps", "ranks", "variance"])
def test_a_search_catches_the_mistake_and_passes_the_right_port(name):
    right, wrong, _ = PORTS[name]
    legacy = pt.RFunction(SCRIPT, name)
    pt.find_mismatch(right, legacy, examples=50).assert_ok()
    search = pt.find_mismatch(wrong, legacy)
    assert len(search.example[0]) == 3
    assert "R:      c(" in str(search)


def test_the_docs_list_every_mistake():
    page = (SCRIPT.parents[2] / "docs" / "comparing.md").read_text(encoding="utf-8")
    table = page.partition("## Planted mistakes")[2]
    assert table.count("\n| `") == len(PORTS)


def test_a_forecast_object_is_compared_by_its_forecasts():
    y, legacy = pt.datasets.us_inflation(), pt.RFunction(SCRIPT, "naive_forecast")
    pt.compare(lambda y: pt.Naive().fit(y).forecast(3), legacy, y).assert_ok()
    pt.compare(lambda y: [y.iloc[-1]] * 3, legacy, y).assert_ok()
    report = pt.compare(lambda y: pt.Naive().fit(y[:-1]).forecast(3), legacy, y)
    assert report.first_difference.quantity == "result.index"
    assert report.about["answers"] == "live"


@pytest.mark.parametrize(
    "value",
    [
        np.r_[np.random.default_rng(0).normal(size=300), 0.07, 1e-300, -np.inf, np.nan, r.NA],
        pt.datasets.us_inflation()[1:9],
        np.arange(6).reshape(2, 3),
        pd.DataFrame({"a": [True, False], "b": ['"é\\', None]}),
        {"empty": np.empty(0), "none": None, "z": 1 + 2j, "raw": b"ab"},
    ],
)
def test_a_printed_input_pastes_into_r(value):
    assert pt.RFunction(SCRIPT, "pastes_back")(r_literal(value), value)
