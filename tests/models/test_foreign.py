import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from statsmodels.tsa.api import ARIMA, UnobservedComponents

import parity as pt

Y = np.random.default_rng(0).normal(size=60).cumsum()


def test_direct_regression_trains_one_model_a_step():
    forecast = pt.Regression(Ridge(), lags=2).fit(Y).forecast(3)["mean"]
    by_hand = Ridge().fit(np.column_stack([Y[:-4], Y[1:-3]]), Y[4:]).predict([Y[-2:]])
    assert forecast.iloc[2] == pytest.approx(by_hand[0])


def test_recursive_regression_feeds_on_its_forecasts():
    fit = pt.Regression(LinearRegression(), lags=1, strategy="recursive").fit(0.5 ** np.arange(9))
    assert_allclose(fit.forecast(3)["mean"], 0.5 ** np.arange(9, 12))


def test_scaling_uses_the_training_rows_alone():
    inputs = Y[:39, None]
    scaled = Ridge().fit((inputs - inputs.mean()) / inputs.std(), Y[1:40])
    expected = scaled.predict((Y[39:-1, None] - inputs.mean()) / inputs.std())
    model = pt.Regression(Ridge(), lags=1, scale=True)
    assert_allclose(
        pt.backtest(Y, model, first_origin=39, refit=False).forecasts["forecast"], expected
    )


def test_regressors_enter_at_the_target():
    fit = pt.Regression(LinearRegression(), lags=1).fit(3 * Y, xreg=Y)
    assert_allclose(fit.forecast(xreg=[1.0, 2.0])["mean"], [3, 6])


def test_a_random_estimator_is_repeatable_and_left_unfitted():
    forest = RandomForestRegressor(n_estimators=3)
    first, second = (pt.Regression(forest).fit(Y).forecast(1) for _ in range(2))
    assert first.equals(second)
    assert not hasattr(forest, "estimators_")


def test_a_missing_lag_fails_its_origin_alone():
    y = np.where(np.arange(60) == 50, np.nan, Y)
    with pytest.warns(pt.ParityWarning, match="2 of 30 folds .missing values"):
        pt.backtest(y, pt.Regression(Ridge(), lags=2))


@pytest.mark.parametrize(
    "build", [lambda y: ARIMA(y, order=(1, 1, 0)), lambda y: UnobservedComponents(y, "rwdrift")]
)
@pytest.mark.parametrize("index", [range(100, 160), pd.date_range("2020", periods=60, freq="D")])
def test_state_space_models_on_any_index(build, index):
    bt = pt.backtest(pd.Series(Y, index), pt.StateSpace(build), h=2, folds=2, window=40, level=80)
    assert bt.failures.empty
    assert (bt.forecasts["lo80"] < bt.forecasts["forecast"]).all()


def test_a_function_gets_a_dated_copy_and_may_give_intervals():
    y = pt.datasets.us_inflation()

    def forecaster(known, h):
        table = pt.Naive().fit(known).forecast(h)
        assert table.index[0] == known.index[-1] + 1
        known[:] = 0
        return table

    own, built_in = (
        pt.backtest(y, {"m": m}, h=2, folds=3, level=80)
        for m in (pt.Function(forecaster), pt.Naive())
    )
    assert own.forecasts.equals(built_in.forecasts)


@pytest.mark.parametrize(
    ("result", "message"),
    [([1.0], "must return h = 2"), (None, "returned None"), ([1, np.inf], "no finite")],
)
def test_a_function_that_returns_the_wrong_thing_fails_its_fold(result, message):
    with pytest.warns(pt.ParityWarning, match=message):
        pt.backtest(Y, pt.Function(lambda y, h: result), h=2)
