"""legacy.R, line by line with parity.rcompat: the same forecasts, to the last bit."""

from spread_inputs import HIDDEN_UNITS, ORIGINS, SEED, training_rows

from parity import rcompat


def forecast_spread(y, n, stream=None):
    x, targets, latest = training_rows(y, n)
    center = rcompat.scale(x).center  # colMeans(x)
    spread = [rcompat.sd(column) for column in x.T]
    network = rcompat.nnet(
        (x - center) / spread,
        targets,
        size=HIDDEN_UNITS,
        linout=True,
        maxit=1000,
        rng=stream or rcompat.RandomState(SEED),
    )
    return network.predict((latest - center) / spread).item()


def backtest_spread(y, origins=ORIGINS):
    stream = rcompat.RandomState(SEED)  # R's one stream runs on from each origin to the next
    return [forecast_spread(y, n, stream) for n in origins]
