import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import parity as pt

# Eighths add and scale exactly, so that an invariant can fail only by being false.
number = st.integers(-800, 800).map(lambda n: n / 8)
triples = st.lists(st.tuples(number, number, number), min_size=2, max_size=30).map(
    lambda rows: np.array(rows).T
)
TRAIN = np.array([1.0, 4, 2, 8, 5])
SLACK = 1e-9


def scores(actual, forecast, origin, metrics="all", train=TRAIN):
    return pt.accuracy(actual, forecast, train, metrics=metrics, origin_value=origin)


def assert_same(left, right):
    np.testing.assert_allclose(left, right, rtol=SLACK, atol=SLACK)


@given(triples)
def test_orderings_and_ranges(data):
    s = scores(*data)
    assert abs(s["ME"]) <= s["MAE"] + SLACK <= s["RMSE"] + 2 * SLACK
    assert not abs(s["MPE"]) > s["MAPE"] + SLACK
    assert not s["sMAPE"] > 200 + SLACK
    assert not s["R2_oos"] > 1
    assert not abs(s["ACF1"]) > 1
    assert 0 <= s["direction"] <= 1
    assert 0 <= s["path_direction"] <= 1


@given(triples, st.sampled_from([2.0**-20, 0.5, 4.0, 2.0**40]))
def test_scaling_the_data_scales_only_the_scores_in_its_units(data, factor):
    before, after = scores(*data), scores(*(factor * data), train=factor * TRAIN)
    after[["ME", "RMSE", "MAE"]] /= factor
    assert_same(after, before)


@given(triples, number)
def test_shifting_the_data_moves_only_the_percentages(data, shift):
    before, after = scores(*data), scores(*(data + shift), train=TRAIN + shift)
    percentages = ["MPE", "MAPE", "sMAPE", "Theil_U"]
    assert_same(after.drop(percentages), before.drop(percentages))


@given(triples)
def test_a_perfect_forecast(data):
    actual, _, origin = data
    s = scores(actual, actual, origin)
    assert not s[["ME", "RMSE", "MAE", "MASE", "RMSSE"]].any()
    assert not s[["MAPE", "sMAPE", "RelMAE", "Theil_U"]].dropna().any()
    assert s["direction"] == s["path_direction"] == 1


@given(st.lists(number, min_size=8, max_size=30, unique=True), st.integers(1, 3))
def test_the_naive_forecast_is_its_own_benchmark(y, h):
    s = pt.backtest(y, pt.Naive(), h=h).accuracy(["RelMAE", "R2_oos"]).iloc[0]
    assert (s["RelMAE"], s["R2_oos"]) == (1, 0)


@given(triples)
def test_every_score_that_is_not_finite_has_a_reason(data):
    s = scores(*data, metrics=["all", pt.Trading(1, 0.5)])
    explained = {note.split()[0] for note in s.attrs["notes"] if "formula" not in note}
    assert explained == set(s.index[~np.isfinite(s)])


@given(triples, st.integers(0, 5), st.integers(0, 5))
def test_asymmetric_cost_is_a_mix_of_mae_and_me(data, over, under):
    s = scores(*data, metrics=["ME", "MAE", pt.AsymmetricCost(over, under)])
    assert_same(
        s["asymmetric_cost"], (over * (s["MAE"] - s["ME"]) + under * (s["MAE"] + s["ME"])) / 2
    )


@given(triples)
def test_the_identity_payoff_is_direction(data):
    assert_same(*scores(*data, metrics=["direction", pt.Payoff(np.eye(3))]))


@given(triples, number.map(abs), number.map(abs))
def test_trading(data, threshold, cost):
    actual, forecast, origin = data
    free = scores(*data, metrics=pt.Trading(threshold))
    paid = scores(*data, metrics=pt.Trading(threshold, cost))
    contrary = scores(actual, 2 * origin - forecast, origin, pt.Trading(threshold))
    assert paid["trades"] == (abs(forecast - origin) > threshold).sum()
    assert paid["profit"] == free["profit"] - cost * paid["trades"]
    assert contrary["profit"] == -free["profit"] <= abs(actual - origin).sum()
    assert paid["max_drawdown"] >= max(-paid["profit"], 0)
    if np.isfinite(paid["break_even_hit_rate"]):
        edge = round(paid["hit_rate"] - paid["break_even_hit_rate"], 12)
        assert np.sign(edge) == np.sign(paid["profit"])


@given(st.integers(0, 1000))
def test_wider_intervals_cover_more_and_the_winkler_score_is_at_least_their_width(seed):
    y = np.random.default_rng(seed).normal(size=30).cumsum()
    bt = pt.backtest(y, pt.Naive(), level=[50, 95])
    s, rows = bt.accuracy(["coverage", "winkler"]).iloc[0], bt.forecasts
    assert s["coverage50"] <= s["coverage95"]
    width = (rows["hi95"] - rows["lo95"]).mean()
    assert (
        s["winkler95"] == pytest.approx(width) if s["coverage95"] == 1 else s["winkler95"] > width
    )
