"""A workbook's export, stored results and verification included, beside plain openpyxl.

openpyxl writes the very same cells in `write_only` mode, with no styles and no results. Times are
CPU seconds. Each export runs in a process of its own, which gives its peak memory.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
from harness import measured

import parity as pt

BASELINES = {"naive": pt.Naive(), "snaive": pt.SeasonalNaive(), "drift": pt.Drift()}
SIZES = (10_000, 100_000)


def many_series(rows):
    """Four models, 5 origins and 5 steps for each series of 60 months."""
    count = rows // 100
    values = 100 + np.random.default_rng(1).normal(size=(count, 60)).cumsum(axis=1)
    months = pd.period_range("2015-01", periods=60, freq="M")
    columns = {"unique_id": np.arange(count).repeat(60), "ds": months[np.tile(range(60), count)]}
    frame = pd.DataFrame(columns | {"y": values.ravel()})
    return pt.backtest(frame, BASELINES | {"ets": pt.ETS("ANN")}, h=5, folds=5)


def long_series(rows):
    """One model on an expanding window, with an origin for each row."""
    values = 1000 + np.random.default_rng(1).normal(size=rows + 100).cumsum()
    return pt.backtest(values, pt.LinearTrend(), h=1, folds=rows)


SHAPES = {"many series": many_series, "one long series": long_series}


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def export(shape, rows, path):
    backtest = SHAPES[shape](int(rows))
    pt.write_excel(SHAPES[shape](200), path)  # imports
    print(cpu_seconds(lambda: pt.write_excel(backtest, path)))


def plain_openpyxl(path):
    """The seconds that it takes for the cells of this workbook, and their number."""
    source = openpyxl.load_workbook(path, read_only=True)
    book, seconds, cells = openpyxl.Workbook(write_only=True), 0.0, 0
    for sheet in source.worksheets[:-1]:  # the last is the seal
        rows, copy = list(sheet.values), book.create_sheet(sheet.title)
        cells += sum(value is not None for row in rows for value in row)
        seconds += cpu_seconds(lambda copy=copy, rows=rows: list(map(copy.append, rows)))
    return seconds + cpu_seconds(lambda: book.save(path.with_name("plain.xlsx"))), cells


def main():
    print("| workbook | forecast rows | cells | parity | openpyxl | ratio | peak MB | file MB |")
    print("|---" * 8 + "|")
    for shape in SHAPES:
        for rows in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "audit.xlsx")
                run = measured(sys.executable, __file__, shape, rows, path)
                ours, peak = float(run.output), run.megabytes
                theirs, cells = plain_openpyxl(path)
                print(
                    f"| {shape} | {rows:,} | {cells:,} | {ours:.1f} s | {theirs:.1f} s "
                    f"| {ours / theirs:.2f} | {peak:.0f} | {path.stat().st_size / 2**20:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    export(*sys.argv[1:]) if sys.argv[1:] else main()
