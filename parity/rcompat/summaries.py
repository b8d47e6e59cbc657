"""R's summary statistics, to the last bit. R sums in `long double`, first element to last."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from parity.arrays import FloatArray
from parity.data.options import flag, whole_number
from parity.errors import InputError

Extended: TypeAlias = NDArray[np.longdouble]


class Scaled(NamedTuple):
    """What R's `scale` returns, with its two attributes."""

    values: FloatArray
    center: FloatArray
    scale: FloatArray


def mean(x: Any, na_rm: bool = False) -> float:
    """R's `mean`: of all elements, column after column."""
    return float(refined_means(_elements(x, na_rm)))


def sd(x: Any, na_rm: bool = False) -> float:
    """R's `sd`. It is NaN for fewer than two values."""
    return float(standard_deviations(_elements(x, na_rm)))


def scale(x: Any, center: Any = True, scale: Any = True) -> Scaled:
    """R's `scale`, by column. `center` and `scale` are True, False or a number for each column.

    Missing values are skipped. As in R, the last bit of a scale can differ from that of `sd`.
    """
    values = as_numbers("x", x)
    if isinstance(center, bool | np.bool_):
        present = ~np.isnan(values)
        center = _ratio(_sums(np.where(present, values, 0)), present.sum(axis=0)) if center else 0
    centers = _by_column("center", center, values)
    values = values - centers
    if isinstance(scale, bool | np.bool_):
        scale = _root_mean_squares(values) if scale else 1
    scales = _by_column("scale", scale, values)
    with np.errstate(divide="ignore", invalid="ignore"):
        return Scaled(values / scales, centers, scales)


def embed(x: Any, dimension: int = 1) -> FloatArray:
    """R's `embed`: each row holds x[t], x[t - 1], ..., and a matrix's columns stay side by side."""
    values = as_numbers("x", x)
    dimension = whole_number("dimension", dimension)
    if dimension > len(values):
        raise InputError(f"dimension is {dimension}, but x has only {len(values)} rows. Lower it.")
    windows = sliding_window_view(values.reshape(len(values), -1), dimension, axis=0)
    return np.array(windows[:, :, ::-1].transpose(0, 2, 1)).reshape(len(windows), -1)


def column_means(x: FloatArray) -> FloatArray:
    """R's `colMeans`, along the first axis. Unlike `mean`, it makes one pass."""
    return _ratio(_sums(x), len(x))


def refined_means(x: FloatArray) -> FloatArray:
    """R's `mean` along the first axis: a second pass adds the mean of the residuals."""
    with np.errstate(divide="ignore", invalid="ignore"):
        rough = _sums(x) / len(x)
        refined = rough + _sums(x.astype(np.longdouble) - rough) / len(x)
    return np.where(np.isfinite(rough), refined, rough).astype(np.float64)


def standard_deviations(x: FloatArray) -> FloatArray:
    """R's `sd` along the first axis."""
    with np.errstate(invalid="ignore"):
        residuals = x.astype(np.longdouble) - refined_means(x)
    return np.sqrt(_ratio(_sums(residuals * residuals), max(len(x) - 1, 0)))


def median_unbiased_quantiles(x: FloatArray, probabilities: FloatArray) -> FloatArray:
    """R's `quantile(type=8)` of each row: rows x probabilities. Hyndman and Fan (1996)."""
    ordered, count, fuzz = np.sort(x), x.shape[1], 4 * np.finfo(np.float64).eps
    rank = 1 / 3 + probabilities * (count + 1 - 1 / 3 - 1 / 3)
    whole = np.floor(rank * (1 + fuzz)).astype(np.int64)
    part = rank - whole
    below, above = (ordered[:, np.clip(whole + shift, 0, count - 1)] for shift in (-1, 0))
    return np.where((part < fuzz) | (below == above), below, (1 - part) * below + part * above)


def as_numbers(name: str, x: Any) -> FloatArray:
    """A vector or a matrix of doubles."""
    try:
        values = np.atleast_1d(np.asarray(x, dtype=np.float64))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers only: {error}.") from None
    if values.ndim > 2:
        raise InputError(f"{name} must be a vector or a matrix, but has {values.ndim} dimensions.")
    return values


def _elements(x: Any, na_rm: bool) -> FloatArray:
    values = as_numbers("x", x).ravel(order="F")
    return values[~np.isnan(values)] if flag("na_rm", na_rm) else values


def _sums(x: FloatArray | Extended) -> Extended:
    # `cumsum` adds in order, where `sum` adds in pairs.
    if not len(x):
        return np.zeros(x.shape[1:], dtype=np.longdouble)
    sums: Extended = x.cumsum(axis=0, dtype=np.longdouble)[-1]
    return sums


def _ratio(sums: Extended, counts: Any) -> FloatArray:
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.asarray(sums / counts, dtype=np.float64)


def _root_mean_squares(x: FloatArray) -> FloatArray:
    present = ~np.isnan(x)
    with np.errstate(over="ignore"):
        squares = _sums(np.where(present, x * x, 0)).astype(np.float64)
    roots: FloatArray = np.sqrt(squares / np.maximum(present.sum(axis=0) - 1, 1))
    return roots


def _by_column(name: str, numbers: Any, x: FloatArray) -> FloatArray:
    values, columns = as_numbers(name, numbers), x.shape[1] if x.ndim == 2 else 1
    if values.shape not in ((1,), (columns,)):
        raise InputError(f"{name} has {values.size} values, but x has {columns} columns.")
    return np.full(columns, values)
