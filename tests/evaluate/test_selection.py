import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import parity as pt

RNG = np.random.default_rng(0)
LINE = 5 + 0.5 * np.arange(60) + RNG.normal(0, 0.3, 60)
WAVE = np.sin(2 * np.pi * np.arange(72) / 6) + RNG.normal(0, 0.05, 72)
SIMPLE = {"naive": pt.Naive(), "snaive": pt.SeasonalNaive(), "trend": pt.LinearTrend()}


def test_the_ranking_is_a_backtest_with_folds_a_horizon_apart():
    choice = pt.select(LINE, h=5)
    expected = pt.backtest(LINE, pt.LinearTrend(), h=5, folds=3, step=5).accuracy(
        ["RMSE", "MAE", "sMAPE"]
    )
    assert_allclose(choice.ranking.loc["linear_trend"][:3], expected.iloc[0, :3])
    assert choice.ranking["RMSE"].is_monotonic_increasing
    assert choice.winner == choice.ranking.index[0]
    assert len(choice.ranking) + len(choice.rejected) == 9
    assert set(choice.rejected["cause"]) == {"no period"}


def test_a_detected_period_is_used_and_reported():
    choice = pt.select(WAVE, h=6)
    assert choice.period == choice.fit.period == 6
    assert choice.rejected["cause"].to_dict() == {"holt_winters_multiplicative": "not positive"}
    assert pt.select(WAVE, h=6, candidates=SIMPLE, period=1).period == 1


def test_the_period_is_not_detected_from_scored_data():
    y = np.concatenate([RNG.normal(size=36), 50 * WAVE])
    assert pt.select(y, h=24, candidates=SIMPLE).period == 1


def test_the_folds_that_ran_are_reported():
    with pytest.warns(pt.ParityWarning, match="2 of the 3 folds"):
        choice = pt.select(LINE[:30], h=10, candidates=SIMPLE)
    assert choice.folds == choice.backtest.forecasts["origin"].nunique() == 2


def test_the_runner_up_replaces_a_winner_that_fails_its_final_fit():
    oracle = pt.Function(lambda y, h: LINE[len(y) : len(y) + h])
    with pytest.warns(pt.ParityWarning, match="oracle failed its final fit"):
        choice = pt.select(LINE, h=4, candidates=SIMPLE | {"oracle": oracle})
    assert (choice.ranking.index[0], choice.winner) == ("oracle", "trend")
    assert_frame_equal(choice.forecast(), pt.LinearTrend().fit(LINE).forecast(4))


def test_a_cost_ranks():
    def constant(value):
        return pt.Function(lambda y, h: [value] * h)

    candidates = {"low": constant(-1.0), "high": constant(2.0)}
    assert pt.select(WAVE, 6, candidates).winner == "low"
    assert pt.select(WAVE, 6, candidates, metric=pt.AsymmetricCost(1, 9)).winner == "high"
    assert pt.select(LINE, 6, SIMPLE, metric=pt.Trading()).winner == "trend"


def test_an_undefined_score_is_not_ranked_by_another():
    with pytest.raises(pt.InputError, match=r"MAPE .* is infinite"):
        pt.select(np.append(LINE, 0), 4, SIMPLE, metric="MAPE")


def test_many_series_each_get_their_own_winner():
    series = {"line": LINE, "wave": WAVE, "stub": LINE[:3]}
    frame = pd.concat(
        [pd.DataFrame({"unique_id": k, "ds": range(len(y)), "y": y}) for k, y in series.items()]
    )
    with pytest.warns(pt.ParityWarning, match="1 series with no winner"):
        choice = pt.select(frame, 6, SIMPLE)
    assert choice.winner.dropna().to_dict() == {"line": "trend", "wave": "snaive"}
    forecasts = choice.forecast().set_index("series")
    alone = pt.select(WAVE, 6, SIMPLE)
    assert_array_equal(forecasts.loc["wave", ["mean", "hi95"]], alone.forecast()[["mean", "hi95"]])
    assert_frame_equal(choice.ranking.loc["wave"], alone.ranking)


def test_selection_as_a_model_chooses_afresh_at_each_origin():
    y = np.concatenate([WAVE, LINE])
    bt = pt.backtest(y, pt.Select(candidates=SIMPLE), h=3, window=50, step=25)
    assert bt.folds["method"].nunique() > 1
    for origin, rows in bt.forecasts.groupby("origin"):
        by_hand = pt.select(y[origin - 49 : origin + 1], 3, SIMPLE).forecast()["mean"]
        assert_array_equal(rows["forecast"], by_hand)


def test_a_period_of_1_is_obeyed_by_selection_as_a_model():
    model = pt.Select(candidates=SIMPLE)
    for period, is_seasonal in ((None, True), (1, False)):
        method = pt.backtest(WAVE, model, h=6, folds=1, period=period).folds["method"][0]
        assert (method == "Seasonal naive method") == is_seasonal


def test_intervals_can_rank():
    def banded(width):
        return pt.Function(
            lambda y, h: {"mean": [0] * h, "lo80": [-width] * h, "hi80": [width] * h}
        )

    choice = pt.select(WAVE, 6, {"wide": banded(9), "snug": banded(2)}, metric="winkler", level=80)
    assert choice.ranking["winkler80"].to_dict() == {"snug": 4, "wide": 18}


@pytest.mark.parametrize("model", [pt.Drift(lambda_="auto"), pt.ETS("AAN")], ids=repr)
def test_a_frozen_winner_runs_on_with_its_intervals(model):
    options = {"h": 2, "window": 30, "refit": 7, "gap": 1, "level": 80, "period": 1}
    chosen, alone = (
        pt.backtest(LINE, {"it": each}, **options).forecasts
        for each in (pt.Select(candidates=[model]), model)
    )
    assert_frame_equal(chosen, alone, check_exact=True)


def test_a_winner_that_cannot_go_further_says_so():
    frame = pd.DataFrame({"unique_id": [1, 2] * 30, "ds": np.arange(60) // 2, "y": LINE})
    choice = pt.select(frame, 2, {"two": pt.Function(lambda y, h: [0, 0])})
    with pytest.warns(pt.ParityWarning, match="winners of 2 series failed.*h = 3"):
        assert choice.forecast(3)["mean"].isna().all()


def test_a_metric_that_is_best_at_zero_ranks_by_size():
    low, high = (pt.Function(lambda y, h, by=by: [by] * h) for by in (-1.0, 3.0))
    assert pt.select(WAVE, 6, {"high": high, "low": low}, metric="ME").winner == "low"


def test_each_fold_trains_on_two_cycles_where_there_are_enough():
    with pytest.warns(pt.ParityWarning, match="2 of the 3 folds"):
        choice = pt.select(WAVE[:36], 6, SIMPLE, period=12)
    assert choice.backtest.folds["n_train"].min() == 24
