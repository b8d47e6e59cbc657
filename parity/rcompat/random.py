"""R's default random stream: the Mersenne Twister, normals by inversion, samples by rejection.

Matsumoto and Nishimura (1998), "Mersenne Twister", ACM TOMACS 8, 3-30.
"""

from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence
from numpy.typing import NDArray

from parity.arrays import FloatArray, IntArray
from parity.data.options import flag, real_number, whole_number
from parity.errors import InputError
from parity.rcompat.normal import normal_quantiles

LARGEST_SEED = 2**31 - 1

_KEY_WORDS = 624
_WARM_UP = 51
# `set.seed` iterates s -> 69069 s + 1 (mod 2^32). After k steps that is power[k] s + series[k].
_POWERS = np.cumprod(np.full(_WARM_UP + _KEY_WORDS, 69069, np.uint32), dtype=np.uint32)
_SERIES = np.cumsum(_POWERS, dtype=np.uint32) - _POWERS + np.uint32(1)

_UNIFORM_UNIT = 2.0**-32
_INSTEAD_OF_ZERO = 0.5 * 2.328306437080797e-10
_NORMAL_GRID = (
    2.0**27
)  # a normal's probability takes 27 bits from one uniform, the rest from another
_CACHED_DRAWS = 16_384
_LARGEST_POPULATION = 2**47 - 1
_LARGEST_SHUFFLED = 10_000_000  # above it R redraws duplicates, if the sample is at most half


def as_seed(seed: Any) -> int:
    """A seed that R's `set.seed` accepts."""
    return whole_number("seed", seed, least=-LARGEST_SEED, most=LARGEST_SEED)


class _Blank(ISeedSequence):
    """Spares NumPy its own seeding, which R's overwrites and which costs several times as much."""

    def generate_state(self, n_words: int, dtype: Any = None) -> Any:
        return [0] * n_words


class RandomState:
    """The stream that R has after `set.seed(seed)`. Each method draws as its namesake does."""

    def __init__(self, seed: int) -> None:
        key = (_POWERS * np.uint32(as_seed(seed) % 2**32) + _SERIES)[_WARM_UP:]
        self._twister = np.random.MT19937(_Blank())  # type: ignore[arg-type]
        self._twister.state = {
            "bit_generator": "MT19937",
            "state": {"key": key.tolist(), "pos": _KEY_WORDS},
        }

    def runif(self, n: int, min: float = 0.0, max: float = 1.0) -> FloatArray:
        """`n` uniform draws. As in R, an empty range draws nothing from the stream."""
        n, low = whole_number("n", n, least=0), real_number("min", min)
        width = real_number("max", max, least=low) - low
        return low + width * self._uniforms(n) if width else np.full(n, low)

    def rnorm(self, n: int, mean: float = 0.0, sd: float = 1.0) -> FloatArray:
        """`n` normal draws. As in R, `sd=0` draws nothing from the stream."""
        draws = np.full(whole_number("n", n, least=0), real_number("mean", mean))
        if real_number("sd", sd, least=0):
            for first in range(0, len(draws), _CACHED_DRAWS):
                block = draws[first : first + _CACHED_DRAWS]
                pairs = self._uniforms(2 * len(block))
                probabilities = (np.floor(_NORMAL_GRID * pairs[::2]) + pairs[1::2]) / _NORMAL_GRID
                block += sd * normal_quantiles(probabilities)
        return draws

    def sample(self, x: Any, size: int | None = None, replace: bool = False) -> NDArray[Any]:
        """A sample of the elements of `x`, or of 1 to `x` when it is a number. All, by default."""
        items = None if isinstance(x, Real) else np.asarray(x)
        if items is not None and items.ndim != 1:
            raise InputError("sample takes a number or a vector. Flatten x first.")
        count = whole_number("x", x, most=_LARGEST_POPULATION) if items is None else len(items)
        size = count if size is None else whole_number("size", size, least=0)
        replace = flag("replace", replace)
        if size > count and not (replace and count):
            raise InputError(
                f"Cannot take a sample of {size} from {count} elements. Lower size"
                + (", or pass replace=True." if count else ".")
            )
        chosen = self._indices(count, size) if replace else self._distinct_indices(count, size)
        return chosen + 1 if items is None else items[chosen]

    def _uniforms(self, n: int) -> FloatArray:
        uniforms = self._twister.random_raw(n).view(np.int64).astype(np.float64)
        uniforms *= _UNIFORM_UNIT
        return np.maximum(uniforms, _INSTEAD_OF_ZERO, out=uniforms)

    def _indices(self, count: int, size: int) -> IntArray:
        """Draws from range(count). Each round draws only what is lacking, so none is wasted."""
        bits = (count - 1).bit_length()
        shifts = np.arange(bits // 16, -1, -1) * 16
        chosen = np.empty(size, dtype=np.int64)
        filled = 0
        while filled < size:
            words = self._words((size - filled) * len(shifts)).reshape(-1, len(shifts))
            candidates = (words << shifts).sum(axis=1) & ((1 << bits) - 1)
            accepted = candidates[candidates < count]
            chosen[filled : filled + len(accepted)] = accepted
            filled += len(accepted)
        return chosen

    def _distinct_indices(self, count: int, size: int) -> IntArray:
        if count > _LARGEST_SHUFFLED and size <= count / 2:
            seen: dict[int, None] = {}
            while len(seen) < size:
                seen |= dict.fromkeys(self._indices(count, size - len(seen)).tolist())
            return np.fromiter(seen, np.int64, size)
        chosen = []
        moved: dict[int, int] = {}  # the last element fills the place of each one that is taken
        for taken, place in enumerate(self._shrinking_indices(count, size)):
            last = count - taken - 1
            chosen.append(moved.get(place, place))
            moved[place] = moved.get(last, last)
        return np.array(chosen, dtype=np.int64)

    def _shrinking_indices(self, count: int, size: int) -> Iterator[int]:
        """Draws from range(count), range(count - 1), ... Each takes at least one word."""
        words: list[int] = []
        for taken in range(size):
            left = place = count - taken
            bits = (left - 1).bit_length()
            while place >= left:
                place = 0
                for _ in range(bits // 16 + 1):
                    words = words or self._words(size - taken)[::-1].tolist()
                    place = place << 16 | words.pop()
                place &= (1 << bits) - 1
            yield place

    def _words(self, count: int) -> IntArray:
        """R builds an index from the top 16 bits of each draw."""
        words: IntArray = self._twister.random_raw(count).view(np.int64) >> 16
        return words
