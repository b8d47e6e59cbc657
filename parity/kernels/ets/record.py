"""One ETS model on one window, as the record that all the kernels share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

MAX_PERIOD = 24
MAX_LOOKAHEAD = 30  # the most steps that the criterion "amse" averages
ALPHA, BETA, GAMMA, PHI = range(4)
LIKELIHOOD, MEAN_SQUARE, MEAN_SQUARE_AHEAD, INNOVATION_SQUARE, INNOVATION_SIZE = range(5)

Record: TypeAlias = Any
Records: TypeAlias = NDArray[Any]

# The flags of a model's form are 0.0 or 1.0, so that they can stand in vector lanes.
RECORD = np.dtype(
    (
        np.record,
        [
            ("relative", float),  # multiplicative errors
            ("compounds", float),  # multiplicative trend
            ("scales", float),  # multiplicative season
            ("trended", np.int64),
            ("damped", np.int64),
            ("seasonal", np.int64),
            ("period", np.int64),  # 1 without a season
            # A model that lacks a weight has beta 0, gamma 0 or phi 1.
            ("weights", float, 4),
            # The window's positions, and the state after its first `seen` values.
            ("start", np.int64),
            ("stop", np.int64),
            ("seen", np.int64),
            ("level", float),
            ("trend", float),
            ("seasons", float, MAX_PERIOD),  # value t of the window meets seasons[t % period]
            ("squares", float),  # the sum of the squared innovations so far
            ("log_fitted", float),  # the sum of log |fitted| so far, with multiplicative errors
            # How it is estimated.
            ("free", np.int64, 4),
            ("bounded", np.bool_),
            ("admissible", np.bool_),
            ("has_gamma", np.bool_),
            ("criterion", np.int64),
            ("dimension", np.int64),  # free weights and initial states
            ("lower", float, 4),
            ("upper", float, 4),
        ],
    ),
    align=True,
)
