import pickle

import numpy as np
import pandas as pd
import pytest

import parity as pt
from parity.models import stl_forecast

TIME = np.arange(62)
INDICES = np.array([1.2, 0.9, 0.8, 1.1])
NOISE = np.random.default_rng(0).normal(size=62)
Y = pd.Series(
    (100 + TIME + NOISE) * np.resize(INDICES, 62),
    pd.period_range("2000Q1", periods=62, freq="Q"),
    name="sales",
)
MODELS = [
    pt.Theta(),
    pt.Theta(lambda_="auto"),
    pt.STLForecast(etsmodel="AAN"),
    pt.STLForecast("rwdrift", robust=True, lambda_=0),
]


def test_theta_finds_the_indices_and_half_the_slope():
    fit = pt.Theta().fit(Y)
    assert fit.method == "Theta"
    np.testing.assert_allclose(fit.params["season1":], INDICES, atol=0.01)
    assert fit.params["drift"] == pytest.approx(0.5, abs=0.01)
    # The series ends in its second season, so the forecasts start with the third.
    ratios = fit.forecast(4)["mean"] / (161 + 0.5 * np.arange(4))
    np.testing.assert_allclose(ratios, np.roll(INDICES, -2), atol=0.02)
    assert "Deseasonalized" in repr(fit)


def test_theta_leaves_out_a_season_that_is_not_significant():
    assert list(pt.Theta().fit(50 + NOISE, 7).params.index) == ["alpha", "l", "drift"]


def test_theta_warns_when_an_index_is_zero():
    with pytest.warns(pt.ParityWarning, match="non-seasonal Theta"):
        fit = pt.Theta().fit(Y.where(Y.index.quarter != 2, 0))
    assert "season1" not in fit.params


def test_theta_says_that_biasadj_leaves_the_forecasts():
    with pytest.warns(pt.ParityWarning, match="fitted values alone"):
        adjusted = pt.Theta(lambda_=0, biasadj=True).fit(Y)
    plain = pt.Theta(lambda_=0).fit(Y)
    assert adjusted.forecast(3).equals(plain.forecast(3))
    assert (adjusted.fitted > plain.fitted).all()


def test_stl_with_a_naive_forecast_repeats_the_last_season():
    fit, parts = pt.STLForecast("naive").fit(Y), pt.stl(Y, 11)
    last = Y.iloc[-1] - parts["seasonal"].iloc[-1]
    np.testing.assert_allclose(fit.forecast(6)["mean"], last + np.resize(parts["seasonal"][-4:], 6))
    assert fit.method == "STL +  Random walk"


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (pt.Theta(), Y.where(TIME != 5), '"sales" is missing at 2001Q2'),
        (pt.Theta(), [1.0], "needs 2 observations"),
        (pt.STLForecast(), Y.to_numpy(), "period is 1"),
        (pt.STLForecast(), Y[:8], "9 observations at period 4, but there are 8"),
        (pt.STLForecast(), Y.where(TIME == 5), "fewer than 2 known"),
    ],
)
def test_unusable_data_is_refused(model, y, message):
    with pytest.raises(pt.InputError, match=message):
        model.fit(y)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "theta"},
        {"etsmodel": "ZZZ"},
        {"etsmodel": "QNN"},
        {"method": "naive", "damped": True},
        {"s_window": "wide"},
        {"t_window": 0},
    ],
)
def test_unusable_options_are_refused(options):
    with pytest.raises(pt.InputError):
        pt.STLForecast(**options)


def test_only_the_arima_method_takes_regressors():
    with pytest.raises(pt.InputError, match="no regressors"):
        pt.STLForecast().fit(Y, xreg=NOISE)


def test_loading_checks_the_names():
    with pytest.raises(pt.InputError, match="season1 to season4"):
        pt.Theta().load({"alpha": 0.5, "l": 1, "drift": 0, "season1": 1}, Y)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_fit_survives_loading_and_pickling(model):
    fit = model.fit(Y)
    np.testing.assert_allclose(model.load(fit.params, Y).forecast(5), fit.forecast(5), rtol=1e-12)
    assert pickle.loads(pickle.dumps(fit)).forecast(5).equals(fit.forecast(5))


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("refit", [True, False])
def test_each_fold_equals_a_fit_made_by_hand(model, refit):
    bt = pt.backtest(Y, model, 3, window=41, folds=4, refit=refit, level=90)
    first = model.fit(Y[15:56])
    for number, stop in enumerate(range(56, 60)):
        fit = model.fit(Y[stop - 41 : stop]) if refit else first.apply(Y[15:stop])
        rows = bt.forecasts[["forecast", "lo90", "hi90"]][3 * number : 3 * number + 3]
        np.testing.assert_array_equal(rows, fit.forecast(3, 90))


@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_failing_series_changes_no_other(model):
    table = pt.forecast({"a": Y[:1], "b": Y, "c": Y[:30]}, model, 2).set_index("series")
    assert table.loc["a", "mean"].isna().all()
    np.testing.assert_array_equal(table.loc["b", "mean"], model.fit(Y).forecast(2)["mean"])


def test_frozen_origins_may_be_decomposed_in_pieces(monkeypatch):
    def run():
        return pt.backtest(Y, pt.STLForecast(), 2, refit=False, level=80).forecasts

    together = run()
    monkeypatch.setattr(stl_forecast, "MOST_COPIED", 150)
    assert run().equals(together)
