import pickle
import threading
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import parity as pt

COUNT = np.arange(20.0)  # each value is its own label


def long_frame(**series):
    parts = [
        pd.DataFrame({"unique_id": name, "ds": np.arange(len(y)), "y": y})
        for name, y in series.items()
    ]
    return pd.concat(parts, ignore_index=True)


def failing_at(*origins):
    def forecaster(y, h):
        if y.index[-1] in origins:
            raise ZeroDivisionError("no luck")
        return np.full(h, y.iloc[-1] + 0.5)

    return pt.Function(forecaster)


@pytest.mark.parametrize(
    ("options", "origins", "first_window"),
    [
        ({}, range(9, 19), (0, 9)),
        ({"window": 6}, range(5, 19), (0, 5)),
        ({"window": 6, "first_origin": 10}, range(10, 19), (5, 10)),
        ({"window": 6, "h": [4]}, range(5, 16), (0, 5)),
        ({"window": 6, "h": 4}, range(5, 19), (0, 5)),
        ({"window": 6, "step": 5}, [5, 10, 15], (0, 5)),
        ({"window": 6, "gap": 2}, range(7, 19), (0, 5)),
        ({"window": 6, "holdout": 4}, range(5, 15), (0, 5)),
        ({"holdout": 4}, range(7, 15), (0, 7)),
        ({"holdout": 3}, range(7, 16), (0, 7)),
        ({"gap": 2}, range(11, 19), (0, 9)),
        ({"window": 19}, [18], (0, 18)),
        ({"folds": 3, "h": 4}, [13, 14, 15], (0, 13)),
        ({"folds": 3, "h": 4, "step": 4, "holdout": 2, "gap": 1}, [5, 9, 13], (0, 4)),
    ],
)
def test_origins_and_windows(options, origins, first_window):
    folds = pt.backtest(COUNT, pt.Mean(), **options).folds
    assert list(folds["origin"]) == list(origins)
    assert (folds["train_start"][0], folds["train_end"][0]) == first_window
    means = (folds["train_start"] + folds["train_end"]) / 2
    assert_allclose([params["mean"] for params in folds["params"]], means)


def test_the_holdout_is_no_target():
    forecasts = pt.backtest(COUNT, pt.Naive(), h=3, holdout=5).forecasts
    assert list(forecasts) == ["series", "model", "origin", "target", "h", "actual", "forecast"]
    assert forecasts["target"].max() == 14
    assert_array_equal(forecasts["target"], forecasts["origin"] + forecasts["h"])
    assert_array_equal(forecasts["actual"], forecasts["target"])
    assert_array_equal(forecasts["forecast"], forecasts["origin"])


def test_folds_say_which_fit_each_forecast_used():
    bt = pt.backtest(COUNT, pt.Mean(), window=12, refit=3)
    assert bt.folds[["origin", "last_origin"]].to_numpy().tolist() == [[11, 13], [14, 16], [17, 18]]
    assert list(bt.forecasts["forecast"]) == [5.5] * 3 + [8.5] * 3 + [11.5] * 2


def test_frozen_parameters_run_on_from_the_start_of_their_fit():
    y = np.random.default_rng(0).normal(size=40).cumsum()
    model = pt.ETS("AAN", damped=False)
    forecasts = pt.backtest(y, model, h=[2], window=20, first_origin=24, refit=False).forecasts
    fit = model.fit(y[5:25])
    by_hand = [fit.apply(y[5 : o + 1]).forecast(2)["mean"].iloc[1] for o in forecasts["origin"]]
    assert_allclose(forecasts["forecast"], by_hand, rtol=1e-12)


def test_a_gap_ends_estimation_early_but_not_the_state():
    y = COUNT**2
    first = pt.backtest(y, pt.Drift(), window=5, gap=3).forecasts.iloc[0]
    assert (first["origin"], first["forecast"]) == (7, y[7] + (y[4] - y[0]) / 4)


def test_a_failed_fold_is_recorded_and_every_model_loses_that_target():
    models = {"naive": pt.Naive(), "shaky": failing_at(12), "hopeless": failing_at(*range(20))}
    with pytest.warns(pt.ParityWarning) as warned:
        bt = pt.backtest(COUNT, models)
    assert "shaky failed in 1 of 10 folds" in str(warned[0].message)
    failed = bt.folds.query("model == 'shaky' and status == 'failed'")
    assert list(failed["origin"]) == [12]
    assert "ZeroDivisionError: no luck" in failed["reason"].iloc[0]
    scores = bt.accuracy()
    assert scores["n"].to_dict() == {"naive": 9, "shaky": 9, "hopeless": 0}
    assert "undefined" in scores.attrs["reasons"]["hopeless", "MAE"]
    assert list(bt.failures["folds"]) == [1, 10]


def test_a_missing_actual_leaves_the_other_errors_at_their_steps():
    y = COUNT.copy()
    y[15] = np.nan
    scores = pt.backtest(y, pt.Drift(), h=2, first_origin=12).accuracy(["ME"], by="h")
    assert list(scores["n"]) == [6, 5]
    naive = pt.backtest(y, pt.Naive(), h=2, first_origin=12).accuracy(["ME"], by="h")
    assert_allclose(naive["ME"], [7 / 6, 11 / 5])  # one origin stands on the value before the hole


def test_mase_scales_each_fold_by_its_own_window_at_the_seasonal_lag():
    y = np.random.default_rng(1).normal(size=30).cumsum()
    bt = pt.backtest(y, pt.Naive(), window=10, period=4)
    scales = [np.abs(y[o - 5 : o + 1] - y[o - 9 : o - 3]).mean() for o in range(9, 29)]
    assert bt.accuracy().iloc[0]["MASE"] == pytest.approx(np.mean(np.abs(np.diff(y[9:])) / scales))


def test_mase_weighs_series_of_very_different_size_alike():
    rng = np.random.default_rng(2)
    frame = long_frame(small=rng.normal(size=30), large=1e9 * rng.normal(size=30))
    bt = pt.backtest(frame, pt.Mean())
    each = bt.accuracy(["MASE"], by="series")["MASE"]
    assert each.max() < 2
    assert bt.accuracy()["MASE"].iloc[0] == pytest.approx(each.mean())


def test_relmae_needs_no_naive_model_and_takes_another_benchmark():
    bt = pt.backtest(COUNT, {"half": failing_at(), "mean": pt.Mean()})
    assert bt.accuracy().loc["half", "RelMAE"] == 0.5
    assert bt.accuracy(benchmark="mean").loc["mean", "RelMAE"] == 1


def test_a_series_does_not_depend_on_the_others():
    rng = np.random.default_rng(3)
    a, b = 10 + rng.random(30), rng.normal(size=41)
    models = {"drift": pt.Drift(), "positive": pt.ETS("MNN")}
    with pytest.warns(pt.ParityWarning):
        together = pt.backtest(long_frame(a=a, b=b, c=[1.0, 2]), models, h=2, window=12)
    with pytest.warns(pt.ParityWarning):
        alone = pt.backtest(long_frame(b=b), models, h=2, window=12)
    own = together.forecasts.query("series == 'b'").reset_index(drop=True)
    assert_frame_equal(own, alone.forecasts, check_exact=True)
    by_series = together.accuracy(by="series").xs("b", level="series")
    assert_frame_equal(by_series, alone.accuracy(), check_frame_type=False)
    assert together.accuracy()["n"].nunique() == 1  # pooled scores share their rows
    assert set(together.failures["cause"]) == {"too short", "not positive"}
    assert set(together.folds.query("series == 'c'")["status"]) == {"failed"}


def test_rows_are_sorted_and_ids_keep_their_type():
    frame = long_frame(a=COUNT, b=COUNT).replace({"a": 10, "b": 9}).astype({"unique_id": int})
    forecasts = pt.backtest(frame, {"z": pt.Naive(), "a": pt.Mean()}, h=2).forecasts
    assert forecasts["series"].dtype == np.int64
    keys = ["series", "model", "origin", "h"]
    assert_frame_equal(forecasts, forecasts.sort_values(keys, ignore_index=True))


def test_accuracy_by_several_keys():
    bt = pt.backtest(long_frame(a=COUNT, b=3 * COUNT), pt.Naive(), h=[1, 3])
    scores = bt.accuracy("MAE", by=["series", "h"])["MAE"]["Naive"]
    assert scores.to_dict() == {("a", 1): 1, ("a", 3): 3, ("b", 1): 3, ("b", 3): 9}
    assert bt.accuracy("MAE", by="origin").index.names == ["model", "origin"]
    with pytest.raises(pt.InputError, match="twice"):
        bt.accuracy(by=["h", "h"])


def test_regressors_must_be_declared_known_and_stay_aligned():
    rng = np.random.default_rng(4)
    x = rng.normal(size=(30, 2))
    y, model = x @ [2, -1] + rng.normal(size=30), pt.ARIMA((1, 0, 0))
    with pytest.raises(pt.InputError, match="xreg_known=True"):
        pt.backtest(y, model, xreg=x)
    bt = pt.backtest(y, [model, pt.Naive()], h=2, window=20, xreg=x, xreg_known=True)
    assert bt.failures.empty
    for origin, rows in bt.forecasts.query("model == 'ARIMA'").groupby("origin"):
        train, ahead = slice(origin - 19, origin + 1), x[origin + 1 : origin + 3]
        by_hand = model.fit(y[train], xreg=x[train]).forecast(xreg=ahead)["mean"]
        assert_allclose(rows["forecast"], by_hand, rtol=1e-12)


def test_the_final_trial_scores_exactly_the_holdout():
    bt = pt.backtest(COUNT, {"mean": pt.Mean()}, h=[2], window=5, holdout=4)
    assert list(bt.holdout_backtest("mean").forecasts["target"]) == [16, 17, 18, 19]
    assert bt.final_trial("mean")["ME"].to_dict() == {"refitted": 4, "frozen": 5.5}
    with pytest.raises(pt.InputError, match="holdout="):
        pt.backtest(COUNT, {"mean": pt.Mean()}).final_trial("mean")


def test_the_spread_over_seeds():
    y = np.sin(np.arange(60.0))
    network = pt.DirectNNet(lags=2, diffs=1, size=2, maxit=20, seed=2)
    bt = pt.backtest(y, {"net": network}, folds=4)
    spread = bt.seed_spread("net", 3)
    assert spread["RMSE"].nunique() == 3
    assert spread.loc[2, "RMSE"] == bt.accuracy().loc["net", "RMSE"]
    assert "median" in repr(spread)


def test_wild_forecasts_are_flagged():
    def erratic(y, h):
        return [{12: 24.5, 13: 25.5, 14: -14.5}.get(y.index[-1], 0.0)]

    bt = pt.backtest(COUNT, {"tame": pt.Drift(), "erratic": pt.Function(erratic)})
    wild = bt.wild_forecasts()
    assert wild[["model", "origin", "train_max"]].to_numpy().tolist() == [
        ["erratic", 12, 12],
        ["erratic", 14, 14],
    ]
    assert "erratic has 2 of 10 forecasts far outside" in repr(bt)


def test_a_backtest_pickles_and_shows_in_a_notebook():
    bt = pickle.loads(pickle.dumps(pt.backtest(COUNT, {"<b>": pt.Drift()})))
    assert "&lt;b&gt;" in bt._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 25}, r"has 20 observations.*needs 26 \(25 for the window, 1 to forecast\)"),
        ({"window": 10, "first_origin": 3}, "Choose one from 9 to 18"),
        ({"window": 10, "gap": 2, "first_origin": 10}, "Choose one from 11 to 18"),
        ({"first_origin": 19}, "Choose one from 0 to 18"),
        ({"folds": 30}, "too short"),
        ({"holdout": 20}, "20 held out"),
        ({"folds": 2, "first_origin": 5}, "not both"),
        ({"h": 0}, "at least 1"),
        ({"h": []}, "h is empty"),
        ({"h": 10**9}, "past the limit"),
        ({"step": 1.5}, "whole number"),
        ({"refit": "never"}, "True or False"),
        ({"level": 120}, "level"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"models": {"ets": pt.ETS}}, "is not a model"),
        ({"models": []}, "No models"),
        ({"xreg": COUNT, "xreg_known": True}, "takes regressors"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(pt.InputError, match=message):
        pt.backtest(COUNT, **{"models": pt.Naive()} | options)


def test_forecasting_many_series():
    frame = long_frame(a=COUNT, b=[5.0], c=2 * COUNT[:10])
    with pytest.warns(pt.ParityWarning, match="too short"):
        table = pt.forecast(frame, pt.Drift(), h=2)
    assert list(table["target"]) == [20, 21, 1, 2, 10, 11]
    assert_array_equal(table["mean"], [20, 21, np.nan, np.nan, 20, 22])
    through = pt.forecast(long_frame(a=COUNT, c=COUNT[:18]), pt.Naive(), h="21", level=None)
    assert through.groupby("series")["target"].agg(list).tolist() == [[20, 21], [18, 19, 20, 21]]
    with pytest.raises(pt.InputError, match="needs 2 observations"):
        pt.forecast([1.0], pt.Drift(), h=2)


def test_refits_are_counted_within_each_series():
    folds = pt.backtest(long_frame(a=COUNT, b=COUNT), pt.Mean(), window=12, refit=3).folds
    assert list(folds["origin"]) == [11, 14, 17] * 2


def test_a_final_trial_of_several_steps_has_no_target_before_the_holdout():
    trial = pt.backtest(COUNT, pt.Mean(), h=[2, 3], holdout=4).holdout_backtest("Mean").forecasts
    assert trial.groupby("h")["target"].agg(list).tolist() == [[16, 17, 18, 19], [17, 18, 19]]


def test_reruns_keep_to_one_thread_if_the_backtest_did(monkeypatch):
    monkeypatch.setattr("parity.evaluate.engine.TASK_SECONDS", 1e-9)
    threads = set()
    model = pt.Function(lambda y, h: [threads.add(threading.get_ident()) or 0])
    frame = long_frame(a=COUNT, b=COUNT, c=COUNT)
    bt = pt.backtest(frame, model, holdout=2, n_jobs=np.int64(1))
    bt.holdout_backtest("Function")
    assert threads == {threading.get_ident()}


def test_a_forecast_through_a_date_does_not_depend_on_where_other_series_end():
    model = pt.Function(lambda y, h: [h] * h)
    frame = long_frame(a=COUNT, b=COUNT[:15])
    for table in (pt.forecast(frame, model, "21"), pt.select(frame, 2, [model]).forecast("21")):
        assert list(table["mean"]) == [2] * 2 + [7] * 7


def test_a_path_and_a_running_profit_stay_within_their_series_and_group():
    table = pd.DataFrame({"actual": [1.0, 2, 3, 4], "plan": [1.0, 2, 1, 2]}, range(4))
    by_target = pt.Backtest.from_frame(table).accuracy("path_direction", by="target")
    assert by_target["path_direction"].isna().all()
    falling = long_frame(a=-COUNT, b=-COUNT)
    losses = pt.backtest(falling, failing_at(), folds=3).accuracy(pt.Trading()).iloc[0]
    assert (losses["profit"], losses["max_drawdown"]) == (-6, 3)


def test_a_model_with_no_forecasts_cannot_be_tested():
    with pytest.warns(pt.ParityWarning):
        bt = pt.backtest(COUNT, {"hopeless": failing_at(*range(20))})
    for test in (bt.dm_test, bt.pt_test):
        with pytest.raises(pt.InputError, match="hopeless has no forecast to test"):
            test("hopeless")


@pytest.mark.parametrize("window", [None, 9])
def test_runs_of_missing_values_and_scales_in_pieces(window, monkeypatch):
    y = pd.Series(np.arange(60.0) ** 2).mask(np.random.default_rng(5).random(60) < 0.5)
    y[30:42] = np.nan
    options = {"h": 4, "window": window, "period": 3, "first_origin": 8}
    with warnings.catch_warnings(action="ignore", category=pt.ParityWarning):
        bt = pt.backtest(y, [pt.Naive(), pt.SeasonalNaive()], **options)
    for row in bt.forecasts.itertuples():
        known = y[row.origin + 1 - (window or row.origin + 1) : row.origin + 1].dropna()
        if row.model == "SeasonalNaive":
            known = known[known.index % 3 == row.target % 3]
        assert_array_equal(row.forecast, known.iloc[-1] if len(known) else np.nan)
    assert_array_equal(bt.rows.origin_value, y.ffill()[bt.rows.origin[bt.rows.fold]])
    whole = bt.rows.window_scales
    monkeypatch.setattr("parity.evaluate.rows.VALUES_A_CALL", 7)
    assert_array_equal(replace(bt.rows).window_scales, whole)


def test_the_path_from_a_single_origin_runs_through_its_steps():
    bt = pt.backtest([0.0, 1, 2, 3, 2, 4, 5], pt.Drift(), h=5, folds=1)
    assert bt.accuracy("path_direction").iloc[0, 0] == 0.75


def test_the_final_trial_keeps_the_gap():
    folds = pt.backtest(COUNT, pt.Mean(), gap=2, holdout=3).holdout_backtest("Mean").folds
    assert folds[["origin", "train_end"]].to_numpy().tolist() == [[16, 14], [17, 15], [18, 16]]
