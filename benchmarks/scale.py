"""Time and memory as the data grows, from the library and from the command line.

Each run is a whole process on all cores. It backtests naive and damped ETS on three folds of 12
months and scores them. The long series is backtested from each origin in its second half.
"""

import sys
import tempfile
from pathlib import Path

import harness
import numpy as np
import pandas as pd
from harness import PARITY, duration, measured

MONTHS = 120
MANY = {"h": 12, "folds": 3, "step": 12}
LIBRARY = """
import sys, pandas as pd, parity as pt
models = [pt.Naive(), pt.ETS("AAN", damped=True)]
print(pt.backtest(pd.read_parquet(sys.argv[1]), models, **{options}).accuracy())
"""


def monthly(count):
    rng = np.random.default_rng(count)
    walks = 100 + rng.normal(0.1, 1, (count, MONTHS)).cumsum(axis=1)
    values = walks + rng.uniform(0, 5, (count, 1)) * np.sin(np.arange(MONTHS) * np.pi / 6)
    names = pd.Categorical.from_codes(
        np.arange(count).repeat(MONTHS), [f"s{i}" for i in range(count)]
    )
    dates = np.tile(pd.date_range("2010", periods=MONTHS, freq="MS"), count)
    return pd.DataFrame({"unique_id": names, "ds": dates, "y": values.ravel().round(3)})


def one_long(count):
    values = np.random.default_rng(count).normal(size=count).cumsum().round(3)
    return pd.DataFrame({"ds": pd.date_range("1990", periods=count, freq="h"), "y": values})


def main(options):
    cases = [
        (f"{n:,} series of {MONTHS} months", monthly, n, MANY) for n in (1000, 10_000, 100_000)
    ]
    frozen = {"h": 1, "refit": False}
    cases += [(f"One series of {n:,} points", one_long, n, frozen) for n in (100_000, 1_000_000)]
    harness.print_header("Data", "Library", "MB", "Command line, from CSV", "MB")
    with tempfile.TemporaryDirectory() as folder:
        parquet, csv = Path(folder, "data.parquet"), Path(folder, "data.csv")
        for label, make, count, split in cases:
            if options.only not in label:
                continue
            frame = make(count)
            frame.to_parquet(parquet)
            frame.to_csv(csv, index=False)
            flags = (
                ["--horizon", 12, "--folds", 3, "--step", 12]
                if split is MANY
                else ["--horizon", 1, "--refit", "never"]
            )
            library = measured(sys.executable, "-c", LIBRARY.format(options=split), parquet)
            command = measured(
                PARITY, "backtest", csv, "-m", "naive", "-m", "ets(AAN, damped=TRUE)", *flags
            )
            cells = [
                cell
                for each in (library, command)
                for cell in (duration(each.seconds), f"{each.megabytes:.0f}")
            ]
            harness.print_row(label, *cells)


if __name__ == "__main__":
    main(harness.peer_option(__doc__))
