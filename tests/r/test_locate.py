import subprocess
import sys
from pathlib import Path

import pytest

import parity as pt
from parity import r
from parity.r import locate


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A machine with no R. Call it to add parts."""
    for name in ("PARITY_NO_R", "PARITY_R_PYTHON", "R_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PARITY_R_DIR", str(tmp_path))

    def with_parts(*parts):
        monkeypatch.setattr(locate, "find_spec", lambda name: "rpy2" in parts)
        monkeypatch.setattr(locate.shutil, "which", lambda name: "PATH" in parts and "/bin/R")
        if "ours" in parts or "half of ours" in parts:
            locate.managed_prefix().mkdir()
        if "ours" in parts:
            (locate.managed_prefix() / locate.READY_MARKER).touch()
        (tmp_path / "R/library/base").mkdir(parents=True)
        monkeypatch.setenv("R_HOME", str(tmp_path / "R") if "R_HOME" in parts else "")
        monkeypatch.setenv("PARITY_R_PYTHON", sys.executable if "python" in parts else "")

    return with_parts


@pytest.mark.parametrize(
    ("parts", "origin"),
    [
        (["python", "R_HOME", "rpy2", "ours"], "PARITY_R_PYTHON"),
        (["R_HOME", "rpy2", "ours"], "R_HOME"),
        (["R_HOME", "ours"], "parity r install"),
        (["PATH", "rpy2", "ours"], "parity r install"),
        (["PATH", "rpy2", "half of ours"], "PATH"),
    ],
)
def test_the_order_of_choice(machine, parts, origin):
    machine(*parts)
    assert origin in locate.locate().origin
    assert locate.locate().environment().get("R_HOME") != ""


@pytest.mark.parametrize(
    ("parts", "advice"),
    [
        ([], "Run `parity r install`"),
        (["rpy2"], "Run `parity r install`"),
        (["PATH"], "forecast-parity[r]"),
        (["half of ours"], "did not finish"),
    ],
)
def test_what_is_missing_comes_with_its_fix(machine, parts, advice):
    machine(*parts)
    assert not r.available()
    assert not r.status().ok
    assert advice in str(r.status())


@pytest.mark.parametrize("variable", ["R_HOME", "PARITY_R_PYTHON", "PARITY_NO_R"])
def test_a_wrong_setting_is_not_passed_over(machine, monkeypatch, variable):
    machine("rpy2", "ours")
    monkeypatch.setenv(variable, "nowhere")
    with pytest.raises(pt.RUnavailableError, match=variable):
        pt.RFunction(Path(__file__).with_name("values.R"), "echo")(1)


def test_an_r_that_does_not_start_is_explained(machine):
    machine("python", "R_HOME")
    assert "did not start" in r.status().problem


def test_asking_whether_r_is_there_is_cheap():
    program = "import sys, parity.r; parity.r.available(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "pandas", "rattler", "rpy2"}.intersection(loaded)


@pytest.mark.live_r
def test_status_names_the_versions():
    facts = r.status().to_dict()
    assert facts["ok"]
    assert all(facts[name][0].isdigit() for name in ("R", "forecast", "nnet", "rpy2"))
