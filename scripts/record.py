"""Have R write its answers: fixtures/forecast-VERSION/, and with the pinned R the demo's recording.

Run this after any edit to reference_r/, once for each R. PARITY_R_PYTHON and R_HOME choose another
R than the one that `parity r install` set up.
"""

import sys
from pathlib import Path

import parity as pt
from parity import r
from parity.check import demo

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
PINNED_FORECAST = "9.0.2"


def _baselines():
    models = [pt.Naive(), pt.SeasonalNaive(), pt.Drift(), pt.Mean(), pt.LinearTrend()]
    return pt.backtest(
        _inflation(), models, h=4, window=24, folds=6, refit=2, gap=1, level=[80, 95]
    )


def _inflation():
    return pt.datasets.us_inflation()[-60:]


def _payrolls():
    return pt.datasets.nonfarm_payrolls()[-72:]


CASES = {
    "baselines": _baselines,
    "ets": lambda: pt.ETS().fit(_payrolls()),
    "ets backtest": lambda: pt.backtest(_inflation(), pt.ETS("AAN"), h=2, folds=4, level=90),
    "arima": lambda: pt.ARIMA((1, 0, 1)).fit(_inflation()),
    "arima on a high level": lambda: pt.ARIMA((1, 1, 0), seasonal=(0, 1, 0)).fit(_payrolls()),
    "auto.arima": lambda: pt.AutoARIMA().fit(_inflation()),
    "stlf": lambda: pt.STLForecast().fit(_payrolls()),
    "thetaf": lambda: pt.Theta().fit(_payrolls()),
    "nnetar": lambda: pt.NNetAR(repeats=3, seed=7).fit(_inflation()),
    "direct nnet": lambda: pt.backtest(_inflation(), pt.DirectNNet(2, 1, size=2), h=2, folds=3),
}
NEEDS_FORECAST_9 = {"thetaf"}  # its reference calls theta_model()


def cases_for(version):
    is_old = int(version.partition(".")[0]) < 9
    return [name for name in CASES if not (is_old and name in NEEDS_FORECAST_9)]


def record(folder, cases):
    """Whether Python agrees with every answer. The answers are kept either way."""
    recordings, agreed = r.Recordings(folder, "record"), True
    for name, case in cases.items():
        r.stop_workers()  # a fresh R reads, and so depends on, only this case's scripts
        report = pt.check_r(case(), n_jobs=1, recordings=recordings)
        print(f"{folder.name}, {name}: {report.headline}")
        agreed &= report.ok
    recordings.remove_unused()
    return agreed


def main():
    status = r.status()
    if not status.ok:
        sys.exit(status.problem)
    version = status.session.packages["forecast"]
    cases = {name: CASES[name] for name in cases_for(version)}
    agreed = record(FIXTURES / f"forecast-{version}", cases)
    if version == PINNED_FORECAST:
        agreed &= record(demo.RECORDING, {"demo": demo.demo_backtest})
    sys.exit(0 if agreed else 1)


if __name__ == "__main__":
    main()
