"""Each command as a whole process, on the wall clock, beside Rscript doing the same.

Run it from a pip install: without compiled bytecode, every import takes longer.
"""

import os
import sys
import tempfile
from pathlib import Path

import harness
from harness import PARITY, duration, in_r, measured, ratio

RUNS = 5
SECONDS_OF_RUNS = 8


def best(run):
    results = [run()]
    while len(results) < RUNS and sum(each.seconds for each in results) < SECONDS_OF_RUNS:
        results.append(run())
    return min(results)


def rows(folder):
    """A label, parity's arguments, and the arguments of R's script."""
    data = harness.data_sets()
    names = ("72 months", "240 months", "20 series", "study 1")
    small, medium, many, study = (harness.save_long(data[n][0], folder / f"{n}.csv") for n in names)
    workbook, monthly = folder / "audit.xlsx", ["--period", 12, "--horizon", 12]
    damped = ["-m", "ets(AAN, damped=TRUE)", "--period", 12, "--steps", 4, "--window", 240]
    damped += ["--first-origin", 251, "--holdout", 24]
    folds = ["-m", "ets", *monthly, "--folds", 3, "--step", 12]
    forecasts = folder / "forecasts.csv"
    forecasts.write_text(
        "actual,budget\n" + "".join(f"{y},{y * 1.1}\n" for y in data[names[1]][0][0])
    )
    return [
        ("--help", ["--help"], None),
        ("demo, replayed", ["demo", "--replay", "--out", folder], ["study", study]),
        ("demo, with live R", ["demo", "--out", folder], None),
        ("forecast, automatic ETS", ["forecast", small, "-m", "ets", *monthly], ["ets", small]),
        ("forecast, naive", ["forecast", small, "-m", "naive", *monthly], ["naive", small]),
        (
            "forecast, auto.arima",
            ["forecast", medium, "-m", "auto.arima", *monthly],
            ["auto_arima", medium],
        ),
        ("backtest, study 1's ETS", ["backtest", study, *damped], ["rolling_ets", study]),
        ("backtest, ETS on 20 series", ["backtest", many, *folds], ["cross_validation", many]),
        (
            "backtest --excel, study 1's ETS",
            ["backtest", study, *damped, "--excel", workbook],
            ["rolling_ets", study],
        ),
        ("verify", ["verify", workbook], None),
        ("audit, 240 rows", ["audit", forecasts, "--excel", workbook], None),
        ("check, study 1's ETS", ["check", study, *damped], ["rolling_ets", study]),
        ("select", ["select", medium, *monthly], ["select", medium]),
        ("diagnose", ["diagnose", medium, "--period", 12], ["diagnose", medium]),
    ]


def show(label, ours, r):
    theirs = (
        ["", "", ""]
        if r is None
        else [duration(r.seconds), f"{r.megabytes:.0f}", ratio(r.seconds / ours.seconds)]
    )
    harness.print_row(label, duration(ours.seconds), f"{ours.megabytes:.0f}", *theirs)


def main(options):
    harness.print_header("Command", "parity", "MB", "Rscript", "R's MB", "Times Rscript")
    show("import parity", best(lambda: measured(sys.executable, "-c", "import parity")), None)
    with tempfile.TemporaryDirectory() as folder:
        for label, arguments, in_script in rows(Path(folder)):
            if options.only not in label:
                continue
            measured(PARITY, *arguments)  # compiles
            r = in_script and best(lambda: in_r(*in_script, 12, "once"))  # noqa: B023
            show(label, best(lambda: measured(PARITY, *arguments)), r)  # noqa: B023
            if label in ("demo, replayed", "forecast, automatic ETS"):
                empty_cache = os.environ | {"XDG_CACHE_HOME": tempfile.mkdtemp(dir=folder)}
                show(f"{label}, first run ever", measured(PARITY, *arguments, env=empty_cache), r)


if __name__ == "__main__":
    main(harness.peer_option(__doc__))
