import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from parity import InputError
from parity.rcompat import RandomState, nnet

X = np.random.default_rng(0).normal(size=(30, 2))
Y = 1 + X @ [2, -3]


def test_without_hidden_units_it_is_least_squares():
    fit = nnet(X, Y, size=0, skip=True, linout=True, abstol=0)
    assert fit.coef() == pytest.approx({"b->o": 1, "i1->o": 2, "i2->o": -3})
    assert_allclose(fit.predict([1, 1]), [[0]], atol=1e-7)


def test_it_starts_from_the_stream_and_leaves_it_where_r_does():
    rng = RandomState(4)
    fit = nnet(X, Y, size=2, maxit=0, rang=0.3, rng=rng)
    assert_array_equal([*fit.wts, *rng.runif(1, -0.3, 0.3)], RandomState(4).runif(10, -0.3, 0.3))


def test_given_weights_are_not_changed():
    start = np.linspace(-1, 1, 9)
    fit = nnet(X, Y, size=2, wts=start, linout=True, maxit=3)
    assert_array_equal(start, np.linspace(-1, 1, 9))
    assert (fit.convergence, fit.n) == (1, (2, 2, 1))
    assert_array_equal(fit.residuals, Y[:, None] - fit.predict(X))


def test_it_prints_as_in_r():
    assert repr(nnet(X, Y, size=2, linout=True, decay=0.1)) == (
        "a 2-2-1 network with 9 weights\noptions were - linear output units  decay=0.1"
    )


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        (X, Y[:5], {}, "30 rows and y has 5"),
        (np.where(X > 1, np.nan, X), Y, {}, "x is nan"),
        ([], [], {}, "empty"),
        (X, Y * 1e200, {}, "overflows"),
        (X, Y, {"size": 0}, "size must be at least 1"),
        (X, Y, {"size": 300}, "raise max_nwts"),
        (X, Y, {"max_nwts": 10**6}, "past the limit of 10,000"),
        (X, Y, {"wts": [1, 2]}, "the network has 9"),
        (X, Y, {"decay": -1}, "decay"),
        (X, Y, {"entropy": True}, "does not support entropy"),
        (X, Y, {"trace": True}, "does not support trace"),
        (X, Y, {"rng": 3}, "RandomState"),
    ],
)
def test_bad_arguments(x, y, options, message):
    with pytest.raises(InputError, match=message):
        nnet(x, y, **{"size": 2} | options)


def test_new_data_must_have_the_networks_inputs():
    with pytest.raises(InputError, match="2 inputs"):
        nnet(X, Y, size=1).predict([1, 2, 3])
