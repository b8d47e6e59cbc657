import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
PLUGIN = PROJECT["entry-points"]["pytest11"]["parity"]

PORT_TEST = """
import parity as pt

def test_double(assert_parity):
    assert_parity(lambda x: x * {factor}, pt.RFunction("legacy.R", "double"), {argument})
"""


@pytest.fixture
def run(tmp_path):
    """Run a user's test of a port, and return what pytest prints."""
    (tmp_path / "legacy.R").write_text("double <- function(x) 2 * x")

    def run_pytest(*options, with_r=True, factor=2, argument=1.5):
        (tmp_path / "test_port.py").write_text(PORT_TEST.format(factor=factor, argument=argument))
        variables = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PARITY_NO_R": "0" if with_r else "1"}
        command = [sys.executable, "-B", "-m", "pytest", "-p", PLUGIN, *options]
        return subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
        ).stdout

    return run_pytest


def says(output, *phrases):
    assert [phrase for phrase in phrases if phrase not in output] == [], output


def recordings(folder):
    return sorted(folder.glob("r_recordings/test_port/*/*.rds"))


@pytest.mark.live_r
def test_it_records_once_then_replays_and_goes_stale_loudly(run, tmp_path):
    says(run(), "1 passed test recorded R")
    first = recordings(tmp_path)
    says(run(with_r=False), "1 passed test replayed")
    says(run(with_r=False, factor=200), "1 failed", "Python 300")
    says(run(argument=2.5), "1 failed", "is stale", "--parity-record")

    (tmp_path / "legacy.R").write_text("double <- function(x) x + x")
    says(run(with_r=False), "1 failed", "legacy.R has changed")
    says(run("--parity-live"), "1 passed")
    says(run("--parity-record", with_r=False), "1 failed")
    assert recordings(tmp_path) == first

    says(run("--parity-record"), "1 passed test recorded R")
    (replacement,) = recordings(tmp_path)
    assert replacement not in first


@pytest.mark.parametrize(("options", "with_r"), [((), False), (("--parity-replay",), True)])
def test_without_a_recording_it_fails_and_does_not_skip(run, tmp_path, options, with_r):
    says(run(*options, with_r=with_r), "1 failed", "has no recording")
    assert recordings(tmp_path) == []


def test_loading_the_plugin_loads_nothing_heavy():
    program = f"import sys, {PLUGIN}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in loaded if name.startswith(("parity.", "numpy", "pandas"))] == [PLUGIN]
