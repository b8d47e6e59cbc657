"""The covariance of an ARMA state before any observation, with R's rounding errors.

Gardner, Harvey and Phillips (1980) write one equation for each entry, and rotate them one by one
into a triangle. R does so without pivoting, and can lose every digit when a seasonal model's last
AR coefficient is small. Its search then strays or fails, so the same arithmetic is done here.

An entry depends only on the next one down its diagonal and on the first column. The equations of a
diagonal therefore add up to one in the first column alone, and the cost is cubic in the order.
"""

from parity.kernels.arima.lanes import ALL_LANES, Rows, each
from parity.kernels.arima.layout import Process
from parity.kernels.jit import inlined, step
from parity.kernels.vectors import exceeds, where


@step
def fill_covariance(process: Process) -> None:
    """Fill the ARMA part of `covariance`."""
    count, size, covariance = process.states, process.size, process.covariance
    if process.ar_degree == 0:
        for i in range(count):
            for j in range(i + 1):
                covariance[i * size + j] = process.ma[i] * process.ma[j]
    elif count == 1:
        covariance[0] = 1.0 / (1.0 - process.ar[0] * process.ar[0])
    else:
        _solve_first_column(process)
        _start_other_columns(process)
    share, first_open = (0.5, 1) if process.ar_degree else (1.0, 0)
    for i in range(count - 1, -1, -1):
        for j in range(i + 1):
            if j >= first_open and i + 1 < count:
                covariance[i * size + j] += share * covariance[(i + 1) * size + j + 1]
            covariance[j * size + i] = covariance[i * size + j]


@step
def _write_equation(process: Process, i: int, j: int, equation: Rows) -> None:
    """Entry (i, j)'s weights on the first column, then its right side."""
    count, ar = process.states, process.ar
    for k in range(count):
        equation[k] = each(0.0)
    equation[0] -= ar[i] * ar[j]
    equation[j + 1] -= ar[i]
    equation[i + 1] -= ar[j]
    if j == 0:
        equation[i] += 1.0
    equation[count] = process.ma[i] * process.ma[j]


@step
def _solve_first_column(process: Process) -> None:
    count, triangle, covariance = process.states, process.spare_matrix, process.covariance
    equation, total = process.first_spare, process.second_spare
    for index in range(count * (count + 1)):
        triangle[index] = each(0.0)
    for gap in range(count - 1, -1, -1):
        _write_equation(process, gap, 0, total)
        for j in range(1, count - gap):
            _write_equation(process, j + gap, j, equation)
            for k in range(count + 1):
                total[k] += equation[k]
        _rotate_in(total, triangle, count)
    for i in range(count - 1, -1, -1):
        row = triangle + i * (count + 1)
        entry = row[count]
        for k in range(count - 1, i, -1):
            entry -= row[k] * covariance[k * process.size]
        covariance[i * process.size] = entry


@inlined
def _rotate_in(equation: Rows, triangle: Rows, count: int) -> None:
    """Rotations without square roots. Each row of the triangle has its weight on the diagonal."""
    zero, one, placed = each(0.0), each(1.0), 0
    for pivot in range(count):
        row, lead = triangle + pivot * (count + 1), equation[pivot]
        active = (exceeds(lead, 0.0) | exceeds(0.0, lead)) & ~placed
        if not active:
            continue
        old_weight = row[pivot]
        weight = where(active, old_weight + lead * lead, old_weight)
        kept, taken = where(active, old_weight / weight, one), where(active, lead / weight, zero)
        row[pivot] = weight
        for k in range(pivot + 1, count + 1):
            incoming, resident = equation[k], row[k]
            equation[k] = incoming - lead * resident
            row[k] = kept * resident + taken * incoming
        placed |= active & ~exceeds(old_weight, 0.0)
        if placed == ALL_LANES:
            return


@step
def _start_other_columns(process: Process) -> None:
    """All of each entry but half of the next one down its diagonal, which the caller adds."""
    count, size, covariance = process.states, process.size, process.covariance
    equation, above = process.first_spare, process.second_spare
    for gap in range(count - 1):
        _write_equation(process, gap, 0, above)
        for j in range(1, count - gap):
            _write_equation(process, j + gap, j, equation)
            entry = equation[count] - above[count]
            above[count] += equation[count]
            for k in range(count - 1, -1, -1):
                entry -= (equation[k] - above[k]) * covariance[k * size]
                above[k] += equation[k]
            covariance[(j + gap) * size + j] = 0.5 * entry
