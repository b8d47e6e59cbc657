import numpy as np
import pandas as pd
import pytest

import parity as pt
from parity import metrics as m

ACTUAL, FORECAST = [2.0, 4, -5, 10], [1.0, 6, -2, 6]  # errors 1, -2, -3, 4
TRAIN = [1.0, 3, 2, 7, 4]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ME", 0),
        ("MAE", 2.5),
        ("RMSE", 7.5**0.5),
        ("MPE", 25),
        ("MAPE", 50),
        ("sMAPE", 50 * (1 / 3 + 2 / 10 + 3 / 7 + 4 / 16)),
        ("MASE", 2.5 / (7 / 3)),
        ("RMSSE", (7.5 / 7) ** 0.5),
        ("RelMAE", 2.5 / (17 / 4)),
        ("R2_oos", 1 - 30 / 115),
        ("direction", 0.75),
        ("path_direction", 1),
        ("ACF1", -8 / 30),
        ("Theil_U", ((1 + 9 / 16 + 16 / 25) / (1 + 81 / 16 + 9)) ** 0.5),
        ("MAE_over_sd", 2.5 / np.std(ACTUAL)),
    ],
)
def test_worked_by_hand(name, expected):
    scores = pt.accuracy(ACTUAL, FORECAST, TRAIN, 2, metrics=name, origin_value=[1, 3, 3, 3])
    assert scores[name] == pytest.approx(expected)


def test_a_zero_actual_makes_mape_infinite_and_says_why():
    scores = pt.accuracy([0, 2, 4], [1, 1, 2])
    assert (scores["MAPE"], scores["MPE"]) == (np.inf, -np.inf)
    assert "MAPE is infinite: an actual is 0." in repr(scores)


def test_zero_over_zero_is_dropped_as_in_r():
    assert pt.accuracy([0, 2, 4], [0, 1, 2])["MAPE"] == 50


def test_a_missing_value_drops_its_pair():
    scores = pt.accuracy([2, None, 4, 9], [1, 5, 2, np.nan], metrics=["MAE", "MAE_over_sd"])
    assert list(scores) == [1.5, 1.5]


def test_a_constant_history_makes_mase_infinite_and_says_why():
    scores = pt.accuracy([1, 2], [1, 1], train=[3, 3, 3])
    assert scores["MASE"] == np.inf
    assert "never changes" in repr(scores)


def test_a_change_at_the_level_of_rounding_is_a_tie():
    def direction(**options):
        return pt.accuracy([0.1 + 0.2], [0.3], origin_value=0.3, metrics="direction", **options)

    assert (direction().iloc[0], direction(tie_tolerance=0).iloc[0]) == (1, 0)


def test_intervals():
    table = pd.DataFrame({"mean": 0.0, "lo80": [-1.0, -1, -1, -2], "hi80": [1.0, 1, 1, 2]})
    scores = pt.accuracy([1, 3, -2, 0], table, metrics=["coverage", "winkler"])
    assert scores.to_dict() == {"coverage80": 0.5, "winkler80": (2 + 22 + 12 + 4) / 4}


def test_trading_by_hand():
    actual, forecast = [13, 8, 9, 15, 10, 11], [12, 11, 12, 10.5, 8, 14]
    scores = pt.accuracy(actual, forecast, origin_value=10, metrics=pt.Trading(0.5, 0.25))
    # Gains: 3, -2, -1, no trade, 0, 1. The mean win is 2 and the mean loss 1.
    assert scores.to_dict() == pytest.approx(
        {
            "profit": 1 - 5 * 0.25,
            "trades": 5,
            "hit_rate": 0.4,
            "max_drawdown": 3.75,
            "break_even_hit_rate": 1.25 / 3,
        }
    )


def test_a_first_loss_is_a_drawdown():
    assert pt.accuracy([8], [11], origin_value=10, metrics=pt.Trading())["max_drawdown"] == 2


ROWS = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
LABELS = ["up", "flat", "down"]


@pytest.mark.parametrize(
    "table",
    [
        ROWS,
        np.array(ROWS),
        pd.DataFrame(ROWS, LABELS, LABELS).iloc[::-1],
        {("up", "down"): 3, ("flat", "up"): 4},
        {"up": {"down": 3}, "flat": {"up": 4}},
    ],
)
def test_a_payoff_table_has_the_prediction_in_its_rows(table):
    assert pt.accuracy([-1, 1], [1, 0], origin_value=0, metrics=pt.Payoff(table)).iloc[0] == 3.5


def test_over_forecasting_costs_over():
    assert pt.accuracy([0, 0], [2, -1], metrics=pt.AsymmetricCost(over=1, under=10)).iloc[0] == 6


def test_users_add_their_own():
    def worst(actual, forecast):
        return np.abs(actual - forecast).max()

    wape = pt.Metric("WAPE", m.total(abs(m.error)) / m.total(abs(m.actual)))
    assert pt.accuracy(ACTUAL, FORECAST, metrics=[wape, worst]).to_dict() == {
        "WAPE": 10 / 21,
        "worst": 4,
    }
    by_step = pt.backtest(np.arange(9.0), pt.Naive(), h=2).accuracy([worst], by="h")
    assert list(by_step["worst"]) == [1, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pt.accuracy([1, 2], [1]), "2 values and forecast has 1"),
        (lambda: pt.accuracy([1, "a"], [1, 2]), "actual is not numeric"),
        (lambda: pt.accuracy([1, 2], [1, np.inf]), "forecast is infinite"),
        (lambda: pt.accuracy([], []), "at least one"),
        (lambda: pt.accuracy([1], [1], metrics="MAPEE"), "no metric 'MAPEE'"),
        (lambda: pt.accuracy([1], [1], metrics="coverage"), "level="),
        (lambda: pt.accuracy([1], [1], metrics=[pt.Trading(1), pt.Trading(2)]), "Name one apart"),
        (lambda: pt.Metric("raw", m.error), "Reduce it"),
        (lambda: pt.Payoff([[1, 2], [3, 4]]), "3 by 3"),
        (lambda: pt.Payoff({("rise", "up"): 1}), "keyed by"),
        (lambda: pt.Trading(cost=-1), "cost"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pt.InputError, match=message):
        call()


def test_dates_that_disagree_are_refused():
    y = pt.datasets.us_inflation()
    with pytest.raises(pt.InputError, match="dated 1959Q2 where forecast is dated 1959Q1"):
        pt.accuracy(y[1:], y[:-1])


def test_a_constant_whose_mean_is_rounded_still_never_varies():
    scores = pt.accuracy([0.1] * 25, [0.2] * 25, metrics=["MAE_over_sd", "ACF1"])
    assert scores.isna().all()
    assert "the actuals never vary" in repr(scores)


@pytest.mark.parametrize("size", [1e-20, 1, 1e20])
def test_a_tie_is_relative_to_the_size_of_the_values(size):
    actual, forecast = size * np.array([[1 + 1e-14, 1 + 1e-10], [1.0, 1.0]])
    scores = pt.accuracy(actual, forecast, metrics="direction", origin_value=size)
    assert scores["direction"] == 0.5


def test_the_same_rows_in_another_order_are_not_paired_by_position():
    actual = pd.Series(ACTUAL)
    with pytest.raises(pt.InputError, match="Align them"):
        pt.accuracy(actual, actual[::-1])
    assert pt.accuracy(actual, actual.set_axis(range(2, 6)))["MAE"] == 0


def test_a_function_must_return_one_number():
    with pytest.raises(pt.InputError, match="must return one number"):
        pt.accuracy(ACTUAL, FORECAST, metrics=lambda actual, forecast: actual - forecast)


def test_the_threshold_holds_back_small_bets_in_both_directions():
    forecast, trading = [9.8, 10.2, 9, 11], pt.Trading(threshold=0.5)
    assert pt.accuracy([12] * 4, forecast, origin_value=10, metrics=trading)["trades"] == 2


def test_a_score_is_not_taken_over_only_the_rows_that_allow_it():
    scores = pt.accuracy([1, 2], [1, 2], origin_value=[0, np.nan], metrics=["direction", "RelMAE"])
    assert scores.isna().all()
