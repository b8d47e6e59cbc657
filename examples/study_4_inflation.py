"""A statsmodels model in the same backtest, with its parameters frozen and refitted."""

from statsmodels.tsa.statespace.sarimax import SARIMAX

import parity as pt

inflation = pt.datasets.us_inflation()
model = pt.StateSpace(lambda y: SARIMAX(y, order=(1, 0, 0), trend="c"))

fit = model.fit(inflation)
print(fit.forecast(1, level=90))
print(fit.forecast("2010Q2"))

frozen = pt.backtest(inflation, model, h=3, first_origin="1999Q2", refit=False)
refitted = pt.backtest(inflation, model, h=3, first_origin="1999Q2")
print(frozen.accuracy(["RMSE"], by="h"))
print(refitted.accuracy(["RMSE"], by="h"))

# R's "intercept" is the mean of the process. statsmodels' is the constant of its equation.
in_r = pt.ARIMA((1, 0, 0)).fit(inflation)
print(in_r.params, fit.params, sep="\n")
