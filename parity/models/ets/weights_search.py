"""L-BFGS-B with the settings and the finite differences of R's `optim`."""

from collections.abc import Callable

import numpy as np

from parity.arrays import FloatArray

DIFFERENCE = 1e-3


def minimise_in_unit_box(
    losses: Callable[[FloatArray], FloatArray], start: FloatArray
) -> FloatArray:
    """`losses` takes points as rows."""
    from scipy.optimize import fmin_l_bfgs_b

    size = len(start)
    nudges = DIFFERENCE * np.eye(size)

    def loss_and_gradient(point: FloatArray) -> tuple[float, FloatArray]:
        above, below = np.minimum(point + nudges, 1.0), np.maximum(point - nudges, 0.0)
        found = losses(np.vstack([point, above, below]))
        widths = np.minimum(DIFFERENCE, 1 - point) + np.minimum(DIFFERENCE, point)
        return float(found[0]), (found[1 : size + 1] - found[size + 1 :]) / widths

    best, _, _ = fmin_l_bfgs_b(
        loss_and_gradient, start, bounds=[(0, 1)] * size, m=5, factr=1e7, pgtol=0.0, maxiter=100
    )
    return best
