"""Both network families against R. The check's tolerance for them is every bit."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import parity as pt

pytestmark = [pytest.mark.live_r, pytest.mark.filterwarnings("ignore::parity.ParityWarning")]

REAL_SERIES = [
    *("AirPassengers", "airmiles", "austres", "BJsales", "BJsales.lead", "co2", "discoveries"),
    *("fdeaths", "JohnsonJohnson", "LakeHuron", "ldeaths", "lh", "lynx", "mdeaths", "nhtemp"),
    *("Nile", "nottem", "presidents", "sunspot.year", "UKDriverDeaths", "UKgas", "USAccDeaths"),
    "WWWusage",
]


def in_r(name, *arguments):
    return pt.RFunction(Path(__file__).with_name("networks.R"), name)(*arguments)


def data_set(name):
    found = in_r("data_set", name)
    return np.array(found["values"]), int(found["period"])


def seasonal(length=60, period=4):
    noise = np.random.default_rng(length).normal(size=length)
    return 20 + 5 * np.sin(2 * np.pi * np.arange(length) / period) + 0.3 * noise.cumsum() + noise


def with_values(y, places, value):
    y = y.copy()
    y[places] = value
    return y


def assert_identical(result, **options):
    report = pt.check_r(result, **options)
    report.assert_ok()
    forecasts = report.table[report.table.stage == "forecasts"]
    assert set(forecasts.verdict) == {"identical"}


@pytest.mark.parametrize(("number", "name"), list(enumerate(REAL_SERIES)))
def test_direct_networks_on_real_series(number, name):
    y, period = data_set(name)
    model = pt.DirectNNet(
        lags=1 + number % 5,
        diffs=number % 4,
        size=1 + number % 9,
        maxit=[60, 400][number % 2],
        decay=[0, 0.01, 0.7][number % 3],
        repeats=1 + (number % 7 == 0) * 2,
        seed=number * 37,
        multi_output=number % 5 == 1,
    )
    h, window = [2, [3], [1, 4]][number % 3], [None, len(y) // 2][number % 2]
    refit = [True, True, 2, False][number % 4]
    assert_identical(pt.backtest(y, model, h=h, window=window, folds=4, refit=refit, period=period))


@pytest.mark.parametrize("name", ["lynx", "AirPassengers", "presidents", "UKgas"])
def test_nnetar_on_its_defaults(name):
    assert_identical(pt.NNetAR().fit(*data_set(name)), h=6)


AWKWARD = {
    "period 7": (seasonal(70, 7), 7),
    "period 24": (seasonal(100, 24), 24),
    "period 52": (seasonal(120, 52), 52),
    "zeros": (np.maximum(seasonal() - 20, 0), 4),
    "negatives": (seasonal() - 25, 4),
    "gaps": (with_values(seasonal(), [0, 17, 18, 40], np.nan), 4),
    "late gap": (with_values(seasonal(), [55], np.nan), 4),
    "constant": (np.full(40, 3.7), 4),
    "flat start": (with_values(seasonal(40), slice(35), 2.0), 1),
    "line": (np.arange(40.0), 1),
    "tiny": (seasonal() * 1e-6, 4),
    "huge": (seasonal() * 1e12, 4),
    "under two cycles": (seasonal(20, 12), 12),
    "under one cycle": (seasonal(11, 12), 12),
    "short": (seasonal(8), 1),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_series(case):
    y, period = AWKWARD[case]
    models = {"direct": pt.DirectNNet(3, 2, 3), "nnetar": pt.NNetAR(repeats=3), "naive": pt.Naive()}
    pt.check_r(pt.backtest(y, models, h=2, folds=5, period=period)).assert_ok()


def test_an_exactly_periodic_series():
    # Without its season, only rounding is left to choose p.
    y = np.resize([9.0, 13, 15, 21, 26, 3, 28], 43)
    assert_identical(pt.NNetAR(repeats=2).fit(y, period=7), h=3)


@pytest.mark.parametrize(
    "options",
    [
        {"p": 3, "P": 2, "size": 4, "decay": 0.1, "maxit": 300, "seed": 9},
        {"p": 0, "scale_inputs": False},
        {"p": 70, "P": 0, "size": 2},
        {"size": 0, "skip": True},
        {"size": 130, "p": 6, "maxit": 3, "max_nwts": 2000, "rang": 0.1},
        {"lambda_": 0},
        {"lambda_": -0.5},
        {"lambda_": "auto"},
    ],
    ids=str,
)
def test_nnetar_options(options):
    assert_identical(pt.NNetAR(repeats=3, **options).fit(seasonal(), period=4), h=5)


@pytest.mark.parametrize("y", [np.full(30, 2.5), seasonal() - 16], ids=["constant", "negatives"])
def test_box_cox_where_r_falls_back(y):
    assert_identical(pt.NNetAR(p=1, repeats=2, lambda_=0).fit(y), h=2)


@pytest.mark.parametrize("options", [{}, {"bootstrap": True}, {"lambda_": 0.3}], ids=str)
def test_simulated_intervals(options):
    model = pt.NNetAR(repeats=2, npaths=40, **options)
    y = with_values(seasonal(), [20], np.nan)
    assert_identical(model.fit(y, period=4), h=3, level=[80, 95])
    assert_identical(pt.backtest(y, model, h=[2], folds=4, refit=2, level=90, period=4))


@pytest.mark.parametrize("case", ["constant", "flat start", "late gap"])
def test_the_stream_stays_in_step_when_a_simulation_draws_less(case):
    y, period = AWKWARD[case]
    model = pt.NNetAR(p=1, P=0, repeats=2, npaths=20)
    assert_identical(pt.backtest(y, model, h=2, folds=6, level=80, period=period))


@pytest.mark.parametrize("constant_column", [False, True])
def test_regressors(constant_column):
    y, xreg = seasonal(), np.random.default_rng(1).normal(size=(63, 2))
    xreg[10, 0] = np.nan
    if constant_column:
        xreg[:, 1] = 1
    model = pt.NNetAR(repeats=2, npaths=20)
    assert_identical(model.fit(y, xreg=xreg[:60]), h=3, level=80, xreg=xreg[60:])
    split = {"h": 3, "window": 40, "first_origin": 54, "refit": 2, "level": 80}
    assert_identical(pt.backtest(y, model, xreg=xreg[:60], xreg_known=True, **split))


@pytest.mark.parametrize(
    "model",
    [
        pt.NNetAR(repeats=2, lambda_=0.5),
        pt.NNetAR(repeats=11, scale_inputs=False, skip=True),
        pt.DirectNNet(2, 1, 2, repeats=2),
        pt.DirectNNet(2, 1, 2, multi_output=True, skip=True),
    ],
    ids=repr,
)
def test_fitted_applied_and_loaded(model):
    y = seasonal()
    fit = model.fit(y[:50], period=4)
    for each in (fit, fit.apply(y)):
        assert_identical(each, h=3)
    assert_identical(model.load(fit.params, y, period=4), h=3)


def test_a_backtest_with_intervals_equals_a_plain_loop():
    y = seasonal()
    model = pt.NNetAR(p=2, repeats=2, npaths=30, seed=5)
    ours = pt.backtest(y, model, h=1, folds=3, level=80).forecasts["hi80"]
    assert_array_equal(ours, in_r("plain_nnetar_loop", y, np.array([57, 58, 59])))


def test_weights_exported_from_r_give_its_forecasts():
    y, _ = data_set("AirPassengers")
    exported = in_r("exported_nnetar", y)
    fit = pt.NNetAR().load(exported["params"], y, period=12)
    assert_array_equal(fit.forecast(5)["mean"], exported["mean"])
