"""legacy.R in plain NumPy and SciPy: the same model, and other forecasts."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from spread_inputs import HIDDEN_UNITS, SEED, training_rows


def with_bias(x):
    return np.column_stack([np.ones(len(x)), x])


def layers(weights, x):
    inner, outer = np.split(weights, [-HIDDEN_UNITS - 1])
    hidden = expit(with_bias(x) @ inner.reshape(HIDDEN_UNITS, -1).T)
    return hidden, with_bias(hidden) @ outer


def loss_and_gradient(weights, x, targets):
    hidden, output = layers(weights, x)
    errors = output - targets
    back = np.outer(errors, weights[-HIDDEN_UNITS:]) * hidden * (1 - hidden)
    return errors @ errors, 2 * np.append(back.T @ with_bias(x), errors @ with_bias(hidden))


def forecast_spread(y, n):
    x, targets, latest = training_rows(y, n)
    center, spread = x.mean(axis=0), x.std(axis=0, ddof=1)
    count = HIDDEN_UNITS * (x.shape[1] + 2) + 1
    start = np.random.default_rng(SEED).uniform(-0.7, 0.7, count)
    rows = ((x - center) / spread, targets)
    fit = minimize(loss_and_gradient, start, rows, "BFGS", jac=True, options={"maxiter": 1000})
    return layers(fit.x, (latest - center) / spread)[1].item()
