"""What holds for ETS on any series."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import parity as pt

pytestmark = pytest.mark.filterwarnings("ignore::parity.ParityWarning")

periods = st.sampled_from([1, 2, 4, 7])


@st.composite
def positive_series(draw, shortest=20):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    length = draw(st.integers(shortest, 50))
    return 100 + random.normal(size=length).cumsum() + random.normal(0, 2, length)


@given(st.lists(st.floats(-1e12, 1e12) | st.just(np.nan), min_size=1, max_size=30), periods)
def test_any_values_give_ordered_forecasts_or_our_own_error(values, period):
    try:
        forecast = pt.ETS().fit(values, period).forecast(5)
    except pt.InputError:
        return
    assert np.isfinite(forecast["mean"]).all()
    assert (np.diff(forecast[["lo95", "lo80", "mean", "hi80", "hi95"]]) >= 0).all()


@given(positive_series(), periods)
def test_the_weights_keep_their_bounds(y, period):
    weights = pt.ETS().fit(y, period).details["weights"]
    assert 1e-4 <= weights["alpha"] <= 0.9999
    assert weights["beta"] <= weights["alpha"]
    assert weights["gamma"] <= 1 - weights["alpha"]
    assert 0.8 <= weights["phi"] <= 1


@given(positive_series(), st.sampled_from(["aicc", "aic", "bic"]))
def test_the_automatic_choice_has_the_least_criterion(y, ic):
    forms = [(error + trend, damped) for error in "AM" for trend, damped in TRENDS]
    fits = [pt.ETS(letters + "N", damped).fit(y) for letters, damped in forms]
    best = min(fits, key=lambda fit: getattr(fit, ic))
    assert pt.ETS(ic=ic).fit(y).params.equals(best.params)


TRENDS = [("N", False), ("A", True), ("A", False)]


@given(positive_series(), st.sampled_from(["AAA", "MNA", "MNM"]))
def test_a_value_that_meets_its_forecast_changes_no_later_one(y, letters):
    fit = pt.ETS(letters).fit(y, 4)
    ahead = fit.forecast(4)["mean"].to_numpy()
    assert_allclose(fit.apply([*y, ahead[0]]).forecast(3)["mean"], ahead[1:], rtol=1e-10)


@given(positive_series(), st.floats(1e-6, 1e9))
def test_loaded_parameters_scale_with_the_data(y, factor):
    model = pt.ETS("MAA", damped=True)
    fit = model.fit(y, 4)
    params = fit.params * [
        1 if name in fit.details["weights"] else factor for name in fit.params.index
    ]
    assert_allclose(model.load(params, y * factor, 4).forecast(9), fit.forecast(9) * factor, 1e-9)
