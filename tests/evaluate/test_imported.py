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


def test_one_origin_before_a_table_with_no_history_counts_the_steps_between():
    table = pd.DataFrame({"actual": Y[-3:], "plan": 1.0})
    assert list(from_frame(table, origin="2019-01").forecasts["h"]) == [6, 7, 8]
    uneven = table.set_axis(pd.to_datetime(["2020-01-02", "2020-01-03", "2020-01-17"]))
    assert list(from_frame(uneven, origin="2020-01-01", gaps="ignore").forecasts["h"]) == [1, 2, 3]


@pytest.mark.parametrize("history", [Y, Y.to_timestamp().tz_localize("Europe/Berlin")])
def test_targets_follow_from_origins_and_steps(history):
    own = pt.backtest(history, MODELS, h=[1, 7], folds=3, step=11).forecasts
    assert_frame_equal(from_frame(own.drop(columns="target"), history).forecasts, own)
    for options in ({}, {"history": history, "gaps": "ignore"}):
        with pytest.raises(pt.InputError, match="No column holds the targets"):
            from_frame(own.drop(columns="target"), **options)


def test_sparse_origins_overlap_no_more_for_want_of_a_history():
    own = pt.backtest(Y, MODELS, h=[12], step=3)
    test = from_frame(own.forecasts).dm_test("drift", "mean", varestimator="bartlett")
    assert test == own.dm_test("drift", "mean", varestimator="bartlett")
    assert test.h == 4


def test_the_history_may_share_the_tables_headers():
    history = pd.DataFrame({"store": [7, 8] * 5, "wk": np.arange(10) // 2, "units": range(10)})
    table = history[-4:].assign(plan=5.0)
    bt = from_frame(table, history, id="store", time="wk", actual="units", h=1)
    assert bt.accuracy("RelMAE", by="series")["RelMAE"]["plan"].to_dict() == {7: 1, 8: 1.5}
    renamed = history.rename(columns={"units": "sold"}).assign(price=1.0)
    again = from_frame(table, renamed, id="store", time="wk", actual="units", value="sold", h=1)
    assert_frame_equal(again.accuracy(), bt.accuracy())


@pytest.mark.parametrize("ids", [[("a", 1), ("a", 2)], pd.Categorical(["b", "a"], list("zba"))])
def test_ids_of_any_kind_come_back(ids):
    history = pd.DataFrame({"unique_id": list(ids) * 6, "ds": np.arange(12) // 2, "y": range(12)})
    own = pt.backtest(history.astype({"unique_id": pd.Series(ids).dtype}), MODELS, h=2)
    assert_frame_equal(from_frame(own.forecasts, history).accuracy(), own.accuracy())


@pytest.mark.parametrize("extra", ["Unnamed: 0", "", "Fold", "error", "yhat_lower", "Year", "Jahr"])
def test_bookkeeping_columns_are_not_scored_as_models(extra):
    table = pd.DataFrame({extra: [1, 2], "ds": [5, 6], "y": [3.0, 4], "yhat": [3.0, 5]})
    with pytest.warns(pt.ParityWarning, match="Left out"):
        assert list(from_frame(table).predictions) == ["yhat"]
    assert list(from_frame(table, models=[extra]).predictions) == [extra]


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ("Lo 80", "Hi 80"),
        ("lower_80", "upper_80"),
        ("m-lo-0.8", "m-hi-0.8"),
        ("Low 80%", "High 80%"),
    ],
)
def test_bounds_as_other_tools_name_them(low, high):
    table = pd.DataFrame({"actual": [1.0, 5], "m": 2.0, low: 0.0, high: 3.0})
    assert from_frame(table).accuracy("coverage80")["coverage80"].to_dict() == {"m": 0.5}


def test_a_forecast_date_is_the_origin_only_beside_other_dates(own):
    table = own.forecasts.drop(columns="h").rename(columns={"origin": "Forecast Date"})
    assert_frame_equal(from_frame(table, Y).forecasts, own.forecasts)
    alone = pd.DataFrame({"forecast_date": Y.index[-2:], "plan": 1.0})
    assert list(from_frame(alone, Y).forecasts["actual"]) == list(Y[-2:])
    with pytest.raises(pt.InputError, match="the origins or the targets"):
        from_frame(alone.assign(h=1), Y)


def test_an_empty_list_of_models_is_refused(own):
    with pytest.raises(pt.InputError, match="models is empty"):
        from_frame(own.forecasts, models=[])


@pytest.mark.parametrize(("by", "message"), [("h", "no steps"), ("origin", "origins are unknown")])
def test_scores_are_not_split_by_what_is_unknown(by, message):
    with pytest.raises(pt.InputError, match=message):
        from_frame(pd.DataFrame({"actual": Y, "plan": 1.0})).accuracy(by=by)
