"""Does anything beat the naive forecast of the Treasury spread, four months ahead?"""

import parity as pt

spread = pt.datasets.treasury_spread()
damped_trend = pt.ETS("AAN", damped=True)

whole_series = damped_trend.fit(spread)
print(whole_series)
arima = pt.AutoARIMA().fit(spread)
print(arima)

models = {
    "naive": pt.Naive(),
    "ets": damped_trend,
    "nnet": pt.DirectNNet(lags=6, diffs=6, size=7, maxit=1000, seed=130),
}
bt = pt.backtest(spread, models, h=[4], window=240, first_origin="1974-03", holdout=24)
print(bt)
print(bt.dm_test("ets", "naive"))
print(bt.verdict())
print(bt.final_trial("ets"))
