"""No R process outlives Python, however Python ends."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

pytestmark = [pytest.mark.live_r, pytest.mark.skipif(sys.platform == "win32", reason="signals")]

SCRIPT = """
    spin <- function() {
      system("sleep 600", wait = FALSE)
      writeLines(tempdir(), "busy.tmp")
      file.rename("busy.tmp", "busy")
      repeat {}
    }
"""
ONE_CALL = "r.run(call)"
MANY_CALLS = "r.run_all([call] * 4, workers=2)"
AFTER_A_FORK = """
threading.Thread(target=r.run, args=(call,), daemon=True).start()
while not os.path.exists("busy"):
    time.sleep(0.02)
if os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
open("forked", "w").close()
time.sleep(600)
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def working_in(folder):
    """The live processes that R started, or is. Orphans are among them."""
    return [
        process
        for process in psutil.process_iter(["cwd", "cmdline"])
        if process.info["cwd"] == str(folder) and "-c" not in (process.info["cmdline"] or ["-c"])
    ]


@pytest.mark.parametrize(
    ("program", "ready", "ending"),
    [
        (ONE_CALL, "busy", "SIGINT"),
        (MANY_CALLS, "busy", "SIGINT"),
        (ONE_CALL, "busy", "SIGKILL"),
        (AFTER_A_FORK, "forked", "SIGKILL"),
    ],
    ids=["ctrl-c", "ctrl-c on threads", "killed", "killed after a fork"],
)
def test_a_busy_r_ends_with_python(write, tmp_path, program, ready, ending):
    write("spin.R", SCRIPT)
    start = (
        "import os, signal, sys, threading, time; from parity import r\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "call = r.Call('spin.R', 'spin')\n"
    )
    command = [sys.executable, "-c", start + program]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE) as python:
        try:
            wait_until((tmp_path / ready).exists)
            assert len(working_in(tmp_path)) >= 2
            python.send_signal(getattr(signal, ending))
            python.wait(60)
            wait_until(lambda: not working_in(tmp_path))
        finally:
            python.kill()
    assert not Path((tmp_path / "busy").read_text().strip()).parent.exists()


def test_an_idle_r_ends_with_python(write):
    script = write("idle.R", "f <- function() Sys.getpid()")
    program = "import sys, parity; print(parity.RFunction(sys.argv[1], 'f')())"
    process = subprocess.check_output([sys.executable, "-c", program, script])
    assert not psutil.pid_exists(int(process))
