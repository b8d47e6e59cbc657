"""The options that both families pass to `nnet`, and the training of many networks at once."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from parity.arrays import FloatArray
from parity.data.options import flag, real_number, whole_number
from parity.errors import InputError
from parity.kernels.bfgs import START_NOT_FINITE
from parity.kernels.network_driver import Architecture, Settings, train_networks
from parity.models.base import Model
from parity.models.batch import NOT_ESTIMABLE, Failure
from parity.models.networks.ensemble import Ensemble
from parity.parallel import TASK_SECONDS, run_tasks
from parity.rcompat.network import (
    OVERFLOW,
    as_max_nwts,
    as_settings,
    starting_weights,
    why_too_large,
)
from parity.rcompat.random import RandomState, as_seed

MAX_REPEATS = 1000
TOO_LARGE = "too large"
OVERFLOWED = Failure(NOT_ESTIMABLE, OVERFLOW)

_BYTES_AT_ONCE = 64 * 2**20


class Refusal(InputError):
    """One window cannot be fitted or forecast. In a batch, the others go on."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(cause, message)
        self.failure = Failure(cause, message)

    def __str__(self) -> str:
        return self.failure.message


class Job(NamedTuple):
    """Networks to train on the same rows. Training replaces `weights`, in place."""

    shape: Architecture
    x: FloatArray
    y: FloatArray
    weights: FloatArray  # NaN afterwards if the loss overflowed


@dataclass(frozen=True, repr=False, kw_only=True)
class NetworkModel(Model):
    """A family of averaged networks, whose starting weights come from R's random stream."""

    default_level: ClassVar[tuple[float, ...]] = ()

    if TYPE_CHECKING:  # each family declares these, in its own order and with its own defaults
        repeats: int
        maxit: int
        decay: float
        seed: int

    skip: bool = False
    rang: float = 0.7
    abstol: float = 1e-4
    reltol: float = 1e-8
    max_nwts: int = 1000

    def __post_init__(self) -> None:
        checked = self.settings._asdict() | {
            "repeats": whole_number("repeats", self.repeats, most=MAX_REPEATS),
            "seed": as_seed(self.seed),
            "skip": flag("skip", self.skip),
            "rang": real_number("rang", self.rang),
            "max_nwts": as_max_nwts(self.max_nwts),
        }
        vars(self).update(checked)

    @abstractmethod
    def ensembles(self, params: Mapping[str, float]) -> list[Ensemble]:
        """The networks, with their inputs and scaling, that one fit's parameters stand for."""

    @property
    def settings(self) -> Settings:
        return as_settings(self.decay, self.abstol, self.reltol, self.maxit)

    def needs_whole_series(self, with_intervals: bool) -> bool:
        return True

    def check_size(self, shape: Architecture, rows: int) -> None:
        if problem := why_too_large(shape, rows, self.max_nwts):
            raise Refusal(TOO_LARGE, problem)

    def draw(self, stream: RandomState, shape: Architecture) -> FloatArray:
        return starting_weights(stream, shape, self.repeats, self.rang)

    def train(self, jobs: Iterable[Job]) -> None:
        """Train in parallel. Jobs are taken in waves, so few windows' rows are held at once."""
        settings = self.settings
        for wave in _waves(jobs):
            groups = _groups(wave, settings.maxit)
            tasks = [partial(_train_group, settings, group) for group in groups]
            for group, results in zip(groups, run_tasks(tasks, type(self).__name__), strict=True):
                for job, weights in zip(group, results, strict=True):
                    job.weights[:] = weights


def _waves(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    wave, held = [], 0
    for job in jobs:
        wave.append(job)
        held += job.x.nbytes + job.y.nbytes
        if held >= _BYTES_AT_ONCE:
            yield wave
            wave, held = [], 0
    if wave:
        yield wave


def _groups(jobs: Sequence[Job], maxit: int) -> list[list[Job]]:
    """The networks in groups of about TASK_SECONDS. One job's networks may fall into several."""
    groups: list[list[Job]] = []
    room = 0.0
    for job in jobs:
        seconds = (maxit + 1) * job.shape.seconds_per_iteration(len(job.x))
        waiting = job.weights
        while len(waiting):
            if room <= 0:
                groups.append([])
                room = TASK_SECONDS
            count = int(room / seconds) + 1
            taken, waiting = waiting[:count], waiting[count:]
            groups[-1].append(job._replace(weights=taken))
            room -= seconds * len(taken)
    return groups


def _train_group(settings: Settings, jobs: Sequence[Job]) -> list[FloatArray]:
    results = []
    for job in jobs:
        weights, _, statuses = train_networks(job.shape, settings, job.x, job.y, job.weights)
        weights[np.equal(statuses, START_NOT_FINITE)] = np.nan
        results.append(weights)
    return results
