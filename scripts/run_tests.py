"""Install all that the tests need, R included, into .venv and the cache; then lint and test.

Arguments go to pytest.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def run(program: str, *arguments: str) -> None:
    print("$", program, *arguments, flush=True)
    # The tests run side by side, so each gets one thread for linear algebra.
    variables = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    if status := subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT, env=variables):
        sys.exit(status)


if __name__ == "__main__":
    if not PROGRAMS.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    run("python", "-m", "pip", "install", "--quiet", "--editable", ".[dev]")
    run("parity", "r", "install")
    run("ruff", "check")
    run("ruff", "format", "--check")
    run("mypy")
    run("lint-imports")
    run("pytest", "--numprocesses=auto", "--dist=loadfile", *sys.argv[1:])
