"""R's `nnet`: a network with one hidden layer, fitted by least squares with weight decay.

Venables and Ripley (2002), *Modern Applied Statistics with S*, section 8.10.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from parity.arrays import FloatArray
from parity.data.options import flag, real_number, whole_number
from parity.errors import InputError
from parity.kernels.bfgs import OUT_OF_ITERATIONS, START_NOT_FINITE
from parity.kernels.network_driver import Architecture, Evaluator, Settings, train_networks
from parity.rcompat.random import RandomState
from parity.rcompat.summaries import as_numbers

MAX_WEIGHTS = 10_000  # BFGS keeps a triangle of weights x weights: 400 MB at this size
MAX_ITERATIONS = 10_000_000
MAX_CELLS = 100_000_000  # rows x (inputs + hidden units + outputs)
OVERFLOW = "The squared error overflows at the starting weights. Rescale the data."


@dataclass(frozen=True, eq=False, repr=False)
class NNet:
    """A fitted network, with R's components."""

    architecture: Architecture
    decay: float
    wts: FloatArray
    value: float  # the squared error plus the decay
    convergence: int  # 1 if it stopped at `maxit`
    fitted_values: FloatArray  # rows x outputs
    residuals: FloatArray

    @property
    def n(self) -> tuple[int, int, int]:
        """The numbers of inputs, hidden units and outputs."""
        return self.architecture[:3]

    def coef(self) -> dict[str, float]:
        return dict(zip(weight_names(self.architecture), self.wts.tolist(), strict=True))

    def predict(self, newdata: Any = None) -> FloatArray:
        """Rows x outputs. As in R, a vector is one row."""
        if newdata is None:
            return self.fitted_values
        x = np.atleast_2d(_finite("newdata", newdata))
        if x.shape[1] != self.n[0]:
            raise InputError(
                f"The network has {self.n[0]} inputs, but a row of newdata has {x.shape[1]} "
                "values. Pass a matrix with a column for each input."
            )
        outputs: FloatArray = Evaluator(self.architecture, len(x)).outputs(self.wts[None], x)[0]
        return outputs

    def __repr__(self) -> str:
        return describe(self.architecture, self.decay)


def nnet(
    x: Any,
    y: Any,
    *,
    size: int,
    rng: RandomState | None = None,
    wts: Any = None,
    linout: bool = False,
    skip: bool = False,
    rang: float = 0.7,
    decay: float = 0.0,
    maxit: int = 100,
    abstol: float = 1e-4,
    reltol: float = 1e-8,
    max_nwts: int = 1000,
    trace: bool = False,
    **unsupported: Any,
) -> NNet:
    """Fit a network as R's `nnet(x, y, ...)` does, starting from `wts` or from draws of `rng`.

    `rng` stands for R's global stream, and is `RandomState(1)` if it is not given.
    """
    if unsupported or flag("trace", trace):
        name = next(iter(unsupported), "trace=True")
        raise InputError(f"nnet does not support {name}. help(nnet) lists the options it has.")
    if not isinstance(rng, RandomState | None):
        raise InputError(f"rng must be an rcompat.RandomState(seed), not {rng!r}.")
    inputs, targets = _matrix("x", x), _matrix("y", y)
    if len(inputs) != len(targets):
        raise InputError(f"x has {len(inputs)} rows and y has {len(targets)}. They must match.")
    settings = as_settings(decay, abstol, reltol, maxit)
    hidden, skip = as_size(size, skip), flag("skip", skip)
    shape = Architecture(inputs.shape[1], hidden, targets.shape[1], skip, flag("linout", linout))
    if problem := why_too_large(shape, len(inputs), as_max_nwts(max_nwts)):
        raise InputError(problem)
    if wts is None:
        start = starting_weights(rng or RandomState(1), shape, 1, real_number("rang", rang))
    elif (start := _finite("wts", wts).reshape(1, -1).copy()).size != shape.weight_count:
        raise InputError(f"wts has {start.size} values, but the network has {shape.weight_count}.")
    weights, (loss,), (status,) = train_networks(shape, settings, inputs, targets, start)
    if status == START_NOT_FINITE:
        raise InputError(OVERFLOW)
    fitted = Evaluator(shape, len(inputs)).outputs(weights, inputs)[0]
    stopped = int(status == OUT_OF_ITERATIONS)
    return NNet(shape, settings.decay, weights[0], loss, stopped, fitted, targets - fitted)


def as_settings(decay: Any, abstol: Any, reltol: Any, maxit: Any) -> Settings:
    return Settings(
        real_number("decay", decay, least=0),
        real_number("abstol", abstol),
        real_number("reltol", reltol, least=0),
        whole_number("maxit", maxit, least=0, most=MAX_ITERATIONS),
    )


def as_size(size: Any, skip: Any) -> int:
    """The number of hidden units. With skip-layer connections there may be none."""
    return whole_number("size", size, least=0 if flag("skip", skip) else 1, most=MAX_WEIGHTS)


def as_max_nwts(max_nwts: Any) -> int:
    return whole_number("max_nwts", max_nwts, most=MAX_WEIGHTS)


def why_too_large(shape: Architecture, rows: int, max_nwts: int) -> str | None:
    name = f"A {shape.inputs}-{shape.hidden}-{shape.outputs} network"
    if shape.weight_count > max_nwts:
        return (
            f"{name} has {shape.weight_count:,} weights, and max_nwts (R's MaxNWts) is "
            f"{max_nwts:,}. Use fewer units or inputs, or raise max_nwts, up to {MAX_WEIGHTS:,}."
        )
    if rows * sum(shape[:3]) > MAX_CELLS:
        return (
            f"{name} on {rows:,} rows is past the limit of {MAX_CELLS:,} rows times units. "
            "Use a shorter window, or fewer units or inputs."
        )
    return None


def starting_weights(rng: RandomState, shape: Architecture, count: int, rang: float) -> FloatArray:
    """A line for each of `count` networks."""
    reach = max(rang, 0)
    return rng.runif(count * shape.weight_count, -reach, reach).reshape(count, -1)


def weight_names(shape: Architecture) -> list[str]:
    """The names that R's `coef` gives: b->h1, i1->h1, ..., b->o, h1->o, ..."""
    inputs = [f"i{number + 1}" for number in range(shape.inputs)]
    hidden = [f"h{number + 1}" for number in range(shape.hidden)]
    outputs = [f"o{number + 1}" for number in range(shape.outputs)] if shape.outputs > 1 else ["o"]
    layers = (["b", *inputs], hidden), (["b", *hidden, *inputs * shape.skip], outputs)
    return [f"{start}->{end}" for starts, ends in layers for end in ends for start in starts]


def describe(shape: Architecture, decay: float) -> str:
    """What R prints for a network."""
    options = ["skip-layer connections"] * shape.skip + ["linear output units"] * shape.linear
    options += [f"decay={decay:g}"] * (decay > 0)
    return (
        f"a {shape.inputs}-{shape.hidden}-{shape.outputs} network with "
        f"{shape.weight_count} weights\noptions were - {'  '.join(options)}"
    ).rstrip()


def _finite(name: str, values: Any) -> FloatArray:
    numbers = as_numbers(name, values)
    if len(bad := np.argwhere(~np.isfinite(numbers))):
        raise InputError(
            f"{name} is {numbers[tuple(bad[0])]} at {bad[0].tolist()}. A network takes only "
            "finite numbers: drop or fill what is missing."
        )
    return numbers


def _matrix(name: str, values: Any) -> FloatArray:
    numbers = _finite(name, values)
    if not numbers.size:
        raise InputError(f"{name} is empty. A network needs at least one row and one column.")
    return numbers.reshape(len(numbers), -1)
