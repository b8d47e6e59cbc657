"""The vector kernels against the definition of a network, on every kind of shape."""

import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from parity.rcompat import nnet


@st.composite
def problems(draw):
    rows, inputs = draw(st.integers(1, 40)), draw(st.integers(1, 18))
    size, outputs = draw(st.integers(0, 6)), draw(st.integers(1, 3))
    options = {
        "size": size,
        "skip": draw(st.booleans()) or size == 0,
        "linout": draw(st.booleans()),
        "decay": draw(st.sampled_from([0, 0.013, 2])),
    }
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    return rng.normal(size=(rows, inputs)), rng.random((rows, outputs)), options


def logistic(z):
    return 0.0 if z < -15 else 1.0 if z > 15 else 1 / (1 + math.exp(-z))


def by_definition(x, y, wts, size, skip, linout, decay):
    """The outputs and the loss, one scalar operation at a time."""
    outputs, error, penalty = np.empty_like(y), 0.0, 0.0
    for row, inputs in enumerate(x.tolist()):
        weights = iter(wts.tolist())

        def unit(sources, weights=weights):
            total = next(weights)
            for source in sources:
                total += source * next(weights)
            return total

        hidden = [logistic(unit(inputs)) for _ in range(size)]
        for column, target in enumerate(y[row]):
            z = unit(hidden + inputs * skip)
            outputs[row, column] = output = z if linout else logistic(z)
            error += (output - target) * (output - target)
    for weight in wts:
        penalty += decay * weight * weight
    return outputs, error + penalty


@given(problems(), st.sampled_from([0.7, 12]))
def test_outputs_and_loss_have_every_bit(problem, rang):
    x, y, options = problem
    fit = nnet(x, y, maxit=0, rang=rang, **options)
    outputs, loss = by_definition(x, y, fit.wts, **options)
    assert_array_equal(fit.fitted_values, outputs)
    assert fit.value == loss


@given(problems())
def test_the_first_step_goes_down_the_gradient_of_the_loss(problem):
    x, y, options = problem
    start = nnet(x, y, maxit=0, rang=0.3, **options)
    moved = nnet(x, y, maxit=1, wts=start.wts, **options)

    def loss(change):
        return nnet(x, y, maxit=0, wts=start.wts + change, **options).value

    slopes = np.array([loss(nudge) - loss(-nudge) for nudge in 1e-5 * np.eye(len(start.wts))])
    step = start.wts - moved.wts
    assert moved.value < start.value
    assert_allclose(step / np.linalg.norm(step), slopes / np.linalg.norm(slopes), atol=1e-6)
