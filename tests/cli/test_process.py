"""The command as a whole process: what it loads, how it ends, and where its work runs."""

import io
import logging
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from parity import parallel
from parity.cli import notes, workers
from parity.cli.main import COMMANDS

PARITY = [sys.executable, "-m", "parity"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def loaded_by(*commands):
    script = (
        "import sys, parity; from parity.cli.main import main\n"
        f"codes = [main(words.split()) for words in {commands}]\n"
        "print(*sys.modules, file=sys.stderr); sys.exit(any(codes))"
    )
    return set(subprocess.run([sys.executable, "-c", script], check=True, **PIPES).stderr.split())


def test_help_loads_nothing_heavy():
    loaded = loaded_by("--help", "--version", *(f"{command} --help" for command in COMMANDS))
    assert "parity.cli.commands.backtest" in loaded
    assert not loaded & {"pandas", "numba", "numpy", "pyarrow", "rich"}


def test_a_forecast_loads_only_what_it_uses(folder):
    unused = {"scipy.stats", "statsmodels", "matplotlib", "openpyxl", "rich", "parity.r"}
    assert not loaded_by("forecast y.csv -m naive") & unused


def test_a_closed_pipe_is_silent(folder):
    words = ["forecast", "y.csv", "-m", "naive", "--horizon", "20000", "--format", "json"]
    with subprocess.Popen([*PARITY, *words], **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        assert "Error" not in process.stderr.read()
    assert process.returncode == 141


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_gives_no_traceback(folder):
    Path("slow.py").write_text(
        "import time\ndef f(y, n):\n    print('running', flush=True)\n    time.sleep(600)\n"
    )
    with subprocess.Popen([*PARITY, "leaks", "slow.py:f", "y.csv"], **PIPES) as process:
        assert process.stderr.readline() == "running\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == ("", "Stopped.\n")
    assert process.returncode == 130


def test_compiling_is_mentioned_once(capsys):
    with notes.notes_on_stderr():
        for kernel in "ab":
            logging.getLogger("parity.compile").info("Compiling %s", kernel)
    assert capsys.readouterr().err.count("Compiling") == 1


@pytest.mark.parametrize("terminal", [False, True])
@pytest.mark.parametrize("long", [False, True])
def test_only_long_work_shows_progress(monkeypatch, terminal, long):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setenv("TERM", "xterm")
    for wait in ("SECONDS_BEFORE_BAR", "SECONDS_BETWEEN_LINES"):
        monkeypatch.setattr(notes, wait, 0 if long else 600)
    with notes.notes_on_stderr():
        parallel.report("Fitting [ets]", 1, 4)
    assert ("Fitting [ets]" in stream.getvalue() and "25%" in stream.getvalue()) == long


def test_a_cluster_gives_the_local_result(parity, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("parity.evaluate.engine.TASK_SECONDS", 1e-6)
    words = "backtest two.csv -m ets(ANN) --folds 3 --show forecasts --format csv"
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        remote = parity(f"{words} --scheduler {cluster.scheduler_address}")
        assert cluster.scheduler.n_tasks > 1
    assert (remote.code, remote.out) == (0, parity(words).out)


def test_a_scheduler_that_does_not_answer(parity, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        outcome = parity(f"backtest y.csv --scheduler tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert (outcome.code, "Cannot reach a Dask scheduler" in outcome.err) == (2, True)
