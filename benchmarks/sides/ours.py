"""parity's side of each job."""

from timing import each_series, main, million_forecasts

import parity as pt
from parity.parallel import using

DAMPED = pt.ETS("AAN", damped=True)
NETWORK = pt.DirectNNet(lags=6, diffs=6, size=7, maxit=1000, seed=130)
SCORES = ["MAE", "RMSE", "MAPE", "sMAPE"]


def fit_and_forecast(model):
    def work(y, period):
        with using(1):
            return model.fit(y, period).forecast(12)

    return each_series(work)


def rolling(model, n_jobs=1):
    def work(y, period):
        first = 251 if len(y) == 558 else None  # study 1 starts a year after its first full window
        split = {"window": 240, "first_origin": first, "holdout": 24, "period": period}
        return pt.backtest(y, model, h=[4], n_jobs=n_jobs, **split).accuracy()

    return each_series(work)


def cross_validation(model, n_jobs):
    options = {"h": 12, "folds": 3, "step": 12, "n_jobs": n_jobs}
    return lambda frame, period: (
        lambda: pt.backtest(frame, model, period=period, **options).forecasts
    )


def scoring(frame, period):
    table = million_forecasts()
    return lambda: pt.Backtest.from_frame(table).accuracy(SCORES, by="series")


def rescoring(frame, period):
    backtest = pt.Backtest.from_frame(million_forecasts())
    return lambda: backtest.accuracy(SCORES, by="series")


main(
    {
        "naive": fit_and_forecast(pt.Naive()),
        "tslm": fit_and_forecast(pt.LinearTrend()),
        "ets": fit_and_forecast(pt.ETS()),
        "airline": fit_and_forecast(pt.ARIMA((0, 1, 1), (0, 1, 1))),
        "auto_arima": fit_and_forecast(pt.AutoARIMA()),
        "nnetar": fit_and_forecast(pt.NNetAR()),
        "stlf": fit_and_forecast(pt.STLForecast()),
        "thetaf": fit_and_forecast(pt.Theta()),
        "stl": each_series(lambda y, period: pt.stl(y, s_window="periodic", period=period)),
        "diagnose": each_series(lambda y, period: pt.diagnose(y, period=period).table),
        "select": each_series(
            lambda y, period: pt.select(y, 12, period=period, n_jobs=1).forecast()
        ),
        "rolling_ets": rolling(DAMPED),
        "rolling_network": rolling(NETWORK),
        "rolling_network_on_all_cores": rolling(NETWORK, -1),
        "cross_validation": cross_validation(pt.ETS(), 1),
        "cross_validation_on_all_cores": cross_validation(pt.ETS(), -1),
        "scoring": scoring,
        "rescoring": rescoring,
    },
    least_runs=2,  # the first may compile
)
