"""Asking reference_r. R gets raw values and the options that the user set."""

import os
import platform
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from parity import __version__
from parity.data.panel import Panel
from parity.errors import RUnavailableError
from parity.models.base import Model
from parity.r import NA, Answer, Call, Recordings, RError, run_all

DRIVER = Path(str(files("parity.reference_r") / "driver.R"))
NO_ANSWER = (RUnavailableError, RError)

DEFAULT_SEED = 1
MOST_WORKERS = 8  # unless more are asked for: each R takes about 200 MB
WORKER_START_SECONDS = 2.0


@dataclass
class Reference:
    """R, live or recorded, for the length of one check."""

    recordings: Recordings | None = None
    n_jobs: int | None = None
    answers: list[Answer] = field(default_factory=list, init=False)  # without their values

    def __post_init__(self) -> None:
        self.recordings = self.recordings or Recordings.current()

    @property
    def is_recording(self) -> bool:
        return self.recordings is not None and self.recordings.mode == "record"

    @property
    def replayed(self) -> bool:
        return any(answer.replayed for answer in self.answers)

    @property
    def foreign_platform(self) -> str | None:
        """Where the answers were recorded, if that was another kind of machine."""
        sessions = (answer.session for answer in self.answers if answer.replayed)
        return next((each.platform for each in sessions if not each.same_platform), None)

    def ask(self, function: str, **arguments: Any) -> Any:
        return self.ask_all(function, [arguments])[0]

    def ask_all(
        self, function: str, questions: Sequence[Mapping[str, Any]], seconds: float = 0
    ) -> list[Any]:
        """Each answer in order. `seconds` is roughly how long one R would take over them all."""
        calls = [Call(DRIVER, function, kwargs=arguments) for arguments in questions]
        answers = run_all(calls, self._workers(seconds), self.recordings, "Checking against R")
        self.answers += [replace(answer, value=None) for answer in answers]
        return [answer.value for answer in answers]

    def about(self) -> dict[str, Any]:
        return about_r(self.answers) | about_python()

    def notes(self) -> list[str]:
        return replay_notes(self.answers)

    def _workers(self, seconds: float) -> int:
        cores = os.cpu_count() or 1
        if self.n_jobs is not None:
            return self.n_jobs if self.n_jobs > 0 else max(cores + 1 + self.n_jobs, 1)
        return min(cores, MOST_WORKERS, 1 + int(seconds / WORKER_START_SECONDS))


def about_r(answers: Sequence[Answer]) -> dict[str, Any]:
    """Which R answered, and how."""
    if not answers:
        return {}
    last, loaded = answers[-1], ChainMap(*(dict(each.session.packages) for each in answers))
    return {
        "answers": "replayed" if last.replayed else "live",
        "R": last.session.r_version,
        **{name: loaded[name] for name in ("forecast", "nnet") if name in loaded},
        "rpy2": last.session.rpy2_version,
        "platform": last.session.platform,
    }


def about_python() -> dict[str, Any]:
    return {"parity": __version__, "Python": platform.python_version()}


def replay_notes(answers: Sequence[Answer]) -> list[str]:
    replayed = any(answer.replayed for answer in answers)
    return ["This is a replay of R's recorded answers: no R ran now."] * replayed


def series_for_r(panel: Panel, index: int = 0, with_xreg: bool = False) -> dict[str, Any]:
    span = slice(*panel.offsets[index : index + 2])
    series = {"values": canonical(panel.values[span]), "period": float(panel.periods[index])}
    if with_xreg and panel.xreg is not None:
        series |= {"xreg": canonical(panel.xreg[span]), "xreg_names": list(panel.xreg_names)}
    return series


def model_for_r(model: Model) -> dict[str, Any]:
    """Options that the user left unset are not sent, so that a wrong default here shows."""
    given = sorted(model.given_options().items())
    options = {name: value for name, value in given if value is not None}
    seed = options.pop("seed", DEFAULT_SEED)
    return {"family": model.r_family, "options": options, "seed": seed}


def level_for_r(levels: Any) -> Any:
    return levels if len(levels) else None


def canonical(values: Any) -> Any:
    """With R's NA for every NaN, whose other bits differ from one machine to the next."""
    return np.where(np.isnan(values), NA, values)
