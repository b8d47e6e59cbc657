"""The compile cache, tried on a copy of jit.py with two toy kernels."""

import os
import shutil
import subprocess
import sys

import pytest

from parity import atomic, errors
from parity.kernels import jit

CALLEE = """
from parity.kernels.jit import step

@step
def shifted(x, by):
    return x + by + {offset}
"""
CALLER = """
from parity.kernels.callee import shifted
from parity.kernels.jit import kernel

@kernel
def total(x):
    return shifted(x, 1) + shifted(x, 2)
"""
RUN = """
import logging, sys
logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(message)s")
from parity.kernels.caller import total
print(total({argument}))
"""


@pytest.fixture
def install(tmp_path):
    kernels = tmp_path / "site" / "parity" / "kernels"
    kernels.mkdir(parents=True)
    (kernels.parent / "__init__.py").touch()
    shutil.copy(jit.__file__, kernels)
    for module in (atomic, errors):
        shutil.copy(module.__file__, kernels.parent)
    (kernels / "callee.py").write_text(CALLEE.format(offset=0))
    (kernels / "caller.py").write_text(CALLER)
    return kernels


def start(install, argument=10):
    variables = os.environ | {"XDG_CACHE_HOME": str(install.parents[2] / "cache")}
    command = [sys.executable, "-B", "-c", RUN.format(argument=argument)]
    return subprocess.Popen(
        command, cwd=install.parents[1], env=variables, stdout=subprocess.PIPE, text=True
    )


def printed(process):
    return process.communicate()[0].splitlines()


def test_it_says_when_it_compiles_and_notices_an_edited_callee(install):
    files = sorted(install.rglob("*"))
    assert printed(start(install)) == ["Compiling total", "23"]
    assert printed(start(install)) == ["23"]
    assert sorted(install.rglob("*")) == files  # so a read-only install is no obstacle
    (install / "callee.py").write_text(CALLEE.format(offset=100))
    assert printed(start(install)) == ["Compiling total", "223"]


def test_processes_that_start_at_once_leave_a_sound_cache(install):
    both = [start(install, argument) for argument in (10, 0.25)]
    assert [printed(process)[-1] for process in both] == ["23", "3.5"]
    assert [printed(start(install, argument)) for argument in (10, 0.25)] == [["23"], ["3.5"]]


def test_a_damaged_cache_is_compiled_afresh(install):
    printed(start(install))
    for file in (install.parents[2] / "cache").rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:20])
    assert printed(start(install)) == ["Compiling total", "23"]
    assert printed(start(install)) == ["23"]


def test_a_cache_folder_that_cannot_be_made_only_costs_time(install):
    (install.parents[2] / "cache").write_text("a file is in the way")
    assert printed(start(install)) == ["Compiling total", "23"]
