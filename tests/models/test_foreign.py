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


def test_applying_a_regression_does_not_train_it_on_the_new_data():
    model, revised = pt.Regression(Ridge(), lags=1), Y[::-1][:20]
    fit, trained = model.fit(Y), Ridge().fit(Y[:-1, None], Y[1:])
    forecasts = [each.forecast(1)["mean"].item() for each in (fit.apply(revised), fit)]
    assert_allclose(forecasts, trained.predict([revised[-1:], Y[-1:]]))
    with pytest.raises(pt.InputError, match="last 5 values, and there are 3"):
        pt.Regression(Ridge()).fit(Y).apply(Y[:3]).forecast(1)


@pytest.mark.parametrize("model", [pt.Regression(Ridge()), pt.Function(lambda y, h: [0] * h)])
def test_intervals_that_a_model_lacks_are_not_left_out_silently(model):
    with pytest.warns(pt.ParityWarning, match="gives no intervals"):
        model.fit(Y).forecast(2, level=80)
    with pytest.warns(pt.ParityWarning, match="gives no intervals"):
        pt.backtest(Y, model, folds=2, level=80)


@pytest.mark.parametrize("options", [{"refit": False}, {"gap": 1}])
def test_a_function_says_that_it_cannot_be_frozen(options):
    with pytest.warns(pt.ParityWarning, match="no parameters to freeze"):
        pt.backtest(Y, pt.Function(lambda y, h: [0]), **options)


def test_a_function_is_told_the_period():
    model = pt.Function(lambda y, h: [y.attrs["period"]])
    assert set(pt.backtest(Y, model, period=7).forecasts["forecast"]) == {7}


@pytest.mark.live_r
@pytest.mark.parametrize("index", [None, pd.period_range("2020-01", periods=len(Y), freq="M")])
def test_an_r_function_gets_the_period_and_gives_its_intervals(index, tmp_path):
    script = tmp_path / "seasonal.R"
    script.write_text("seasonal <- function(y, h) forecast::snaive(y, h = h)")
    in_r, in_python = (
        pt.backtest(pd.Series(Y, index), {"it": model}, h=3, folds=2, period=7, level=[80, 95])
        for model in (pt.Function(pt.RFunction(script, "seasonal")), pt.SeasonalNaive())
    )
    pd.testing.assert_frame_equal(in_r.forecasts, in_python.forecasts, rtol=1e-10)


def test_a_forecast_that_is_no_number_is_pointed_out():
    with pytest.warns(pt.ParityWarning, match="no finite forecast .* at step 2"):
        pt.Function(lambda y, h: [1, np.inf]).fit(Y).forecast(2)


def test_a_state_space_model_on_durations_and_one_with_no_filter():
    model = pt.StateSpace(lambda y: ARIMA(y, order=(1, 0, 0)))
    timed = pd.Series(Y, pd.timedelta_range(0, periods=len(Y), freq="min"))
    assert_allclose(model.fit(timed).forecast(2), model.fit(Y).forecast(2))
    with pytest.raises(pt.InputError, match="has no Kalman filter"):
        pt.StateSpace(lambda y: ARIMA(y).fit()).fit(Y)


def test_the_default_horizon_counts_only_the_coming_rows_of_the_regressors():
    x = pd.Series(Y, pd.period_range("2020-01", periods=len(Y), freq="M"))
    fit = pt.Regression(LinearRegression(), lags=1).fit(3 * x[:-2], xreg=x)
    assert_allclose(fit.forecast(xreg=x)["mean"], 3 * Y[-2:])
