"""statsforecast's CPU time for m3.py, which runs this in an environment that has it.

Standard input is JSON: a family's name, and each series' values, period and horizon.
"""

import json
import sys
import time
import warnings

import numpy as np
import statsforecast
from statsforecast import models

PEERS = {
    "ets": models.AutoETS,
    "auto.arima": lambda period: models.AutoARIMA(season_length=period),
    "stlf": models.MSTL,
    "thetaf": models.Theta,
    "naive": lambda period: models.Naive(),
    "snaive": models.SeasonalNaive,
    "drift": lambda period: models.RandomWalkWithDrift(),
    "mean": lambda period: models.HistoricAverage(),
}
WARM_UP_SERIES = 6


def seconds(peer, all_series):
    started = time.process_time()
    for values, period, h in all_series:
        peer(period).forecast(values, h, level=[80, 95])
    return time.process_time() - started


def main():
    warnings.simplefilter("ignore")
    family, listed = json.load(sys.stdin)
    all_series = [(np.array(values), period, h) for values, period, h in listed]
    answer = {"version": statsforecast.__version__, "seconds": None}
    if family in PEERS:
        seconds(PEERS[family], all_series[:: max(len(all_series) // WARM_UP_SERIES, 1)])
        answer["seconds"] = seconds(PEERS[family], all_series)
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
