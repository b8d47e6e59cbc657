"""Additive or log: on which scale does a fixed season describe the series better?

On the right scale the remainder of a periodic STL is as large in one cycle as in another, and holds
little autocorrelation. Both measures are free of units, so the two scales can be compared.
"""

from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray
from parity.stats.autocorrelation import MOST_LAGS, acf
from parity.stats.decomposition import Components, mstl

LEAST_BLOCK = 4  # fewer values than this say nothing of their size


class Candidate(NamedTuple):
    parts: Components
    unevenness: float  # the coefficient of variation of the remainder's size, cycle by cycle
    structure: float  # the root mean square of its autocorrelations over two cycles

    @property
    def score(self) -> float:
        return self.unevenness * self.structure


class ScaleChoice(NamedTuple):
    additive: Candidate
    log: Candidate | None  # None unless every value is positive

    @property
    def name(self) -> str:
        return "log" if self.log and self.log.score < self.additive.score else "additive"

    @property
    def parts(self) -> Components:
        return self.log.parts if self.log and self.name == "log" else self.additive.parts


def choose_scale(x: FloatArray, period: int) -> ScaleChoice:
    """Decompose `x` and its logarithm. It needs more than two cycles."""
    log = None if (x <= 0).any() else _candidate(np.log(x), period)
    return ScaleChoice(_candidate(x, period), log)


def _candidate(x: FloatArray, period: int) -> Candidate:
    parts = mstl(x, period, "periodic")
    correlations = acf(parts.remainder, min(2 * period, MOST_LAGS))[1:]
    structure = _root_mean_square(correlations[~np.isnan(correlations)])
    known = parts.remainder[~np.isnan(x)]
    block = max(min(max(period, LEAST_BLOCK), len(known) // 2), 1)
    sizes = _root_mean_square(known[len(known) % block :].reshape(-1, block))
    return Candidate(parts, float(sizes.std() / sizes.mean()), float(structure))


def _root_mean_square(values: FloatArray) -> FloatArray:
    roots: FloatArray = np.sqrt((values * values).sum(axis=-1) / values.shape[-1])
    return roots
