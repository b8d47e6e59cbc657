import numpy as np
import pytest
from numba import njit

from parity.kernels import bfgs


@njit
def _rosenbrock(start, maxit):
    search = bfgs.new_search(2)
    x = search.point
    x[0], x[1] = start, 1.0
    status, values, gradients = bfgs.begin(search, -np.inf, 2.0**-26, maxit), 0, 0
    while status < bfgs.CONVERGED:
        valley = x[1] - x[0] * x[0]
        if status == bfgs.NEEDS_VALUE:
            values += 1
            status = bfgs.take_value(search, 100 * valley**2 + (1 - x[0]) ** 2)
        else:
            gradients += 1
            search.gradient[0] = -400 * x[0] * valley - 2 * (1 - x[0])
            search.gradient[1] = 200 * valley
            status = bfgs.take_gradient(search)
    return status, values, gradients, bfgs.minimum(search)


def test_it_walks_the_path_of_rs_optim():
    # optim(c(-1.2, 1), fr, grr, method = "BFGS"), as on R's help page
    status, values, gradients, minimum = _rosenbrock(-1.2, 100)
    assert (status, values, gradients) == (bfgs.CONVERGED, 110, 43)
    assert minimum == pytest.approx(9.594956e-18, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("start", "maxit", "status", "gradients"),
    [
        (-1.2, 0, bfgs.CONVERGED, 0),
        (-1.2, 5, bfgs.OUT_OF_ITERATIONS, 5),
        (1.0, 100, bfgs.CONVERGED, 1),
        (1e200, 100, bfgs.START_NOT_FINITE, 0),
    ],
)
def test_how_it_ends(start, maxit, status, gradients):
    assert _rosenbrock(start, maxit)[::2] == (status, gradients)
