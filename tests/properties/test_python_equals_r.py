"""Window arithmetic and metrics on generated cases, against R's own."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import parity as pt
from parity.check.reference import DRIVER
from parity.data.split import Split, plan_origins
from parity.data.validate import as_panel
from parity.evaluate.backtest import run_backtest
from parity.metrics.catalogue import catalogue

pytestmark = [pytest.mark.live_r, pytest.mark.filterwarnings("ignore::parity.ParityWarning")]

steps = st.sets(st.integers(1, 5), min_size=1, max_size=3).map(lambda each: tuple(sorted(each)))
starts = st.sampled_from(["first_origin", "folds", "tail"]).flatmap(
    lambda name: st.fixed_dictionaries({}, optional={name: st.integers(1, 12)})
)
options = st.fixed_dictionaries(
    {"steps": steps},
    optional={
        "window": st.integers(1, 12),
        "step": st.integers(1, 4),
        "gap": st.integers(0, 3),
        "holdout": st.integers(0, 5),
        "refit": st.booleans() | st.integers(1, 4),
    },
)
# Few distinct values make zeros, ties and constant stretches common.
numbers = st.sampled_from([0, 0, 0.1, 0.1, 0.3, 1, -2.5, 1e3, np.nan]) | st.integers(-999, 999).map(
    lambda each: each / 7
)


def long_frame(all_values):
    frames = [
        pd.DataFrame({"unique_id": name, "ds": range(len(y)), "y": np.array(y, dtype=float)})
        for name, y in enumerate(all_values)
    ]
    return pd.concat(frames, ignore_index=True)


@settings(max_examples=400)
@given(st.integers(1, 40), options, starts)
def test_origins_and_windows(length, options, start):
    series, split = {"values": np.zeros(length)}, options | start
    if "first_origin" in start:
        series["first_origin"] = min(start["first_origin"] + 1, length)
    theirs = pt.RFunction(DRIVER, "plan_origins")(series, split)
    try:
        plan = plan_origins(as_panel(series["values"]), Split(**split))
    except pt.InputError:
        assert not np.size(theirs["origin"])
        return
    ours = {"origin": plan.origin + 1, "fit": plan.fit + 1}
    ours |= {"train_start": plan.windows.start + 1, "train_end": plan.windows.stop}
    pt.compare(ours, theirs, tolerance=0).assert_ok()


@settings(max_examples=25)
@given(st.lists(st.integers(2, 30), max_size=2), options, starts)
def test_ragged_backtests(lengths, options, start):
    panel = as_panel(long_frame([np.sqrt(np.arange(size)) for size in [*lengths, 36]]))
    try:
        backtest = run_backtest(panel, {"naive": pt.Naive()}, Split(**options | start), np.empty(0))
    except pt.InputError:
        return
    table = pt.check_r(backtest).table
    assert set(table.query("stage == 'windows'")["verdict"]) == {"identical"}
    assert set(table.query("stage == 'metrics'")["verdict"]) <= {"identical", "within tolerance"}


@settings(max_examples=60)
@given(
    st.lists(st.lists(numbers, min_size=7, max_size=14), min_size=1, max_size=2),
    st.integers(1, 3),
    st.integers(1, 5),
    st.sampled_from([1, 4]),
    st.data(),
)
def test_every_metric(all_values, h, folds, period, data):
    y = long_frame([[1, 2, *values] for values in all_values])
    backtest = pt.backtest(y, {"a": pt.Naive(), "b": pt.Naive()}, h, folds=folds, period=period)
    drawn = st.lists(numbers, min_size=len(backtest.rows), max_size=len(backtest.rows))
    predictions = {}
    for name in backtest.predictions:
        forecast = np.array(data.draw(drawn), dtype=float)
        predictions[name] = {"forecast": forecast, "lo80": forecast - 1, "hi80": forecast + 20}
    report = pt.check_r(pt.Backtest(backtest.rows, predictions, np.array([80.0])))
    report.assert_ok()
    assert report.scores["a"].keys() >= catalogue([80]).keys()


@given(pt.strategies.series(14, gaps=True), st.sampled_from([1, 4]))
def test_plain_arrays_equal_rs_accuracy(y, period):
    train, actual = y[:-6], y[-6:]
    forecast = np.nanmean(np.r_[train, 0]) + np.arange(6.0) ** 2 * 1.001
    series = pt.r.ts(train, frequency=period)
    future = {"start": 1 + len(train) / period, "frequency": period}
    result = {"x": series, "fitted": series, "mean": pt.r.ts(forecast, **future)}
    in_r = pt.RFunction(DRIVER, "accuracy")
    theirs = in_r(pt.r.RDict(result, {"class": "forecast"}), pt.r.ts(actual, **future))
    ours = pt.accuracy(actual, forecast, train, period)
    pt.compare(ours, theirs.loc["Test set", ours.index], atol=1e-12).assert_ok()
