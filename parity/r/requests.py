"""A call to a function of an R script, and the bytes that ask R for it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from parity.errors import InputError
from parity.r import rds
from parity.r.encode import encode
from parity.r.values import RList


@dataclass(frozen=True, eq=False)
class Call:
    """`function(*args, **kwargs)`, once `script` has been sourced.

    R works in `cwd`, by default the script's folder. With a `seed`, `set.seed` comes first.
    `timeout` is in seconds, and covers loading the script too.
    """

    script: str | os.PathLike[str]
    function: str
    args: Sequence[Any] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    timeout: float | None = None
    cwd: str | os.PathLike[str] | None = None

    @cached_property
    def path(self) -> Path:
        return Path(self.script).absolute()

    @cached_property
    def folder(self) -> Path:
        return self.path.parent if self.cwd is None else Path(self.cwd).absolute()

    @property
    def title(self) -> str:
        return f"{self.function}() in {self.path.name}"

    @cached_property
    def question(self) -> rds.Node:
        """What is asked, without the paths that differ from one machine to the next."""
        parts = {"args": RList(self.args), "kwargs": self.kwargs, "seed": self.seed}
        try:
            return encode({"name": self.function} | parts)
        except RecursionError:
            raise InputError(f"An argument of {self.title} is nested without end.") from None


def encode_request(call: Call) -> bytes:
    places = {"script": encode(call.path), "folder": encode(call.folder)}
    return rds.dumps(rds.record(places | {"call": call.question}))
