"""Theta and STLForecast against live R."""

import numpy as np
import pytest

import parity as pt

pytestmark = [pytest.mark.live_r, pytest.mark.filterwarnings("ignore::parity.ParityWarning")]

PAYROLLS = pt.datasets.nonfarm_payrolls()[-110:]
MODELS = [
    pt.Theta(),
    pt.Theta(lambda_="auto"),
    pt.Theta(lambda_=0, biasadj=True),
    pt.STLForecast(),
    pt.STLForecast(s_window="periodic", t_window=15, robust=True, etsmodel="AAN", damped=True),
    pt.STLForecast(lambda_=0, biasadj=True, ic="bic"),
    pt.STLForecast(etsmodel="MMN", allow_multiplicative_trend=True, seed=4),
    pt.STLForecast("arima"),
    pt.STLForecast("naive", lambda_="auto"),
    pt.STLForecast("rwdrift"),
]


def seasonal(period, count):
    random = np.random.default_rng(period)
    season = np.resize(random.normal(0, 3, period), count)
    return 40 + season + 0.05 * np.arange(count) + random.normal(size=count)


AWKWARD = {
    "daily": (seasonal(7, 60), 7),
    "hourly": (seasonal(24, 130), 24),
    "weekly": (seasonal(52, 170), 52),
    "tiny": (seasonal(4, 41) * 1e-6, 4),
    "large": (seasonal(4, 41) * 1e6, 4),
    "negative": (seasonal(12, 70) - 45, 12),
    "zeros": (np.maximum(seasonal(4, 50) - 41, 0), 4),
    "constant": (np.full(30, 3.1), 4),
    "barely two cycles": (seasonal(2, 5), 2),
}


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_fit_and_its_use_on_new_data(model):
    fit = model.fit(PAYROLLS[:-7])
    pt.check_r(fit, h=15, level=[80, 95]).assert_ok()
    pt.check_r(fit.apply(PAYROLLS), h=15, level=[80, 95]).assert_ok()


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_backtest_with_frozen_folds(model):
    bt = pt.backtest(PAYROLLS, model, [1, 3], window=61, folds=4, refit=2, level=90)
    pt.check_r(bt).assert_ok()


@pytest.mark.parametrize("model", [pt.Theta(), pt.STLForecast()], ids=repr)
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_series(model, name):
    pt.check_r(model.fit(*AWKWARD[name]), h=9).assert_ok()


@pytest.mark.parametrize("period", [1, 4, 7, 12, 24, 52])
def test_theta_on_huge_values(period):
    pt.check_r(pt.Theta().fit(seasonal(period, 160) * 1e12, period), h=3).assert_ok()


@pytest.mark.parametrize("method", ["ets", "arima", "naive", "rwdrift"])
def test_stl_with_missing_values(method):
    y = PAYROLLS.mask(np.isin(np.arange(110), [17, 40, 41, 109]))
    pt.check_r(pt.STLForecast(method).fit(y), h=5).assert_ok()


def test_stl_with_biasadj_keeps_negative_fitted_values():
    fit = pt.STLForecast("naive", lambda_=0.7, biasadj=True).fit(seasonal(4, 40) - 41, 4)
    assert (fit.fitted < 0).any()
    pt.check_r(fit, h=5).assert_ok()


def test_theta_with_missing_values_and_no_period():
    pt.check_r(pt.Theta().fit(PAYROLLS.mask(np.arange(110) == 40), period=1), h=5).assert_ok()


def test_r_refuses_the_same_folds():
    y = PAYROLLS[:34].mask(np.arange(34) == 29)
    bt = pt.backtest(y, [pt.Theta(), pt.STLForecast()], first_origin=y.index[21])
    assert set(bt.failures["cause"]) == {"too short", "missing values"}
    pt.check_r(bt).assert_ok()


def test_stl_with_regressors():
    xreg = np.random.default_rng(0).normal(size=110)
    model, y = pt.STLForecast("arima"), PAYROLLS + 500 * xreg
    bt = pt.backtest(y, model, 2, folds=3, refit=2, xreg=xreg, xreg_known=True, level=80)
    pt.check_r(bt).assert_ok()


@pytest.mark.parametrize("model", [MODELS[0], MODELS[1], MODELS[4], MODELS[9]], ids=repr)
def test_loaded_parameters(model):
    params = model.fit(PAYROLLS[:-7]).params
    pt.check_r(model.load(params, PAYROLLS), h=15).assert_ok()
