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
