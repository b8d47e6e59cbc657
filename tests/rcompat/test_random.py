import pickle
import subprocess
import sys
from statistics import NormalDist

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from parity import InputError
from parity.rcompat import RandomState
from parity.rcompat.normal import normal_quantiles


def test_the_first_uniforms_are_rs():
    expected = [0.9502324506174773, 0.24872929975390434, 0.29792518774047494]
    assert RandomState(130).runif(3).tolist() == expected


@pytest.mark.parametrize(
    "draw",
    [RandomState.runif, RandomState.rnorm, lambda rng, n: rng.sample(70_001, n, replace=True)],
)
def test_draws_do_not_depend_on_how_they_are_batched(draw):
    piecewise = RandomState(7)
    pieces = [draw(piecewise, n) for n in (1, 0, 17_000, 3)]
    assert_array_equal(np.concatenate(pieces), draw(RandomState(7), 17_004))


def test_a_pickled_stream_runs_on():
    rng = RandomState(3)
    rng.runif(5)
    assert_array_equal(pickle.loads(pickle.dumps(rng)).runif(3), rng.runif(3))


def test_a_sample_without_replacement_is_a_permutation():
    assert sorted(RandomState(2).sample(500)) == list(range(1, 501))
    assert sorted(RandomState(2).sample(["a", "b", "c"])) == ["a", "b", "c"]


def test_normal_quantiles_agree_with_the_standard_library():
    p = np.concatenate([10.0 ** -np.arange(1, 20), np.linspace(0.01, 0.99, 50)])
    assert_allclose(normal_quantiles(p), [NormalDist().inv_cdf(each) for each in p], rtol=1e-15)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RandomState(1.5), "whole number"),
        (lambda: RandomState(2**31), "limit"),
        (lambda: RandomState(1).runif(-1), "at least 0"),
        (lambda: RandomState(1).runif(1, 2, 1), "max"),
        (lambda: RandomState(1).rnorm(1, sd=-1), "sd"),
        (lambda: RandomState(1).sample(3, 4), "replace=True"),
        (lambda: RandomState(1).sample([], 1, replace=True), "from 0 elements"),
        (lambda: RandomState(1).sample(np.eye(2)), "vector"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_stream_and_the_summaries_do_not_load_numba():
    code = (
        "import sys; from parity.rcompat import RandomState, embed, mean, scale, sd; "
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
