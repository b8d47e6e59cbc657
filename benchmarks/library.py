"""Each feature through the library, warm, beside R and the fastest Python peer.

Times are CPU time on one core, except in the rows "on all cores", which are on the wall clock.
"""

import sys
import tempfile
from pathlib import Path

import harness
from harness import SIDES, duration, in_r, measured, ratio

FITS = ("72 months", "1,848 hours")
# A label, the job, its data sets, and who else runs it.
FEATURES = [
    ("naive", "naive", FITS, "R peer"),
    ("linear trend", "tslm", FITS, "R"),
    ("automatic ETS", "ets", (*FITS, "20 series"), "R peer"),
    ("airline ARIMA", "airline", FITS, "R peer"),
    ("auto.arima", "auto_arima", ("72 months", "240 months"), "R peer"),
    ("auto.arima", "auto_arima", ("1,848 hours",), "R"),  # R takes minutes
    ("nnetar", "nnetar", FITS, "R"),
    ("stlf", "stlf", FITS, "R peer"),
    ("thetaf", "thetaf", FITS, "R peer"),
    ("stl", "stl", FITS, "R peer"),
    ("diagnose", "diagnose", FITS, "R"),
    ("select", "select", ("72 months", "240 months"), "R"),
    ("rolling ETS", "rolling_ets", ("study 1", "1,848 hours"), "R peer"),
    ("rolling network", "rolling_network", ("study 1",), "R"),
    ("rolling network, on all cores", "rolling_network_on_all_cores", ("study 1",), ""),
    ("ETS backtest, 3 folds", "cross_validation", ("20 series",), "R peer"),
    ("ETS backtest, on all cores", "cross_validation_on_all_cores", ("200 series",), "peer"),
    ("scoring a backtest", "rescoring", ("a million rows",), "peer"),
    ("importing and scoring a table", "scoring", ("a million rows",), "peer"),
]


def beside(ours, rival):
    """How many times as long the rival takes, and its peak memory."""
    return (
        ["", ""] if rival is None else [ratio(float(rival.output) / ours), f"{rival.megabytes:.0f}"]
    )


def main(options):
    data = harness.data_sets()
    harness.print_header(
        "Feature", "Data", "parity", "MB", "Times R", "R's MB", "Times the peer", "Peer's MB"
    )
    with tempfile.TemporaryDirectory() as folder:
        for label, job, names, rivals in FEATURES:
            for name in names if options.only in label else ():
                all_series, period = data.get(name, data["72 months"])  # scoring makes its own
                arguments = job, harness.save_long(all_series, Path(folder, "data.csv")), period
                ours = measured(sys.executable, SIDES / "ours.py", *arguments)
                r = in_r(*arguments) if "R" in rivals else None
                peer = None
                if "peer" in rivals and options.statsforecast:
                    peer = measured(options.statsforecast, SIDES / "peers.py", *arguments)
                seconds = float(ours.output)
                cells = [
                    duration(seconds),
                    f"{ours.megabytes:.0f}",
                    *beside(seconds, r),
                    *beside(seconds, peer),
                ]
                harness.print_row(label, name, *cells)


if __name__ == "__main__":
    main(harness.peer_option(__doc__))
