"""A function in the user's own R script, as a Python callable."""

import os
import warnings
from pathlib import Path
from typing import Any

from parity.data.options import real_number, whole_number
from parity.errors import InputError
from parity.r.calls import Answer, run
from parity.r.errors import RWarning
from parity.r.recordings import Recordings
from parity.r.requests import Call

DEFAULT_TIMEOUT = 600
_LARGEST_SEED = 2**31 - 1


class RFunction:
    """The function `name` of an R script. The script runs with your rights: it is no sandbox.

    Each call starts from `set.seed(seed)`; without a seed, from where loading the script (after
    `set.seed(1)`) left the stream. `timeout` is in seconds, None for no limit. R works in `cwd`,
    by default the script's folder. `last` is the latest Answer, with what R printed.
    """

    def __init__(
        self,
        script: str | os.PathLike[str],
        name: str,
        *,
        seed: int | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        cwd: str | os.PathLike[str] | None = None,
        recordings: Recordings | None = None,
    ) -> None:
        self.script = Path(script).expanduser().absolute()
        self.cwd = self.script.parent if cwd is None else Path(cwd).expanduser().absolute()
        if not os.path.isfile(self.script):  # noqa: PTH113 (Path.is_file raises on a long name)
            raise InputError(f"There is no R script at {self.script}. Check the path.")
        if not self.cwd.is_dir():
            raise InputError(f"cwd must be a folder, and {self.cwd} is not.")
        if not isinstance(name, str) or not name:
            raise InputError(f"name must be the name of a function in the script, not {name!r}.")
        if seed is not None:
            seed = whole_number("seed", seed, -_LARGEST_SEED, _LARGEST_SEED)
        if timeout is not None and real_number("timeout", timeout) <= 0:
            raise InputError(f"timeout must be above 0 seconds, or None, not {timeout!r}.")
        self.name = self.__name__ = name
        self.seed = seed
        self.timeout = timeout
        self.recordings = recordings
        self.last: Answer | None = None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        call = Call(self.script, self.name, args, kwargs, self.seed, self.timeout, self.cwd)
        answer = self.last = run(call, self.recordings)
        for text in answer.warnings:
            warnings.warn(f"{call.title}: {text}", RWarning, stacklevel=2)
        return answer.value

    def __repr__(self) -> str:
        seed = "" if self.seed is None else f", seed={self.seed}"
        return f"RFunction({self.script.name!r}, {self.name!r}{seed})"
