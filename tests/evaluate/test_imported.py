import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import parity as pt

Y = pt.datasets.nonfarm_payrolls()[-60:]
MODELS = {"drift": pt.Drift(), "mean": pt.Mean()}
from_frame = pt.Backtest.from_frame


@pytest.fixture(scope="module")
def own():
    return pt.backtest(Y, MODELS, h=3, folds=4, step=2, level=80)


def statsforecast_frame(bt):
    rows = {name: rows.reset_index(drop=True) for name, rows in bt.forecasts.groupby("model")}
    first = rows["drift"]
    frame = {
        "unique_id": "north",
        "ds": first["target"].dt.end_time.dt.normalize(),
        "cutoff": first["origin"].dt.end_time.dt.normalize(),
        "y": first["actual"],
    }
    for name, each in rows.items():
        frame |= {
            name: each["forecast"],
            f"{name}-lo-80": each["lo80"],
            f"{name}-hi-80": each["hi80"],
        }
    return pd.DataFrame(frame)


def test_our_own_table_comes_back_in_any_order(own):
    again = from_frame(own.forecasts.sample(frac=1, random_state=0), history=Y)
    assert_frame_equal(again.forecasts, own.forecasts)
    assert_frame_equal(again.accuracy("all").sort_index(), own.accuracy("all"))
    assert again.dm_test("drift", "mean", h=1) == own.dm_test("drift", "mean", h=1)


@pytest.mark.parametrize(
    "history",
    [Y, Y[:-9], Y.to_timestamp(how="end").pipe(lambda y: y.set_axis(y.index.normalize()))],
)
def test_statsforecasts_cross_validation_frame(own, history):
    assert_frame_equal(
        from_frame(statsforecast_frame(own), history).accuracy("all"), own.accuracy("all")
    )


def test_scores_that_need_the_history_say_so(own):
    bt = from_frame(statsforecast_frame(own))
    scores = bt.accuracy()
    assert_allclose(scores["RMSE"], own.accuracy()["RMSE"])
    assert list(bt.forecasts["h"]) == list(own.forecasts["h"])
    for name in ("MASE", "RelMAE", "direction"):
        assert "history" in scores.attrs["reasons"]["drift", name]
    assert bt.accuracy(benchmark="mean").loc["mean", "RelMAE"] == 1


@pytest.mark.parametrize("dated", [True, False])
def test_a_wide_table_after_its_history_has_one_origin(dated):
    expected = pt.backtest(Y, pt.Drift(), h=6, folds=1)
    table = pd.DataFrame({" Actual": Y[-6:], "Drift": expected.forecasts["forecast"].to_numpy()})
    bt = from_frame(table if dated else table.reset_index(drop=True), history=Y[:-6])
    assert_frame_equal(bt.forecasts, expected.forecasts, check_names=False)
    assert_frame_equal(bt.accuracy(), expected.accuracy())


def test_origins_inside_the_history_are_not_guessed():
    expected = pt.backtest(Y, pt.Drift(), h=[2], folds=6, window=30)
    table = pd.DataFrame({"Drift": expected.forecasts["forecast"].to_numpy()}, Y.index[-6:])
    assert np.isnan(from_frame(table, Y).accuracy()["RelMAE"].iloc[0])
    assert_frame_equal(from_frame(table, Y, h=2, window=30).accuracy(), expected.accuracy())
    assert list(from_frame(table, Y, origin="2019-01").forecasts["h"]) == [3, 4, 5, 6, 7, 8]


def test_an_origin_beyond_the_history_has_no_stale_naive_forecast(own):
    assert from_frame(own.forecasts, Y[:30]).accuracy()["RelMAE"].isna().all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.assign(actual=f["actual"] + 1), "two actuals at 2019-01"),
        (lambda f: pd.concat([f, f[:1]]), '"drift" has two forecasts'),
        (lambda f: f.assign(h=1), "has h = 1, but lies 2 after"),
        (lambda f: f.assign(origin=f["target"]), "not after its origin"),
        (lambda f: f.assign(forecast="high"), "not numeric"),
        (lambda f: f.assign(forecast=np.inf), "infinite"),
        (lambda f: f.assign(series=["a", "b"] * 12), "history lacks"),
        (lambda f: f.assign(target=1, origin=0), "Label them alike"),
        (lambda f: f[:0], "at least one row"),
    ],
)
def test_bad_tables(own, change, message):
    with pytest.raises(pt.InputError, match=message):
        from_frame(change(own.forecasts), Y)


def test_what_needs_the_models_says_so(own):
    with pytest.raises(pt.InputError, match="made elsewhere"):
        from_frame(own.forecasts).final_trial("drift")
