"""On a highly persistent series, a model can look accurate and still lose to the naive forecast."""

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import Ridge

import parity as pt

persistence, level, noise = 0.98, 3.0, 0.05
rng = np.random.default_rng(42)
y = np.empty(500)
y[0] = level + rng.normal(0, noise / np.sqrt(1 - persistence**2))
for t in range(1, len(y)):
    y[t] = persistence * y[t - 1] + (1 - persistence) * level + noise * rng.normal()
print(pt.diagnose(y))

boosting = GradientBoostingRegressor(n_estimators=50, max_depth=2, random_state=42)
models = {
    "naive": pt.Naive(),
    "ridge": pt.Regression(Ridge(alpha=1), lags=5),
    "boosting": pt.Regression(boosting, lags=5),
}
bt = pt.backtest(y, models, h=1, first_origin=350, refit=False)
print(bt.accuracy(["MAE", "MASE", "RelMAE", "MAE_over_sd", "path_direction"]))
print(bt.verdict())

# The same errors over one fixed scale, that of the 346 training targets.
fixed_scale_mase = {
    name: pt.accuracy(rows["actual"], rows["forecast"], train=y[5:351])["MASE"]
    for name, rows in bt.forecasts.groupby("model")
}
print(fixed_scale_mase)
