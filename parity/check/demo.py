"""The study that `parity demo` runs, and R's recorded answers to it."""

from importlib.resources import files
from pathlib import Path

from parity import datasets
from parity.evaluate.backtest import backtest
from parity.evaluate.result import Backtest
from parity.models.baselines import Naive
from parity.models.ets import ETS
from parity.models.networks.direct import DirectNNet
from parity.r import Recordings

RECORDING = Path(str(files("parity.datasets") / "demo_recording"))


def demo_backtest() -> Backtest:
    """The Treasury spread four months ahead, from 279 origins."""
    models = {
        "naive": Naive(),
        "ets": ETS("AAN", damped=True),
        "nnet": DirectNNet(lags=6, diffs=6, size=7, maxit=1000, seed=130),
    }
    spread = datasets.treasury_spread()
    return backtest(spread, models, h=[4], window=240, first_origin="1974-03", holdout=24)


def demo_recordings() -> Recordings:
    """Live R where there is one, and otherwise the recording."""
    return Recordings(RECORDING, "fallback", "Run `parity r install` to check against live R.")
