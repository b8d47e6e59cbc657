"""Five baselines on US payrolls, from one origin, and the form of the seasonality."""

import parity as pt

payrolls = pt.datasets.nonfarm_payrolls()

diagnosis = pt.diagnose(payrolls)  # the calendar, then an additive against a log STL
print(diagnosis)

models = {
    "drift": pt.Drift(),
    "mean": pt.Mean(),
    "naive": pt.Naive(),
    "seasonal naive": pt.SeasonalNaive(),
    "linear trend": pt.LinearTrend(),
}
bt = pt.backtest(payrolls, models, h=45, folds=1, level=[80, 95])  # from 2015-12
print(bt.accuracy(["ME", "RMSE", "MAE", "MPE", "MAPE", "coverage"]))
