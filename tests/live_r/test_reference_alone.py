"""reference_r/run.R under plain Rscript, with no Python in between."""

import io
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import parity as pt
from parity.check.reference import DRIVER
from parity.r.locate import locate

pytestmark = pytest.mark.live_r

Y = pt.datasets.us_inflation()[-50:]
BACKTEST = (
    "ets model=AAN damped=TRUE --period 4 --steps 1,3 --window 30 --first-origin 2007Q1 --refit 4"
)


@pytest.fixture(scope="module")
def rscript(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with space")
    Y.to_csv(folder / "y.csv")
    program = Path(pt.RFunction(DRIVER, "R.home")("bin"), "Rscript")

    def run(arguments):
        command = [program, DRIVER.with_name("run.R"), "y.csv", *arguments.split()]
        return subprocess.run(
            command, cwd=folder, env=locate().environment(), capture_output=True, text=True
        )

    return run


@pytest.fixture(scope="module")
def backtest():
    model = pt.ETS("AAN", damped=True)
    return pt.backtest(
        Y, model, h=[1, 3], window=30, first_origin="2007Q1", refit=4, level=[80, 95]
    )


def table(done):
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout))


def test_forecasts(rscript, backtest):
    theirs = table(rscript(f"{BACKTEST} --level 80,95"))
    ours = backtest.forecasts.drop(columns=["series", "model"])
    pt.compare_tables(ours, theirs, ["origin", "target"], tolerance=1e-8).assert_ok()


def test_scores(rscript, backtest):
    theirs = table(rscript(f"{BACKTEST} --level 80,95 --show scores"))
    pt.compare(backtest.accuracy("all").iloc[0], theirs.iloc[0], tolerance=1e-8).assert_ok()


def test_folds(rscript, backtest):
    theirs = table(rscript(f"{BACKTEST} --show folds"))
    names = ["origin", "last_origin", "train_start", "train_end", "method"]
    assert theirs[names].equals(backtest.folds[names].astype(str))


def test_a_bad_setting_is_refused(rscript):
    done = rscript("naive --windw 3")
    assert (done.returncode, done.stdout) == (2, "")
    assert "window" in done.stderr
