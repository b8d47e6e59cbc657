"""What a call into R costs, beside a bare rpy2 call on the same R; and how arrays scale."""

import subprocess
import sys
import timeit
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import parity as pt
from parity.r.locate import locate

CALLS = 2000
SIZES = (10**4, 10**5, 10**6, 10**7)
WORST_GROWTH = 3  # of the time for each double, from 100,000 doubles to a million

BARE_RPY2 = f"""
import statistics, timeit
from rpy2 import robjects
echo = robjects.r("function(x) x")
print(statistics.median(timeit.repeat(lambda: echo(1.5)[0], number=1, repeat={CALLS})))
"""


def bare_rpy2_seconds():
    runtime = locate()
    output = subprocess.check_output(runtime.command("-c", BARE_RPY2), env=runtime.environment())
    return float(output.split()[-1])


def median_seconds(function, argument, calls):
    function(argument)
    return median(timeit.repeat(lambda: function(argument), number=1, repeat=calls))


def main():
    with TemporaryDirectory() as folder:
        script = Path(folder, "echo.R")
        script.write_text("echo <- function(x) x")
        echo = pt.RFunction(script, "echo")
        warm = median_seconds(echo, 1.5, CALLS)
        series = median_seconds(echo, pt.datasets.treasury_spread(), CALLS)
        rng = np.random.default_rng(0)
        trips = {size: median_seconds(echo, rng.normal(size=size), 5) for size in SIZES}
        pt.r.stop_workers()
    bare = bare_rpy2_seconds()
    limit = 2 * bare + 1e-3

    print("| Warm call | median ms |\n|---|---|")
    print(f"| bare rpy2, one number | {bare * 1e3:.3f} |")
    print(f"| RFunction, one number (limit {limit * 1e3:.3f}) | {warm * 1e3:.3f} |")
    print(f"| RFunction, a ts of 558 months there and back | {series * 1e3:.3f} |")
    print("\n| Doubles there and back | ms | ns each |\n|---|---|---|")
    for size, seconds in trips.items():
        print(f"| {size:,} | {seconds * 1e3:.1f} | {seconds / size * 1e9:.0f} |")
    linear = trips[10**6] <= WORST_GROWTH * 10 * trips[10**5]
    return 0 if warm <= limit and linear else 1


if __name__ == "__main__":
    sys.exit(main())
