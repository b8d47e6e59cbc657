"""The errors and warnings that parity raises on purpose."""


class ParityError(Exception):
    """Base of every error whose message is written for the user."""


class InputError(ParityError, ValueError):
    """Data or options that cannot be used. The message names the cause, the place and the fix."""


class RUnavailableError(ParityError):
    """R is needed and cannot be started."""


class ParityWarning(UserWarning):
    """Something other than what was asked for ran, or a result needs a second look."""
