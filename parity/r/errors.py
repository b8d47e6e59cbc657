"""What R's errors and warnings become in Python."""

from parity.errors import InputError, ParityError, ParityWarning, RUnavailableError


class RError(ParityError, RuntimeError):
    """An R script failed: it raised an error, called `quit()` or crashed."""


class RTimeoutError(RError, TimeoutError):
    """An R call passed its time limit, and its process was stopped."""


class NoSuchFunctionError(RError, InputError):
    """The script defines no function of that name, which is a slip and no result to compare."""


class StaleRecordingError(RUnavailableError):
    """R's answers were recorded, but for other scripts or other arguments."""


class RWarning(ParityWarning):
    """A warning that R gave."""
