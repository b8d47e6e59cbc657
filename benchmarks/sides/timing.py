"""How both Python sides are run: SIDE.py JOB DATA.csv PERIOD prints the job's best time."""

import sys
import time
import warnings

import numpy as np
import pandas as pd

SECONDS_OF_REPEATS = 1.5


def main(jobs, least_runs=1):
    """A job takes the long frame and the period, and returns the function to time."""
    warnings.simplefilter("ignore")
    name, path, period = sys.argv[1:]
    frame = pd.read_csv(path, dtype={"y": str}).astype({"y": float})
    work = jobs[name](frame, int(period))
    clock = time.perf_counter if name.endswith("_on_all_cores") else time.process_time
    times = []
    while len(times) < least_runs or sum(times[least_runs - 1 :]) < SECONDS_OF_REPEATS:
        started = clock()
        work()
        times.append(clock() - started)
    print(min(times))


def each_series(function):
    """A job that calls `function(values, period)` in a plain loop."""

    def job(frame, period):
        all_series = [values.to_numpy() for _, values in frame.groupby("unique_id")["y"]]
        return lambda: [function(values, period) for values in all_series]

    return job


def million_forecasts():
    """Two models' forecasts of 10,000 series at 100 dates, in statsforecast's form."""
    rng, rows = np.random.default_rng(0), np.arange(1_000_000)
    actual = 100 + rng.normal(size=len(rows))
    models = {name: actual + rng.normal(size=len(rows)) for name in ("first", "second")}
    return pd.DataFrame({"unique_id": rows // 100, "ds": rows % 100, "y": actual, **models})
