"""The examples, and the figures that R or the named library gives for them."""

import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import parity as pt

EXAMPLES = Path(__file__).parents[2] / "examples"
R_SCORES = ["ME", "RMSE", "MAE", "MPE", "MAPE"]


@cache
def study(number):
    (script,) = EXAMPLES.glob(f"study_{number}_*.py")
    return SimpleNamespace(**runpy.run_path(str(script)))


def test_study_1_whole_series():
    fit = study(1).whole_series
    assert fit.method == "ETS(A,Ad,N)"
    expected = [0.99989996, 0.06717698, 0.80000039, 0.40284992, 0.07821994]
    assert_allclose(fit.params[["alpha", "beta", "phi", "l", "b"]], expected, atol=5e-9)
    assert_allclose([fit.aic, fit.aicc, fit.bic], [2124.680946, 2124.833396, 2150.6271], atol=5e-7)
    assert np.sqrt(fit.sigma2) == pytest.approx(0.28235342, abs=5e-9)
    training = [-4.696819e-05, 0.2810856, 0.1727086, 13.01432, 66.98131, 0.2276596, 0.2524138]
    assert_allclose(fit.accuracy(), training, rtol=5e-7)
    arima = study(1).arima
    assert (arima.method, round(arima.aic, 2)) == ("ARIMA(3,1,4)", 91.99)


def test_study_1_backtest():
    bt = study(1).bt
    scores = bt.accuracy()
    expected = [
        [0.0247312, 0.7941786, 0.5321864, 61.7537667, 133.5927545, 1],
        [0.0285011, 0.8469242, 0.5558323, 71.9886662, 146.7255448, 1.0444317],
        [0.0827782, 1.1086281, 0.7866589, 2.7067830, 167.2591897, 1.4781642],
    ]
    assert_allclose(scores[[*R_SCORES, "RelMAE"]], expected, atol=5e-8)
    assert list(scores["n"]) == [279] * 3
    assert_allclose(279 * scores["direction"], [3, 143, 151])
    assert_allclose(279 * bt.accuracy(tie_tolerance=0)["direction"], [2, 144, 152])
    assert [str(origin) for origin in bt.forecasts["origin"].iloc[[0, -1]]] == [
        "1974-03",
        "1997-05",
    ]
    test = bt.dm_test("ets", "naive")
    assert_allclose([test.statistic, test.pvalue], [1.466774, 0.1435679], atol=5e-7)
    assert "No model beats the naive forecast." in repr(bt.verdict())
    assert list(bt.final_trial("ets")["n"]) == [24, 24]


def test_study_2():
    expected = [
        [575.19504, 1576.7696, 1306.7902, 0.37230419, 0.88245779],
        [61496.51631, 61562.7791, 61496.5163, 41.67115692, 41.67115692],
        [3435.04444, 4466.9660, 3754.6889, 2.29210686, 2.51735831],
        [5793.73333, 6340.2755, 5793.7333, 3.90194318, 3.90194318],
        [-1005.44325, 1744.3606, 1346.1831, -0.69898901, 0.92424397],
    ]
    bt = study(2).bt
    assert set(map(str, bt.forecasts["origin"])) == {"2015-12"}
    assert_allclose(bt.accuracy(R_SCORES)[R_SCORES], expected, rtol=5e-8)


def test_study_3():
    run = study(3)
    assert np.corrcoef(run.y[1:], run.y[:-1])[0, 1] == pytest.approx(0.9593, abs=5e-5)
    scores = run.bt.accuracy(["MAE", "MASE", "MAE_over_sd", "path_direction"])
    assert_allclose(scores["MAE"], [0.039061, 0.046039, 0.043450], atol=5e-7)
    assert_allclose(scores.iloc[1:, 2:4], [[0.268, 0.507], [0.253, 0.5]], atol=5e-4)
    assert scores.loc["naive", "MASE"] == pytest.approx(1.026, abs=5e-4)
    expected = {"naive": 1.037, "ridge": 1.222, "boosting": 1.154}
    assert run.fixed_scale_mase == pytest.approx(expected, abs=5e-4)


def test_study_4():
    run = study(4)
    forecast = run.fit.forecast(1, level=90)
    assert str(forecast.index[0]) == "2009Q4"
    assert_allclose(forecast.iloc[0], [3.68921, -0.390523, 7.768943], atol=5e-6)
    frozen, refitted = (bt.accuracy(["RMSE"], by="h") for bt in (run.frozen, run.refitted))
    assert list(frozen["n"]) == [41, 40, 39]
    assert_allclose(frozen["RMSE"], [3.292700, 3.421808, 3.280012], atol=1e-6)
    assert_allclose(refitted["RMSE"], [3.268797, 3.345737, 3.217541], atol=1e-6)
    assert_allclose(run.in_r.params, [0.64411049, 3.92269936], atol=1e-7)
    assert run.fit.params["intercept"] == pytest.approx(1.3962, abs=5e-5)


def test_study_5():
    run = study(5)
    assert run.wave.period == 24
    assert run.wave.winner.startswith(("seasonal", "holt_winters")) or "[24]" in run.wave.fit.method
    assert np.ptp(run.wave.forecast()["mean"]) == pytest.approx(6, abs=0.3)
    assert np.diff(run.line.forecast()["mean"]).mean() == pytest.approx(0.5, abs=0.05)
    arima = run.flat.backtest.folds.query("model == 'arima'")["method"]
    assert arima.str.match(r"ARIMA\(\d,0,\d\)").all()
    assert str(run.payrolls.forecast().index[0]) == "2019-10"
    assert {"RMSE", "MAE", "sMAPE"} <= set(run.payrolls.ranking)
    with pytest.raises(pt.InputError, match=r"has 10 observations.*horizon of 8 needs 16"):
        pt.select(np.arange(10.0), h=8)
    with pytest.raises(pt.InputError, match="at least 1, not 0"):
        pt.select(np.arange(100.0), h=0)
