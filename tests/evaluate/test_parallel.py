import os
import signal
import subprocess
import sys
import threading
import time

import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import parity as pt
from parity.evaluate import engine

pytestmark = pytest.mark.filterwarnings("ignore::parity.ParityWarning")

MODELS = {
    "drift": pt.Drift(lambda_="auto"),
    "ets": pt.ETS("ZZN"),
    "net": pt.DirectNNet(lags=2, diffs=1, size=2, maxit=15),
}


@pytest.fixture
def frame(monkeypatch):
    monkeypatch.setattr(engine, "TASK_SECONDS", 1e-4)  # many tasks from little data
    rng = np.random.default_rng(0)
    parts = [
        pd.DataFrame({"unique_id": i, "ds": range(n), "y": 50 + rng.normal(size=n).cumsum()})
        for i, n in enumerate(rng.integers(30, 50, size=8))
    ]
    return pd.concat(parts)


def run(frame, models=MODELS, **options):
    with pytest.warns(pt.ParityWarning):  # some of the models have no intervals
        bt = pt.backtest(frame, models, h=2, folds=6, refit=2, level=80, **options)
    return pd.concat([bt.forecasts, bt.folds.astype(str)], axis=1)


def test_the_workers_and_the_batching_change_no_bit(frame, monkeypatch):
    threaded = run(frame, n_jobs=3)
    monkeypatch.setattr(engine, "TASK_SECONDS", 1e4)
    assert_frame_equal(threaded, run(frame, n_jobs=1), check_exact=True)


def test_a_dask_cluster_gives_the_same_result_though_a_worker_is_killed(frame, tmp_path):
    victim, parent = tmp_path / "victim", os.getpid()

    def last_value_that_kills_one_worker(y, h):
        if y.name == 4 and os.getpid() != parent and not victim.exists():
            victim.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return [y.iloc[-1]] * h

    models = {"killer": pt.Function(last_value_that_kills_one_worker), **MODELS}
    local = run(frame, models)
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        remote = run(frame, models)
    assert victim.exists()
    assert_frame_equal(remote, local, check_exact=True)


def test_ctrl_c_ends_a_run_that_would_take_hours():
    script = """
import numpy as np, parity as pt
from parity.parallel import reporting_to
y = np.random.default_rng(0).normal(size=20_000)
with reporting_to(lambda *progress: print("running", flush=True)):
    pt.backtest(y, pt.DirectNNet(maxit=1000), h=20, window=300)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        try:
            assert process.stdout.readline() == "running\n"
            time.sleep(0.2)
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_ctrl_c_reaches_the_caller_while_a_fit_is_deaf_to_it():
    released, finished = threading.Event(), threading.Event()

    class Deaf(pt.Naive):
        def estimate(self, panel, windows):
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # as deaf as a kernel
            time.sleep(0.2)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            released.wait(30)
            finished.set()
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])

    with pytest.raises(KeyboardInterrupt):
        Deaf(lambda_="auto").fit(np.arange(1000.0))
    assert not finished.is_set()
    released.set()
