"""The figures of docs/migrating.md, whose own examples run on a few origins only."""

import platform
from pathlib import Path

import numpy as np
import pytest

import parity as pt

pytestmark = pytest.mark.live_r

FOLDER = Path(__file__).parents[2] / "examples" / "migration"
Y = pt.datasets.treasury_spread()


@pytest.fixture(scope="module")
def legacy_forecasts():
    return pt.RFunction(FOLDER / "legacy.R", "backtest_spread")(Y)


def test_the_exact_port_gives_all_of_rs_forecasts(legacy_forecasts, monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    import exact_port

    assert len(legacy_forecasts) == 279
    assert exact_port.backtest_spread(Y) == legacy_forecasts.tolist()


@pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"),
    reason="a network's forecasts depend on the platform's exp",
)
def test_the_leaky_scripts_scores(legacy_forecasts):
    known, actual = Y.to_numpy()[251:530], Y.to_numpy()[255:534]
    assert pt.accuracy(actual, legacy_forecasts)["RMSE"] == pytest.approx(1.6530109, abs=5e-8)
    assert (np.sign(legacy_forecasts - known) == np.sign(actual - known)).sum() == 156
