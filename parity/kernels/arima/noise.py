"""Whether R's rounding errors would have steered a search that ran on the fast likelihood.

R's starting covariance loses more digits the smaller the last AR coefficient is, so its error is
measured once, at the point of the search where that coefficient was smallest.
"""

from parity.kernels.arima.gardner import fill_covariance
from parity.kernels.arima.lanes import ALL_LANES, each, lanes
from parity.kernels.arima.layout import Process
from parity.kernels.arima.stationary import fill_first_column
from parity.kernels.jit import inlined, step
from parity.kernels.vectors import exceeds

HARMLESS_ERROR = 1e-7  # over the square of the difference step, it leaves a Hessian its sign
NUDGE = 1e-14


@inlined
def note_if_worst(process: Process) -> None:
    last = max(process.ar_degree - 1, 0)
    size, smallest = abs(process.ar[last][0]), abs(process.worst_ar[last][0])
    if size > 0 and (smallest == 0 or size < smallest):
        for index in range(process.ar_degree):
            process.worst_ar[index] = each(process.ar[index][0])


@step
def start_is_noisy(process: Process) -> bool:
    """The error is erratic, so each lane draws one of its own. Overwrites `ar`."""
    if process.ar_degree == 0:
        return False
    for index in range(process.ar_degree):
        process.ar[index] = process.worst_ar[index] * (1.0 + lanes(0.0, 1.0, 2.0, 3.0) * NUDGE)
    fill_first_column(process)
    fill_covariance(process)
    squares = each(0.0)
    for index in range(process.states):
        error = process.covariance[index] - process.column[index]
        squares += error * error
    return exceeds(HARMLESS_ERROR * HARMLESS_ERROR, squares) != ALL_LANES
