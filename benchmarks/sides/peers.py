"""The Python peers' side of each job: statsforecast, utilsforecast and statsmodels."""

from statsforecast import StatsForecast, models
from statsmodels.tsa.seasonal import STL
from timing import each_series, main, million_forecasts
from utilsforecast import losses
from utilsforecast.evaluation import evaluate


def fit_and_forecast(model):
    return each_series(lambda y, period: model(period).forecast(y, 12, level=[80, 95]))


def rolling_ets(y, period):
    model, first = models.AutoETS(model="AAN", damped=True), 252 if len(y) == 558 else 240
    return [model.forecast(y[stop - 240 : stop], 4) for stop in range(first, len(y) - 24 - 3)]


def cross_validation(n_jobs):
    def job(frame, period):
        peer = StatsForecast([models.AutoETS(period)], freq=1, n_jobs=n_jobs)
        return lambda: peer.cross_validation(df=frame, h=12, n_windows=3, step_size=12)

    return job


def scoring(frame, period):
    table = million_forecasts()
    return lambda: evaluate(table, [losses.mae, losses.rmse, losses.mape, losses.smape])


def periodic_stl(y, period):
    jumps = {
        "seasonal_jump": len(y) + 1,
        "trend_jump": period // 7 + 1,
        "low_pass_jump": period // 10 + 1,
    }
    return STL(y, period, seasonal=10 * len(y) + 1, seasonal_deg=0, **jumps).fit(2, 0)


main(
    {
        "naive": fit_and_forecast(lambda period: models.Naive()),
        "ets": fit_and_forecast(models.AutoETS),
        "airline": fit_and_forecast(lambda period: models.ARIMA((0, 1, 1), period, (0, 1, 1))),
        "auto_arima": fit_and_forecast(lambda period: models.AutoARIMA(season_length=period)),
        "stlf": fit_and_forecast(models.MSTL),
        "thetaf": fit_and_forecast(models.Theta),
        "stl": each_series(periodic_stl),
        "rolling_ets": each_series(rolling_ets),
        "cross_validation": cross_validation(1),
        "cross_validation_on_all_cores": cross_validation(-1),
        "scoring": scoring,
        "rescoring": scoring,
    }
)
