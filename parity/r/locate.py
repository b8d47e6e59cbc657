"""Which R to use, decided without starting anything."""

import os
import shutil
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from parity.errors import RUnavailableError

WINDOWS = sys.platform == "win32"
READY_MARKER = ".parity-ready"  # written last, so that half an install is never used

_WINDOWS_PROGRAM_FOLDERS = (".", "Library/mingw-w64/bin", "Library/bin", "Scripts", "lib/R/bin/x64")


@dataclass(frozen=True)
class Runtime:
    """A Python that has rpy2, and the R that it loads. Without `r_home`, rpy2 looks on PATH."""

    python: Path
    r_home: Path | None
    origin: str
    prefix: Path | None = None  # set for the R that parity installed

    def command(self, *arguments: str) -> list[str]:
        isolation = ["-I"] if self.prefix else []
        return [str(self.python), *isolation, *arguments]

    def environment(self) -> dict[str, str]:
        variables = {name: text for name, text in os.environ.items() if name != "R_HOME"}
        # BLAS sums in another order on another number of threads.
        variables.setdefault("OPENBLAS_NUM_THREADS", "1")
        if self.r_home:
            variables["R_HOME"] = str(self.r_home)
            _prepend(variables, "LD_LIBRARY_PATH", [self.r_home / "lib"])
        if self.prefix and self.r_home:
            folders = _WINDOWS_PROGRAM_FOLDERS if WINDOWS else ("bin",)
            _prepend(variables, "PATH", [self.prefix / folder for folder in folders])
            # Packages and start-up files that were made for another R must stay out of this one.
            for name in ("R_LIBS", "R_LIBS_USER", "R_LIBS_SITE"):
                variables[name] = str(self.r_home / "library")
            variables |= {"R_ENVIRON_USER": os.devnull, "R_PROFILE_USER": os.devnull}
        return variables


def _prepend(variables: dict[str, str], name: str, folders: list[Path]) -> None:
    variables[name] = os.pathsep.join(filter(None, [*map(str, folders), variables.get(name)]))


def managed_prefix() -> Path:
    """The folder that `parity r install` fills."""
    cache = _path_in("PARITY_R_DIR") or platformdirs.user_cache_path("parity")
    return cache / "r-4.5"


def managed_runtime(prefix: Path) -> Runtime:
    python = prefix / ("python.exe" if WINDOWS else "bin/python")
    return Runtime(python, prefix / "lib" / "R", "installed by `parity r install`", prefix)


def locate() -> Runtime:
    """The first R in the documented order, or an error that says how to get one."""
    if os.environ.get("PARITY_NO_R", "") not in ("", "0"):
        raise RUnavailableError("R is switched off by PARITY_NO_R. Unset it to use R.")
    r_home = _path_in("R_HOME")
    if python := _path_in("PARITY_R_PYTHON"):
        if not python.is_file():
            raise RUnavailableError(
                f"PARITY_R_PYTHON is {python}, which is not a file. "
                "Set it to a Python program that has rpy2, or unset it."
            )
        return Runtime(python, _checked(r_home), "chosen by PARITY_R_PYTHON")
    if r_home and find_spec("rpy2"):
        return Runtime(Path(sys.executable), _checked(r_home), "chosen by R_HOME")
    prefix = managed_prefix()
    if (prefix / READY_MARKER).exists():
        return managed_runtime(prefix)
    own_r = r_home or shutil.which("R")
    if own_r and find_spec("rpy2"):
        return Runtime(Path(sys.executable), None, "found on PATH")
    raise RUnavailableError(_what_is_missing(prefix, own_r))


def available() -> bool:
    """Whether an R is in place. Nothing is started: `status()` also proves that it works."""
    try:
        locate()
    except RUnavailableError:
        return False
    return True


def _path_in(variable: str) -> Path | None:
    text = os.environ.get(variable)
    return Path(text).expanduser().absolute() if text else None


def _checked(r_home: Path | None) -> Path | None:
    if r_home and not (r_home / "library" / "base").is_dir():
        raise RUnavailableError(
            f"R_HOME is {r_home}, which holds no R. Set it to what `R RHOME` prints, or unset it."
        )
    return r_home


def _what_is_missing(prefix: Path, own_r: Path | str | None) -> str:
    if prefix.exists():
        return "The last install of R did not finish. Run `parity r install` again."
    advice = "R is not set up. Run `parity r install` (about 400 MB to download; no root needed)."
    if own_r:
        advice += f" To use your own R ({own_r}) instead, run `pip install 'forecast-parity[r]'`."
    return advice
