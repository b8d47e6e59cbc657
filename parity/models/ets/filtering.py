"""Running records over their windows, and the likelihood that results."""

from typing import Any

import numpy as np

from parity.arrays import BoolArray, FloatArray
from parity.kernels.ets.record import Records
from parity.kernels.ets.recursion import run_to_stop

_NO_PATH = np.empty((0, 4))


def filtered(values: FloatArray, records: Records, resumes: BoolArray | None = None) -> Records:
    """Copies of the records, each moved to the end of its window."""
    ends = copy_of(records)
    run_to_stop(values, ends, np.zeros(len(ends), bool) if resumes is None else resumes, _NO_PATH)
    return ends


def traced(values: FloatArray, records: Records) -> tuple[Records, FloatArray]:
    """One record moved to the end of its window, and its path there."""
    ends, path = copy_of(records), np.empty((records[0].stop - records[0].start, 4))
    run_to_stop(values, ends, np.zeros(1, bool), path)
    return ends, path


def copy_of(records: Records) -> Records:
    return records.repeat(1)  # `copy` goes field by field, and takes many times as long


def deviance(ends: Records) -> FloatArray:
    """Minus twice the log likelihood, without its constant. Missing values count in the length."""
    result: FloatArray = ends["seen"] * np.log(ends["squares"]) + 2 * ends["log_fitted"]
    return result


def information(ic: str, deviances: Any, parameters: Any, length: Any) -> Any:
    """The criterion "aic", "aicc" or "bic". The variance counts as one more parameter."""
    count = parameters + 1.0
    if ic == "bic":
        return deviances + np.log(length) * count
    aic = deviances + 2 * count
    return aic if ic == "aic" else aic + 2 * count * (count + 1) / (length - count - 1)
